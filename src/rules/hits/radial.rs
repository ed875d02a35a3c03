//! Works out whom a blast reaches, and how hard.

use glam::Vec3;

use crate::base::handles::ObjectId;
use crate::base::scene::{Channels, Pose, Shape};
use crate::base::target_data::{Found, Target};
use crate::content::RadialDef;
use crate::rules::targeting;
use crate::sim::Eval;

/// Appends each victim with its distance from `center`, nearest first. Returns the radius.
pub(crate) fn blast_victims(
    eval: &Eval<'_>,
    def: &RadialDef,
    center: Vec3,
    out: &mut Vec<(f64, Found)>,
) -> f32 {
    let (reader, radius) = (&eval.reader, eval.length(&def.outer));
    let mut candidates = reader.cells.objects.take();
    // A little wide, so that rounding in the scene cannot lose a body on the very edge.
    reader.overlap(
        Shape::Sphere {
            radius: radius * 1.001,
        },
        Pose::at(center),
        def.filter.channels,
        &mut candidates,
    );
    for &victim in &candidates {
        let Some(nearest) = reader.nearest_point(victim, center) else {
            continue;
        };
        let distance = center.distance(nearest);
        let is_exposed = || {
            let points = [Some(nearest), reader.position(victim)];
            def.filter.through_walls
                || points
                    .into_iter()
                    .flatten()
                    .any(|to| reaches(eval, def, center, to, victim))
        };
        if distance <= radius * (1.0 + 1e-6)
            && targeting::passes(eval, &def.filter, victim)
            && is_exposed()
        {
            out.push((f64::from(distance.min(radius)), Target::Actor(victim)));
        }
    }
    reader.cells.objects.give(candidates);
    crate::rules::targeting::sort_ranked(out);
    radius
}

fn reaches(eval: &Eval<'_>, def: &RadialDef, center: Vec3, to: Vec3, victim: ObjectId) -> bool {
    let channels = if def.bodies_shield {
        Channels::WALLS | def.filter.channels
    } else {
        Channels::WALLS
    };
    !eval
        .reader
        .is_blocked(center, to, channels, |contact| match contact.actor {
            // A body with the blast inside it, such as a barrel's, shields nobody.
            Some(body) => body != victim && contact.distance > 0.0,
            None => true,
        })
}

/// The damage at `distance`. `None` when it is not finite.
pub(crate) fn blast_damage(
    eval: &Eval<'_>,
    def: &RadialDef,
    distance: f64,
    radius: f32,
) -> Option<f64> {
    let (base, outer) = (eval.number(&def.hit.amount)?, f64::from(radius));
    let inner = def
        .inner
        .as_ref()
        .map_or(outer, |inner| eval.length(inner).into());
    if distance <= inner {
        return Some(base);
    }
    let minimum = eval.number(&def.minimum)?;
    let scale = libm::pow(
        1.0 - (distance - inner) / (outer - inner),
        eval.number(&def.falloff)?,
    );
    eval.finite(minimum + (base - minimum) * scale)
}
