//! Decides which step a client is at, and which step it shows others at.
//!
//! It runs just far enough ahead that its input reaches the server before that takes the step. The
//! server says at which step each datagram came, so the lead is measured and does not hunt.
//! Times here are counted in steps, with fractions.

use std::collections::VecDeque;
use std::time::Duration;

use crate::base::time::Time;
use crate::net::packet::UpdateHead;
use crate::net::settings::Cadence;

/// How many measurements it goes by: about two seconds' worth.
const WINDOW: usize = 64;
/// The lead beyond the slowest datagram lately, for a frame that comes late.
const MARGIN: Time = Time::from_millis(25);
/// More again on a link that loses datagrams, so that an input has several chances.
const MARGIN_FOR_LOSS: Time = Time::from_millis(50);
/// Further behind than this, it jumps. Nearer, it runs a little faster.
const JUMP: Time = Time::from_millis(100);

pub(super) struct Clock {
    cadence: Cadence,
    /// Each recent datagram: its sequence number, the step of its newest input, and when it went.
    sent: VecDeque<(u64, u64, f64)>,
    /// The step of the newest input that the server is known to have.
    pub echoed_input: u64,
    /// For each that the server has echoed, the first step that it was in time for, less when it was sent.
    leads: VecDeque<f64>,
    /// For each update, its step less when it came.
    arrivals: VecDeque<f64>,
    /// How many more updates must come in a row before the link counts as sound.
    doubt: usize,
    last_update: u64,
    last_tick: Option<f64>,
    pub round_trip: f64,
    /// The step that the client's own set is at.
    pub own: f64,
    /// The step that others are shown at.
    pub shown: f64,
}

fn remember(window: &mut VecDeque<f64>, measurement: f64) {
    if window.len() == WINDOW {
        window.pop_front();
    }
    window.push_back(measurement);
}

impl Clock {
    pub fn new(cadence: Cadence) -> Self {
        Self {
            cadence,
            sent: VecDeque::new(),
            echoed_input: 0,
            leads: VecDeque::new(),
            arrivals: VecDeque::new(),
            doubt: 0,
            last_update: 0,
            last_tick: None,
            round_trip: 0.0,
            own: 0.0,
            shown: 0.0,
        }
    }

    fn in_steps(&self, now: Duration) -> f64 {
        now.as_secs_f64() / self.cadence.step.as_secs()
    }

    pub fn note_sent(&mut self, sequence: u64, step: u64, now: Duration) {
        const MOST: usize = 8192;
        if self.sent.len() == MOST {
            self.sent.pop_front();
        }
        self.sent.push_back((sequence, step, self.in_steps(now)));
    }

    pub fn note_update(&mut self, head: &UpdateHead, now: Duration) {
        let now = self.in_steps(now);
        remember(&mut self.arrivals, head.step as f64 - now);
        let has_gap = self.last_update > 0 && head.sequence > self.last_update + 1;
        self.doubt = if has_gap {
            4 * WINDOW
        } else {
            self.doubt.saturating_sub(1)
        };
        self.last_update = self.last_update.max(head.sequence);

        while let Some(&(sequence, step, sent)) = self.sent.front()
            && sequence <= head.echo
        {
            self.sent.pop_front();
            if sequence == head.echo {
                self.echoed_input = step;
                let in_time_for = head.step.saturating_sub(head.echo_age) + 1;
                remember(&mut self.leads, in_time_for as f64 - sent);
                let took = (now - sent - head.echo_age as f64).max(0.0);
                self.round_trip += (took - self.round_trip) / self.leads.len().min(8) as f64;
            }
        }
    }

    /// Moves both on to `now`. Returns false while there is nothing to set them by.
    pub fn tick(&mut self, now: Duration) -> bool {
        let now = self.in_steps(now);
        let slowest_input = self.leads.iter().copied().reduce(f64::max);
        let slowest_update = self.arrivals.iter().copied().reduce(f64::min);
        let Some((lead, arrival)) = slowest_input.zip(slowest_update) else {
            return false;
        };
        let for_loss = if self.doubt > 0 {
            MARGIN_FOR_LOSS
        } else {
            Time::ZERO
        };
        let own = now + lead + self.cadence.steps_in(MARGIN + for_loss) as f64;
        let shown = now + arrival - self.cadence.display_delay() as f64;
        (self.own, self.shown) = match self.last_tick.replace(now) {
            None => (own, shown),
            Some(last) => {
                let elapsed = (now - last).max(0.0);
                (
                    self.follow(self.own, own, elapsed),
                    self.follow(self.shown, shown, elapsed),
                )
            }
        };
        true
    }

    /// It never goes back, since a step that has been shown cannot be taken again.
    fn follow(&self, position: f64, target: f64, elapsed: f64) -> f64 {
        let jump = self.cadence.steps_in(JUMP) as f64;
        let behind = target - (position + elapsed);
        if behind > jump {
            return target;
        }
        let slowest = if behind < -2.0 * jump { -1.0 } else { -0.05 };
        position + elapsed * (1.0 + (behind / (2.0 * jump)).clamp(slowest, 0.1))
    }
}
