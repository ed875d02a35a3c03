//! Where two fights that should be the same first differ.

use std::fmt::{self, Write};

use hecs::Entity;

use super::gameplay;
use super::visit::{Leaf, Part, Visitor};
use crate::api::View;
use crate::base::handles::ObjectId;
use crate::base::time::Time;
use crate::sim::Reader;

/// The first value in which two fights differ. Get one from [`View::first_difference`].
///
/// It prints as `` `boss` (1v1): health.base is 400 here and 388 there ``.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// Whose value it is, in this fight's world, if it is anybody's and they are in this fight.
    pub entity: Option<Entity>,
    /// The name of that actor, projectile or zone's definition.
    pub name: Option<String>,
    /// Which value. The wording is for people, and may change.
    pub field: String,
    /// The value in this fight.
    pub here: String,
    /// The value in the other.
    pub there: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.name, self.entity) {
            (Some(name), Some(entity)) => write!(f, "`{name}` ({entity:?}): ")?,
            (Some(name), None) => write!(f, "`{name}`: ")?,
            _ => {}
        }
        write!(
            f,
            "{} is {} here and {} there",
            self.field, self.here, self.there
        )
    }
}

/// Every value of a fight, in order.
#[derive(Default)]
struct Listing(Vec<Leaf>);

impl Visitor for Listing {
    fn leaf(&mut self, leaf: Leaf) {
        self.0.push(leaf);
    }
}

/// Finds the way to the value that comes after `to_skip` others.
struct Locator {
    to_skip: Option<usize>,
    path: Vec<Part>,
    found: Vec<Part>,
}

impl Visitor for Locator {
    fn leaf(&mut self, _: Leaf) {
        if self.to_skip == Some(0) {
            self.found = self.path.clone();
        }
        self.to_skip = self.to_skip.and_then(|count| count.checked_sub(1));
    }

    fn enter(&mut self, part: Part) {
        self.path.push(part);
    }

    fn leave(&mut self) {
        self.path.pop();
    }
}

impl View<'_> {
    /// A value that makes this fight's [checksum](Self::checksum) differ from another's: the time,
    /// or else the first that is an entity's, or else the first.
    ///
    /// To compare with a peer, load its [save](crate::Combat::save) into a spare world.
    pub fn first_difference(&self, other: &View<'_>) -> Option<Difference> {
        let (here, there) = (self.reader(), other.reader());
        let [ours, theirs] = [here, there].map(|reader| {
            let mut listing = Listing::default();
            gameplay::visit(reader, &mut listing);
            listing.0
        });
        // Every list has its end marked, so the two go alike up to a value that differs.
        let index = ours
            .iter()
            .zip(&theirs)
            .position(|(ours, theirs)| ours.bits() != theirs.bits())?;
        let (ours, theirs) = (ours[index], theirs[index]);

        // What one side lacks is named by the other.
        let reader = if ours.is_absent() { there } else { here };
        let mut locator = Locator {
            to_skip: Some(index),
            path: Vec::new(),
            found: Vec::new(),
        };
        gameplay::visit(reader, &mut locator);
        let (owner, field) = spell(reader, &locator.found);
        let object = owner.and_then(|id| reader.state.objects.get(id));
        Some(Difference {
            entity: owner.and_then(|id| here.state.entity_of(id)),
            name: object.map(|object| reader.defs.templates.name(object.template).to_owned()),
            field,
            here: show(here, ours, theirs),
            there: show(there, theirs, ours),
        })
    }
}

/// Whose value lies at `path`, and what to call it.
fn spell(reader: Reader<'_>, path: &[Part]) -> (Option<ObjectId>, String) {
    let defs = reader.defs;
    let mut owner = None;
    let mut text = String::new();
    for part in path {
        let written = match *part {
            Part::Of(object) => {
                owner = Some(object);
                Ok(())
            }
            Part::Field(name) if text.is_empty() => write!(text, "{name}"),
            Part::Field(name) => write!(text, ".{name}"),
            Part::Item(index) => write!(text, "[{index}]"),
            Part::Attribute(attribute) => write!(text, "{}", defs.attributes.name(attribute)),
            Part::Effect(effect) => write!(text, "{}", defs.effects[effect].label),
            Part::Ability(ability) => write!(text, "ability `{}`", defs.abilities.name(ability)),
            Part::Steps(program) => write!(
                text,
                "{} {}",
                defs.program(program).label,
                defs.program(program).role
            ),
        };
        debug_assert!(written.is_ok(), "a string takes any text");
    }
    if text.is_empty() {
        text = "its record".to_owned();
    }
    (owner, text)
}

fn show(reader: Reader<'_>, leaf: Leaf, other: Leaf) -> String {
    match leaf {
        Leaf::None | Leaf::End => "absent".to_owned(),
        _ if other.is_absent() => "present".to_owned(),
        Leaf::Variant(_, name) => name.to_owned(),
        Leaf::Flag(flag) => flag.to_string(),
        Leaf::Whole(number) => number.to_string(),
        Leaf::Single(number) => number.to_string(),
        Leaf::Double(number) | Leaf::Total(number) => number.to_string(),
        Leaf::Time(Time::MAX) => "never".to_owned(),
        Leaf::Time(time) => format!("{} s", time.as_secs()),
        Leaf::Definition(index, name_of) => format!("`{}`", name_of(reader.defs, index)),
    }
}
