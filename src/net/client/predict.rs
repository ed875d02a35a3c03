//! Takes a client's steps, ahead of the server.

use std::time::Duration;

use super::connection::{Context, unreadable};
use super::ledger::{LEEWAY, Likeness};
use super::{Client, Status, Taken};
use crate::base::events::Event;
use crate::base::time::Time;
use crate::drivers::step_loop;
use crate::net::handshake::{Disconnect, DisconnectReason};
use crate::net::input::{self, Input, Stage};
use crate::net::wire::{Decoded, Malformed, Name};
use crate::net::{audience, limits, own_set};

/// How often it sends while it has nothing to say, as when it is joining or only watching.
const IDLE_INTERVAL: Duration = Duration::from_millis(100);
/// Steps older than this are too late for new input. The server will have repeated the old.
const NEW_INPUT_FOR: Time = Time::from_millis(50);

/// Called before each new step.
pub(super) type Chooser<'a> = dyn FnMut(&mut Client, &mut dyn Stage) + 'a;

/// An event of the own set, with its step.
pub(super) type OwnEvent = (Event, Likeness, u64);

impl Client {
    pub(super) fn advance_on(
        &mut self,
        stage: &mut dyn Stage,
        now: Duration,
        choose: &mut Chooser<'_>,
    ) -> u32 {
        self.up = stage.parts().1.up();
        let elapsed = now.saturating_sub(self.last_advance.replace(now).unwrap_or(now));
        self.messages.refill(elapsed.as_secs_f64());
        let silence = now.saturating_sub(*self.heard.get_or_insert(now));
        if Time::from(silence) > limits::TIMEOUT {
            let text = "the client has heard nothing from the server for too long";
            self.end(Disconnect::new(DisconnectReason::TimedOut, text));
        }
        if self.has_ended() {
            return 0;
        }
        let Ok(steps) = self.catch_up(stage, now, choose) else {
            self.end(unreadable());
            return 0;
        };
        self.fade_drawing_offsets(elapsed);
        self.ledger.follow_cues(&self.combat.state);
        let is_idle_too_long = |sent: Duration| now.saturating_sub(sent) >= IDLE_INTERVAL;
        let has_news = steps > 0 && (self.actor.is_some() || self.connection.has_news());
        if !self.has_ended() && (has_news || self.last_sent.is_none_or(is_idle_too_long)) {
            self.send_datagram(now);
        }
        steps
    }

    /// The step that it will take next, by the server's count.
    pub(crate) fn next_step(&self) -> u64 {
        self.step + 1
    }

    /// The entity of the stand-in with this number, if it is being shown.
    pub(crate) fn stand_in(&self, number: u32) -> Option<hecs::Entity> {
        self.entity_named(Name::StandIn(number))
    }

    /// Returns how many new steps it took.
    fn catch_up(
        &mut self,
        stage: &mut dyn Stage,
        now: Duration,
        choose: &mut Chooser<'_>,
    ) -> Decoded<u32> {
        if self.connection.own_sets.is_empty() || !self.connection.clock.tick(now) {
            return Ok(0);
        }
        self.status = Status::Joined;
        self.check_prediction(stage)?;
        let furthest = self.verified.0 + self.cadence.steps_in(limits::PREDICTION);
        let due = (self.connection.clock.own as u64).min(furthest);
        let mut steps = 0;
        while self.step < due {
            let earlier = self.step;
            choose(self, stage);
            // Whoever chooses has the whole client, and may have left or advanced it.
            if self.has_ended() || self.step != earlier {
                return Ok(steps);
            }
            self.take_new_step(stage, due)?;
            steps += 1;
        }
        self.settle_events()?;
        Ok(steps)
    }

    pub(super) fn rounded_input(&self) -> Input {
        let (state, aim) = self.input;
        Input::round(state, aim, self.settings.precision, |entity| {
            match self.combat.state.id_of(entity) {
                _ if Some(entity) == self.actor => Name::ACTOR,
                Some(id) => self.stand_ins.name_of(id),
                None => Name::Unseen,
            }
        })
    }

    fn take_new_step(&mut self, stage: &mut dyn Stage, due: u64) -> Decoded<()> {
        let step = self.step + 1;
        let last = self.history.back();
        let clock = &self.connection.clock;
        let shown = (clock.shown - (clock.own - step as f64)) as u64;
        let shown = shown.min(step - 1).max(last.map_or(0, |last| last.shown));
        let mut input = self.recent_inputs.back().copied().unwrap_or_default();
        if due - step < self.cadence.steps_in(NEW_INPUT_FOR) {
            input = self.rounded_input();
            input.buttons |= std::mem::take(&mut self.pressed);
        }
        input.lag = u16::try_from(step - shown).unwrap_or(u16::MAX);

        if self.recent_inputs.len() == input::MOST_REPEATED {
            self.recent_inputs.pop_front();
        }
        self.recent_inputs.push_back(input);

        self.show_news(stage, shown)?;
        let mut taken = Taken {
            step,
            input,
            shown,
            own_set: Vec::new(),
        };
        let mut events = Vec::new();
        self.take_step(stage, &mut taken, &mut events);
        self.history.push_back(taken);
        self.show_predicted(events);
        Ok(())
    }

