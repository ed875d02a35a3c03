//! Records a running game, within a bound on memory.

use std::fmt;

use hecs::Entity;

use super::figure::Ground;
use super::page::Page;
use super::recording::{Problem, Recording};
use crate::tools::log::{Narrator, Record};
use crate::{Combat, Event, EventKey, EventKind, Time, Vec3, View};

const DEFAULT_MEMORY: usize = 64 << 20;

/// The same fault may come at every step.
const FAULTS_LISTED: usize = 10;

/// Records a game's own fight, and makes a replay page of it on request.
///
/// It only reads, so it changes no result. The game's edits are recorded like all else.
/// When its [memory](Self::with_memory) runs short it forgets the oldest part of the fight.
///
/// ```
/// use hecs_gas::{Content, Pose, Simulation, report::Recorder};
///
/// let mut sim = Simulation::new(Content::starter(), ());
/// let mut recorder = Recorder::new("Playtest", &sim.combat);
/// let hero = sim.spawn("character", Pose::default())?;
/// recorder.set_name(hero, "Ada");
///
/// sim.step();
/// let events: Vec<_> = sim.combat.drain_events().collect();
/// recorder.record(&sim.combat, &sim.view(), &events);
/// assert!(recorder.page().contains("Ada"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Recorder {
    title: String,
    step: Time,
    ground: Ground,
    memory: usize,
    narrator: Narrator,
    /// What the page shows.
    recording: Recording,
    /// The same fight from a later start. It takes over when memory runs short, so that nothing
    /// need be cut out of a recording.
    successor: Option<Recording>,
    /// The events and samples since memory was last measured.
    unmeasured: usize,
    /// Why the page starts later than the recorder did, if it does.
    omission: Option<&'static str>,
}

impl Recorder {
    /// Starts recording, also in the middle of a fight. `title` heads the page.
    pub fn new(title: &str, combat: &Combat) -> Self {
        Self {
            title: title.to_owned(),
            step: combat.step_length(),
            ground: Ground::default(),
            memory: DEFAULT_MEMORY,
            narrator: Narrator::new(combat.content().clone()),
            recording: Recording::new(combat.content().clone(), combat.now()),
            successor: None,
            unmeasured: 0,
            omission: None,
        }
    }

    /// The most memory to keep the fight's past in, in bytes. It is 64 MiB by default.
    ///
    /// However little it is given, it keeps the latest step, and the entities' names.
    #[must_use]
    pub fn with_memory(mut self, bytes: usize) -> Self {
        self.memory = bytes;
        self
    }

    /// Draws this arena's bounds and obstacles on the map.
    #[cfg(feature = "arena")]
    #[must_use]
    pub fn with_arena(mut self, arena: &crate::arena::Arena) -> Self {
        self.ground = Ground::of_arena(arena);
        self
    }

    /// Draws this level on the map, one floor at a time. Call it before the first [`record`](Self::record).
    #[cfg(feature = "level")]
    #[must_use]
    pub fn with_level(mut self, level: &crate::arena::level::Level) -> Self {
        self.ground = Ground::of_level(level);
        self.recording.set_level(level);
        self
    }

    /// Names an actor, before it is first recorded. Others are numbered, as in `wolf#2`.
    pub fn set_name(&mut self, actor: Entity, name: &str) {
        self.narrator.set_name(actor, name);
    }

