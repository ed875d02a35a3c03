//! A fight, with all that is needed to take it up in another world or under other content.

use serde::{Deserialize, Serialize};

use super::manifest::Manifest;
use super::snapshot::departed;
use crate::content::AttributeDef;
use crate::handles::ThingId;
use crate::ids::{AbilityId, AttributeId, TagId};
use crate::scene::{Pose, Up};
use crate::sim::{Eval, Look};
use crate::state::{State, Thing};

#[derive(Serialize, Deserialize)]
pub(super) struct Saved {
    pub manifest: Manifest,
    pub up: Up,
    pub state: State,
    /// One for each thing, in slot order.
    pub notes: Vec<Note>,
}

/// What only the old world or the old content can say about a thing.
#[derive(Serialize, Deserialize)]
pub(super) struct Note {
    pub id: ThingId,
    /// An actor's, in the scene.
    pub pose: Option<Pose>,
    /// Whether the game has despawned it, and the fight has yet to notice.
    pub has_departed: bool,
    /// Once for each count.
    pub tags: Vec<TagId>,
    /// The attributes whose bases are still what its definition starts them at.
    pub untouched: Vec<AttributeId>,
    /// An exported actor's abilities that were running.
    pub running: Vec<AbilityId>,
}

impl Saved {
    pub fn of(look: Look<'_>) -> Self {
        let departed = departed(look.world, look.state);
        let note = |(id, thing)| Note {
            has_departed: departed.contains(&id),
            ..look.note(id, thing)
        };
        Self {
            manifest: Manifest::of(look.defs),
            up: look.up,
            state: look.state.clone(),
            notes: look.state.things.iter().map(note).collect(),
        }
    }
}

impl Look<'_> {
    pub(super) fn note(&self, id: ThingId, thing: &Thing) -> Note {
        let is_actor = self.state.actor(id).is_some();
        let is_untouched = |&(attribute, def): &(AttributeId, &AttributeDef)| {
            let start = || self.own_start(id, attribute).or(def.default).unwrap_or(0.0);
            is_actor && !def.is_pool && self.state.attributes.get(id, attribute).base == start()
        };
        let counts = thing
            .tags
            .iter()
            .flat_map(|(tag, count)| std::iter::repeat_n(tag, count as usize));
        Note {
            id,
            pose: self.pose(id).filter(|_| is_actor),
            has_departed: false,
            tags: counts.collect(),
            untouched: self
                .defs
                .attributes
                .iter()
                .filter(is_untouched)
                .map(|(attribute, _)| attribute)
                .collect(),
            running: Vec::new(),
        }
    }

    /// The base that an actor's own definition would start an attribute at now.
    pub(super) fn own_start(&self, id: ThingId, attribute: AttributeId) -> Option<f64> {
        let thing = self.state.things.get(id)?;
        let starts = &self.defs.templates[thing.template].actor()?.attributes;
        let eval = Eval {
            source: thing.owner,
            ..self.at(id)
        };
        eval.number(&starts.iter().find(|start| start.0 == attribute)?.1)
    }
}
