//! The one gate. Asking and activating run the same checks, and the checks change nothing.

use super::{cooldowns, costs, grants};
use crate::base::events::Refusal;
use crate::base::handles::{GrantHandle, ObjectId, RunHandle};
use crate::base::ids::{AbilityId, TagId};
use crate::base::limits;
use crate::content::{AbilityDef, Instancing, TagRequirements};
use crate::rules::attributes::AttributeChanges;
use crate::sim::{Change, Eval, Reader};
use crate::state::{GrantStatus, Life, Object, Payload};

pub(crate) fn check_ability(
    reader: Reader<'_>,
    object: ObjectId,
    ability: AbilityId,
    event: &Payload,
) -> Result<GrantHandle, Refusal> {
    reader.note_read(object, Change::ABILITIES);
    let grant = grants::grant_of(reader, object, ability).ok_or(Refusal::NotGranted)?;
    check_grant(reader, grant, event).map(|_| grant)
}

/// Returns what committing would pay.
pub(crate) fn check_grant(
    reader: Reader<'_>,
    handle: GrantHandle,
    event: &Payload,
) -> Result<AttributeChanges, Refusal> {
    let grant = reader
        .state
        .grants
        .get(handle)
        .filter(|grant| grant.status == GrantStatus::Active);
    let (grant, object) = grant
        .and_then(|it| Some((it, reader.state.actor(it.owner)?)))
        .ok_or(Refusal::NotGranted)?;
    let def = &reader.defs.abilities[grant.ability];
    [Change::LIFE, Change::ABILITIES, Change::TAGS]
        .into_iter()
        .for_each(|part| reader.note_read(grant.owner, part));
    if object.life == Life::Dead && !def.survives_death {
        return Err(Refusal::Dead);
    }
    let eval = reader.eval(handle);
    let payment = match event.is_echo {
        true => AttributeChanges::default(),
        false => check_commit(&eval, def)?,
    };
    check_own_tags(reader, object, def)?;
    check_party(reader, event.instigator, &def.instigator).map_err(Refusal::InstigatorTags)?;
    check_party(reader, event.target, &def.target).map_err(Refusal::TargetTags)?;
    let targets = event.chosen_targets();
    if !(Eval {
        targets: Some(&targets),
        ..eval.with_event(event)
    })
    .allows(&def.condition)
    {
        return Err(Refusal::Condition);
    }
    if def.instancing == Instancing::One && reader.is_running(object, grant.ability) {
        return Err(Refusal::AlreadyRunning);
    }
    if !has_room_to_run(reader, object) {
        return Err(Refusal::Limit);
    }
    Ok(payment)
}

pub(crate) fn has_room_to_run(reader: Reader<'_>, object: &Object) -> bool {
    object.runs.len() < limits::PER_ACTOR && reader.state.runs.len() < limits::RUNS
}

fn check_own_tags<'a>(
    reader: Reader<'a>,
    object: &'a Object,
    def: &AbilityDef,
) -> Result<(), Refusal> {
    let blocks = |blocked: &[TagId]| {
        reader
            .defs
            .tag_tree
            .first_match(&def.tags, blocked)
            .is_some()
    };
    let ruled = reader
        .defs
        .tag_rules
        .iter()
        .filter(|rule| object.tags.has(rule.tag) && blocks(&rule.blocks));
    let owned = def
        .own
        .blocked
        .iter()
        .copied()
        .filter(|&tag| object.tags.has(tag));
    if let Some(tag) = owned.chain(ruled.map(|rule| rule.tag)).next() {
        return Err(Refusal::BlockedByTag(tag));
    }
    if let Some((_, other)) =
        activations(reader, object).find(|&(_, other)| blocks(&reader.defs.abilities[other].blocks))
    {
        return Err(Refusal::BlockedByAbility(other));
    }
    def.own
        .required
        .iter()
        .find(|&&tag| !object.tags.has(tag))
        .map_or(Ok(()), |&tag| Err(Refusal::MissingTag(tag)))
}

/// Nobody has no tags. The error is the tag at fault.
fn check_party(
    reader: Reader<'_>,
    party: Option<ObjectId>,
    needs: &TagRequirements,
) -> Result<(), TagId> {
    let has = |&tag: &TagId| {
        party.is_some_and(|party| {
            reader.note_read(party, Change::TAGS);
            reader
                .state
                .objects
                .get(party)
                .is_some_and(|object| object.tags.has(tag))
        })
    };
    let at_fault = needs
        .blocked
        .iter()
        .find(|tag| has(tag))
        .or_else(|| needs.required.iter().find(|tag| !has(tag)));
    at_fault.map_or(Ok(()), |&tag| Err(tag))
}

/// An actor's running abilities, oldest first.
#[inline]
pub(crate) fn activations<'a, 't>(
    reader: Reader<'a>,
    object: &'t Object,
) -> impl Iterator<Item = (RunHandle, AbilityId)> + use<'a, 't> {
    let runs = &reader.state.runs;
    object
        .runs
        .iter()
        .filter_map(move |&run| Some((run, runs.get(run)?.activation?.ability)))
}

/// The checks that a commit repeats. Returns what it would pay.
pub(crate) fn check_commit(eval: &Eval<'_>, def: &AbilityDef) -> Result<AttributeChanges, Refusal> {
    cooldowns::check_cooldowns(eval, def)?;
    costs::check_costs(eval, &def.costs)
}
