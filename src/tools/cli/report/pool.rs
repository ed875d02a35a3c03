//! Keeps a page small by writing what repeats only once.

use std::collections::HashMap;

use serde_json::Value;

/// Names, figures and descriptions, which the rest of the recording gives by their indexes.
#[derive(Default)]
pub struct Pool {
    indexes: HashMap<Value, i64>,
}

impl Pool {
    pub fn add(&mut self, value: impl Into<Value>) -> i64 {
        let next = self.indexes.len() as i64;
        *self.indexes.entry(value.into()).or_insert(next)
    }

    pub fn into_values(self) -> Vec<Value> {
        let mut entries: Vec<_> = self.indexes.into_iter().collect();
        entries.sort_unstable_by_key(|&(_, index)| index);
        entries.into_iter().map(|(value, _)| value).collect()
    }
}

/// Rows as one list. Their first `summed` columns become differences from the row before, which are shorter.
pub fn flatten<const N: usize>(
    rows: impl IntoIterator<Item = [i64; N]>,
    summed: usize,
) -> Vec<i64> {
    let mut flat = Vec::new();
    let mut before = [0; N];
    for row in rows {
        flat.extend((0..N).map(|column| row[column].saturating_sub(before[column])));
        before[..summed].copy_from_slice(&row[..summed]);
    }
    flat
}
