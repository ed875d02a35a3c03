//! The one gate. Asking and activating run the same checks, and the checks change nothing.

use super::{aiming, cooldowns, costs, grants};
use crate::base::events::Refusal;
use crate::base::handles::{GrantHandle, ObjectId, RunHandle};
use crate::base::ids::{AbilityId, TagId};
use crate::base::limits::{self, Limit};
use crate::content::{AbilityDef, CastTarget, Instancing, TagRequirements};
use crate::rules::attributes::AttributeChanges;
use crate::sim::{Change, Eval, Reader};
use crate::state::{Grant, GrantStatus, Life, Object, Payload};

/// Whether an actor could activate an ability now, and why not.
pub(crate) fn check_ability(
    reader: Reader<'_>,
    actor: ObjectId,
    ability: AbilityId,
    event: &Payload,
) -> Result<(), Refusal> {
    reader.note_read(actor, Change::ABILITIES);
    let grant = grants::grant_of(reader, actor, ability).ok_or(Refusal::NotGranted)?;
    check_grant(reader, grant, event)
}

/// As [`check_ability`], for one grant.
#[inline]
pub(crate) fn check_grant(
    reader: Reader<'_>,
    grant: GrantHandle,
    event: &Payload,
) -> Result<(), Refusal> {
    check_activation(reader, grant, event, &mut AttributeChanges::default())
}

/// Runs the checks, in the order that decides which refusal is given. If they pass, `payment` has
/// the bases that committing would leave.
pub(crate) fn check_activation(
    reader: Reader<'_>,
    handle: GrantHandle,
    event: &Payload,
    payment: &mut AttributeChanges,
) -> Result<(), Refusal> {
    let grant = reader.state.grants.get(handle);
    let grant = grant.filter(|grant| grant.status == GrantStatus::Active);
    let grant = grant.ok_or(Refusal::NotGranted)?;
    let actor = reader.state.actor(grant.owner).ok_or(Refusal::NotGranted)?;
    let def = &reader.defs.abilities[grant.ability];
    reader.note_read(grant.owner, Change::LIFE | Change::ABILITIES | Change::TAGS);

    if actor.life == Life::Dead && !def.survives_death {
        return Err(Refusal::Dead);
    }
    let mut eval = reader.eval_grant(grant);
    if !event.is_echo {
        check_commit(&mut eval, def, payment)?;
    }
    check_own_tags(reader, actor, def)?;
    match &def.cast_target {
        None => check_event(&eval, def, event)?,
        Some(rule) => check_aimed_event(&eval, def, rule, event)?,
    }
    if def.instancing == Instancing::One && reader.is_running(actor, grant.ability) {
        return Err(Refusal::AlreadyRunning);
    }
    if run_limit(reader, actor).is_some() {
        return Err(Refusal::Limit);
    }
    Ok(())
}

/// The checks of what activates it: both sides' tags, and the ability's `when`.
#[inline(always)]
fn check_event(eval: &Eval<'_>, def: &AbilityDef, event: &Payload) -> Result<(), Refusal> {
    let reader = eval.reader;
    check_party(reader, event.instigator, &def.instigator).map_err(Refusal::InstigatorTags)?;
    check_party(reader, event.target, &def.target).map_err(Refusal::TargetTags)?;
    if def.condition.is_some() || !def.reasoned_conditions.is_empty() {
        let targets = event.chosen_targets();
        let eval = Eval {
            targets: Some(&targets),
            ..eval.with_event(event)
        };
        if !eval.allows(&def.condition) {
            return Err(Refusal::Condition);
        }
        for (reason, condition) in &def.reasoned_conditions {
            if !eval.holds(condition) {
                return Err(Refusal::Unmet(*reason));
            }
        }
    }
    Ok(())
}

#[inline(never)]
fn check_aimed_event(
    eval: &Eval<'_>,
    def: &AbilityDef,
    rule: &CastTarget,
    event: &Payload,
) -> Result<(), Refusal> {
    check_event(eval, def, &aiming::aimed_event(eval, rule, event)?)
}

