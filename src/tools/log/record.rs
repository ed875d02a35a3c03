//! One event, in names.

use std::fmt;

use glam::Vec3;
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::base::time::Time;

/// An event with names in place of ids.
///
/// It displays as a line of a log, whose wording may change; `{:#}` leaves out the time. It
/// serializes as one object with `t`, `event` and its [fields](Self::fields), which keep their names
/// and meanings. The manual's page on scenarios lists them.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub(super) time: Time,
    pub(super) event: &'static str,
    pub(super) fields: Vec<(&'static str, Field)>,
    /// Whether its line says which attribute was hit, as it need not for the vital one.
    pub(super) names_attribute: bool,
}

/// The value of one of a [`Record`]'s fields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Field {
    /// Nobody, nowhere or nothing.
    None,
    /// True or false.
    Bool(bool),
    /// A count, or a serial number.
    Whole(u64),
    /// Any other number.
    Number(f64),
    /// A name, a key or a message.
    Text(String),
    /// A position or a direction.
    Point(Vec3),
    /// Several values.
    List(Vec<Field>),
    /// Several values with names.
    Group(Vec<(&'static str, Field)>),
}

impl Record {
    /// The last line of a fight: who won, if anybody did, and the checksum of its state.
    pub fn result(time: Time, winner: Option<&str>, checksum: u64) -> Self {
        Self {
            time,
            event: "result",
            fields: vec![("winner", winner.into()), ("hash", Field::hex(checksum))],
            names_attribute: false,
        }
    }

    /// Adds a field of the game's own, in place of any of that name but `t` and `event`.
    #[must_use]
    pub fn with(mut self, name: &'static str, value: impl Into<Field>) -> Self {
        self.fields.retain(|field| field.0 != name);
        if !matches!(name, "t" | "event") {
            self.fields.push((name, value.into()));
        }
        self
    }

    /// When it happened.
    pub fn time(&self) -> Time {
        self.time
    }

    /// What happened, such as `"ability_activated"`.
    pub fn event(&self) -> &'static str {
        self.event
    }

    /// Whom it happened to.
    pub fn actor(&self) -> Option<&str> {
        self.text("actor")
    }

    /// Every field but the time and the event's name, in order.
    pub fn fields(&self) -> impl Iterator<Item = (&'static str, &Field)> {
        self.fields.iter().map(|(name, value)| (*name, value))
    }

    /// A field, by name.
    pub fn get(&self, name: &str) -> Option<&Field> {
        Some(self.fields().find(|field| field.0 == name)?.1)
    }

    /// A field that is a number.
    pub fn number(&self, name: &str) -> Option<f64> {
        self.get(name)?.as_number()
    }

    /// A field that is a name or other text.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_text()
    }

    /// Whether a reader following the fight would want it: what was done and what came of it, and
    /// not the bookkeeping of tags, attributes, cues, montages and trees.
    pub fn is_noteworthy(&self) -> bool {
        let reason = self.text("reason").unwrap_or_default();
        match self.event {
            "ability_activated" | "ability_refused" | "effect_stacked" | "effect_inhibited"
            | "cast_intercepted" | "level_changed" | "effect_resumed" | "hit" | "died"
            | "revived" | "left_ground" | "landed" | "fault" | "result" => true,
            "spawned" => self.text("owner").is_some() || self.time > Time::ZERO,
            "despawned" => reason != "impact",
            "effect_refused" => reason != "dead",
            "ability_ended" => !matches!(reason, "completed" | "despawned"),
            // What an instant effect does has events of its own, and the effects that an actor starts with are no news.
            "effect_applied" => {
                let is_from_the_start = self.time == Time::ZERO && self.text("cause").is_some();
                self.number("handle").is_some()
                    && !(is_from_the_start
                        && self
                            .text("source")
                            .is_none_or(|source| Some(source) == self.actor()))
            }
            "effect_removed" => !matches!(reason, "died" | "despawned"),
            _ => false,
        }
    }
}

impl Field {
    pub(super) fn hex(bits: u64) -> Self {
        Self::Text(format!("{bits:016x}"))
    }

    /// The number, whole or not, if it is one.
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Whole(number) => Some(number as f64),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    /// The text, if it is some.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The entries of a list. Anything else has none.
    pub fn items(&self) -> &[Field] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }
}

macro_rules! conversions {
    ($($from:ty => $variant:ident,)*) => {$(
        impl From<$from> for Field {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

conversions! {
    bool => Bool,
    u32 => Whole,
    u64 => Whole,
    f64 => Number,
    &str => Text,
    String => Text,
    Vec3 => Point,
}

impl<T: Into<Field>> From<Option<T>> for Field {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}

impl<T: Into<Field>> FromIterator<T> for Field {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(2 + self.fields.len()))?;
        map.serialize_entry("t", &self.time.as_secs())?;
        map.serialize_entry("event", self.event)?;
        self.fields()
            .try_for_each(|(name, value)| map.serialize_entry(name, value))?;
        map.end()
    }
}

impl Serialize for Field {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::None => serializer.serialize_none(),
            Self::Bool(flag) => flag.serialize(serializer),
            Self::Whole(number) => number.serialize(serializer),
            Self::Number(number) => number.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::Point(point) => point.to_array().serialize(serializer),
            Self::List(items) => items.serialize(serializer),
            Self::Group(fields) => {
                serializer.collect_map(fields.iter().map(|(name, value)| (name, value)))
            }
        }
    }
}

/// Numbers are rounded to the precision asked for, or else to two places, without trailing zeros.
impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = f.precision().unwrap_or(2);
        let show = |value: &Field| format!("{value:.places$}");
        match self {
            Self::None => f.write_str("none"),
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Whole(number) => write!(f, "{number}"),
            Self::Number(number) => {
                let digits = format!("{number:.places$}");
                let digits = match places {
                    0 => &digits,
                    _ => digits.trim_end_matches('0').trim_end_matches('.'),
                };
                f.write_str(if digits == "-0" { "0" } else { digits })
            }
            Self::Text(text) => f.write_str(text),
            Self::Point(point) => {
                let axes = &point.to_array()[..if point.z == 0.0 { 2 } else { 3 }];
                let axes = axes.iter().map(|&axis| show(&Self::Number(axis.into())));
                write!(f, "({})", axes.collect::<Vec<_>>().join(", "))
            }
            Self::List(items) => {
                let items: Vec<_> = items.iter().map(show).collect();
                write!(f, "[{}]", items.join(", "))
            }
            Self::Group(fields) => {
                let pair = |(name, value): &(&str, Field)| format!("{name}: {}", show(value));
                let pairs: Vec<_> = fields.iter().map(pair).collect();
                write!(f, "({})", pairs.join(", "))
            }
        }
    }
}
