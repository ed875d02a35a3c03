//! Where two fights that should be the same first differ.

use std::fmt::{self, Write};

use hecs::Entity;

use super::checksum;
use super::manifest::Manifest;
use super::walk::{Leaf, Part, Visitor, walk};
use crate::api::View;
use crate::base::handles::ObjectId;
use crate::base::ids::*;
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

/// A value and the way to it. The end of a list has no value.
#[derive(Clone)]
struct Entry {
    path: Vec<Part>,
    leaf: Option<Leaf>,
}

#[derive(Default)]
struct Listing {
    path: Vec<Part>,
    entries: Vec<Entry>,
}

impl Visitor for Listing {
    fn leaf(&mut self, leaf: Leaf) {
        self.entries.push(Entry {
            path: self.path.clone(),
            leaf: Some(leaf),
        });
    }

    fn enter(&mut self, part: Part) {
        self.path.push(part);
    }

    fn leave(&mut self) {
        self.path.pop();
    }

    fn end_list(&mut self, _: usize) {
        self.entries.push(Entry {
            path: self.path.clone(),
            leaf: None,
        });
    }
}

/// The parts of the state that say most about a difference come first. The rest, such as the
/// generator and the deadlines, differ whenever anything does.
const TELLING: [&str; 7] = [
    "now",
    "attributes",
    "pose",
    "effects",
    "grants",
    "runs",
    "objects",
];

/// The entries of each field of the state, and of the poses.
fn sections(reader: &Reader<'_>) -> Vec<Vec<Entry>> {
    let mut listing = Listing::default();
    walk(reader.state, &mut listing);
    listing.enter(Part::Field("pose"));
    walk(
        &checksum::actor_poses(*reader).collect::<Vec<_>>(),
        &mut listing,
    );
    let sections = listing
        .entries
        .chunk_by(|a, b| a.path.first() == b.path.first());
    let mut sections: Vec<Vec<Entry>> = sections.map(<[Entry]>::to_vec).collect();
    let rank = |section: &Vec<Entry>| {
        TELLING
            .iter()
            .position(|&name| section[0].path.first() == Some(&Part::Field(name)))
    };
    sections.sort_by_key(|section| rank(section).unwrap_or(TELLING.len()));
    sections
}

impl View<'_> {
    /// A value that makes this fight's [checksum](Self::checksum) differ from another's: the time,
    /// or else the first that is an entity's, or else the first.
    ///
    /// To compare with a peer, load its [save](crate::Combat::save) into a spare world.
    pub fn first_difference(&self, other: &View<'_>) -> Option<Difference> {
        let (here, there) = (self.reader(), other.reader());
        let differ = |(a, b): &(Entry, Entry)| a.leaf.map(Leaf::bits) != b.leaf.map(Leaf::bits);
        (sections(&here).into_iter().zip(sections(&there)))
            .filter_map(|(ours, theirs)| ours.into_iter().zip(theirs).find(differ))
            .map(|(ours, theirs)| describe((&here, &ours), (&there, &theirs)))
            .min_by_key(|difference| difference.name.is_none() && difference.field != "now")
    }
}

fn describe(
    (here, ours): (&Reader<'_>, &Entry),
    (there, theirs): (&Reader<'_>, &Entry),
) -> Difference {
    // What one side lacks is named by the other.
    let is_ours =
        ours.leaf.is_some() && (theirs.leaf.is_none() || locate(here, &ours.path).0.is_some());
    let (reader, entry) = if is_ours {
        (here, ours)
    } else {
        (there, theirs)
    };
    let (id, field) = locate(reader, &entry.path);
    let object = id.and_then(|id| reader.state.objects.get(id));
    Difference {
        entity: id.and_then(|id| here.state.entity_of(id)),
        name: object.map(|it| reader.defs.templates.name(it.template).to_owned()),
        field,
        here: show(here, ours, theirs.leaf.is_none()),
        there: show(there, theirs, ours.leaf.is_none()),
    }
}

/// Whose value lies at `path`, and what to call it.
fn locate(reader: &Reader<'_>, path: &[Part]) -> (Option<ObjectId>, String) {
    use Part::{Field, Item};
    let (state, defs) = (reader.state, reader.defs);
    let found = || match *path {
        [Field("pose"), Item(slot), ref rest @ ..] => {
            Some((state.objects.handle_at(slot)?, "pose".to_owned(), rest))
        }
        [
            Field("attributes"),
            Field("cells"),
            Item(cell),
            ref rest @ ..,
        ] => {
            let width = state.attributes.width;
            let name = defs
                .attributes
                .name(AttributeId::from_index(cell.checked_rem(width)?));
            Some((
                state.objects.handle_at(cell / width)?,
                name.to_owned(),
                rest,
            ))
        }
        [Field(table), Field("slots"), Item(slot), ref rest @ ..] => {
            let (owner, name) = match table {
                "objects" => (state.objects.handle_at(slot)?, String::new()),
                "effects" => {
                    let effect = state.effects.get(state.effects.handle_at(slot)?)?;
                    (effect.target, defs.effects[effect.def].label.to_string())
                }
                "grants" => {
                    let grant = state.grants.get(state.grants.handle_at(slot)?)?;
                    (
                        grant.owner,
                        format!("ability `{}`", defs.abilities.name(grant.ability)),
                    )
                }
                "runs" => {
                    let run = state.runs.get(state.runs.handle_at(slot)?)?;
                    let program = defs.program(run.program);
                    (run.me, format!("{} {}", program.label, program.role))
                }
                _ => return None,
            };
            // A slot is a handle and a record.
            Some((owner, name, rest.get(1..).unwrap_or_default()))
        }
        _ => None,
    };
    match found() {
        Some((id, name, rest)) => (Some(id), spell(name, rest)),
        None => (None, spell(String::new(), path)),
    }
}

pub(super) fn spell(mut text: String, path: &[Part]) -> String {
    for part in path {
        _ = match part {
            Part::Field(name) if text.is_empty() => write!(text, "{name}"),
            Part::Field(name) => write!(text, ".{name}"),
            Part::Item(index) => write!(text, "[{index}]"),
            Part::Inside(_) => Ok(()),
        };
    }
    if text.is_empty() {
        "its record".to_owned()
    } else {
        text
    }
}

fn show(reader: &Reader<'_>, entry: &Entry, other_is_absent: bool) -> String {
    match (entry.leaf, entry.path.last()) {
        (None, _) => "absent".to_owned(),
        _ if other_is_absent => "present".to_owned(),
        (Some(Leaf::Variant(_, "Some")), _) => "present".to_owned(),
        (Some(Leaf::Variant(_, "None")), _) => "absent".to_owned(),
        (Some(Leaf::Variant(_, name)), _) => name.to_owned(),
        (Some(Leaf::Bool(flag)), _) => flag.to_string(),
        (Some(Leaf::Single(number)), _) => number.to_string(),
        (Some(Leaf::Double(number)), _) => number.to_string(),
        (Some(Leaf::Whole(u64::MAX)), Some(Part::Inside("Time"))) => "never".to_owned(),
        (Some(Leaf::Whole(flicks)), Some(Part::Inside("Time"))) => {
            format!("{} s", Time::from_flicks(flicks).as_secs())
        }
        (Some(Leaf::Whole(index)), Some(Part::Inside(kind))) => {
            let manifest = Manifest::of(reader.defs);
            let entry = manifest
                .table(kind)
                .and_then(|table| table.get(index as usize));
            entry.map_or_else(|| index.to_string(), |entry| format!("`{}`", entry.name))
        }
        (Some(Leaf::Whole(number)), _) => number.to_string(),
    }
}
