//! Target actors: finds, filters and orders what a shape touches. Nothing here changes state.

mod volume;

use glam::Vec3;

pub(crate) use volume::Volume;

use crate::content::{Filter, Finds, Order, Selector, SelectorShape};
use crate::events::Figure;
use crate::handles::ThingId;
use crate::scene::{Channels, Pose};
use crate::sim::{Eval, Look, SelectorHook};
use crate::state::{Form, Life};
use crate::target_data::{Found, Target};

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

impl Look<'_> {
    fn is_one_of(&self, finds: Finds, thing: ThingId) -> bool {
        self.state.things.get(thing).is_some_and(|thing| {
            matches!(
                (finds, thing.life, &thing.form),
                (Finds::Living, Life::Alive, Form::Actor(_))
                    | (Finds::Corpses, Life::Dead, _)
                    | (Finds::Projectiles, Life::Alive, Form::Projectile(_))
                    | (Finds::Zones, Life::Alive, Form::Zone(_))
            )
        })
    }

    /// Appends what has no body for the scene to find, oldest first. It visits everything in the fight.
    fn bodiless_within(&self, volume: &Volume, finds: Finds, out: &mut Vec<ThingId>) {
        let is_inside = |thing, point| volume.grown(self.radius(thing)).contains(self.up, point);
        self.note_searched(self.state.things.len() / 4);
        let all = self.state.things.iter().map(|(thing, _)| thing);
        out.extend(all.filter(|&thing| {
            self.is_one_of(finds, thing)
                && self.position(thing).is_some_and(|at| is_inside(thing, at))
        }));
        out.sort_unstable();
    }
}

