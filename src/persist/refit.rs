//! The second half of carrying state over: the rules release what was cut out, and work everything
//! out again under the new numbers.

use smallvec::SmallVec;

use super::carry::{Aftermath, handles};
use super::fit::step_at;
use super::manifest::Kit;
use super::renames::Renames;
use super::saved::Note;
use super::{saved, snapshot};
use crate::base::events::{DespawnReason, EndReason};
use crate::base::handles::{CueHandle, EffectHandle, GrantHandle, ObjectId};
use crate::base::ids::{AttributeId, EffectId, Id, TagId};
use crate::base::tags::Tags;
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::content::{Revocation, Step, Task};
use crate::drivers::steps;
use crate::rules::attributes::AttributeChanges;
use crate::rules::effects::Application;
use crate::rules::{abilities, attributes, effects, movement};
use crate::sim::{EvalOwner, Sim, Urgent, Work};
use crate::state::{Host, Life, Status, Watcher};

/// It leaves work in the queues. Every object must have its entity, and its derived fields.
pub(super) fn refit(
    sim: &mut Sim<'_>,
    names: &Renames<'_>,
    after: Aftermath,
    notes: &[Note],
    refit_minds: impl FnOnce(&mut Sim<'_>),
) {
    let watchers = forget_watchers(sim);
    let mut is_new = vec![true; sim.defs.attributes.len()];
    names
        .attributes
        .pairs()
        .filter_map(|pair| pair.1)
        .for_each(|kept| is_new[kept.index()] = false);
    let bases: Vec<_> = notes
        .iter()
        .map(|note| restart_attributes(sim, note, &is_new))
        .collect();
    for (place, given) in &after.variables {
        start_new_variables(sim, *place, given);
    }
    for (id, event) in after.events {
        sim.emit(Some(id), event);
    }
    for note in notes {
        announce_tags(sim, note);
    }
    // Before any rule can reach a tree by its old id.
    refit_minds(sim);
    for (id, mover) in after.moves {
        movement::stop(sim, id, mover);
        sim.enqueue(Work::ResumeWalk(id));
    }
    after
        .activations
        .into_iter()
        .for_each(|run| _ = steps::end_run(sim, run, EndReason::Reloaded));
    after
        .released
        .into_iter()
        .for_each(|(id, held)| steps::release_held(sim, id, held));
    after
        .revoked
        .into_iter()
        .for_each(|grant| _ = abilities::revoke(sim, grant, false));
    for (note, bases) in notes.iter().zip(bases) {
        rework_attributes(sim, note.id, bases);
    }
    handles(&sim.state.effects)
        .into_iter()
        .for_each(|effect| _ = retune_effect(sim, effect));
    for &(id, template) in &after.survivors {
        retune_object(sim, id);
        if let Some(kit) = names.old.kit(template) {
            update_kit(sim, id, kit, names, &after.reshaped);
        }
    }
    watchers
        .into_iter()
        .for_each(|watcher| sim.recheck(watcher));
}

/// Returns whatever must look again: what was watched is noted by old ids, and a constant may now be live.
fn forget_watchers(sim: &mut Sim<'_>) -> Vec<Watcher> {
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
        let is_until = |node| matches!(step_at(program, node), Some(Step::Task(Task::Until(_))));
        watchers.extend(
            run.active
                .iter()
                .filter(|it| is_until(it.node))
                .map(|it| Watcher::Step(handle, it.token)),
        );
        watchers.extend(run.montage.as_ref().map(|_| Watcher::MontageRate(handle)));
    }
    watchers.sort_unstable();
    watchers.dedup();
    watchers
}

/// Starts an actor's new attributes, silently. Returns the bases that are to change out loud.
fn restart_attributes(
    sim: &mut Sim<'_>,
    note: &Note,
    is_new: &[bool],
) -> Vec<(AttributeId, Option<f64>)> {
    let (defs, id) = (sim.defs, note.id);
    if !sim
        .state
        .objects
        .get(id)
        .is_some_and(|object| object.is_actor())
    {
        return Vec::new();
    }
    let (old, mut bases) = (sim.state.attributes.row(id).to_vec(), Vec::new());
    attributes::initialize(sim, id, |sim, attribute| {
        saved::own_start(sim.reader(), id, attribute)
    });
    for (attribute, def) in defs.attributes.iter() {
        if is_new[attribute.index()] {
            let starts_full = def.is_pool
                && def
                    .default
                    .or(saved::own_start(sim.reader(), id, attribute))
                    .is_none();
            bases.extend(starts_full.then_some((attribute, None)));
            continue;
        }
        let start = std::mem::replace(
            sim.state.attributes.get_mut(id, attribute),
            old[attribute.index()],
        );
        if !def.is_pool && note.untouched.contains(&attribute) {
            bases.push((attribute, Some(start.base)));
        }
    }
    bases
}

