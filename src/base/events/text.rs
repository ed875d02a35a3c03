//! How the text in events is serialised. Name one of these modules in a field's `#[serde(with)]`.
//!
//! serde's own support for `Arc` is a feature, which would be turned on for the whole game.

/// For an `Arc<str>`.
pub(crate) mod shared_text {
    use std::sync::Arc;

    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(text: &str, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(text)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Arc<str>, D::Error> {
        String::deserialize(from).map(Arc::from)
    }
}

/// For a `Vec<Arc<str>>`.
pub(crate) mod shared_texts {
    use std::sync::Arc;

    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(texts: &[Arc<str>], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(texts.iter().map(|text| &**text))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Arc<str>>, D::Error> {
        let texts = Vec::<String>::deserialize(from)?;
        Ok(texts.into_iter().map(Arc::from).collect())
    }
}

/// For the `what` of a [`Fault::Limit`](super::Fault::Limit), which is a `&'static str`.
pub(crate) mod limit_subject {
    use serde::{Deserialize, Deserializer};

    pub use super::shared_text::serialize;

    /// Everything that a fight can have too much of. Reading looks the text up here, so that it
    /// need neither borrow from the input nor leak.
    pub const ALL: &[&str] = &[
        "a remembered list",
        "the entries of tallies",
        "actors, projectiles and zones",
        "extensions inside one another",
        "granted abilities",
        "lasting effects",
        "queued input",
        "running abilities, triggers and hooks",
        "the attributes of all spawns together",
        "the items of one query",
        "the items of one query times the contexts of a test",
        "the parts of one hit",
        "the tags that the game adds",
        "the work of one step",
        "the work that one action may set off",
        "timed cues",
    ];

    /// Another release may word it differently. The fault's `limit` still says which it was.
    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<&'static str, D::Error> {
        let text = String::deserialize(from)?;
        let known = ALL.iter().find(|&&subject| subject == text);
        Ok(known.copied().unwrap_or("something"))
    }
}
