//! The steps that take an ability as a value, and the one that sets an actor's level.

use smallvec::SmallVec;

use super::actions::{eval_on, for_each_target, outgoing_payload, queue_activation};
use crate::base::events::EventKind;
use crate::base::handles::{GrantHandle, ObjectId, RunHandle};
use crate::base::ids::AbilityId;
use crate::content::expr::Expr;
use crate::content::{AbilityChange, AbilityStep};
use crate::rules::abilities;
use crate::sim::{CopiedCast, Sim, Work};

pub(super) fn perform(sim: &mut Sim<'_>, run: RunHandle, step: &AbilityStep) {
    for_each_target(sim, run, &step.on, |sim, actor| {
        let ability = eval_on(sim, run, actor, &step.on).value(&step.ability);
        if let Some(ability) = ability.ability().filter(|_| sim.state.is_actor(actor)) {
            perform_on(sim, run, step, actor, ability);
        }
    });
}

fn perform_on(
    sim: &mut Sim<'_>,
    run: RunHandle,
    step: &AbilityStep,
    actor: ObjectId,
    ability: AbilityId,
) {
    let number = |sim: &Sim<'_>, expr| eval_on(sim, run, actor, &step.on).number(expr);
    match &step.what {
        AbilityChange::Grant { level, input } => {
            if abilities::grant_of(sim.reader(), actor, ability).is_none()
                && let Some(level) = number(sim, level)
            {
                abilities::grant_ability(sim, actor, ability, level, *input);
            }
        }
        AbilityChange::Revoke { lets_finish } => {
            for grant in grants_of(sim, actor, ability) {
                abilities::revoke(sim, grant, *lets_finish);
            }
        }
        AbilityChange::Activate { targets } => {
            let event = outgoing_payload(sim, run, targets);
            queue_activation(sim, actor, ability, event);
        }
        AbilityChange::CastCopy { targets, level } => {
            if let Some(level) = number(sim, level) {
                let copy = CopiedCast {
                    actor,
                    ability,
                    level,
                    event: outgoing_payload(sim, run, targets),
                    resumes: None,
                };
                sim.enqueue(Work::CastCopy(Box::new(copy)));
            }
        }
        AbilityChange::SetLevel(level) => {
            if let Some(level) = number(sim, level) {
                for grant in grants_of(sim, actor, ability) {
                    abilities::set_ability_level(sim, grant, level);
                }
            }
        }
        AbilityChange::AdjustCooldown(seconds) => {
            let seconds = match seconds {
                Some(seconds) => number(sim, seconds),
                None => Some(f64::MIN),
            };
            if let Some(seconds) = seconds {
                for cooldown in &sim.defs.abilities[ability].cooldowns {
                    abilities::shift_cooldown(sim, actor, cooldown.id, seconds);
                }
            }
        }
    }
}

/// An actor has an ability twice if, say, it knows it and an item gives it too.
fn grants_of(sim: &Sim<'_>, actor: ObjectId, ability: AbilityId) -> SmallVec<[GrantHandle; 2]> {
    abilities::active_grants(sim.reader(), actor)
        .filter(|(_, grant)| grant.ability == ability)
        .map(|(handle, _)| handle)
        .collect()
}

pub(super) fn set_level(sim: &mut Sim<'_>, run: RunHandle, level: &Expr, on: &Expr) {
    for_each_target(sim, run, on, |sim, actor| {
        let level = eval_on(sim, run, actor, on).number(level);
        let old_level = sim.state.actor(actor).map(|actor| actor.level);
        if let Some((from, to)) = old_level.zip(level).filter(|(from, to)| from != to) {
            let ability = None;
            let key = sim.emit(Some(actor), EventKind::LevelChanged { ability, from, to });
            sim.with_cause(Some(key), |sim| abilities::set_actor_level(sim, actor, to));
        }
    });
}
