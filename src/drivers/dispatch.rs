//! Hands queued work and deadlines to the rules that they are for.
//!
//! Nothing is re-entered: a change finishes, then its urgent work runs, and then the triggers that
//! it set off, first in and first out.

use super::{activation, ai, copies, effect_hits, input, lifecycle, passives, steps, time_scale};
use crate::base::events::{EventKind, RemovalReason};
use crate::base::handles::{EffectHandle, ObjectId};
use crate::base::limits::{self, Limit};
use crate::base::time::Time;
use crate::rules::{abilities, effects, movement, spawns};
use crate::sim::{Interrupter, LoopMember, Sim, Urgent, Work};
use crate::state::{ActiveEffect, Host, Mover, NO_EVENT, Payload, Phase, Timer, Watcher};

/// Finishes the changes that have begun. It runs no steps.
#[inline(always)]
pub(crate) fn run_urgent(sim: &mut Sim<'_>) {
    if sim.scratch.queues.urgent_len() > 0 && !sim.scratch.is_running_urgent {
        do_all_urgent(sim);
    }
    sim.report_not_finite();
}

#[inline(never)]
fn do_all_urgent(sim: &mut Sim<'_>) {
    sim.scratch.is_running_urgent = true;
    while let Some(queued) = sim.scratch.queues.pop_urgent() {
        sim.resume_chain(queued, do_urgent);
    }
    sim.scratch.is_running_urgent = false;
}

/// Finishes the urgent work from position `next` on, so that an effect's next hit sees what its
/// last one did. Other effects' hits keep their turn, so this never nests.
pub(super) fn run_urgent_between_hits(sim: &mut Sim<'_>, mut next: usize) {
    while let Some(queued) = sim.scratch.queues.pop_urgent_but_hits(&mut next) {
        sim.resume_chain(queued, do_urgent);
    }
}

/// Runs everything that is queued, and what that queues.
///
/// Called from inside the queue it does only urgent work, so what the queue starts runs to its
/// first wait undisturbed.
#[inline(always)]
pub(crate) fn run_queued(sim: &mut Sim<'_>) {
    run_urgent(sim);
    let scratch = &sim.scratch;
    if scratch.queues.has_work() && !scratch.is_running_queue && !scratch.is_running_urgent {
        do_all_work(sim);
    }
}

#[inline(never)]
fn do_all_work(sim: &mut Sim<'_>) {
    sim.scratch.is_running_queue = true;
    while let Some(queued) = sim.scratch.queues.pop_work() {
        sim.resume_chain(queued, do_work);
        run_urgent(sim);
    }
    sim.scratch.is_running_queue = false;
}

/// Runs all that an input, a deadline or a call has set off, and frees what only the queue still read.
#[inline(always)]
pub(crate) fn finish_chain(sim: &mut Sim<'_>) {
    run_queued(sim);
    debug_assert!(
        !sim.scratch.queues.has_work(),
        "a chain is not finished from inside itself"
    );
    if !sim.scratch.pending_free.is_empty() {
        free_pending(sim);
    }
    sim.scratch.chain.finish();
    sim.scratch.cause = None;
}

fn free_pending(sim: &mut Sim<'_>) {
    while let Some(host) = sim.scratch.pending_free.pop() {
        let state = &mut *sim.state;
        let variables = match host {
            Host::Effect(effect) => state
                .effects
                .discard(effect, |effect| std::mem::take(&mut effect.variables)),
            Host::Grant(grant) => state.grants.remove(grant).map(|grant| grant.memory),
            Host::Object(object) => state.forget(object).map(|object| object.variables),
        };
        debug_assert!(variables.is_some(), "{host:?} is freed once");
        sim.scratch.values.give(variables.unwrap_or_default());
    }
}

