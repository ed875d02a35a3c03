//! Sets resolved state going under its content: the rules release what was left out, and work
//! everything out again under the new numbers. A load, a reload and an import all end here.

mod attributes;
mod charms;
mod retune;

use hecs::Entity;

pub(super) use self::attributes::{bounding_attributes, recompute_attributes};
pub(super) use self::retune::{retune_effect, retune_object};
use super::Ended;
use crate::base::events::{DespawnReason, EndReason, EventKind, MoveFailure};
use crate::base::handles::{EffectHandle, GrantHandle, ObjectId, RunHandle};
use crate::base::ids::{AbilityId, AttributeId, EffectId, TagId, TemplateId};
use crate::base::scene::Pose;
use crate::content::expr::Value;
use crate::content::{Step, Task};
use crate::drivers::{ai, dispatch, step_loop, steps};
use crate::rules::{abilities, movement};
use crate::sim::{EvalOwner, Sim, Work};
use crate::state::{Held, Mover, Watcher};

/// What resolving a stored fight leaves for the rules to do.
#[derive(Default)]
pub(super) struct Migration {
    /// Whether the content is another than the fight was stored under.
    pub is_patch: bool,
    /// Whether it was stored when a charm turned only the actor that it was on, and only once.
    pub has_old_charms: bool,
    /// The objects that go on, oldest first.
    pub survivors: Vec<Survivor>,
    /// Those that do not, oldest first.
    pub removed: Vec<Removed>,
    /// Each with whose it was, if anybody's. No entity is filled in.
    pub ended: Vec<(Option<ObjectId>, Ended)>,
    pub events: Vec<(ObjectId, EventKind)>,
    /// What was held by something that was left out, and by whom.
    pub released: Vec<(ObjectId, Held)>,
    pub moves: Vec<(ObjectId, Mover)>,
    /// Activations that were emptied, and have only to end.
    pub activations: Vec<RunHandle>,
    /// Given by effects that were left out.
    pub revoked: Vec<GrantHandle>,
    /// Effects that were left out, and are still defined.
    pub reshaped: Vec<(ObjectId, EffectId)>,
    /// Whoever has new variables, with the values of the old ones.
    pub variables: Vec<(EvalOwner, Vec<(u16, Value)>)>,
}

/// What only the old world or the old content could say about an object.
pub(super) struct Survivor {
    pub id: ObjectId,
    /// An actor's, in the scene.
    pub pose: Option<Pose>,
    /// Whether the game has despawned it, and the fight has yet to notice.
    pub has_departed: bool,
    /// Those that it owned, once for each count.
    pub tags: Vec<TagId>,
    /// Both are sorted.
    pub new_attributes: Vec<AttributeId>,
    pub untouched_attributes: Vec<AttributeId>,
    pub kit: Option<Kit>,
}

/// What an actor's old definition gave it.
pub(super) struct Kit {
    pub abilities: Vec<AbilityId>,
    pub effects: Vec<EffectId>,
    pub radius: f32,
    pub height: f32,
}

pub(super) struct Removed {
    pub id: ObjectId,
    /// None if it was never in this world.
    pub entity: Option<Entity>,
    pub is_attached: bool,
    /// Whether it was on a walk that the game asked for.
    pub had_order: bool,
    /// The definition that now has its name.
    pub template: Option<TemplateId>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Destination {
    Fight,
    /// Where an imported actor meets its new content. No tree starts, and no maximum moves.
    Lobby,
}

impl Migration {
    pub fn new(is_patch: bool) -> Self {
        Self {
            is_patch,
            ..Self::default()
        }
    }

    /// If not, the fight must go on bit for bit, so no rule may run.
    pub fn has_work(&self) -> bool {
        self.is_patch
            || !self.ended.is_empty()
            || !self.variables.is_empty()
            || self
                .survivors
                .iter()
                .any(|survivor| !survivor.new_attributes.is_empty())
    }

    /// Every object must have its entity and its body. Returns what was ended.
    pub fn finish(mut self, sim: &mut Sim<'_>, destination: Destination) -> Vec<Ended> {
        let (has_work, has_old_charms) = (self.has_work(), self.has_old_charms);
        let ended = std::mem::take(&mut self.ended)
            .into_iter()
            .map(|(id, ended)| {
                let entity = id.and_then(|id| {
                    match self.removed.binary_search_by_key(&id, |removed| removed.id) {
                        Ok(index) => self.removed[index].entity,
                        Err(_) => sim.state.entity_of(id),
                    }
                });
                Ended { entity, ..ended }
            });
        let ended = ended.collect();
        for removed in &self.removed {
            announce_removal(sim, removed);
        }
        if has_work {
            self.apply(sim, destination);
            ai::recheck_all(sim);
            dispatch::finish_chain(sim);
            step_loop::scan_zones(sim);
            step_loop::finish_instant(sim);
        } else if destination == Destination::Fight {
            ai::migrate(sim);
        }
        dispatch::finish_chain(sim);
        if has_old_charms {
            charms::spread(sim);
        }
        ended
    }

