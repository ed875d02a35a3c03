//! The parts of the state that follow from the rest, and so are not saved.

use smallvec::SmallVec;

use crate::base::handles::{Handle, ObjectId, RunHandle};
use crate::base::tags::Tags;
use crate::content::{Defs, Step, Task, Topic};
use crate::state::{
    GrantStatus, Guard, Held, Index, Life, Listener, ListenerOwner, NodeState, Object, ObjectKind,
    Paced, Run, SpaceIndex, State, Status,
};

/// What an object's derived fields hold between steps.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Derived {
    pub tags: Tags,
    pub listeners: Vec<Listener>,
    pub guards: SmallVec<[Guard; 2]>,
}

impl Derived {
    /// What they should be.
    pub fn of(defs: &Defs, state: &State, object: &Object) -> Self {
        let mut derived = Self::default();
        if object.life == Life::Despawned {
            return derived;
        }
        let template = &defs.templates[object.template];
        let dead = (object.life == Life::Dead).then_some(&defs.builtin.dead);
        for &tag in template.tags.iter().chain(&object.loose_tags).chain(dead) {
            derived.tags.add(&defs.tag_tree, tag);
        }
        for (index, trigger) in (0..).zip(&template.triggers) {
            derived.listen(ListenerOwner::TemplateTrigger(index), trigger.topic);
        }
        derived.add_effects(defs, state, object);
        derived.add_grants(defs, state, object);
        for &handle in &object.runs {
            if let Some(run) = state.runs.get(handle) {
                derived.add_run(defs, handle, run);
            }
        }
        derived.listeners.sort_unstable();
        derived.listeners.dedup();
        derived.guards.sort_unstable();
        derived
    }

    /// What they are.
    #[cfg(feature = "testkit")]
    pub fn held_by(object: &Object) -> Self {
        Self {
            tags: object.tags.clone(),
            listeners: object.listeners.clone(),
            guards: object.guards.clone(),
        }
    }

    /// Works them out for one object, and gives them to it.
    pub fn fill_in(defs: &Defs, state: &mut State, id: ObjectId) {
        let derived = state
            .objects
            .get(id)
            .map(|object| Self::of(defs, state, object));
        let (Some(derived), Some(object)) = (derived, state.objects.get_mut(id)) else {
            debug_assert!(false, "there is no such object");
            return;
        };
        object.tags = derived.tags;
        object.listeners = derived.listeners;
        object.guards = derived.guards;
    }

    fn listen(&mut self, who: ListenerOwner, topic: Topic) {
        self.listeners.push(Listener { who, topic });
    }

    fn add_effects(&mut self, defs: &Defs, state: &State, object: &Object) {
        for &handle in &object.effects {
            let Some(effect) = state
                .effects
                .get(handle)
                .filter(|effect| effect.status == Status::Active)
            else {
                continue;
            };
            let def = &defs.effects[effect.def];
            for &tag in &def.grants {
                self.tags.add(&defs.tag_tree, tag);
            }
            for (index, trigger) in (0..).zip(&def.triggers) {
                self.listen(ListenerOwner::EffectTrigger(handle, index), trigger.topic);
            }
            self.guards.extend(Guard::all_of(defs, handle, effect.def));
        }
    }

    fn add_grants(&mut self, defs: &Defs, state: &State, object: &Object) {
        for &handle in &object.grants {
            let Some(grant) = state
                .grants
                .get(handle)
                .filter(|grant| grant.status == GrantStatus::Active)
            else {
                continue;
            };
            let def = &defs.abilities[grant.ability];
            for &topic in &def.activated_by {
                self.listen(ListenerOwner::Activation(handle), topic);
            }
            for (index, trigger) in (0..).zip(&def.triggers) {
                self.listen(ListenerOwner::GrantTrigger(handle, index), trigger.topic);
            }
        }
    }

    fn add_run(&mut self, defs: &Defs, handle: RunHandle, run: &Run) {
        for holding in &run.held {
            if let Held::Tag(tag) = holding.what {
                self.tags.add(&defs.tag_tree, tag);
            }
        }
        for open in &run.open_steps {
            let NodeState::Listening(topic) = open.state else {
                continue;
            };
            let who = ListenerOwner::Step(handle, open.token);
            self.listen(who, topic);
            let step = &defs.program(run.program).node(open.node).step;
            if matches!(step, Step::Task(Task::Aim(aim)) if aim.by_user) {
                self.listen(who, Topic::Confirm);
            }
        }
    }
}

/// Fills in the derived fields of state that has none. The index by entity is left empty, to be
/// filled in as each object gets its components.
pub(super) fn rebuild(defs: &Defs, state: &mut State) {
    let mut ids: Vec<ObjectId> = state.objects.iter().map(|(id, _)| id).collect();
    ids.sort_unstable();
    let mut index = Index {
        may_have_clocks: defs.has_rates(),
        ..Index::default()
    };
    for id in ids {
        Derived::fill_in(defs, state, id);
        let Some(object) = state
            .objects
            .get_mut(id)
            .filter(|object| object.life != Life::Despawned)
        else {
            continue;
        };
        let has_montage =
            |&run: &RunHandle| state.runs.get(run).is_some_and(|run| run.montage.is_some());
        object.montage = object.runs.iter().copied().find(has_montage);
        // An effect that was left out leaves its clocks behind.
        object.clocks.retain(|(paced, _)| match paced {
            Paced::Actor(_) => true,
            Paced::Duration(effect) | Paced::Period(effect) => object.effects.contains(effect),
        });
        index.may_have_clocks |= !object.clocks.is_empty();
        index.present += 1;
        index.moving.set(id.slot(), object.is_in_motion());
        index
            .zones
            .set(id.slot(), matches!(object.kind, ObjectKind::Zone(_)));
        index.catchers.set(
            id.slot(),
            defs.templates[object.template].catches_projectiles(),
        );
        let owner = object.owner;
        if let Some(owner) = owner.and_then(|owner| state.objects.get_mut(owner)) {
            owner.spawns.push(id);
        }
    }
    index.space = SpaceIndex::of(defs, state);
    state.index = index;
    state.refresh_headers();
}
