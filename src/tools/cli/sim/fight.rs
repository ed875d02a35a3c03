//! Plays one seed, and counts what happened.

use std::collections::HashMap;

use crate::tools::scenario::Scenario;
use crate::{EventKind, HitKind, HitReport};
use hecs::Entity;

use super::tally::{DamageSource, Fights, Tally, Who};

/// Adds the fight with this seed to `tally`.
pub fn play(scenario: &Scenario, seed: u64, tally: &mut Tally) {
    let content = scenario.content();
    let mut playback = scenario.clone().with_seed(seed).start_quiet();
    // The despawned stay, since what they set going may still hit.
    let mut known: HashMap<Entity, Who> = HashMap::new();
    let mut is_faulty = false;
    while playback.step() {
        for event in playback.events() {
            let who = |entity: Option<Entity>| {
                entity
                    .and_then(|entity| known.get(&entity).copied())
                    .unwrap_or(Who::Nobody)
            };
            match (&event.kind, event.actor) {
                (&EventKind::Spawned { template, .. }, Some(entity)) => {
                    let member = scenario
                        .cast()
                        .position(|name| playback.entity(name) == Some(entity));
                    known.insert(entity, member.map_or(Who::Spawn(template), Who::Member));
                }
                (&EventKind::AbilityActivated { ability, .. }, actor) => {
                    tally
                        .usage
                        .entry((who(actor), DamageSource::Ability(ability)))
                        .or_default()
                        .uses += 1;
                }
                (EventKind::Hit(hit), _)
                    if !hit.cancelled
                        && content.vital().is_none_or(|vital| vital == hit.attribute) =>
                {
                    count_hit(who(hit.attacker), hit, tally);
                }
                (EventKind::Fault(_), _) => is_faulty = true,
                _ => {}
            }
        }
    }

    let outcome = playback.finish();
    let this_fight = Fights::one(seed);
    let winner = outcome.winner().and_then(|team| content.team(team).ok());
    *tally.results.entry(winner).or_default() += this_fight;
    *tally
        .lengths
        .entry((outcome.time().as_secs() * 1000.0).round() as u64)
        .or_default() += this_fight;
    tally.timeouts += u64::from(winner.is_none() && outcome.time() >= scenario.length());
    if is_faulty {
        tally.faulty += this_fight;
    }
}

fn count_hit(attacker: Who, hit: &HitReport, tally: &mut Tally) {
    let source = hit
        .ability
        .map(DamageSource::Ability)
        .or(hit.effect.map(DamageSource::Effect));
    let usage = tally
        .usage
        .entry((attacker, source.unwrap_or(DamageSource::Other)))
        .or_default();
    usage.hits += 1;
    match hit.kind {
        HitKind::Heal => usage.healing.add(hit.dealt),
        _ => usage.damage.add(hit.dealt),
    }
}
