//! Chooses among an actor's effects, and lengthens, shortens or copies those chosen.

use smallvec::SmallVec;

use super::Application;
use crate::content::{Among, Choice, EffectOrder, Start};
use crate::expr::Value;
use crate::handles::{EffectHandle, ThingId};
use crate::sim::{Change, Eval, Look, Sim};
use crate::state::{ActiveEffect, Form, Held, Host, Origin};
use crate::time::Time;

impl Choice {
    /// Whether it takes all that match, oldest first, so that they need not be listed.
    pub fn is_plain(&self) -> bool {
        self.limit.is_none() && self.order == EffectOrder::Oldest
    }

    /// `host` and `source` are those of the run that asks.
    pub fn matches(
        &self,
        defs: &crate::content::Defs,
        (host, source): (Host, Option<ThingId>),
        handle: EffectHandle,
        effect: &ActiveEffect,
    ) -> bool {
        (!self.only_own || effect.source == source)
            && match &self.among {
                Among::Host => host == Host::Effect(handle),
                Among::Effect(def) => effect.def == *def,
                Among::Tagged(query) => effect.matches(defs, query),
            }
    }
}

impl Eval<'_> {
    /// Appends, in order, those of `effects` that are chosen among those that `qualifies` accepts.
    pub fn choose_effects(
        &self,
        effects: impl Iterator<Item = EffectHandle>,
        choice: &Choice,
        qualifies: impl Fn(EffectHandle, &ActiveEffect) -> bool,
        out: &mut Vec<(u64, EffectHandle)>,
    ) {
        let state = self.look.state;
        for (age, handle) in (0..).zip(effects) {
            self.look.note_searched(1);
            let effect = state.effects.get(handle);
            let Some(effect) = effect.filter(|it| qualifies(handle, it)) else {
                continue;
            };
            let rank = match choice.order {
                EffectOrder::Oldest => age,
                EffectOrder::Newest => u64::MAX - age,
                EffectOrder::Shortest => effect.ends.as_flicks(),
                EffectOrder::Longest => u64::MAX - effect.ends.as_flicks(),
                EffectOrder::Random => (self.look.cells.random() * f64::from(u32::MAX)) as u64,
            };
            out.push((rank, handle));
        }
        out.sort_unstable();
        if let Some(limit) = &choice.limit {
            out.truncate(self.count(limit) as usize);
        }
    }
}

impl Look<'_> {
    /// Whether a scope, a window or a zone will take it away, which nothing would do for a copy.
    pub fn is_held(&self, handle: EffectHandle, effect: &ActiveEffect) -> bool {
        let (state, zones) = (self.state, &self.state.index.zones);
        let runs = state
            .things
            .get(effect.target)
            .into_iter()
            .flat_map(|it| &it.runs);
        let mut held = runs
            .filter_map(|&run| state.runs.get(run))
            .flat_map(|run| &run.held);
        let mut next = 0;
        let mut forms = std::iter::from_fn(|| state.things.next_in(zones, &mut next))
            .filter_map(|zone| Some(&state.things.get(zone)?.form));
        self.note_searched(zones.len());
        held.any(|held| held.what == Held::Effect(handle))
            || forms.any(|form| matches!(form, Form::Zone(area) if area.effects.contains(&(effect.target, handle))))
    }
}

impl Sim<'_> {
    /// An actor's effects. For one that has just died, the timed ones that death took come first.
    pub fn effects_at_death(&self, actor: ThingId) -> impl Iterator<Item = EffectHandle> {
        let remains = match self.state.is_alive(actor) {
            true => &[][..],
            false => &self.scratch.remains,
        };
        self.look().note_searched(remains.len());
        let taken = remains.iter().filter_map(move |&host| {
            let Host::Effect(handle) = host else {
                return None;
            };
            let effect = self.state.effects.get(handle)?;
            (effect.target == actor && effect.was_cut_short(self.now())).then_some(handle)
        });
        let thing = self.state.things.get(actor);
        taken.chain(thing.into_iter().flat_map(|it| it.effects.iter().copied()))
    }

    /// Moves the end of a timed effect. One that is left with no time expires now.
    pub fn shift_effect_end(&mut self, handle: EffectHandle, seconds: f64) -> Option<()> {
        let effect = self
            .state
            .effects
            .get(handle)
            .filter(|it| it.status.is_on())?;
        let (target, now, by) = (effect.target, self.now(), Time::from_secs(seconds.abs()));
        let ends = if seconds < 0.0 {
            (effect.ends - by).max(now)
        } else {
            effect.ends + by
        };
        self.end_effect_at(handle, ends);
        self.touch(target, Change::EFFECTS);
        // Not left to its deadline, so that a loop through `on_expire` is seen as one chain.
        if ends == now {
            self.because(self.scratch.cause, |sim| sim.on_effect_end(handle));
        }
        Some(())
    }

    /// Applies an effect as another stands now: its level, stacks, time left, variables and tags.
    /// Returns whether it was accepted.
    pub fn copy_effect(
        &mut self,
        handle: EffectHandle,
        to: ThingId,
        source: Option<ThingId>,
        origin: Origin,
    ) -> bool {
        let Some(effect) = self
            .state
            .effects
            .get(handle)
            .filter(|it| it.can_be_copied(self.now()))
        else {
            return false;
        };
        let variables = self.defs.effects[effect.def].variables.iter();
        // Internal cooldowns are the only ones that start unset, and the copy has its own.
        let given: SmallVec<[(u16, Value); 8]> = (0..)
            .zip(variables.zip(&effect.variables))
            .filter(|(_, (variable, _))| !matches!(variable.start, Start::Unset))
            .map(|(slot, (_, value))| (slot, value.clone()))
            .collect();
        let (tags, whole) = (effect.extra_tags.clone(), effect.duration);
        let left = match effect.ends {
            Time::MAX => Time::MAX,
            ends => ends - self.now(),
        };
        let application = Application {
            origin,
            stacks: effect.stacks,
            duration: Some(left),
            given: &given,
            tags: &tags,
            ..Application::new(effect.def, to, source, effect.level)
        };
        let stacking = self.defs.effects[effect.def].stacking.as_ref();
        let joined = stacking.and_then(|it| self.stack_for(&application.begun(self.now()), it));
        let ended = joined.and_then(|it| Some(self.state.effects.get(it)?.ends));
        let applied = self.apply_effect(&application);
        // Stacks that expire one at a time each get the whole duration.
        if let Ok(Some(handle)) = applied
            && let Some(copy) = self.state.effects.get_mut(handle)
        {
            copy.duration = whole;
            // A copy that is nearly over must not take time from the stack that it joins.
            if let Some(ends) = ended.filter(|&ended| copy.status.is_on() && ended > copy.ends) {
                self.end_effect_at(handle, ends);
            }
        }
        applied.is_ok()
    }
}
