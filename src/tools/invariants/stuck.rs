//! Lets a fight come to rest, finds what never ends, and then empties it.

use super::{CheckResult, Invariants, Violation, disabling, require, who};
use crate::api::Simulation;
use crate::base::events::{EndReason, Event, EventKind, RemovalReason};
use crate::base::handles::{EffectHandle, ObjectId, RunHandle};
use crate::base::ids::{InputId, TagId};
use crate::base::names::lookup_key;
use crate::base::scene::Scene;
use crate::base::time::Time;
use crate::content::{AbilityDef, Defs, InputMode, Topic};
use crate::drivers::{ai, input, steps};
use crate::rules::effects;
use crate::sim::{Reader, Sim};
use crate::state::{ActiveEffect, Held, Input, Life, NodeState, ObjectKind, Run};

/// Each round waits twice as long as the last, for about four minutes in all.
const FIRST_WAIT: Time = Time::from_millis(500);
const ROUNDS: u32 = 9;

/// Until this round the actors are left alone. From it on they try their controls.
const FIRST_ROUND_WITH_INPUT: u32 = 3;

/// How often an emptied fight may be filled again by what ran as objects went.
const MAX_DESPAWN_PASSES: usize = 32;

/// Something that should end, and has no time set for it.
#[derive(Clone, Copy, PartialEq)]
enum Suspect {
    Ability(RunHandle),
    /// With the disabling tag that it holds.
    Steps(RunHandle, TagId),
    Effect(EffectHandle, TagId),
    /// An actor's tag, from effects that each end and bring on the next.
    Renewed(ObjectId, TagId),
}

impl Invariants {
    /// Ends a fight, to find what is stuck in it and what it leaks.
    ///
    /// It stops every tree, lets go of all input, removes the endless effects that the game applied, and waits.
    /// An ability that goes on although it is not a passive, or a tag that still blocks or immobilises a living
    /// actor, breaks the rule `stuck`. Then it despawns everything, and nothing may be left.
    pub fn wind_down<S: Scene>(&mut self, sim: &mut Simulation<S>) -> Result<(), Violation> {
        self.excuses_faults &= self.has_had_faults;
        drop(sim.edit());
        self.drain_and_check(sim)?;
        if !self.trusts_content {
            self.find_stuck(sim)?;
        }
        for _ in 0..MAX_DESPAWN_PASSES {
            let entities = sim.view().entities();
            for entity in entities {
                // One of the game's own steps may already have despawned it.
                _ = sim.world.despawn(entity);
            }
            sim.step();
            self.drain_and_check(sim)?;
            if sim.view().entities().is_empty() {
                let verdict = check_empty(sim.view().reader());
                return verdict
                    .map_err(|message| Violation::new("leaks", sim.combat.now(), message));
            }
        }
        Ok(())
    }

    fn find_stuck<S: Scene>(&mut self, sim: &mut Simulation<S>) -> Result<(), Violation> {
        let began = sim.combat.now();
        let mut suspects = Vec::new();
        let before = super::records(&sim.view());
        for round in 0..ROUNDS {
            self.stop_outside_input(sim);
            if round >= FIRST_ROUND_WITH_INPUT {
                suspects
                    .iter()
                    .for_each(|&suspect| give_awaited_input(sim, suspect));
            }
            sim.step_by(FIRST_WAIT.times(1 << round));
            self.check_growth(&sim.view(), before)?;
            let events: Vec<Event> = sim.combat.drain_events().collect();
            self.check(&sim.view(), &events)?;
            // What begins later and keeps being replaced is the fight going on, not something stuck.
            let found = self.suspects(sim.view().reader(), began);
            let is_old =
                |suspect: &Suspect| round <= FIRST_ROUND_WITH_INPUT || suspects.contains(suspect);
            suspects = found.into_iter().filter(is_old).collect();
            suspects.retain(|suspect| match *suspect {
                Suspect::Renewed(actor, tag) => {
                    !was_ever_without(sim.view().reader(), &events, actor, tag)
                }
                _ => true,
            });
            if suspects.is_empty() && round >= FIRST_ROUND_WITH_INPUT {
                return Ok(());
            }
        }
        // A tag says more than the ability that holds it.
        let worst = suspects
            .iter()
            .min_by_key(|suspect| matches!(suspect, Suspect::Ability(_)));
        let message = worst.and_then(|&suspect| describe(sim.view().reader(), suspect));
        message.map_or(Ok(()), |message| {
            Err(Violation::new("stuck", sim.combat.now(), message))
        })
    }

