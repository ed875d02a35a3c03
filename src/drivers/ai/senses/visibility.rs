//! Whom an actor can see now. The tests run from the cheapest to the dearest: team, distance, angle,
//! the content's own condition, and last a ray.

use std::cmp::Ordering;

use glam::Vec3;

use crate::base::handles::ObjectId;
use crate::base::limits;
use crate::base::scene::{Channels, Pose};
use crate::content::expr::Expr;
use crate::content::{Attitudes, SightDef};
use crate::drivers::ai::nearby::{Search, TeamFilter};
use crate::sim::Eval;
use crate::state::{Senses, Sighting};

/// Lets what is exactly on the edge of a view count as inside it. It is taken from a cosine.
const EDGE: f32 = 1e-6;
/// How many rays the scene is asked about at once.
const RAYS_AT_ONCE: usize = 32;

/// What can be seen from somewhere, walls aside.
pub(super) struct FieldOfView {
    pub eye: Pose,
    pub radius: f32,
    /// For those who are already seen. It is at least `radius`.
    lose_radius: f32,
    /// In degrees.
    pub half_angle: f32,
}

impl FieldOfView {
    /// `None` for an actor that has no place in the scene.
    #[inline]
    pub fn new(eval: &Eval<'_>, actor: ObjectId, sight: &SightDef) -> Option<Self> {
        let radius = eval.length(&sight.radius);
        let eye = eval.reader.pose(actor)?;
        let lose_radius = match &sight.lose_radius {
            Some(lose_radius) => eval.length(lose_radius).max(radius),
            None => radius,
        };
        Some(Self {
            eye,
            radius,
            lose_radius,
            half_angle: eval.length(&sight.half_angle).min(180.0),
        })
    }
}

/// One look by one actor.
pub(super) struct Look<'a> {
    pub eval: &'a Eval<'a>,
    pub actor: ObjectId,
    pub teams: Attitudes,
    pub sight: &'a SightDef,
    pub field: &'a FieldOfView,
    /// As the last look left them.
    pub senses: &'a Senses,
    /// See [`Search::shortlist`].
    pub shortlist: Option<&'a [ObjectId]>,
}

