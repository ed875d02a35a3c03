//! Works out whom a blast reaches, and how hard.

use glam::Vec3;

use crate::base::handles::ObjectId;
use crate::base::scene::{Channels, Pose, Shape};
use crate::base::target_data::{Found, Target};
use crate::content::RadialDef;
use crate::rules::targeting;
use crate::sim::{Contact, Eval};

/// The scene is asked a little wide, so that its rounding cannot lose a body on the very edge.
const SEARCH_MARGIN: f32 = 1.001;
/// A body this near the edge is on it.
const EDGE_MARGIN: f32 = 1.0 + 1e-6;

/// Appends each victim with the distance from `center` to its body, nearest first. Returns the
/// blast's radius.
pub(crate) fn blast_victims(
    eval: &Eval<'_>,
    def: &RadialDef,
    center: Vec3,
    out: &mut Vec<(f64, Found)>,
) -> f32 {
    let reader = eval.reader;
    let radius = eval.length(&def.outer);
    let sphere = Shape::Sphere {
        radius: radius * SEARCH_MARGIN,
    };
    let channels = def.filter.channels;
    let mut candidates = reader.read_scratch.objects.take();
    reader.overlap(sphere, Pose::at(center), channels, &mut candidates);
    for &victim in &candidates {
        let Some(nearest) = reader.nearest_point(victim, center) else {
            continue;
        };
        let distance = center.distance(nearest);
        if distance <= radius * EDGE_MARGIN
            && targeting::passes(eval, &def.filter, victim)
            && (def.filter.through_walls || is_exposed(eval, def, center, victim, nearest))
        {
            out.push((f64::from(distance.min(radius)), Target::Actor(victim)));
        }
    }
    reader.read_scratch.objects.give(candidates);
    targeting::sort_ranked(out);
    radius
}

/// Whether the blast has a clear line to the victim's `nearest` point, or to its center.
fn is_exposed(
    eval: &Eval<'_>,
    def: &RadialDef,
    center: Vec3,
    victim: ObjectId,
    nearest: Vec3,
) -> bool {
    let reader = eval.reader;
    let mut channels = Channels::WALLS;
    if def.bodies_shield {
        channels |= def.filter.channels;
    }
    let shields = |contact: &Contact| match contact.actor {
        // A body with the blast inside it, such as a barrel's, shields nobody.
        Some(body) => body != victim && contact.distance > 0.0,
        None => true,
    };
    let reaches = |point| {
        !reader.is_blocked(center, point, channels, shields)
            || reader.is_blocked_only_by([eval.me, None], [center, point], channels, shields)
    };
    reaches(nearest) || reader.position(victim).is_some_and(reaches)
}

/// The damage at `distance`: `full` within the inner radius, and falling to the minimum at the
/// outer. `None` when it is not finite.
pub(crate) fn blast_damage(
    eval: &Eval<'_>,
    def: &RadialDef,
    full: f64,
    distance: f64,
    radius: f32,
) -> Option<f64> {
    let outer = f64::from(radius);
    let inner = match &def.inner {
        Some(inner) => eval.length(inner).into(),
        None => outer,
    };
    if distance <= inner {
        return Some(full);
    }
    let minimum = eval.number(&def.minimum)?;
    let closeness = 1.0 - (distance - inner) / (outer - inner);
    let scale = libm::pow(closeness, eval.number(&def.falloff)?);
    eval.finite(minimum + (full - minimum) * scale)
}
