//! Shows the game what the server has said: others as their moment comes, events, and poses to draw.

use std::time::Duration;

use hecs::{Entity, World};

use super::ledger::LEEWAY;
use super::stand_ins::{Due, Entry, StandIns};
use super::track::blend;
use super::{Client, dressing};
use crate::base::events::{DespawnReason, EventKind};
use crate::base::handles::ObjectId;
use crate::base::scene::{Pose, Scene};
use crate::base::time::Time;
use crate::drivers::step_loop;
use crate::net::input::Stage;
use crate::net::packet::read_count;
use crate::net::subjects::{SpawnName, SubjectName};
use crate::net::wire::{Decoded, Decoder, Finder, Name};
use crate::sim::Sim;

/// How long it takes for two thirds of a jump to be drawn away.
const SMOOTHING: Duration = Duration::from_millis(80);

/// For events, which may name one that has just gone.
impl Finder for Client {
    fn entity(&self, name: Name) -> Option<Entity> {
        self.entity_named(name).or_else(|| match name {
            Name::StandIn(number) => self.stand_ins.departed(number),
            _ => None,
        })
    }
}

pub(super) fn set_owner(
    sim: &mut Sim<'_>,
    stand_ins: &StandIns,
    number: u32,
    actor: Option<ObjectId>,
) {
    let stand_in = &stand_ins.all[&number];
    let (id, _) = stand_in.shown.expect("only one that is shown has an owner");
    sim.state.objects[id].owner = match stand_in.introduction.owner {
        Name::ACTOR => actor,
        Name::StandIn(owner) => stand_ins.shown(owner).map(|(owner, _)| owner),
        _ => None,
    };
}

impl Client {
    pub(super) fn entity_named(&self, name: Name) -> Option<Entity> {
        match name {
            Name::ACTOR => self.actor,
            Name::StandIn(number) => Some(self.stand_ins.shown(number)?.1),
            _ => None,
        }
    }

    /// How far the fight's clock is ahead of the moment that others are shown at.
    pub(super) fn lag(&self) -> Time {
        let last = self.history.back();
        last.map_or(Time::ZERO, |it| {
            self.time_of(it.step) - self.time_of(it.shown)
        })
    }

    /// Shows what the server said of the steps up to `shown`.
    pub(super) fn show_news(&mut self, stage: &mut dyn Stage, shown: u64) -> Decoded<()> {
        let mut introduced = Vec::new();
        while self
            .stand_ins
            .due
            .front()
            .is_some_and(|&(step, _)| step <= shown)
        {
            let (step, due) = self.stand_ins.due.pop_front().expect("it was just seen");
            match due {
                Due::Entry(entry) => {
                    introduced.extend(entry.introduction.map(|_| entry.number));
                    self.show_entry(stage, *entry, step, shown);
                }
                Due::Events(bytes) => self.show_watched(&bytes, step)?,
                Due::Departure(number, reason) => self.show_departure(stage, number, reason, step),
            }
        }
        // An owner may be introduced after what it owns.
        let actor = self.actor.and_then(|it| self.combat.state.id_of(it));
        let (world, scene) = stage.parts();
        let sim = &mut self.combat.open_without_rolls(world, scene).sim;
        for number in introduced {
            if self.stand_ins.shown(number).is_some() {
                set_owner(sim, &self.stand_ins, number, actor);
            }
        }
        step_loop::finish_instant(sim);
        Ok(())
    }

    fn show_entry(&mut self, stage: &mut dyn Stage, entry: Entry, step: u64, shown: u64) {
        let time = self.time_of(step);
        let lag = self.combat.now() - self.time_of(shown);
        let owner = entry
            .introduction
            .and_then(|it| self.entity_named(it.owner));
        let Some(stand_in) = self.stand_ins.all.get_mut(&entry.number) else {
            return;
        };
        let (world, scene) = stage.parts();
        let sim = &mut self.combat.open_without_rolls(world, scene).sim;
        let is_new = stand_in.shown.is_none();
        if is_new {
            dressing::put(sim, stand_in, entry.number, lag);
        }
        let (id, entity) = stand_in.shown.expect("it has been put");
        let mut tell = |kind| self.ledger.add_authoritative(time, Some(entity), kind);
        if let Some(introduction) = entry.introduction {
            stand_in.introduction.owner = introduction.owner;
        }
        if is_new {
            let pose = stand_in.track.pose_at(shown as f64, self.cadence);
            if let Some(pose) = pose {
                dressing::set_pose(sim, stand_in, pose, None);
            }
            tell(EventKind::Spawned {
                template: stand_in.introduction.template,
                owner,
                position: pose.unwrap_or_default().position,
            });
        }
        if let Some(numbers) = entry.numbers {
            stand_in.numbers = numbers;
            // What it has as it comes into sight is no change.
            let tell: &mut dyn FnMut(_) = if is_new { &mut |_| {} } else { &mut tell };
            dressing::set_numbers(sim, id, stand_in, tell);
        }
        if let Some(looks) = entry.looks {
            dressing::set_looks(sim, id, &looks, lag, &mut tell);
            if looks.components != stand_in.looks.components {
                dressing::set_components(sim, id, &looks, &self.settings);
            }
            stand_in.looks = looks;
        }
        self.stand_ins.note_slot(id, entry.number);
        step_loop::finish_instant(sim);
    }

