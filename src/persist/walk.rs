//! Shows a visitor every value in the state, by way of serde, so that no field can be forgotten.

use std::fmt;

use serde::ser::{self, Serialize};

/// A value with no parts.
#[derive(Clone, Copy, Debug)]
pub(super) enum Leaf {
    Bool(bool),
    /// Signed numbers come as their bits.
    Whole(u64),
    Single(f32),
    Double(f64),
    /// Of an enum, or `None` and `Some`.
    Variant(u32, &'static str),
}

/// A step from a value to one of its parts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Part {
    Field(&'static str),
    Item(usize),
    /// Into the newtype of this name.
    Inside(&'static str),
}

#[allow(unused_variables)]
pub(super) trait Visitor {
    fn leaf(&mut self, leaf: Leaf);

    #[inline]
    fn enter(&mut self, part: Part) {}

    #[inline]
    fn leave(&mut self) {}

    /// A list whose length may vary begins.
    #[inline]
    fn begin_list(&mut self, len: usize) {}

    #[inline]
    fn end_list(&mut self, len: usize) {}
}

/// Visits all of `value` but what is `Unhashed`.
pub(super) fn walk(value: &impl Serialize, visitor: &mut impl Visitor) {
    // No type in the state fails to serialize.
    _ = value.serialize(Walker(visitor));
}

struct Walker<'a, V>(&'a mut V);

struct Parts<'a, V> {
    visitor: &'a mut V,
    count: usize,
}

impl<'a, V: Visitor> Walker<'a, V> {
    #[inline]
    fn leaf(self, leaf: Leaf) -> fmt::Result {
        self.0.leaf(leaf);
        Ok(())
    }

    #[inline]
    fn parts(self) -> Result<Parts<'a, V>, fmt::Error> {
        Ok(Parts {
            visitor: self.0,
            count: 0,
        })
    }

    #[inline]
    fn variant(self, index: u32, name: &'static str) -> Self {
        self.0.leaf(Leaf::Variant(index, name));
        self
    }
}

impl<V: Visitor> Parts<'_, V> {
    #[inline]
    fn part(&mut self, part: Part, value: &(impl Serialize + ?Sized)) -> fmt::Result {
        self.visitor.enter(part);
        value.serialize(Walker(&mut *self.visitor))?;
        self.visitor.leave();
        self.count += 1;
        Ok(())
    }
}

macro_rules! whole_numbers {
    ($($method:ident $type:ty,)*) => {$(
        #[inline]
        fn $method(self, number: $type) -> fmt::Result {
            self.leaf(Leaf::Whole(number as u64))
        }
    )*};
}

impl<'a, V: Visitor> ser::Serializer for Walker<'a, V> {
    type Ok = ();
    type Error = fmt::Error;
    type SerializeSeq = Parts<'a, V>;
    type SerializeTuple = Parts<'a, V>;
    type SerializeTupleStruct = Parts<'a, V>;
    type SerializeTupleVariant = Parts<'a, V>;
    type SerializeMap = Parts<'a, V>;
    type SerializeStruct = Parts<'a, V>;
    type SerializeStructVariant = Parts<'a, V>;

    whole_numbers! {
        serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64,
        serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64,
        serialize_char char,
    }

    #[inline]
    fn serialize_bool(self, flag: bool) -> fmt::Result {
        self.leaf(Leaf::Bool(flag))
    }

    #[inline]
    fn serialize_f32(self, number: f32) -> fmt::Result {
        self.leaf(Leaf::Single(number))
    }

    #[inline]
    fn serialize_f64(self, number: f64) -> fmt::Result {
        self.leaf(Leaf::Double(number))
    }

    fn serialize_str(self, text: &str) -> fmt::Result {
        self.serialize_bytes(text.as_bytes())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> fmt::Result {
        self.collect_seq(bytes)
    }

    #[inline]
    fn serialize_none(self) -> fmt::Result {
        self.leaf(Leaf::Variant(0, "None"))
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> fmt::Result {
        value.serialize(self.variant(1, "Some"))
    }

    fn serialize_unit(self) -> fmt::Result {
        Ok(())
    }

    fn serialize_unit_struct(self, _: &'static str) -> fmt::Result {
        Ok(())
    }

    #[inline]
    fn serialize_unit_variant(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
    ) -> fmt::Result {
        self.leaf(Leaf::Variant(index, name))
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> fmt::Result {
        if name == "Unhashed" {
            return Ok(());
        }
        self.parts()?.part(Part::Inside(name), value)
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
        value: &T,
    ) -> fmt::Result {
        value.serialize(self.variant(index, name))
    }

    #[inline]
    fn serialize_seq(self, len: Option<usize>) -> Result<Parts<'a, V>, fmt::Error> {
        self.0.begin_list(len.unwrap_or(0));
        self.parts()
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Parts<'a, V>, fmt::Error> {
        self.parts()
    }

    #[inline]
    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Parts<'a, V>, fmt::Error> {
        self.parts()
    }

    #[inline]
    fn serialize_tuple_variant(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Parts<'a, V>, fmt::Error> {
        self.variant(index, name).parts()
    }

    fn serialize_map(self, len: Option<usize>) -> Result<Parts<'a, V>, fmt::Error> {
        self.serialize_seq(len)
    }

    #[inline]
    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Parts<'a, V>, fmt::Error> {
        self.parts()
    }

    #[inline]
    fn serialize_struct_variant(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Parts<'a, V>, fmt::Error> {
        self.variant(index, name).parts()
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// Implements one of serde's traits for the parts of a value, each of whose methods takes the next item.
macro_rules! items {
    ($($trait:ident [$($method:ident)*] is_list: $is_list:literal,)*) => {$(
        impl<V: Visitor> ser::$trait for Parts<'_, V> {
            type Ok = ();
            type Error = fmt::Error;

            $(#[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> fmt::Result {
                self.part(Part::Item(self.count), value)
            })*

            #[inline]
            fn end(self) -> fmt::Result {
                if $is_list {
                    self.visitor.end_list(self.count);
                }
                Ok(())
            }
        }
    )*};
}

items! {
    SerializeSeq [serialize_element] is_list: true,
    SerializeMap [serialize_key serialize_value] is_list: true,
    SerializeTuple [serialize_element] is_list: false,
    SerializeTupleStruct [serialize_field] is_list: false,
    SerializeTupleVariant [serialize_field] is_list: false,
}

macro_rules! fields {
    ($($trait:ident),*) => {$(
        impl<V: Visitor> ser::$trait for Parts<'_, V> {
            type Ok = ();
            type Error = fmt::Error;

            #[inline]
            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> fmt::Result {
                self.part(Part::Field(name), value)
            }

            #[inline]
            fn end(self) -> fmt::Result {
                Ok(())
            }
        }
    )*};
}

fields!(SerializeStruct, SerializeStructVariant);
