//! Sliding a body along walls and other bodies.
//!
//! A move is made on the map first and in height second, so that nobody is ever pushed off the
//! walking plane by the cap of a capsule. There is no skin: a body stops where it touches.

use glam::{DVec2, DVec3, Vec3};
use smallvec::SmallVec;

use super::Arena;
use super::bodies::Placed;
use super::layout::{FewWalls, rounding_error};
use super::solid::{Circle, Contact, Solid, Sweep};
use crate::base::scene::Channels;
use crate::base::terrain::{AirMove, fell_short};

/// How many surfaces one move may slide along. What is left after that is not travelled.
const MAX_SLIDES: usize = 6;
/// The cosine below which a contact may be a mere graze.
const SHALLOW: f64 = 0.05;

impl Arena {
    /// Where a move to `wanted` ends, or `None` if nothing is in its way.
    #[inline]
    pub(super) fn obstructed_end(
        &self,
        mover: &Placed,
        wanted: Vec3,
        blocked_by: Channels,
    ) -> Option<Vec3> {
        let layout = &*self.layout;
        let from = layout.to_map(mover.pose.position);
        let to = layout.to_map(wanted);
        let walker = Walker::new(self, mover, from.z, blocked_by);
        let slid = walker.slide(from.truncate(), (to - from).truncate());
        let place = slid.unwrap_or(to.truncate());
        let landed = walker.climb(place.extend(from.z), to.z - from.z);
        (slid.is_some() || landed.is_some())
            .then(|| layout.to_world(place.extend(landed.unwrap_or(to.z))))
    }

    /// Where a move through the air ends, and what it met. It lands on the walking plane, whatever
    /// the floor's height, since that is where actors of every height walk.
    pub(super) fn flight(
        &self,
        mover: &Placed,
        wanted: Vec3,
        blocked_by: Channels,
    ) -> (Vec3, AirMove) {
        let from = self.layout.to_map(mover.pose.position);
        let to = self.layout.to_map(wanted);
        let walker = Walker::new(self, mover, from.z, blocked_by);
        let wish = (to - from).truncate();
        let place = walker.slide(from.truncate(), wish).unwrap_or(to.truncate());
        let lowest = from.z.min(0.0);
        let height = to.z.max(lowest);
        let stopped = walker.climb_among(place.extend(from.z), height - from.z, None);
        let end = self
            .layout
            .to_world(place.extend(stopped.unwrap_or(height)));
        let moved = end - mover.pose.position;
        let up = self.layout.up;
        let flight = AirMove {
            moved,
            landed: to.z < from.z && (stopped.is_some() || to.z <= lowest),
            hit_ceiling: to.z > from.z && stopped.is_some(),
            hit_wall: fell_short(up.level(wanted - mover.pose.position), moved),
        };
        (end, flight)
    }

    /// Whether a body is on the walking plane, or on top of something.
    pub(super) fn is_standing(&self, body: &Placed) -> bool {
        let at = self.layout.to_map(body.pose.position);
        let slack = self.layout.slack(DVec2::splat(at.z));
        let walker = Walker::new(self, body, at.z, Channels::MOVEMENT);
        at.z <= slack || walker.climb_among(at, -slack, None).is_some()
    }
}

/// A body in the middle of one move.
pub(super) struct Walker<'a> {
    arena: &'a Arena,
    body: &'a Placed,
    blocked_by: Channels,
    /// What lies wholly below its feet or above its head does not stop a level move.
    feet: f64,
    head: f64,
}

/// All that a short move could run into, however it slides, so that one search serves all its sweeps.
#[derive(Default)]
struct Surroundings<'a> {
    walls: FewWalls<'a>,
    bodies: SmallVec<[Circle; 16]>,
}

impl<'a> Walker<'a> {
    /// For a body whose center is at `height`.
    #[inline(always)]
    pub fn new(arena: &'a Arena, body: &'a Placed, height: f64, blocked_by: Channels) -> Self {
        let half_height = body.stem() + body.radius() - arena.layout.slack(DVec2::splat(height));
        Self {
            arena,
            body,
            blocked_by,
            feet: height - half_height,
            head: height + half_height,
        }
    }

    #[inline(always)]
    fn sweep(&self, from: DVec2, offset: DVec2) -> Sweep {
        Sweep::new(from.extend(0.0), offset.extend(0.0), self.body.radius())
    }

