//! Turns a player's or a tree's input into signals and activations.

use smallvec::SmallVec;

use super::{activation, dispatch, steps};
use crate::base::events::EndReason;
use crate::base::handles::{GrantHandle, ObjectId};
use crate::base::ids::{Id, InputId};
use crate::content::{InputMode, Topic};
use crate::rules::abilities;
use crate::sim::{Change, Sim};
use crate::state::{
    Activation, Grant, Input, Listener, ListenerOwner, Payload, Phase, Timer, Watcher,
};

type Bound = SmallVec<[(GrantHandle, InputMode); 8]>;

pub(crate) fn handle_input(sim: &mut Sim<'_>, id: ObjectId, input: Input) {
    let about_self = move |_: &mut Sim<'_>| Payload {
        instigator: Some(id),
        ..Payload::default()
    };
    let Some(object) = sim
        .state
        .objects
        .get_mut(id)
        .filter(|object| object.is_actor())
    else {
        return;
    };
    match input {
        Input::Press(input) => press(sim, id, input),
        Input::Release(input) => release_input(sim, id, input),
        Input::Held {
            inputs: now_held,
            confirm,
            cancel,
        } => {
            let [had_confirm, had_cancel] =
                std::mem::replace(&mut object.controls.held_answers, [confirm, cancel]);
            let (released, mut pressed) = (
                object.controls.held & !now_held,
                now_held & !object.controls.held,
            );
            // One button is often both an attack and confirm: an answer to an aim swallows its presses.
            let is_aiming = |it: &Listener| {
                it.topic == Topic::Cancel && matches!(it.who, ListenerOwner::Step(..))
            };
            let answers = [
                (confirm && !had_confirm, Input::Confirm),
                (cancel && !had_cancel, Input::Cancel),
            ];
            if answers.iter().any(|answer| answer.0) && object.listeners.iter().any(is_aiming) {
                object.controls.held |= std::mem::take(&mut pressed);
            }
            for (changed, is_press) in [(released, false), (pressed, true)] {
                for input in sim
                    .defs
                    .inputs
                    .ids()
                    .filter(|input| changed >> input.index() & 1 != 0)
                {
                    handle_input(
                        sim,
                        id,
                        if is_press {
                            Input::Press(input)
                        } else {
                            Input::Release(input)
                        },
                    );
                    dispatch::run_queued(sim);
                }
            }
            answers
                .into_iter()
                .filter(|answer| answer.0)
                .for_each(|answer| handle_input(sim, id, answer.1));
        }
        Input::Aim(aim) => object.controls.aim = aim,
        Input::Steer(direction) => {
            let steer = sim.up.level(direction).clamp_length_max(1.0);
            if std::mem::replace(&mut object.controls.steer, steer) != steer {
                sim.note_motion_changed(id);
            }
        }
        Input::Confirm => sim.signal(id, Topic::Confirm, about_self),
        Input::Cancel => sim.signal(id, Topic::Cancel, about_self),
    }
}

fn bound_to(sim: &Sim<'_>, id: ObjectId, input: InputId) -> Bound {
    let bound =
        abilities::active_grants(sim.reader(), id).filter(|(_, grant)| grant.input == Some(input));
    bound
        .map(|(handle, grant)| (handle, sim.defs.abilities[grant.ability].input_mode))
        .collect()
}

/// A press counts even if the input is held, since some devices report no releases.
fn press(sim: &mut Sim<'_>, id: ObjectId, input: InputId) {
    let Some(object) = sim.state.objects.get_mut(id) else {
        return;
    };
    object.controls.held |= 1 << input.index();
    let topic = Topic::Press(input);
    let is_awaited = object
        .listeners
        .iter()
        .any(|it| it.topic == topic && matches!(it.who, ListenerOwner::Step(..)));
    sim.notify_watchers(id, Change::CONTROLS);
    sim.signal(id, topic, |_| Payload {
        instigator: Some(id),
        ..Payload::default()
    });
    if is_awaited {
        return;
    }
    let is_toggled_off = end_by_input(sim, id, input, InputMode::Toggle);
    let (mut was_used, mut may_retry, mut may_buffer) = (is_toggled_off, false, false);
    for (grant, mode) in bound_to(sim, id, input) {
        was_used |= !(is_toggled_off && mode == InputMode::Toggle) && start_by_input(sim, grant);
        may_retry |= mode == InputMode::WhileHeld;
        may_buffer |= sim
            .state
            .grants
            .get(grant)
            .is_some_and(|it| sim.defs.abilities[it.ability].buffer.as_flicks() > 0);
    }
    let buffered = (may_buffer && !was_used).then_some((input, sim.now()));
    if let Some(object) = sim
        .state
        .objects
        .get_mut(id)
        .filter(|_| was_used || may_buffer)
    {
        object.controls.buffered = buffered;
    }
    if may_retry || buffered.is_some() {
        schedule_retry(sim, id);
    }
}