/// Replaces all of an actor's modifiers at once, so that no maximum dips on the way. A base of `None` is full.
pub(super) fn rework_attributes(
    sim: &mut Sim<'_>,
    id: ObjectId,
    bases: Vec<(AttributeId, Option<f64>)>,
) -> Option<()> {
    let reader = sim.reader();
    let effects = sim
        .state
        .actor(id)?
        .effects
        .iter()
        .filter_map(|&it| Some((it, reader.state.effects.get(it)?)));
    let active = effects.filter(|(_, effect)| effect.status == Status::Active);
    let modifiers = active
        .flat_map(|(handle, effect)| effects::modifiers_of(reader, handle, effect))
        .collect();
    sim.state.objects.get_mut(id)?.modifiers = modifiers;
    sim.state.refresh_header(id);
    let mut batch = AttributeChanges::default();
    sim.defs
        .attributes
        .ids()
        .for_each(|attribute| batch.rederive(attribute));
    for &(attribute, base) in &bases {
        base.into_iter()
            .for_each(|base| batch.set_base(attribute, base));
    }
    attributes::apply_changes(sim, id, batch, None);
    for (pool, _) in bases.into_iter().filter(|(_, base)| base.is_none()) {
        let max = sim.state.attributes.get(id, pool).max;
        if max.is_finite() {
            attributes::set_base(sim, id, pool, max, None);
        }
    }
    Some(())
}

fn start_new_variables(sim: &mut Sim<'_>, place: EvalOwner, given: &[(u16, Value)]) -> Option<()> {
    let (defs, state) = (sim.defs, &*sim.state);
    let mut eval = sim.eval(place);
    let variables = match place {
        EvalOwner::Run(run) => &defs.program(state.runs.get(run)?.program).variables,
        EvalOwner::Host(Host::Effect(effect)) => {
            &defs.effects[state.effects.get(effect)?.def].variables
        }
        EvalOwner::Host(Host::Grant(grant)) => {
            &defs.abilities[state.grants.get(grant)?.ability].memory
        }
        EvalOwner::Host(Host::Object(id)) => {
            eval.source = state.objects.get(id)?.owner;
            &defs.templates[state.objects.get(id)?.template].variables
        }
    };
    let values = sim.start_variables(
        variables,
        given,
        || eval,
        matches!(place, EvalOwner::Run(_)),
    );
    let state = &mut *sim.state;
    *match place {
        EvalOwner::Run(run) => &mut state.runs.get_mut(run)?.variables,
        EvalOwner::Host(Host::Effect(effect)) => &mut state.effects.get_mut(effect)?.variables,
        EvalOwner::Host(Host::Grant(grant)) => &mut state.grants.get_mut(grant)?.memory,
        EvalOwner::Host(Host::Object(id)) => &mut state.objects.get_mut(id)?.variables,
    } = values;
    Some(())
}

/// Goes from the tags that an object had to those that it has, so that the changes are heard.
fn announce_tags(sim: &mut Sim<'_>, note: &Note) -> Option<()> {
    let object = sim
        .state
        .objects
        .get_mut(note.id)
        .filter(|object| object.life != Life::Despawned)?;
    let (mut had, mut gained) = (Tags::default(), Vec::new());
    note.tags
        .iter()
        .for_each(|&tag| _ = had.add(&sim.defs.tag_tree, tag));
    let mut lost = note.tags.clone();
    for (tag, count) in std::mem::replace(&mut object.tags, had).iter() {
        for _ in 0..count {
            match lost.iter().position(|&it| it == tag) {
                Some(at) => _ = lost.remove(at),
                None => gained.push(tag),
            }
        }
    }
    gained.into_iter().for_each(|tag| sim.add_tag(note.id, tag));
    lost.into_iter()
        .for_each(|tag| sim.remove_tag(note.id, tag));
    Some(())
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
        .map(|&cue| sim.state.cues.get(cue).map(|it| it.tag));
    if playing.eq(tags.iter().copied().map(Some)) {
        return cues;
    }
    cues.into_iter().for_each(|cue| sim.remove_cue(cue));
    tags.iter()
        .map(|&tag| sim.add_cue(tag, Some(on), None, 0.0))
        .collect()
}

