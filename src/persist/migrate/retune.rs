//! Brings effects, objects and variables up to date with their definitions.
//!
//! Each of these runs rules, which may remove whatever a later call is about. So a handle that no
//! longer finds anything is expected here, and is passed over.

use smallvec::SmallVec;

use super::{Kit, Survivor};
use crate::base::events::{DespawnReason, RemovalReason};
use crate::base::handles::{CueHandle, EffectHandle, GrantHandle, ObjectId};
use crate::base::ids::{EffectId, TagId};
use crate::base::tags::Tags;
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::content::{Defs, Revocation, Variable};
use crate::drivers::time_scale;
use crate::persist::entities;
use crate::rules::effects::Application;
use crate::rules::{abilities, effects};
use crate::rules::{spawns, teams};
use crate::sim::{EvalOwner, Sim, Urgent};
use crate::state::{ActiveEffect, Host, Life, State, Status};

/// What `owner` declares, and what it holds.
fn variables_of<'d, 's>(
    defs: &'d Defs,
    state: &'s mut State,
    owner: EvalOwner,
) -> Option<(&'d [Variable], &'s mut Vec<Value>)> {
    Some(match owner {
        EvalOwner::Run(run) => {
            let run = state.runs.get_mut(run)?;
            (&defs.program(run.program).variables, &mut run.variables)
        }
        EvalOwner::Host(Host::Effect(effect)) => {
            let effect = state.effects.get_mut(effect)?;
            (&defs.effects[effect.def].variables, &mut effect.variables)
        }
        EvalOwner::Host(Host::Grant(grant)) => {
            let grant = state.grants.get_mut(grant)?;
            (&defs.abilities[grant.ability].memory, &mut grant.memory)
        }
        EvalOwner::Host(Host::Object(id)) => {
            let object = state.objects.get_mut(id)?;
            (
                &defs.templates[object.template].variables,
                &mut object.variables,
            )
        }
    })
}

/// Gives first values to the variables that are not among `given`.
pub(super) fn start_new_variables(sim: &mut Sim<'_>, owner: EvalOwner, given: &[(u16, Value)]) {
    let Some((declared, _)) = variables_of(sim.defs, sim.state, owner) else {
        debug_assert!(
            false,
            "variables are started before any rule can remove their owner"
        );
        return;
    };
    let mut eval = sim.eval(owner);
    if let EvalOwner::Host(Host::Object(id)) = owner {
        eval.source = sim.state.objects.get(id).and_then(|object| object.owner);
    }
    let started = sim.start_variables(declared, given, || eval, matches!(owner, EvalOwner::Run(_)));
    if let Some((_, values)) = variables_of(sim.defs, sim.state, owner) {
        *values = started;
    }
}

/// Goes from the tags that an object had to those that it has, so that the changes are heard.
pub(super) fn announce_tags(sim: &mut Sim<'_>, survivor: &Survivor) {
    let id = survivor.id;
    let Some(object) = sim
        .state
        .objects
        .get_mut(id)
        .filter(|object| object.life != Life::Despawned)
    else {
        return;
    };
    let mut had = Tags::default();
    for &tag in &survivor.tags {
        had.add(&sim.defs.tag_tree, tag);
    }
    let has = std::mem::replace(&mut object.tags, had.clone());
    for tag in surplus(&has, &had) {
        sim.add_tag(id, tag);
    }
    for tag in surplus(&had, &has) {
        sim.remove_tag(id, tag);
    }
}

/// Each tag, as many times as `more` has it and `fewer` does not.
fn surplus(more: &Tags, fewer: &Tags) -> Vec<TagId> {
    let repeated = more.iter().flat_map(|(tag, count)| {
        let other = fewer.iter().find(|&(other, _)| other == tag);
        std::iter::repeat_n(
            tag,
            count.saturating_sub(other.map_or(0, |(_, count)| count)) as usize,
        )
    });
    repeated.collect()
}

/// Keeps the cues if they are for `tags`, and else replaces them.
fn match_cues(
    sim: &mut Sim<'_>,
    on: ObjectId,
    cues: SmallVec<[CueHandle; 1]>,
    tags: &[TagId],
) -> SmallVec<[CueHandle; 1]> {
    let playing = cues
        .iter()
        .map(|&cue| sim.state.cues.get(cue).map(|cue| cue.tag));
    if playing.eq(tags.iter().copied().map(Some)) {
        return cues;
    }
    for cue in cues {
        sim.remove_cue(cue);
    }
    tags.iter()
        .map(|&tag| sim.add_cue(tag, Some(on), None, 0.0))
        .collect()
}

