//! The content format as data: every definition, step, node, choice and function.
//!
//! The compiler takes field names, their order by position, types, bounds, defaults and its
//! "did you mean" lists from here. Everything can be reached from [`CONTENT_FILE`] by following
//! the fields' [`Kind`]s, which is how a tool finds out what may be written at a place.
//!
//! To add a field, declare it here, read it where its record is compiled, and give it a row in the
//! manual. [`macros`] has the syntax, and `docs/contributing.md` the recipe for a new step.
//! The tests in `tools::schema_tests` walk all of this, and fail if any of those parts is missing.

// Help lines and the kinds of names are for editors and tests: the compiler needs neither.
#![cfg_attr(not(all(test, feature = "cli")), allow(dead_code))]

mod abilities;
mod ability_steps;
mod ai;
mod casts;
mod declarations;
mod effects;
mod file;
mod functions;
mod height;
mod kinds;
pub(crate) mod macros;
mod queries;
mod renames;
pub(crate) mod reserved;
mod shown;
mod spawns;
mod steps;
mod targeting;
mod tasks;
mod words;

pub(crate) use abilities::*;
pub(crate) use ability_steps::*;
pub(crate) use ai::*;
pub(crate) use casts::*;
pub(crate) use declarations::*;
pub(crate) use effects::*;
pub(crate) use file::*;
pub(crate) use functions::*;
pub(crate) use height::*;
pub(crate) use kinds::*;
pub(crate) use queries::*;
pub(crate) use renames::*;
pub(crate) use shown::*;
pub(crate) use spawns::*;
pub(crate) use steps::*;
pub(crate) use targeting::*;
pub(crate) use tasks::*;
pub(crate) use words::*;

use super::registry::Role;

/// What stands in one pair of brackets: `(..)`, or one variant's `Name(..)`.
pub(crate) struct Record {
    /// A variant's name, or what messages call a plain record: "an effect".
    pub name: &'static str,
    pub help: &'static str,
    /// Records whose fields it has too. By position, theirs come first.
    pub shared: &'static [&'static Record],
    /// One with the name of a shared field replaces that, to give it another default.
    pub own: &'static [Field],
}

pub(crate) struct Field {
    pub name: &'static str,
    pub help: &'static str,
    pub kind: Kind,
    pub default: Omitted,
    /// Whether it may be given by position, in the order of declaration.
    pub is_positional: bool,
}

/// What leaving a field out means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Omitted {
    /// It is a mistake.
    Required,
    /// There is none, or the list is empty.
    Nothing,
    /// The same as writing this RON: a number, `true`, `false`, a bare word or text in quotes.
    Value(&'static str),
    /// Something that the compiler works out, in words for people.
    Described(&'static str),
}

/// The variants that may stand in one place, such as the steps.
pub(crate) struct Family {
    /// What one of them is called: "step".
    pub name: &'static str,
    /// Ends "expected ..". If it is empty, messages list the variants.
    pub expected: &'static str,
    /// Families whose variants belong to it too.
    pub includes: &'static [&'static Family],
    pub own: &'static [Record],
    /// What a game may register here, each with the fields that it takes beside its parameters.
    pub extensions: &'static [(Role, &'static Record)],
}

/// A family whose variants each stand for a value, such as `Refresh`.
pub(crate) struct Choices<T: 'static> {
    pub family: Family,
    /// One for each variant.
    pub values: &'static [T],
}

impl Record {
    /// Its fields, the shared ones first.
    pub fn fields(&self) -> Vec<&'static Field> {
        let mut fields: Vec<_> = self.shared.iter().flat_map(|part| part.fields()).collect();
        for own in self.own {
            match fields.iter_mut().find(|shared| shared.name == own.name) {
                Some(shared) => *shared = own,
                None => fields.push(own),
            }
        }
        fields
    }
}

impl Family {
    /// The built-in variants.
    pub fn variants(&self) -> Vec<&'static Record> {
        let included = self.includes.iter().flat_map(|family| family.variants());
        included.chain(self.own).collect()
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.variants().iter().map(|variant| variant.name).collect()
    }

    pub fn find(&self, name: &str) -> Option<&'static Record> {
        let own = self.own.iter().find(|variant| variant.name == name);
        own.or_else(|| self.includes.iter().find_map(|family| family.find(name)))
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }
}

impl<T: Copy> Choices<T> {
    pub fn value_of(&self, name: &str) -> Option<T> {
        let mut variants = self.family.own.iter();
        let index = variants.position(|variant| variant.name == name)?;
        Some(self.values[index])
    }
}
