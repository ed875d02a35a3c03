//! Takes an ability through the gate, commits it, starts its steps, and ends it.
//!
//! Players, trees and events all come through [`activate_grant`].

use super::interruptions::Blame;
use super::steps::{self, Next, ROOT};
use super::{casts, dispatch, passives};
use crate::base::events::{EndReason, EventKind, Refusal};
use crate::base::handles::{GrantHandle, ObjectId, RunHandle};
use crate::base::ids::{AbilityId, TagId};
use crate::base::limits::{self, Limit};
use crate::content::{AbilityDef, CastTarget, Instancing, Topic};
use crate::rules::abilities;
use crate::rules::attributes::{self, AttributeChanges};
use crate::sim::{AiWork, Interrupter, LoopMember, Sim, Work};
use crate::state::{Activation, Grant, GrantStatus, Held, Host, Payload, Run};

/// As [`activate_grant`], for an actor's oldest grant of an ability.
#[inline]
pub(crate) fn activate_ability(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    ability: AbilityId,
    event: &Payload,
    is_for_tree: bool,
) -> Result<RunHandle, Refusal> {
    match abilities::grant_of(sim.reader(), actor, ability) {
        Some(grant) => activate_grant(sim, grant, event, is_for_tree),
        None => Err(refuse(sim, actor, ability, Refusal::NotGranted)),
    }
}

/// Runs the ability's steps up to their first wait, by when it may have ended. A refusal is also an event.
pub(crate) fn activate_grant(
    sim: &mut Sim<'_>,
    grant: GrantHandle,
    event: &Payload,
    is_for_tree: bool,
) -> Result<RunHandle, Refusal> {
    let Grant { ability, owner, .. } = sim.state.grants[grant];
    let def = &sim.defs.abilities[ability];
    let mut payment = AttributeChanges::default();
    let had_read_unknown = sim.read_scratch.take_unknown();
    let checked = abilities::check_activation(sim.reader(), grant, event, &mut payment);
    let is_unknown = sim.read_scratch.swap_unknown(had_read_unknown);
    if sim.read_scratch.prediction().is_some() && (is_unknown || def.awaits_server) {
        // It is the server's to start or to refuse, so the client's game is told of neither.
        return Err(Refusal::Condition);
    }
    if let Err(reason) = checked {
        return Err(refuse(sim, owner, ability, reason));
    }
    if sim.scratch.extension_depth >= limits::EXTENSION_DEPTH {
        sim.limit_reached(
            Some(owner),
            Limit::ExtensionDepth,
            "extensions inside one another",
        );
        return Err(refuse(sim, owner, ability, Refusal::Limit));
    }
    Ok(match &def.cast_target {
        None => start(sim, grant, event, is_for_tree, &mut payment),
        Some(rule) => start_aimed(sim, grant, rule, event, is_for_tree, &mut payment),
    })
}

#[inline(never)]
fn start_aimed(
    sim: &mut Sim<'_>,
    grant: GrantHandle,
    rule: &CastTarget,
    event: &Payload,
    is_for_tree: bool,
    payment: &mut AttributeChanges,
) -> RunHandle {
    // The gate has just accepted it, but a game's own function in the filter may change its answer.
    let aimed = abilities::aimed_event(&sim.eval(grant), rule, event);
    let event = aimed.as_ref().unwrap_or(event);
    start(sim, grant, event, is_for_tree, payment)
}

/// Starts an ability that has passed the gate.
#[inline(always)]
fn start(
    sim: &mut Sim<'_>,
    grant: GrantHandle,
    event: &Payload,
    is_for_tree: bool,
    payment: &mut AttributeChanges,
) -> RunHandle {
    let Grant { ability, owner, .. } = sim.state.grants[grant];
    let def = &sim.defs.abilities[ability];
    cancel_tagged(sim, owner, &def.cancels, Interrupter::Grant(grant));
    if def.instancing == Instancing::Restart {
        sim.blaming(Interrupter::Grant(grant), |sim| {
            steps::end_runs(sim, owner, EndReason::Cancelled, |run| {
                run.ability() == Some(ability)
            })
        });
    }

    let run = open_run(sim, grant, event, is_for_tree);
    steps::run_strand(sim, run, |sim| {
        hold_tags(sim, run, owner, def);
        if !event.is_echo {
            if def.commits_at_once {
                pay(sim, run, payment);
            }
            sim.signal(owner, Topic::Activated(Some(ability)), |sim| {
                ability_payload(sim, run, 0.0)
            });
            if sim.defs.watches_casts && def.commits_at_once {
                casts::on_commit(sim, run, ability);
            }
        }
        // Whatever answers the activation, such as a counterspell, comes before its first step.
        dispatch::run_queued(sim);
        Next::Enter(ROOT)
    });
    run
}

