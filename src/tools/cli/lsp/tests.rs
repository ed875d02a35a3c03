//! The server knows every kind of name that the schema has.

use std::collections::HashSet;

use super::sites::alternatives;
use super::spaces;
use crate::content::schema::{FUNCTIONS, Kind, Record, Takes};
use crate::tools::scenario::read::schema::SCENARIO;

fn check_kind(kind: Kind, seen: &mut HashSet<*const Record>) {
    for kind in alternatives(kind) {
        let records = match kind {
            Kind::Name(names) => {
                assert!(
                    !spaces::of(names).is_empty(),
                    "`spaces::of` must say where {names:?} is defined"
                );
                continue;
            }
            Kind::Fields(record) => vec![record],
            Kind::OneOf(family) => family.variants(),
            Kind::Map(key, value) => {
                [key, value]
                    .into_iter()
                    .for_each(|&kind| check_kind(kind, seen));
                continue;
            }
            Kind::Tuple(kinds) => {
                kinds.iter().for_each(|&kind| check_kind(kind, seen));
                continue;
            }
            _ => continue,
        };
        for record in records {
            if seen.insert(record) {
                record
                    .fields()
                    .iter()
                    .for_each(|field| check_kind(field.kind, seen));
            }
        }
    }
}

#[test]
fn each_kind_of_name_has_a_space() {
    let mut seen = HashSet::new();
    check_kind(Kind::Fields(&SCENARIO), &mut seen);
    assert!(
        seen.len() > 200,
        "the walk found only {} records",
        seen.len()
    );
    for parameter in FUNCTIONS.iter().flat_map(|function| function.parameters) {
        if let Takes::Name(kind) = parameter.takes {
            assert!(
                !spaces::of_argument(kind).is_empty(),
                "`spaces::of_argument` must say where {kind:?} is defined"
            );
        }
    }
}
