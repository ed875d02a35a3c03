//! The sets of names that content defines. Two things may have one name if they are in two spaces.
//!
//! A top-level section is the space of its own name. The others are below.

use std::fmt::Debug;

use smallvec::{SmallVec, smallvec};

use crate::content::schema::{CONTENT_FILE, Names};

pub type Space = &'static str;
/// Where a name is looked for, in order.
pub type Spaces = SmallVec<[Space; 5]>;

pub const VARIABLES: Space = "variables";
/// The named values of abilities. Each is a variable of its ability, and is also one name everywhere.
pub const VALUES: Space = "named values";
/// Those of fragments and templates.
pub const PARAMETERS: Space = "parameters";
pub const SECTIONS: Space = "sections";
pub const MARKS: Space = "marks";
pub const NODES: Space = "nodes";
pub const COOLDOWNS: Space = "cooldown groups";
pub const MEMBERS: Space = "members";
pub const PATHS: Space = "paths";

const SPAWNS: [Space; 3] = ["actors", "projectiles", "zones"];

pub fn of(names: Names) -> Spaces {
    match names {
        Names::Tag => smallvec!["tags", "redirects"],
        Names::Template => Spaces::from_slice(&SPAWNS),
        Names::RuleTemplate => smallvec!["templates"],
        Names::Cooldown => smallvec!["abilities", COOLDOWNS],
        Names::Section => smallvec![SECTIONS],
        // A notify with no name is called by its event or its cue.
        Names::Mark => smallvec![MARKS, "tags"],
        Names::Variable => smallvec![VARIABLES, VALUES],
        Names::Parameter => smallvec![PARAMETERS, VARIABLES],
        Names::Node => smallvec![NODES],
        // A definition's name stands for any spawn of it.
        Names::Member => [MEMBERS].into_iter().chain(SPAWNS).collect(),
        Names::Path => smallvec![PATHS],
        _ => section_named_after(names).into_iter().collect(),
    }
}

/// Where an ability is wanted, a name is an ability's or else a variable's.
pub fn of_ability_value() -> Spaces {
    smallvec!["abilities", VARIABLES]
}

/// Whether what is written where an ability is wanted works one out, and so is not its name.
pub fn is_computed_ability(written: &str) -> bool {
    let mut owners = written.split('.').rev().skip(1);
    written.contains('(') || owners.any(|word| matches!(word, "event" | "hit" | "key"))
}

/// As [`of`], for a kind of name that a function of expressions takes.
pub fn of_argument(kind: crate::content::expr::NameKind) -> Spaces {
    use crate::content::expr::NameKind;
    match kind {
        NameKind::Tag => of(Names::Tag),
        NameKind::Template => of(Names::Template),
        _ => section_named_after(kind).into_iter().collect(),
    }
}

/// The section whose name is the plural of a kind's, so that a new kind needs no word here.
fn section_named_after(kind: impl Debug) -> Option<Space> {
    let singular = format!("{kind:?}").to_ascii_lowercase();
    let is_plural = |section: &Space| match section.strip_prefix(&singular) {
        Some(ending) => matches!(ending, "" | "s" | "es"),
        None => section
            .strip_suffix("ies")
            .is_some_and(|stem| singular.strip_suffix('y') == Some(stem)),
    };
    CONTENT_FILE
        .own
        .iter()
        .map(|field| field.name)
        .find(is_plural)
}

/// The first of the spaces that share one set of names with this one.
pub fn shared(space: Space) -> Space {
    if SPAWNS.contains(&space) {
        SPAWNS[0]
    } else {
        space
    }
}

/// Whether its names belong to one definition, which others cannot see into.
pub fn is_local(space: Space) -> bool {
    [VARIABLES, PARAMETERS, SECTIONS, MARKS].contains(&space)
}

pub fn ignores_case(space: Space) -> bool {
    ![VARIABLES, PARAMETERS, MEMBERS, "extensions"].contains(&space)
}

/// What one of its names is called: "ability".
pub fn noun(space: Space) -> String {
    match space.strip_suffix("ies") {
        Some(stem) if space != "series" => format!("{stem}y"),
        Some(_) => space.into(),
        None => space.trim_end_matches('s').replace('_', " "),
    }
}
