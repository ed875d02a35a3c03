//! The samples of version 1 hold every variant of every stored type.
//!
//! Each is decoded through the frozen types by a reader that notes every choice in it: a variant,
//! an option, a flag, or whether a list is empty. A type that no sample reaches lies behind a choice
//! that none made, so it cannot be overlooked.

#[path = "../../src/persist/v1/layout.rs"]
mod layout;

use std::collections::BTreeSet;

use serde::de::value::Error;
use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, Visitor};

use crate::samples;

/// The choices that version 1 could never write, each with the reason.
const IMPOSSIBLE: &[(&str, &str)] = &[
    (
        "AiState.agents[]: None",
        "an agent is out of its row only while it thinks",
    ),
    (
        "GrantStatus: Removed",
        "the record is freed before the call returns",
    ),
    (
        "Status: Lapsed",
        "the record is freed before the call returns",
    ),
    (
        "Status: Removed",
        "the record is freed before the call returns",
    ),
    (
        "NodeState.Group.is_starting: true",
        "branches start within one call",
    ),
    ("Memory.Ending: false", "giving input always succeeded"),
];

#[derive(Default)]
struct Coverage {
    offered: BTreeSet<String>,
    made: BTreeSet<String>,
}

impl Coverage {
    fn read<T: DeserializeOwned>(&mut self, file: &[u8]) {
        // The frame has 20 bytes before the payload, and a hash after it.
        let mut reader = Reader {
            bytes: &file[20..file.len() - 8],
            place: String::new(),
            coverage: self,
        };
        T::deserialize(&mut reader).unwrap();
        assert_eq!(reader.bytes, [0u8; 0]);
    }
}

/// Reads postcard.
struct Reader<'a> {
    bytes: &'a [u8],
    /// The field or the variant that is being read, as `Type.name`.
    place: String,
    coverage: &'a mut Coverage,
}

impl<'a> Reader<'a> {
    fn take<T: DeserializeOwned>(&mut self) -> T {
        let (value, rest) = postcard::take_from_bytes(self.bytes).unwrap();
        self.bytes = rest;
        value
    }

    fn choose(&mut self, subject: &str, choices: &[&str], chosen: usize) {
        let name = |choice: &&str| format!("{subject}: {choice}");
        self.coverage.offered.extend(choices.iter().map(name));
        self.coverage.made.insert(name(&choices[chosen]));
    }

    /// Reads one value for each of `places`.
    fn parts<'de, V: Visitor<'de>>(
        &mut self,
        places: Vec<String>,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_seq(Parts {
            reader: self,
            places: places.into_iter(),
        })
    }
}

macro_rules! plain_values {
    ($($method:ident $visit:ident,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.$visit(self.take())
        }
    )*};
}

impl<'de> de::Deserializer<'de> for &mut Reader<'_> {
    type Error = Error;

    plain_values! {
        deserialize_u8 visit_u8, deserialize_u16 visit_u16, deserialize_u32 visit_u32, deserialize_u64 visit_u64,
        deserialize_f32 visit_f32, deserialize_f64 visit_f64, deserialize_string visit_string,
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 char str bytes byte_buf unit unit_struct newtype_struct tuple_struct map identifier ignored_any
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(de::Error::custom("version 1 has no such type"))
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let flag: bool = self.take();
        self.choose(&self.place.clone(), &["false", "true"], flag.into());
        visitor.visit_bool(flag)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let is_some: bool = self.take();
        self.choose(&self.place.clone(), &["None", "Some"], is_some.into());
        match is_some {
            true => visitor.visit_some(self),
            false => visitor.visit_none(),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let length: usize = self.take();
        if length > 0 {
            self.coverage.made.insert(format!("{}: filled", self.place));
        }
        self.coverage
            .offered
            .insert(format!("{}: filled", self.place));
        self.parts(vec![format!("{}[]", self.place); length], visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.parts(vec![self.place.clone(); length], visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &str,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.parts(
            fields
                .iter()
                .map(|field| format!("{name}.{field}"))
                .collect(),
            visitor,
        )
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &str,
        variants: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let index: u32 = self.take();
        self.choose(name, variants, index as usize);
        self.place = format!("{name}.{}", variants[index as usize]);
        visitor.visit_enum(Variant {
            reader: self,
            index,
        })
    }
}

struct Parts<'r, 'a> {
    reader: &'r mut Reader<'a>,
    places: std::vec::IntoIter<String>,
}

impl<'de> de::SeqAccess<'de> for Parts<'_, '_> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Error> {
        let Some(place) = self.places.next() else {
            return Ok(None);
        };
        self.reader.place = place;
        seed.deserialize(&mut *self.reader).map(Some)
    }
}

struct Variant<'r, 'a> {
    reader: &'r mut Reader<'a>,
    index: u32,
}

impl<'de> de::EnumAccess<'de> for Variant<'_, '_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<(T::Value, Self), Error> {
        Ok((seed.deserialize(self.index.into_deserializer())?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_, '_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, Error> {
        seed.deserialize(self.reader)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        de::Deserializer::deserialize_tuple(self.reader, length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let places = fields
            .iter()
            .map(|field| format!("{}.{field}", self.reader.place))
            .collect();
        self.reader.parts(places, visitor)
    }
}

#[test]
fn the_samples_of_version_1_make_every_choice_that_it_could_write() {
    let mut coverage = Coverage::default();
    for (_, file) in [samples(1, "save"), samples(1, "actor")].concat() {
        coverage.read::<layout::Saved>(&file);
    }
    for (_, file) in samples(1, "replay") {
        coverage.read::<layout::Tape>(&file);
    }
    let missing: BTreeSet<&str> = coverage
        .offered
        .difference(&coverage.made)
        .map(String::as_str)
        .collect();
    let impossible: BTreeSet<&str> = IMPOSSIBLE.iter().map(|(choice, _)| *choice).collect();
    assert_eq!(missing, impossible);
}