    /// Call it after each step or frame, with every event since the last call, each once.
    ///
    /// If the fight's clock has gone back, as after a restore, the page marks a rewind. If the
    /// content has changed, as after a reload, the recording starts again.
    pub fn record(&mut self, combat: &Combat, view: &View<'_>, events: &[Event]) {
        let earliest = |events: &[Event]| {
            events
                .iter()
                .map(|event| event.time)
                .fold(view.now(), Time::min)
        };
        if combat.content().hash() != self.recording.content().hash() {
            self.narrator.set_content(combat.content().clone());
            self.recording = self
                .recording
                .afresh(combat.content().clone(), earliest(events));
            self.successor = None;
            self.omission = Some("What came before the content was reloaded is left out.");
        }
        self.name_strangers(view, events);

        let mut events = events;
        if view.now() < self.recording.clock() {
            // Events that lie in the fight's future happened before the restore.
            let last_undone = events.iter().rposition(|event| event.time > view.now());
            let (undone, rest) = events.split_at(last_undone.map_or(0, |last| last + 1));
            self.observe(undone, view);
            let from = undone
                .last()
                .map_or(self.recording.clock(), |event| event.time);
            for recording in [&mut self.recording].into_iter().chain(&mut self.successor) {
                recording.rewind(from, earliest(rest));
            }
            events = rest;
        }
        self.observe(events, view);
        for recording in [&mut self.recording].into_iter().chain(&mut self.successor) {
            recording.keep_shapes(combat.debug_shapes(), view.scene().up());
            recording.sample(view, &self.narrator);
        }
        self.keep_within_memory(view);
    }

    /// Has the narrator number the entities whose spawning it will never hear of.
    fn name_strangers(&mut self, view: &View, events: &[Event]) {
        let spawnings = events
            .iter()
            .filter(|event| matches!(event.kind, EventKind::Spawned { .. }));
        let mut spawned: Vec<Entity> = spawnings.filter_map(|event| event.actor).collect();
        spawned.sort_unstable();
        let entities = view.entities();
        self.unmeasured += 1 + entities.len() + events.len();
        for entity in entities {
            let is_stranger =
                self.narrator.name_of(entity) == "?" && spawned.binary_search(&entity).is_err();
            if let Some(template) = view.template(entity).filter(|_| is_stranger) {
                self.narrator.observe(&Event {
                    key: EventKey::new(view.now(), 0, 0),
                    cause: None,
                    time: view.now(),
                    actor: Some(entity),
                    kind: EventKind::Spawned {
                        template,
                        owner: None,
                        position: Vec3::ZERO,
                    },
                });
            }
        }
    }

    fn observe(&mut self, events: &[Event], view: &View) {
        for event in events {
            let record = self.narrator.narrate(event);
            for recording in [&mut self.recording].into_iter().chain(&mut self.successor) {
                recording.observe(event, &record, view, &self.narrator);
                if matches!(event.kind, EventKind::Fault(_)) {
                    list_fault(recording, &record);
                }
            }
        }
    }

    /// Starts a successor each time the latest recording has a fifth of the memory. The two then
    /// hold about three fifths, which leaves room for their lists to double.
    fn keep_within_memory(&mut self, view: &View) {
        // Measuring visits every entity that was ever seen, so it waits for work in proportion.
        if self.unmeasured < self.recording.entity_count() / 16 {
            return;
        }
        self.unmeasured = 0;
        let latest = self.successor.as_ref().unwrap_or(&self.recording);
        if latest.bytes() < self.memory / 5 {
            return;
        }
        let mut fresh = self
            .recording
            .afresh(self.recording.content().clone(), view.now());
        fresh.sample(view, &self.narrator);
        if let Some(successor) = self.successor.replace(fresh) {
            self.recording = successor;
            self.omission = Some("The earlier part of the fight was forgotten, to save memory.");
        }
    }

    /// The page, as one HTML file that needs no server. Recording can go on afterwards.
    ///
    /// This is slow for a long fight, and takes memory of its own. To keep it out of a frame, call it
    /// on a clone, in another thread.
    pub fn page(&self) -> String {
        let notes = Vec::from_iter(self.omission.map(str::to_owned));
        let recording = self.recording.clone();
        Page::REPLAY.render(&recording.into_json(
            &self.title,
            self.step,
            self.ground.clone(),
            notes,
        ))
    }
}

/// Lists the event that was last observed among the page's failures.
fn list_fault(recording: &mut Recording, record: &Record) {
    if recording.problem_count() < FAULTS_LISTED {
        recording.add_problem(Problem {
            time: recording.now(),
            event: Some(recording.event_count() - 1),
            subject: String::new(),
            message: format!("{record:#}"),
        });
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder")
            .field("title", &self.title)
            .field("memory", &self.memory)
            .finish_non_exhaustive()
    }
}