    /// It leaves work in the queues.
    fn apply(mut self, sim: &mut Sim<'_>, destination: Destination) {
        let watchers = watchers_to_recheck(sim);
        let bases: Vec<_> = self
            .survivors
            .iter()
            .map(|survivor| attributes::start_attributes(sim, survivor))
            .collect();
        for (owner, given) in &self.variables {
            retune::start_new_variables(sim, *owner, given);
        }
        for (id, event) in self.events.drain(..) {
            sim.emit(Some(id), event);
        }
        for survivor in &self.survivors {
            retune::announce_tags(sim, survivor);
        }
        // Before any rule can wake an agent that has lost its tree.
        if destination == Destination::Fight {
            ai::migrate(sim);
        }
        self.release(sim);
        for (survivor, bases) in self.survivors.iter().zip(bases) {
            let held = match destination {
                Destination::Fight => Vec::new(),
                Destination::Lobby => bounding_attributes(sim.defs, &survivor.new_attributes),
            };
            recompute_attributes(sim, survivor.id, &bases, &held);
        }
        let mut effects: Vec<EffectHandle> =
            sim.state.effects.iter().map(|(handle, _)| handle).collect();
        effects.sort_unstable();
        for effect in effects {
            retune_effect(sim, effect);
        }
        for survivor in &self.survivors {
            retune_object(sim, survivor.id);
            if let Some(kit) = &survivor.kit {
                retune::update_kit(sim, survivor.id, kit, &self.reshaped);
            }
        }
        for watcher in watchers {
            sim.recheck(watcher);
        }
    }

    /// Each of these may set off the end of a later one, so one that is already gone is passed over.
    fn release(&self, sim: &mut Sim<'_>) {
        for &(id, mover) in &self.moves {
            movement::stop(sim, id, mover);
            sim.enqueue(Work::ResumeWalk(id));
        }
        for &run in &self.activations {
            steps::end_run(sim, run, EndReason::Reloaded);
        }
        for &(id, held) in &self.released {
            steps::release_held(sim, id, held);
        }
        for &grant in &self.revoked {
            abilities::revoke(sim, grant, false);
        }
    }
}

fn announce_removal(sim: &mut Sim<'_>, removed: &Removed) {
    // No event can name an entity that never existed, or a template that no longer does.
    let Some(entity) = removed.entity else {
        return;
    };
    let walk_ended = removed.had_order.then_some(EventKind::MoveEnded {
        arrived: false,
        reason: Some(MoveFailure::Despawned),
    });
    let despawned = removed.template.map(|template| EventKind::Despawned {
        template,
        reason: DespawnReason::Reloaded,
        position: None,
    });
    for kind in walk_ended.into_iter().chain(despawned) {
        let key = sim.emit(Some(removed.id), kind);
        // The state no longer knows its entity. The event is missing if the game's queue is full.
        if let Some(event) = sim.out.events.last_mut().filter(|event| event.key == key) {
            event.actor = Some(entity);
        }
    }
}

/// Returns every live value, watched or not, since a constant may now be live. None is watched after it.
fn watchers_to_recheck(sim: &mut Sim<'_>) -> Vec<Watcher> {
    let watching = sim
        .state
        .objects
        .iter_mut()
        .flat_map(|(_, object)| object.watchers.drain(..));
    let mut watchers: Vec<Watcher> = watching.map(|(watcher, _)| watcher).collect();
    watchers.extend(
        sim.state
            .effects
            .iter()
            .map(|(effect, _)| Watcher::Effect(effect)),
    );
    for (handle, run) in sim.state.runs.iter() {
        let program = sim.defs.program(run.program);
        for open in &run.open_steps {
            if matches!(program.node(open.node).step, Step::Task(Task::Until(_))) {
                watchers.push(Watcher::Step(handle, open.token));
            }
        }
        watchers.extend(run.montage.as_ref().map(|_| Watcher::MontageRate(handle)));
    }
    watchers.sort_unstable();
    watchers.dedup();
    watchers
}
