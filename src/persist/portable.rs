//! Converts between an exported actor and a stored fight that holds only it.
//!
//! As a fight it can be captured, validated, resolved and migrated by the code that saves use.

use hecs::Entity;

use super::{HandleMap, LoadError, v2};
use crate::base::handles::{Handle, ObjectId};
use crate::base::time::Time;

/// The variables of this name hold a moment.
pub(super) const COOLDOWN_VARIABLE: &str = "(cooldown)";

fn seconds(flicks: v2::Flicks) -> v2::Seconds {
    Time::from_flicks(flicks).as_secs()
}

/// Converts references and moments in `variables`.
fn remap(
    mut variables: Vec<v2::Variable>,
    object: impl Fn(u64) -> u64,
    moment: impl Fn(f64) -> f64,
) -> Vec<v2::Variable> {
    for v2::Variable(name, _, value) in &mut variables {
        value.remap(&object);
        if let v2::Value::Number(number) = value
            && name == COOLDOWN_VARIABLE
        {
            *number = moment(*number);
        }
    }
    variables
}

/// The fight's newest object is the actor, and the rest are the despawned actors that it refers to.
pub(super) fn to_actor(
    mut fight: v2::Fight,
    running: Vec<v2::Name>,
) -> Result<v2::Actor, LoadError> {
    let not_an_actor = || LoadError::invalid("it holds something else than one actor");
    let ids: Vec<v2::Handle> = fight.objects.iter().map(|object| object.id).collect();
    let mut objects = fight.objects.into_iter().map(|mut object| {
        let own = std::mem::replace(&mut object.attributes, fight.attributes.clone());
        object.attributes.extend(own);
        object
    });
    let is_actor = |object: &v2::Object| {
        matches!(object.kind, v2::Kind::Actor(_)) && object.life != v2::Life::Despawned
    };
    let actor = objects
        .next_back()
        .filter(is_actor)
        .ok_or_else(not_an_actor)?;

    let until = |moment: v2::Flicks| seconds(moment.saturating_sub(fight.now));
    let since = |moment: v2::Flicks| seconds(fight.now.saturating_sub(moment));
    // One that refers to nobody stays out of range, and is refused on import.
    let reference = |id| {
        ids.binary_search(&id).map_or(v2::Reference::MAX, |index| {
            ((index + 1) % ids.len()) as v2::Reference
        })
    };
    let variables = |variables| remap(variables, reference, |moment| until(moment as v2::Flicks));
    let effect_ids: Vec<v2::Handle> = actor.effects.iter().map(|effect| effect.id).collect();
    let effects = actor.effects.into_iter().map(|effect| v2::ActorEffect {
        name: effect.name,
        handle: None,
        shape: effect.shape,
        is_inhibited: effect.status != v2::EffectStatus::Active,
        stacks: effect.stacks,
        level: effect.level,
        source: effect.source.map(reference),
        from_ability: effect.origin.ability,
        from_effect: effect.origin.effect,
        age: since(effect.started),
        duration: effect.duration.map(seconds),
        left: effect.ends.map(until),
        period: effect.period.map(seconds),
        until_period: effect.next_period.map(until),
        has_parting_stack: effect.has_parting_stack,
        modifiers: effect.modifiers,
        variables: variables(effect.variables),
        extra_tags: effect.extra_tags,
    });
    let abilities = actor.grants.into_iter().map(|grant| v2::ActorAbility {
        name: grant.ability,
        handle: None,
        level: grant.level,
        input: grant.input,
        given_by: grant.given_by.and_then(|(effect, index)| {
            Some((effect_ids.binary_search(&effect).ok()? as u32, index))
        }),
        memory: variables(grant.memory),
    });
    let cooldowns = actor
        .cooldowns
        .into_iter()
        .map(|cooldown| v2::ActorCooldown {
            name: cooldown.name,
            missing: cooldown.missing,
            left: until(cooldown.ends),
            length: seconds(cooldown.length),
        });
    let others = objects.map(|other| v2::Other {
        template: other.template,
        level: other.level,
        team: other.team,
        attributes: other.attributes,
        blackboard: variables(other.blackboard),
    });
    Ok(v2::Actor {
        content: fight.content,
        kit: fight.kits.remove(&actor.template).unwrap_or_default(),
        template: actor.template,
        is_dead: actor.life == v2::Life::Dead,
        level: actor.level,
        team: actor.own_team,
        owner: actor.owner.map(reference),
        age: since(actor.spawned),
        left: actor.ends.map(until),
        attributes: actor.attributes,
        added_tags: actor.added_tags,
        owned_tags: actor.owned_tags,
        variables: variables(actor.variables),
        blackboard: variables(actor.blackboard),
        cooldowns: cooldowns.collect(),
        effects: effects.collect(),
        abilities: abilities.collect(),
        running,
        others: others.collect(),
        // The others are despawned, so every number is the actor's about itself.
        tallies: (fight.tallies.into_iter())
            .map(|entry| (entry.tally, entry.number))
            .collect(),
        left_behind: v2::LeftBehind::default(),
    })
}

