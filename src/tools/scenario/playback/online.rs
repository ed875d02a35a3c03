//! Steps a scenario that has a player.
//!
//! The client runs ahead and marks its input with a step, so input that is on time takes effect on
//! the server when the timeline says. The client takes only whole steps, and cutting one short can move
//! a body by a hair. So the server does that only to act, and reads a value between steps from a copy.

use super::{Performed, Playback};
use crate::api::Simulation;
use crate::base::scene::Scene;
use crate::base::time::Time;
use crate::net::{Correction, Status};
use crate::tools::log::{Narrator, Record};
use crate::tools::scenario::online::{
    Allowance, ControlScript, Controls, Player, Remote, Timelines,
};
use crate::tools::scenario::plan::{Case, Entry, Task};
use crate::tools::scenario::{Input, OnlineOutcome, Space, Stage, Variant};

const CAUSES_KEPT: usize = 1_000;

pub(super) struct Online {
    player: Player,
    remote: Remote,
    script: ControlScript,
    allowance: Allowance,
    /// `None` until the client has been let join.
    start: Option<Start>,
    /// Whether the server has the player's input for the step that comes next.
    has_input: bool,
    /// When the last of the player's rows so far is done.
    last_control: Time,
    /// The server's count of steps that it took without the player's input.
    missed: u64,
    /// How many of the latest steps those were.
    missed_in_a_row: u64,
    /// Values that are not yet as expected.
    waiting: Vec<Waiting>,
    causes: Vec<Correction>,
    /// Of the client's entities.
    narrator: Narrator,
    timelines: Timelines,
}

/// What joining took, before time 0.
#[derive(Clone, Copy)]
struct Start {
    steps: u64,
    /// Down, and up.
    bytes: [u64; 2],
}

struct Waiting {
    entry: usize,
    /// When the input before it is done.
    from: Time,
    /// What the value was at the first look.
    actual: Option<String>,
}

impl Online {
    pub fn new(variant: &Variant, stage: &Stage) -> Option<Box<Self>> {
        let player = variant.player?;
        let (case, combat) = (&variant.case, &stage.sim.combat);
        let script = ControlScript::new(case, player.who, combat.step_length());
        let mut allowance = Allowance::new(case, variant.length.max(case.timeline_length));
        allowance.set_delay(case, script.delay);
        let link = |seed| player.link(seed);
        Some(Box::new(Self {
            player,
            remote: Remote::new(combat, variant.rate, case.space.clone(), variant.seed, link),
            script,
            allowance,
            start: None,
            has_input: false,
            last_control: Time::ZERO,
            missed: 0,
            missed_in_a_row: 0,
            waiting: Vec::new(),
            causes: Vec::new(),
            narrator: Narrator::new(combat.content().clone()),
            timelines: Timelines::default(),
        }))
    }

    pub fn observe(&mut self, case: &Case, record: &Record, serial: usize, keeps_log: bool) {
        self.allowance.observe(case, record, serial);
        if keeps_log {
            self.timelines.add_server_event(record);
        }
    }

    /// Whether a check of events passes, allowing for late input.
    pub fn excuses(&self, case: &Case, check: usize) -> bool {
        self.allowance.is_met(case, check)
    }

    fn advance_client(&mut self, stage: &Stage, case: &Case, keeps_log: bool) {
        let start = self.start.expect("the client has been let join").steps;
        let controls = |step: u64| Some(self.script.at(step.checked_sub(start + 1)?));
        self.remote.advance_client(stage, controls);

        let remote = &mut self.remote;
        let room = CAUSES_KEPT - self.causes.len();
        self.causes
            .extend(remote.client.drain_corrections().take(room));
        let events = remote.client.drain_events();
        if !keeps_log || events.len() == 0 {
            return;
        }
        for (who, member) in case.cast.iter().enumerate() {
            if let Some(shown) = stage.entity(who).and_then(|it| remote.shown_as(it, stage)) {
                self.narrator.set_name(shown, &member.name);
            }
        }
        let now = remote.client.view(&remote.world, &remote.space).now();
        for shown in events {
            self.timelines
                .add_client_event(&shown, &mut self.narrator, now);
        }
    }

    fn begin_step(&mut self, stage: &mut Stage, case: &Case, keeps_log: bool) {
        if self.start.is_none() {
            self.join(stage, case, keeps_log);
        }
        self.advance_client(stage, case, keeps_log);
        self.remote.begin_step(stage, self.player.who);

        // Input can be as late as the server has ever gone without.
        let missed = self.remote.inputs_missed().unwrap_or(self.missed);
        self.missed_in_a_row = match missed > self.missed {
            true => self.missed_in_a_row + 1,
            false => 0,
        };
        self.missed = missed;
        let gap = stage.sim.combat.step_length().times(self.missed_in_a_row);
        let delay = self.script.delay + gap;
        if delay > self.allowance.delay {
            self.allowance.set_delay(case, delay);
        }
    }

