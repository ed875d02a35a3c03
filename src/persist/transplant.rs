//! Copies an actor from one state to another with the same content and a clock of its own.

use std::collections::{BTreeMap, BTreeSet};

use hecs::Entity;
use smallvec::SmallVec;

use super::HandleMap;
use super::portable::COOLDOWN_VARIABLE;
use crate::base::handles::{EffectHandle, ObjectId};
use crate::base::scene::Pose;
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::content::{Defs, Pace, Variable};
use crate::state::{
    ActiveEffect, Cooldown, Grant, GrantStatus, Held, Life, Modifier, Motion, Object, ObjectKind,
    Origin, Paced, State, TallyKey,
};

struct Transplant<'a> {
    defs: &'a Defs,
    from: &'a State,
    /// The clock of the state that it is copied to.
    now: Time,
    /// Each object that has been copied, with its copy.
    copies: BTreeMap<ObjectId, ObjectId>,
}

pub(super) struct Transplanted {
    pub copy: ObjectId,
    /// They stand in for the others that it refers to, and are frozen as if those had left its fight.
    pub ghosts: Vec<ObjectId>,
    pub handles: HandleMap,
}

/// Neither the copy nor its ghosts have an entity, cues, deadlines or derived fields.
pub(super) fn transplant(
    defs: &Defs,
    from: &State,
    id: ObjectId,
    to: &mut State,
    home: Pose,
) -> Transplanted {
    let actor = &from.objects[id];
    let lent = lent_effects(from, id);
    let own = actor
        .effects
        .iter()
        .copied()
        .filter(|handle| !lent.contains(handle) && from.effects[*handle].status.is_on());
    let own: Vec<EffectHandle> = own.collect();

    let mut transplant = Transplant {
        defs,
        from,
        now: to.now,
        copies: BTreeMap::new(),
    };
    let others = transplant.others(id, &own).into_iter();
    let ghosts = others
        .map(|other| transplant.add_ghost(other, to))
        .collect();
    let copy = transplant.copy_attributes(id, to, home);

    let effects = own
        .into_iter()
        .map(|handle| (handle, to.effects.insert(transplant.effect(handle, copy))));
    let effects: BTreeMap<EffectHandle, EffectHandle> = effects.collect();
    let mut grants = BTreeMap::new();
    for &handle in &actor.grants {
        if let Some(grant) = transplant.grant(&from.grants[handle], copy, &effects) {
            grants.insert(handle, to.grants.insert(grant));
        }
    }
    to.objects[copy] = Object {
        grants: grants.values().copied().collect(),
        ..transplant.actor(id, home, &effects)
    };
    // Numbers about those who have left a fight are forgotten, which leaves those about itself.
    for tally in defs.tallies.ids() {
        let own_key = |actor| TallyKey {
            keeper: actor,
            tally,
            about: actor,
        };
        to.tallies.set(own_key(copy), from.tallies.get(own_key(id)));
    }
    Transplanted {
        copy,
        ghosts,
        handles: HandleMap { effects, grants },
    }
}

/// The effects that steps or a zone would take back.
fn lent_effects(state: &State, actor: ObjectId) -> BTreeSet<EffectHandle> {
    let mut lent = BTreeSet::new();
    for holding in state.runs.iter().flat_map(|(_, run)| &run.held) {
        if let Held::Effect(effect) = holding.what {
            lent.insert(effect);
        }
    }
    for (_, object) in state.objects.iter() {
        if let ObjectKind::Zone(zone) = &object.kind {
            lent.extend(
                zone.effects
                    .iter()
                    .filter(|(on, _)| *on == actor)
                    .map(|&(_, effect)| effect),
            );
        }
    }
    lent
}

