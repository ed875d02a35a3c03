//! What follows a commit, in content that listens for casts or intercepts them.
//!
//! The caster's interceptors see the whole cast, and then each target's see its own share of it.
//! Whoever is still a target after that hears so.

use smallvec::SmallVec;

use super::activation;
use super::steps::{self, ROOT};
use crate::base::events::{EndReason, EventKind};
use crate::base::handles::{EffectHandle, ObjectId, RunHandle};
use crate::base::ids::AbilityId;
use crate::base::target_data::Found;
use crate::content::expr::Value;
use crate::content::{ModifierDef, NodeIndex, Program, Step, Topic};
use crate::rules::attributes::AttributeChanges;
use crate::rules::effects::{self, CastVerdict};
use crate::sim::{CopiedCast, Interrupter, Sim, Work};
use crate::state::{Host, Payload};

/// Signals `Paid` for each attribute that `payment`, which has yet to be applied, changes.
#[inline(never)]
pub(super) fn announce_payment(
    sim: &mut Sim<'_>,
    run: RunHandle,
    costs: &[ModifierDef],
    payment: &AttributeChanges,
) {
    let payer = sim.state.runs[run].me;
    let ability = match sim.state.runs[run].host {
        Host::Grant(grant) => Some(sim.state.grants[grant].ability),
        Host::Effect(_) | Host::Object(_) => None,
    };
    let tags = ability.map_or(&[][..], |ability| &sim.defs.abilities[ability].tags);
    for (index, &ModifierDef { attribute, .. }) in costs.iter().enumerate() {
        let is_repeat = costs[..index].iter().any(|it| it.attribute == attribute);
        let stored = sim.state.attributes.get(payer, attribute).base;
        let paid = payment.base(attribute).map_or(0.0, |left| stored - left);
        if paid != 0.0 && !is_repeat {
            sim.signal(payer, Topic::Paid(attribute), |sim| Payload {
                instigator: Some(payer),
                magnitude: paid,
                ability,
                from_ability: ability,
                tags: sim.scratch.tags.short(tags.iter().copied()),
                ..Payload::default()
            });
        }
    }
}

/// An activation has just paid. Its run may have ended by the time that this returns.
#[inline(never)]
pub(super) fn on_commit(sim: &mut Sim<'_>, run: RunHandle, ability: AbilityId) {
    let cast = Cast {
        run,
        ability,
        caster: sim.state.runs[run].me,
    };
    let committed = Topic::Committed(Some(ability));
    sim.signal(cast.caster, committed, |sim| cast.payload(sim));

    let stopped_by = cast.pass_caster(sim).or_else(|| cast.pass_targets(sim));
    if let Some(effect) = stopped_by {
        sim.blaming(Interrupter::Effect(effect), |sim| {
            steps::end_run(sim, run, EndReason::Cancelled)
        });
        return;
    }
    let targets = sim.state.runs[run].targets.clone();
    for target in targets.objects() {
        if sim.state.present(target).is_some() {
            let targeted = Topic::Targeted(Some(ability));
            sim.signal(target, targeted, |sim| cast.payload_for(sim, target));
        }
    }
}

#[derive(Clone, Copy)]
struct Cast {
    run: RunHandle,
    ability: AbilityId,
    caster: ObjectId,
}

impl Cast {
    fn payload(self, sim: &mut Sim<'_>) -> Payload {
        let level = sim.state.runs[self.run].level;
        activation::ability_payload(sim, self.run, level)
    }

    fn payload_for(self, sim: &mut Sim<'_>, target: ObjectId) -> Payload {
        Payload {
            target: Some(target),
            ..self.payload(sim)
        }
    }

    /// Returns the effect that stopped the cast, if one did.
    fn pass_caster(self, sim: &mut Sim<'_>) -> Option<EffectHandle> {
        let (effect, verdict) =
            effects::intercept_cast(sim, self.caster, true, |sim| self.payload(sim))?;
        let old_target = sim.state.runs[self.run].targets.object();
        match self.carry_out(sim, effect, verdict, old_target) {
            Some(targets) => {
                self.set_targets(sim, targets);
                None
            }
            None => Some(effect),
        }
    }

