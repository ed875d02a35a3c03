//! Turns a player's or a tree's input into signals and activations.

use smallvec::SmallVec;

use super::{activation, dispatch, steps};
use crate::base::events::EndReason;
use crate::base::handles::{GrantHandle, ObjectId};
use crate::base::ids::{Id, InputId};
use crate::base::time::Time;
use crate::content::{InputMode, Topic};
use crate::rules::abilities;
use crate::sim::{Change, Sim};
use crate::state::{
    Activation, Grant, Input, ListenerOwner, NO_EVENT, Object, Payload, Phase, Timer, Watcher,
};

/// Input for anything but an actor is ignored.
pub(crate) fn handle_input(sim: &mut Sim<'_>, actor: ObjectId, input: Input) {
    let object = sim.state.objects.get_mut(actor);
    let Some(object) = object.filter(|object| object.is_actor()) else {
        return;
    };
    match input {
        Input::Press(input) => press(sim, actor, input),
        Input::Release(input) => release(sim, actor, input),
        Input::Held {
            inputs,
            confirm,
            cancel,
        } => set_held(sim, actor, inputs, [confirm, cancel]),
        Input::Aim(aim) => object.controls.aim = aim,
        Input::Steer(direction) => {
            let steer = sim.up.level(direction).clamp_length_max(1.0);
            if std::mem::replace(&mut object.controls.steer, steer) != steer {
                sim.note_motion_changed(actor);
            }
        }
        Input::Confirm => signal(sim, actor, Topic::Confirm),
        Input::Cancel => signal(sim, actor, Topic::Cancel),
    }
}

fn signal(sim: &mut Sim<'_>, actor: ObjectId, topic: Topic) {
    sim.signal(actor, topic, |_| Payload {
        instigator: Some(actor),
        ..Payload::default()
    });
}

/// Whether one of the actor's running steps waits for this.
fn is_awaited(actor: &Object, topic: Topic) -> bool {
    let mut listeners = actor.listeners.iter();
    listeners
        .any(|listener| listener.topic == topic && matches!(listener.who, ListenerOwner::Step(..)))
}

/// Turns the whole state of the buttons into releases, then presses, then a confirm and a cancel.
fn set_held(sim: &mut Sim<'_>, actor: ObjectId, held: u64, answers: [bool; 2]) {
    let object = &mut sim.state.objects[actor];
    let [had_confirm, had_cancel] = std::mem::replace(&mut object.controls.held_answers, answers);
    let confirms = answers[0] && !had_confirm;
    let cancels = answers[1] && !had_cancel;
    let released = object.controls.held & !held;
    let mut pressed = held & !object.controls.held;
    // One button is often both an attack and confirm: an answer to an aim swallows its presses.
    if (confirms || cancels) && is_awaited(object, Topic::Cancel) {
        object.controls.held |= std::mem::take(&mut pressed);
    }

    let inputs_in = |bits: u64| {
        sim.defs
            .inputs
            .ids()
            .filter(move |input| bits >> input.index() & 1 != 0)
    };
    let releases = inputs_in(released).map(Input::Release);
    let presses = inputs_in(pressed).map(Input::Press);
    for input in releases.chain(presses) {
        handle_input(sim, actor, input);
        dispatch::run_queued(sim);
    }
    if confirms {
        signal(sim, actor, Topic::Confirm);
    }
    if cancels {
        signal(sim, actor, Topic::Cancel);
    }
}

/// A press goes to a step that waits for it, or else to each ability that is bound to the input.
///
/// It counts even if the input is held, since some devices report no releases.
fn press(sim: &mut Sim<'_>, actor: ObjectId, input: InputId) {
    let object = &mut sim.state.objects[actor];
    object.controls.held |= 1 << input.index();
    let is_awaited = is_awaited(object, Topic::Press(input));
    sim.notify_watchers(actor, Change::INPUT_OR_MOTION);
    signal(sim, actor, Topic::Press(input));
    if is_awaited {
        return;
    }

    let has_toggled_off = end_by_input(sim, actor, input, InputMode::Toggle);
    let mut was_used = has_toggled_off;
    let mut repeats = false;
    let mut may_buffer = false;
    for grant in grants_where(sim, actor, |grant| grant.input == Some(input)) {
        let def = &sim.defs.abilities[sim.state.grants[grant].ability];
        if !(has_toggled_off && def.input_mode == InputMode::Toggle) {
            was_used |= start_by_input(sim, grant);
        }
        repeats |= def.input_mode == InputMode::WhileHeld;
        may_buffer |= def.buffer > Time::ZERO;
    }

    // A press that is used or kept replaces the one that was kept before.
    let is_buffered = may_buffer && !was_used;
    if was_used || is_buffered {
        sim.state.objects[actor].controls.buffered = is_buffered.then_some((input, sim.now()));
    }
    if repeats || is_buffered {
        schedule_retry(sim, actor);
    }
}

