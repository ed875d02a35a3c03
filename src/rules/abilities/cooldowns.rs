//! Cooldowns and charges. Charges come back one at a time.

use super::grants;
use crate::base::events::{EventKind, Refusal};
use crate::base::handles::{ObjectId, RunHandle};
use crate::base::ids::{AbilityId, CooldownId};
use crate::base::time::Time;
use crate::content::{AbilityDef, CooldownDef, Pace};
use crate::sim::{Change, Eval, Reader, Sim};
use crate::state::{Cooldown, Phase, Timer};

#[inline]
pub(crate) fn max_charges(eval: &Eval<'_>, def: &CooldownDef) -> u32 {
    eval.count(&def.charges).max(1)
}

/// The refill that is running for `eval`'s actor, if a charge is missing.
#[inline]
fn refill<'a>(eval: &Eval<'a>, def: &CooldownDef) -> Option<&'a Cooldown> {
    eval.reader.state.objects.get(eval.me?)?.cooldown(def.id)
}

/// What the clock of the cooldowns of `eval`'s actor reads now.
fn own_now(eval: &Eval<'_>) -> Time {
    let state = eval.reader.state;
    eval.me
        .map_or(state.now, |me| state.own_now(me, Pace::Cooldowns))
}

/// Refuses if any of the ability's cooldowns has no charge left, with the time until all have one.
#[inline]
pub(super) fn check_cooldowns(eval: &Eval<'_>, def: &AbilityDef) -> Result<(), Refusal> {
    let mut ready = None;
    for def in &def.cooldowns {
        let most = max_charges(eval, def);
        if let Some(refill) = refill(eval, def).filter(|refill| refill.missing >= most) {
            ready = ready.max(Some(refill.ends));
        }
    }
    match ready {
        Some(ready) => Err(Refusal::Cooldown {
            left: ready - own_now(eval),
        }),
        None => Ok(()),
    }
}

/// Of an ability's cooldowns that are running, the one that ends last, with its end unscaled.
pub(crate) fn cooldown_of(
    reader: Reader<'_>,
    actor: ObjectId,
    ability: AbilityId,
) -> Option<Cooldown> {
    let object = reader.state.objects.get(actor)?;
    let defs = reader.defs.abilities[ability].cooldowns.iter();
    let running = defs.filter_map(|def| object.cooldown(def.id));
    let last = *running.max_by_key(|cooldown| cooldown.ends)?;
    let ends = reader.state.unscaled(actor, Pace::Cooldowns, last.ends);
    Some(Cooldown { ends, ..last })
}

/// The charges left and the most there can be, of the ability's first cooldown.
pub(crate) fn charges(reader: Reader<'_>, actor: ObjectId, ability: AbilityId) -> (u32, u32) {
    let Some(grant) = grants::grant_of(reader, actor, ability) else {
        return (0, 0);
    };
    let Some(def) = reader.defs.abilities[ability].cooldowns.first() else {
        return (1, 1);
    };
    let eval = reader.eval(grant);
    let most = max_charges(&eval, def);
    let missing = refill(&eval, def).map_or(0, |refill| refill.missing);
    (most.saturating_sub(missing), most)
}

/// Spends a charge of each cooldown that starts at this point of the run: its commit, or its end.
#[inline]
pub(crate) fn start_cooldowns(
    sim: &mut Sim<'_>,
    run: RunHandle,
    def: &AbilityDef,
    is_ending: bool,
) {
    for def in &def.cooldowns {
        if def.starts_at_end == is_ending {
            spend_charge(sim, run, def);
        }
    }
}

fn spend_charge(sim: &mut Sim<'_>, run: RunHandle, def: &CooldownDef) {
    let actor = sim.state.runs[run].me;
    let length = sim
        .number(run, &def.seconds)
        .map_or(Time::ZERO, Time::from_secs);
    let charges = sim.number(run, &def.charges);
    if length == Time::ZERO {
        return;
    }
    if sim.state.objects[actor].cooldown(def.id).is_none() {
        return sim.start_cooldown(actor, def.id, length);
    }
    let ends = sim.state.own_now(actor, Pace::Cooldowns) + length;
    let most = charges.map_or(1, |charges| (charges as u32).max(1));
    let is_fixed_now = current_length(sim.reader(), actor, def.id).is_none();
    let mut cooldowns = sim.state.objects[actor].cooldowns.iter_mut();
    let running = cooldowns
        .find(|cooldown| cooldown.id == def.id)
        .expect("it is running");
    if is_fixed_now || running.missing >= most {
        running.length = length;
    }
    if running.missing < most {
        running.missing += 1;
    } else {
        // Runs that overlapped have ended: the wait starts again.
        running.ends = ends.max(running.ends);
    }
    move_refill(sim, actor, def.id, Time::ZERO, Time::ZERO);
}

