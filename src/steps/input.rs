//! Turns a player's or a tree's input into signals and activations.

use smallvec::SmallVec;

use crate::content::{InputMode, Topic};
use crate::events::EndReason;
use crate::handles::{GrantHandle, ThingId};
use crate::ids::{Id, InputId};
use crate::sim::{Change, Sim};
use crate::state::{Activation, Grant, Input, Listener, Listening, Payload, Phase, Timer, Watcher};

type Bound = SmallVec<[(GrantHandle, InputMode); 8]>;

impl Sim<'_> {
    pub fn handle_input(&mut self, id: ThingId, input: Input) {
        let about_self = move |_: &mut Self| Payload {
            instigator: Some(id),
            ..Payload::default()
        };
        let Some(thing) = self
            .state
            .things
            .get_mut(id)
            .filter(|thing| thing.is_actor())
        else {
            return;
        };
        match input {
            Input::Press(input) => self.press(id, input),
            Input::Release(input) => self.release_input(id, input),
            Input::Held {
                inputs: now_held,
                confirm,
                cancel,
            } => {
                let [had_confirm, had_cancel] =
                    std::mem::replace(&mut thing.controls.held_answers, [confirm, cancel]);
                let (released, mut pressed) = (
                    thing.controls.held & !now_held,
                    now_held & !thing.controls.held,
                );
                // One button is often both an attack and confirm: an answer to an aim swallows its presses.
                let is_aiming = |it: &Listener| {
                    it.topic == Topic::Cancel && matches!(it.who, Listening::Step(..))
                };
                let answers = [
                    (confirm && !had_confirm, Input::Confirm),
                    (cancel && !had_cancel, Input::Cancel),
                ];
                if answers.iter().any(|answer| answer.0) && thing.listeners.iter().any(is_aiming) {
                    thing.controls.held |= std::mem::take(&mut pressed);
                }
                for (changed, is_press) in [(released, false), (pressed, true)] {
                    for input in self
                        .defs
                        .inputs
                        .ids()
                        .filter(|input| changed >> input.index() & 1 != 0)
                    {
                        self.handle_input(
                            id,
                            if is_press {
                                Input::Press(input)
                            } else {
                                Input::Release(input)
                            },
                        );
                        self.drain();
                    }
                }
                answers
                    .into_iter()
                    .filter(|answer| answer.0)
                    .for_each(|answer| self.handle_input(id, answer.1));
            }
            Input::Aim(aim) => thing.controls.aim = aim,
            Input::Steer(direction) => {
                let steer = self.up.level(direction).clamp_length_max(1.0);
                if std::mem::replace(&mut thing.controls.steer, steer) != steer {
                    self.note_motion_changed(id);
                }
            }
            Input::Confirm => self.signal(id, Topic::Confirm, about_self),
            Input::Cancel => self.signal(id, Topic::Cancel, about_self),
        }
    }

    fn bound_to(&self, id: ThingId, input: InputId) -> Bound {
        let bound = self
            .look()
            .grants(id)
            .filter(|(_, grant)| grant.input == Some(input));
        bound
            .map(|(handle, grant)| (handle, self.defs.abilities[grant.ability].input_mode))
            .collect()
    }

    /// A press counts even if the input is held, since some devices report no releases.
    fn press(&mut self, id: ThingId, input: InputId) {
        let Some(thing) = self.state.things.get_mut(id) else {
            return;
        };
        thing.controls.held |= 1 << input.index();
        let topic = Topic::Press(input);
        let is_awaited = thing
            .listeners
            .iter()
            .any(|it| it.topic == topic && matches!(it.who, Listening::Step(..)));
        self.touch(id, Change::CONTROLS);
        self.signal(id, topic, |_| Payload {
            instigator: Some(id),
            ..Payload::default()
        });
        if is_awaited {
            return;
        }
        let is_toggled_off = self.end_by_input(id, input, InputMode::Toggle);
        let (mut was_used, mut may_retry, mut may_buffer) = (is_toggled_off, false, false);
        for (grant, mode) in self.bound_to(id, input) {
            was_used |=
                !(is_toggled_off && mode == InputMode::Toggle) && self.start_by_input(grant);
            may_retry |= mode == InputMode::WhileHeld;
            may_buffer |= self
                .state
                .grants
                .get(grant)
                .is_some_and(|it| self.defs.abilities[it.ability].buffer.as_flicks() > 0);
        }
        let buffered = (may_buffer && !was_used).then_some((input, self.now()));
        if let Some(thing) = self
            .state
            .things
            .get_mut(id)
            .filter(|_| was_used || may_buffer)
        {
            thing.controls.buffered = buffered;
        }
        if may_retry || buffered.is_some() {
            self.schedule_retry(id);
        }
    }

    fn start_by_input(&mut self, handle: GrantHandle) -> bool {
        let started = self
            .activate_grant(handle, Payload::default(), false)
            .is_ok();
        if let Some(grant) = self.state.grants.get_mut(handle).filter(|_| started) {
            grant.last_started = Some(self.state.now);
        }
        started
    }

    fn release_input(&mut self, id: ThingId, input: InputId) {
        let now = self.now();
        let Some(thing) = self
            .state
            .things
            .get_mut(id)
            .filter(|it| it.controls.held >> input.index() & 1 != 0)
        else {
            return;
        };
        thing.controls.held &= !(1 << input.index());
        for &run in &thing.runs {
            let activation = self
                .state
                .runs
                .get_mut(run)
                .and_then(|run| run.activation.as_mut());
            if let Some(activation) =
                activation.filter(|activation| activation.input == Some(input))
            {
                activation.released.get_or_insert(now);
            }
        }
        self.touch(id, Change::CONTROLS);
        self.signal(id, Topic::Release(input), |_| Payload {
            instigator: Some(id),
            ..Payload::default()
        });
        // What waits for the release hears of it before a held ability is ended.
        self.drain();
        self.end_by_input(id, input, InputMode::WhileHeld);
    }

    /// Ends what this input runs in this mode, even if its grant is only being let finish. Returns whether there was any.
    fn end_by_input(&mut self, id: ThingId, input: InputId, mode: InputMode) -> bool {
        let defs = self.defs;
        let is_bound = |it: Activation| {
            it.input == Some(input) && defs.abilities[it.ability].input_mode == mode
        };
        self.end_runs(id, EndReason::Released, |run| {
            run.activation.is_some_and(is_bound)
        }) > 0
    }

    pub fn schedule_retry(&mut self, id: ThingId) {
        self.state
            .timers
            .schedule(self.now(), Phase::Retry, Timer::Retry(id));
    }

    /// Tries held and buffered input again, quietly, and watches whatever still refuses it.
    pub fn retry_input(&mut self, id: ThingId) {
        let grants: SmallVec<[GrantHandle; 16]> =
            self.look().grants(id).map(|(handle, _)| handle).collect();
        let mut is_still_buffered = false;
        for handle in grants {
            let (Some(thing), Some(grant)) = (self.state.actor(id), self.state.grants.get(handle))
            else {
                continue;
            };
            let &Grant {
                ability,
                input: Some(input),
                last_started,
                ..
            } = grant
            else {
                continue;
            };
            let (def, controls, now) = (&self.defs.abilities[ability], thing.controls, self.now());
            let is_buffered = controls
                .buffered
                .is_some_and(|(pressed, at)| pressed == input && now < at + def.buffer);
            let is_held =
                def.input_mode == InputMode::WhileHeld && controls.held >> input.index() & 1 != 0;
            if !is_held && !is_buffered {
                continue;
            }
            let is_due =
                is_buffered || last_started != Some(now) && !self.look().is_running(thing, ability);
            let check = |sim: &mut Self| {
                sim.watch(Watcher::Input(id), |look| {
                    look.check_grant(handle, &Payload::default()).is_ok()
                })
            };
            let started = check(self) && is_due && self.start_by_input(handle);
            is_still_buffered |= is_buffered && !started;
            // One that ends at once and has no cooldown is ready again, and fires once a step.
            if is_held && check(self) {
                self.poll(Watcher::Input(id));
            }
        }
        if let Some(thing) = self.state.things.get_mut(id).filter(|_| !is_still_buffered) {
            thing.controls.buffered = None;
        }
    }
}
