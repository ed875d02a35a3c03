//! Cooldowns and charges. Charges come back one at a time.

use super::grants;
use crate::base::events::{EventKind, Refusal};
use crate::base::handles::{ObjectId, RunHandle};
use crate::base::ids::{AbilityId, CooldownId};
use crate::base::time::Time;
use crate::content::{AbilityDef, CooldownDef};
use crate::sim::{Change, Eval, Reader, Sim};
use crate::state::{Cooldown, Phase, Timer};

/// The charges left, the most there can be, and the refill that is running.
fn cooldown_status<'a>(eval: &Eval<'a>, def: &CooldownDef) -> (u32, u32, Option<&'a Cooldown>) {
    let running = eval
        .me
        .and_then(|me| eval.reader.state.objects.get(me)?.cooldown(def.id));
    let most = eval.count(&def.charges).max(1);
    (
        most.saturating_sub(running.map_or(0, |running| running.missing)),
        most,
        running,
    )
}

pub(super) fn check_cooldowns(eval: &Eval<'_>, def: &AbilityDef) -> Result<(), Refusal> {
    let spent = def
        .cooldowns
        .iter()
        .map(|def| cooldown_status(eval, def))
        .filter(|cooldown| cooldown.0 == 0);
    let ready = spent.filter_map(|cooldown| Some(cooldown.2?.ends)).max();
    ready.map_or(Ok(()), |ready| {
        Err(Refusal::Cooldown {
            left: ready - eval.reader.state.now,
        })
    })
}

/// Of an ability's cooldowns that are running, the one that ends last.
pub(crate) fn cooldown_of<'a>(
    reader: Reader<'a>,
    object: ObjectId,
    ability: AbilityId,
) -> Option<&'a Cooldown> {
    let object = reader.state.objects.get(object)?;
    let running = reader.defs.abilities[ability]
        .cooldowns
        .iter()
        .filter_map(|def| object.cooldown(def.id));
    running.max_by_key(|cooldown| cooldown.ends)
}

/// The charges left and the most there can be, of the ability's first cooldown.
pub(crate) fn charges(reader: Reader<'_>, object: ObjectId, ability: AbilityId) -> (u32, u32) {
    let Some(grant) = grants::grant_of(reader, object, ability) else {
        return (0, 0);
    };
    let first = reader.defs.abilities[ability]
        .cooldowns
        .first()
        .map(|def| cooldown_status(&reader.eval(grant), def));
    first.map_or((1, 1), |(left, most, _)| (left, most))
}

/// Spends a charge of each cooldown that starts at this point of the run.
pub(crate) fn start_cooldowns(
    sim: &mut Sim<'_>,
    run: RunHandle,
    def: &AbilityDef,
    is_ending: bool,
) {
    for def in def
        .cooldowns
        .iter()
        .filter(|def| def.starts_at_end == is_ending)
    {
        let eval = sim.eval(run);
        let (length, most, Some(me)) = (
            eval.seconds(&def.seconds),
            cooldown_status(&eval, def).1,
            eval.me,
        ) else {
            return;
        };
        let ends = sim.now() + length;
        let Some(object) = sim
            .state
            .objects
            .get_mut(me)
            .filter(|_| length > Time::ZERO)
        else {
            continue;
        };
        match object
            .cooldowns
            .iter_mut()
            .find(|cooldown| cooldown.id == def.id)
        {
            Some(running) if running.missing < most => {
                (running.missing, running.length) = (running.missing + 1, length)
            }
            // Runs that overlapped have ended: the wait starts again.
            Some(running) => (running.ends, running.length) = (ends.max(running.ends), length),
            None => object.cooldowns.push(Cooldown {
                id: def.id,
                missing: 1,
                ends,
                length,
            }),
        }
        shift_cooldown(sim, me, def.id, 0.0);
    }
}

/// Moves the running refill by `seconds`. What is left of a cut goes to the next refill.
pub(crate) fn shift_cooldown(sim: &mut Sim<'_>, id: ObjectId, cooldown: CooldownId, seconds: f64) {
    let now = sim.now();
    let Some(object) = sim.state.objects.get_mut(id) else {
        return;
    };
    let Some(at) = object
        .cooldowns
        .iter()
        .position(|running| running.id == cooldown)
    else {
        return;
    };
    let running = &mut object.cooldowns[at];
    let (left, cut) = (
        (running.ends - now) + Time::from_secs(seconds),
        Time::from_secs(-seconds),
    );
    let mut refilled = 0;
    if cut < left {
        running.ends = now + (left - cut);
    } else {
        let (over, length) = ((cut - left).as_flicks(), running.length.as_flicks().max(1));
        refilled = u32::try_from(over / length)
            .unwrap_or(u32::MAX)
            .saturating_add(1);
        running.ends = now + Time::from_flicks(length - over % length);
    }
    running.missing = running.missing.saturating_sub(refilled);
    if running.missing == 0 {
        object.cooldowns.remove(at);
    } else {
        sim.state
            .timers
            .schedule(running.ends, Phase::End, Timer::Cooldown(id, cooldown));
    }
    if refilled > 0 {
        sim.emit(
            Some(id),
            EventKind::CooldownReady {
                name: sim.defs.cooldowns.shared_name(cooldown),
            },
        );
    }
    sim.notify_watchers(id, Change::ABILITIES);
}

pub(crate) fn on_cooldown_end(sim: &mut Sim<'_>, object: ObjectId, cooldown: CooldownId) {
    if sim
        .state
        .present(object)
        .and_then(|object| object.cooldown(cooldown))
        .is_some_and(|it| it.ends <= sim.now())
    {
        shift_cooldown(sim, object, cooldown, 0.0);
    }
}