/// The checks that a commit repeats. If they pass, `payment` has the bases that it would leave.
#[inline]
pub(crate) fn check_commit(
    eval: &mut Eval<'_>,
    def: &AbilityDef,
    payment: &mut AttributeChanges,
) -> Result<(), Refusal> {
    cooldowns::check_cooldowns(eval, def)?;
    if def.has_modifiable_cost {
        return costs::check_modified_costs(eval, payment);
    }
    costs::check_costs(eval, &def.costs, payment)
}

/// The limit that leaves no room for another ability, trigger or hook to run on this object.
#[inline]
pub(crate) fn run_limit(reader: Reader<'_>, object: &Object) -> Option<Limit> {
    if object.runs.len() >= limits::PER_ACTOR {
        return Some(Limit::PerActor);
    }
    (reader.state.runs.len() >= limits::RUNS).then_some(Limit::Runs)
}

#[inline]
fn check_own_tags(reader: Reader<'_>, actor: &Object, def: &AbilityDef) -> Result<(), Refusal> {
    let defs = reader.defs;
    let is_blocked_by = |blocked: &[TagId]| defs.tag_tree.first_match(&def.tags, blocked).is_some();
    if let Some(&tag) = def.own.blocked.iter().find(|&&tag| actor.tags.has(tag)) {
        return Err(Refusal::BlockedByTag(tag));
    }
    for rule in &defs.tag_rules {
        if actor.tags.has(rule.tag) && is_blocked_by(&rule.blocks) {
            return Err(Refusal::BlockedByTag(rule.tag));
        }
    }
    for (_, running) in activations(reader, actor) {
        if is_blocked_by(&defs.abilities[running].blocks) {
            return Err(Refusal::BlockedByAbility(running));
        }
    }
    match def.own.required.iter().find(|&&tag| !actor.tags.has(tag)) {
        Some(&tag) => Err(Refusal::MissingTag(tag)),
        None => Ok(()),
    }
}

/// Whether a tag or a running ability blocks an ability, or is one that cancels it.
pub(crate) fn is_suppressed(reader: Reader<'_>, grant: &Grant) -> bool {
    let defs = reader.defs;
    let def = &defs.abilities[grant.ability];
    let actor = &reader.state.objects[grant.owner];
    let is_among = |tags: &[TagId]| defs.tag_tree.first_match(&def.tags, tags).is_some();
    check_own_tags(reader, actor, def).is_err()
        || defs
            .tag_rules
            .iter()
            .any(|rule| actor.tags.has(rule.tag) && is_among(&rule.cancels))
        || activations(reader, actor).any(|(_, running)| is_among(&defs.abilities[running].cancels))
}

/// Checks the event's instigator or target. Nobody has no tags. The error is the tag at fault.
#[inline(always)]
fn check_party(
    reader: Reader<'_>,
    party: Option<ObjectId>,
    needs: &TagRequirements,
) -> Result<(), TagId> {
    if needs.blocked.is_empty() && needs.required.is_empty() {
        return Ok(());
    }
    let has = |tag: TagId| {
        let Some(id) = party else { return false };
        reader.note_read(id, Change::TAGS);
        reader
            .state
            .objects
            .get(id)
            .is_some_and(|party| party.tags.has(tag))
    };
    let blocked = needs.blocked.iter().find(|&&tag| has(tag));
    match blocked.or_else(|| needs.required.iter().find(|&&tag| !has(tag))) {
        Some(&tag) => Err(tag),
        None => Ok(()),
    }
}

/// An actor's running abilities, oldest first.
#[inline]
pub(crate) fn activations<'a, 'o>(
    reader: Reader<'a>,
    actor: &'o Object,
) -> impl Iterator<Item = (RunHandle, AbilityId)> + use<'a, 'o> {
    let runs = &reader.state.runs;
    (actor.runs.iter()).filter_map(move |&run| Some((run, runs[run].activation?.ability)))
}