    fn join(&mut self, stage: &mut Stage, case: &Case, keeps_log: bool) {
        // The client must hear when the fight starts before its own clock gets there.
        let lead = Time::from(2 * self.player.round_trip) + Time::from_millis(500);
        let steps = self.remote.join(stage, self.player.who, lead);
        self.start = Some(Start {
            steps,
            bytes: [0; 2],
        });
        while self.remote.steps < steps {
            self.advance_client(stage, case, keeps_log);
            self.remote.begin_step(stage, self.player.who);
            self.remote.finish_whole_step(&mut stage.sim);
        }
        let bytes = self.remote.bytes();
        self.start = Some(Start { steps, bytes });
        self.missed = self.remote.inputs_missed().unwrap_or(0);
    }
}

impl Playback {
    fn online(&mut self) -> &mut Online {
        self.online.as_mut().expect("it has a player")
    }

    /// The rest of [`step`](Self::step), once the cast is there.
    pub(super) fn step_online(&mut self, case: &Case, passes_time: bool) {
        if passes_time {
            self.take_server_step(case);
        }
        self.look_again(case);
        while let Some(entry) = case.timeline.get(self.next).filter(|_| !self.is_over) {
            let (index, clock) = (self.next, self.clock);
            let times = self.online().script.times[index];
            if times.offline > clock {
                break;
            }
            let who = self.online().player.who;
            match &entry.task {
                Task::Do(Input::Step(_)) => {}
                Task::Do(input) if Controls::cover(who, input) => {
                    self.note_control(case, entry, times.online)
                }
                Task::Do(input) => self.perform_entry(entry, input),
                Task::Expect(..) => self.start_waiting(case, None),
            }
            self.next += 1;
        }
        self.give_player_input(case);
        self.look_again(case);
        self.check_connection();
        self.is_over |= self.has_run_its_course(case)
            || self.stops_at_last_team && self.pending_spawns == 0 && self.survivors().is_some();
        self.give_up_waiting(case);
    }

    /// Takes the server's step to its end, doing the rows inside it that need not wait for the player's.
    fn take_server_step(&mut self, case: &Case) {
        let end = self.clock + self.stage.sim.combat.step_length();
        while let Some(entry) = case.timeline.get(self.next).filter(|_| !self.is_over) {
            let index = self.next;
            let time = self.online().script.times[index].offline;
            let who = self.online().player.who;
            let awaits_player = self.online().last_control > time;
            match &entry.task {
                _ if time >= end || awaits_player => break,
                Task::Do(input) if Controls::cover(who, input) => break,
                Task::Do(Input::Step(_)) => {}
                Task::Do(input) => {
                    self.pass_time_until(time, |_, sim, length| sim.step_by(length));
                    self.perform_entry(entry, input);
                }
                Task::Expect(..) if time <= self.clock => self.start_waiting(case, None),
                Task::Expect(..) => self.read_from_copy(case, entry, time),
            }
            self.next += 1;
        }
        self.pass_time_until(end, |online, sim, length| {
            online.remote.finish_step(sim, length)
        });
        self.online().has_input = false;
    }

    fn pass_time_until(
        &mut self,
        time: Time,
        step: impl FnOnce(&mut Online, &mut Simulation<Space>, Time),
    ) {
        let length = time - self.clock;
        let end = self.now() + length;
        step(
            self.online.as_mut().expect("it has a player"),
            &mut self.stage.sim,
            length,
        );
        self.clock += length;
        self.collect_events();
        // It ran out of work, and said so in a fault.
        self.is_over |= self.now() < end;
    }

    /// The client was given this row some time ago, from the script.
    fn note_control(&mut self, case: &Case, entry: &Entry, done_at: Time) {
        self.line = entry.quote.line;
        self.online().last_control = done_at;
        if self.keeps_log {
            self.inputs.push(Performed {
                time: self.now(),
                text: entry.quote.text.clone(),
                refusal: None,
                events_before: self.events.len(),
            });
        }
        // Aim and steering wait for a button of the same instant, and so for the rows before that.
        let (next, clock) = (self.next, self.clock);
        let online = self.online();
        let is_button = |entry: &Entry| matches!(&entry.task, Task::Do(input) if Controls::is_button(online.player.who, input));
        let button_is_to_come = (next..case.timeline.len())
            .take_while(|&index| online.script.times[index].offline <= clock)
            .any(|index| is_button(&case.timeline[index]));
        if is_button(entry) || !button_is_to_come {
            self.give_player_input(case);
        }
    }