/// A copy of the list, since starting one ability may grant or revoke others.
fn grants_where(
    sim: &Sim<'_>,
    actor: ObjectId,
    pick: impl Fn(&Grant) -> bool,
) -> SmallVec<[GrantHandle; 16]> {
    let grants = abilities::active_grants(sim.reader(), actor);
    grants
        .filter(|(_, grant)| pick(grant))
        .map(|(handle, _)| handle)
        .collect()
}

/// Returns whether it started.
fn start_by_input(sim: &mut Sim<'_>, grant: GrantHandle) -> bool {
    let has_started = activation::activate_grant(sim, grant, &NO_EVENT, false).is_ok();
    if has_started {
        sim.state.grants[grant].last_started = Some(sim.now());
    }
    has_started
}

fn release(sim: &mut Sim<'_>, actor: ObjectId, input: InputId) {
    let now = sim.now();
    let object = &mut sim.state.objects[actor];
    if !object.controls.is_held(input) {
        return;
    }
    object.controls.held &= !(1 << input.index());
    for &run in &object.runs {
        if let Some(activation) = &mut sim.state.runs[run].activation
            && activation.input == Some(input)
        {
            activation.released.get_or_insert(now);
        }
    }
    sim.notify_watchers(actor, Change::INPUT_OR_MOTION);
    signal(sim, actor, Topic::Release(input));
    // What waits for the release hears of it before a held ability is ended.
    dispatch::run_queued(sim);
    end_by_input(sim, actor, input, InputMode::WhileHeld);
}

/// Ends what this input runs in this mode, even if its grant is only being let finish. Returns
/// whether there was any.
fn end_by_input(sim: &mut Sim<'_>, actor: ObjectId, input: InputId, mode: InputMode) -> bool {
    let defs = sim.defs;
    let is_bound = |activation: Activation| {
        activation.input == Some(input) && defs.abilities[activation.ability].input_mode == mode
    };
    steps::end_runs(sim, actor, EndReason::Released, |run| {
        run.activation.is_some_and(is_bound)
    }) > 0
}

/// Has held and buffered input try again, once everything else at this instant is done.
pub(super) fn schedule_retry(sim: &mut Sim<'_>, actor: ObjectId) {
    sim.state
        .timers
        .schedule(sim.now(), Phase::Retry, Timer::Retry(actor));
}

/// Tries held and buffered input again, with no event for a refusal.
pub(super) fn retry_input(sim: &mut Sim<'_>, actor: ObjectId) {
    let mut is_still_buffered = false;
    for grant in grants_where(sim, actor, |grant| grant.input.is_some()) {
        is_still_buffered |= retry_grant(sim, actor, grant);
    }
    if !is_still_buffered && let Some(object) = sim.state.objects.get_mut(actor) {
        object.controls.buffered = None;
    }
}

/// Returns whether a buffered press still waits for it.
fn retry_grant(sim: &mut Sim<'_>, actor: ObjectId, handle: GrantHandle) -> bool {
    // An ability that has just started may have despawned its actor.
    let Some(object) = sim.state.actor(actor) else {
        return false;
    };
    let grant = &sim.state.grants[handle];
    let def = &sim.defs.abilities[grant.ability];
    let now = sim.now();
    let is_buffered = (object.controls.buffered)
        .is_some_and(|(input, pressed)| grant.input == Some(input) && now < pressed + def.buffer);
    let is_held = def.input_mode == InputMode::WhileHeld
        && grant
            .input
            .is_some_and(|input| object.controls.is_held(input));
    if !is_held && !is_buffered {
        return false;
    }
    let is_idle =
        grant.last_started != Some(now) && !sim.reader().is_running(object, grant.ability);

    // Watching the gate brings another try as soon as whatever refuses it changes.
    let is_allowed = |sim: &mut Sim<'_>| {
        sim.watch(Watcher::Input(actor), |reader| {
            abilities::check_grant(reader, handle, &NO_EVENT).is_ok()
        })
    };
    let has_started = is_allowed(sim) && (is_buffered || is_idle) && start_by_input(sim, handle);
    // One that ends at once and has no cooldown is ready again, and fires once a step.
    if is_held && is_allowed(sim) {
        sim.poll(Watcher::Input(actor));
    }
    is_buffered && !has_started
}
