//! The stock tests: what each measures of an item.

use glam::Vec3;

use super::QueryRun;
use crate::base::scene::{Channels, Pose, Shape, is_sane};
use crate::base::target_data::Target;
use crate::content::Measure;
use crate::content::expr::{Expr, Value};
use crate::drivers::ai::TestHook;
use crate::state::Item;

/// A test, with what is the same for every item worked out.
pub(super) struct PreparedTest<'a> {
    measure: &'a Measure,
    /// What items are measured from.
    pub context: Value,
    /// Of `Dot`.
    direction: Option<Vec3>,
    /// Of `Overlap`.
    radius: f32,
}

impl QueryRun<'_> {
    pub(super) fn prepare<'m>(&self, measure: &'m Measure) -> PreparedTest<'m> {
        let eval = &self.eval;
        let context = |from: &Option<Expr>| match from {
            Some(from) => eval.checked(eval.value(from)).unwrap_or_default(),
            None => self.centers.clone(),
        };
        let mut test = PreparedTest {
            measure,
            context: Value::None,
            direction: None,
            radius: 0.0,
        };
        match measure {
            Measure::Distance(from)
            | Measure::LineOfSight(from)
            | Measure::PathExists(from)
            | Measure::PathLength(from) => test.context = context(from),
            Measure::Dot { from, direction } => {
                test.context = context(from);
                test.direction = match direction {
                    Some(direction) => eval.point(direction),
                    None => Some(self.facing(&test.context)),
                };
            }
            Measure::Overlap { radius, .. } => test.radius = eval.length(radius),
            Measure::Tags(_) | Measure::Random | Measure::Value(_) | Measure::Custom(_) => {}
        }
        test
    }

    /// True and false are 1 and 0. Of several contexts, the nearest counts. `None` drops the item.
    /// `path` is a buffer.
    pub(super) fn measure(
        &self,
        test: &PreparedTest<'_>,
        item: &Item,
        path: &mut Vec<Vec3>,
    ) -> Option<f64> {
        let reader = &self.eval.reader;
        let contexts = || self.places_of(&test.context);
        // With no context there is nothing to be hidden from, or cut off from.
        let position_with_context = || contexts().next().and(item.position);
        Some(match test.measure {
            Measure::Distance(_) => {
                let position = item.position?;
                let distances = contexts().map(|from| from.distance(position));
                distances.reduce(f32::min)?.into()
            }
            Measure::Dot { .. } => {
                let unit = |vector| reader.up.level(vector).normalize_or_zero();
                let toward_item = unit(item.position? - contexts().next()?);
                toward_item.dot(unit(test.direction?)).into()
            }
            Measure::LineOfSight(_) => {
                let position = position_with_context()?;
                let sees_item = |from| reader.is_clear(from, position, Channels::SIGHT);
                contexts().any(sees_item).into()
            }
            Measure::Overlap { channels, .. } => self
                .is_occupied(item, item.position?, test.radius, *channels)
                .into(),
            Measure::PathExists(_) => {
                let position = position_with_context()?;
                let reaches_item = |from| self.path_length(from, position, path).is_some();
                contexts().any(reaches_item).into()
            }
            Measure::PathLength(_) => {
                let position = item.position?;
                let lengths = contexts().filter_map(|from| self.path_length(from, position, path));
                lengths.reduce(f32::min)?.into()
            }
            Measure::Tags(query) => {
                let object = reader.state.objects.get(item.target.actor()?)?;
                object.tags.matches(query).into()
            }
            Measure::Random => reader.read_scratch.random(),
            Measure::Value(expr) => expr.number(&self.eval.with_item(&as_value(item))),
            Measure::Custom(call) => {
                let value = as_value(item);
                let eval = self.eval.with_item(&value);
                let hook = reader.defs.registry.code::<TestHook>(call.index);
                debug_assert!(
                    hook.is_some(),
                    "loading checked that this is a registered test"
                );
                let arguments = eval.values(&call.arguments);
                hook?(&eval, call.index, &arguments, item.target, item.position)?
            }
        })
    }

    /// Whether a wall, or an actor other than the querier and the item, is within `radius`.
    fn is_occupied(&self, item: &Item, at: Vec3, radius: f32, channels: Channels) -> bool {
        let reader = &self.eval.reader;
        let mut is_occupied = false;
        if channels.contains(Channels::ACTORS) {
            let mut actors = reader.read_scratch.objects.take();
            reader.overlap(
                Shape::Sphere { radius },
                Pose::at(at),
                Channels::ACTORS,
                &mut actors,
            );
            let ignored = [self.eval.me, item.target.actor()];
            is_occupied = actors.iter().any(|&actor| !ignored.contains(&Some(actor)));
            reader.read_scratch.objects.give(actors);
        }
        if !is_occupied && channels != Channels::ACTORS {
            // The level has no entity for an overlap to name, but a sweep that starts in it hits it.
            let mut contacts = reader.read_scratch.contacts.take();
            reader.sweep(at, at, radius, channels - Channels::ACTORS, &mut contacts);
            is_occupied = contacts.iter().any(|contact| contact.actor.is_none());
            reader.read_scratch.contacts.give(contacts);
        }
        is_occupied
    }

    /// `None` when there is no way there.
    fn path_length(&self, from: Vec3, to: Vec3, path: &mut Vec<Vec3>) -> Option<f32> {
        let reader = &self.eval.reader;
        path.clear();
        let is_found = reader.scene.find_path(reader.world, from, to, path);
        if !is_found || !path.iter().all(|&corner| is_sane(corner)) {
            return None;
        }
        let mut length = 0.0;
        let mut last = from;
        for &corner in path.iter() {
            length += last.distance(corner);
            last = corner;
        }
        Some(length)
    }
}

/// What `item` reads as in an expression.
fn as_value(item: &Item) -> Value {
    match item.target {
        Target::Location { end, .. } => Value::Point(end),
        target => target.actor().into(),
    }
}