    fn show_departure(
        &mut self,
        stage: &mut dyn Stage,
        number: u32,
        reason: DespawnReason,
        step: u64,
    ) {
        let Some(stand_in) = self.stand_ins.all.remove(&number) else {
            return;
        };
        let Some((id, entity)) = stand_in.shown else {
            return;
        };
        let despawned = EventKind::Despawned {
            template: stand_in.introduction.template,
            reason,
            position: stand_in.placed.map(|pose| pose.position),
        };
        self.ledger
            .add_authoritative(self.time_of(step), Some(entity), despawned);
        self.stand_ins.note_departed(number, id, entity);
        let (world, scene) = stage.parts();
        let sim = &mut self.combat.open_without_rolls(world, scene).sim;
        dressing::remove(sim, id, entity);
        step_loop::finish_instant(sim);
    }

    /// The events of others that came with the update of `step`.
    fn show_watched(&mut self, bytes: &[u8], step: u64) -> Decoded<()> {
        let mut from = Decoder::new(bytes, &self.combat.content.defs, self);
        let mut events = Vec::new();
        while !from.rest().is_empty() {
            let (age, subject): (u64, Name) = from.get()?;
            let time = self.time_of(step.saturating_sub(age));
            events.push((time, self.entity(subject), from.get()?));
        }
        for (time, actor, kind) in events {
            // Its subject is unknown if the news of that was lost. A cue can be played all the same.
            let has_place = matches!(
                kind,
                EventKind::Cue {
                    position: Some(_),
                    ..
                }
            );
            if actor.is_some() || has_place {
                self.ledger.add_authoritative(time, actor, kind);
            } else {
                self.ledger.dropped += 1;
            }
        }
        Ok(())
    }

    pub(super) fn place_stand_ins(&mut self, stage: &mut dyn Stage, shown: u64) {
        let (world, scene) = stage.parts();
        let sim = &mut self.combat.open_without_rolls(world, scene).sim;
        for stand_in in self.stand_ins.all.values_mut() {
            let Some((id, _)) = stand_in.shown else {
                continue;
            };
            let Some(pose) = stand_in.track.pose_at(shown as f64, self.cadence) else {
                continue;
            };
            if !sim.state.is_actor(id) {
                let velocity = stand_in.track.velocity_at(shown as f64);
                dressing::set_pose(sim, stand_in, pose, velocity);
            } else if stand_in.placed != Some(pose) {
                dressing::set_pose(sim, stand_in, pose, None);
            }
        }
    }

    /// Confirms and retracts predictions, as far as both the state and the events have come.
    pub(super) fn settle_events(&mut self) -> Decoded<()> {
        let verified = self.verified.0;
        let leeway = self.cadence.steps_in(LEEWAY);
        while let Some(batch) = self.connection.own_events.front() {
            let mut from = Decoder::new(batch, &self.combat.content.defs, self);
            let step = read_count(&mut from)?;
            if step > verified {
                break;
            }
            let mut events = Vec::new();
            while !from.rest().is_empty() {
                let (subject, early_by): (SubjectName, Time) = from.get()?;
                events.push((
                    subject,
                    self.time_of(step) - early_by,
                    from.get::<EventKind>()?,
                ));
            }
            self.connection.unread_bytes -= batch.len() + 1;
            self.connection.own_events.pop_front();

            for (subject, time, kind) in events {
                let (template, actor) = match subject {
                    SubjectName::Named(Name::ACTOR) => (None, self.actor),
                    SubjectName::OwnSpawn(spawn) => (Some(spawn.template), self.own_spawn(spawn)),
                    SubjectName::Named(other) => {
                        self.ledger
                            .add_authoritative(time, self.entity(other), kind);
                        continue;
                    }
                };
                let likeness = (template, kind.identity().what);
                self.ledger.add_from_server(
                    (time, actor, kind),
                    likeness,
                    (step, leeway),
                    verified,
                );
            }
        }
        let settled = verified.min(self.connection.has_events_until);
        self.ledger.retract_before(settled.saturating_sub(leeway));
        Ok(())
    }

    fn own_spawn(&self, name: SpawnName) -> Option<Entity> {
        let state = &self.combat.state;
        let actor = state.present(state.id_of(self.actor?)?)?;
        let mut spawns = actor.spawns.iter().filter_map(|&id| state.present(id));
        Some(spawns.find(|spawn| SpawnName::of(spawn) == name)?.entity)
    }

    pub(super) fn fade_drawing_offsets(&mut self, elapsed: Duration) {
        let left = libm::expf(-elapsed.div_duration_f32(SMOOTHING));
        self.drawing_offset *= left;
        for stand_in in self.stand_ins.all.values_mut() {
            stand_in.drawing_offset *= left;
        }
    }

    /// Where to draw an actor, a projectile or a zone in this frame.
    ///
    /// Unlike [`View::pose`](crate::View::pose) it lies between two steps, and glides over corrections.
    pub fn drawing_pose(&self, world: &World, scene: &dyn Scene, entity: Entity) -> Option<Pose> {
        let state = &self.combat.state;
        let id = state.id_of(entity)?;
        let clock = &self.connection.clock;
        let shifted = |pose: Pose, by| Pose::new(pose.position + by, pose.facing);
        if let Some(number) = self.stand_ins.number_of(id) {
            let stand_in = &self.stand_ins.all[&number];
            let pose = stand_in.track.pose_at(clock.shown, self.cadence)?;
            return Some(shifted(pose, stand_in.drawing_offset));
        }
        let pose = self.view(world, scene).pose(entity)?;
        let into_step = (clock.own - self.step as f64).clamp(0.0, 1.0) as f32;
        if Some(entity) == self.actor {
            let between = blend(self.earlier_pose.unwrap_or(pose), pose, into_step);
            return Some(shifted(between, self.drawing_offset));
        }
        let seconds_back = (1.0 - into_step) * self.cadence.step.as_secs() as f32;
        Some(shifted(pose, -state.present(id)?.velocity() * seconds_back))
    }
}
