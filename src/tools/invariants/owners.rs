//! Everything that runs has a live owner that knows of it.

use std::collections::BTreeMap;

use super::{CheckResult, require, who};
use crate::base::handles::{CueHandle, ObjectId, RunHandle};
use crate::content::{Revocation, Step};
use crate::sim::Reader;
use crate::sim::components::Abilities;
use crate::state::{GrantStatus, Held, Host, Life, ListenerOwner, Mover, Object, Run, Status};

pub(super) fn check(reader: Reader<'_>) -> CheckResult {
    check_effects(reader)?;
    check_grants(reader)?;
    (reader.state.runs.iter()).try_for_each(|(handle, run)| check_run(reader, handle, run))?;
    (reader.state.objects.iter()).try_for_each(|(id, object)| check_object(reader, id, object))?;
    check_cues(reader)
}

fn check_effects(reader: Reader<'_>) -> CheckResult {
    for (handle, effect) in reader.state.effects.iter() {
        let def = &reader.defs.effects[effect.def];
        let who = who(reader, effect.target);
        let label = &def.label;
        let target = reader.state.actor(effect.target);
        require!(
            effect.status.is_on(),
            "{label} on {who} is over, and was not freed"
        );
        require!(
            target.is_some_and(|target| target.effects.contains(&handle)),
            "{label} has outlived its place on {who}"
        );
        require!(
            def.survives_death || reader.state.is_alive(effect.target),
            "{label} has outlived the death of {who}"
        );
        let limit = def
            .stacking
            .as_ref()
            .map_or(u32::MAX, |stacking| stacking.limit);
        require!(
            (1..=limit).contains(&effect.stacks),
            "{label} on {who} has {} stacks",
            effect.stacks
        );
        let is_guard = def.is_guard() && effect.status == Status::Active;
        require!(
            target.is_some_and(
                |target| target.guards.iter().any(|guard| guard.effect == handle) == is_guard
            ),
            "the interceptors of {label} on {who} do not follow whether it is active"
        );
    }
    Ok(())
}

fn check_grants(reader: Reader<'_>) -> CheckResult {
    let defs = reader.defs;
    let state = reader.state;
    for (handle, grant) in state.grants.iter() {
        let name = defs.abilities.name(grant.ability);
        let who = who(reader, grant.owner);
        let is_listed = state
            .actor(grant.owner)
            .is_some_and(|owner| owner.grants.contains(&handle));
        require!(
            is_listed,
            "the grant of `{name}` has outlived its place on {who}"
        );
        if grant.status != GrantStatus::Active {
            let is_running = (state.runs.iter())
                .any(|(_, run)| run.host == Host::Grant(handle) && run.activation.is_some());
            require!(
                is_running,
                "`{name}` was taken from {who}, and was not freed"
            );
        } else if let Some((giver, index)) = grant.given_by {
            let giver = state
                .effects
                .get(giver)
                .filter(|effect| effect.status == Status::Active);
            let given =
                giver.and_then(|effect| defs.effects[effect.def].abilities.get(usize::from(index)));
            require!(
                given.is_some_and(|given| given.on_remove != Revocation::Keep),
                "{who} still has `{name}`, though the effect that gave it has stopped"
            );
        }
    }
    Ok(())
}

fn check_run(reader: Reader<'_>, handle: RunHandle, run: &Run) -> CheckResult {
    let state = reader.state;
    let program = reader.defs.program(run.program);
    let name = || {
        format!(
            "`{}` of {} on {}",
            program.role,
            program.label,
            who(reader, run.me)
        )
    };
    let has_host = match run.host {
        Host::Grant(grant) => state.grants.get(grant).is_some(),
        Host::Effect(effect) => state.effects.get(effect).is_some(),
        Host::Object(object) => state.present(object).is_some(),
    };
    let is_listed = state
        .present(run.me)
        .is_some_and(|object| object.runs.contains(&handle));
    require!(has_host && is_listed, "{} has outlived its owner", name());
    let is_waiting = (run.open_steps.iter()).any(|open| {
        matches!(
            program.node(open.node).step,
            Step::Task(_) | Step::Repeat { .. }
        )
    });
    require!(
        is_waiting,
        "{} waits for nothing, and has not ended",
        name()
    );

    if let Some(activation) = run.activation {
        let def = &reader.defs.abilities[activation.ability];
        require!(
            def.survives_death || state.is_alive(run.me),
            "{} has outlived a death",
            name()
        );
        let holds = |&tag| run.held.iter().any(|held| held.what == Held::Tag(tag));
        require!(
            def.holds.iter().all(holds),
            "{} does not hold its tags",
            name()
        );
    }
    for held in &run.held {
        let is_open = match held.window {
            None => held.node == 0 || run.open_steps.iter().any(|open| open.node == held.node),
            Some(window) => run
                .montage
                .as_ref()
                .is_some_and(|playing| playing.open_windows.contains(&window)),
        };
        require!(
            is_open,
            "{} holds something for a scope or a window that has closed",
            name()
        );
    }
    let plays = state
        .present(run.me)
        .is_some_and(|object| object.montage == Some(handle));
    require!(
        plays == run.montage.is_some(),
        "{} and its actor disagree on whose montage plays",
        name()
    );
    Ok(())
}

