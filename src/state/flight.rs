//! A projectile's flight.

use glam::Vec3;
use smallvec::SmallVec;

use crate::base::handles::ObjectId;
use crate::base::target_data::Found;
use crate::base::time::Time;

#[derive(Clone, Debug)]
pub(crate) struct Flight {
    pub velocity: Vec3,
    /// The time of its pose and velocity, which may be ahead of the clock.
    pub since: Time,
    pub target: Option<ObjectId>,
    /// What it reaches at `since`.
    pub impact: Option<Found>,
    pub already_hit: SmallVec<[ObjectId; 4]>,
    pub bounces: u32,
    /// Whether it has bounced to a stop, or is spent.
    pub is_resting: bool,
    /// Whether it reaches a zone at `since`.
    pub is_at_zone: bool,
    /// When it last reached one, so that a zone which turns it down cannot hold it there.
    pub met_zone: Option<Time>,
    /// It reaches nothing before this, so that two reflectors cannot stop the clock between them.
    pub earliest: Time,
}

impl Flight {
    /// Not yet launched: it has no velocity.
    pub fn new(now: Time, target: Option<ObjectId>) -> Self {
        Self {
            velocity: Vec3::ZERO,
            since: now,
            target,
            impact: None,
            already_hit: SmallVec::new(),
            bounces: 0,
            is_resting: false,
            is_at_zone: false,
            met_zone: None,
            earliest: Time::ZERO,
        }
    }

    /// Whether it has reached nothing that it must wait at for the clock.
    #[inline]
    pub fn is_free(&self) -> bool {
        self.impact.is_none() && !self.is_at_zone
    }
}