    /// Where a level move ends, or `None` if nothing is in its way.
    #[inline]
    pub fn slide(&self, start: DVec2, mut wish: DVec2) -> Option<DVec2> {
        if wish == DVec2::ZERO {
            return None;
        }
        let mut surroundings = Surroundings::default();
        let is_gathered = self.gather(start, wish, &mut surroundings);
        if is_gathered && surroundings.walls.is_empty() && surroundings.bodies.is_empty() {
            return None;
        }
        let first_contact = |sweep: &Sweep| {
            if is_gathered {
                self.first_contact_among(&surroundings, sweep)
            } else {
                self.first_contact(sweep)
            }
        };
        let mut sweep = self.sweep(start, wish);
        let mut contact = first_contact(&sweep)?;
        // Less than this is the rounding of the wish, not a real sideways part of it.
        let noise = 2.0 * (rounding_error(start) + rounding_error(wish));

        let mut place = start;
        // The normals of the last two surfaces, the latest second. One that it has left is zero.
        let mut touching = [DVec2::ZERO; 2];
        // How many surfaces it has met since it last gained any ground.
        let mut stalls = 0;
        for slide in 1..=MAX_SLIDES {
            let normal = contact.normal.truncate();
            let stop = sweep.at(contact.travelled).truncate();
            if (stop - place).dot(touching[1]) > noise {
                touching[1] = DVec2::ZERO;
            }
            touching = [touching[1], normal];
            place = stop;
            if contact.travelled > 0.0 {
                stalls = 0;
            }
            stalls += 1;

            // Each slide comes from the wish, not from the last slide, so none turns back on it.
            wish *= 1.0 - contact.travelled / sweep.length;
            let outward = wish.dot(normal);
            let step = wish - normal * outward;
            let is_wedged = stalls > 2 || (outward > 0.0 && step.dot(touching[0]) < 0.0);
            if is_wedged || step.length() <= noise || slide == MAX_SLIDES {
                break;
            }
            sweep = self.sweep(place, step);
            let Some(next) = first_contact(&sweep) else {
                place += step;
                break;
            };
            contact = next;
        }
        Some(self.resting_place(start, place, touching))
    }

    /// Where a slide that got to `place` is left, so that rounding does not push it into `touching`.
    #[inline]
    fn resting_place(&self, start: DVec2, place: DVec2, touching: [DVec2; 2]) -> DVec2 {
        if place.distance(start) <= 4.0 * rounding_error(start) {
            return start;
        }
        // Backing out of a narrow wedge is a real move, which something behind may stop.
        let back = rounding_allowance(place, touching);
        let is_real = back.length() > 2.0 * rounding_error(place);
        if is_real && self.first_contact(&self.sweep(place, back)).is_some() {
            return place;
        }
        place + back
    }

    /// Returns false if the move is too long for this to pay, or too much is around it.
    #[inline]
    fn gather(&self, start: DVec2, wish: DVec2, around: &mut Surroundings<'a>) -> bool {
        // No slide is longer than what is left of the wish.
        let reach = wish.length();
        if reach > self.body.radius() {
            return false;
        }
        let Arena {
            layout,
            bodies,
            barriers,
        } = self.arena;
        let margin = (self.body.radius() + reach) * (1.0 + 1e-6) + rounding_error(start);
        let mut all_fit =
            layout.gather_walls([start; 2], margin, self.blocked_by, &mut around.walls);
        for barrier in barriers.along([start; 2], margin, self.blocked_by) {
            all_fit &= around.walls.len() < around.walls.inline_size();
            if all_fit {
                around.walls.push(&barrier.solid);
            }
        }
        bodies.along([start; 2], margin, self.blocked_by, |other| {
            if let Some(footprint) = self.footprint_of(other)
                && !footprint.is_far_from_point(start, margin)
            {
                all_fit &= around.bodies.len() < around.bodies.inline_size();
                if all_fit {
                    around.bodies.push(footprint);
                }
            }
        });
        all_fit
    }

    /// `None` for its own body, and for one that is above or below it.
    #[inline(always)]
    fn footprint_of(&self, other: &Placed) -> Option<Circle> {
        if other.entity == self.body.entity {
            return None;
        }
        let capsule = self.arena.capsule(other);
        capsule.reaches(self.feet, self.head).then(|| Circle {
            center: capsule.center(),
            radius: other.radius(),
        })
    }

    /// The first wall or other body that a level sweep runs into.
    #[inline(never)]
    fn first_contact(&self, sweep: &Sweep) -> Option<Contact> {
        let Arena {
            layout,
            bodies,
            barriers,
        } = self.arena;
        let track = sweep.track();
        let mut first = None;
        layout.walls_along(track, sweep.radius, self.blocked_by, |wall| {
            self.cast_at_wall(wall, sweep, &mut first);
        });
        for barrier in barriers.along(track, sweep.radius, self.blocked_by) {
            self.cast_at_wall(&barrier.solid, sweep, &mut first);
        }
        bodies.along(track, sweep.radius, self.blocked_by, |other| {
            if let Some(footprint) = self.footprint_of(other) {
                keep_first(&mut first, sweep, |sweep| footprint.cast(sweep));
            }
        });
        first
    }

