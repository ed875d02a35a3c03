//! Hands queued work and deadlines to the rules that they are for.

use super::{activation, ai, effect_hits, input, lifecycle, steps};
use crate::base::events::{EventKind, RemovalReason};
use crate::base::limits;
use crate::base::time::Time;
use crate::rules::{abilities, effects, movement, spawns};
use crate::sim::{LoopMember, Queued, Sim, Urgent, Work};
use crate::state::{Host, Mover, Phase, Timer, Watcher};

/// Finishes the changes that have begun.
#[inline(always)]
pub(crate) fn run_urgent(sim: &mut Sim<'_>) {
    if !sim.scratch.urgent.is_empty() && !sim.scratch.is_running_urgent {
        do_all_urgent(sim);
    }
    sim.report_not_finite();
}

fn do_all_urgent(sim: &mut Sim<'_>) {
    sim.scratch.is_running_urgent = true;
    while let Some(queued) = sim.scratch.urgent.pop_front() {
        run_in_chain(sim, queued, do_urgent);
    }
    sim.scratch.is_running_urgent = false;
}

/// Finishes what was urged from position `next` on, so that an effect's next hit sees it.
/// Other effects' hits keep their turn, so this never nests.
pub(crate) fn run_urgent_between_hits(sim: &mut Sim<'_>, mut next: usize) {
    while let Some(queued) = sim.scratch.urgent.get(next) {
        if matches!(queued.work, Urgent::DealHits(..)) {
            next += 1;
        } else if let Some(queued) = sim.scratch.urgent.remove(next) {
            run_in_chain(sim, queued, do_urgent);
        }
    }
}

/// Runs everything that is queued, and what that queues.
///
/// Inside the queue it only flushes: what the queue starts runs to its first wait undisturbed.
#[inline(always)]
pub(crate) fn run_queued(sim: &mut Sim<'_>) {
    run_urgent(sim);
    if !sim.scratch.queue.is_empty()
        && !sim.scratch.is_running_queue
        && !sim.scratch.is_running_urgent
    {
        do_all_work(sim);
    }
}

fn do_all_work(sim: &mut Sim<'_>) {
    sim.scratch.is_running_queue = true;
    while let Some(queued) = sim.scratch.queue.pop_front() {
        run_in_chain(sim, queued, do_work);
        run_urgent(sim);
    }
    sim.scratch.is_running_queue = false;
}

