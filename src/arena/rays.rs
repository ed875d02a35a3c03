//! Answers [`Scene::test_rays`](crate::Scene::test_rays): whether rays are blocked, without working
//! out where.

use glam::{DVec2, DVec3, Vec3};

use super::area::Area;
use super::level::Level;
use super::solid::{Solid, Sweep, nearest_fraction};
use crate::base::scene::{Channels, SURELY_BLOCKED_WITHIN, is_sane};

/// With more walls than this around a fan of rays, each ray does better to search for its own.
const FEW_WALLS: usize = 8;
/// A ray whose squared length is less than this may have no length in `f32`.
const LEAST_LENGTH_SQUARED: f64 = 1e-30;

/// One ray on the map.
struct Ray {
    from: DVec3,
    to: DVec3,
    /// A ray that misses a wall by less than this, or enters it by less, needs an exact cast.
    tolerance: f64,
}

impl Level {
    /// Sets each entry of `blocked` that it can be sure of. `from` must be sane.
    pub fn test_rays(
        &self,
        from: Vec3,
        ends: &[Vec3],
        channels: Channels,
        blocked: &mut [Option<bool>],
    ) {
        if !ends.iter().all(|&end| is_sane(end)) {
            return;
        }
        let least = ends.iter().copied().fold(from, Vec3::min);
        let greatest = ends.iter().copied().fold(from, Vec3::max);
        let magnitude = least.abs().max(greatest.abs()).max_element();
        let tolerance = 2.0 * self.slack(DVec2::splat(magnitude.into()));
        let floor = self.floor.filter(|_| channels.intersects(Channels::SOLID));
        let floor = floor.map_or(f64::NEG_INFINITY, f64::from);
        let from = self.to_map(from);

        let area = Area::between(self.ground(least), self.ground(greatest));
        let mut walls = [None; FEW_WALLS];
        let has_all_walls =
            ends.len() > 1 && self.gather_walls(area.grown(tolerance), channels, &mut walls);
        for (&end, blocked) in ends.iter().zip(blocked) {
            let to = self.to_map(end);
            let ray = Ray {
                from,
                to,
                tolerance,
            };
            let mut is_sure = from.z > floor + tolerance && to.z > floor + tolerance;
            let mut blocks = |wall: &Solid| {
                if wall.is_far_from(ray.track(), tolerance) {
                    return false;
                }
                let verdict = self.is_blocked_by(&ray, wall);
                is_sure &= verdict.is_some();
                verdict == Some(true)
            };
            let is_blocked = if has_all_walls {
                walls.iter().map_while(|wall| *wall).any(&mut blocks)
            } else {
                self.any_wall_along(ray.track(), tolerance, channels, &mut blocks)
            };
            *blocked = (is_blocked || is_sure).then_some(is_blocked);
        }
    }

    /// Fills `walls` from the start with those that may be in an area. Returns whether they all fit.
    #[inline]
    fn gather_walls<'a>(
        &'a self,
        area: Area,
        channels: Channels,
        walls: &mut [Option<&'a Solid>],
    ) -> bool {
        // A line down the middle of the area, thick enough to cover it.
        let margin = area.size().min_element() / 2.0;
        let spine = [area.min + margin, area.max - margin];
        let mut slots = walls.iter_mut();
        let is_full = self.any_wall_along(spine, margin, channels, |wall| match slots.next() {
            Some(slot) => {
                *slot = Some(wall);
                false
            }
            None => true,
        });
        !is_full
    }

    /// `None` for a wall that the ray meets only near its end.
    #[inline(never)]
    fn is_blocked_by(&self, ray: &Ray, wall: &Solid) -> Option<bool> {
        let line = ray.to - ray.from;
        if line.length_squared() < LEAST_LENGTH_SQUARED {
            return None;
        }
        // Most rays that a pillar stops pass deep inside it, which one measurement shows.
        let nearest = nearest_fraction(wall.center() - ray.from.truncate(), line.truncate());
        let inner_point = ray.from + line * nearest.min(SURELY_BLOCKED_WITHIN);
        if wall.gap(inner_point).distance < -ray.tolerance {
            return Some(true);
        }
        let sweep = Sweep::new(ray.from, line, 0.0);
        match self.hit(&sweep, wall, None) {
            None => Some(false),
            Some(hit) if f64::from(hit.distance) <= sweep.length * SURELY_BLOCKED_WITHIN => {
                Some(true)
            }
            Some(_) => None,
        }
    }
}

impl Ray {
    #[inline(always)]
    fn track(&self) -> [DVec2; 2] {
        [self.from.truncate(), self.to.truncate()]
    }
}