    /// Takes away everything by which players, trees and the game keep a fight going.
    fn stop_outside_input<S: Scene>(&self, sim: &mut Simulation<S>) {
        let mut edit = sim.edit();
        let actors: Vec<ObjectId> = edit.sim.state.objects.iter().map(|(id, _)| id).collect();
        for actor in actors {
            edit.change(|sim| release_controls(sim, actor));
        }
        for &effect in &self.from_game {
            if edit
                .sim
                .state
                .effects
                .get(effect)
                .is_some_and(|effect| effect.ends == Time::MAX)
            {
                edit.change(|sim| effects::remove(sim, effect, RemovalReason::Removed));
            }
        }
    }

    fn suspects(&self, reader: Reader<'_>, began: Time) -> Vec<Suspect> {
        let defs = reader.defs;
        let state = reader.state;
        let may_last = |name: &str| self.may_last.contains(&lookup_key(name));
        let mut suspects = Vec::new();
        for (handle, run) in state.runs.iter() {
            let ability = run
                .origin
                .ability
                .map(|ability| defs.abilities.name(ability));
            let effect = run.origin.effect.map(|effect| defs.effects.name(effect));
            if !state.is_alive(run.me)
                || ability.into_iter().chain(effect).any(may_last)
                || has_way_out(defs, run, began)
            {
                continue;
            }
            let held = run.held.iter().find_map(|held| match held.what {
                Held::Tag(tag) => disabling::disables(reader, run.me, tag).then_some(tag),
                Held::Effect(effect) => disabling::endless(reader, state.effects.get(effect)?),
                Held::Cue(_) | Held::Spawn(_) => None,
            });
            let def = run
                .activation
                .map(|activation| &defs.abilities[activation.ability]);
            // Such an ability ends with its tag, so what grants the tag answers for it.
            if def.is_none_or(|def| def.runs_while.is_none()) {
                suspects.extend(held.map(|tag| Suspect::Steps(handle, tag)));
                suspects.extend(
                    def.filter(|def| !is_passive(defs, def))
                        .map(|_| Suspect::Ability(handle)),
                );
            }
        }
        for (handle, effect) in state.effects.iter() {
            let def = &defs.effects[effect.def];
            let has_way_out = def.remove_when.is_some()
                || def.ongoing.is_some()
                || def
                    .triggers
                    .iter()
                    .any(|trigger| comes_from_outside(defs, trigger.topic));
            if state.is_alive(effect.target)
                && !has_way_out
                && !may_last(defs.effects.name(effect.def))
                && !is_innate_or_held(reader, handle, effect)
            {
                let endless = disabling::endless(reader, effect);
                suspects.extend(endless.map(|tag| Suspect::Effect(handle, tag)));
                // A long one is not seen to end, and so may never come round again.
                if effect.duration < FIRST_WAIT.times(1 << (ROUNDS - 2)) {
                    let renewed = disabling::renewed(reader, effect);
                    suspects.extend(renewed.map(|tag| Suspect::Renewed(effect.target, tag)));
                }
            }
        }
        suspects
    }
}

fn release_controls(sim: &mut Sim<'_>, actor: ObjectId) {
    if sim.state.actor(actor).is_none() {
        return;
    }
    ai::stop(sim, actor);
    input::handle_input(
        sim,
        actor,
        Input::Held {
            inputs: 0,
            confirm: false,
            cancel: false,
        },
    );
    input::handle_input(sim, actor, Input::Steer(glam::Vec3::ZERO));
    let defs = sim.defs;
    // The game may have activated one with no input, and it is then the game's to end.
    let is_players = |run: &Run| {
        (run.activation).is_some_and(|activation| {
            defs.abilities[activation.ability].input_mode != InputMode::Press
        })
    };
    steps::end_runs(sim, actor, EndReason::Released, is_players);
}

/// Gives the input that a run waits for.
fn give_awaited_input<S: Scene>(sim: &mut Simulation<S>, suspect: Suspect) {
    let (Suspect::Ability(run) | Suspect::Steps(run, _)) = suspect else {
        return;
    };
    let mut edit = sim.edit();
    let Some(run) = edit.sim.state.runs.get(run) else {
        return;
    };
    let tap = |input: InputId| vec![Input::Press(input), Input::Release(input)];
    let inputs = run.open_steps.iter().flat_map(|open| match open.state {
        NodeState::Listening(Topic::Press(input) | Topic::Release(input)) => tap(input),
        NodeState::Listening(Topic::Confirm | Topic::Cancel) => vec![Input::Confirm, Input::Cancel],
        _ => Vec::new(),
    });
    let (actor, inputs): (ObjectId, Vec<Input>) = (run.me, inputs.collect());
    for input in inputs {
        edit.change(|sim| input::handle_input(sim, actor, input));
    }
}

/// Whether it starts unasked, and so may go on for as long as its reason does, as a chase does.
fn is_passive(defs: &Defs, def: &AbilityDef) -> bool {
    def.activates_on_grant
        || def
            .activated_by
            .iter()
            .any(|&topic| comes_from_outside(defs, topic))
}