/// Makes and announces an activation's run, which has yet to begin.
#[inline(always)]
pub(super) fn open_run(
    sim: &mut Sim<'_>,
    grant: GrantHandle,
    event: &Payload,
    is_for_tree: bool,
) -> RunHandle {
    let Grant {
        ability,
        owner,
        input,
        ..
    } = sim.state.grants[grant];
    let def = &sim.defs.abilities[ability];
    let run = steps::new_run(
        sim,
        def.steps,
        Host::Grant(grant),
        event.chosen_targets(),
        event,
    );
    let key = sim.emit(Some(owner), EventKind::AbilityActivated { ability, run });
    let started = &mut sim.state.runs[run];
    started.origin.cause = Some(key);
    started.activation = Some(Activation {
        ability,
        input,
        is_committed: false,
        released: None,
        is_for_tree,
        is_echo: event.is_echo,
    });
    run
}

/// The first thing that an activation's run does.
#[inline(always)]
pub(super) fn hold_tags(sim: &mut Sim<'_>, run: RunHandle, owner: ObjectId, def: &AbilityDef) {
    abilities::note_running_changed(sim, owner);
    for &tag in &def.holds {
        sim.add_tag(owner, tag);
        steps::add_holding(sim, run, ROOT, None, Held::Tag(tag));
    }
}

/// Activates a grant from the queue, unless it has been revoked since or is part of an endless loop.
pub(super) fn activate_queued(sim: &mut Sim<'_>, grant: GrantHandle, event: &Payload) {
    let Grant {
        ability,
        owner,
        status,
        ..
    } = sim.state.grants[grant];
    let program = sim.defs.abilities[ability].steps;
    if status == GrantStatus::Active
        && sim.extend_chain(owner, LoopMember::Program(program))
        && activate_grant(sim, grant, event, false).is_err()
    {
        passives::on_refused(sim, grant);
    }
}

/// Tells the game of a refusal, and returns it.
pub(super) fn refuse(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    ability: AbilityId,
    reason: Refusal,
) -> Refusal {
    if reason == Refusal::Limit
        && let Some(limit) = abilities::run_limit(sim.reader(), &sim.state.objects[actor])
    {
        sim.limit_reached(Some(actor), limit, "running abilities, triggers and hooks");
    }
    sim.emit(Some(actor), EventKind::AbilityRefused { ability, reason });
    reason
}

/// What triggers and `on_end` are told of an activation.
pub(super) fn ability_payload(sim: &mut Sim<'_>, run: RunHandle, magnitude: f64) -> Payload {
    let run = &sim.state.runs[run];
    let activation = run.activation.expect("the run is an ability's");
    let tags = &sim.defs.abilities[activation.ability].tags;
    Payload {
        instigator: Some(run.me),
        target: run.targets.object(),
        magnitude,
        // An echo has no echo.
        ability: (!activation.is_echo).then_some(activation.ability),
        from_ability: sim.defs.remembered(Some(activation.ability)),
        targets: run.targets.clone(),
        tags: sim.scratch.tags.short(tags.iter().copied()),
        ..Payload::default()
    }
}

