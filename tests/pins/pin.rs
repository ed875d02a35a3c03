//! Events as lines of text, and their comparison with a file.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use hecs_gas::log::{Field, Record};

/// Set this variable to part of a pin's path, and every pin that matches is written again.
const REWRITE: &str = "REWRITE_PINS";

/// The fields that say what happened. Keys and handles are left out because they depend on how
/// records are numbered, and messages because their wording may change. A field that a later
/// release adds is not listed, so it disturbs no pin.
const PINNED_FIELDS: &str = "\
    ability absorbed adjustments after arrived attacker attribute before by cancelled cooldown \
    dealt effect excess from instigator interrupted killer kind left magnitude mitigated montage \
    name node normal other overkill owner phase point points position rate raw reason section \
    short source stacks stage succeeded tag tags target targets template to tree";

/// Adds a line for each record: its time, its actor, its kind and the fields that are not empty.
pub fn write_events(text: &mut String, records: &[Record]) {
    for record in records {
        let actor = record.actor().unwrap_or("-");
        write!(
            text,
            "{} {actor} {}",
            record.time().as_secs(),
            record.event()
        )
        .unwrap();
        write_fields(text, record.fields());
        text.push('\n');
    }
}

fn write_fields<'a>(text: &mut String, fields: impl Iterator<Item = (&'static str, &'a Field)>) {
    for (name, value) in fields {
        let is_empty = *value == Field::None || *value == Field::List(Vec::new());
        if !is_empty && PINNED_FIELDS.split(' ').any(|pinned| pinned == name) {
            write!(text, " {name}={}", exactly(value)).unwrap();
        }
    }
}

/// Numbers keep every digit, so that a change in the last bit shows.
fn exactly(value: &Field) -> String {
    match value {
        Field::Number(number) => number.to_string(),
        Field::Point(point) => format!("({},{},{})", point.x, point.y, point.z),
        Field::List(items) => {
            let items: Vec<_> = items.iter().map(exactly).collect();
            format!("[{}]", items.join(","))
        }
        Field::Group(fields) => {
            let mut text = String::new();
            write_fields(&mut text, fields.iter().map(|(name, value)| (*name, value)));
            format!("({})", text.trim_start())
        }
        other => other.to_string(),
    }
}

/// Compares `actual` with the pin at `path`. The error shows the first line that differs.
pub fn compare(path: &Path, actual: &str) -> Result<(), String> {
    let name = path.display().to_string();
    if std::env::var(REWRITE).is_ok_and(|part| !part.is_empty() && name.contains(&part)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, actual).unwrap();
    }
    let pinned = fs::read_to_string(path)
        .map_err(|error| format!("{name}: {error}. Set {REWRITE} to its name to write it."))?;
    let pinned: Vec<_> = pinned.lines().collect();
    let actual: Vec<_> = actual.lines().collect();
    let length = pinned.len().max(actual.len());
    let Some(index) = (0..length).find(|&index| pinned.get(index) != actual.get(index)) else {
        return Ok(());
    };
    Err(format!(
        "{name}:{}: the events differ\n  pinned: {}\n  now:    {}",
        index + 1,
        pinned.get(index).unwrap_or(&"(the end)"),
        actual.get(index).unwrap_or(&"(the end)"),
    ))
}