pub(super) fn do_urgent(sim: &mut Sim<'_>, work: Urgent) {
    match work {
        Urgent::EndRunsOf(host, object, reason) => {
            steps::end_runs(sim, object, reason, |run| run.host == host);
        }
        Urgent::ApplyTagRule(object, tag) => {
            for rule in sim.defs.tag_rules.iter().filter(|rule| rule.tag == tag) {
                activation::cancel_tagged(sim, object, &rule.cancels, Interrupter::Tag(tag));
            }
        }
        Urgent::LeaveWalls(actor) => movement::leave_walls(sim, actor),
        Urgent::Refresh(effect) => refresh_effect(sim, effect),
        Urgent::SyncGrants(effect) => abilities::sync_grants(sim, effect),
        Urgent::DealHits(effect, stacks) => effect_hits::deal(sim, effect, stacks),
        Urgent::FinishExpiry(effect) => effects::remove(sim, effect, RemovalReason::Expired),
        Urgent::UseUp(effect) => effects::use_up(sim, effect),
        Urgent::RemoveOthers(effect) => effects::remove_others(sim, effect),
        Urgent::FollowUp(first, next, given) => {
            effects::apply_follow_up(sim, first, next, &given);
            sim.scratch.given.give(given);
        }
        Urgent::Rescale(actor) => time_scale::rescale(sim, actor),
        Urgent::Die(actor) => lifecycle::finish_death(sim, actor),
        Urgent::Revive(actor) => lifecycle::finish_revival(sim, actor),
        Urgent::Despawn(object, reason) => lifecycle::despawn(sim, object, reason),
    }
}

fn refresh_effect(sim: &mut Sim<'_>, handle: EffectHandle) {
    let ActiveEffect { target, def, .. } = sim.state.effects[handle];
    if sim.extend_chain(target, LoopMember::Effect(def)) {
        effects::refresh(sim, handle);
    } else {
        // It switches itself on and off. It stays as it is, and has another try next step.
        sim.poll(Watcher::Effect(handle));
    }
}

#[inline(always)]
fn do_work(sim: &mut Sim<'_>, work: Work) {
    match work {
        Work::Signal {
            object,
            listener,
            event,
        } => {
            steps::deliver_signal(sim, object, listener, &event);
            sim.scratch.recycle_event(event);
        }
        Work::Hook {
            program,
            host,
            targets,
            event,
        } => {
            with_event(sim, event, |sim, event| {
                steps::run_hook(sim, program, host, targets, event, &[])
            });
        }
        Work::OnEnd {
            program,
            host,
            event,
            inherited,
        } => {
            steps::run_hook(
                sim,
                program,
                host,
                event.targets.clone(),
                &event,
                &inherited,
            );
            sim.scratch.recycle_event(event);
            sim.scratch.values.give(inherited);
        }
        Work::Activate { grant, event } => {
            with_event(sim, event, |sim, event| {
                activation::activate_queued(sim, grant, event)
            });
        }
        Work::CastCopy(copy) => copies::cast_copy(sim, *copy),
        Work::PassiveCutShort(grant) => passives::on_cut_short(sim, grant),
        Work::Enter { run, token, child } => steps::enter_handler(sim, run, token, child),
        Work::Recheck(watcher) => match watcher {
            Watcher::Effect(effect) => sim.queue_urgent(Urgent::Refresh(effect)),
            Watcher::Step(run, token) => steps::recheck_step(sim, run, token),
            Watcher::MontageRate(run) => steps::recheck_montage_rate(sim, run),
            Watcher::Input(actor) => {
                passives::retry(sim, actor);
                input::schedule_retry(sim, actor);
            }
            Watcher::Tree(actor) => ai::recheck(sim, actor),
        },
        Work::MoveEnded {
            object,
            mover,
            failure,
        } => match mover {
            Mover::Step(run, token) => {
                steps::on_step_move_ended(sim, run, token, failure.is_none())
            }
            Mover::Tree(token) => ai::on_move_ended(sim, object, token, failure.is_none()),
            Mover::Game => {
                let (arrived, reason) = (failure.is_none(), failure);
                sim.emit(Some(object), EventKind::MoveEnded { arrived, reason });
            }
        },
        Work::DashCut {
            run,
            token,
            blocked_heading,
        } => steps::on_dash_cut(sim, run, token, blocked_heading),
        Work::Fall(actor) if sim.read_scratch.is_stand_in(actor) => {}
        Work::Fall(actor) => _ = movement::fall(sim, actor),
        Work::ResumeWalk(actor) => steps::resume_walk(sim, actor),
        Work::AnnounceDespawn(object, reason) => lifecycle::announce_despawn(sim, object, reason),
        Work::Spend(projectile) => spawns::spend_projectile(sim, projectile),
        Work::Ai(work) => ai::handle_work(sim, work),
    }
}

