//! Target actors: finds, filters and orders what a shape touches. Nothing here changes state.

mod volume;

use glam::Vec3;

pub(crate) use volume::Volume;

use crate::base::events::Figure;
use crate::base::handles::ObjectId;
use crate::base::scene::{Channels, Pose};
use crate::base::target_data::{Found, Target};
use crate::content::{Filter, Finds, Order, Selector, SelectorShape};
use crate::sim::{Eval, Reader, SelectorHook};
use crate::state::{Life, ObjectKind};

/// Where a target actor points, and whether it may be confirmed there.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub position: Vec3,
    pub figure: Option<Figure>,
    pub is_valid: bool,
}

type Ranked = Vec<(f64, Found)>;

/// Lowest first. Ties go to the oldest actor.
pub(crate) fn sort_ranked(ranked: &mut Ranked) {
    let place = |target: &Found| {
        target
            .point()
            .map(|point| point.to_array().map(f32::to_bits))
    };
    ranked.sort_unstable_by(|(a, first), (b, second)| {
        a.total_cmp(b)
            .then_with(|| (first.actor(), place(first)).cmp(&(second.actor(), place(second))))
    });
}

fn is_one_of(reader: Reader<'_>, finds: Finds, object: ObjectId) -> bool {
    reader.state.objects.get(object).is_some_and(|object| {
        matches!(
            (finds, object.life, &object.form),
            (Finds::Living, Life::Alive, ObjectKind::Actor(_))
                | (Finds::Corpses, Life::Dead, _)
                | (Finds::Projectiles, Life::Alive, ObjectKind::Projectile(_))
                | (Finds::Zones, Life::Alive, ObjectKind::Zone(_))
        )
    })
}

/// Appends what has no body for the scene to find, oldest first. It visits everything in the fight.
fn bodiless_within(reader: Reader<'_>, volume: &Volume, finds: Finds, out: &mut Vec<ObjectId>) {
    let is_inside = |object, point| {
        volume
            .grown(reader.radius(object))
            .contains(reader.up, point)
    };
    reader.note_searched(reader.state.objects.len() / 4);
    let all = reader.state.objects.iter().map(|(object, _)| object);
    out.extend(all.filter(|&object| {
        is_one_of(reader, finds, object)
            && reader
                .position(object)
                .is_some_and(|at| is_inside(object, at))
    }));
    out.sort_unstable();
}

/// Whether `candidate` counts, leaving walls aside.
pub(crate) fn passes(eval: &Eval<'_>, filter: &Filter, candidate: ObjectId) -> bool {
    let Some(me) = eval.me else { return true };
    // A projectile or a zone works for its owner.
    let is_actor = eval
        .reader
        .state
        .objects
        .get(me)
        .is_some_and(|object| object.is_actor());
    let is_self = Some(candidate) == if is_actor { Some(me) } else { eval.source };
    (filter.includes_self || !is_self)
        && (is_self || filter.teams.allows(eval.reader.attitude(me, candidate)))
        && !filter
            .ignore
            .as_ref()
            .is_some_and(|ignore| eval.value(ignore).contains(candidate))
        && eval.with_target(candidate).allows(&filter.condition)
}

/// Where a target actor starts and faces, and the point that it was told to face.
#[inline]
fn origin_of(eval: &Eval<'_>, selector: &Selector) -> (Option<Pose>, Option<Vec3>) {
    let pose = eval.me.and_then(|me| eval.reader.pose(me));
    let origin = match &selector.from {
        Some(from) => eval.point(from),
        None => pose.map(|pose| pose.position),
    };
    let toward = selector
        .toward
        .as_ref()
        .and_then(|toward| eval.point(toward));
    let placed = origin.map(|origin| {
        let facing = Pose::new(origin, pose.map_or(Vec3::X, |pose| pose.facing));
        toward.map_or(facing, |toward| facing.facing(toward - origin))
    });
    (placed, toward)
}

/// The space that a target actor takes up, if it is one that has any.
pub(crate) fn volume_of(eval: &Eval<'_>, selector: &Selector) -> Option<Volume> {
    volume::volume_at(eval, &selector.shape, origin_of(eval, selector).0?)
}

/// Appends what a target actor finds, in its order. `out` must be empty.
pub(crate) fn select(eval: &Eval<'_>, selector: &Selector, out: &mut Ranked) -> Placement {
    let (placed, toward) = origin_of(eval, selector);
    let origin = placed.map(|pose| pose.position);
    let mut placement = Placement {
        position: origin.unwrap_or_default(),
        figure: None,
        is_valid: true,
    };
    find_listed(eval, &selector.shape, out);
    if let Some(pose) = placed {
        find_in_space(eval, selector, pose, toward, &mut placement, out);
    }
    eval.reader.note_searched(out.len());
    out.retain(|(_, target)| {
        let is_exposed = |(from, to)| {
            selector.filter.through_walls || eval.reader.is_clear(from, to, Channels::WALLS)
        };
        let is_wall = matches!(target, Target::Hit { actor: None, .. });
        target.actor().is_none_or(|actor| {
            is_one_of(eval.reader, selector.finds, actor) && passes(eval, &selector.filter, actor)
        }) && (is_wall
            || origin
                .zip(eval.reader.place_of(*target))
                .is_none_or(is_exposed))
    });
    if matches!(selector.shape, SelectorShape::Ground { .. }) {
        placement.is_valid = !out.is_empty();
    }
    sort_targets(eval, selector, origin, out);
    placement
}

