//! Copies an actor from one state to another with the same content and a clock of its own.

use std::collections::{BTreeMap, BTreeSet};

use hecs::Entity;
use smallvec::SmallVec;

use super::portable::COOLDOWN_VARIABLE;
use crate::base::handles::{EffectHandle, ObjectId};
use crate::base::scene::Pose;
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::content::{Defs, Variable};
use crate::state::{
    ActiveEffect, Cooldown, Grant, GrantStatus, Held, Modifier, Motion, Object, ObjectKind, Origin,
    State,
};

struct Transplant<'a> {
    defs: &'a Defs,
    from: &'a State,
    /// The clock of the state that it is copied to.
    now: Time,
    /// Each object that has been copied, with its copy.
    copies: BTreeMap<ObjectId, ObjectId>,
}

/// The copy has no entity, cues, deadlines or derived fields. `actor` is the object of `id`.
pub(super) fn transplant(
    defs: &Defs,
    from: &State,
    (id, actor): (ObjectId, &Object),
    to: &mut State,
    home: Pose,
) -> ObjectId {
    let mut transplant = Transplant {
        defs,
        from,
        now: to.now,
        copies: BTreeMap::new(),
    };
    let copy = transplant.copy_attributes(id, actor, to, home);

    let lent = lent_effects(from, id);
    let own = actor.effects.iter().filter(|handle| !lent.contains(handle));
    let own = own.filter_map(|&handle| Some((handle, from.effects.get(handle)?)));
    let own: Vec<_> = own.filter(|(_, effect)| effect.status.is_on()).collect();
    let effects: BTreeMap<EffectHandle, EffectHandle> = own
        .into_iter()
        .map(|(handle, effect)| (handle, to.effects.insert(transplant.effect(effect, copy))))
        .collect();
    let grants = actor
        .grants
        .iter()
        .filter_map(|&handle| transplant.grant(from.grants.get(handle)?, copy, &effects));
    let grants = grants.map(|grant| to.grants.insert(grant)).collect();

    let object = transplant.actor(actor, home, &effects);
    if let Some(slot) = to.objects.get_mut(copy) {
        *slot = Object { grants, ..object };
    }
    copy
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
        if let ObjectKind::Zone(zone) = &object.form {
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

    /// Adds an actor that has nothing but `object`'s template and attributes.
    fn copy_attributes(
        &mut self,
        id: ObjectId,
        object: &Object,
        to: &mut State,
        home: Pose,
    ) -> ObjectId {
        let copy = to.objects.insert(self.blank(object, home));
        to.attributes.reset(copy);
        for attribute in self.defs.attributes.ids() {
            *to.attributes.get_mut(copy, attribute) = *self.from.attributes.get(id, attribute);
        }
        self.copies.insert(id, copy);
        copy
    }

    fn actor(
        &self,
        actor: &Object,
        home: Pose,
        effects: &BTreeMap<EffectHandle, EffectHandle>,
    ) -> Object {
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
            // Copied by the caller.
            effects: _,
            grants: _,
            // Left behind.
            team: _,
            entity: _,
            is_attached: _,
            watchers: _,
            watched: _,
            runs: _,
            montage: _,
            controls: _,
            owner: _,
            credit: _,
            spawns: _,
            origin: _,
            home: _,
            pose: _,
            cues: _,
            form: _,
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
            ends: self.time(cooldown.ends),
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
            blackboard: blackboard.iter().map(|value| self.value(value)).collect(),
            variables: self.variables(&self.defs.templates[*template].variables, variables),
            ..self.blank(actor, home)
        }
    }

    fn effect(&self, effect: &ActiveEffect, target: ObjectId) -> ActiveEffect {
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
            ends: self.time(ends),
            period,
            next_period: self.time(next_period),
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

    fn value(&self, value: &Value) -> Value {
        match value {
            Value::Object(object) => self.object(*object).into(),
            Value::List(list) => Value::List(
                list.iter()
                    .filter_map(|target| target.renamed(|id| self.object(id)))
                    .collect(),
            ),
            other => other.clone(),
        }
    }

    fn variables(&self, declared: &[Variable], values: &[Value]) -> Vec<Value> {
        let copies = declared
            .iter()
            .zip(values)
            .map(|(variable, value)| match *value {
                Value::Number(flicks) if &*variable.name == COOLDOWN_VARIABLE => {
                    Value::Number(self.time(Time::from_flicks(flicks as u64)).as_flicks() as f64)
                }
                _ => self.value(value),
            });
        copies.collect()
    }
}