/// The handle of the record that was nth to be added to an empty table. Any that is far out of
/// range gets one that no table has.
fn nth_handle(index: u64) -> v2::Handle {
    match u32::try_from(index) {
        Ok(slot) if slot < 1 << 23 => ObjectId::new(slot as usize, index + 1).bits(),
        _ => v2::Handle::MAX,
    }
}

fn flicks(seconds: v2::Seconds) -> v2::Flicks {
    Time::from_exact_secs(seconds).as_flicks()
}

/// Turns lengths of time into moments, and references into handles.
#[derive(Clone, Copy)]
struct Setting {
    now: v2::Flicks,
    others: u64,
}

impl Setting {
    /// The others come first, since an owner must be older than what it owns.
    fn object(self, reference: v2::Reference) -> v2::Handle {
        match reference {
            0 => nth_handle(self.others),
            _ if reference <= self.others => nth_handle(reference - 1),
            _ => v2::Handle::MAX,
        }
    }

    fn after(self, seconds: v2::Seconds) -> v2::Flicks {
        self.now.saturating_add(flicks(seconds))
    }

    fn before(self, seconds: v2::Seconds) -> v2::Flicks {
        self.now.saturating_sub(flicks(seconds))
    }

    fn variables(self, variables: Vec<v2::Variable>) -> Vec<v2::Variable> {
        remap(
            variables,
            |reference| self.object(reference),
            |left| self.after(left) as f64,
        )
    }
}

/// From the handles that the actor had to those that [`to_fight`] gives it.
pub(super) fn handles_in_fight(actor: &v2::Actor) -> HandleMap {
    fn pair<H: Handle>((index, old): (u64, Option<v2::Handle>)) -> Option<(H, H)> {
        Some((H::from_bits(old?), H::from_bits(nth_handle(index))))
    }
    let effects = actor.effects.iter().map(|effect| effect.handle);
    let grants = actor.abilities.iter().map(|ability| ability.handle);
    HandleMap {
        effects: (0..).zip(effects).filter_map(pair).collect(),
        grants: (0..).zip(grants).filter_map(pair).collect(),
    }
}

/// Its `running`, its `left_behind` and its old handles are left out.
pub(super) fn to_fight(actor: v2::Actor) -> Result<v2::Fight, LoadError> {
    check_times(&actor)?;
    let v2::Actor {
        content,
        template,
        kit,
        is_dead,
        level,
        team,
        owner,
        age,
        left,
        attributes,
        added_tags,
        owned_tags,
        variables,
        blackboard,
        cooldowns,
        effects,
        abilities,
        others,
        tallies,
        running: _,
        left_behind: _,
    } = actor;
    // It is late enough for everything to have had its age.
    let now = flicks(effects.iter().map(|effect| effect.age).fold(age, f64::max));
    let setting = Setting {
        now,
        others: others.len() as u64,
    };
    let table = |count: usize| v2::Handles {
        issued: count as u64,
        free_slots: Vec::new(),
    };
    let allocation = v2::Allocation {
        objects: table(1 + others.len()),
        effects: table(effects.len()),
        grants: table(abilities.len()),
        ..v2::Allocation::default()
    };
    let cooldowns = cooldowns
        .into_iter()
        .map(|cooldown| to_cooldown(cooldown, setting));
    let itself = v2::Object {
        life: if is_dead {
            v2::Life::Dead
        } else {
            v2::Life::Alive
        },
        spawned: setting.before(age),
        ends: left.map(|left| setting.after(left)),
        added_tags,
        owned_tags,
        variables: setting.variables(variables),
        owner: owner.map(|owner| setting.object(owner)),
        cooldowns: cooldowns.collect(),
        effects: (0..)
            .zip(effects)
            .map(|(index, effect)| to_effect(index, effect, setting))
            .collect(),
        grants: (0..)
            .zip(abilities)
            .map(|(index, ability)| to_grant(index, ability, setting))
            .collect(),
        ..to_ghost(
            0,
            v2::Other {
                template: template.clone(),
                level,
                team,
                attributes,
                blackboard,
            },
            setting,
        )
    };
    let others = (1..)
        .zip(others)
        .map(|(reference, other)| to_ghost(reference, other, setting));
    let tallies = tallies.into_iter().map(|(tally, number)| v2::TallyEntry {
        keeper: setting.object(0),
        tally,
        about: setting.object(0),
        number,
    });
    Ok(v2::Fight {
        content,
        now: setting.now,
        rng: v2::Rng {
            state: 0,
            increment: 1,
        },
        kits: [(template, kit)].into(),
        objects: others.chain([itself]).collect(),
        tallies: tallies.collect(),
        allocation,
        ..v2::Fight::default()
    })
}

