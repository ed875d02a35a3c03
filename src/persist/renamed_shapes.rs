//! The shapes that an outline had before the montages, abilities and inputs in it were renamed.

use std::collections::BTreeMap;

use super::outline::Entry;

/// Past this many, the subjects that are left are taken to have been renamed in one patch.
const MOST_SHAPES: usize = 4096;

/// Each subject may have been stored under any of its names. `shape` is the sum of the entries' hashes.
pub(super) fn earlier_shapes(entries: &[Entry], shape: u64) -> Vec<u64> {
    // By kind and subject, what each of its old names would add to the sum.
    let mut differences: BTreeMap<(&str, &str), Vec<u64>> = BTreeMap::new();
    for entry in entries
        .iter()
        .filter(|entry| !entry.old_subjects.is_empty())
    {
        let sums = differences.entry((entry.kind, &entry.subject)).or_default();
        sums.resize(entry.old_subjects.len(), 0);
        let now = entry.hash_with(&entry.subject);
        for (sum, old) in sums.iter_mut().zip(&entry.old_subjects) {
            *sum = sum.wrapping_add(entry.hash_with(old).wrapping_sub(now));
        }
    }
    let mut shapes = vec![shape];
    let mut all_the_rest = 0u64;
    for choices in differences.values() {
        if shapes.len() * (choices.len() + 1) <= MOST_SHAPES {
            add_choices(&mut shapes, choices);
        } else {
            all_the_rest = all_the_rest.wrapping_add(choices[choices.len() - 1]);
        }
    }
    if all_the_rest != 0 {
        add_choices(&mut shapes, &[all_the_rest]);
    }
    shapes
}

fn add_choices(shapes: &mut Vec<u64>, choices: &[u64]) {
    for index in 0..shapes.len() {
        let shape = shapes[index];
        shapes.extend(choices.iter().map(|choice| shape.wrapping_add(*choice)));
    }
}