    /// As [`Self::first_contact`], with no search.
    #[inline(never)]
    fn first_contact_among(&self, around: &Surroundings<'_>, sweep: &Sweep) -> Option<Contact> {
        let mut first = None;
        for wall in &around.walls {
            self.cast_at_wall(wall, sweep, &mut first);
        }
        for footprint in &around.bodies {
            keep_first(&mut first, sweep, |sweep| footprint.cast(sweep));
        }
        first
    }

    #[inline(never)]
    fn cast_at_wall(&self, wall: &Solid, sweep: &Sweep, first: &mut Option<Contact>) {
        if wall.reaches(self.feet, self.head) {
            keep_first(first, sweep, |sweep| wall.cast_level(sweep));
        }
    }

    /// The height at which a vertical move is stopped, if it is.
    #[inline]
    fn climb(&self, from: DVec3, rise: f64) -> Option<f64> {
        if rise == 0.0 {
            return None;
        }
        self.climb_among(from, rise, self.arena.layout.floor_on(self.blocked_by))
    }

    /// As [`Self::climb`], with this floor or none.
    pub fn climb_among(&self, from: DVec3, rise: f64, floor: Option<Solid>) -> Option<f64> {
        let Arena {
            layout,
            bodies,
            barriers,
        } = self.arena;
        let sweep = Sweep::new(from, DVec3::Z * rise, self.body.radius());
        let mut nearest = f64::INFINITY;
        let mut cast = |solid: &Solid| {
            if let Some(contact) = solid.stretched(self.body.stem()).cast(&sweep) {
                nearest = nearest.min(contact.travelled);
            }
        };
        floor.iter().for_each(&mut cast);
        for barrier in barriers.along(sweep.track(), sweep.radius, self.blocked_by) {
            cast(&barrier.solid);
        }
        layout.walls_along(sweep.track(), sweep.radius, self.blocked_by, &mut cast);
        bodies.along(sweep.track(), sweep.radius, self.blocked_by, |other| {
            if other.entity != self.body.entity {
                cast(&self.arena.capsule(other));
            }
        });
        nearest.is_finite().then(|| sweep.at(nearest).z)
    }
}

/// Casts a sweep at one shape, and keeps the contact if it comes before `first` and is no graze.
#[inline(always)]
fn keep_first(
    first: &mut Option<Contact>,
    sweep: &Sweep,
    cast: impl Fn(&Sweep) -> Option<Contact>,
) {
    let Some(mut contact) = cast(sweep) else {
        return;
    };
    // Adding zero turns -0 into 0, which rank alike but are not the same bits.
    contact.normal += 0.0;
    // Ties go by the normal, so that the order of the visits decides nothing.
    let rank = |contact: &Contact| (contact.travelled, contact.normal.x, contact.normal.y);
    let is_first = first.is_none_or(|first| rank(&contact) < rank(&first));
    if is_first && !is_graze(sweep, &contact, cast) {
        *first = Some(contact);
    }
}

/// Whether a contact is no deeper than rounding, like a door frame exactly as wide as the body.
#[inline(always)]
fn is_graze(sweep: &Sweep, contact: &Contact, cast: impl Fn(&Sweep) -> Option<Contact>) -> bool {
    if -contact.normal.dot(sweep.direction) >= SHALLOW {
        return false;
    }
    let place = sweep.at(contact.travelled).truncate();
    let radius = sweep.radius * (1.0 - 1e-6) - rounding_error(place);
    radius > 0.0 && cast(&Sweep { radius, ..*sweep }).is_none()
}

/// What to add to a place so that rounding to `f32` does not put it inside two surfaces.
///
/// Plain rounding would let a body that keeps pushing sink a little deeper at every step.
fn rounding_allowance(place: DVec2, [a, b]: [DVec2; 2]) -> DVec2 {
    let error = place.as_vec2().as_dvec2() - place;
    if error.dot(a) >= 0.0 && error.dot(b) >= 0.0 {
        return DVec2::ZERO;
    }
    // One unit clear of both normals, of which one may be zero, short of the narrowest of wedges.
    let clear = (a + b) / (1.0 + a.dot(b)).max(1e-4);
    clear * rounding_error(place)
}
