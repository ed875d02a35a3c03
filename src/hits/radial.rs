//! Works out whom a blast reaches, and how hard.

use glam::Vec3;

use crate::content::RadialDef;
use crate::handles::ThingId;
use crate::scene::{Channels, Pose, Shape};
use crate::sim::Eval;
use crate::target_data::{Found, Target};

impl Eval<'_> {
    /// Appends each victim with its distance from `center`, nearest first. Returns the radius.
    pub fn blast_victims(&self, def: &RadialDef, center: Vec3, out: &mut Vec<(f64, Found)>) -> f32 {
        let (look, radius) = (&self.look, self.length(&def.outer));
        let mut candidates = look.cells.things.take();
        // A little wide, so that rounding in the scene cannot lose a body on the very edge.
        look.overlap(
            Shape::Sphere {
                radius: radius * 1.001,
            },
            Pose::at(center),
            def.filter.channels,
            &mut candidates,
        );
        for &victim in &candidates {
            let Some(nearest) = look.nearest_point(victim, center) else {
                continue;
            };
            let distance = center.distance(nearest);
            let is_exposed = || {
                let points = [Some(nearest), look.position(victim)];
                def.filter.through_walls
                    || points
                        .into_iter()
                        .flatten()
                        .any(|to| self.reaches(def, center, to, victim))
            };
            if distance <= radius * (1.0 + 1e-6) && self.passes(&def.filter, victim) && is_exposed()
            {
                out.push((f64::from(distance.min(radius)), Target::Actor(victim)));
            }
        }
        look.cells.things.give(candidates);
        crate::targeting::sort_ranked(out);
        radius
    }

    fn reaches(&self, def: &RadialDef, center: Vec3, to: Vec3, victim: ThingId) -> bool {
        let channels = if def.bodies_shield {
            Channels::WALLS | def.filter.channels
        } else {
            Channels::WALLS
        };
        !self
            .look
            .is_blocked(center, to, channels, |contact| match contact.actor {
                // A body with the blast inside it, such as a barrel's, shields nobody.
                Some(body) => body != victim && contact.distance > 0.0,
                None => true,
            })
    }

    /// The damage at `distance`. `None` when it is not finite.
    pub fn blast_damage(&self, def: &RadialDef, distance: f64, radius: f32) -> Option<f64> {
        let (base, outer) = (self.number(&def.hit.amount)?, f64::from(radius));
        let inner = def
            .inner
            .as_ref()
            .map_or(outer, |inner| self.length(inner).into());
        if distance <= inner {
            return Some(base);
        }
        let minimum = self.number(&def.minimum)?;
        let scale = libm::pow(
            1.0 - (distance - inner) / (outer - inner),
            self.number(&def.falloff)?,
        );
        self.finite(minimum + (base - minimum) * scale)
    }
}