#[inline]
fn run_in_chain<T>(
    sim: &mut Sim<'_>,
    Queued { work, cause, link }: Queued<T>,
    act: impl FnOnce(&mut Sim<'_>, T),
) {
    let outer = std::mem::replace(&mut sim.scratch.chain.current, link);
    sim.with_cause(cause, |sim| act(sim, work));
    sim.scratch.chain.current = outer;
}

/// Ends a chain: drains, and frees what was kept only for the queue to read.
#[inline(always)]
pub(crate) fn finish_chain(sim: &mut Sim<'_>) {
    run_queued(sim);
    if !sim.scratch.pending_free.is_empty() {
        free_pending(sim);
    }
    sim.scratch.chain.finish();
    sim.scratch.cause = None;
}

fn free_pending(sim: &mut Sim<'_>) {
    while let Some(pending_free) = sim.scratch.pending_free.pop() {
        let variables = match pending_free {
            Host::Effect(effect) => sim
                .state
                .effects
                .discard(effect, |it| std::mem::take(&mut it.variables)),
            Host::Grant(grant) => sim.state.grants.remove(grant).map(|it| it.memory),
            Host::Object(object) => sim.state.forget(object).map(|it| it.variables),
        };
        if let Some(variables) = variables {
            sim.scratch.values.give(variables);
        }
    }
}

fn do_urgent(sim: &mut Sim<'_>, work: Urgent) {
    match work {
        Urgent::EndRunsOf(host, object, reason) => {
            _ = steps::end_runs(sim, object, reason, |run| run.host == host)
        }
        Urgent::ApplyTagRule(object, tag) => {
            for rule in sim.defs.tag_rules.iter().filter(|rule| rule.tag == tag) {
                activation::cancel_tagged(sim, object, &rule.cancels);
            }
        }
        Urgent::Refresh(handle) => {
            match sim.state.effects.get(handle).map(|it| (it.target, it.def)) {
                Some((target, def)) if sim.extend_chain(target, LoopMember::Effect(def)) => {
                    effects::refresh(sim, handle, false)
                }
                // It flips itself on and off. It stays as it is, and has another try next step.
                Some(_) => sim.poll(Watcher::Effect(handle)),
                None => {}
            }
        }
        Urgent::SyncGrants(effect) => abilities::sync_grants(sim, effect),
        Urgent::DealHits(effect, stacks) => effect_hits::deal_effect_hits(sim, effect, stacks),
        Urgent::FinishExpiry(effect) => _ = effects::remove(sim, effect, RemovalReason::Expired),
        Urgent::UseUp(effect) => effects::use_up(sim, effect),
        Urgent::RemoveOthers(effect) => effects::remove_others(sim, effect),
        Urgent::FollowUp(first, next) => effects::apply_follow_up(sim, first, next),
        Urgent::FollowUpWith(first, next, start, end) => {
            _ = effects::apply_follow_up_with(sim, first, next, start..end)
        }
        Urgent::Die(object) => lifecycle::finish_death(sim, object),
        Urgent::Revive(object) => lifecycle::finish_revival(sim, object),
        Urgent::Despawn(object, reason) => lifecycle::despawn(sim, object, reason),
    }
}

fn do_work(sim: &mut Sim<'_>, work: Work) {
    match work {
        Work::Signal {
            object,
            listener,
            event,
        } => _ = steps::deliver_signal(sim, object, listener, event),
        Work::Hook {
            program,
            host,
            targets,
            event,
        } => _ = steps::run_hook(sim, program, host, targets, event),
        Work::Activate { grant, event } => _ = steps::activate_queued(sim, grant, event),
        Work::Enter { run, token, child } => steps::enter_handler(sim, run, token, child),
        Work::Recheck(Watcher::Effect(effect)) => sim.queue_urgent(Urgent::Refresh(effect)),
        Work::Recheck(Watcher::Step(run, token)) => steps::recheck_step(sim, run, token),
        Work::Recheck(Watcher::MontageRate(run)) => _ = steps::recheck_montage_rate(sim, run),
        Work::Recheck(Watcher::Input(object)) => input::schedule_retry(sim, object),
        Work::Recheck(Watcher::Tree(object)) => ai::recheck(sim, object),
        Work::MoveEnded {
            mover: Mover::Step(run, token),
            arrived,
            ..
        } => steps::on_step_move_ended(sim, run, token, arrived),
        Work::MoveEnded {
            object,
            mover: Mover::Tree(token),
            arrived,
        } => ai::on_move_ended(sim, object, token, arrived),
        Work::MoveEnded {
            object,
            mover: Mover::Game,
            arrived,
        } => _ = sim.emit(Some(object), EventKind::MoveEnded { arrived }),
        Work::DashCut {
            run,
            token,
            is_blocked,
        } => steps::on_dash_cut(sim, run, token, is_blocked),
        Work::ResumeWalk(object) => steps::resume_walk(sim, object),
        Work::AnnounceDespawn(object, reason) => lifecycle::announce_despawn(sim, object, reason),
        Work::Spend(object) => spawns::spend_projectile(sim, object),
        Work::Ai(work) => ai::handle_work(sim, work),
    }
}

/// Handles every deadline up to `phase` at `time`, each at its own time. Returns false if the
/// step's work ran out first.
pub(crate) fn run_deadlines(sim: &mut Sim<'_>, time: Time, phase: Phase) -> bool {
    let mut next = sim.state.timers.pop(time, phase);
    while let Some(deadline) = next {
        sim.state.now = sim.state.now.max(deadline.time);
        if let upcoming @ [_, ..] = sim.state.timers.upcoming() {
            sim.state.warm(upcoming);
        }
        do_timer(sim, deadline.timer);
        // Nothing reacts until all that ends now has ended, and all that opens has opened.
        next = match deadline.is_boundary() {
            true => sim.state.timers.pop(sim.state.now, Phase::Open),
            false => None,
        };
        if next.is_some() {
            run_urgent(sim);
            sim.scratch.chain.turn_over();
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

#[inline]
pub(crate) fn has_step_work_left(sim: &mut Sim<'_>) -> bool {
    let spent = sim.scratch.chain.spent_earlier;
    let has_left = spent <= limits::STEP_WORK
        || spent <= limits::STEP_WORK + limits::WORK_PER_SPAWN * sim.state.objects.len();
    if !has_left {
        sim.limit_reached(None, "the work of one step");
    }
    has_left
}

#[inline(always)]
fn do_timer(sim: &mut Sim<'_>, timer: Timer) {
    sim.scratch.cause = None;
    sim.charge_work(1);
    match timer {
        Timer::EffectEnd(effect) => effects::on_end(sim, effect),
        Timer::EffectPeriod(effect) => effect_hits::tick_effect(sim, effect),
        Timer::Step(run, token) => steps::on_step_timer(sim, run, token),
        Timer::Montage(run, token) => _ = steps::on_montage_timer(sim, run, token),
        Timer::Cooldown(object, cooldown) => abilities::on_cooldown_end(sim, object, cooldown),
        Timer::Lifetime(object) => spawns::on_lifetime_end(sim, object),
        Timer::ZonePeriod(zone) => spawns::on_zone_period(sim, zone),
        Timer::Impact(projectile) => spawns::on_impact(sim, projectile),
        Timer::Move(object) => catch_up_motion(sim, object),
        Timer::Arrival(object) => movement::on_arrival(sim, object),
        Timer::Retry(object) => input::retry_input(sim, object),
        Timer::CueEnd(cue) => sim.remove_cue(cue),
        Timer::Ai(timer) => ai::on_timer(sim, timer),
    }
}

/// Works out an actor's or a projectile's motion to the end of the step.
#[inline]
fn catch_up_motion(sim: &mut Sim<'_>, object: crate::base::handles::ObjectId) {
    if sim.state.is_actor(object) {
        movement::advance_actor(sim, object)
    } else {
        spawns::fly(sim, object)
    };
}
