//! Keeps a page small by writing what repeats only once.

use std::collections::HashMap;

use serde_json::Value;

use super::memory;

/// Names, figures and descriptions, which the rest of the recording gives by their indexes.
#[derive(Clone, Default)]
pub struct Pool {
    /// By each value's JSON, which is far smaller than the value.
    indexes: HashMap<Box<str>, i64>,
    text_bytes: usize,
}

impl Pool {
    pub fn add(&mut self, value: impl Into<Value>) -> i64 {
        let next = self.indexes.len() as i64;
        let text = value.into().to_string();
        *self.indexes.entry(text.into()).or_insert_with_key(|text| {
            self.text_bytes += text.len();
            next
        })
    }

    pub fn bytes(&self) -> usize {
        memory::of_map(&self.indexes) + self.text_bytes
    }

    pub fn into_values(self) -> Vec<Value> {
        let mut entries: Vec<_> = self.indexes.into_iter().collect();
        entries.sort_unstable_by_key(|&(_, index)| index);
        let parse = |text: &str| serde_json::from_str(text).expect("it was written as JSON");
        entries.iter().map(|(text, _)| parse(text)).collect()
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
