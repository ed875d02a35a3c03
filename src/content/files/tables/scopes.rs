//! Names a curve by its table, since Unreal lets two tables each have a row of the same name.

use std::collections::{BTreeMap, BTreeSet};

use super::CurveRow;
use crate::base::names::lookup_key;
use crate::content::files::Report;

/// Gives every row the second name `Table.Row`. Where several tables have the row, that becomes its only name.
///
/// Returns each name that now stands for no single row, with the names to use in its place.
pub(crate) fn qualify_shared_rows(
    report: &Report,
    rows: &mut [CurveRow],
) -> Vec<(String, Vec<String>)> {
    let mut by_name: BTreeMap<String, Vec<&mut CurveRow>> = BTreeMap::new();
    for row in rows {
        by_name.entry(lookup_key(&row.name)).or_default().push(row);
    }
    let mut shared = Vec::new();
    for mut namesakes in by_name.into_values() {
        let files: BTreeSet<u32> = namesakes.iter().map(|row| row.span.file).collect();
        // A row that is repeated within one table keeps one name, and is reported as defined twice.
        if files.len() == 1 {
            for row in namesakes {
                let table = table_name(report.name(row.span.file), 0);
                row.alias = Some(format!("{table}.{}", row.name));
            }
            continue;
        }
        let tables = distinct_table_names(report, &files);
        let bare_name = namesakes[0].name.clone();
        for row in &mut namesakes {
            row.name = format!("{}.{}", tables[&row.span.file], row.name);
        }
        let names = namesakes.iter().map(|row| row.name.clone()).collect();
        shared.push((bare_name, names));
    }
    shared
}

/// The shortest name for each file that no other of them has, so that it is the same wherever the content lies.
///
/// Two files that differ only in their extension are one table exported twice, and get the same name.
fn distinct_table_names(report: &Report, files: &BTreeSet<u32>) -> BTreeMap<u32, String> {
    let depth = |&file: &u32| report.name(file).matches(SEPARATORS).count();
    let mut names = BTreeMap::new();
    for folders in 0..=files.iter().map(depth).max().unwrap_or(0) {
        let mut by_name: BTreeMap<String, Vec<u32>> = BTreeMap::new();
        for &file in files.iter().filter(|file| !names.contains_key(*file)) {
            let key = lookup_key(&table_name(report.name(file), folders));
            by_name.entry(key).or_default().push(file);
        }
        for namesakes in by_name.into_values() {
            if let [file] = namesakes[..] {
                names.insert(file, table_name(report.name(file), folders));
            }
        }
    }
    for &file in files {
        names
            .entry(file)
            .or_insert_with(|| table_name(report.name(file), 0));
    }
    names
}

const SEPARATORS: [char; 2] = ['/', '\\'];

/// A file's name without its extension, after this many of its folders, joined by dots.
fn table_name(path: &str, folders: usize) -> String {
    let path = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    let mut parts: Vec<&str> = path.rsplit(SEPARATORS).take(folders + 1).collect();
    parts.reverse();
    parts.join(".")
}
