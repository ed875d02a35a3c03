//! Values over time, kept as few points.

use glam::Vec2;
use serde_json::{Value, json};

use super::memory;
use super::pool::flatten;

/// How far a drawn facing may be from the true one, in degrees.
const TURN_TOLERANCE: f64 = 4.0;

/// A time, and then x and y in hundredths of a unit and a facing in degrees.
type Sample = (i64, [f64; 3]);

/// A path as corners, between which straight lines pass within a tolerance of every sample.
#[derive(Clone)]
pub struct Path {
    tolerance: [f64; 3],
    corners: Vec<Sample>,
    latest: Option<Sample>,
    /// The least and greatest slopes from the last corner that suit every sample since.
    slopes: [(f64, f64); 3],
}

impl Path {
    const ANY_SLOPE: [(f64, f64); 3] = [(f64::NEG_INFINITY, f64::INFINITY); 3];

    /// No unit is assumed, so the tolerance is a tenth of the body's radius.
    pub fn new(radius: f32) -> Self {
        let reach = f64::from(radius * 10.0).max(1.0);
        Self {
            tolerance: [reach, reach, TURN_TOLERANCE],
            corners: Vec::new(),
            latest: None,
            slopes: Self::ANY_SLOPE,
        }
    }

    /// With no `degrees` it faces as it did.
    pub fn add(&mut self, time: i64, at: Vec2, degrees: Option<f32>) {
        let before = self.latest.map_or(0.0, |(_, [.., facing])| facing);
        // Angles wind on past a full turn, so that the page turns the short way round.
        let turn = degrees.map_or(0.0, |degrees| {
            (f64::from(degrees) - before + 180.0).rem_euclid(360.0) - 180.0
        });
        let values = [
            f64::from(at.x) * 100.0,
            f64::from(at.y) * 100.0,
            before + turn,
        ];
        match self.latest.replace((time, values)) {
            None => self.corners.push((time, values)),
            Some(_) if self.narrow(time, values) => {}
            Some(previous) => {
                if self.corners.last() != Some(&previous) {
                    self.corners.push(previous);
                }
                self.slopes = Self::ANY_SLOPE;
                self.narrow(time, values);
            }
        }
    }

    /// Whether a line from the last corner may end at this sample. If so, later lines must pass it too.
    fn narrow(&mut self, time: i64, values: [f64; 3]) -> bool {
        let Some(&(since, corner)) = self.corners.last().filter(|corner| corner.0 < time) else {
            return false;
        };
        let span = (time - since) as f64;
        (0..3).all(|axis| {
            let slope = (values[axis] - corner[axis]) / span;
            let slack = self.tolerance[axis] / span;
            let (least, greatest) = self.slopes[axis];
            self.slopes[axis] = (least.max(slope - slack), greatest.min(slope + slack));
            (least..=greatest).contains(&slope)
        })
    }

    pub fn bytes(&self) -> usize {
        memory::of_vec(&self.corners)
    }

    pub fn flat(&self) -> Vec<i64> {
        let end = self
            .latest
            .iter()
            .filter(|&latest| self.corners.last() != Some(latest));
        let rows = self.corners.iter().chain(end).map(|&(time, values)| {
            let [x, y, degrees] = values.map(|value| value.round() as i64);
            [time, x, y, degrees]
        });
        flatten(rows, 4)
    }
}

/// A value that holds until it next changes.
#[derive(Clone, Default)]
pub struct Series<T> {
    points: Vec<(i64, T)>,
}

impl<T: PartialEq> Series<T> {
    pub fn set(&mut self, time: i64, value: T) {
        self.points.pop_if(|last| last.0 >= time);
        if self.last() != Some(&value) {
            self.points.push((time, value));
        }
    }

    pub fn last(&self) -> Option<&T> {
        self.points.last().map(|(_, value)| value)
    }

    pub fn len(&self) -> usize {
        self.points.len()
    }

    pub fn bytes(&self) -> usize {
        memory::of_vec(&self.points)
    }

    pub fn flat_by(&self, mut number: impl FnMut(&T) -> i64) -> Vec<i64> {
        flatten(
            self.points
                .iter()
                .map(|(time, value)| [*time, number(value)]),
            1,
        )
    }
}

impl Series<i64> {
    pub fn flat(&self) -> Vec<i64> {
        self.flat_by(|&value| value)
    }
}

impl Series<f64> {
    /// With more than about `most` points, each run of them keeps only its ends and its extremes.
    pub fn flat(&self, most: usize) -> Vec<Value> {
        let run = if self.len() > most {
            (4 * self.len()).div_ceil(most)
        } else {
            1
        };
        let mut flat = Vec::new();
        let mut before = 0;
        for points in self.points.chunks(run) {
            let by_value = |&a: &usize, &b: &usize| points[a].1.total_cmp(&points[b].1);
            let places = 0..points.len();
            let extremes = [
                places.clone().min_by(by_value),
                places.clone().max_by(by_value),
            ];
            let is_kept =
                |&at: &usize| at == 0 || at + 1 == points.len() || extremes.contains(&Some(at));
            for (time, value) in places.filter(is_kept).map(|at| points[at]) {
                flat.extend([json!(time - before), rounded_json(value)]);
                before = time;
            }
        }
        flat
    }
}

/// A number to as many places as the page shows, and one more.
pub fn rounded_json(value: f64) -> Value {
    let scale = if value.abs() < 1.0 { 1e6 } else { 1e3 };
    match (value * scale).round() / scale {
        rounded if rounded.abs() > 1e15 => json!(value),
        rounded if rounded.fract() == 0.0 => json!(rounded as i64),
        rounded => json!(rounded),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_walk_with_one_turn_keeps_only_the_places_where_it_turns() {
        let mut path = Path::new(0.1);
        for step in 0..=200 {
            let at = Vec2::new(step.min(100) as f32, (step - 100).max(0) as f32);
            path.add(step * 10, at, Some(0.0));
        }
        let legs = [[0, 0, 0, 0], [1000, 10_000, 0, 0], [1000, 0, 10_000, 0]];
        assert_eq!(path.flat(), legs.as_flattened());
    }

    #[test]
    fn a_turn_past_due_west_goes_the_short_way() {
        let mut path = Path::new(0.4);
        path.add(0, Vec2::ZERO, Some(170.0));
        path.add(10, Vec2::ZERO, Some(-170.0));
        assert_eq!(path.flat(), [0, 0, 0, 170, 10, 0, 0, 20]);
    }

    #[test]
    fn a_thinned_series_keeps_its_spike_and_its_end() {
        let mut series = Series::default();
        for time in 0..10_000 {
            series.set(time, if time == 4_321 { -7.0 } else { time as f64 });
        }
        let flat = series.flat(100);
        assert!(flat.len() <= 200, "{}", flat.len());
        assert!(flat.contains(&json!(-7)));
        assert_eq!(flat.last(), Some(&json!(9_999)));
    }
}
