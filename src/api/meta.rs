//! Reads a definition's `meta` into the game's own types, through serde.

use std::fmt;

use serde::de::value::{
    BorrowedStrDeserializer, MapAccessDeserializer, MapDeserializer, SeqDeserializer,
};
use serde::de::{self, Deserializer, IntoDeserializer, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};

use super::{Content, Definition};
use crate::content::{MetaEntry, MetaValue};

/// A `meta` does not fit the type that it was read as. It names the definition, and the key and
/// its place if one is at fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct MetaError {
    message: String,
}

impl Content {
    /// A definition's `meta`, with what it inherits, as any type that deserialises from a map. A
    /// definition without one has an empty map.
    ///
    /// ```
    /// # use hecs_gas::Content;
    /// #[derive(serde::Deserialize)]
    /// struct Look<'a> {
    ///     icon: &'a str,
    ///     page: Option<u32>,
    /// }
    ///
    /// let content = Content::from_ron(r#"(abilities: { "blink": (meta: { "icon": "blink.png" }) })"#)?;
    /// let look: Look = content.meta(content.ability("blink")?)?;
    /// assert_eq!((look.icon, look.page), ("blink.png", None));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn meta<'a, T: Deserialize<'a>>(&'a self, id: impl Definition) -> Result<T, MetaError> {
        let entries = id.meta_in(self).0.into_values();
        let pairs = entries.map(|entry| (Key(&entry.key), Reading::of(entry)));
        T::deserialize(MapDeserializer::new(pairs))
            .map_err(|mismatch| self.meta_error(id, mismatch))
    }

    /// One key of a definition's `meta`, or `None` if it has no such key.
    pub fn meta_value<'a, T: Deserialize<'a>>(
        &'a self,
        id: impl Definition,
        key: &str,
    ) -> Result<Option<T>, MetaError> {
        let Some(&entry) = id.meta_in(self).0.get(key) else {
            return Ok(None);
        };
        let reading = Reading::of(entry);
        let value = reading.locate(Option::deserialize(reading));
        value.map_err(|mismatch| self.meta_error(id, mismatch))
    }

    fn meta_error(&self, id: impl Definition, mismatch: Mismatch) -> MetaError {
        let name = self.name(id);
        let cause = mismatch.cause;
        let message = match mismatch.entry {
            Some((place, key)) => format!("{place}: `{key}` in the `meta` of `{name}`: {cause}"),
            None => format!("the `meta` of `{name}`: {cause}"),
        };
        MetaError { message }
    }
}

/// What serde objected to.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
struct Mismatch {
    cause: String,
    /// The place and the key of the entry at fault.
    entry: Option<(String, String)>,
}

impl de::Error for Mismatch {
    fn custom<T: fmt::Display>(cause: T) -> Self {
        Self {
            cause: cause.to_string(),
            entry: None,
        }
    }
}

/// Text that the game's type may borrow.
struct Key<'a>(&'a str);

impl<'de> IntoDeserializer<'de, Mismatch> for Key<'de> {
    type Deserializer = BorrowedStrDeserializer<'de, Mismatch>;

    fn into_deserializer(self) -> Self::Deserializer {
        BorrowedStrDeserializer::new(self.0)
    }
}

/// A value, and the entry that it is somewhere inside.
#[derive(Clone, Copy)]
struct Reading<'a> {
    value: &'a MetaValue,
    entry: &'a MetaEntry,
}

impl<'a> Reading<'a> {
    fn of(entry: &'a MetaEntry) -> Self {
        let value = &entry.value;
        Self { value, entry }
    }

    fn inner(self, value: &'a MetaValue) -> Self {
        Self { value, ..self }
    }

    fn locate<T>(self, result: Result<T, Mismatch>) -> Result<T, Mismatch> {
        result.map_err(|mismatch| Mismatch {
            entry: Some((self.entry.place.clone(), self.entry.key.clone())),
            ..mismatch
        })
    }

    /// `Name(..)` without its name, where the type is a struct and the name says nothing.
    fn unnamed(self) -> Self {
        match self.value {
            MetaValue::Named(_, inside) => self.inner(inside),
            _ => self,
        }
    }

    /// What stands alone in `Name(..)`, or else all that is in its brackets.
    fn payload(self) -> Self {
        match self.value {
            MetaValue::Named(_, inside) => match &**inside {
                MetaValue::List(items) if items.len() == 1 => self.inner(&items[0]),
                _ => self.inner(inside),
            },
            _ => self,
        }
    }

    /// `{"Name": payload}`, which is how serde's self-describing formats write a variant.
    fn as_variant(
        self,
        name: &'a str,
    ) -> MapDeserializer<'a, impl Iterator<Item = (Key<'a>, Self)>, Mismatch> {
        MapDeserializer::new(std::iter::once((Key(name), self.payload())))
    }
}

fn is_empty_list(value: &MetaValue) -> bool {
    matches!(value, MetaValue::List(items) if items.is_empty())
}

/// Content has only one kind of number. A whole one is offered as an integer, which a float accepts too.
fn visit_number<'de, V: Visitor<'de>>(number: f64, visitor: V) -> Result<V::Value, Mismatch> {
    /// Beyond this, the number that was written may already have been rounded.
    const EXACT: f64 = (1u64 << 53) as f64;
    if number.fract() != 0.0 || number.abs() >= EXACT {
        visitor.visit_f64(number)
    } else if number < 0.0 {
        visitor.visit_i64(number as i64)
    } else {
        visitor.visit_u64(number as u64)
    }
}

impl<'de> IntoDeserializer<'de, Mismatch> for Reading<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Reading<'de> {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.locate(match self.value {
            MetaValue::None => visitor.visit_none(),
            MetaValue::Bool(flag) => visitor.visit_bool(*flag),
            MetaValue::Number(number) => visit_number(*number, visitor),
            MetaValue::Text(text) => visitor.visit_borrowed_str(text),
            MetaValue::List(items) => {
                let items = items.iter().map(|item| self.inner(item));
                SeqDeserializer::new(items).deserialize_any(visitor)
            }
            MetaValue::Map(pairs) => {
                let pairs = pairs
                    .iter()
                    .map(|(key, value)| (self.inner(key), self.inner(value)));
                MapDeserializer::new(pairs).deserialize_any(visitor)
            }
            MetaValue::Named(name, inside) if is_empty_list(inside) => {
                visitor.visit_borrowed_str(name)
            }
            MetaValue::Named(name, _) => self.as_variant(name).deserialize_any(visitor),
        })
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.value {
            MetaValue::None => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match is_empty_list(self.unnamed().value) {
            true => visitor.visit_unit(),
            false => self.deserialize_any(visitor),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        let is_spelled_out = matches!(self.value, MetaValue::Named(written, _) if written == name);
        let inside = if is_spelled_out { self.payload() } else { self };
        self.locate(visitor.visit_newtype_struct(inside))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: usize,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        self.unnamed().deserialize_any(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        let inside = self.unnamed();
        if is_empty_list(inside.value) {
            let no_fields = MapDeserializer::new(std::iter::empty::<(Self, Self)>());
            return self.locate(visitor.visit_map(no_fields));
        }
        inside.deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        self.locate(match self.value {
            MetaValue::Text(name) => visitor.visit_enum(Key(name).into_deserializer()),
            MetaValue::Named(name, _) => {
                visitor.visit_enum(MapAccessDeserializer::new(self.as_variant(name)))
            }
            _ => self.deserialize_any(visitor),
        })
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf seq
        tuple map identifier ignored_any
    }
}
