//! Runs a query's tests over its items: filters them, and turns what was measured into a score.

use super::QueryRun;
use crate::base::limits;
use crate::content::{Measure, ScoreShape, TestDef};
use crate::state::{Item, QueryBuffers};

/// The spread of one test's values over the items that passed.
struct ValueRange {
    low: f64,
    high: f64,
    /// Values closer than this differ only by rounding.
    rounding: f64,
}

impl QueryRun<'_> {
    /// Drops the items that fail a filter or that a test has no value for, and scores the rest.
    ///
    /// Returns how many measurements that took, or `None` if a test would need too many.
    pub(super) fn score(&self, found: &mut QueryBuffers) -> Option<usize> {
        let tests = &self.def.tests;
        found.marks.clear();
        found
            .marks
            .resize(found.items.len() * tests.len(), (0.0, 0.0));

        // Filters go first, so that tests which only score are spent on survivors alone.
        let filters = (0..tests.len()).filter(|&index| tests[index].filters());
        let others = (0..tests.len()).filter(|&index| !tests[index].filters());
        let mut measurements = 0;
        for index in filters.chain(others) {
            if found.items.is_empty() {
                return Some(measurements);
            }
            measurements += self.run_test(index, found)?;
        }
        // A score is relative to the items that are left, so none can be given until now.
        for index in (0..tests.len()).filter(|&index| tests[index].weight.is_some()) {
            self.add_scores(index, found);
        }
        Some(measurements)
    }

    /// Where an item's value and score for one test are kept.
    fn mark_index(&self, item: &Item, test: usize) -> usize {
        item.number as usize * self.def.tests.len() + test
    }

    /// Measures every item, and drops those that fail. Returns as [`Self::score`] does.
    fn run_test(&self, index: usize, found: &mut QueryBuffers) -> Option<usize> {
        let QueryBuffers { items, marks, path } = found;
        let test = &self.def.tests[index];
        let prepared = self.prepare(&test.measure);
        let measurements = items.len().saturating_mul(prepared.context.len().max(1));
        if measurements > limits::QUERY_PAIRS {
            return None;
        }
        let min = self.eval.number_or(&test.min, f64::MIN);
        let max = self.eval.number_or(&test.max, f64::MAX);
        items.retain(|item| {
            let Some(mut value) = self.measure(&prepared, item, path) else {
                return false;
            };
            if let Some(wanted) = test.wanted {
                value = f64::from((value != 0.0) == wanted);
            }
            marks[self.mark_index(item, index)].0 = value;
            let rounding = rounding_error(&test.measure, item);
            min - rounding <= value && value <= max + rounding
        });
        Some(measurements)
    }

    fn add_scores(&self, index: usize, found: &mut QueryBuffers) {
        let test = &self.def.tests[index];
        // Capped so that a sum of scores stays finite.
        let weight = self
            .eval
            .number_or(&test.weight, 0.0)
            .clamp(0.0, f32::MAX.into());
        let mut range = ValueRange {
            low: f64::MAX,
            high: f64::MIN,
            rounding: 0.0,
        };
        for item in &found.items {
            let (value, _) = found.marks[self.mark_index(item, index)];
            range.low = range.low.min(value);
            range.high = range.high.max(value);
            range.rounding = range.rounding.max(rounding_error(&test.measure, item));
        }
        for item in &mut found.items {
            let (value, score) = &mut found.marks[self.mark_index(item, index)];
            // Adding zero turns -0 into 0, which would sort apart from it.
            *score = weight * normalized_score(test, *value, &range) + 0.0;
            item.score += *score;
        }
    }
}

/// How far the rounding of positions may have moved a value. It grows with the coordinates.
fn rounding_error(measure: &Measure, item: &Item) -> f64 {
    match (measure, item.position) {
        (Measure::Distance(_) | Measure::PathLength(_) | Measure::Dot { .. }, Some(at)) => {
            2.0 * f64::from(f32::EPSILON * (10.0 + at.abs().max_element()))
        }
        _ => 0.0,
    }
}

/// From 0 to 1. Items that a test cannot tell apart all get 1.
fn normalized_score(test: &TestDef, value: f64, range: &ValueRange) -> f64 {
    // Halves, so that the widest range is still finite.
    let span = range.high / 2.0 - range.low / 2.0;
    let fraction = match test.wanted {
        Some(_) => value,
        None if span > range.rounding => (value / 2.0 - range.low / 2.0) / span,
        None => return 1.0,
    };
    match test.shape {
        ScoreShape::Linear => fraction,
        ScoreShape::Inverse => 1.0 - fraction,
        ScoreShape::Square => fraction * fraction,
        ScoreShape::Root => fraction.sqrt(),
    }
}
