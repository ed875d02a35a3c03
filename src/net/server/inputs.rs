//! Gives a client exactly one input for each step, whenever its datagrams come.

use std::collections::VecDeque;

use crate::net::input::{Input, Pressed};
use crate::net::limits;
use crate::net::settings::Cadence;

#[derive(Default)]
pub(super) struct InputQueue {
    /// For the next step, and those that follow it.
    waiting: VecDeque<Option<Input>>,
    /// The latest step that any input has come for, with what was down in it.
    newest: (u64, Pressed),
    /// What stands in for a missing input.
    repeated: Input,
    steps_missing: u64,
    /// Presses that came too late for their own step.
    late_presses: Pressed,
    /// What was down in the last step.
    down: Pressed,
    pub on_time: u64,
    pub missed: u64,
}

impl InputQueue {
    /// The first input that comes for a step is the one that counts.
    pub fn add(&mut self, step: u64, input: Input, next_step: u64, cadence: Cadence) {
        let (newest_step, earlier_buttons) = self.newest;
        let ahead = step.checked_sub(next_step);
        if ahead.is_some_and(|ahead| ahead >= cadence.steps_in(limits::PREDICTION)) {
            return;
        }
        if step > newest_step {
            self.newest = (step, input.buttons);
        }
        match ahead {
            Some(ahead) => {
                let length = self.waiting.len().max(ahead as usize + 1);
                self.waiting.resize(length, None);
                self.waiting[ahead as usize].get_or_insert(input);
            }
            None if step > newest_step => {
                self.late_presses |= input.buttons & !earlier_buttons;
                self.repeated = input;
                self.steps_missing = 0;
            }
            None => {}
        }
    }

    /// The input for the next step. A client with no actor sends few, and misses none.
    pub fn take(&mut self, cadence: Cadence, has_actor: bool) -> Input {
        if let Some(input) = self.waiting.pop_front().flatten() {
            self.repeated = input;
            self.steps_missing = 0;
            self.on_time += 1;
        } else {
            self.steps_missing += 1;
            // Before its first, a client is still joining.
            self.missed += u64::from(has_actor && self.on_time > 0);
            if self.steps_missing > cadence.steps_in(limits::REPEATED_INPUT) {
                self.repeated = self.repeated.let_go();
            }
        }
        // A button that is down already must come up for a step before it can be pressed again.
        let must_come_up = self.late_presses & self.down;
        self.down = (self.repeated.buttons | self.late_presses) & !must_come_up;
        self.late_presses = must_come_up;
        let mut input = self.repeated;
        input.buttons = self.down;
        input
    }
}
