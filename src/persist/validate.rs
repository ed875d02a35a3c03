//! Refuses a stored fight that the rules could not have made, before anything is built from it.
//!
//! This needs no content. Numbers, references and positions are checked as they are resolved.

use super::{LoadError, v2};
use crate::base::handles::{Handle, ObjectId};
use crate::base::limits;
use crate::base::time::Time;

fn require(holds: bool, otherwise: &str) -> Result<(), LoadError> {
    match holds {
        true => Ok(()),
        false => Err(LoadError::invalid(otherwise)),
    }
}

fn ascends<T: PartialOrd>(items: impl IntoIterator<Item = T>) -> bool {
    items
        .into_iter()
        .is_sorted_by(|earlier, later| earlier < later)
}

pub(super) fn validate(fight: &v2::Fight) -> Result<(), LoadError> {
    require(fight.now < Time::MAX.as_flicks(), "its clock has run out")?;
    check_tables(fight)?;
    require(
        ascends(fight.objects.iter().map(|object| object.id)),
        "its entities are out of order",
    )?;
    for object in &fight.objects {
        check_object(object)
            .map_err(|fault| LoadError::Invalid(format!("`{}` {fault}", object.template)))?;
    }
    Ok(())
}

fn check_tables(fight: &v2::Fight) -> Result<(), LoadError> {
    let allocation = &fight.allocation;
    let objects = || fight.objects.iter();
    let effects = objects()
        .flat_map(|object| &object.effects)
        .map(|effect| effect.id);
    let grants = objects()
        .flat_map(|object| &object.grants)
        .map(|grant| grant.id);
    let runs = objects().flat_map(|object| &object.runs).map(|run| run.id);
    let cues = fight.cues.iter().map(|cue| cue.id);
    check_table(
        "entities",
        objects().map(|object| object.id),
        &allocation.objects,
        limits::SPAWNS,
    )?;
    check_table("effects", effects, &allocation.effects, limits::RECORDS)?;
    check_table("abilities", grants, &allocation.grants, limits::RECORDS)?;
    check_table("running steps", runs, &allocation.runs, limits::RECORDS)?;
    check_table("cues", cues, &allocation.cues, 4 * limits::RECORDS)?;
    require(
        allocation.ghosts_kept as usize <= slot_count(fight),
        "it miscounts its despawned actors",
    )
}

/// How many slots its objects have ever used.
pub(super) fn slot_count(fight: &v2::Fight) -> usize {
    fight.objects.len() + fight.allocation.objects.free_slots.len()
}

/// Each slot must be either taken once or free once.
fn check_table(
    what: &str,
    taken: impl Iterator<Item = v2::Handle>,
    table: &v2::Handles,
    most: usize,
) -> Result<(), LoadError> {
    let mut slots: Vec<usize> = table.free_slots.iter().map(|&slot| slot as usize).collect();
    // A serial number has 40 bits, and needs room to count on.
    let mut is_sound = table.issued < 1 << 39;
    for handle in taken.map(ObjectId::from_bits) {
        is_sound &= (1..=table.issued).contains(&handle.sequence());
        slots.push(handle.slot());
    }
    slots.sort_unstable();
    // Records that a chain of work is about to free may take a table some way past its limit.
    is_sound &= slots.len() <= 2 * most && slots.iter().copied().eq(0..slots.len());
    require(is_sound, &format!("its table of {what} is broken"))
}

fn check(holds: bool, otherwise: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn check_object(object: &v2::Object) -> Result<(), &'static str> {
    let is_actor = matches!(object.kind, v2::Kind::Actor(_));
    check(
        is_actor
            || object.pose.is_some() && object.life == v2::Life::Alive && object.grants.is_empty(),
        "is of two kinds",
    )?;
    check(
        object.life != v2::Life::Despawned
            || object.effects.is_empty() && object.grants.is_empty() && object.runs.is_empty(),
        "was despawned, and has effects, abilities or running steps",
    )?;
    // Only a projectile changes hands.
    let is_projectile = matches!(object.kind, v2::Kind::Projectile(_));
    check(
        object
            .owner
            .is_none_or(|owner| owner < object.id || is_projectile && owner != object.id),
        "is older than its owner",
    )?;
    check(
        ascends(object.effects.iter().map(|effect| effect.id))
            && ascends(object.grants.iter().map(|grant| grant.id))
            && ascends(object.runs.iter().map(|run| run.id)),
        "has effects, abilities or running steps out of order",
    )?;
    check(
        object.cooldowns.iter().all(|cooldown| cooldown.missing > 0),
        "has a cooldown that is missing no charge",
    )?;
    check(
        object.added_tags.len() <= limits::PER_ACTOR,
        "has too many tags",
    )?;
    if let v2::Kind::Zone(zone) = &object.kind {
        check(
            ascends(&zone.inside) && ascends(&zone.immune),
            "has those inside it out of order",
        )?;
    }
    if let Some(senses) = &object.senses {
        let known = senses.known.iter().map(|known| known.object);
        check(
            known.len() <= limits::PERCEIVED && ascends(known),
            "has broken senses",
        )?;
    }
    object.effects.iter().try_for_each(check_effect)?;
    object
        .runs
        .iter()
        .try_for_each(|run| check_run(run, object))?;
    let montages = object.runs.iter().filter(|run| run.montage.is_some());
    check(montages.count() <= 1, "plays two montages")
}

fn check_effect(effect: &v2::Effect) -> Result<(), &'static str> {
    check(effect.stacks > 0, "has an effect with no stacks")?;
    check(
        effect
            .period
            .is_none_or(|period| period >= Time::from_millis(1).as_flicks()),
        "has an effect with a period of nothing",
    )?;
    check(
        effect.modifiers.is_empty() || effect.status == v2::EffectStatus::Active,
        "has a modifier that belongs to no active effect",
    )
}

fn check_run(run: &v2::Run, object: &v2::Object) -> Result<(), &'static str> {
    let has_host = match run.host {
        v2::Host::Object => true,
        v2::Host::Grant(id) => object
            .grants
            .binary_search_by_key(&id, |grant| grant.id)
            .is_ok(),
        v2::Host::Effect(id) => object
            .effects
            .binary_search_by_key(&id, |effect| effect.id)
            .is_ok(),
    };
    check(has_host, "runs steps that are not its own")?;
    check(
        run.activation.is_none() || matches!(run.host, v2::Host::Grant(_)),
        "has an activation of no ability",
    )?;
    check(
        run.montage
            .as_ref()
            .is_none_or(|montage| montage.rate >= 0.0),
        "plays a montage backward",
    )
}