fn check_object(reader: Reader<'_>, id: ObjectId, object: &Object) -> CheckResult {
    let state = reader.state;
    let who = who(reader, id);
    let lists_live_objects = object
        .effects
        .iter()
        .all(|&effect| state.effects.get(effect).is_some())
        && object
            .grants
            .iter()
            .all(|&grant| state.grants.get(grant).is_some())
        && object
            .runs
            .iter()
            .chain(&object.montage)
            .all(|&run| state.runs.get(run).is_some())
        && (object.guards.iter()).all(|guard| object.effects.contains(&guard.effect));
    require!(
        lists_live_objects,
        "{who} lists an effect, a grant or a run that is gone"
    );
    for listener in &object.listeners {
        let is_live = match listener.who {
            ListenerOwner::Step(run, token) => is_step_waiting(reader, run, token),
            ListenerOwner::Activation(grant) | ListenerOwner::GrantTrigger(grant, _) => state
                .grants
                .get(grant)
                .is_some_and(|grant| grant.status == GrantStatus::Active),
            ListenerOwner::EffectTrigger(effect, _) => state
                .effects
                .get(effect)
                .is_some_and(|effect| effect.status == Status::Active),
            ListenerOwner::TemplateTrigger(_) => object.life != Life::Despawned,
        };
        require!(
            is_live,
            "a trigger or a task on {who} still listens, though its owner has stopped"
        );
    }
    if object.life == Life::Despawned {
        return Ok(());
    }
    check_present_object(reader, id, object)
}

fn is_step_waiting(reader: Reader<'_>, run: RunHandle, token: u32) -> bool {
    let run = reader.state.runs.get(run);
    run.is_some_and(|run| run.with_token(token).is_some())
}

/// What need not hold of the ghost that a despawned actor leaves.
fn check_present_object(reader: Reader<'_>, id: ObjectId, object: &Object) -> CheckResult {
    let state = reader.state;
    let who = who(reader, id);
    if let Some(motion) = object.motion() {
        let movers = [
            motion.walk.map(|walk| walk.mover),
            motion.dash.map(|dash| dash.mover),
            motion.leap.and_then(|leap| leap.mover),
            motion.turn.map(|turn| turn.mover),
        ];
        let is_orphan = |mover| matches!(mover, Some(Mover::Step(run, token)) if !is_step_waiting(reader, run, token));
        require!(
            !movers.into_iter().any(is_orphan),
            "{who} still moves for a step that has ended"
        );
        // Other walkers steer by these, so one bad number would spread through a crowd.
        if let Some(avoidance) = motion.walk.and_then(|walk| walk.avoidance) {
            require!(
                avoidance.rank.is_finite() && (avoidance.wish + avoidance.intent).is_finite(),
                "{who} avoids others by numbers that are not finite"
            );
        }
    }
    if let Some(owner) = object
        .owner
        .filter(|_| reader.defs.templates[object.template].ends_with_owner)
    {
        require!(state.is_alive(owner), "{who} has outlived its owner");
    }
    let is_listed = |owner: &Object| owner.spawns.contains(&id);
    let is_own = |&spawn: &ObjectId| {
        state
            .present(spawn)
            .is_some_and(|spawned| spawned.owner == Some(id))
    };
    require!(
        (object.owner.and_then(|owner| state.present(owner))).is_none_or(is_listed)
            && object.spawns.iter().all(is_own),
        "{who} disagrees with its owner or its spawns on who owns whom"
    );
    let is_placed = reader
        .pose(id)
        .is_none_or(|pose| pose.position.is_finite() && pose.facing.is_finite());
    require!(is_placed, "the pose of {who} is not finite");
    if object.is_actor() {
        let grants = object
            .grants
            .iter()
            .filter_map(|&grant| state.grants.get(grant));
        let granted = grants
            .filter(|grant| grant.status == GrantStatus::Active)
            .map(|grant| grant.ability);
        let running =
            (object.runs.iter()).filter_map(|&run| Some(state.runs.get(run)?.activation?.ability));
        let is_shown = reader
            .world
            .get::<&Abilities>(object.entity)
            .is_ok_and(|shown| {
                granted.eq(shown.granted().iter().copied())
                    && running.eq(shown.running().iter().copied())
            });
        require!(
            is_shown,
            "the `Abilities` component of {who} is out of date"
        );
    }
    Ok(())
}

/// A looping cue has one holder, or else a time at which it ends.
fn check_cues(reader: Reader<'_>) -> CheckResult {
    let state = reader.state;
    let of_objects = state.objects.iter().flat_map(|(_, object)| &object.cues);
    let effects = state
        .effects
        .iter()
        .filter(|(_, effect)| effect.status == Status::Active);
    let held = state.runs.iter().flat_map(|(_, run)| &run.held);
    let of_runs = held.filter_map(|held| match &held.what {
        Held::Cue(cue) => Some(cue),
        _ => None,
    });
    let mut holders = BTreeMap::<CueHandle, usize>::new();
    for &cue in of_objects
        .chain(effects.flat_map(|(_, effect)| &effect.cues))
        .chain(of_runs)
    {
        *holders.entry(cue).or_default() += 1;
    }
    for (handle, cue) in state.cues.iter() {
        let owners = holders.remove(&handle).unwrap_or(0) + usize::from(cue.ends.is_some());
        require!(
            owners == 1,
            "the looping cue `{}` has {owners} owners",
            reader.defs.tags.name(cue.tag)
        );
    }
    require!(
        holders.is_empty(),
        "a looping cue has stopped while it is still held"
    );
    Ok(())
}
