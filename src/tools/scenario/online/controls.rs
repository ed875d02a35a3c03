//! Turns a member's rows into what a client sends: one state of the controls for each step.
//!
//! So a row between two steps waits for the next, a tap is down for one step, and a button that is
//! pressed twice comes up for a step between.

use crate::api::{Aim, InputState};
use crate::base::ids::InputId;
use crate::base::time::Time;
use crate::tools::scenario::plan::{Case, Task};
use crate::tools::scenario::{Input, Place};

#[derive(Clone, Copy, Default)]
pub(crate) struct Controls {
    pub state: InputState,
    pub aim: Aim,
    /// The member that is aimed at, in place of `aim`.
    pub target: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Button {
    Input(InputId),
    Confirm,
    Cancel,
}

impl Button {
    fn of(input: &Input) -> Option<Self> {
        match *input {
            Input::Press(_, id) | Input::Release(_, id) | Input::Tap(_, id) => {
                Some(Self::Input(id))
            }
            Input::Confirm(_) => Some(Self::Confirm),
            Input::Cancel(_) => Some(Self::Cancel),
            _ => None,
        }
    }
}

impl Controls {
    /// Whether it is something that the controls of the member `who` do.
    pub fn cover(who: usize, input: &Input) -> bool {
        use Input::*;
        matches!(*input,
            Press(by, _) | Release(by, _) | Tap(by, _) | Confirm(by) | Cancel(by)
            | Aim(by, _) | AimAlong(by, _) | Steer(by, _) if by == who)
    }

    /// Whether it is one of those that is neither aim nor steering.
    pub fn is_button(who: usize, input: &Input) -> bool {
        Self::cover(who, input) && Button::of(input).is_some()
    }

    /// Does an input that they [cover](Self::cover). Returns whether it is a tap, which is left down.
    pub fn apply(&mut self, input: &Input) -> bool {
        match *input {
            Input::Aim(_, None) => (self.aim, self.target) = (Aim::Ahead, None),
            Input::Aim(_, Some(Place::Point(at))) => (self.aim, self.target) = (at.into(), None),
            Input::Aim(_, Some(Place::Member(other))) => self.target = Some(other),
            Input::AimAlong(_, way) => (self.aim, self.target) = (Aim::Direction(way), None),
            Input::Steer(_, way) => self.state.steer = way,
            _ => {
                let button = Button::of(input).expect("the rest are buttons");
                self.set(button, !matches!(input, Input::Release(..)));
            }
        }
        matches!(input, Input::Tap(..) | Input::Confirm(_) | Input::Cancel(_))
    }

    /// Ends a tap.
    pub fn lift(&mut self, tap: &Input) {
        self.set(Button::of(tap).expect("a tap is of a button"), false);
    }

    fn set(&mut self, button: Button, is_down: bool) {
        match button {
            Button::Input(id) => self.state.held.set(id, is_down),
            Button::Confirm => self.state.confirm = is_down,
            Button::Cancel => self.state.cancel = is_down,
        }
    }

    fn is_down(&self, button: Button) -> bool {
        match button {
            Button::Input(id) => self.state.held.contains(id),
            Button::Confirm => self.state.confirm,
            Button::Cancel => self.state.cancel,
        }
    }
}

/// A timeline, laid on the server's steps. Step 0 begins at time 0.
pub(crate) struct ControlScript {
    /// Each holds from its step until the next one's.
    states: Vec<(u64, Controls)>,
    /// One for each entry of the timeline.
    pub times: Vec<EntryTimes>,
    /// The most by which any of the player's rows, or the end of a tap, is put off.
    pub delay: Time,
}

#[derive(Clone, Copy)]
pub(crate) struct EntryTimes {
    /// When it would be done with no network.
    pub offline: Time,
    /// The start of the server's step in which it is done.
    pub online: Time,
}

impl ControlScript {
    pub(in crate::tools::scenario) fn new(case: &Case, who: usize, step: Time) -> Self {
        let mut writer = Writer::default();
        let mut times = Vec::new();
        let mut clock = Time::ZERO;
        let mut delay = Time::ZERO;
        for entry in &case.timeline {
            clock = clock.max(entry.time);
            let first_step = clock.as_flicks().div_ceil(step.as_flicks());
            let done_in = match &entry.task {
                Task::Do(input) if Controls::cover(who, input) => writer.add(input, first_step),
                _ => first_step,
            };
            times.push(EntryTimes {
                offline: clock,
                online: step.times(done_in),
            });
            let ends_in = match entry.task {
                Task::Do(Input::Step(length)) => {
                    clock += length;
                    continue;
                }
                Task::Do(Input::Tap(by, _)) if by == who => done_in + 1,
                Task::Do(ref input) if Controls::cover(who, input) => done_in,
                _ => continue,
            };
            delay = delay.max(step.times(ends_in) - clock);
        }
        writer.go_to(writer.step + 2);
        Self {
            states: writer.states,
            times,
            delay,
        }
    }

    pub fn at(&self, step: u64) -> Controls {
        let after = self.states.partition_point(|&(from, _)| from <= step);
        let latest = self.states[..after].last();
        latest.map(|&(_, controls)| controls).unwrap_or_default()
    }
}

#[derive(Default)]
struct Writer<'a> {
    states: Vec<(u64, Controls)>,
    /// The step that is being written, and its controls so far.
    step: u64,
    controls: Controls,
    /// The buttons that go up or down in it.
    changed: Vec<Button>,
    /// The taps that begin in it.
    taps: Vec<&'a Input>,
    has_aimed: bool,
}

impl<'a> Writer<'a> {
    fn go_to(&mut self, step: u64) {
        while self.step < step {
            self.states.push((self.step, self.controls));
            self.changed.clear();
            self.has_aimed = false;
            self.step = if self.taps.is_empty() {
                step
            } else {
                self.step + 1
            };
            for tap in self.taps.drain(..) {
                self.controls.lift(tap);
                self.changed.extend(Button::of(tap));
            }
        }
    }

    /// Returns the step that it falls in.
    fn add(&mut self, input: &'a Input, first_step: u64) -> u64 {
        self.go_to(first_step);
        match Button::of(input) {
            Some(button) => self.make_way_for(button, !matches!(input, Input::Release(..))),
            None if matches!(input, Input::Steer(..)) => {}
            None => {
                // A step's aim comes before its buttons, and those were meant for the earlier aim.
                if self.has_aimed && !self.changed.is_empty() {
                    self.go_to(self.step + 1);
                }
                self.has_aimed = true;
            }
        }
        if self.controls.apply(input) {
            self.taps.push(input);
        }
        self.step
    }

    /// Goes on to the first step in which the button can change.
    fn make_way_for(&mut self, button: Button, goes_down: bool) {
        // A confirm or a cancel comes after its step's presses, and swallows them.
        let follows_answer =
            goes_down && (self.controls.state.confirm || self.controls.state.cancel);
        if follows_answer {
            self.go_to(self.step + 1);
        }
        while self.changed.contains(&button) {
            self.go_to(self.step + 1);
        }
        if goes_down && self.controls.is_down(button) {
            self.controls.set(button, false);
            self.go_to(self.step + 1);
        }
        self.changed.push(button);
    }
}
