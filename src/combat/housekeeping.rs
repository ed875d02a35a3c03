//! Frees what a long fight would otherwise collect: ghosts, stale deadlines and old debug shapes.

use crate::expr::Value;
use crate::handles::{Handle, ThingId};
use crate::sim::{Look, Sim};
use crate::state::{Aim, Deadline, Form, Life, NodeState, Timer};

impl Sim<'_> {
    pub(super) fn tidy_up(&mut self) {
        let now = self.now();
        self.out.shapes.retain(|shape| shape.until > now);
        if self.state.timers.wants_purge() {
            let mut timers =
                std::mem::replace(&mut self.state.timers, crate::state::Timers::absent());
            timers.retain(|deadline| self.look().expects(deadline));
            self.state.timers = timers;
        }
        // A sweep visits everything, so it waits until there are ghosts enough to pay for it.
        let present = self.state.index.present as usize;
        if self.state.things.len() - present
            > 2 * self.state.ghosts_kept as usize + 32 + present / 8
        {
            self.sweep_ghosts();
        }
    }

    fn sweep_ghosts(&mut self) {
        let mut marks = std::mem::take(&mut self.scratch.marks);
        marks.clear();
        marks.resize(self.state.things.slot_count(), false);
        self.look().references(&mut |thing| {
            if self.state.things.get(thing).is_some() {
                marks[thing.slot()] = true;
            }
        });
        for slot in (0..marks.len()).filter(|&slot| !marks[slot]) {
            let ghost = self
                .state
                .things
                .handle_at(slot)
                .filter(|&id| self.state.present(id).is_none());
            if let Some(ghost) = ghost.and_then(|ghost| self.state.forget(ghost)) {
                self.scratch.values.give(ghost.variables);
            }
        }
        self.scratch.marks = marks;
        self.state.ghosts_kept = self.state.things.len() as u32 - self.state.index.present;
    }
}

impl Look<'_> {
    /// Whether a deadline's owner would still act on it.
    pub fn expects(&self, deadline: &Deadline) -> bool {
        let (state, time) = (self.state, deadline.time);
        match deadline.timer {
            Timer::EffectEnd(effect) => state.effects.get(effect).is_some_and(|it| it.ends == time),
            Timer::EffectPeriod(effect) => state
                .effects
                .get(effect)
                .is_some_and(|it| it.next_period == time),
            Timer::Step(run, token) => state
                .runs
                .get(run)
                .is_some_and(|it| it.with_token(token).is_some()),
            Timer::Montage(run, token) => state
                .runs
                .get(run)
                .and_then(|it| it.montage.as_ref())
                .is_some_and(|it| it.token == token),
            Timer::Cooldown(thing, id) => state
                .present(thing)
                .and_then(|it| it.cooldown(id))
                .is_some_and(|it| it.ends == time),
            Timer::Lifetime(thing) => state.present(thing).is_some_and(|it| it.ends == time),
            Timer::Arrival(thing) => {
                state
                    .present(thing)
                    .and_then(|it| it.motion())
                    .is_some_and(|motion| {
                        let ends = [
                            motion.dash.map(|it| it.ends),
                            motion.dash.and_then(|it| it.blocked),
                            motion.walk.and_then(|it| it.arrives),
                            motion.turn.and_then(|it| it.arrives),
                        ];
                        ends.contains(&Some(time))
                    })
            }
            Timer::ZonePeriod(thing)
            | Timer::Impact(thing)
            | Timer::Move(thing)
            | Timer::Retry(thing) => state.present(thing).is_some(),
            Timer::CueEnd(cue) => state.cues.get(cue).is_some(),
            Timer::Ai(timer) => self.ai_expects(time, timer),
        }
    }

    /// Names every thing whose attributes, team or entity may yet be asked for.
    fn references(&self, mark: &mut impl FnMut(ThingId)) {
        let state = self.state;
        let mut values =
            |values: &[Value]| values.iter().flat_map(Value::things).for_each(&mut *mark);
        let things = |things: &[Option<ThingId>], values: &mut dyn FnMut(&[Value])| {
            things.iter().for_each(|&thing| values(&[thing.into()]));
        };
        for (_, thing) in state.things.iter() {
            things(&[thing.credit], &mut values);
            if thing.life != Life::Gone {
                let aimed_at = if let Aim::Thing(other) = thing.controls.aim {
                    Some(other)
                } else {
                    None
                };
                let homing_on = if let Form::Projectile(flight) = &thing.form {
                    flight.target
                } else {
                    None
                };
                things(&[thing.owner, aimed_at, homing_on], &mut values);
                values(&thing.variables);
                values(&thing.blackboard);
            }
        }
        for (_, effect) in state.effects.iter() {
            things(&[effect.source], &mut values);
            values(&effect.variables);
        }
        for (_, run) in state.runs.iter() {
            things(
                &[
                    run.source,
                    run.event.instigator,
                    run.event.target,
                    run.event.causer,
                ],
                &mut values,
            );
            values(&run.variables);
            values(&[run.targets.clone(), run.event.targets.clone()]);
            for active in &run.active {
                if let NodeState::Each { list, outer, .. } = &active.state {
                    values(&[list.clone(), outer.clone()]);
                }
            }
        }
        state
            .grants
            .iter()
            .for_each(|(_, grant)| values(&grant.memory));
        state
            .cues
            .iter()
            .for_each(|(_, cue)| things(&[cue.on], &mut values));
        self.ai_references(mark);
    }
}
