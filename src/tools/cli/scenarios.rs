//! Finds and loads scenarios.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::base::names::same_name;
use crate::tools::scenario::Scenario;
use crate::{Registry, limits};

use crate::tools::cli::Error;

pub fn is_scenario(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.to_ascii_lowercase().ends_with(".scenario.ron")
}

/// The scenarios beneath a folder, by name. Hidden files and editors' backups are passed over.
pub fn find_all(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut found = Vec::new();
    let mut pending = vec![folder.to_owned()];
    let mut seen = BTreeSet::new();
    let mut entries = 0;
    while let Some(folder) = pending.pop() {
        let unreadable =
            |error| Error::Message(format!("`{}` cannot be read: {error}", folder.display()));
        // Links may lead to one folder twice, or in a circle.
        if !seen.insert(fs::canonicalize(&folder).map_err(unreadable)?) {
            continue;
        }
        for entry in fs::read_dir(&folder).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let name = entry.file_name();
            let path = entry.path();
            entries += 1;
            if entries > limits::FOLDER_ENTRIES {
                let most = limits::FOLDER_ENTRIES;
                return Err(Error::Message(format!(
                    "the folders hold more than {most} entries"
                )));
            } else if name.to_string_lossy().starts_with(['.', '~']) || name == "__MACOSX" {
                continue;
            } else if path.is_dir() {
                pending.push(path);
            } else if is_scenario(&path) {
                found.push(path);
            }
        }
    }
    found.sort();
    // As content files are named.
    let plain = |path: PathBuf| path.strip_prefix(".").unwrap_or(&path).to_owned();
    Ok(found.into_iter().map(plain).collect())
}

/// Loads one file, to be played.
pub fn load(path: &Path, registry: &Registry) -> Result<Scenario, Error> {
    if path.is_file() && !is_scenario(path) {
        let path = path.display();
        return Err(Error::Message(format!(
            "`{path}` is not a scenario: its name must end in .scenario.ron"
        )));
    }
    Ok(Scenario::load(path, registry)?)
}

/// The case of this name, or with no name every case.
pub fn cases(scenario: &Scenario, name: Option<&str>) -> Vec<Scenario> {
    let is_chosen = |case: &Scenario| {
        name.is_none_or(|name| case.case_name().is_some_and(|own| same_name(own, name)))
    };
    scenario.cases().filter(is_chosen).collect()
}

/// The case of this name, or with no name the only one.
pub fn one_case(scenario: &Scenario, name: Option<&str>) -> Result<Scenario, Error> {
    if let [only] = &cases(scenario, name)[..] {
        return Ok(only.clone());
    }
    let names = scenario
        .cases()
        .filter_map(|case| Some(format!("{:?}", case.case_name()?)));
    let file = scenario.name();
    let names = names.collect::<Vec<_>>().join(", ");
    Err(Error::Message(match name {
        Some(_) if names.is_empty() => format!("`{file}` has no cases, so leave out --case"),
        Some(name) => format!("no case is called {name:?}; `{file}` has {names}"),
        None => format!("`{file}` has several cases, so choose one with --case: {names}"),
    }))
}

/// Lists the nearest names, since a folder may have hundreds.
pub fn no_such_case(name: &str, known: &BTreeSet<String>) -> Error {
    const LISTED: usize = 8;
    let mut nearest: Vec<&String> = known.iter().collect();
    nearest.sort_by_cached_key(|known| (!known.contains(name), strsim::osa_distance(name, known)));
    let listed: Vec<_> = nearest
        .iter()
        .take(LISTED)
        .map(|case| format!("{case:?}"))
        .collect();
    let hint = match known.len() {
        0 => "there are no cases, so leave out --case".into(),
        1..=LISTED => format!("there are {}", listed.join(", ")),
        _ => format!("the nearest are {}", listed.join(", ")),
    };
    Error::Message(format!("no case is called {name:?}; {hint}"))
}