    pub(super) fn show_predicted(&mut self, events: Vec<OwnEvent>) {
        let leeway = self.cadence.steps_in(LEEWAY);
        for (event, likeness, step) in events {
            self.ledger.add_predicted(event, likeness, step, leeway);
        }
    }

    /// Takes a step, for the first time or again, and appends its events.
    pub(super) fn take_step(
        &mut self,
        stage: &mut dyn Stage,
        taken: &mut Taken,
        events: &mut Vec<OwnEvent>,
    ) {
        self.step = taken.step;
        self.place_stand_ins(stage, taken.shown);
        let (world, scene) = stage.parts();
        self.earlier_pose = self.actor.and_then(|actor| scene.pose(world, actor));
        if taken.step > self.seat.paused_until {
            if let Some(actor) = self.actor {
                let aimed_at = taken
                    .input
                    .aimed_at()
                    .and_then(|name| self.entity_named(name));
                let precision = self.settings.precision;
                taken
                    .input
                    .give(actor, aimed_at, &mut self.combat, stage, precision);
            }
            let (world, scene) = stage.parts();
            let mut edit = self.combat.open_without_rolls(world, scene);
            step_loop::catch_up_with_game(&mut edit.sim);
            step_loop::run_step(&mut edit.sim, self.cadence.step, self.cadence.step);
        }
        self.take_own_events(events);
        if self.cadence.is_update(taken.step) {
            self.write_own_set(stage, &mut taken.own_set);
        }
    }

    /// The rest, which are of stand-ins, will come from the server if they are true.
    fn take_own_events(&mut self, own: &mut Vec<OwnEvent>) {
        let (state, defs) = (&self.combat.state, &self.combat.content.defs);
        for event in self.combat.out.events.drain(..) {
            let Some(subject) = self.subjects.of(&event, state, defs) else {
                continue;
            };
            let is_own = self.actor.is_some() && subject.player == self.actor;
            if is_own && audience::is_for_owner(&event.kind, defs) {
                let template = subject.spawn.map(|spawn| spawn.template);
                let likeness = (template, event.kind.identity().what);
                own.push((event, likeness, self.step));
            }
        }
    }

    fn write_own_set(&mut self, stage: &mut dyn Stage, bytes: &mut Vec<u8>) {
        let (world, scene) = stage.parts();
        let view = self.combat.view(world, scene);
        let reader = view.reader();
        let actor = self.actor.and_then(|it| reader.state.actor_id_of(it));
        self.waits.gather(reader, actor.as_slice());
        self.members.find(reader, actor, &self.waits);
        own_set::write(
            reader,
            &self.settings,
            self.seat,
            &mut self.members,
            &self.waits,
            &|id| self.stand_ins.name_of(id),
            &|_| true,
            bytes,
        );
    }

    fn send_datagram(&mut self, now: Duration) {
        self.last_sent = Some(now);
        let defs = &self.combat.content.defs;
        if self.status == Status::Joining {
            return self.connection.send_hello(&self.terms, defs, now);
        }
        let unacknowledged = self.step.saturating_sub(self.connection.clock.echoed_input);
        let first = (self.recent_inputs.len() as u64).saturating_sub(unacknowledged);
        let inputs = self.recent_inputs.range(first as usize..).copied();
        let context = Context {
            defs,
            cadence: self.cadence,
            precision: self.settings.precision,
            up: self.up,
            now,
        };
        self.connection.send_inputs(self.step, inputs, &context);
    }

    /// The fight's time as a step ends.
    pub(super) fn time_of(&self, step: u64) -> Time {
        let (verified, then) = self.verified;
        let [step, verified] = [step, verified].map(|it| it.max(self.seat.paused_until));
        let between = self.cadence.step.times(step.abs_diff(verified));
        if step < verified {
            then - between
        } else {
            then + between
        }
    }
}

/// The latest time that a fight can be predicted from without its clock running out.
pub(super) fn check_time(now: Time) -> Decoded<()> {
    (now.as_flicks() < u64::MAX / 2)
        .then_some(())
        .ok_or(Malformed)
}
