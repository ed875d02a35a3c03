//! The steps that act on abilities, their costs and their cooldowns, and the one that sets an actor's level.

use smallvec::SmallVec;

use super::targets::{eval_on, for_each_target, outgoing_payload};
use crate::base::events::{EventKind, Refusal};
use crate::base::handles::{GrantHandle, ObjectId, RunHandle};
use crate::base::ids::{AbilityId, CooldownId, TagId};
use crate::content::expr::Expr;
use crate::content::{AbilityChange, AbilityStep, Cooldowns, ModifierDef};
use crate::drivers::{activation, casts};
use crate::rules::abilities;
use crate::rules::attributes::{self, AttributeChanges};
use crate::sim::{CopiedCast, Sim, Work};
use crate::state::Payload;

/// The shift, in seconds, that brings every charge back.
const WHOLE_COOLDOWN: f64 = f64::MIN;

/// Does a step that takes its ability as a value.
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
                None => Some(WHOLE_COOLDOWN),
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

/// `Pay`: all of the costs or none. Returns whether they were paid.
pub(super) fn pay(sim: &mut Sim<'_>, run: RunHandle, costs: &[ModifierDef]) -> bool {
    let payer = sim.state.runs[run].me;
    let mut payment = AttributeChanges::default();
    let can_pay = abilities::check_further_costs(&mut sim.eval(run), costs, &mut payment).is_ok()
        && sim.state.is_actor(payer);
    if can_pay {
        if sim.defs.watches_casts {
            casts::announce_payment(sim, run, costs, &payment);
        }
        attributes::apply_changes(sim, payer, &mut payment, Some(payer));
    }
    can_pay
}

/// Without `seconds`, every charge comes back.
pub(super) fn adjust_cooldown(
    sim: &mut Sim<'_>,
    run: RunHandle,
    which: &Cooldowns,
    seconds: &Option<Expr>,
    on: &Expr,
) {
    let seconds = match seconds {
        Some(seconds) => sim.eval(run).number(seconds),
        None => Some(WHOLE_COOLDOWN),
    };
    let Some(seconds) = seconds else {
        return;
    };
    for_each_target(sim, run, on, |sim, actor| match which {
        Cooldowns::Named(cooldown) => abilities::shift_cooldown(sim, actor, *cooldown, seconds),
        Cooldowns::Tagged(tags) => {
            for cooldown in tagged_cooldowns(sim, actor, tags) {
                abilities::shift_cooldown(sim, actor, cooldown, seconds);
            }
        }
    });
}

/// Those of an actor's abilities that have one of `tags`. One that several share is listed once.
fn tagged_cooldowns(sim: &Sim<'_>, actor: ObjectId, tags: &[TagId]) -> SmallVec<[CooldownId; 16]> {
    let defs = sim.defs;
    let mut cooldowns: SmallVec<_> = abilities::active_grants(sim.reader(), actor)
        .map(|(_, grant)| &defs.abilities[grant.ability])
        .filter(|def| defs.tag_tree.first_match(&def.tags, tags).is_some())
        .flat_map(|def| &def.cooldowns)
        .map(|cooldown| cooldown.id)
        .collect();
    cooldowns.sort_unstable();
    cooldowns.dedup();
    cooldowns
}

pub(super) fn activate(
    sim: &mut Sim<'_>,
    run: RunHandle,
    ability: AbilityId,
    on: &Expr,
    event: Payload,
) {
    for_each_target(sim, run, on, |sim, actor| {
        queue_activation(sim, actor, ability, event.clone())
    });
}

/// It is queued so that one ability never starts inside another's step.
fn queue_activation(sim: &mut Sim<'_>, actor: ObjectId, ability: AbilityId, event: Payload) {
    match abilities::grant_of(sim.reader(), actor, ability) {
        Some(grant) => {
            let event = Some(sim.scratch.box_event(event));
            sim.enqueue(Work::Activate { grant, event });
        }
        None => {
            activation::refuse(sim, actor, ability, Refusal::NotGranted);
        }
    }
}

/// Activates again, for nothing, the ability that the run's event is about.
pub(super) fn echo(sim: &mut Sim<'_>, run: RunHandle, on: &Expr, targets: &Expr) {
    if let Some(ability) = sim.state.runs[run].event.ability {
        let event = Payload {
            is_echo: true,
            ..outgoing_payload(sim, run, targets)
        };
        activate(sim, run, ability, on, event);
    }
}