    /// Returns the effect that took the cast's last target away, if one did.
    fn pass_targets(self, sim: &mut Sim<'_>) -> Option<EffectHandle> {
        let mut targets: SmallVec<[Found; 8]> =
            sim.state.runs[self.run].targets.targets().collect();
        // Each actor settles a cast once, so two that send it to each other do not go on for ever.
        let mut settlers = SmallVec::<[ObjectId; 4]>::new();
        let mut last_effect = None;
        let mut at = 0;
        while at < targets.len() && sim.charge_work(1) {
            let target = targets[at].actor().filter(|it| !settlers.contains(it));
            let settled = target.and_then(|target| {
                effects::intercept_cast(sim, target, false, |sim| self.payload_for(sim, target))
            });
            let (Some(target), Some((effect, verdict))) = (target, settled) else {
                at += 1;
                continue;
            };
            settlers.push(target);
            last_effect = Some(effect);
            targets.retain(|entry| entry.actor() != Some(target));
            at = at.min(targets.len());
            if let Some(others) = self.carry_out(sim, effect, verdict, Some(target)) {
                targets.insert_many(at, others.targets());
            }
        }
        let effect = last_effect?;
        if targets.is_empty() {
            return Some(effect);
        }
        let targets = sim.scratch.found.share(targets);
        self.set_targets(sim, Value::List(targets));
        None
    }

    /// Tells the game, and queues a copy that has been taken over. Returns what the cast goes on
    /// at in place of `old_target`, if anything.
    fn carry_out(
        self,
        sim: &mut Sim<'_>,
        effect: EffectHandle,
        verdict: CastVerdict,
        old_target: Option<ObjectId>,
    ) -> Option<Value> {
        let (taker, targets) = match verdict {
            CastVerdict::Cancelled => (None, Value::None),
            CastVerdict::Retargeted(targets) => (None, targets),
            CastVerdict::TakenOver { taker, targets } => (Some(taker), targets),
        };
        let interceptor = &sim.state.effects[effect];
        let (effect, on) = (interceptor.def, sim.state.entity_of(interceptor.target));
        let intercepted = EventKind::CastIntercepted {
            ability: self.ability,
            effect,
            on,
            taker: taker.and_then(|taker| sim.state.entity_of(taker)),
            targets: sim.target_data(&targets),
        };
        let key = sim.emit(Some(self.caster), intercepted);
        if let Some(taker) = taker {
            let copy = self.copy_for(sim, taker, targets, old_target);
            sim.with_cause(Some(key), |sim| sim.enqueue(Work::CastCopy(Box::new(copy))));
            return None;
        }
        if targets.len() == 0 {
            return None;
        }
        // The caster is left alone, since a variable that names it may well mean `self`.
        if let Some(old) = old_target.filter(|&old| old != self.caster) {
            for variable in &mut sim.state.runs[self.run].variables {
                if is_only(variable, old) {
                    *variable = Value::from(targets.object());
                }
            }
        }
        Some(targets)
    }

    fn set_targets(self, sim: &mut Sim<'_>, targets: Value) {
        let run = &mut *sim.state.runs[self.run];
        // Steps may read the event that activated them in place of `targets`.
        if run.event.chosen_targets() == run.targets {
            run.event.target = targets.object();
            run.event.targets = targets.clone();
        }
        run.targets = targets;
    }

    fn copy_for(
        self,
        sim: &Sim<'_>,
        taker: ObjectId,
        targets: Value,
        old_target: Option<ObjectId>,
    ) -> CopiedCast {
        let run = &sim.state.runs[self.run];
        let swap_sides = |variable: &Value| match old_target {
            _ if is_only(variable, self.caster) => Value::Object(taker),
            Some(old) if is_only(variable, old) => Value::from(targets.object()),
            _ => variable.clone(),
        };
        // An ability that commits as it starts is in no step yet.
        let commit = sim.scratch.strands.last().and_then(|strand| strand.action);
        let program = sim.defs.program(run.program);
        let resumes = commit
            .filter(|&commit| is_outside_open_steps(program, commit))
            .map(|commit| (commit, run.variables.iter().map(swap_sides).collect()));
        CopiedCast {
            actor: taker,
            ability: self.ability,
            level: run.level,
            resumes,
            event: Payload {
                target: targets.object(),
                targets,
                ..Payload::default()
            },
        }
    }
}

/// Whether a variable holds that actor and nothing else.
fn is_only(variable: &Value, actor: ObjectId) -> bool {
    variable.len() == 1 && variable.object() == Some(actor)
}

/// Whether a run can go on from `node` with nothing to remember: it is in no loop, scope or montage.
fn is_outside_open_steps(program: &Program, mut node: NodeIndex) -> bool {
    while node != ROOT {
        node = program.node(node).parent;
        if !matches!(program.node(node).step, Step::Sequence | Step::If(_)) {
            return false;
        }
    }
    true
}
