//! Expected events. The patterns are made from the log's list of events and their fields.

use std::sync::LazyLock;

use super::{MEMBER, MOMENT, POSITION, RANGE};
use crate::content::schema::Kind::{self, *};
use crate::content::schema::macros::{family, records};
use crate::content::schema::{
    FLAG, Family, Field, Names, Omitted, PLAIN_NUMBER, Record, TAG, TAGS, TEXT,
};
use crate::tools::log::schema::{self as log, EVENTS};

const EXPECTED_NUMBER: Kind = OrNone(&Either(&[PLAIN_NUMBER, OneOf(&RANGE)]));
const PATTERN: Kind = Generated(patterns);

family! {
    EVENT_CHECK = "expectation", "";

    /// Holds when so many events match.
    Count(
        /// An event's name, with any of its fields.
        pattern: PATTERN => required,
        /// A number or a range.
        count: EXPECTED_NUMBER => required,
    ),
    /// Holds when no event matches.
    Never(
        /// An event's name, with any of its fields.
        pattern: PATTERN => required,
    ),
    /// Holds when a field adds up to a total, over the events that match.
    Sum(
        /// An event's name, with any of its fields.
        pattern: PATTERN => required,
        /// The name of one of the event's numbers.
        field: TEXT => required,
        /// A number or a range.
        total: EXPECTED_NUMBER => required,
    ),
    /// Holds when the events that match are exactly these, in this order.
    Each(
        /// An event's name, with any of its fields.
        pattern: PATTERN => required,
        /// For each event, `(..)` with more of its fields.
        rows: List(&Anything) => required,
    ),
    /// Holds when these happen in this order, with any others between.
    InOrder(
        /// Events' names, each with any of its fields.
        patterns: List(&PATTERN) => required,
    ),
}

records! {
    /// What every pattern may have.
    ANY_PATTERN = "a pattern" {
        /// It matches nothing before this time.
        since: MOMENT => 0,
        /// It matches nothing from this time on.
        until: MOMENT,
        /// When it happened.
        t: EXPECTED_NUMBER,
        /// Whom it happened to.
        actor: OrNone(&MEMBER),
    },
}

/// One variant for each of [`EVENTS`], in that order.
pub(crate) fn patterns() -> &'static Family {
    static SHARED: [&Record; 1] = [&ANY_PATTERN];
    // Made once, so what is leaked is as good as static.
    static PATTERNS: LazyLock<Family> = LazyLock::new(|| {
        let variant = |&(name, fields): &(&str, log::Fields)| Record {
            name: camel_case(name).leak(),
            help: "Matches events of this kind whose fields are as given.",
            shared: &SHARED,
            own: Vec::from_iter(fields.iter().map(field)).leak(),
        };
        Family {
            name: "event",
            expected: "an event, as in `Hit(actor: \"orc\")`",
            includes: &[],
            own: Vec::from_iter(EVENTS.iter().map(variant)).leak(),
            extensions: &[],
        }
    });
    &PATTERNS
}

fn field(&(name, holds): &(&'static str, log::Kind)) -> Field {
    let kind = match holds {
        log::Kind::Number => EXPECTED_NUMBER,
        log::Kind::Bool => OrNone(&FLAG),
        log::Kind::Point => OrNone(&POSITION),
        log::Kind::Entity => OrNone(&MEMBER),
        log::Kind::Entities => OrNone(&List(&MEMBER)),
        log::Kind::Tag => OrNone(&TAG),
        log::Kind::Tags => OrNone(&TAGS),
        log::Kind::Ability => OrNone(&Name(Names::Ability)),
        log::Kind::Attribute => OrNone(&Name(Names::Attribute)),
        log::Kind::Effect => OrNone(&Name(Names::Effect)),
        log::Kind::Montage => OrNone(&Name(Names::Montage)),
        log::Kind::Template => OrNone(&Name(Names::Template)),
        log::Kind::Tree => OrNone(&Name(Names::Tree)),
        log::Kind::Cooldown => OrNone(&Name(Names::Cooldown)),
        log::Kind::Word(words) => OrNone(Box::leak(Box::new(Word(words)))),
        log::Kind::Label => OrNone(&Name(Names::Mark)),
        log::Kind::Node => OrNone(&Name(Names::Node)),
        log::Kind::Message => OrNone(&TEXT),
        log::Kind::Detail => OrNone(&Either(&[])),
    };
    Field {
        name,
        help: "What this field of the event must be. `None` matches an empty one.",
        kind,
        default: Omitted::Described("anything"),
        is_positional: false,
    }
}

/// `AbilityActivated` for `ability_activated`.
fn camel_case(name: &str) -> String {
    let words = name.split('_').map(|word| word.split_at(1));
    words
        .map(|(first, rest)| first.to_uppercase() + rest)
        .collect()
}
