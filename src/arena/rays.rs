//! Answers [`Scene::test_rays`](crate::Scene::test_rays): whether rays are blocked, without working
//! out where.

use glam::{DVec2, DVec3, Vec3, Vec3A};

use super::area::Area;
use super::layout::{FewWalls, Layout};
use super::solid::{Solid, Sweep, nearest_fraction};
use crate::base::scene::{Channels, MAX_EXTENT, SURELY_BLOCKED_WITHIN};

/// A ray whose squared length is less than this may have no length in `f32`.
const LEAST_LENGTH_SQUARED: f64 = 1e-30;

/// One ray on the map.
#[derive(Clone, Copy)]
struct Ray {
    from: DVec3,
    to: DVec3,
    /// A ray that misses a wall by less than this, or enters it by less, needs an exact cast.
    tolerance: f64,
}

impl Layout {
    /// Sets each entry of `blocked` that it can be sure of. `from` must be sane.
    pub fn test_rays(
        &self,
        from: Vec3,
        ends: &[Vec3],
        channels: Channels,
        blocked: &mut [Option<bool>],
    ) {
        let mut least = Vec3A::from(from);
        let mut greatest = least;
        let mut is_in_range = true;
        for end in ends.iter().map(|&end| Vec3A::from(end)) {
            least = least.min(end);
            greatest = greatest.max(end);
            is_in_range &= end.abs().cmple(Vec3A::splat(MAX_EXTENT)).all();
        }
        if !is_in_range {
            return;
        }
        let magnitude = least.abs().max(greatest.abs()).max_element();
        let tolerance = 2.0 * self.slack(DVec2::splat(magnitude.into()));
        let from = self.to_map(from);
        let ray_to = |end| Ray {
            from,
            to: self.to_map(end),
            tolerance,
        };

        // A line down the middle of the area that the rays cover, thick enough to fill it.
        let area = Area::between(self.ground(least.into()), self.ground(greatest.into()));
        let margin = area.size().min_element() / 2.0;
        let spine = [area.min + margin, area.max - margin];
        let mut walls = FewWalls::new();
        let has_all_walls =
            ends.len() > 1 && self.gather_walls(spine, margin + tolerance, channels, &mut walls);
        for (&end, blocked) in ends.iter().zip(&mut *blocked) {
            *blocked = Some(false);
            if !has_all_walls {
                let ray = ray_to(end);
                self.any_wall_along(ray.track(), tolerance, channels, |wall| {
                    self.test_wall(&ray, wall, blocked)
                });
            }
        }
        if has_all_walls {
            for &wall in &walls {
                for (&end, blocked) in ends.iter().zip(&mut *blocked) {
                    self.test_wall(&ray_to(end), wall, blocked);
                }
            }
        }

        // A ray that reaches down to the floor is left for an exact cast.
        if let Some(floor) = self.floor.filter(|_| channels.intersects(Channels::SOLID)) {
            let is_above = |height: f64| height > f64::from(floor) + tolerance;
            for (&end, blocked) in ends.iter().zip(blocked) {
                if !(is_above(from.z) && is_above(ray_to(end).to.z)) {
                    blocked.take_if(|is_blocked| !*is_blocked);
                }
            }
        }
    }

    /// Brings the verdict on a ray up to date with one more wall. Returns whether it is now blocked.
    #[inline(always)]
    fn test_wall(&self, ray: &Ray, wall: &Solid, blocked: &mut Option<bool>) -> bool {
        if !wall.is_far_from(ray.track(), ray.tolerance) && *blocked != Some(true) {
            match self.is_blocked_by(*ray, wall) {
                Some(false) => {}
                verdict => *blocked = verdict,
            }
        }
        *blocked == Some(true)
    }

    /// `None` for a wall that the ray meets only near its end.
    #[inline(never)]
    fn is_blocked_by(&self, ray: Ray, wall: &Solid) -> Option<bool> {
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
