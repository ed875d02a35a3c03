//! Cooldowns and charges. Charges come back one at a time.

use crate::content::{AbilityDef, CooldownDef};
use crate::events::{EventKind, Refusal};
use crate::handles::{RunHandle, ThingId};
use crate::ids::{AbilityId, CooldownId};
use crate::sim::{Change, Eval, Look, Sim};
use crate::state::{Cooldown, Phase, Timer};
use crate::time::Time;

impl<'a> Eval<'a> {
    /// The charges left, the most there can be, and the refill that is running.
    fn cooldown(&self, def: &CooldownDef) -> (u32, u32, Option<&'a Cooldown>) {
        let running = self
            .me
            .and_then(|me| self.look.state.things.get(me)?.cooldown(def.id));
        let most = self.count(&def.charges).max(1);
        (
            most.saturating_sub(running.map_or(0, |running| running.missing)),
            most,
            running,
        )
    }

    pub(super) fn check_cooldowns(&self, def: &AbilityDef) -> Result<(), Refusal> {
        let spent = def
            .cooldowns
            .iter()
            .map(|def| self.cooldown(def))
            .filter(|cooldown| cooldown.0 == 0);
        let ready = spent.filter_map(|cooldown| Some(cooldown.2?.ends)).max();
        ready.map_or(Ok(()), |ready| {
            Err(Refusal::Cooldown {
                left: ready - self.look.state.now,
            })
        })
    }
}

impl<'a> Look<'a> {
    /// Of an ability's cooldowns that are running, the one that ends last.
    pub fn cooldown_of(&self, thing: ThingId, ability: AbilityId) -> Option<&'a Cooldown> {
        let thing = self.state.things.get(thing)?;
        let running = self.defs.abilities[ability]
            .cooldowns
            .iter()
            .filter_map(|def| thing.cooldown(def.id));
        running.max_by_key(|cooldown| cooldown.ends)
    }

    /// The charges left and the most there can be, of the ability's first cooldown.
    pub fn charges(&self, thing: ThingId, ability: AbilityId) -> (u32, u32) {
        let Some(grant) = self.grant_of(thing, ability) else {
            return (0, 0);
        };
        let first = self.defs.abilities[ability]
            .cooldowns
            .first()
            .map(|def| self.at(grant).cooldown(def));
        first.map_or((1, 1), |(left, most, _)| (left, most))
    }
}

impl Sim<'_> {
    /// Spends a charge of each cooldown that starts at this point of the run.
    pub fn start_cooldowns(&mut self, run: RunHandle, def: &AbilityDef, is_ending: bool) {
        for def in def
            .cooldowns
            .iter()
            .filter(|def| def.starts_at_end == is_ending)
        {
            let eval = self.at(run);
            let (length, most, Some(me)) =
                (eval.seconds(&def.seconds), eval.cooldown(def).1, eval.me)
            else {
                return;
            };
            let ends = self.now() + length;
            let Some(thing) = self
                .state
                .things
                .get_mut(me)
                .filter(|_| length > Time::ZERO)
            else {
                continue;
            };
            match thing
                .cooldowns
                .iter_mut()
                .find(|cooldown| cooldown.id == def.id)
            {
                Some(running) if running.missing < most => {
                    (running.missing, running.length) = (running.missing + 1, length)
                }
                // Runs that overlapped have ended: the wait starts again.
                Some(running) => (running.ends, running.length) = (ends.max(running.ends), length),
                None => thing.cooldowns.push(Cooldown {
                    id: def.id,
                    missing: 1,
                    ends,
                    length,
                }),
            }
            self.shift_cooldown(me, def.id, 0.0);
        }
    }

    /// Moves the running refill by `seconds`. What is left of a cut goes to the next refill.
    pub fn shift_cooldown(&mut self, id: ThingId, cooldown: CooldownId, seconds: f64) {
        let now = self.now();
        let Some(thing) = self.state.things.get_mut(id) else {
            return;
        };
        let Some(at) = thing
            .cooldowns
            .iter()
            .position(|running| running.id == cooldown)
        else {
            return;
        };
        let running = &mut thing.cooldowns[at];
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
            thing.cooldowns.remove(at);
        } else {
            self.state
                .timers
                .schedule(running.ends, Phase::End, Timer::Cooldown(id, cooldown));
        }
        if refilled > 0 {
            self.emit(
                Some(id),
                EventKind::CooldownReady {
                    name: self.defs.cooldowns.shared_name(cooldown),
                },
            );
        }
        self.touch(id, Change::ABILITIES);
    }

    pub fn on_cooldown_end(&mut self, thing: ThingId, cooldown: CooldownId) {
        if self
            .state
            .present(thing)
            .and_then(|thing| thing.cooldown(cooldown))
            .is_some_and(|it| it.ends <= self.now())
        {
            self.shift_cooldown(thing, cooldown, 0.0);
        }
    }
}
