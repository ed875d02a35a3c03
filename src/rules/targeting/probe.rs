//! Asks about one body, at a cost that does not depend on how many others an area holds.
//!
//! A scene can only list all that touch a shape. So it is asked about a tiny ball, at the point of
//! the area that is nearest to the body.

use super::{Volume, filter, start_of};
use crate::base::handles::ObjectId;
use crate::base::scene::{Channels, Pose, Shape};
use crate::base::target_data::Target;
use crate::content::Selector;
use crate::sim::{Eval, Reader};

/// Whether an `Everyone`, or a shape that encloses, would find a living actor if it had no limit.
/// `None` if the body is so near the edge that only [`select`](super::select) can tell.
pub(crate) fn would_select(eval: &Eval<'_>, selector: &Selector, actor: ObjectId) -> Option<bool> {
    let reader = eval.reader;
    if !reader.is_living_actor(actor) {
        return Some(false);
    }
    let start = start_of(eval, selector);
    if selector.shape.encloses() {
        let volume = Volume::new(eval, &selector.shape, start?.pose)?;
        if !touches_body(reader, &volume, selector.filter.channels, actor)? {
            return Some(false);
        }
    }
    let origin = start.map(|start| start.pose.position);
    Some(filter::keeps(eval, selector, origin, Target::Actor(actor)))
}

/// Whether an actor's body in the scene touches a volume. `None` if that is too near to tell.
pub(crate) fn touches_body(
    reader: Reader<'_>,
    volume: &Volume,
    channels: Channels,
    actor: ObjectId,
) -> Option<bool> {
    let center = reader.position(actor)?;
    if !volume
        .grown(reader.radius(actor))
        .is_within_angle(reader.up, center)
    {
        return Some(false);
    }
    let toward = match volume.shape {
        Shape::Sphere { .. } => reader.nearest_point(actor, volume.pose.position)?,
        // The box and the body are both upright, so the body's center gives the nearest point.
        Shape::Box { .. } => center,
    };
    // The small ball lies wholly inside the volume, and the large one reaches out of it.
    let depth = Volume::depth_at(toward);
    let point = volume.shrunk(2.0 * depth)?.clamp(reader.up, toward);
    let touches_ball = |radius| {
        let mut found = reader.read_scratch.objects.take();
        let ball = Shape::Sphere { radius };
        reader.overlap(ball, Pose::at(point), channels, &mut found);
        let is_found = found.contains(&actor);
        reader.read_scratch.objects.give(found);
        is_found
    };
    if touches_ball(depth) {
        Some(true)
    } else if touches_ball(6.0 * depth) {
        None
    } else {
        Some(false)
    }
}
