//! The stock tests, and how their values become a score.

use glam::Vec3;

use super::Survey;
use crate::base::limits;
use crate::base::scene::{Channels, Pose, Shape, is_sane};
use crate::base::target_data::Target;
use crate::content::expr::{Expr, Value};
use crate::content::{Measure, ScoreShape, TestDef};
use crate::drivers::ai::TestHook;
use crate::state::{Item, QueryBuffers};

/// A test with what is the same for every item worked out.
struct Probe<'a> {
    measure: &'a Measure,
    context: Value,
    direction: Option<Vec3>,
    radius: f32,
}

impl Survey<'_> {
    /// Drops the items that fail a filter or that a test has no value for, and scores the rest.
    ///
    /// Returns how many measurements that took, or `None` if a test would need too many.
    pub(super) fn score(&self, found: &mut QueryBuffers) -> Option<usize> {
        let QueryBuffers { items, marks, path } = found;
        let tests = &self.def.tests;
        let mark = |item: &Item, test: usize| item.number as usize * tests.len() + test;
        marks.clear();
        marks.resize(items.len() * tests.len(), (0.0, 0.0));

        // Filters go first, so that tests which only score are spent on survivors alone.
        let those_that = |filter: bool| {
            tests
                .iter()
                .enumerate()
                .filter(move |(_, test)| test.filters() == filter)
        };
        let mut measurements = 0;
        for (index, test) in those_that(true).chain(those_that(false)) {
            if items.is_empty() {
                return Some(measurements);
            }
            let probe = self.probe(&test.measure);
            let pairs = items.len().saturating_mul(probe.context.len().max(1));
            measurements += Some(pairs).filter(|&pairs| pairs <= limits::QUERY_PAIRS)?;
            let min = self.eval.number_or(&test.min, f64::MIN);
            let max = self.eval.number_or(&test.max, f64::MAX);
            items.retain(|item| {
                let value = self.measure(&probe, item, path);
                let value = value.map(|value| {
                    test.wanted
                        .map_or(value, |wanted| f64::from((value != 0.0) == wanted))
                });
                marks[mark(item, index)].0 = value.unwrap_or_default();
                let noise = noise(&test.measure, item);
                value.is_some_and(|value| min - noise <= value && value <= max + noise)
            });
        }

        for (index, test) in tests
            .iter()
            .enumerate()
            .filter(|(_, test)| test.weight.is_some())
        {
            let weight = self
                .eval
                .number_or(&test.weight, 0.0)
                .clamp(0.0, f32::MAX.into());
            let widen = |(low, high): (f64, f64), value: f64| (low.min(value), high.max(value));
            let range = items
                .iter()
                .map(|item| marks[mark(item, index)].0)
                .fold((f64::MAX, f64::MIN), widen);
            let noise = (items.iter().map(|item| noise(&test.measure, item))).fold(0.0, f64::max);
            for item in items.iter_mut() {
                let (value, score) = &mut marks[mark(item, index)];
                // Adding zero turns -0 into 0, which would sort apart from it.
                *score = weight * shaped(test, *value, range, noise) + 0.0;
                item.score += *score;
            }
        }
        Some(measurements)
    }

    fn probe<'m>(&self, measure: &'m Measure) -> Probe<'m> {
        let eval = &self.eval;
        let context = |expr: &Option<Expr>| match expr {
            Some(expr) => eval.checked(eval.value(expr)).unwrap_or_default(),
            None => self.centers.clone(),
        };
        let probe = Probe {
            measure,
            context: Value::None,
            direction: None,
            radius: 0.0,
        };
        match measure {
            Measure::Distance(from)
            | Measure::LineOfSight(from)
            | Measure::PathExists(from)
            | Measure::PathLength(from) => Probe {
                context: context(from),
                ..probe
            },
            Measure::Dot { from, direction } => {
                let context = context(from);
                let direction = direction
                    .as_ref()
                    .map_or_else(|| Some(self.facing(&context)), |it| eval.point(it));
                Probe {
                    context,
                    direction,
                    ..probe
                }
            }
            Measure::Overlap { radius, .. } => Probe {
                radius: eval.length(radius),
                ..probe
            },
            _ => probe,
        }
    }

    /// True and false are 1 and 0. Of several contexts, the nearest counts.
    fn measure(&self, probe: &Probe<'_>, item: &Item, path: &mut Vec<Vec3>) -> Option<f64> {
        let (eval, reader) = (&self.eval, self.eval.reader);
        let contexts = || {
            probe
                .context
                .targets()
                .filter_map(|context| reader.place_of(context))
        };
        // With no context there is nothing to be hidden from, or cut off from.
        let placed = || contexts().next().and(item.position);
        let as_value = || match item.target {
            Target::Location { end, .. } => Value::Point(end),
            target => target.actor().into(),
        };
        Some(match probe.measure {
            Measure::Distance(_) => {
                let at = item.position?;
                contexts()
                    .map(|from| from.distance(at))
                    .reduce(f32::min)?
                    .into()
            }
            Measure::Dot { .. } => {
                let unit = |vector| reader.up.level(vector).normalize_or_zero();
                unit(item.position? - contexts().next()?)
                    .dot(unit(probe.direction?))
                    .into()
            }
            Measure::LineOfSight(_) => {
                let at = placed()?;
                contexts()
                    .any(|from| reader.is_clear(from, at, Channels::SIGHT))
                    .into()
            }
            Measure::Overlap { channels, .. } => {
                self.is_occupied(item, probe.radius, *channels)?.into()
            }
            Measure::PathExists(_) => {
                let at = placed()?;
                contexts()
                    .any(|from| self.path_length(from, at, path).is_some())
                    .into()
            }
            Measure::PathLength(_) => {
                let at = item.position?;
                contexts()
                    .filter_map(|from| self.path_length(from, at, path))
                    .reduce(f32::min)?
                    .into()
            }
            Measure::Tags(query) => reader
                .state
                .objects
                .get(item.target.actor()?)?
                .tags
                .matches(query)
                .into(),
            Measure::Random => reader.cells.random(),
            Measure::Value(expr) => expr.number(&eval.with_item(&as_value())),
            Measure::Custom(call) => {
                let value = as_value();
                let eval = eval.with_item(&value);
                let hook = reader.defs.registry.code::<TestHook>(call.index)?;
                hook(
                    &eval,
                    call.index,
                    &eval.values(&call.arguments),
                    item.target,
                    item.position,
                )?
            }
        })
    }

    /// Whether a wall, or an actor other than the querier and the item, is within `radius`.
    fn is_occupied(&self, item: &Item, radius: f32, channels: Channels) -> Option<bool> {
        let (reader, at) = (self.eval.reader, item.position?);
        let (mut actors, mut contacts) =
            (reader.cells.objects.take(), reader.cells.contacts.take());
        if channels.contains(Channels::ACTORS) {
            reader.overlap(
                Shape::Sphere { radius },
                Pose::at(at),
                Channels::ACTORS,
                &mut actors,
            );
        }
        if channels != Channels::ACTORS {
            // The level has no entity for an overlap to name, but a sweep that starts in it hits it.
            reader.sweep(at, at, radius, channels - Channels::ACTORS, &mut contacts);
        }
        let is_occupied = actors
            .iter()
            .any(|&object| Some(object) != self.eval.me && Some(object) != item.target.actor())
            || contacts.iter().any(|contact| contact.actor.is_none());
        reader.cells.objects.give(actors);
        reader.cells.contacts.give(contacts);
        Some(is_occupied)
    }

    fn path_length(&self, from: Vec3, to: Vec3, path: &mut Vec<Vec3>) -> Option<f32> {
        let reader = self.eval.reader;
        path.clear();
        let is_found = reader.scene.find_path(reader.world, from, to, path)
            && path.iter().all(|&corner| is_sane(corner));
        is_found.then(|| {
            path.iter()
                .fold((from, 0.0), |(last, sum), &corner| {
                    (corner, sum + last.distance(corner))
                })
                .1
        })
    }
}

/// How far the rounding of positions may have moved a value. It grows with the coordinates.
fn noise(measure: &Measure, item: &Item) -> f64 {
    match (measure, item.position) {
        (Measure::Distance(_) | Measure::PathLength(_) | Measure::Dot { .. }, Some(at)) => {
            2.0 * f64::from(f32::EPSILON * (10.0 + at.abs().max_element()))
        }
        _ => 0.0,
    }
}

/// From 0 to 1. Items that a test cannot tell apart all get 1.
fn shaped(test: &TestDef, value: f64, (low, high): (f64, f64), noise: f64) -> f64 {
    // Halves, so that the widest range is still finite.
    let span = high / 2.0 - low / 2.0;
    let share = match test.wanted {
        Some(_) => value,
        None if span > noise => (value / 2.0 - low / 2.0) / span,
        None => return 1.0,
    };
    match test.shape {
        ScoreShape::Linear => share,
        ScoreShape::Inverse => 1.0 - share,
        ScoreShape::Square => share * share,
        ScoreShape::Root => share.sqrt(),
    }
}