impl Transplant<'_> {
    fn blank(&self, like: &Object, home: Pose) -> Object {
        let kind = ObjectKind::Actor(Motion::default());
        Object::new(like.template, Entity::DANGLING, kind, home, self.now)
    }

    /// One that ends with its owner would not outlive the journey, so it leaves its owner behind.
    fn owner_of(&self, actor: &Object) -> Option<ObjectId> {
        actor
            .owner
            .filter(|_| !self.defs.templates[actor.template].ends_with_owner)
    }

    /// The other actors that an actor, its abilities and these of its effects refer to.
    fn others(&self, id: ObjectId, effects: &[EffectHandle]) -> BTreeSet<ObjectId> {
        let from = self.from;
        let actor = &from.objects[id];
        let effects = effects.iter().map(|&handle| &from.effects[handle]);
        let memory = actor
            .grants
            .iter()
            .flat_map(|&handle| &from.grants[handle].memory);
        let variables = effects
            .clone()
            .flat_map(|effect| &effect.variables)
            .chain(memory)
            .chain(&actor.variables);
        let mut others: BTreeSet<ObjectId> = variables.flat_map(Value::objects).collect();
        others.extend(effects.filter_map(|effect| effect.source));
        others.extend(self.owner_of(actor));
        // Nothing is left of a projectile or a zone that goes.
        others
            .retain(|&other| other != id && from.objects.get(other).is_some_and(Object::is_actor));
        others
    }

    fn add_ghost(&mut self, id: ObjectId, to: &mut State) -> ObjectId {
        let other = &self.from.objects[id];
        let copy = self.copy_attributes(id, to, Pose::default());
        let ghost = &mut to.objects[copy];
        ghost.life = Life::Despawned;
        ghost.level = other.level;
        ghost.team = other.team;
        ghost.own_team = other.team;
        ghost.blackboard = self.blackboard(&other.blackboard, None);
        copy
    }

    /// It refers to nobody but `me`, since a tree that starts again must not go after a ghost.
    fn blackboard(&self, values: &[Value], me: Option<ObjectId>) -> Vec<Value> {
        let only_me = |id| self.object(id).filter(|_| Some(id) == me);
        values.iter().map(|value| remap(value, only_me)).collect()
    }

    /// Adds an actor that has nothing but the template and the attributes of `id`.
    fn copy_attributes(&mut self, id: ObjectId, to: &mut State, home: Pose) -> ObjectId {
        let copy = to.objects.insert(self.blank(&self.from.objects[id], home));
        to.attributes.reset(copy);
        for attribute in self.defs.attributes.ids() {
            to.attributes
                .set(copy, attribute, *self.from.attributes.get(id, attribute));
        }
        self.copies.insert(id, copy);
        copy
    }

    fn actor(
        &self,
        id: ObjectId,
        home: Pose,
        effects: &BTreeMap<EffectHandle, EffectHandle>,
    ) -> Object {
        let actor = &self.from.objects[id];
        let Object {
            life,
            template,
            level,
            own_team,
            loose_tags,
            modifiers,
            cooldowns,
            blackboard,
            spawned,
            ends,
            variables,
            // Copied below, or by the caller.
            owner: _,
            effects: _,
            grants: _,
            // Left behind.
            team: _,
            entity: _,
            is_attached: _,
            watchers: _,
            watched: _,
            modifier_sums: _,
            runs: _,
            montage: _,
            controls: _,
            keeps_team: _,
            credit: _,
            spawns: _,
            origin: _,
            home: _,
            pose: _,
            cues: _,
            kind: _,
            // What is left travels in its own seconds, and its effects start its clocks again.
            clocks: _,
            // Derived.
            is_actor: _,
            listeners: _,
            guards: _,
            tags: _,
        } = actor;
        let modifiers = modifiers.iter().filter_map(|modifier| {
            Some(Modifier {
                effect: *effects.get(&modifier.effect)?,
                ..*modifier
            })
        });
        let cooldowns = cooldowns.iter().map(|cooldown| Cooldown {
            ends: self.time(self.from.unscaled(id, Pace::Cooldowns, cooldown.ends)),
            ..*cooldown
        });
        Object {
            life: *life,
            level: *level,
            team: *own_team,
            own_team: *own_team,
            effects: effects.values().copied().collect(),
            modifiers: modifiers.collect(),
            spawned: self.time(*spawned),
            ends: self.time(*ends),
            loose_tags: loose_tags.clone(),
            cooldowns: cooldowns.collect(),
            blackboard: self.blackboard(blackboard, Some(id)),
            owner: self.owner_of(actor).and_then(|owner| self.object(owner)),
            variables: self.variables(&self.defs.templates[*template].variables, variables),
            ..self.blank(actor, home)
        }
    }

    fn effect(&self, handle: EffectHandle, target: ObjectId) -> ActiveEffect {
        let effect = &self.from.effects[handle];
        let carry = |paced, time| self.time(self.from.unscaled(effect.target, paced, time));
        let ActiveEffect {
            def,
            status,
            stacks,
            source,
            origin,
            level,
            started,
            duration,
            ends,
            period,
            next_period,
            has_parting_stack,
            ref variables,
            ref extra_tags,
            target: _,
            cues: _,
        } = *effect;
        ActiveEffect {
            def,
            status,
            stacks,
            target,
            source: source.and_then(|source| self.object(source)),
            origin: Origin {
                cause: None,
                ..origin
            },
            level,
            started: self.time(started),
            duration,
            ends: carry(Paced::Duration(handle), ends),
            period,
            next_period: carry(Paced::Period(handle), next_period),
            has_parting_stack,
            variables: self.variables(&self.defs.effects[def].variables, variables),
            extra_tags: extra_tags.clone(),
            cues: SmallVec::new(),
        }
    }

    /// `None` for one that is on its way out, or whose effect is left behind.
    fn grant(
        &self,
        grant: &Grant,
        owner: ObjectId,
        effects: &BTreeMap<EffectHandle, EffectHandle>,
    ) -> Option<Grant> {
        let Grant {
            ability,
            level,
            input,
            given_by,
            status,
            ref memory,
            owner: _,
            last_started: _,
            is_waiting: _,
        } = *grant;
        let given_by = match given_by {
            Some((effect, index)) => Some((*effects.get(&effect)?, index)),
            None => None,
        };
        let memory = self.variables(&self.defs.abilities[ability].memory, memory);
        (status == GrantStatus::Active).then_some(Grant {
            ability,
            owner,
            level,
            input,
            given_by,
            status,
            memory,
            last_started: None,
            is_waiting: false,
        })
    }

    /// The moment that is as far from the new clock as `time` is from the old.
    fn time(&self, time: Time) -> Time {
        match time {
            Time::MAX => time,
            _ if time >= self.from.now => self.now + (time - self.from.now),
            _ => self.now - (self.from.now - time),
        }
    }

    fn object(&self, id: ObjectId) -> Option<ObjectId> {
        self.copies.get(&id).copied()
    }

    fn variables(&self, declared: &[Variable], values: &[Value]) -> Vec<Value> {
        let copies = declared
            .iter()
            .zip(values)
            .map(|(variable, value)| match *value {
                Value::Number(flicks) if &*variable.name == COOLDOWN_VARIABLE => {
                    Value::Number(self.time(Time::from_flicks(flicks as u64)).as_flicks() as f64)
                }
                _ => remap(value, |id| self.object(id)),
            });
        copies.collect()
    }
}

/// An object that has no new id is left out.
fn remap(value: &Value, new_id: impl Fn(ObjectId) -> Option<ObjectId>) -> Value {
    match value {
        Value::Object(object) => new_id(*object).into(),
        Value::List(list) => Value::List(
            list.iter()
                .filter_map(|target| target.renamed(&new_id))
                .collect(),
        ),
        other => other.clone(),
    }
}