#[inline(always)]
fn with_event(
    sim: &mut Sim<'_>,
    event: Option<Box<Payload>>,
    act: impl FnOnce(&mut Sim<'_>, &Payload),
) {
    act(sim, event.as_deref().unwrap_or(&NO_EVENT));
    if let Some(event) = event {
        sim.scratch.recycle_event(event);
    }
}

/// Handles every deadline up to `phase` at `time`, each at its own time. Returns false if the
/// step's work ran out first.
pub(crate) fn run_deadlines(sim: &mut Sim<'_>, time: Time, phase: Phase) -> bool {
    let mut next = sim.state.timers.pop(time, phase);
    while let Some(deadline) = next {
        sim.state.now = sim.state.now.max(deadline.time);
        if let upcoming @ [_, ..] = sim.state.timers.upcoming() {
            sim.state.prefetch(upcoming);
        }
        do_timer(sim, deadline.timer);
        // Nothing reacts until all that ends now has ended, and all that opens has opened.
        next = match deadline.is_boundary() {
            true => sim.state.timers.pop(sim.state.now, Phase::Open),
            false => None,
        };
        if next.is_some() {
            run_urgent(sim);
            sim.scratch.chain.start_next_chain();
            continue;
        }
        finish_chain(sim);
        if !has_step_work_left(sim) {
            return false;
        }
        next = sim.state.timers.pop(time, phase);
    }
    true
}

/// Reports the limit if there is none.
#[inline]
pub(crate) fn has_step_work_left(sim: &mut Sim<'_>) -> bool {
    let allowance = limits::STEP_WORK + limits::WORK_PER_SPAWN * sim.state.objects.len();
    let has_left = sim.scratch.chain.spent_by_earlier_chains <= allowance;
    if !has_left {
        sim.limit_reached(None, Limit::StepWork, "the work of one step");
    }
    has_left
}

/// A timer is never cancelled, so each of these first checks that its owner still expects it.
#[inline(always)]
fn do_timer(sim: &mut Sim<'_>, timer: Timer) {
    sim.scratch.cause = None;
    sim.charge_work(1);
    match timer {
        Timer::EffectEnd(effect) => effects::on_end(sim, effect),
        Timer::EffectPeriod(effect) => effects::on_period(sim, effect),
        Timer::Step(run, token) => steps::on_step_timer(sim, run, token),
        Timer::Montage(run, token) => steps::on_montage_timer(sim, run, token),
        Timer::Cooldown(actor, cooldown) => abilities::on_cooldown_end(sim, actor, cooldown),
        Timer::Lifetime(object) => spawns::on_lifetime_end(sim, object),
        Timer::ZonePeriod(zone) => spawns::on_zone_period(sim, zone),
        Timer::Impact(projectile) => spawns::on_impact(sim, projectile),
        Timer::Move(object) => catch_up_motion(sim, object),
        Timer::Crossing(index) => movement::on_crossing(sim, index),
        Timer::Arrival(actor) => movement::on_arrival(sim, actor),
        Timer::Retry(actor) => input::retry_input(sim, actor),
        Timer::CueEnd(cue) => sim.remove_cue(cue),
        Timer::Ai(timer) => ai::on_timer(sim, timer),
    }
}

/// Works out the motion of what began to move inside a step, to the end of that step.
fn catch_up_motion(sim: &mut Sim<'_>, object: ObjectId) {
    if sim.state.is_actor(object) {
        movement::advance_actor(sim, object);
        spawns::bring_catchers_along(sim, object);
    } else {
        spawns::fly(sim, object);
    }
    movement::carry_riders(sim, object, movement::Carried::Along);
}