fn find_listed(eval: &Eval<'_>, shape: &SelectorShape, out: &mut Ranked) {
    let reader = &eval.reader;
    match shape {
        SelectorShape::Listed(list) => {
            out.extend(eval.value(list).targets().map(|target| (0.0, target)))
        }
        SelectorShape::Everyone => {
            out.extend(
                reader
                    .state
                    .objects
                    .iter()
                    .map(|(object, _)| (0.0, Target::Actor(object))),
            );
            sort_ranked(out);
        }
        SelectorShape::Custom(call) => {
            if let Some(find) = reader.defs.registry.code::<SelectorHook>(call.index) {
                find(
                    eval,
                    call.index,
                    &eval.values(&call.arguments),
                    &mut |target| out.push((0.0, target)),
                );
            }
        }
        _ => {}
    }
}

fn find_in_space(
    eval: &Eval<'_>,
    selector: &Selector,
    pose: Pose,
    toward: Option<Vec3>,
    placement: &mut Placement,
    out: &mut Ranked,
) {
    let (
        reader,
        Pose {
            position: origin,
            facing: direction,
        },
    ) = (&eval.reader, pose);
    if let Some(volume) = volume::volume_at(eval, &selector.shape, pose) {
        placement.figure = Some(volume.figure());
        return find_within(eval, selector, &volume, out);
    }
    placement.figure = Some(match &selector.shape {
        SelectorShape::Sweep {
            range,
            radius,
            reports_walls,
        } => {
            let front = if selector.from.is_none() {
                eval.me.map_or(0.0, |me| reader.radius(me))
            } else {
                0.0
            };
            let from = origin + direction * front;
            let to = from + direction * eval.length(range);
            let radius = radius.as_ref().map_or(0.0, |radius| eval.length(radius));
            let walls = if *reports_walls {
                Channels::WALLS
            } else {
                Channels::empty()
            };
            find_along(
                eval,
                from,
                to,
                radius,
                selector.filter.channels | walls,
                *reports_walls,
                out,
            );
            placement.position = to;
            if radius > 0.0 {
                Figure::Capsule { from, to, radius }
            } else {
                Figure::Line { from, to }
            }
        }
        SelectorShape::Ground {
            range,
            radius,
            clamps,
        } => {
            let aimed = toward
                .or_else(|| reader.aim_point(eval.me?))
                .unwrap_or(origin);
            let (range, distance) = (eval.length(range), reader.up.level(aimed - origin).length());
            let end = if *clamps && distance > range {
                origin + (aimed - origin) * (range / distance)
            } else {
                aimed
            };
            if *clamps || distance <= range {
                out.push((0.0, Target::Location { start: origin, end }));
            }
            placement.position = end;
            Figure::Sphere {
                center: end,
                radius: eval.length(radius),
            }
        }
        _ => return,
    });
}

fn find_within(eval: &Eval<'_>, selector: &Selector, volume: &Volume, out: &mut Ranked) {
    let (reader, mut objects) = (&eval.reader, eval.reader.cells.objects.take());
    match selector.finds {
        Finds::Living => reader.overlap(
            volume.shape,
            volume.pose,
            selector.filter.channels,
            &mut objects,
        ),
        finds => bodiless_within(*reader, volume, finds, &mut objects),
    }
    if volume.is_cone() {
        let is_inside = |point| volume.is_within_angle(reader.up, point);
        objects.retain(|&object| reader.position(object).is_some_and(is_inside));
    }
    out.extend(objects.iter().map(|&object| (0.0, Target::Actor(object))));
    reader.cells.objects.give(objects);
}

/// Each actor once, at its nearest collider, and the first wall if asked.
fn find_along(
    eval: &Eval<'_>,
    from: Vec3,
    to: Vec3,
    radius: f32,
    channels: Channels,
    reports_walls: bool,
    out: &mut Ranked,
) {
    let mut contacts = eval.reader.cells.contacts.take();
    eval.reader.sweep(from, to, radius, channels, &mut contacts);
    for contact in contacts
        .iter()
        .filter(|contact| reports_walls || contact.actor.is_some())
    {
        if out.iter().all(|(_, found)| found.actor() != contact.actor) {
            out.push((0.0, (*contact).into()));
        }
    }
    eval.reader.cells.contacts.give(contacts);
}

fn sort_targets(eval: &Eval<'_>, selector: &Selector, origin: Option<Vec3>, found: &mut Ranked) {
    let distance = |target: Found| match target {
        Target::Hit { distance, .. } => f64::from(distance),
        _ => origin
            .zip(eval.reader.place_of(target))
            .map_or(0.0, |(from, to)| from.distance(to).into()),
    };
    let score = |by, target: Found| {
        target
            .actor()
            .and_then(|it| eval.with_target(it).number(by))
            .unwrap_or(0.0)
    };
    if found.len() > 1 && !matches!(selector.order, Order::AsFound) {
        for (rank, target) in found.iter_mut() {
            *rank = match &selector.order {
                Order::AsFound | Order::Nearest => distance(*target),
                Order::Farthest => -distance(*target),
                Order::Random => eval.reader.cells.random(),
                Order::Lowest(by) => score(by, *target),
                Order::Highest(by) => -score(by, *target),
            } + 0.0;
        }
        sort_ranked(found);
    }
    if let Some(limit) = &selector.limit {
        found.truncate(eval.count(limit) as usize);
    }
}