/// The `Commit` step: checks the cooldown and the costs again, and pays all or nothing. Returns
/// whether the ability may go on.
pub(super) fn commit_ability(sim: &mut Sim<'_>, run: RunHandle) -> bool {
    let Run {
        me,
        host,
        activation,
        ..
    } = *sim.state.runs[run];
    let Some(activation) = activation else {
        return false;
    };
    if activation.is_echo {
        return true;
    }
    let def = &sim.defs.abilities[activation.ability];
    let mut payment = AttributeChanges::default();
    let mut checked = abilities::check_commit(&mut sim.eval(host), def, &mut payment);
    if let Some(rule) = &def.cast_target {
        checked = checked.and_then(|()| abilities::recheck_target(&sim.eval(run), rule));
    }
    match checked {
        Ok(()) => {
            pay(sim, run, &mut payment);
            // A later commit, as a channel's, pays again and is the same cast.
            if sim.defs.watches_casts && !activation.is_committed {
                casts::on_commit(sim, run, activation.ability);
            }
        }
        Err(reason) => {
            refuse(sim, me, activation.ability, reason);
        }
    }
    checked.is_ok()
}

/// Starts the cooldowns and pays costs that have been checked.
fn pay(sim: &mut Sim<'_>, run: RunHandle, payment: &mut AttributeChanges) {
    let Run {
        me,
        ref mut activation,
        ..
    } = *sim.state.runs[run];
    let activation = activation.as_mut().expect("the run is an ability's");
    activation.is_committed = true;
    let ability = activation.ability;
    sim.emit(Some(me), EventKind::AbilityCommitted { ability, run });
    abilities::start_cooldowns(sim, run, &sim.defs.abilities[ability], false);
    if sim.defs.watches_casts {
        casts::announce_payment(sim, run, &sim.defs.abilities[ability].costs, payment);
    }
    attributes::apply_changes(sim, me, payment, Some(me));
}

/// What an ability's end adds to its run's. The run has given back what it held, and is still readable.
pub(super) fn end_activation(
    sim: &mut Sim<'_>,
    run: RunHandle,
    activation: Activation,
    reason: EndReason,
) {
    let Run { me, host, .. } = *sim.state.runs[run];
    let ability = activation.ability;
    let def = &sim.defs.abilities[ability];
    if activation.is_committed {
        abilities::start_cooldowns(sim, run, def, true);
    }
    let is_cut_short = matches!(reason, EndReason::Cancelled | EndReason::Interrupted);
    let blame = is_cut_short.then(|| Blame::find(sim, me));
    let interruption = blame.map(|blame| blame.for_game(sim));
    let key = sim.emit(
        Some(me),
        EventKind::AbilityEnded {
            ability,
            run,
            reason,
            interruption,
        },
    );
    sim.with_cause(Some(key), |sim| {
        let completed = f64::from(reason == EndReason::Completed);
        if let Some(on_end) = def.on_end {
            let event = ability_payload(sim, run, completed);
            // The run is gone by the time that `on_end` starts, so its variables are copied now.
            let mut inherited = sim.scratch.values.take();
            for variable in &sim.defs.program(on_end).inherited {
                let slot = usize::from(variable.activation_slot);
                inherited.push(sim.state.runs[run].variables[slot].clone());
            }
            let event = sim.scratch.box_event(event);
            sim.enqueue(Work::OnEnd {
                program: on_end,
                host,
                event,
                inherited,
            });
        }
        if !activation.is_echo {
            sim.signal(me, Topic::Ended(Some(ability)), |sim| {
                ability_payload(sim, run, completed)
            });
            if let Some(blame) = blame {
                blame.announce(sim, run, activation);
            }
        }
        if activation.is_for_tree {
            sim.enqueue(Work::Ai(AiWork::RunEnded {
                object: me,
                run,
                reason,
            }));
        }
        abilities::note_running_changed(sim, me);
        if let Host::Grant(grant) = host {
            if is_cut_short && def.runs_while.is_some() {
                sim.enqueue(Work::PassiveCutShort(grant));
            }
            abilities::drop_if_finished(sim, grant);
        }
    });
}

/// Cancels the running abilities that have one of `tags`, or a tag beneath one. Returns how many.
#[inline]
pub(crate) fn cancel_tagged(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    tags: &[TagId],
    by: Interrupter,
) -> usize {
    if tags.is_empty() {
        return 0;
    }
    let defs = sim.defs;
    let is_tagged = |ability| {
        defs.tag_tree
            .first_match(&defs.abilities[ability].tags, tags)
            .is_some()
    };
    sim.blaming(by, |sim| {
        steps::end_runs(sim, actor, EndReason::Cancelled, |run| {
            run.ability().is_some_and(is_tagged)
        })
    })
}
