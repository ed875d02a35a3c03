//! Removes effects and stacks.

use crate::content::Topic;
use crate::events::{EndReason, EventKind, RemovalReason};
use crate::expr::Value;
use crate::handles::{EffectHandle, ThingId};
use crate::sim::{Change, Sim, Urgent};
use crate::state::{ActiveEffect, Host, Status};
use crate::tags::TagQuery;

impl Sim<'_> {
    /// Returns whether there was anything to remove.
    pub fn remove_effect(&mut self, handle: EffectHandle, reason: RemovalReason) -> bool {
        use RemovalReason::{Despawned, Died, Expired};
        let present = self
            .state
            .effects
            .get(handle)
            .filter(|it| !matches!(it.status, Status::Lapsed | Status::Removed));
        let Some(&ActiveEffect {
            def: effect,
            target,
            ..
        }) = present
        else {
            return false;
        };
        let (def, host) = (&self.defs.effects[effect], Host::Effect(handle));
        let mut has_runs = false;
        if let Some(thing) = self.state.things.get_mut(target) {
            if let Some(at) = thing.effects.iter().position(|&other| other == handle) {
                thing.effects.remove(at);
            }
            has_runs = !thing.runs.is_empty();
        }
        let key = self.emit(
            Some(target),
            EventKind::EffectRemoved {
                effect,
                handle,
                reason,
            },
        );
        self.because(Some(key), |sim| {
            sim.withdraw(
                handle,
                if matches!(reason, Expired | Died | Despawned) {
                    Status::Lapsed
                } else {
                    Status::Removed
                },
            );
            if has_runs {
                sim.urge(Urgent::EndRunsOf(host, target, EndReason::Cancelled));
            }
            sim.touch(target, Change::EFFECTS);
            sim.hook(
                def.on_expire.filter(|_| reason == Expired),
                host,
                Value::Thing(target),
            );
            sim.hook(def.on_remove, host, Value::Thing(target));
            sim.signal_effect(handle, target, Topic::EffectRemoved(Some(effect)));
        });
        self.scratch.remains.push(host);
        true
    }

    /// Removes the effect if that leaves it none. Returns whether there was anything to remove.
    pub fn remove_stacks(&mut self, handle: EffectHandle, count: u32) -> bool {
        let Some(effect) = self
            .state
            .effects
            .get_mut(handle)
            .filter(|it| it.stacks > count && it.status.is_on())
        else {
            return count > 0 && self.remove_effect(handle, RemovalReason::Removed);
        };
        effect.stacks -= count;
        let ActiveEffect {
            def: effect,
            target,
            stacks,
            ..
        } = *effect;
        if count > 0 {
            self.emit(
                Some(target),
                EventKind::EffectStacked {
                    effect,
                    handle,
                    stacks,
                },
            );
            self.touch(target, Change::EFFECTS);
            self.refresh_effect(handle, false);
        }
        count > 0
    }

    /// Calls `act` on each of an actor's effects that `pick` accepts, oldest first. `act` may remove
    /// effects. Returns how many it was called on.
    pub fn for_effects(
        &mut self,
        thing: ThingId,
        pick: impl Fn(EffectHandle, &ActiveEffect) -> bool,
        mut act: impl FnMut(&mut Self, EffectHandle),
    ) -> usize {
        let (mut last, mut count) = (None, 0);
        while let Some(thing) = self.state.things.get(thing) {
            let rest = &thing.effects[thing
                .effects
                .partition_point(|&handle| Some(handle) <= last)..];
            last = rest.iter().copied().find(|&handle| {
                self.state
                    .effects
                    .get(handle)
                    .is_some_and(|it| pick(handle, it))
            });
            let Some(handle) = last else { break };
            act(self, handle);
            count += 1;
        }
        count
    }

    /// Removes the effects whose own or granted tags match, sparing one. Returns how many matched.
    pub fn remove_tagged(
        &mut self,
        thing: ThingId,
        query: &TagQuery,
        spared: Option<EffectHandle>,
    ) -> usize {
        let defs = self.defs;
        let matches =
            |handle, effect: &ActiveEffect| Some(handle) != spared && effect.matches(defs, query);
        self.for_effects(thing, matches, |sim, handle| {
            _ = sim.remove_effect(handle, RemovalReason::Removed)
        })
    }

    /// Spends a stack for an interceptor's rule. Its `then` steps still run if that was the last.
    pub fn use_up(&mut self, handle: EffectHandle) {
        if self.remove_stacks(handle, 1)
            && let Some(effect) = self
                .state
                .effects
                .get_mut(handle)
                .filter(|effect| effect.status == Status::Removed)
        {
            (effect.status, effect.stacks) = (Status::Lapsed, 0);
        }
    }

    pub fn remove_others(&mut self, handle: EffectHandle) {
        let Some(effect) = self.state.effects.get(handle) else {
            return;
        };
        if let Some(query) = &self.defs.effects[effect.def].removes {
            self.remove_tagged(effect.target, query, Some(handle));
        }
    }
}
