//! A fight, with all that is needed to take it up in another world or under other content.

use serde::{Deserialize, Serialize};

use super::manifest::Manifest;
use super::snapshot::departed;
use crate::base::handles::ObjectId;
use crate::base::ids::{AbilityId, AttributeId, TagId};
use crate::base::scene::{Pose, Up};
use crate::content::AttributeDef;
use crate::sim::{Eval, Reader};
use crate::state::{Object, State};

#[derive(Serialize, Deserialize)]
pub(super) struct Saved {
    pub manifest: Manifest,
    pub up: Up,
    pub state: State,
    /// One for each object, in slot order.
    pub notes: Vec<Note>,
}

/// What only the old world or the old content can say about an object.
#[derive(Serialize, Deserialize)]
pub(super) struct Note {
    pub id: ObjectId,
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
    pub fn of(reader: Reader<'_>) -> Self {
        let departed = departed(reader.world, reader.state);
        let note = |(id, object)| Note {
            has_departed: departed.contains(&id),
            ..note_stored(reader, id, object)
        };
        Self {
            manifest: Manifest::of(reader.defs),
            up: reader.up,
            state: reader.state.clone(),
            notes: reader.state.objects.iter().map(note).collect(),
        }
    }
}

pub(super) fn note_stored(reader: Reader<'_>, id: ObjectId, object: &Object) -> Note {
    let is_actor = reader.state.actor(id).is_some();
    let is_untouched = |&(attribute, def): &(AttributeId, &AttributeDef)| {
        let start = || {
            own_start(reader, id, attribute)
                .or(def.default)
                .unwrap_or(0.0)
        };
        is_actor && !def.is_pool && reader.state.attributes.get(id, attribute).base == start()
    };
    let counts = object
        .tags
        .iter()
        .flat_map(|(tag, count)| std::iter::repeat_n(tag, count as usize));
    Note {
        id,
        pose: reader.pose(id).filter(|_| is_actor),
        has_departed: false,
        tags: counts.collect(),
        untouched: reader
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
pub(super) fn own_start(reader: Reader<'_>, id: ObjectId, attribute: AttributeId) -> Option<f64> {
    let object = reader.state.objects.get(id)?;
    let starts = &reader.defs.templates[object.template].actor()?.attributes;
    let eval = Eval {
        source: object.owner,
        ..reader.eval(id)
    };
    eval.number(&starts.iter().find(|start| start.0 == attribute)?.1)
}
