//! What a variable holds, written as plainly as each format can.

use std::fmt;

use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::is_default;

/// What a variable or a key of an [`ExportedActor`](super::ExportedActor) holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ExportedValue {
    /// `null` in JSON, and `None` in RON.
    None,
    /// `12.5`.
    Number(f64),
    /// `true`.
    Bool(bool),
    /// `"self"`, or the `id` of one of the others.
    Actor(String),
    /// `[1, 2, 0]`.
    Point([f32; 3]),
    /// `{"targets": [..]}`.
    Targets(Vec<ExportedTarget>),
    /// `{"ability": "fireball"}`.
    Ability(String),
}

/// One of a list of targets: an `actor` alone, a `point` with a `start`, or a hit, which has a `point` and a `normal`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ExportedTarget {
    /// A hit on a wall has none.
    #[serde(skip_serializing_if = "is_default")]
    pub actor: Option<String>,
    /// Where the aim began.
    #[serde(skip_serializing_if = "is_default")]
    pub start: Option<[f32; 3]>,
    /// The place.
    #[serde(skip_serializing_if = "is_default")]
    pub point: Option<[f32; 3]>,
    /// Of the surface that was hit.
    #[serde(skip_serializing_if = "is_default")]
    pub normal: Option<[f32; 3]>,
    /// How far the hit was.
    #[serde(skip_serializing_if = "is_default")]
    pub distance: f32,
    /// The hit's tags.
    #[serde(skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
}

impl From<f64> for ExportedValue {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl Serialize for ExportedValue {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::None => serializer.serialize_none(),
            Self::Number(number) => number.serialize(serializer),
            Self::Bool(flag) => flag.serialize(serializer),
            Self::Actor(id) => id.serialize(serializer),
            Self::Point(point) => point[..].serialize(serializer),
            Self::Targets(targets) => serializer.collect_map([("targets", targets)]),
            Self::Ability(name) => serializer.collect_map([("ability", name)]),
        }
    }
}

impl<'de> Deserialize<'de> for ExportedValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

/// Serde's `untagged` would lose the place and the cause of a mistake.
struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = ExportedValue;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, true, false, an actor's id, a point, targets, an ability or nothing")
    }

    fn visit_none<E>(self) -> Result<Self::Value, E> {
        Ok(ExportedValue::None)
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(ExportedValue::None)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Self::Value, E> {
        Ok(ExportedValue::Bool(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
        Ok(ExportedValue::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
        Ok(ExportedValue::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self::Value, E> {
        Ok(ExportedValue::Number(number))
    }

    fn visit_str<E>(self, id: &str) -> Result<Self::Value, E> {
        Ok(ExportedValue::Actor(id.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut coordinates = Vec::new();
        while let Some(coordinate) = items.next_element::<f32>()? {
            coordinates.push(coordinate);
        }
        let point = coordinates[..].try_into();
        point
            .map(ExportedValue::Point)
            .map_err(|_| Error::invalid_length(coordinates.len(), &"a point of three numbers"))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let wrong = || Error::custom("expected either `targets` or `ability` in these brackets");
        let value = match entries.next_key::<String>()?.as_deref() {
            Some("targets") => ExportedValue::Targets(entries.next_value()?),
            Some("ability") => ExportedValue::Ability(entries.next_value()?),
            _ => return Err(wrong()),
        };
        match entries.next_key::<String>()? {
            Some(_) => Err(wrong()),
            None => Ok(value),
        }
    }
}