pub(in crate::persist) fn retune_effect(sim: &mut Sim<'_>, handle: EffectHandle) {
    let Some(effect) = sim
        .state
        .effects
        .get_mut(handle)
        .filter(|effect| effect.status.is_on())
    else {
        return;
    };
    let def = &sim.defs.effects[effect.def];
    let target = effect.target;
    // A period that was worked out from the moment of applying cannot be worked out again.
    if let Some(seconds) = def
        .period
        .as_ref()
        .and_then(|period| period.seconds.constant())
    {
        effect.period = Time::from_secs(seconds).max(Time::from_millis(1));
    }
    let limit = def
        .stacking
        .as_ref()
        .map_or(u32::MAX, |stacking| stacking.limit.max(1));
    let excess = effect.stacks.saturating_sub(limit);
    let cue_tags = if effect.status == Status::Active {
        &def.looping_cues[..]
    } else {
        &[]
    };
    let cues = std::mem::take(&mut effect.cues);
    let cues = match_cues(sim, target, cues, cue_tags);
    if let Some(effect) = sim.state.effects.get_mut(handle) {
        effect.cues = cues;
    }
    effects::remove_stacks(sim, handle, excess);
    let grants = sim
        .state
        .objects
        .get(target)
        .map(|actor| actor.grants.clone());
    for grant in grants.unwrap_or_default() {
        relink_grant(sim, grant, handle);
    }
    sim.queue_urgent(Urgent::SyncGrants(handle));
}

/// If `effect` gave this ability, finds it among those that it gives now, or takes it away.
fn relink_grant(sim: &mut Sim<'_>, handle: GrantHandle, effect: EffectHandle) {
    let (Some(grant), Some(giver)) = (
        sim.state.grants.get_mut(handle),
        sim.state.effects.get(effect),
    ) else {
        return;
    };
    let Some((_, old_index)) = grant.given_by.filter(|&(giver, _)| giver == effect) else {
        return;
    };
    let gifts = &sim.defs.effects[giver.def].abilities;
    let gives_it = |&index: &u16| {
        gifts
            .get(usize::from(index))
            .is_some_and(|gift| gift.ability == grant.ability)
    };
    match std::iter::once(old_index)
        .chain(0..gifts.len() as u16)
        .find(gives_it)
    {
        Some(index) if gifts[usize::from(index)].on_remove == Revocation::Keep => {
            grant.given_by = None
        }
        Some(index) => grant.given_by = Some((effect, index)),
        None => {
            abilities::revoke(sim, handle, false);
        }
    }
}

pub(in crate::persist) fn retune_object(sim: &mut Sim<'_>, id: ObjectId) {
    let Some(object) = sim
        .state
        .objects
        .get_mut(id)
        .filter(|object| object.life != Life::Despawned)
    else {
        return;
    };
    let def = &sim.defs.templates[object.template];
    let owner = object.owner;
    let cues = std::mem::take(&mut object.cues);
    let cues = match_cues(sim, id, cues, &def.cues);
    if let Some(object) = sim.state.objects.get_mut(id) {
        object.cues = cues;
    }
    if def.ends_with_owner && owner.is_some_and(|owner| !sim.state.is_alive(owner)) {
        sim.queue_urgent(Urgent::Despawn(id, DespawnReason::Orphaned));
    }
    if let Some(zone) = def.zone() {
        spawns::retune_zone(sim, id, zone);
    }
    teams::update_team(sim, id);
    time_scale::retune(sim, id);
}

/// Gives an actor what its definition has gained, and takes what it has lost.
pub(super) fn update_kit(
    sim: &mut Sim<'_>,
    id: ObjectId,
    old: &Kit,
    reshaped: &[(ObjectId, EffectId)],
) {
    let Some(actor) = sim.state.actor(id) else {
        return;
    };
    let level = actor.level;
    let Some(def) = sim.defs.templates[actor.template].actor() else {
        debug_assert!(false, "an actor was resolved to another kind of template");
        return;
    };
    let body = def.body();
    if (body.radius, body.height) != (old.radius, old.height)
        && let Some(pose) = sim.reader().pose(id)
    {
        entities::add_body(sim, id, Some(pose));
    }

    let is_lost = |effect: &ActiveEffect| {
        effect.source == Some(id)
            && old.effects.contains(&effect.def)
            && !def.effects.contains(&effect.def)
    };
    effects::for_each_on(
        sim,
        id,
        |_, effect| is_lost(effect),
        |sim, effect| {
            effects::remove(sim, effect, RemovalReason::Reloaded);
        },
    );
    for &effect in &def.effects {
        if sim.state.is_alive(id)
            && (!old.effects.contains(&effect) || reshaped.contains(&(id, effect)))
        {
            // A refusal is an event, as it is when the actor spawns.
            _ = effects::apply(sim, &Application::new(effect, id, Some(id), level));
        }
    }

    for &lost in old
        .abilities
        .iter()
        .filter(|&&had| def.abilities.iter().all(|kept| kept.ability != had))
    {
        let own = abilities::active_grants(sim.reader(), id)
            .find(|(_, grant)| grant.ability == lost && grant.given_by.is_none());
        if let Some((grant, _)) = own {
            abilities::revoke(sim, grant, false);
        }
    }
    for gained in def
        .abilities
        .iter()
        .filter(|grant| !old.abilities.contains(&grant.ability))
    {
        abilities::grant_def(sim, id, gained, id.into());
    }
}
