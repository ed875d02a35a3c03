//! The steps that act on a body as a whole.

use glam::Vec3;

use super::targets::{credited, eval_on, for_each_target};
use super::{moves, value_steps};
use crate::base::handles::{ObjectId, RunHandle};
use crate::content::expr::Expr;
use crate::content::{AttachDef, BodyAction};
use crate::rules::{attributes, movement, spawns};
use crate::sim::Sim;
use crate::state::Attachment;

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
        BodyAction::Tally(def) => value_steps::write_tallies(sim, run, def),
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

pub(super) fn teleport(sim: &mut Sim<'_>, run: RunHandle, who: &Expr, to: &Expr) {
    if let Some(to) = sim.eval(run).point(to) {
        for_each_target(sim, run, who, |sim, object| {
            movement::teleport(sim, object, to);
        });
    }
}

pub(super) fn face(sim: &mut Sim<'_>, run: RunHandle, who: &Expr, toward: &Expr) {
    let Some(toward) = sim.eval(run).point(toward) else {
        return;
    };
    for_each_target(sim, run, who, |sim, object| {
        // A projectile turns from where it is now, and not from where the step's end will find it.
        spawns::rewind_flight(sim, object);
        if let Some(position) = sim.reader().position(object) {
            movement::face(sim, object, toward - position);
        }
    });
}

pub(super) fn redirect(
    sim: &mut Sim<'_>,
    run: RunHandle,
    who: &Expr,
    toward: &Option<Expr>,
    owner: &Option<Expr>,
    hits_again: bool,
) {
    for_each_target(sim, run, who, |sim, projectile| {
        let eval = eval_on(sim, run, projectile, who);
        let goal = toward
            .as_ref()
            .and_then(|toward| moves::goal_of(&eval, toward));
        let owner = owner.as_ref().and_then(|owner| eval.object(owner));
        if sim
            .state
            .present(projectile)
            .is_some_and(|object| object.flight().is_some())
        {
            movement::release(sim, projectile);
        }
        spawns::redirect(sim, projectile, goal, owner, hits_again);
    });
}
