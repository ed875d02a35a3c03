//! Chooses among an actor's effects, and lengthens, shortens or copies those chosen.

use smallvec::SmallVec;

use super::{Application, apply, stacking, timing};
use crate::base::handles::{EffectHandle, ObjectId};
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::content::{Among, Choice, Defs, EffectOrder, Start};
use crate::sim::{Change, Eval, Reader, Sim};
use crate::state::{ActiveEffect, Held, Host, Origin};

impl Choice {
    /// Whether it takes all that match, oldest first, so that they need not be listed.
    pub fn is_plain(&self) -> bool {
        self.limit.is_none() && self.order == EffectOrder::Oldest
    }

    /// `host` and `source` are those of the run that asks.
    pub fn includes(
        &self,
        defs: &Defs,
        (host, source): (Host, Option<ObjectId>),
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

/// Appends, in order, those of `effects` that are chosen among those that `qualifies` accepts.
pub(crate) fn choose(
    eval: &Eval<'_>,
    effects: impl Iterator<Item = EffectHandle>,
    choice: &Choice,
    qualifies: impl Fn(EffectHandle, &ActiveEffect) -> bool,
    out: &mut Vec<(u64, EffectHandle)>,
) {
    let state = eval.reader.state;
    for (age, handle) in (0..).zip(effects) {
        eval.reader.note_searched(1);
        let effect = state.effects.get(handle);
        let Some(effect) = effect.filter(|effect| qualifies(handle, effect)) else {
            continue;
        };
        let rank = match choice.order {
            EffectOrder::Oldest => age,
            EffectOrder::Newest => u64::MAX - age,
            EffectOrder::Shortest => state.unscaled_end(effect).as_flicks(),
            EffectOrder::Longest => u64::MAX - state.unscaled_end(effect).as_flicks(),
            EffectOrder::Random => (eval.reader.read_scratch.random() * f64::from(u32::MAX)) as u64,
        };
        out.push((rank, handle));
    }
    out.sort_unstable();
    if let Some(limit) = &choice.limit {
        out.truncate(eval.count(limit) as usize);
    }
}

/// Whether a scope, a window or a zone will take it away, which nothing would do for a copy.
pub(crate) fn is_held(reader: Reader<'_>, handle: EffectHandle, effect: &ActiveEffect) -> bool {
    let state = reader.state;
    let runs = state
        .objects
        .get(effect.target)
        .into_iter()
        .flat_map(|target| &target.runs);
    let mut held = runs
        .filter_map(|&run| state.runs.get(run))
        .flat_map(|run| &run.held);
    held.any(|held| held.what == Held::Effect(handle))
        || state.is_held_by_zone(effect.target, handle)
}

/// An actor's effects. For one that has just died, the timed ones that death took come first.
pub(crate) fn effects_at_death(
    sim: &Sim<'_>,
    actor: ObjectId,
) -> impl Iterator<Item = EffectHandle> {
    let removed = match sim.state.is_alive(actor) {
        true => &[][..],
        false => &sim.scratch.pending_free,
    };
    sim.reader().note_searched(removed.len());
    let taken_by_death = removed.iter().filter_map(move |&host| {
        let Host::Effect(handle) = host else {
            return None;
        };
        let effect = &sim.state.effects[handle];
        (effect.target == actor && effect.was_cut_short(sim.now())).then_some(handle)
    });
    let still_on = sim
        .state
        .objects
        .get(actor)
        .map_or(&[][..], |actor| &actor.effects);
    taken_by_death.chain(still_on.iter().copied())
}

/// Moves the end of a timed effect. One that is left with no time expires now.
pub(crate) fn shift_end(sim: &mut Sim<'_>, handle: EffectHandle, seconds: f64) {
    let effect = &sim.state.effects[handle];
    if !effect.status.is_on() {
        return;
    }
    let target = effect.target;
    let now = timing::own_now(sim, handle);
    let shift = Time::from_secs(seconds.abs());
    let ends = match seconds < 0.0 {
        true => (effect.ends - shift).max(now),
        false => effect.ends + shift,
    };
    timing::set_end(sim, handle, ends);
    sim.notify_watchers(target, Change::EFFECTS);
    // Not left to its deadline, so that a loop through `on_expire` is seen as one chain.
    if ends == now {
        sim.with_cause(sim.scratch.cause, |sim| timing::on_end(sim, handle));
    }
}

/// Applies an effect as another stands now: its level, stacks, time left, variables and tags.
/// Returns whether it was accepted.
pub(crate) fn copy(
    sim: &mut Sim<'_>,
    handle: EffectHandle,
    to: ObjectId,
    source: Option<ObjectId>,
    origin: Origin,
) -> bool {
    let original = &sim.state.effects[handle];
    if !original.can_be_copied(sim.now()) {
        return false;
    }
    let def = &sim.defs.effects[original.def];
    // Internal cooldowns are the only ones that start unset, and the copy has its own.
    let given: SmallVec<[(u16, Value); 8]> = (0..)
        .zip(def.variables.iter().zip(&original.variables))
        .filter(|(_, (variable, _))| !matches!(variable.start, Start::Unset))
        .map(|(slot, (_, value))| (slot, value.clone()))
        .collect();
    let tags = original.extra_tags.clone();
    let whole_duration = original.duration;
    let time_left = match sim.state.unscaled_end(original) {
        Time::MAX => Time::MAX,
        ends => ends - sim.now(),
    };
    let application = Application {
        origin,
        stacks: original.stacks,
        duration: Some(time_left),
        given: &given,
        tags: &tags,
        ..Application::new(original.def, to, source, original.level)
    };
    let stack = stacking::find_stack(sim, def, original.def, to, source);
    let end_of = |sim: &Sim<'_>, handle| sim.state.unscaled_end(&sim.state.effects[handle]);
    let stack_end = stack.map_or(Time::ZERO, |stack| end_of(sim, stack));

    let applied = apply::apply(sim, &application);
    if let Ok(Some(handle)) = applied {
        let copy = &mut sim.state.effects[handle];
        // Stacks that expire one at a time each get the whole duration.
        copy.duration = whole_duration;
        // A copy that is nearly over must not take time from the stack that it joins.
        if copy.status.is_on() && stack_end > end_of(sim, handle) {
            let ends = match stack_end {
                Time::MAX => Time::MAX,
                _ => timing::own_now(sim, handle) + (stack_end - sim.now()),
            };
            timing::set_end(sim, handle, ends);
        }
    }
    applied.is_ok()
}
