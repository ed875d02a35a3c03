//! Hands queued work and deadlines to the rules that they are for.

use crate::events::{EventKind, RemovalReason};
use crate::limits;
use crate::sim::{Culprit, Queued, Sim, Urgent, Work};
use crate::state::{Host, Mover, Phase, Timer, Watcher};
use crate::time::Time;

impl Sim<'_> {
    /// Finishes the changes that have begun.
    #[inline(always)]
    pub fn flush(&mut self) {
        if !self.scratch.urgent.is_empty() && !self.scratch.is_flushing {
            self.do_all_urgent();
        }
        self.report_not_finite();
    }

    fn do_all_urgent(&mut self) {
        self.scratch.is_flushing = true;
        while let Some(queued) = self.scratch.urgent.pop_front() {
            self.take_up(queued, Self::do_urgent);
        }
        self.scratch.is_flushing = false;
    }

    /// Finishes what was urged from position `next` on, so that an effect's next hit sees it.
    /// Other effects' hits keep their turn, so this never nests.
    pub fn flush_between_hits(&mut self, mut next: usize) {
        while let Some(queued) = self.scratch.urgent.get(next) {
            if matches!(queued.work, Urgent::DealHits(..)) {
                next += 1;
            } else if let Some(queued) = self.scratch.urgent.remove(next) {
                self.take_up(queued, Self::do_urgent);
            }
        }
    }

    /// Runs everything that is queued, and what that queues.
    ///
    /// Inside the queue it only flushes: what the queue starts runs to its first wait undisturbed.
    #[inline(always)]
    pub fn drain(&mut self) {
        self.flush();
        if !self.scratch.queue.is_empty() && !self.scratch.is_draining && !self.scratch.is_flushing
        {
            self.do_all_work();
        }
    }

    fn do_all_work(&mut self) {
        self.scratch.is_draining = true;
        while let Some(queued) = self.scratch.queue.pop_front() {
            self.take_up(queued, Self::do_work);
            self.flush();
        }
        self.scratch.is_draining = false;
    }

    #[inline]
    fn take_up<T>(
        &mut self,
        Queued { work, cause, link }: Queued<T>,
        act: impl FnOnce(&mut Self, T),
    ) {
        let outer = std::mem::replace(&mut self.scratch.chain.current, link);
        self.because(cause, |sim| act(sim, work));
        self.scratch.chain.current = outer;
    }

    /// Ends a chain: drains, and frees what was kept only for the queue to read.
    #[inline(always)]
    pub fn settle(&mut self) {
        self.drain();
        if !self.scratch.remains.is_empty() {
            self.free_remains();
        }
        self.scratch.chain.finish();
        self.scratch.cause = None;
    }

    fn free_remains(&mut self) {
        while let Some(remains) = self.scratch.remains.pop() {
            let variables = match remains {
                Host::Effect(effect) => self
                    .state
                    .effects
                    .discard(effect, |it| std::mem::take(&mut it.variables)),
                Host::Grant(grant) => self.state.grants.remove(grant).map(|it| it.memory),
                Host::Thing(thing) => self.state.forget(thing).map(|it| it.variables),
            };
            if let Some(variables) = variables {
                self.scratch.values.give(variables);
            }
        }
    }

    fn do_urgent(&mut self, work: Urgent) {
        match work {
            Urgent::EndRunsOf(host, thing, reason) => {
                _ = self.end_runs(thing, reason, |run| run.host == host)
            }
            Urgent::ApplyTagRule(thing, tag) => {
                for rule in self.defs.tag_rules.iter().filter(|rule| rule.tag == tag) {
                    self.cancel_tagged(thing, &rule.cancels);
                }
            }
            Urgent::Refresh(handle) => {
                match self.state.effects.get(handle).map(|it| (it.target, it.def)) {
                    Some((target, def)) if self.admit(target, Culprit::Effect(def)) => {
                        self.refresh_effect(handle, false)
                    }
                    // It flips itself on and off. It stays as it is, and has another try next step.
                    Some(_) => self.poll(Watcher::Effect(handle)),
                    None => {}
                }
            }
            Urgent::SyncGrants(effect) => self.sync_grants(effect),
            Urgent::DealHits(effect, stacks) => self.deal_effect_hits(effect, stacks),
            Urgent::FinishExpiry(effect) => _ = self.remove_effect(effect, RemovalReason::Expired),
            Urgent::UseUp(effect) => self.use_up(effect),
            Urgent::RemoveOthers(effect) => self.remove_others(effect),
            Urgent::FollowUp(first, next) => self.apply_follow_up(first, next),
            Urgent::FollowUpWith(first, next, start, end) => {
                _ = self.apply_follow_up_with(first, next, start..end)
            }
            Urgent::Die(thing) => _ = self.die(thing),
            Urgent::Revive(thing) => _ = self.revive(thing),
            Urgent::Despawn(thing, reason) => _ = self.despawn(thing, reason),
        }
    }

    fn do_work(&mut self, work: Work) {
        match work {
            Work::Signal {
                thing,
                listener,
                event,
            } => _ = self.hear(thing, listener, event),
            Work::Hook {
                program,
                host,
                targets,
                event,
            } => _ = self.run_hook(program, host, targets, event),
            Work::Activate { grant, event } => _ = self.activate_queued(grant, event),
            Work::Enter { run, token, child } => self.enter_handler(run, token, child),
            Work::Recheck(Watcher::Effect(effect)) => self.urge(Urgent::Refresh(effect)),
            Work::Recheck(Watcher::Step(run, token)) => self.recheck_step(run, token),
            Work::Recheck(Watcher::MontageRate(run)) => _ = self.recheck_montage_rate(run),
            Work::Recheck(Watcher::Input(thing)) => self.schedule_retry(thing),
            Work::Recheck(Watcher::Tree(thing)) => self.ai_recheck(thing),
            Work::MoveEnded {
                mover: Mover::Step(run, token),
                arrived,
                ..
            } => self.on_step_move_ended(run, token, arrived),
            Work::MoveEnded {
                thing,
                mover: Mover::Tree(token),
                arrived,
            } => self.ai_move_ended(thing, token, arrived),
            Work::MoveEnded {
                thing,
                mover: Mover::Game,
                arrived,
            } => _ = self.emit(Some(thing), EventKind::MoveEnded { arrived }),
            Work::DashCut {
                run,
                token,
                is_blocked,
            } => self.on_dash_cut(run, token, is_blocked),
            Work::ResumeWalk(thing) => _ = self.resume_walk(thing),
            Work::AnnounceDespawn(thing, reason) => self.announce_despawn(thing, reason),
            Work::Spend(thing) => self.spend_projectile(thing),
            Work::Ai(work) => self.ai_work(work),
        }
    }

    /// Handles every deadline up to `phase` at `time`, each at its own time. Returns false if the
    /// step's work ran out first.
    pub fn run_deadlines(&mut self, time: Time, phase: Phase) -> bool {
        let mut next = self.state.timers.pop(time, phase);
        while let Some(deadline) = next {
            self.state.now = self.state.now.max(deadline.time);
            if let upcoming @ [_, ..] = self.state.timers.upcoming() {
                self.state.warm(upcoming);
            }
            self.do_timer(deadline.timer);
            // Nothing reacts until all that ends now has ended, and all that opens has opened.
            next = match deadline.is_boundary() {
                true => self.state.timers.pop(self.state.now, Phase::Open),
                false => None,
            };
            if next.is_some() {
                self.flush();
                self.scratch.chain.turn_over();
                continue;
            }
            self.settle();
            if !self.has_step_work_left() {
                return false;
            }
            next = self.state.timers.pop(time, phase);
        }
        true
    }

    #[inline]
    pub fn has_step_work_left(&mut self) -> bool {
        let spent = self.scratch.chain.spent_earlier;
        let has_left = spent <= limits::STEP_WORK
            || spent <= limits::STEP_WORK + limits::WORK_PER_SPAWN * self.state.things.len();
        if !has_left {
            self.limit_reached(None, "the work of one step");
        }
        has_left
    }

    #[inline(always)]
    fn do_timer(&mut self, timer: Timer) {
        self.scratch.cause = None;
        self.spend(1);
        match timer {
            Timer::EffectEnd(effect) => self.on_effect_end(effect),
            Timer::EffectPeriod(effect) => self.tick_effect(effect),
            Timer::Step(run, token) => self.on_step_timer(run, token),
            Timer::Montage(run, token) => _ = self.on_montage_timer(run, token),
            Timer::Cooldown(thing, cooldown) => self.on_cooldown_end(thing, cooldown),
            Timer::Lifetime(thing) => self.on_lifetime_end(thing),
            Timer::ZonePeriod(zone) => _ = self.on_zone_period(zone),
            Timer::Impact(projectile) => _ = self.on_impact(projectile),
            Timer::Move(thing) => self.advance(thing),
            Timer::Arrival(thing) => self.on_arrival(thing),
            Timer::Retry(thing) => self.retry_input(thing),
            Timer::CueEnd(cue) => self.remove_cue(cue),
            Timer::Ai(timer) => self.ai_timer(timer),
        }
    }

    /// Works out an actor's or a projectile's motion to the end of the step.
    #[inline]
    pub fn advance(&mut self, thing: crate::handles::ThingId) {
        _ = if self.state.is_actor(thing) {
            self.advance_actor(thing)
        } else {
            self.fly(thing)
        };
    }
}
