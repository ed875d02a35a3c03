//! The readable form of characters, which was first written beside version 2 of the bytes.

use std::cell::RefCell;

use hecs_gas::persist::ExportedActor;
use serde::Deserialize;
use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, IntoDeserializer, Visitor};
use serde_json::{Error, Value};

use crate::choices::Coverage;
use crate::{CURRENT, arrive_and_play_on, folder, pin, samples};

/// The forms that a variable's value is written in.
const FORMS: [&str; 7] = [
    "null", "number", "flag", "actor", "point", "targets", "ability",
];

/// Reads JSON, and notes which fields of each struct it has.
#[derive(Clone, Copy)]
struct Reader<'a> {
    json: &'a Value,
    coverage: &'a RefCell<Coverage>,
}

impl<'de> Deserializer<'de> for Reader<'de> {
    type Error = Error;

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let reader = |json| Self { json, ..self };
        match self.json {
            Value::Array(items) => {
                visitor.visit_seq(SeqDeserializer::new(items.iter().map(reader)))
            }
            Value::Object(entries) => {
                let entries = entries.iter().map(|(key, json)| (&**key, reader(json)));
                visitor.visit_map(MapDeserializer::new(entries))
            }
            plain => plain.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.json {
            Value::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &str,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        for &field in fields {
            let json = self.json.get(field);
            let mut coverage = self.coverage.borrow_mut();
            coverage.note(format!("{name}.{field}"), json.is_some());
            if let ("variables" | "memory" | "blackboard", Some(Value::Object(values))) =
                (field, json)
            {
                values
                    .values()
                    .for_each(|value| note_form(&mut coverage, value));
            }
        }
        self.deserialize_any(visitor)
    }
}

impl<'de> IntoDeserializer<'de, Error> for Reader<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

fn note_form(coverage: &mut Coverage, value: &Value) {
    let found = match value {
        Value::Null => "null",
        Value::Number(_) => "number",
        Value::Bool(_) => "flag",
        Value::String(_) => "actor",
        Value::Array(_) => "point",
        Value::Object(entries) => entries.keys().next().unwrap(),
    };
    assert!(FORMS.contains(&found), "{found}");
    for form in FORMS {
        coverage.note(format!("a value: {form}"), form == found);
    }
}

#[test]
fn the_records_have_every_field_and_every_form_of_value() {
    let coverage = RefCell::new(Coverage::default());
    for (_, file) in (2..=CURRENT).flat_map(|version| samples(version, "json")) {
        let json = &serde_json::from_slice(&file).unwrap();
        let coverage = &coverage;
        ExportedActor::deserialize(Reader { json, coverage }).unwrap();
    }
    coverage.borrow().assert_complete(&[]);
}

#[test]
fn every_record_plays_on_as_it_did() {
    let mut differences = Vec::new();
    for version in 2..=CURRENT {
        for (name, file) in samples(version, "json") {
            let path = folder(version).join(format!("{name}.txt"));
            differences.extend(pin::compare(&path, &arrive_and_play_on(&name, &file)).err());
        }
    }
    assert!(differences.is_empty(), "\n{}", differences.join("\n"));
}