/// How long a refill that starts now takes.
///
/// `None` if abilities that share the cooldown disagree, or the actor has none of them any longer.
/// Then the length at the last spending holds.
fn current_length(reader: Reader<'_>, actor: ObjectId, id: CooldownId) -> Option<Time> {
    let mut agreed = None;
    for (_, grant) in grants::active_grants(reader, actor) {
        for def in reader.defs.abilities[grant.ability]
            .cooldowns
            .iter()
            .filter(|def| def.id == id)
        {
            let length = reader.eval_grant(grant).seconds(&def.seconds);
            if *agreed.get_or_insert(length) != length {
                return None;
            }
        }
    }
    agreed
}

/// Moves the running refill by `seconds`. What is left of a cut goes to the next refill.
pub(crate) fn shift_cooldown(sim: &mut Sim<'_>, actor: ObjectId, id: CooldownId, seconds: f64) {
    // Time cannot be negative, so one of these two is zero.
    let (added, cut) = (Time::from_secs(seconds), Time::from_secs(-seconds));
    move_refill(sim, actor, id, added, cut);
}

/// Gives the charge back if that leaves no time, and sets the deadline of the refill that then runs.
fn move_refill(sim: &mut Sim<'_>, actor: ObjectId, id: CooldownId, added: Time, cut: Time) {
    let now = sim.state.own_now(actor, Pace::Cooldowns);
    let cooldowns = sim
        .state
        .objects
        .get(actor)
        .map_or(&[][..], |actor| &actor.cooldowns);
    let Some(at) = cooldowns.iter().position(|cooldown| cooldown.id == id) else {
        return;
    };
    let mut running = cooldowns[at];
    let left = (running.ends - now) + added;
    let is_refilled = cut >= left;
    if is_refilled {
        running.missing -= 1;
        if running.missing > 0 {
            running.length = current_length(sim.reader(), actor, id).unwrap_or(running.length);
            start_next_refill(&mut running, now, cut - left);
        }
    } else {
        running.ends = now + (left - cut);
    }

    let cooldowns = &mut sim.state.objects[actor].cooldowns;
    if running.missing == 0 {
        cooldowns.remove(at);
    } else {
        cooldowns[at] = running;
        let deadline = sim.state.deadline(actor, Pace::Cooldowns, running.ends);
        sim.state
            .timers
            .schedule(deadline, Phase::End, Timer::Cooldown(actor, id));
    }
    if is_refilled {
        let name = sim.defs.cooldowns.shared_name(id);
        sim.emit(Some(actor), EventKind::CooldownReady { name });
    }
    sim.notify_watchers(actor, Change::ABILITIES);
}

/// A charge has come back, and more are missing. The next refill is `head_start` along already.
fn start_next_refill(cooldown: &mut Cooldown, now: Time, head_start: Time) {
    let length = cooldown.length.as_flicks();
    let Some(whole_refills) = head_start.as_flicks().checked_div(length) else {
        cooldown.missing = 0;
        return;
    };
    let whole_refills = u32::try_from(whole_refills).unwrap_or(u32::MAX);
    cooldown.missing = cooldown.missing.saturating_sub(whole_refills);
    cooldown.ends = now + Time::from_flicks(length - head_start.as_flicks() % length);
}

/// The deadline of a refill, which is stale if the cooldown has been moved since.
pub(crate) fn on_cooldown_end(sim: &mut Sim<'_>, actor: ObjectId, id: CooldownId) {
    let running = sim
        .state
        .present(actor)
        .and_then(|actor| actor.cooldown(id));
    if running.is_some_and(|running| sim.state.is_due(actor, Pace::Cooldowns, running.ends)) {
        move_refill(sim, actor, id, Time::ZERO, Time::ZERO);
    }
}
