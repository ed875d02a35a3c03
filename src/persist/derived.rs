//! The parts of the state that follow from the rest, and so are not saved.

use smallvec::SmallVec;

use crate::base::handles::{EffectHandle, Handle, ObjectId, RunHandle};
use crate::base::tags::Tags;
use crate::content::{Defs, Step, Task, Topic};
use crate::state::{
    GrantStatus, Held, Index, Life, Listener, ListenerOwner, NodeState, Object, ObjectKind, Run,
    State, Status,
};

/// What an object's derived fields hold between steps.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Derived {
    pub tags: Tags,
    pub listeners: Vec<Listener>,
    pub guards: SmallVec<[EffectHandle; 2]>,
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

    fn listen(&mut self, who: ListenerOwner, topic: Topic) {
        self.listeners.push(Listener { who, topic });
    }

    fn add_effects(&mut self, defs: &Defs, state: &State, object: &Object) {
        for &handle in &object.effects {
            let Some(effect) = state
                .effects
                .get(handle)
                .filter(|it| it.status == Status::Active)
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
            self.guards.extend(def.is_guard().then_some(handle));
        }
    }

    fn add_grants(&mut self, defs: &Defs, state: &State, object: &Object) {
        for &handle in &object.grants {
            let Some(grant) = state
                .grants
                .get(handle)
                .filter(|it| it.status == GrantStatus::Active)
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
        for active in &run.active {
            let NodeState::Awaiting(topic) = active.state else {
                continue;
            };
            let who = ListenerOwner::Step(handle, active.token);
            self.listen(who, topic);
            let step = &defs.program(run.program).node(active.node).step;
            if matches!(step, Step::Task(Task::Aim(aim)) if aim.by_user) {
                self.listen(who, Topic::Confirm);
            }
        }
    }
}

/// Fills in every derived field but the index by entity, which embodying an object fills in.
pub(super) fn rebuild(defs: &Defs, state: &mut State) {
    let all: Vec<(ObjectId, Derived)> = (state.objects.iter())
        .map(|(id, object)| (id, Derived::of(defs, state, object)))
        .collect();
    let mut index = Index {
        by_entity: std::mem::take(&mut state.index.by_entity),
        ..Index::default()
    };
    for (id, derived) in all {
        let Some(object) = state.objects.get_mut(id) else {
            continue;
        };
        (object.tags, object.listeners, object.guards) =
            (derived.tags, derived.listeners, derived.guards);
        let is_present = object.life != Life::Despawned;
        index.present += u32::from(is_present);
        index.moving.set(id.slot(), object.is_in_motion());
        index.zones.set(
            id.slot(),
            is_present && matches!(object.form, ObjectKind::Zone(_)),
        );
        let catches = defs.templates[object.template].catches_projectiles();
        index.catchers.set(id.slot(), is_present && catches);
    }
    state.index = index;
    state.refresh_headers();
}