pub(super) fn retune_effect(sim: &mut Sim<'_>, handle: EffectHandle) -> Option<()> {
    let effect = sim
        .state
        .effects
        .get_mut(handle)
        .filter(|it| it.status.is_on())?;
    let (def, target, is_active) = (
        &sim.defs.effects[effect.def],
        effect.target,
        effect.status == Status::Active,
    );
    // A period that was worked out from the moment of applying cannot be worked out again.
    if let Some(seconds) = def
        .period
        .as_ref()
        .and_then(|period| period.seconds.constant())
    {
        effect.period = Time::from_secs(seconds).max(Time::from_millis(1));
    }
    let excess = def
        .stacking
        .as_ref()
        .map_or(0, |it| effect.stacks.saturating_sub(it.limit.max(1)));
    let cues = std::mem::take(&mut effect.cues);
    let cues = match_cues(
        sim,
        target,
        cues,
        if is_active { &def.looping_cues } else { &[] },
    );
    sim.state.effects.get_mut(handle)?.cues = cues;
    effects::remove_stacks(sim, handle, excess);
    for grant in sim.state.objects.get(target)?.grants.clone() {
        relink_gift(sim, grant, handle);
    }
    sim.queue_urgent(Urgent::SyncGrants(handle));
    Some(())
}

/// Finds an ability that `effect` gave among those that it gives now, or takes it away.
fn relink_gift(sim: &mut Sim<'_>, handle: GrantHandle, effect: EffectHandle) -> Option<()> {
    let grant = sim.state.grants.get_mut(handle)?;
    let (_, index) = grant.given_by.filter(|by| by.0 == effect)?;
    let gifts = &sim.defs.effects[sim.state.effects.get(effect)?.def].abilities;
    let is_it = |&at: &u16| {
        gifts
            .get(usize::from(at))
            .is_some_and(|it| it.ability == grant.ability)
    };
    match std::iter::once(index)
        .chain(0..gifts.len() as u16)
        .find(is_it)
    {
        Some(at) if gifts[usize::from(at)].on_remove == Revocation::Keep => grant.given_by = None,
        Some(at) => grant.given_by = Some((effect, at)),
        None => _ = abilities::revoke(sim, handle, false),
    }
    Some(())
}

pub(super) fn retune_object(sim: &mut Sim<'_>, id: ObjectId) -> Option<()> {
    let object = sim
        .state
        .objects
        .get_mut(id)
        .filter(|object| object.life != Life::Despawned)?;
    let (def, owner, cues) = (
        &sim.defs.templates[object.template],
        object.owner,
        std::mem::take(&mut object.cues),
    );
    let cues = match_cues(sim, id, cues, &def.cues);
    sim.state.objects.get_mut(id)?.cues = cues;
    if def.ends_with_owner && owner.is_some_and(|owner| !sim.state.is_alive(owner)) {
        sim.queue_urgent(Urgent::Despawn(id, DespawnReason::Orphaned));
    }
    effects::update_team(sim, id)
}

/// Gives an actor what its definition has gained, and takes what it has lost.
fn update_kit(
    sim: &mut Sim<'_>,
    id: ObjectId,
    old: &Kit,
    names: &Renames<'_>,
    reshaped: &[(ObjectId, EffectId)],
) -> Option<()> {
    let object = sim.state.actor(id)?;
    let (def, level) = (sim.defs.templates[object.template].actor()?, object.level);
    if def.body() != old.body
        && let Some(pose) = sim.reader().pose(id)
    {
        snapshot::give_body(sim, id, Some(pose));
    }
    let had: Vec<_> = old
        .effects
        .iter()
        .filter_map(|&it| names.effects.named(it))
        .collect();
    effects::for_each_on(
        sim,
        id,
        |_, it| it.source == Some(id) && had.contains(&it.def) && !def.effects.contains(&it.def),
        |sim, effect| _ = effects::remove(sim, effect, crate::RemovalReason::Reloaded),
    );
    for &effect in &def.effects {
        if sim.state.is_alive(id) && (!had.contains(&effect) || reshaped.contains(&(id, effect))) {
            _ = effects::apply(sim, &Application::new(effect, id, Some(id), level));
        }
    }
    let had: Vec<_> = old
        .abilities
        .iter()
        .filter_map(|it| names.abilities.named(it.0))
        .collect();
    for &lost in had
        .iter()
        .filter(|&&it| def.abilities.iter().all(|kept| kept.ability != it))
    {
        let own = abilities::active_grants(sim.reader(), id)
            .find(|(_, it)| it.ability == lost && it.given_by.is_none());
        own.map(|(grant, _)| grant)
            .into_iter()
            .for_each(|grant| _ = abilities::revoke(sim, grant, false));
    }
    for gained in def.abilities.iter().filter(|it| !had.contains(&it.ability)) {
        abilities::grant_def(sim, id, gained, id.into());
    }
    Some(())
}