impl Look<'_> {
    /// Fills `visible` with the nearest that can be seen, up to the limit, and oldest actor first.
    pub fn find_visible(&self, visible: &mut Vec<Sighting>) {
        let range = self.field.lose_radius;
        // A condition that rolls dice must be asked of everyone in view, and once each.
        if self
            .sight
            .condition
            .as_ref()
            .is_some_and(Expr::may_use_randomness)
        {
            self.find_in_view(range, visible);
            return self.keep_nearest_unblocked(self.limit(), visible);
        }
        // In a crowd the limit is reached close by, and the rest of the crowd is never visited.
        let limit = self.limit();
        let mut radius = self.first_radius(limit);
        loop {
            radius = if radius > 0.0 && radius < 0.75 * range {
                radius
            } else {
                range
            };
            self.find_in_view(radius, visible);
            self.keep_nearest_unblocked(limit, visible);
            if radius == range || visible.len() == limit {
                return;
            }
            radius *= if visible.is_empty() { 4.0 } else { 2.0 };
        }
    }

    fn limit(&self) -> usize {
        match &self.sight.limit {
            Some(limit) => (self.eval.count(limit) as usize).min(limits::PERCEIVED),
            None => limits::PERCEIVED,
        }
    }

    /// A guess at how far it must look to see `limit` actors. Only the cost depends on it.
    fn first_radius(&self, limit: usize) -> f32 {
        let known = &self.senses.known;
        if known.is_empty() {
            // That many, and as many friends, standing shoulder to shoulder.
            return 3.0 * self.eval.reader.radius(self.actor) * (limit as f32).sqrt();
        }
        let seen = || known.iter().filter(|known| known.is_seen);
        if known.len() < limit || seen().count() < limit {
            return f32::INFINITY;
        }
        // A little past the farthest of those who filled its view last time.
        let eye = self.field.eye.position;
        let distances = seen().filter_map(|known| Some(known.position?.distance_squared(eye)));
        1.15 * distances.fold(0.0, f32::max).sqrt()
    }

    /// Replaces `found` with those within `radius` who pass every test but the ray, oldest first.
    fn find_in_view(&self, radius: f32, found: &mut Vec<Sighting>) {
        let reader = &self.eval.reader;
        let FieldOfView {
            eye, half_angle, ..
        } = *self.field;
        let least_cosine = libm::cosf(half_angle.to_radians()) - EDGE;
        let facing = reader.up.ground(eye.facing);
        let mut teams = TeamFilter::new(reader.state, self.actor, self.teams);
        let search = Search {
            center: eye.position,
            radius,
            shortlist: self.shortlist,
        };
        found.clear();
        search.run(
            reader,
            |other, team| other != self.actor && teams.allows_member(reader, other, team),
            |other, position, distance| {
                let direction = reader.up.ground(position - eye.position);
                if direction.dot(facing) >= least_cosine * direction.length()
                    && (distance <= self.field.radius || self.senses.sees(other))
                {
                    found.push(Sighting {
                        actor: other,
                        position,
                        distance,
                    });
                }
            },
        );
        if !found.is_sorted_by(|first, second| first.actor < second.actor) {
            found.sort_unstable_by_key(|sighting| sighting.actor);
            found.dedup_by_key(|sighting| sighting.actor);
        }
        if !reader.defs.bodies.unseen.is_empty() {
            found.retain(|sighting| !reader.is_hidden_from(sighting.actor, self.actor));
        }
        if let Some(condition) = &self.sight.condition {
            found.retain(|sighting| self.eval.with_target(sighting.actor).holds(condition));
        }
    }

    /// Keeps the nearest `limit` that no wall hides, and casts few rays beyond those. They stay oldest first.
    fn keep_nearest_unblocked(&self, limit: usize, found: &mut Vec<Sighting>) {
        if found.len() <= limit {
            let kept = self.move_unblocked(found, 0, 0);
            return found.truncate(kept);
        }
        // `found[..kept]` are visible, and `found[tested..]` are all farther and yet to be tested.
        let mut kept = 0;
        let mut tested = 0;
        while kept < limit && tested < found.len() {
            // At least doubling each time keeps the rounds few when a wall hides nearly everyone.
            let batch = (limit - kept).max(tested).min(found.len() - tested);
            found[tested..].select_nth_unstable_by(batch - 1, nearest_first);
            kept = self.move_unblocked(&mut found[..tested + batch], tested, kept);
            tested += batch;
        }
        found.truncate(kept);
        if kept > limit {
            found.select_nth_unstable_by(limit, nearest_first);
            found.truncate(limit);
        }
        found.sort_unstable_by_key(|sighting| sighting.actor);
    }

    /// Moves those from `start` on that no wall hides down to `kept`, in order. Returns their new end.
    fn move_unblocked(&self, found: &mut [Sighting], mut start: usize, mut kept: usize) -> usize {
        let reader = &self.eval.reader;
        let eye = self.field.eye.position;
        while start < found.len() {
            let count = RAYS_AT_ONCE.min(found.len() - start);
            let mut ends = [Vec3::ZERO; RAYS_AT_ONCE];
            let mut blocked = [None; RAYS_AT_ONCE];
            for (end, sighting) in ends.iter_mut().zip(&found[start..]) {
                *end = sighting.position;
            }
            let ends = &ends[..count];
            let blocked = &mut blocked[..count];
            reader
                .scene
                .test_rays(reader.world, eye, ends, Channels::SIGHT, blocked);
            for (&end, blocked) in ends.iter().zip(blocked) {
                if !blocked.unwrap_or_else(|| reader.hits_wall(eye, end, Channels::SIGHT)) {
                    found[kept] = found[start];
                    kept += 1;
                }
                start += 1;
            }
        }
        kept
    }
}

/// Ties go to the oldest actor.
#[inline]
fn nearest_first(first: &Sighting, second: &Sighting) -> Ordering {
    // Distances are never negative, so their bits are in the same order as they are.
    let rank = |sighting: &Sighting| (sighting.distance.to_bits(), sighting.actor);
    rank(first).cmp(&rank(second))
}
