//! Projectiles. Each is swept to the end of the step, and its first impact becomes a deadline, so
//! that hits go by time of impact.

use glam::Vec3;

use crate::content::{Bounce, ProjectileDef};
use crate::events::{DespawnReason, EventKind};
use crate::expr::Value;
use crate::handles::ThingId;
use crate::scene::{Channels, MAX_EXTENT, Pose, is_sane};
use crate::sim::{Contact, Sim, Stale, Urgent, Work};
use crate::state::{Flight, Form, Host, Payload, Phase, Timer};
use crate::target_data::Target;
use crate::time::Time;

/// An arc is swept as chords no longer than this, and as at most [`MOST_CHORDS`] in one step.
const CHORD: Time = Time::from_hz(60);
const MOST_CHORDS: u64 = 64;
/// How far off a wall it is left, so that its blast or its next sweep starts outside.
const CLEARANCE: f32 = 1e-4;
/// A bounce whose hop would last less than this, in seconds, is its last.
const SHORTEST_HOP: f32 = 0.04;

impl<'a> Sim<'a> {
    pub(super) fn flight(&mut self, id: ThingId) -> Option<(&mut Flight, &mut Pose)> {
        let thing = self.state.things.get_mut(id)?;
        match (&mut thing.form, &mut thing.pose) {
            (Form::Projectile(flight), Some(pose)) => Some((flight, pose)),
            _ => None,
        }
    }

