//! Notes the choices that stored values make: a variant, an option, a flag, or whether a list is empty.
//!
//! A type that no sample reaches lies behind a choice that none made, so it cannot be overlooked.

use std::collections::BTreeSet;

use serde::de::value::Error;
use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, Visitor};

#[derive(Default)]
pub struct Coverage {
    offered: BTreeSet<String>,
    made: BTreeSet<String>,
    /// Whether each field must be other than zero somewhere, and each place in a tuple counts apart.
    counts_fields: bool,
}

impl Coverage {
    /// For a format that leaves defaults out, where a field's name is in no file until it is set.
    pub fn counting_fields() -> Self {
        Self {
            counts_fields: true,
            ..Self::default()
        }
    }

    pub fn read_postcard<T: DeserializeOwned>(&mut self, bytes: &[u8]) {
        let mut reader = Reader {
            bytes,
            place: String::new(),
            coverage: self,
        };
        T::deserialize(&mut reader).unwrap();
        assert_eq!(reader.bytes, [0u8; 0]);
    }

    pub fn note(&mut self, choice: String, is_made: bool) {
        if is_made {
            self.made.insert(choice.clone());
        }
        self.offered.insert(choice);
    }

    /// `impossible` has each choice that the format could never write, with the reason.
    #[track_caller]
    pub fn assert_complete(&self, impossible: &[(&str, &str)]) {
        let missing = self.offered.difference(&self.made).map(String::as_str);
        let missing: BTreeSet<&str> = missing.collect();
        let impossible: BTreeSet<&str> = impossible.iter().map(|(choice, _)| *choice).collect();
        let uncovered: Vec<_> = missing.difference(&impossible).collect();
        let excused: Vec<_> = impossible.difference(&missing).collect();
        assert!(uncovered.is_empty(), "no sample has {uncovered:#?}");
        assert!(excused.is_empty(), "these need no excuse: {excused:#?}");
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
            are_fields: false,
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
        i8 i16 i32 i64 char str bytes byte_buf unit unit_struct newtype_struct identifier ignored_any
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(de::Error::custom("no stored format has such a type"))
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
        self.coverage
            .note(format!("{}: filled", self.place), length > 0);
        self.parts(vec![format!("{}[]", self.place); length], visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let length: usize = self.take();
        self.coverage
            .note(format!("{}: filled", self.place), length > 0);
        let keys_and_values = vec![format!("{}[]", self.place); 2 * length];
        visitor.visit_map(Parts {
            reader: self,
            places: keys_and_values.into_iter(),
            are_fields: false,
        })
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.place = name.to_owned();
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        let place = |index| match self.coverage.counts_fields {
            true => format!("{}.{index}", self.place),
            false => self.place.clone(),
        };
        self.parts((0..length).map(place).collect(), visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &str,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let places: Vec<_> = fields
            .iter()
            .map(|field| format!("{name}.{field}"))
            .collect();
        visitor.visit_seq(Parts {
            are_fields: self.coverage.counts_fields,
            reader: self,
            places: places.into_iter(),
        })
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
    /// Whether to note which of them are set.
    are_fields: bool,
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
        let before = self.reader.bytes;
        self.reader.place = place.clone();
        let value = seed.deserialize(&mut *self.reader)?;
        if self.are_fields {
            // In postcard, zero, false, none and an empty list are all bytes of zero.
            let taken = &before[..before.len() - self.reader.bytes.len()];
            let is_set = taken.iter().any(|&byte| byte != 0);
            self.reader.coverage.note(format!("{place}: set"), is_set);
        }
        Ok(Some(value))
    }
}

impl<'de> de::MapAccess<'de> for Parts<'_, '_> {
    type Error = Error;

    fn next_key_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Error> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, Error> {
        Ok(self.next_key_seed(seed)?.expect("each key has a value"))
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
