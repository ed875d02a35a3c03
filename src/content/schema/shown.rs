//! What content says only for the game to show. None of it changes a result or the content's hash.

use super::Kind::*;
use super::macros::records;
use super::*;

/// `{"key": anything, ..}`.
const META: Kind = Map(&TEXT, &Anything);

records! {
    /// What any definition can carry for the game.
    WITH_META = "a definition's meta" {
        /// The game's own data, such as an icon or a key for translation. It changes no result.
        meta: META,
    },

    /// What an ability or an effect tells the player.
    DESCRIBED = "a description" {
        /// Text for a tooltip, in which `{name}` stands for one of its numbers.
        description: TEXT,
    },

    /// The `meta` of what is written without fields of its own.
    FILE_META = "a file's `meta`" {
        /// Tags, each with its `meta`.
        tags: Map(&TAG, &META),
        /// Attributes, each with its `meta`.
        attributes: Map(&Name(Names::Attribute), &META),
        /// Inputs, each with its `meta`.
        inputs: Map(&Name(Names::Input), &META),
        /// Blackboard keys, each with its `meta`.
        keys: Map(&Name(Names::Key), &META),
        /// Curves, each with its `meta`.
        curves: Map(&Name(Names::Curve), &META),
        /// Behavior trees, each with its `meta`.
        trees: Map(&Name(Names::Tree), &META),
    },
}

/// Whether the definitions of a top-level section share the fields of `part`.
pub(crate) fn section_has(section: &str, part: &Record) -> bool {
    let field = CONTENT_FILE.own.iter().find(|field| field.name == section);
    let record = match field.map(|field| field.kind) {
        Some(Map(_, Fields(record) | Either([.., Fields(record)]))) => record,
        _ => return false,
    };
    let is_in_part = |field: &&Field| std::ptr::eq(*field, &part.own[0]);
    record.fields().iter().any(is_in_part)
}
