//! Takes an ability through the gate, commits it, and ends it.

use super::steps::{Next, ROOT};
use super::{dispatch, steps};
use crate::base::events::{EndReason, EventKind, Refusal};
use crate::base::handles::{GrantHandle, ObjectId, RunHandle};
use crate::base::ids::{AbilityId, TagId};
use crate::content::{AbilityDef, Instancing, Topic};
use crate::rules::attributes::AttributeChanges;
use crate::rules::{abilities, attributes};
use crate::sim::{AiWork, Sim, Work};
use crate::state::{Activation, Grant, Held, Host, Payload, Run};

/// Runs the ability's steps up to their first wait, by when it may have ended.
pub(crate) fn activate_ability(
    sim: &mut Sim<'_>,
    object: ObjectId,
    ability: AbilityId,
    event: Payload,
    is_for_tree: bool,
) -> Result<RunHandle, Refusal> {
    match abilities::grant_of(sim.reader(), object, ability) {
        Some(grant) => activate_grant(sim, grant, event, is_for_tree),
        None => Err(refuse(sim, object, ability, Refusal::NotGranted)),
    }
}

pub(crate) fn activate_grant(
    sim: &mut Sim<'_>,
    grant: GrantHandle,
    event: Payload,
    is_for_tree: bool,
) -> Result<RunHandle, Refusal> {
    let &Grant {
        ability,
        owner,
        input,
        ..
    } = sim.state.grants.get(grant).ok_or(Refusal::NotGranted)?;
    let def = &sim.defs.abilities[ability];
    let payment = match abilities::check_grant(sim.reader(), grant, &event) {
        Ok(_) if sim.scratch.extension_depth >= crate::base::limits::EXTENSION_DEPTH => {
            Err(Refusal::Limit)
        }
        checked => checked,
    };
    let payment = payment.map_err(|reason| refuse(sim, owner, ability, reason))?;
    cancel_tagged(sim, owner, &def.cancels);
    if def.instancing == Instancing::Restart {
        steps::end_runs(sim, owner, EndReason::Cancelled, |run| {
            run.activation.is_some_and(|it| it.ability == ability)
        });
    }
    let activation = Activation {
        ability,
        input,
        is_committed: false,
        released: None,
        is_for_tree,
        is_echo: event.is_echo,
    };
    let run = steps::new_run(
        sim,
        def.steps,
        Host::Grant(grant),
        event.chosen_targets(),
        event,
        Some(activation),
    );
    let run = run.ok_or(Refusal::NotGranted)?;
    let key = sim.emit(Some(owner), EventKind::AbilityActivated { ability, run });
    if let Some(run) = sim.state.runs.get_mut(run) {
        run.origin.cause = Some(key);
    }
    steps::run_strand(sim, run, |sim| {
        abilities::note_changed(sim, owner);
        for &tag in &def.holds {
            sim.add_tag(owner, tag);
            steps::add_holding(sim, run, owner, ROOT, None, Held::Tag(tag));
        }
        if !activation.is_echo {
            if def.commits_at_once {
                pay(sim, run, def, payment);
            }
            sim.signal(owner, Topic::Activated(Some(ability)), |sim| {
                ability_payload(sim, run, owner, activation, 0.0)
            });
        }
        dispatch::run_queued(sim);
        Next::Enter(ROOT)
    });
    Ok(run)
}

fn refuse(sim: &mut Sim<'_>, object: ObjectId, ability: AbilityId, reason: Refusal) -> Refusal {
    sim.emit(Some(object), EventKind::AbilityRefused { ability, reason });
    reason
}

fn ability_payload(
    sim: &mut Sim<'_>,
    run: RunHandle,
    owner: ObjectId,
    activation: Activation,
    magnitude: f64,
) -> Payload {
    let def = &sim.defs.abilities[activation.ability];
    let tags = sim.scratch.tags.share(def.tags.iter().copied());
    let targets = sim.state.runs.get(run).map(|run| run.targets.clone());
    let targets = targets.unwrap_or_default();
    Payload {
        instigator: Some(owner),
        target: targets.object(),
        magnitude,
        // An echo has no echo.
        ability: (!activation.is_echo).then_some(activation.ability),
        targets,
        tags,
        ..Payload::default()
    }
}

/// Checks the cooldown and the costs again, and pays all or nothing. Returns whether it paid.
pub(crate) fn commit_ability(sim: &mut Sim<'_>, run: RunHandle) -> bool {
    let Some(&Run {
        me,
        host,
        activation: Some(Activation {
            ability, is_echo, ..
        }),
        ..
    }) = sim.state.runs.get(run)
    else {
        return false;
    };
    let def = &sim.defs.abilities[ability];
    if is_echo {
        return true;
    }
    match abilities::check_commit(&sim.eval(host), def) {
        Ok(payment) => pay(sim, run, def, payment),
        Err(reason) => {
            refuse(sim, me, ability, reason);
            return false;
        }
    }
    true
}

fn pay(sim: &mut Sim<'_>, run: RunHandle, def: &AbilityDef, payment: AttributeChanges) {
    let Some(Run {
        me,
        activation: Some(activation),
        ..
    }) = sim.state.runs.get_mut(run)
    else {
        return;
    };
    activation.is_committed = true;
    let (me, ability) = (*me, activation.ability);
    sim.emit(Some(me), EventKind::AbilityCommitted { ability, run });
    abilities::start_cooldowns(sim, run, def, false);
    attributes::apply_changes(sim, me, payment, Some(me));
}

pub(crate) fn end_activation(
    sim: &mut Sim<'_>,
    run: RunHandle,
    me: ObjectId,
    grant: GrantHandle,
    activation: Activation,
    reason: EndReason,
) {
    let (ability, def) = (activation.ability, &sim.defs.abilities[activation.ability]);
    if activation.is_committed {
        abilities::start_cooldowns(sim, run, def, true);
    }
    let key = sim.emit(
        Some(me),
        EventKind::AbilityEnded {
            ability,
            run,
            reason,
        },
    );
    sim.with_cause(Some(key), |sim| {
        let completed = f64::from(reason == EndReason::Completed);
        if let Some(program) = def.on_end {
            let event = ability_payload(sim, run, me, activation, completed);
            let targets = event.targets.clone();
            sim.enqueue(Work::Hook {
                program,
                host: Host::Grant(grant),
                targets,
                event,
            });
        }
        if !activation.is_echo {
            sim.signal(me, Topic::Ended(Some(ability)), |sim| {
                ability_payload(sim, run, me, activation, completed)
            });
        }
        if activation.is_for_tree {
            sim.enqueue(Work::Ai(AiWork::RunEnded {
                object: me,
                run,
                reason,
            }));
        }
        abilities::note_changed(sim, me);
        abilities::drop_if_finished(sim, grant);
    });
}

/// Cancels the running abilities that have one of `tags`, or a tag beneath one. Returns how many.
pub(crate) fn cancel_tagged(sim: &mut Sim<'_>, object: ObjectId, tags: &[TagId]) -> usize {
    let defs = sim.defs;
    let is_tagged = |it: Activation| {
        defs.tag_tree
            .first_match(&defs.abilities[it.ability].tags, tags)
            .is_some()
    };
    if tags.is_empty() {
        0
    } else {
        steps::end_runs(sim, object, EndReason::Cancelled, |run| {
            run.activation.is_some_and(is_tagged)
        })
    }
}
