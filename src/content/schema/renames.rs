//! The names that definitions and variables used to have.

use super::Kind::*;
use super::macros::records;
use super::*;

/// `{"name": "old name", ..}`. Several old names are a list.
const OLD_NAMES: Kind = Map(&TEXT, &List(&TEXT));

records! {
    /// What can be said of any definition that was renamed.
    RENAMED = "a renamed definition" {
        /// The names that it has had, by which saves, exported actors and reloads still find it.
        renamed_from: List(&TEXT),
    },

    /// What can be said of an ability, an effect or a spawn whose variables were renamed.
    RENAMED_VARIABLES = "renamed variables" {
        /// Its parameters, variables and named values, each with the names that it has had.
        vars_renamed_from: OLD_NAMES,
    },

    /// The old names of what has no fields of its own to give them in.
    FILE_RENAMES = "a file's `renamed_from`" {
        /// Inputs, each with the names that it has had.
        inputs: Map(&Name(Names::Input), &List(&TEXT)),
        /// Blackboard keys, each with the names that it has had.
        keys: Map(&Name(Names::Key), &List(&TEXT)),
        /// Tallies, each with the names that it has had.
        tallies: Map(&Name(Names::Tally), &List(&TEXT)),
        /// Behavior trees, each with the names that it has had.
        trees: Map(&Name(Names::Tree), &List(&TEXT)),
        /// Curves, each with the names that it has had.
        curves: Map(&Name(Names::Curve), &List(&TEXT)),
        /// Cooldown groups, each with the names that it has had.
        cooldowns: Map(&Name(Names::Cooldown), &List(&TEXT)),
    },
}
