//! The names that a game cannot have for itself. These lists never grow.
//!
//! Everywhere else a game's own name is looked up before the built-in ones. So whatever is added
//! to the schema, content that already uses that name keeps its meaning.

use crate::content::Role;

/// No attribute, variable or member of a scenario's cast may be called one of these.
#[rustfmt::skip]
pub(crate) const WORDS: [&str; 23] = [
    "self", "source", "target", "targets", "item", "level", "stacks", "remaining", "elapsed",
    "held", "time", "true", "false", "none", "empty", "event", "hit", "result", "key", "position",
    "and", "or", "not",
];

pub(crate) fn is_reserved(name: &str) -> bool {
    WORDS.iter().any(|word| word.eq_ignore_ascii_case(name))
}

/// Whether a value that is written for an extension's parameter also goes to the built-in field
/// of the same name. Any other field is hidden by such a parameter.
pub(crate) fn is_shared_with_parameters(role: Role, field: &str) -> bool {
    #[rustfmt::skip]
    let fields: &[&str] = match role {
        Role::TargetActor => &[
            "finds", "from", "toward", "teams", "when", "ignore", "include_self", "through_walls",
            "channels", "order", "limit",
        ],
        Role::TreeTask => &["name", "services"],
        Role::Decorator => &["name", "abort", "then"],
        Role::Service => &["every", "deviation"],
        Role::Test => &["name", "min", "max", "weight", "shape"],
        Role::Step | Role::Task | Role::Function(_) | Role::Generator => &[],
    };
    fields.contains(&field)
}
