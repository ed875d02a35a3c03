//! Sliding a body along walls and other bodies.
//!
//! A move is made on the map first and in height second, so that nobody is ever pushed off the
//! walking plane by the cap of a capsule. There is no skin: a body stops where it touches.

use glam::{DVec2, DVec3, Vec3};

use super::Arena;
use super::bodies::Placed;
use super::level::rounding_error;
use super::solid::{Contact, Solid, Sweep};
use crate::base::scene::Channels;

/// How many surfaces one move may slide along. What is left after that is not travelled.
const MAX_SLIDES: usize = 6;

impl Arena {
    /// Where a move to `wanted` ends, or `None` if nothing is in its way.
    pub(super) fn obstructed_end(
        &self,
        mover: &Placed,
        wanted: Vec3,
        blocked_by: Channels,
    ) -> Option<Vec3> {
        let level = &*self.level;
        let (from, to) = (level.to_map(mover.pose.position), level.to_map(wanted));
        let slid = self.slide(mover, from, (to - from).truncate(), blocked_by);
        let place = slid.unwrap_or(to.truncate());
        let landed = self.climb(mover, place.extend(from.z), to.z - from.z, blocked_by);
        (slid.is_some() || landed.is_some())
            .then(|| level.to_world(place.extend(landed.unwrap_or(to.z))))
    }

    /// Where a level move ends, or `None` if nothing is in its way.
    fn slide(&self, mover: &Placed, from: DVec3, wish: DVec2, by: Channels) -> Option<DVec2> {
        if wish == DVec2::ZERO {
            return None;
        }
        let (start, radius) = (from.truncate(), f64::from(mover.body.radius));
        let half_height = mover.stem() + radius - self.level.slack(DVec2::splat(from.z));
        let cast = |solid: &Solid, sweep: &Sweep| {
            let is_at_this_height = solid.reaches(from.z - half_height, from.z + half_height);
            let column = is_at_this_height.then(|| solid.column())?;
            column
                .cast(sweep)
                .filter(|contact| !is_graze(&column, sweep, contact))
        };
        // Less than this is the rounding of the wish, not a real sideways part of it.
        let noise = 2.0 * (rounding_error(start) + rounding_error(wish));

        let (mut place, mut step, mut wish) = (start, wish, wish);
        let mut touching = [DVec2::ZERO; 2];
        let mut stalls = 0;
        for slide in 0..MAX_SLIDES {
            let sweep = Sweep::new(place.extend(0.0), step.extend(0.0), radius);
            let Some(contact) = self.first_contact(mover, &sweep, by, cast) else {
                if slide == 0 {
                    return None;
                }
                place += step;
                break;
            };
            let normal = contact.normal.truncate();
            let before = std::mem::replace(&mut place, sweep.at(contact.travelled).truncate());
            let has_left_the_last = (place - before).dot(touching[1]) > noise;
            touching = [
                if has_left_the_last {
                    DVec2::ZERO
                } else {
                    touching[1]
                },
                normal,
            ];
            // Each slide comes from the wish, not from the last slide, so none turns back on it.
            wish *= 1.0 - contact.travelled / sweep.length;
            let into = wish.dot(normal);
            step = wish - normal * into;
            stalls = if contact.travelled > 0.0 {
                1
            } else {
                stalls + 1
            };
            let is_wedged = stalls > 2 || (into > 0.0 && step.dot(touching[0]) < 0.0);
            if is_wedged || step.length() <= noise {
                break;
            }
        }
        if place.distance(start) <= 4.0 * rounding_error(start) {
            return Some(start);
        }
        // Backing out of a narrow wedge is a real move, which something behind may stop.
        let back = rounding_allowance(place, touching);
        let sweep = Sweep::new(place.extend(0.0), back.extend(0.0), radius);
        let is_real = sweep.length > 2.0 * rounding_error(place);
        let is_stopped = is_real && self.first_contact(mover, &sweep, by, cast).is_some();
        Some(if is_stopped { place } else { place + back })
    }

    /// The height at which a vertical move is stopped, if it is.
    fn climb(&self, mover: &Placed, from: DVec3, rise: f64, by: Channels) -> Option<f64> {
        if rise == 0.0 {
            return None;
        }
        let sweep = Sweep::new(from, DVec3::Z * rise, mover.body.radius.into());
        let cast = |solid: &Solid, sweep: &Sweep| solid.stretched(mover.stem()).cast(sweep);
        let floor = self
            .level
            .floor_on(by)
            .and_then(|floor| cast(&floor, &sweep));
        let contacts = [floor, self.first_contact(mover, &sweep, by, cast)];
        let travelled = contacts.iter().flatten().map(|contact| contact.travelled);
        Some(sweep.at(travelled.reduce(f64::min)?).z)
    }

    /// The first wall or other body that a sweep runs into, as judged by `cast`.
    #[inline]
    fn first_contact(
        &self,
        mover: &Placed,
        sweep: &Sweep,
        channels: Channels,
        cast: impl Fn(&Solid, &Sweep) -> Option<Contact>,
    ) -> Option<Contact> {
        // Ties go by the normal, so that the order of the visits decides nothing.
        let rank = |contact: &Contact| (contact.travelled, contact.normal.x, contact.normal.y);
        let mut first: Option<Contact> = None;
        let mut try_solid = |solid: &Solid| {
            if let Some(mut contact) = cast(solid, sweep) {
                // Adding zero turns -0 into 0, which rank alike but are not the same bits.
                contact.normal += 0.0;
                if first.is_none_or(|first| rank(&contact) < rank(&first)) {
                    first = Some(contact);
                }
            }
        };
        let track = sweep.track();
        self.level
            .walls_along(track, sweep.radius, channels, &mut try_solid);
        self.bodies.along(track, sweep.radius, channels, |other| {
            if other.entity != mover.entity {
                try_solid(&self.capsule(other));
            }
        });
        first
    }
}

/// Whether a contact is no deeper than rounding, like a door frame exactly as wide as the body.
fn is_graze(solid: &Solid, sweep: &Sweep, contact: &Contact) -> bool {
    let place = sweep.at(contact.travelled).truncate();
    let radius = sweep.radius * (1.0 - 1e-6) - rounding_error(place);
    let is_shallow = -contact.normal.dot(sweep.direction) < 0.05;
    is_shallow && radius > 0.0 && solid.cast(&Sweep { radius, ..*sweep }).is_none()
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