pub(super) fn check_times(actor: &v2::Actor) -> Result<(), LoadError> {
    let own = [Some(actor.age), actor.left]
        .into_iter()
        .map(|seconds| (&actor.template, seconds));
    let cooldowns = actor.cooldowns.iter().flat_map(|cooldown| {
        [cooldown.left, cooldown.length].map(|seconds| (&cooldown.name, Some(seconds)))
    });
    let effects = actor.effects.iter().flat_map(|effect| {
        [
            Some(effect.age),
            effect.duration,
            effect.left,
            effect.period,
            effect.until_period,
        ]
        .map(|seconds| (&effect.name, seconds))
    });
    let is_wrong = |seconds: f64| seconds < 0.0 || !seconds.is_finite();
    match own
        .chain(cooldowns)
        .chain(effects)
        .find(|(_, seconds)| seconds.is_some_and(is_wrong))
    {
        Some((name, _)) => Err(LoadError::Invalid(format!(
            "a time of `{name}` is out of range"
        ))),
        None => Ok(()),
    }
}

fn to_cooldown(cooldown: v2::ActorCooldown, setting: Setting) -> v2::Cooldown {
    let v2::ActorCooldown {
        name,
        missing,
        left,
        length,
    } = cooldown;
    v2::Cooldown {
        name,
        missing,
        ends: setting.after(left),
        length: flicks(length),
    }
}

fn to_ghost(reference: v2::Reference, other: v2::Other, setting: Setting) -> v2::Object {
    let v2::Other {
        template,
        level,
        team,
        attributes,
        blackboard,
    } = other;
    v2::Object {
        id: setting.object(reference),
        template,
        life: v2::Life::Despawned,
        entity: Entity::DANGLING.to_bits().get(),
        level,
        own_team: team.clone(),
        team,
        attributes,
        blackboard: setting.variables(blackboard),
        ..v2::Object::default()
    }
}

fn to_effect(index: u64, effect: v2::ActorEffect, setting: Setting) -> v2::Effect {
    let v2::ActorEffect {
        name,
        handle: _,
        shape,
        is_inhibited,
        stacks,
        level,
        source,
        from_ability,
        from_effect,
        age,
        duration,
        left,
        period,
        until_period,
        has_parting_stack,
        modifiers,
        variables,
        extra_tags,
    } = effect;
    v2::Effect {
        id: nth_handle(index),
        name,
        shape,
        status: if is_inhibited {
            v2::EffectStatus::Inhibited
        } else {
            v2::EffectStatus::Active
        },
        stacks,
        level,
        source: source.map(|source| setting.object(source)),
        origin: v2::Origin {
            ability: from_ability,
            effect: from_effect,
            cause: None,
        },
        started: setting.before(age),
        duration: duration.map(flicks),
        ends: left.map(|left| setting.after(left)),
        period: period.map(flicks),
        next_period: until_period.map(|left| setting.after(left)),
        has_parting_stack,
        modifiers,
        variables: setting.variables(variables),
        extra_tags,
        cues: Vec::new(),
    }
}

fn to_grant(index: u64, ability: v2::ActorAbility, setting: Setting) -> v2::Grant {
    let v2::ActorAbility {
        name,
        handle: _,
        level,
        input,
        given_by,
        memory,
    } = ability;
    v2::Grant {
        id: nth_handle(index),
        ability: name,
        level,
        input,
        given_by: given_by.map(|(effect, index)| (nth_handle(effect.into()), index)),
        is_finishing: false,
        memory: setting.variables(memory),
        last_started: None,
        is_waiting: false,
    }
}
