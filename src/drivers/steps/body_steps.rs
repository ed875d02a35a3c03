//! The steps that act on a body as a whole, and those that write tallies.

use glam::Vec3;

use super::actions::{acting_on, eval_on, for_each_target};
use crate::base::handles::{ObjectId, RunHandle};
use crate::content::expr::Expr;
use crate::content::{AttachDef, BodyAction, TallyDef};
use crate::rules::{attributes, movement, spawns};
use crate::sim::{Eval, Sim};
use crate::state::{Attachment, TallyKey};

#[inline(never)]
pub(super) fn perform(sim: &mut Sim<'_>, run: RunHandle, action: &BodyAction) {
    match action {
        BodyAction::Kill { who, killer } => for_each_target(sim, run, who, |sim, victim| {
            let killer = credited(&eval_on(sim, run, victim, who), killer.as_ref());
            attributes::kill(sim, victim, killer);
        }),
        BodyAction::Attach(def) => {
            for_each_target(sim, run, &def.who, |sim, rider| {
                attach(sim, run, def, rider)
            });
        }
        BodyAction::Detach { who } => for_each_target(sim, run, who, movement::detach),
        BodyAction::Lifetime { who, seconds, adds } => {
            for_each_target(sim, run, who, |sim, object| {
                match eval_on(sim, run, object, who).number(seconds) {
                    Some(seconds) if *adds => spawns::adjust_lifetime(sim, object, seconds),
                    Some(seconds) => spawns::set_lifetime(sim, object, seconds),
                    None => {}
                }
            });
        }
        BodyAction::Tally(def) => write_tallies(sim, run, def),
    }
}

/// On whose behalf a step acts: whoever it names, or else the run's source. A projectile or a zone
/// stands for its owner, since nothing is left of it once it has gone.
#[inline]
pub(crate) fn credited(eval: &Eval<'_>, named: Option<&Expr>) -> Option<ObjectId> {
    let Some(named) = named else {
        return eval.source;
    };
    let id = eval.object(named)?;
    let object = eval.reader.state.objects.get(id)?;
    if object.is_actor() {
        Some(id)
    } else {
        object.owner
    }
}

fn attach(sim: &mut Sim<'_>, run: RunHandle, def: &AttachDef, rider: ObjectId) {
    let eval = eval_on(sim, run, rider, &def.who);
    let Some(carrier) = eval.object(&def.to) else {
        return;
    };
    let offset = match def.offset.as_ref().map(|offset| eval.point(offset)) {
        Some(Some(offset)) => sim.up.point(offset.truncate(), offset.z),
        Some(None) => return,
        None if def.is_in_place => movement::offset_in_place(sim, rider, carrier, def.turns),
        None => Vec3::ZERO,
    };
    let attachment = Attachment {
        carrier,
        offset,
        turns: def.turns,
        faces: def.faces,
    };
    movement::attach(sim, rider, attachment);
}

/// `target` is each keeper in turn. Where that is plainly `self`, it is each one that a number is about.
fn write_tallies(sim: &mut Sim<'_>, run: RunHandle, def: &TallyDef) {
    for_each_target(sim, run, &def.on, |sim, keeper| {
        let others = eval_on(sim, run, keeper, &def.on).value(&def.about);
        for about in others.objects() {
            if !sim.charge_work(1) {
                return;
            }
            let key = TallyKey {
                keeper,
                tally: def.tally,
                about,
            };
            let eval = Eval {
                target: acting_on(keeper, &def.on).or(acting_on(about, &def.about)),
                ..sim.eval(run)
            };
            let old = if def.adds {
                sim.state.tallies.get(key)
            } else {
                0.0
            };
            let new = eval
                .number(&def.number)
                .and_then(|number| eval.finite(old + number));
            if let Some(new) = new {
                sim.set_tally(key, new);
            }
        }
    });
}
