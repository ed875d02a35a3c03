//! The parts of the state that follow from the rest, and so are not saved.

use smallvec::SmallVec;

use crate::content::{Defs, Step, Task, Topic};
use crate::handles::{EffectHandle, Handle, RunHandle, ThingId};
use crate::state::{
    Form, GrantStatus, Held, Index, Life, Listener, Listening, NodeState, Run, State, Status, Thing,
};
use crate::tags::Tags;

/// What a thing's derived fields hold between steps.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Derived {
    pub tags: Tags,
    pub listeners: Vec<Listener>,
    pub guards: SmallVec<[EffectHandle; 2]>,
}

impl Derived {
    /// What they should be.
    pub fn of(defs: &Defs, state: &State, thing: &Thing) -> Self {
        let mut derived = Self::default();
        if thing.life == Life::Gone {
            return derived;
        }
        let template = &defs.templates[thing.template];
        let dead = (thing.life == Life::Dead).then_some(&defs.builtin.dead);
        for &tag in template.tags.iter().chain(&thing.loose_tags).chain(dead) {
            derived.tags.add(&defs.tag_tree, tag);
        }
        for (index, trigger) in (0..).zip(&template.triggers) {
            derived.listen(Listening::TemplateTrigger(index), trigger.topic);
        }
        derived.add_effects(defs, state, thing);
        derived.add_grants(defs, state, thing);
        for &handle in &thing.runs {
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
    pub fn held_by(thing: &Thing) -> Self {
        Self {
            tags: thing.tags.clone(),
            listeners: thing.listeners.clone(),
            guards: thing.guards.clone(),
        }
    }

    fn listen(&mut self, who: Listening, topic: Topic) {
        self.listeners.push(Listener { who, topic });
    }

    fn add_effects(&mut self, defs: &Defs, state: &State, thing: &Thing) {
        for &handle in &thing.effects {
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
                self.listen(Listening::EffectTrigger(handle, index), trigger.topic);
            }
            self.guards.extend(def.is_guard().then_some(handle));
        }
    }

    fn add_grants(&mut self, defs: &Defs, state: &State, thing: &Thing) {
        for &handle in &thing.grants {
            let Some(grant) = state
                .grants
                .get(handle)
                .filter(|it| it.status == GrantStatus::Active)
            else {
                continue;
            };
            let def = &defs.abilities[grant.ability];
            for &topic in &def.activated_by {
                self.listen(Listening::Activation(handle), topic);
            }
            for (index, trigger) in (0..).zip(&def.triggers) {
                self.listen(Listening::GrantTrigger(handle, index), trigger.topic);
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
            let NodeState::Listening(topic) = active.state else {
                continue;
            };
            let who = Listening::Step(handle, active.token);
            self.listen(who, topic);
            let step = &defs.program(run.program).node(active.node).step;
            if matches!(step, Step::Task(Task::Aim(aim)) if aim.by_user) {
                self.listen(who, Topic::Confirm);
            }
        }
    }
}

/// Fills in every derived field but the index by entity, which embodying a thing fills in.
pub(super) fn rebuild(defs: &Defs, state: &mut State) {
    let all: Vec<(ThingId, Derived)> = (state.things.iter())
        .map(|(id, thing)| (id, Derived::of(defs, state, thing)))
        .collect();
    let mut index = Index {
        by_entity: std::mem::take(&mut state.index.by_entity),
        ..Index::default()
    };
    for (id, derived) in all {
        let Some(thing) = state.things.get_mut(id) else {
            continue;
        };
        (thing.tags, thing.listeners, thing.guards) =
            (derived.tags, derived.listeners, derived.guards);
        let is_present = thing.life != Life::Gone;
        index.present += u32::from(is_present);
        index.moving.set(id.slot(), thing.is_in_motion());
        index
            .zones
            .set(id.slot(), is_present && matches!(thing.form, Form::Zone(_)));
        let catches = defs.templates[thing.template].catches_projectiles();
        index.catchers.set(id.slot(), is_present && catches);
    }
    state.index = index;
    state.refresh_glances();
}
