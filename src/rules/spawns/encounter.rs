//! The geometry of a body's passage by a zone or a projectile, inside one step.

use glam::Vec3;

use super::zones;
use crate::base::handles::ObjectId;
use crate::base::scene::Up;
use crate::base::time::Time;
use crate::rules::targeting::{Capsule, Volume};
use crate::sim::{Sim, Swing, Trail};

/// What a hazard goes along with: an aura with its owner, and anything else with itself.
pub(super) fn carrier_of(sim: &Sim<'_>, hazard: ObjectId) -> ObjectId {
    let is_aura = zones::zone_def(sim, hazard).is_some_and(|def| def.is_aura());
    let owner = sim.state.objects[hazard].owner;
    // A rider has a trail of its own.
    let follows = is_aura && !sim.state.attachments.is_rider(hazard);
    owner.filter(|_| follows).unwrap_or(hazard)
}

/// How a hazard gets to the pose that it has at the end of the step.
#[derive(Clone, Copy)]
pub(super) struct Approach<'s> {
    pub trail: Trail<'s>,
    /// For a zone that turns with its owner.
    pub swing: Option<Swing>,
}

impl<'s> Approach<'s> {
    pub fn of(sim: &'s Sim<'_>, hazard: ObjectId) -> Self {
        let carrier = carrier_of(sim, hazard);
        let turns = zones::zone_def(sim, hazard).is_some_and(|def| def.turns_with_owner());
        Self {
            trail: sim.trail(carrier),
            swing: sim.scratch.space.trails.swing_of(carrier).filter(|_| turns),
        }
    }

    pub fn is_still(&self) -> bool {
        self.trail.is_empty() && self.swing.is_none()
    }
}

/// A body's path as a hazard sees it, as if the hazard had its last pose all along.
pub(super) struct Encounter<'s> {
    up: Up,
    volume: Volume,
    approach: Approach<'s>,
    /// At the end of its trail.
    body: Capsule,
    body_trail: Trail<'s>,
}

impl<'s> Encounter<'s> {
    pub fn new(sim: &'s Sim<'_>, hazard: ObjectId, volume: Volume, body: ObjectId) -> Option<Self> {
        Some(Self {
            up: sim.up,
            volume,
            approach: Approach::of(sim, hazard),
            body: Capsule::of(sim.reader(), body)?,
            body_trail: sim.trail(body),
        })
    }

    fn body_at(&self, time: Time) -> Capsule {
        let offset = self.body_trail.offset_at(time) - self.approach.trail.offset_at(time);
        let mut center = self.body.center + offset;
        if let Some(swing) = self.approach.swing {
            let pivot = self.volume.origin;
            center = pivot + self.up.turn(center - pivot, swing.degrees_left(time));
        }
        Capsule {
            center,
            ..self.body
        }
    }

    /// The scene has the body at the end of its trail. This is how far the hazard must be moved to
    /// stand beside it there as it does at `time`.
    pub fn shift_at(&self, time: Time) -> Vec3 {
        self.body.center - self.body_at(time).center
    }

    /// Where the hazard's origin and the body's center really are at `time`.
    pub fn line_at(&self, time: Time) -> [Vec3; 2] {
        [
            self.volume.origin + self.approach.trail.offset_at(time),
            self.body.center + self.body_trail.offset_at(time),
        ]
    }

    pub fn touches_at(&self, time: Time) -> bool {
        self.volume.touches(self.up, self.body_at(time))
    }

    /// Of their first touch between two times, a moment near its start and one well inside it.
    pub fn first_touch(&self, mut from: Time, until: Time) -> Option<[Time; 2]> {
        while from < until {
            // Until one of these, the body goes straight past the hazard.
            let bends = [
                self.body_trail.next_time(from),
                self.approach.trail.next_time(from),
                self.approach.swing.and_then(|swing| swing.next_time(from)),
            ];
            let to = bends.into_iter().flatten().fold(until, Time::min);
            let end = self.body_at(to).center;
            if let Some(fractions) = self.volume.passage(self.up, self.body_at(from), end) {
                return Some(fractions.map(|fraction| from + (to - from).scaled(fraction.into())));
            }
            from = to;
        }
        None
    }
}
