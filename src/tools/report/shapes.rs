//! The debug shapes of a fight.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::figure::Drawing;
use super::pool::{Pool, flatten};
use super::{memory, millis, size_cap};
use crate::{DebugColor, DebugShape, Up};

/// Past this many they are thinned, and the page says so.
const MAX_SHAPES: usize = 20_000;

#[derive(Clone, Default)]
pub struct Shapes {
    /// The start, the length, and the index in `drawings`.
    shown: BTreeSet<[i64; 3]>,
    /// Apart from the page's pool, so that the page need not carry the shapes that are thinned out.
    drawings: Pool,
}

impl Shapes {
    /// `from` is when it appeared, by the page's time. Adding one twice does no harm.
    pub fn add(&mut self, from: i64, shape: &DebugShape, up: Up) {
        let figure = Value::from(Drawing::of_shape(shape.figure, up));
        let color = match shape.color {
            DebugColor::Green => "green",
            DebugColor::Red => "red",
            _ => "blue",
        };
        let drawing = self
            .drawings
            .add(json!({ "figure": figure, "color": color }));
        self.shown
            .insert([from, millis(shape.until - shape.from), drawing]);
    }

    pub fn bytes(&self) -> usize {
        memory::of_tree::<[i64; 3]>(self.shown.len()) + self.drawings.bytes()
    }

    pub fn into_flat(self, pool: &mut Pool, notes: &mut Vec<String>) -> Vec<i64> {
        let drawings = self.drawings.into_values();
        let recorded = self.shown.len();
        let kept = thin(self.shown);
        if kept.len() < recorded {
            notes.push(format!(
                "{} of {recorded} debug shapes are shown.",
                kept.len()
            ));
        }
        let rows = kept.into_iter().map(|[from, length, drawing]| {
            [from, length, pool.add(drawings[drawing as usize].clone())]
        });
        flatten(rows, 1)
    }
}

/// Senses, traces and blasts show for different lengths of time. Each length is thinned apart, so
/// that the senses' many shapes do not crowd out the few that explain a hit.
fn thin(shapes: BTreeSet<[i64; 3]>) -> Vec<[i64; 3]> {
    let mut by_length: BTreeMap<i64, Vec<[i64; 3]>> = BTreeMap::new();
    for shape @ [_, length, _] in shapes {
        by_length.entry(length).or_default().push(shape);
    }
    let sizes: Vec<usize> = by_length.values().map(Vec::len).collect();
    let most = size_cap(&sizes, MAX_SHAPES);
    let kept = by_length
        .values()
        .flat_map(|alike| alike.iter().step_by(alike.len().div_ceil(most)));
    let mut kept: Vec<_> = kept.copied().collect();
    kept.sort_unstable();
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_shapes_are_thinned_and_rare_ones_all_kept() {
        let looks = (0..90_000).map(|time| [time, 100, 0]);
        let traces = (0..500).map(|time| [time, 5_000, 1]);
        let kept = thin(looks.chain(traces).collect());
        assert!((MAX_SHAPES / 2..=MAX_SHAPES).contains(&kept.len()) && kept.is_sorted());
        assert_eq!(kept.iter().filter(|shape| shape[1] == 5_000).count(), 500);
    }
}