fn start_by_input(sim: &mut Sim<'_>, handle: GrantHandle) -> bool {
    let started = activation::activate_grant(sim, handle, Payload::default(), false).is_ok();
    if let Some(grant) = sim.state.grants.get_mut(handle).filter(|_| started) {
        grant.last_started = Some(sim.state.now);
    }
    started
}

fn release_input(sim: &mut Sim<'_>, id: ObjectId, input: InputId) {
    let now = sim.now();
    let Some(object) = sim
        .state
        .objects
        .get_mut(id)
        .filter(|it| it.controls.held >> input.index() & 1 != 0)
    else {
        return;
    };
    object.controls.held &= !(1 << input.index());
    for &run in &object.runs {
        let activation = sim
            .state
            .runs
            .get_mut(run)
            .and_then(|run| run.activation.as_mut());
        if let Some(activation) = activation.filter(|activation| activation.input == Some(input)) {
            activation.released.get_or_insert(now);
        }
    }
    sim.notify_watchers(id, Change::CONTROLS);
    sim.signal(id, Topic::Release(input), |_| Payload {
        instigator: Some(id),
        ..Payload::default()
    });
    // What waits for the release hears of it before a held ability is ended.
    dispatch::run_queued(sim);
    end_by_input(sim, id, input, InputMode::WhileHeld);
}

/// Ends what this input runs in this mode, even if its grant is only being let finish. Returns whether there was any.
fn end_by_input(sim: &mut Sim<'_>, id: ObjectId, input: InputId, mode: InputMode) -> bool {
    let defs = sim.defs;
    let is_bound =
        |it: Activation| it.input == Some(input) && defs.abilities[it.ability].input_mode == mode;
    steps::end_runs(sim, id, EndReason::Released, |run| {
        run.activation.is_some_and(is_bound)
    }) > 0
}

pub(crate) fn schedule_retry(sim: &mut Sim<'_>, id: ObjectId) {
    sim.state
        .timers
        .schedule(sim.now(), Phase::Retry, Timer::Retry(id));
}

/// Tries held and buffered input again, quietly, and watches whatever still refuses it.
pub(crate) fn retry_input(sim: &mut Sim<'_>, id: ObjectId) {
    let grants: SmallVec<[GrantHandle; 16]> = abilities::active_grants(sim.reader(), id)
        .map(|(handle, _)| handle)
        .collect();
    let mut is_still_buffered = false;
    for handle in grants {
        let (Some(object), Some(grant)) = (sim.state.actor(id), sim.state.grants.get(handle))
        else {
            continue;
        };
        let &Grant {
            ability,
            input: Some(input),
            last_started,
            ..
        } = grant
        else {
            continue;
        };
        let (def, controls, now) = (&sim.defs.abilities[ability], object.controls, sim.now());
        let is_buffered = controls
            .buffered
            .is_some_and(|(pressed, at)| pressed == input && now < at + def.buffer);
        let is_held =
            def.input_mode == InputMode::WhileHeld && controls.held >> input.index() & 1 != 0;
        if !is_held && !is_buffered {
            continue;
        }
        let is_due =
            is_buffered || last_started != Some(now) && !sim.reader().is_running(object, ability);
        let check = |sim: &mut Sim<'_>| {
            sim.watch(Watcher::Input(id), |reader| {
                abilities::check_grant(reader, handle, &Payload::default()).is_ok()
            })
        };
        let started = check(sim) && is_due && start_by_input(sim, handle);
        is_still_buffered |= is_buffered && !started;
        // One that ends at once and has no cooldown is ready again, and fires once a step.
        if is_held && check(sim) {
            sim.poll(Watcher::Input(id));
        }
    }
    if let Some(object) = sim.state.objects.get_mut(id).filter(|_| !is_still_buffered) {
        object.controls.buffered = None;
    }
}