    pub(super) fn projectile_def(&self, id: ThingId) -> Option<&'a ProjectileDef> {
        self.defs.templates[self.state.present(id)?.template].projectile()
    }

    pub(super) fn launch(&mut self, id: ThingId, def: &ProjectileDef, direction: Vec3) {
        let velocity = self.capped(id, def, direction * self.at(id).length(&def.speed));
        if let Some((flight, _)) = self.flight(id) {
            flight.velocity = velocity;
        }
        self.mark_stale(id, Stale::POSE);
        self.note_motion_changed(id);
    }

    fn capped(&self, id: ThingId, def: &ProjectileDef, velocity: Vec3) -> Vec3 {
        velocity.clamp_length_max(
            def.max_speed
                .as_ref()
                .map_or(MAX_EXTENT, |most| self.at(id).length(most)),
        )
    }

    fn gravity(&self, id: ThingId, def: &ProjectileDef) -> Vec3 {
        let pull = def
            .gravity
            .as_ref()
            .and_then(|gravity| self.at(id).number(gravity))
            .unwrap_or(0.0);
        self.up.axis() * -(pull as f32).clamp(-MAX_EXTENT, MAX_EXTENT)
    }

    /// Its acceleration at `from`.
    #[inline]
    pub(super) fn pull(
        &self,
        id: ThingId,
        def: &ProjectileDef,
        from: Vec3,
        target: Option<ThingId>,
    ) -> Vec3 {
        let mut pull = self.gravity(id, def);
        let prey = target
            .filter(|&target| self.state.is_alive(target))
            .and_then(|target| self.look().position(target));
        if let (Some(homing), Some(prey)) = (&def.homing, prey) {
            pull += (prey - from).normalize_or_zero() * self.at(id).length(homing);
        }
        pull
    }

    /// Sweeps it to the end of the step or of its life, or to the first thing that it reaches.
    pub fn fly(&mut self, id: ThingId) -> Option<()> {
        let def = self.projectile_def(id)?;
        let until = self.scratch.step_end.min(self.state.things.get(id)?.ends);
        let (flight, _) = self
            .flight(id)
            .filter(|(flight, _)| !flight.is_resting && flight.is_free())?;
        let chord = match def.gravity.is_some() || def.homing.is_some() {
            true => CHORD.max(Time::from_flicks(
                (until - flight.since).as_flicks() / MOST_CHORDS,
            )),
            false => Time::MAX,
        };
        self.mark_stale(id, Stale::POSE);
        loop {
            let (flight, _) = self
                .flight(id)
                .filter(|(flight, _)| flight.is_free() && flight.since < until)?;
            let span = chord.min(until - flight.since);
            self.fly_chord(id, def, span)?;
        }
    }

    fn fly_chord(&mut self, id: ThingId, def: &ProjectileDef, span: Time) -> Option<()> {
        let (
            &mut Flight {
                velocity,
                target,
                since,
                bounces,
                earliest,
                met_zone,
                ..
            },
            &mut Pose { position: from, .. },
        ) = self.flight(id)?;
        let pull = self.pull(id, def, from, target);
        let seconds = span.as_secs() as f32;
        let last_velocity = self.capped(id, def, velocity + pull * seconds);
        let to = from + (velocity + last_velocity) * (0.5 * seconds);
        if !is_sane(to) {
            self.urge(Urgent::Despawn(id, DespawnReason::Expired));
            return None;
        }
        let contact = self.first_contact(id, def, from, to);
        let share = contact.map_or(1.0, |contact| {
            (contact.distance / from.distance(to).max(f32::MIN_POSITIVE)).min(1.0)
        });
        let zone = self
            .first_zone(id, from, to, met_zone == Some(since))
            .filter(|&zone| zone <= share);
        let (contact, share) = (contact.filter(|_| zone.is_none()), zone.unwrap_or(share));
        let (up, now, stops) = (self.up, self.now(), contact.is_some() || zone.is_some());
        let (flight, pose) = self.flight(id)?;
        flight.velocity = if stops {
            velocity + (last_velocity - velocity) * share
        } else {
            last_velocity
        };
        *pose = pose.facing(up.level(flight.velocity));
        (pose.position, flight.since) = (to, since + span);
        if stops {
            let wall = contact.filter(|contact| contact.actor.is_none());
            let clearance = wall.map_or(Vec3::ZERO, |wall| wall.normal * CLEARANCE);
            // A bounce takes at least a millisecond, or one caught in a corner would stop the clock.
            let least = Time::from_millis((bounces > 0 && wall.is_some()).into());
            let at = (since + span.scaled(share.into()).max(least)).max(now.max(earliest));
            (pose.position, flight.since) = (from + (to - from) * share + clearance, at);
            (flight.impact, flight.is_at_zone) = (contact.map(Into::into), zone.is_some());
            self.state
                .timers
                .schedule(at, Phase::Wake, Timer::Impact(id));
        }
        Some(())
    }

    fn first_contact(
        &self,
        id: ThingId,
        def: &ProjectileDef,
        from: Vec3,
        to: Vec3,
    ) -> Option<Contact> {
        let Form::Projectile(flight) = &self.state.things.get(id)?.form else {
            return None;
        };
        let walls = if def.filter.through_walls {
            Channels::empty()
        } else {
            Channels::WALLS
        };
        let mut contacts = self.cells.contacts.take();
        self.look().sweep(
            from,
            to,
            def.radius,
            def.filter.channels | walls,
            &mut contacts,
        );
        let first = contacts
            .iter()
            .copied()
            .find(|contact| match contact.actor {
                Some(actor) => {
                    !flight.already_hit.contains(&actor) && self.at(id).passes(&def.filter, actor)
                }
                None => flight.bounces == 0 || contact.normal.dot(to - from) < 0.0,
            });
        self.cells.contacts.give(contacts);
        first
    }

    pub fn on_impact(&mut self, id: ThingId) -> Option<()> {
        let (def, now) = (self.projectile_def(id)?, self.now());
        let (flight, _) = self.flight(id).filter(|(flight, _)| flight.since <= now)?;
        if std::mem::take(&mut flight.is_at_zone) {
            flight.met_zone = Some(now);
            self.cross_zones(id);
            self.note_motion_changed(id);
            return Some(());
        }
        let hit @ Target::Hit {
            actor,
            point,
            normal,
            ..
        } = flight.impact.take()?
        else {
            return None;
        };
        self.cross_zones(id);
        // Whoever has died since the sweep is no longer in the way.
        if actor.is_none_or(|actor| self.state.is_alive(actor)) {
            self.scratch.cause = self.state.things.get(id)?.origin.cause;
            let other = actor.and_then(|actor| self.state.entity_of(actor));
            self.scratch.cause = Some(self.emit(
                Some(id),
                EventKind::Impact {
                    other,
                    point,
                    normal,
                },
            ));
            let (flight, _) = self.flight(id)?;
            flight.already_hit.extend(actor);
            flight.bounces = flight.bounces.saturating_add(actor.is_none().into());
            let (count, hook) = if actor.is_some() {
                (flight.already_hit.len() as u32, def.on_hit)
            } else {
                (flight.bounces, def.on_wall)
            };
            if let Some(program) = hook {
                let targets = Value::List(self.scratch.found.share([hit]));
                let (instigator, magnitude) = (self.at(id).source, count.into());
                let event = Payload {
                    instigator,
                    target: actor,
                    causer: Some(id),
                    magnitude,
                    targets: targets.clone(),
                    ..Payload::default()
                };
                self.enqueue(Work::Hook {
                    program,
                    host: Host::Thing(id),
                    targets,
                    event,
                });
            }
            match (actor, def.bounce) {
                (Some(_), _) if count <= self.at(id).count(&def.pierce) => {}
                (None, Some(bounce)) if count <= bounce.limit => {
                    self.bounce(id, def, bounce, normal)?
                }
                _ => {
                    self.flight(id)?.0.is_resting = true;
                    self.enqueue(Work::Spend(id));
                }
            }
        }
        self.note_motion_changed(id);
        Some(())
    }

    /// Despawns one that its impact stopped, unless its steps have sent it on.
    pub fn spend_projectile(&mut self, id: ThingId) {
        if self.flight(id).is_some_and(|(flight, _)| flight.is_resting) {
            self.urge(Urgent::Despawn(id, DespawnReason::Impact));
        }
    }

    fn bounce(
        &mut self,
        id: ThingId,
        def: &ProjectileDef,
        bounce: Bounce,
        normal: Vec3,
    ) -> Option<()> {
        let pressing = -self.gravity(id, def).dot(normal);
        let (flight, _) = self.flight(id)?;
        let into = flight.velocity.dot(normal);
        let (along, away) = (
            flight.velocity - normal * into,
            into.abs() * bounce.bounciness,
        );
        flight.is_resting = 2.0 * away < pressing * SHORTEST_HOP;
        flight.velocity = if flight.is_resting {
            Vec3::ZERO
        } else {
            along * (1.0 - bounce.friction) + normal * away
        };
        self.mark_stale(id, Stale::POSE);
        Some(())
    }
}
