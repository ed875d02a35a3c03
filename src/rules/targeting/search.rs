//! Finds the candidates of each shape of target actor, before any filter.

use glam::Vec3;

use super::{Placement, Ranked, Start, Sweep, Volume, filter, sort_ranked};
use crate::base::events::Figure;
use crate::base::handles::ObjectId;
use crate::base::target_data::Target;
use crate::content::expr::Expr;
use crate::content::{Finds, Selector, SelectorShape};
use crate::sim::{Eval, Reader, SelectorHook};

/// Without a `start`, only the shapes that need no space find anything.
pub(super) fn find_candidates(
    eval: &Eval<'_>,
    selector: &Selector,
    start: Option<Start>,
    out: &mut Ranked,
) -> Placement {
    let origin = start.map_or(Vec3::ZERO, |start| start.pose.position);
    match (&selector.shape, start) {
        (SelectorShape::Listed(list), _) => {
            out.extend(eval.value(list).targets().map(|target| (0.0, target)));
        }
        (SelectorShape::Everyone, _) => {
            let objects = eval.reader.state.objects.iter();
            out.extend(objects.map(|(id, _)| (0.0, Target::Actor(id))));
            sort_ranked(out);
        }
        (SelectorShape::Custom(call), _) => {
            if let Some(find) = eval.reader.defs.registry.code::<SelectorHook>(call.index) {
                let arguments = eval.values(&call.arguments);
                let mut add = |target| out.push((0.0, target));
                find(eval, call.index, &arguments, &mut add);
            }
        }
        (_, None) => {}
        (SelectorShape::Sweep { .. }, Some(start)) => {
            let sweep = Sweep::new(eval, selector, start.pose).expect("it is a sweep");
            sweep.find(eval.reader, out);
            return Placement::new(sweep.to, Some(sweep.figure()));
        }
        (
            SelectorShape::Ground {
                range,
                radius,
                clamps,
            },
            Some(start),
        ) => {
            let center = find_ground(eval, start, range, *clamps, out);
            let radius = eval.length(radius);
            return Placement::new(center, Some(Figure::Sphere { center, radius }));
        }
        (shape, Some(start)) => {
            let volume = Volume::new(eval, shape, start.pose).expect("the other shapes enclose");
            find_within(eval.reader, selector, &volume, out);
            return Placement::new(origin, Some(volume.figure()));
        }
    }
    Placement::new(origin, None)
}

/// Finds the point that is aimed at, unless it is out of range. Returns where the reticle goes.
fn find_ground(
    eval: &Eval<'_>,
    start: Start,
    range: &Expr,
    clamps: bool,
    out: &mut Ranked,
) -> Vec3 {
    let origin = start.pose.position;
    let aimed = start.toward.or_else(|| eval.reader.aim_point(eval.me?));
    let mut end = aimed.unwrap_or(origin);
    let range = eval.length(range);
    let distance = eval.reader.up.level(end - origin).length();
    if clamps && distance > range {
        end = origin + (end - origin) * (range / distance);
    }
    let mut has_ground = true;
    if eval.reader.scene.has_floors() {
        let size = eval.me.map_or(0.0, |me| eval.reader.bounding_radius(me));
        let floor = eval.reader.floor_at(end, size / 2.0);
        has_ground = floor.is_some();
        // A hair over it, so that a line or a blast from there does not start inside the floor.
        let clearance = (size / 100.0).max(1e-4 * (10.0 + end.abs().max_element()));
        end = floor.map_or(end, |floor| floor + eval.reader.up.axis() * clearance);
    }
    if has_ground && (clamps || distance <= range) {
        out.push((0.0, Target::Location { start: origin, end }));
    }
    end
}

/// Oldest first.
fn find_within(reader: Reader<'_>, selector: &Selector, volume: &Volume, out: &mut Ranked) {
    let mut found = reader.read_scratch.objects.take();
    let channels = selector.filter.channels;
    match selector.finds {
        Finds::Living => reader.overlap(volume.shape, volume.pose, channels, &mut found),
        finds => find_bodiless(reader, volume, finds, &mut found),
    }
    // A scene has no cones, so it was asked for the whole sphere.
    if volume.is_cone() {
        found.retain(|&id| {
            let cone = volume.grown(reader.radius(id));
            reader
                .position(id)
                .is_some_and(|center| cone.is_within_angle(reader.up, center))
        });
    }
    out.extend(found.iter().map(|&id| (0.0, Target::Actor(id))));
    reader.read_scratch.objects.give(found);
}

/// Appends what has no body for the scene to find, oldest first.
fn find_bodiless(reader: Reader<'_>, volume: &Volume, finds: Finds, out: &mut Vec<ObjectId>) {
    /// The index learns that the game has moved a corpse only at a step. So few are all checked.
    const FEW_CORPSES: usize = 64;

    let index = &reader.state.index.space;
    let bounds = volume.bounds();
    match finds {
        Finds::Corpses if index.corpses.len() <= FEW_CORPSES => {
            index.corpses.find(bounds.grown(f32::INFINITY), out);
        }
        Finds::Corpses => index.corpses.find(bounds, out),
        Finds::Projectiles => index.projectiles.find(bounds, out),
        Finds::Zones => {
            index.zones.find(bounds, out);
            index.catchers.find(bounds, out);
        }
        Finds::Living => unreachable!("the living have bodies"),
    }
    reader.note_searched(out.len());
    out.retain(|&id| {
        let is_inside = |center| volume.grown(reader.radius(id)).contains(reader.up, center);
        filter::is_kind(reader, finds, id) && reader.position(id).is_some_and(is_inside)
    });
    out.sort_unstable();
}