    /// Once for each step: at the player's first button, or else after all the rows.
    fn give_player_input(&mut self, case: &Case) {
        let online = self.online.as_mut().expect("it has a player");
        if !std::mem::replace(&mut online.has_input, true) {
            online.begin_step(&mut self.stage, case, self.keeps_log);
            // Opening an edit handles queued input.
            drop(self.stage.sim.edit());
            self.collect_events();
        }
    }

    fn read_from_copy(&mut self, case: &Case, entry: &Entry, time: Time) {
        let Some(copy) = copy_of(&self.stage.sim) else {
            return self.start_waiting(case, None);
        };
        let narrator = self.observers.narrator.clone();
        let fight = self.swap_simulation(copy);
        self.stage.sim.step_by(time - self.clock);
        let actual = self.unexpected_value(entry);
        (self.stage.sim, self.observers.narrator) = (fight, narrator);
        if actual.is_some() {
            self.start_waiting(case, actual);
        }
    }

    fn start_waiting(&mut self, case: &Case, actual: Option<String>) {
        let entry = self.next;
        let is_looked_at = actual.is_some();
        let from = self.online().last_control;
        self.online().waiting.push(Waiting {
            entry,
            from,
            actual,
        });
        if is_looked_at {
            self.give_up_waiting(case);
        } else {
            self.look_again(case);
        }
    }

    fn look_again(&mut self, case: &Case) {
        let mut waiting = std::mem::take(&mut self.online().waiting);
        let allows_delay = self.online().allowance.delay > Time::ZERO;
        waiting.retain_mut(|waiting| {
            // With no delay to allow for, a later row must not put a value right.
            if self.clock < waiting.from || waiting.actual.is_some() && !allows_delay {
                return true;
            }
            let actual = self.unexpected_value(&case.timeline[waiting.entry]);
            actual.map(|it| waiting.actual.get_or_insert(it)).is_some()
        });
        self.online().waiting = waiting;
    }

    fn give_up_waiting(&mut self, case: &Case) {
        for waiting in std::mem::take(&mut self.online().waiting) {
            let online = self.online();
            let deadline = online.script.times[waiting.entry].offline + online.allowance.delay;
            let is_due =
                online.allowance.delay == Time::ZERO || self.clock >= deadline.max(waiting.from);
            let entry = &case.timeline[waiting.entry];
            match &entry.task {
                Task::Expect(_, wanted) if is_due || self.is_over => {
                    let ended = || format!("the fight was over at {}", self.now());
                    let actual = waiting.actual.unwrap_or_else(ended);
                    self.fail_entry(entry, wanted, actual);
                }
                _ => self.online().waiting.push(waiting),
            }
        }
    }

    fn check_connection(&mut self) {
        let problem = match self.online().remote.client.status() {
            Status::Joined => return,
            Status::Joining => "the client could not join".to_owned(),
            Status::Ended(why) => why.to_string(),
        };
        self.fail_here("the player's connection", "that it lasts", &problem);
        self.is_over = true;
    }

    /// It goes on beyond its length only while something that it expects may be merely late.
    fn has_run_its_course(&self, case: &Case) -> bool {
        let online = self.online.as_ref().expect("it has a player");
        let length = self.length.max(case.timeline_length);
        let is_satisfied = || {
            let mut checks = 0..case.events.len();
            online.waiting.is_empty() && checks.all(|check| online.excuses(case, check))
        };
        self.clock >= length && (self.clock >= length + online.allowance.delay || is_satisfied())
    }

    /// Lets the client read what is still on its way.
    pub(super) fn finish_online(&mut self) -> Option<OnlineOutcome> {
        let mut online = self.online.take()?;
        let start = online.start?;
        let step = self.stage.sim.combat.step_length();
        let seconds = step.times(online.remote.steps - start.steps).as_secs();
        let bytes = online.remote.bytes();
        let per_second = |way: usize| bytes[way].saturating_sub(start.bytes[way]) as f64 / seconds;

        let in_flight = online
            .remote
            .steps_in((online.player.round_trip / 2).into());
        for _ in 0..=in_flight {
            online.advance_client(&self.stage, &self.case, self.keeps_log);
        }
        online.timelines.end_at(self.now());
        Some(OnlineOutcome {
            corrections: online.remote.client.stats().corrections,
            causes: online.causes,
            down_bytes_per_second: per_second(0),
            up_bytes_per_second: per_second(1),
            timelines: online.timelines,
        })
    }
}

fn copy_of(sim: &Simulation<Space>) -> Option<Simulation<Space>> {
    let mut copy = Simulation::new(sim.content().clone(), sim.scene.clone());
    for entity in sim.view().entities() {
        copy.scene.remove_body(&mut copy.world, entity);
        copy.scene.remove_barrier(&mut copy.world, entity);
    }
    copy.load(&sim.save()).ok()?;
    Some(copy)
}