/// Whether it is in a long wait that will end, or waits for something that others do to its actor.
fn has_way_out(defs: &Defs, run: &Run, began: Time) -> bool {
    let longest = FIRST_WAIT.times(1 << (ROUNDS - 1));
    run.open_steps.iter().any(|open| match open.state {
        NodeState::Timed { since, ends } => {
            ends < Time::MAX && ends > began + longest && ends - since > longest
        }
        NodeState::Listening(topic) => comes_from_outside(defs, topic),
        _ => false,
    })
}

/// Hits, deaths, senses and casts come whenever others choose, so that their not coming proves nothing.
fn comes_from_outside(defs: &Defs, topic: Topic) -> bool {
    match topic {
        Topic::Event(tag) => super::is_built_in(defs, tag),
        Topic::Targeted(_) | Topic::Interrupted(_) => true,
        _ => false,
    }
}

/// Whether the events show an actor without a tag for some time, and not only between two effects.
fn was_ever_without(reader: Reader<'_>, events: &[Event], actor: ObjectId, tag: TagId) -> bool {
    let entity = reader.state.entity_of(actor);
    let mut lost = None;
    let mut own = events.iter().filter(|event| event.actor == entity);
    own.any(|event| match event.kind {
        EventKind::TagRemoved { tag: changed } if changed == tag => {
            lost = Some(event.time);
            false
        }
        EventKind::TagAdded { tag: changed } if changed == tag => {
            lost.is_some_and(|at| at < event.time)
        }
        _ => false,
    })
}

/// Whether an effect is part of what its actor is, or a run or a zone answers for it.
fn is_innate_or_held(reader: Reader<'_>, handle: EffectHandle, effect: &ActiveEffect) -> bool {
    let state = reader.state;
    let actor = state
        .actor(effect.target)
        .and_then(|object| reader.defs.templates[object.template].actor());
    let zone_holds = |kind: &ObjectKind| matches!(kind, ObjectKind::Zone(area) if area.effects.iter().any(|occupant| occupant.1 == handle));
    actor.is_some_and(|actor| actor.effects.contains(&effect.def))
        || state.runs.iter().any(|(_, run)| {
            run.held
                .iter()
                .any(|held| held.what == Held::Effect(handle))
        })
        || state
            .objects
            .iter()
            .any(|(_, object)| zone_holds(&object.kind))
}

fn describe(reader: Reader<'_>, suspect: Suspect) -> Option<String> {
    let defs = reader.defs;
    let state = reader.state;
    let owner = |run| {
        state
            .runs
            .get(run)
            .map(|run| (who(reader, run.me), &defs.program(run.program).label))
    };
    Some(match suspect {
        Suspect::Ability(run) => {
            let (who, label) = owner(run)?;
            format!(
                "{label} of {who} never ends, although it is not a passive and all input was let go"
            )
        }
        Suspect::Steps(run, tag) => {
            let (who, label) = owner(run)?;
            format!(
                "{who} is left with `{}` for ever: {label} holds it, and never finishes",
                defs.tags.name(tag)
            )
        }
        Suspect::Effect(effect, tag) => {
            let effect = state.effects.get(effect)?;
            let who = who(reader, effect.target);
            let label = &defs.effects[effect.def].label;
            format!(
                "{who} is left with `{}` for ever: {label} grants it, and nothing removes that",
                defs.tags.name(tag)
            )
        }
        Suspect::Renewed(actor, tag) => {
            let mut effects = state.effects.iter().map(|(_, effect)| effect);
            let effect = effects.find(|effect| {
                effect.target == actor && disabling::renewed(reader, effect) == Some(tag)
            })?;
            let who = who(reader, actor);
            let label = &defs.effects[effect.def].label;
            format!(
                "{who} is left with `{}` for ever: {label} grants it, and keeps being applied again by its own steps",
                defs.tags.name(tag)
            )
        }
    })
}

fn check_empty(reader: Reader<'_>) -> CheckResult {
    let state = reader.state;
    let left = [
        ("effects", state.effects.len()),
        ("grants", state.grants.len()),
        ("runs", state.runs.len()),
        (
            "looping cues",
            state
                .cues
                .iter()
                .filter(|(_, cue)| cue.ends.is_none())
                .count(),
        ),
        ("moving bodies", state.index.moving.len()),
        ("zones", state.index.zones.len()),
        ("entities", state.index.present as usize),
        (
            "projectiles and zones",
            state
                .objects
                .iter()
                .filter(|(_, object)| !object.is_actor() || object.life != Life::Despawned)
                .count(),
        ),
    ];
    for (what, count) in left {
        require!(
            count == 0,
            "everything was despawned, and {what} are left: {count}"
        );
    }
    Ok(())
}
