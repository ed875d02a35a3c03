//! Perception: sight, hearing and the sense of damage, and the memory that they share.
//!
//! Each sense writes to an actor's [`Senses`], sends a gameplay event, and then tells its tree.

mod hearing;
mod memory;
mod sight;
mod visibility;

pub(crate) use hearing::make_noise;
pub(super) use hearing::sense_damage;
pub(super) use memory::forget_expired;
pub(super) use sight::update_sight;

use glam::Vec3;

use super::{senses_def, tree};
use crate::base::handles::ObjectId;
use crate::base::ids::TagId;
use crate::base::target_data::Target;
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::sim::{Change, Reader, Sim};
use crate::state::{Payload, Perception, Senses, TreeMessage};

/// Whether `other` was in sight at the last look.
pub(crate) fn sees(reader: Reader<'_>, actor: ObjectId, other: ObjectId) -> bool {
    let senses = reader.state.ai.senses.get(actor);
    senses.is_some_and(|senses| senses.sees(other))
}

/// The living actors that `actor` sees or remembers, oldest first.
pub(crate) fn known_to<'a>(
    reader: Reader<'a>,
    actor: ObjectId,
) -> impl Iterator<Item = &'a Perception> {
    let senses = reader.state.ai.senses.get(actor);
    let known = senses.map_or(&[][..], |senses| &senses.known);
    known
        .iter()
        .filter(move |known| reader.state.is_alive(known.object))
}

/// Gives an actor the senses of its template, and leaves alone any that it has.
pub(super) fn start_senses(sim: &mut Sim<'_>, actor: ObjectId) {
    let Some(def) = senses_def(sim, actor) else {
        return;
    };
    let idle = Senses {
        known: Vec::new(),
        next_look: Time::MAX,
        next_forgetting: Time::MAX,
    };
    sim.state.ai.senses.add(actor, idle);
    if let Some(sight) = &def.sight
        && sim.state.ai.senses[actor].next_look == Time::MAX
    {
        sight::schedule_first_look(sim, actor, sight);
    }
}

pub(super) fn stop_senses(sim: &mut Sim<'_>, actor: ObjectId) {
    if sim.state.ai.senses.get(actor).is_some() {
        sim.state.ai.senses.remove(actor);
        sim.notify_watchers(actor, Change::SENSES);
    }
}

/// What a sense reports, as in Unreal.
#[derive(Clone, Copy)]
struct Stimulus {
    /// The gameplay event, such as `Sense.Heard`.
    tag: TagId,
    source: Option<ObjectId>,
    position: Option<Vec3>,
    /// A noise's loudness, or the damage.
    magnitude: f64,
}

impl Stimulus {
    /// Someone has been seen, lost or forgotten.
    fn about(known: &Perception, tag: TagId) -> Self {
        Self {
            tag,
            source: Some(known.object),
            position: known.position,
            magnitude: 0.0,
        }
    }
}

/// Sends a sense's event. Its one target is both the source and where that was last sensed.
fn report(sim: &mut Sim<'_>, actor: ObjectId, stimulus: Stimulus) {
    let source = stimulus.source;
    let targets = match (source, stimulus.position) {
        (Some(_), Some(point)) => {
            let here = sim.reader().position(actor);
            let offset = here.map_or(Vec3::ZERO, |here| here - point);
            let hit = Target::hit(source, offset.length(), point, offset.normalize_or_zero());
            Value::List(sim.scratch.found.share([hit]))
        }
        (Some(_), None) => source.into(),
        (None, position) => position.into(),
    };
    let event = Payload {
        instigator: source,
        target: source,
        magnitude: stimulus.magnitude,
        targets,
        ..Payload::default()
    };
    sim.send(actor, stimulus.tag, event);
}

/// Tells live conditions and the actor's tree that it has found, lost or forgotten someone.
fn announce_change(sim: &mut Sim<'_>, actor: ObjectId) {
    sim.notify_watchers(actor, Change::SENSES);
    tree::send_message(sim, actor, TreeMessage::Sensed);
}