impl Eval<'_> {
    /// Whether `candidate` counts, leaving walls aside.
    pub fn passes(&self, filter: &Filter, candidate: ThingId) -> bool {
        let Some(me) = self.me else { return true };
        // A projectile or a zone works for its owner.
        let is_actor = self
            .look
            .state
            .things
            .get(me)
            .is_some_and(|thing| thing.is_actor());
        let is_self = Some(candidate) == if is_actor { Some(me) } else { self.source };
        (filter.includes_self || !is_self)
            && (is_self || filter.teams.allows(self.look.attitude(me, candidate)))
            && !filter
                .ignore
                .as_ref()
                .is_some_and(|ignore| self.value(ignore).contains(candidate))
            && self.with_target(candidate).allows(&filter.condition)
    }

    /// Where a target actor starts and faces, and the point that it was told to face.
    #[inline]
    fn place(&self, selector: &Selector) -> (Option<Pose>, Option<Vec3>) {
        let pose = self.me.and_then(|me| self.look.pose(me));
        let origin = match &selector.from {
            Some(from) => self.point(from),
            None => pose.map(|pose| pose.position),
        };
        let toward = selector
            .toward
            .as_ref()
            .and_then(|toward| self.point(toward));
        let placed = origin.map(|origin| {
            let facing = Pose::new(origin, pose.map_or(Vec3::X, |pose| pose.facing));
            toward.map_or(facing, |toward| facing.facing(toward - origin))
        });
        (placed, toward)
    }

    /// The space that a target actor takes up, if it is one that has any.
    pub fn volume(&self, selector: &Selector) -> Option<Volume> {
        self.volume_at(&selector.shape, self.place(selector).0?)
    }

    /// Appends what a target actor finds, in its order. `out` must be empty.
    pub fn select(&self, selector: &Selector, out: &mut Ranked) -> Placement {
        let (placed, toward) = self.place(selector);
        let origin = placed.map(|pose| pose.position);
        let mut placement = Placement {
            position: origin.unwrap_or_default(),
            figure: None,
            is_valid: true,
        };
        self.find_listed(&selector.shape, out);
        if let Some(pose) = placed {
            self.find_in_space(selector, pose, toward, &mut placement, out);
        }
        self.look.note_searched(out.len());
        out.retain(|(_, target)| {
            let is_exposed = |(from, to)| {
                selector.filter.through_walls || self.look.is_clear(from, to, Channels::WALLS)
            };
            let is_wall = matches!(target, Target::Hit { actor: None, .. });
            target.actor().is_none_or(|actor| {
                self.look.is_one_of(selector.finds, actor) && self.passes(&selector.filter, actor)
            }) && (is_wall
                || origin
                    .zip(self.look.place_of(*target))
                    .is_none_or(is_exposed))
        });
        if matches!(selector.shape, SelectorShape::Ground { .. }) {
            placement.is_valid = !out.is_empty();
        }
        self.order(selector, origin, out);
        placement
    }

    fn find_listed(&self, shape: &SelectorShape, out: &mut Ranked) {
        let look = &self.look;
        match shape {
            SelectorShape::Listed(list) => {
                out.extend(self.value(list).targets().map(|target| (0.0, target)))
            }
            SelectorShape::Everyone => {
                out.extend(
                    look.state
                        .things
                        .iter()
                        .map(|(thing, _)| (0.0, Target::Actor(thing))),
                );
                sort_ranked(out);
            }
            SelectorShape::Custom(call) => {
                if let Some(find) = look.defs.registry.code::<SelectorHook>(call.index) {
                    find(
                        self,
                        call.index,
                        &self.values(&call.arguments),
                        &mut |target| out.push((0.0, target)),
                    );
                }
            }
            _ => {}
        }
    }

    fn find_in_space(
        &self,
        selector: &Selector,
        pose: Pose,
        toward: Option<Vec3>,
        placement: &mut Placement,
        out: &mut Ranked,
    ) {
        let (
            look,
            Pose {
                position: origin,
                facing: direction,
            },
        ) = (&self.look, pose);
        if let Some(volume) = self.volume_at(&selector.shape, pose) {
            placement.figure = Some(volume.figure());
            return self.find_within(selector, &volume, out);
        }
        placement.figure = Some(match &selector.shape {
            SelectorShape::Sweep {
                range,
                radius,
                reports_walls,
            } => {
                let front = if selector.from.is_none() {
                    self.me.map_or(0.0, |me| look.radius(me))
                } else {
                    0.0
                };
                let from = origin + direction * front;
                let to = from + direction * self.length(range);
                let radius = radius.as_ref().map_or(0.0, |radius| self.length(radius));
                let walls = if *reports_walls {
                    Channels::WALLS
                } else {
                    Channels::empty()
                };
                self.find_along(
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
                    .or_else(|| look.aim_point(self.me?))
                    .unwrap_or(origin);
                let (range, distance) =
                    (self.length(range), look.up.level(aimed - origin).length());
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
                    radius: self.length(radius),
                }
            }
            _ => return,
        });
    }

    fn find_within(&self, selector: &Selector, volume: &Volume, out: &mut Ranked) {
        let (look, mut things) = (&self.look, self.look.cells.things.take());
        match selector.finds {
            Finds::Living => look.overlap(
                volume.shape,
                volume.pose,
                selector.filter.channels,
                &mut things,
            ),
            finds => look.bodiless_within(volume, finds, &mut things),
        }
        if volume.is_cone() {
            let is_inside = |point| volume.is_within_angle(look.up, point);
            things.retain(|&thing| look.position(thing).is_some_and(is_inside));
        }
        out.extend(things.iter().map(|&thing| (0.0, Target::Actor(thing))));
        look.cells.things.give(things);
    }

    /// Each actor once, at its nearest collider, and the first wall if asked.
    fn find_along(
        &self,
        from: Vec3,
        to: Vec3,
        radius: f32,
        channels: Channels,
        reports_walls: bool,
        out: &mut Ranked,
    ) {
        let mut contacts = self.look.cells.contacts.take();
        self.look.sweep(from, to, radius, channels, &mut contacts);
        for contact in contacts
            .iter()
            .filter(|contact| reports_walls || contact.actor.is_some())
        {
            if out.iter().all(|(_, found)| found.actor() != contact.actor) {
                out.push((0.0, (*contact).into()));
            }
        }
        self.look.cells.contacts.give(contacts);
    }

    fn order(&self, selector: &Selector, origin: Option<Vec3>, found: &mut Ranked) {
        let distance = |target: Found| match target {
            Target::Hit { distance, .. } => f64::from(distance),
            _ => origin
                .zip(self.look.place_of(target))
                .map_or(0.0, |(from, to)| from.distance(to).into()),
        };
        let score = |by, target: Found| {
            target
                .actor()
                .and_then(|it| self.with_target(it).number(by))
                .unwrap_or(0.0)
        };
        if found.len() > 1 && !matches!(selector.order, Order::AsFound) {
            for (rank, target) in found.iter_mut() {
                *rank = match &selector.order {
                    Order::AsFound | Order::Nearest => distance(*target),
                    Order::Farthest => -distance(*target),
                    Order::Random => self.look.cells.random(),
                    Order::Lowest(by) => score(by, *target),
                    Order::Highest(by) => -score(by, *target),
                } + 0.0;
            }
            sort_ranked(found);
        }
        if let Some(limit) = &selector.limit {
            found.truncate(self.count(limit) as usize);
        }
    }
}
