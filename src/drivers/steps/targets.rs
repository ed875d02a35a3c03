//! Whom a step acts on, and on whose behalf.

use crate::base::handles::{ObjectId, RunHandle};
use crate::content::expr::{Expr, Value, Word};
use crate::drivers::dispatch;
use crate::sim::{Eval, Sim};
use crate::state::Payload;

/// Empty if it is a point that is not finite.
pub(super) fn target_list(sim: &Sim<'_>, run: RunHandle, list: &Expr) -> Value {
    let eval = sim.eval(run);
    eval.checked(eval.value(list)).unwrap_or_default()
}

/// Calls `act` on each object that `who` names. It finishes each one's change before the next, and
/// stops if that ends the run.
pub(super) fn for_each_target(
    sim: &mut Sim<'_>,
    run: RunHandle,
    who: &Expr,
    mut act: impl FnMut(&mut Sim<'_>, ObjectId),
) {
    let me = sim.state.runs[run].me;
    let targets = sim.eval(run).value(who);
    // Its own actor goes last, since what is done to that one may end the run.
    for is_own_turn in [false, true] {
        for object in targets
            .objects()
            .filter(|&object| (object == me) == is_own_turn)
        {
            let may_change = !sim.read_scratch.is_stand_in(object);
            if may_change && sim.state.runs.get(run).is_some() && sim.charge_work(1) {
                act(sim, object);
                dispatch::run_urgent(sim);
            }
        }
    }
}

/// What `target` means while a step acts on `object`, which `who` named. Where that is plainly
/// `self` it is left as the run's, so that `Heal("target.armor", "self")` reads the victim.
#[inline]
pub(super) fn acting_on(object: ObjectId, who: &Expr) -> Option<ObjectId> {
    (!matches!(who, Expr::Word(Word::Me))).then_some(object)
}

/// The run's view while a step is [acting on](acting_on) `object`.
#[inline(always)]
pub(super) fn eval_on<'s>(
    sim: &'s Sim<'_>,
    run: RunHandle,
    object: ObjectId,
    who: &Expr,
) -> Eval<'s> {
    Eval {
        target: acting_on(object, who),
        ..sim.eval(run)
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

/// The event that a step hands on. A projectile or a zone speaks for its owner.
pub(super) fn outgoing_payload(sim: &Sim<'_>, run: RunHandle, targets: &Expr) -> Payload {
    let targets = target_list(sim, run, targets);
    let run = &sim.state.runs[run];
    Payload {
        instigator: if sim.state.is_actor(run.me) {
            Some(run.me)
        } else {
            run.source
        },
        target: targets.object(),
        causer: Some(run.me),
        targets,
        ..Payload::default()
    }
}
