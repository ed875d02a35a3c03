//! Chooses among an actor's effects, and lengthens, shortens or copies those chosen.

use smallvec::SmallVec;

use super::{Application, apply, stacking, timing};
use crate::base::handles::{EffectHandle, ObjectId};
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::content::{Among, Choice, EffectOrder, Start};
use crate::sim::{Change, Eval, Reader, Sim};
use crate::state::{ActiveEffect, Held, Host, ObjectKind, Origin};

impl Choice {
    /// Whether it takes all that match, oldest first, so that they need not be listed.
    pub fn is_plain(&self) -> bool {
        self.limit.is_none() && self.order == EffectOrder::Oldest
    }

    /// `host` and `source` are those of the run that asks.
    pub fn includes(
        &self,
        defs: &crate::content::Defs,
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
        let Some(effect) = effect.filter(|it| qualifies(handle, it)) else {
            continue;
        };
        let rank = match choice.order {
            EffectOrder::Oldest => age,
            EffectOrder::Newest => u64::MAX - age,
            EffectOrder::Shortest => effect.ends.as_flicks(),
            EffectOrder::Longest => u64::MAX - effect.ends.as_flicks(),
            EffectOrder::Random => (eval.reader.cells.random() * f64::from(u32::MAX)) as u64,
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
    let (state, zones) = (reader.state, &reader.state.index.zones);
    let runs = state
        .objects
        .get(effect.target)
        .into_iter()
        .flat_map(|it| &it.runs);
    let mut held = runs
        .filter_map(|&run| state.runs.get(run))
        .flat_map(|run| &run.held);
    let mut next = 0;
    let mut forms = std::iter::from_fn(|| state.objects.next_in(zones, &mut next))
        .filter_map(|zone| Some(&state.objects.get(zone)?.form));
    reader.note_searched(zones.len());
    held.any(|held| held.what == Held::Effect(handle))
        || forms.any(|form| matches!(form, ObjectKind::Zone(area) if area.effects.contains(&(effect.target, handle))))
}

/// An actor's effects. For one that has just died, the timed ones that death took come first.
pub(crate) fn effects_at_death(
    sim: &Sim<'_>,
    actor: ObjectId,
) -> impl Iterator<Item = EffectHandle> {
    let pending_free = match sim.state.is_alive(actor) {
        true => &[][..],
        false => &sim.scratch.pending_free,
    };
    sim.reader().note_searched(pending_free.len());
    let taken = pending_free.iter().filter_map(move |&host| {
        let Host::Effect(handle) = host else {
            return None;
        };
        let effect = sim.state.effects.get(handle)?;
        (effect.target == actor && effect.was_cut_short(sim.now())).then_some(handle)
    });
    let object = sim.state.objects.get(actor);
    taken.chain(object.into_iter().flat_map(|it| it.effects.iter().copied()))
}

/// Moves the end of a timed effect. One that is left with no time expires now.
pub(crate) fn shift_end(sim: &mut Sim<'_>, handle: EffectHandle, seconds: f64) -> Option<()> {
    let effect = sim
        .state
        .effects
        .get(handle)
        .filter(|it| it.status.is_on())?;
    let (target, now, by) = (effect.target, sim.now(), Time::from_secs(seconds.abs()));
    let ends = if seconds < 0.0 {
        (effect.ends - by).max(now)
    } else {
        effect.ends + by
    };
    timing::set_end(sim, handle, ends);
    sim.notify_watchers(target, Change::EFFECTS);
    // Not left to its deadline, so that a loop through `on_expire` is seen as one chain.
    if ends == now {
        sim.with_cause(sim.scratch.cause, |sim| timing::on_end(sim, handle));
    }
    Some(())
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
    let Some(effect) = sim
        .state
        .effects
        .get(handle)
        .filter(|it| it.can_be_copied(sim.now()))
    else {
        return false;
    };
    let variables = sim.defs.effects[effect.def].variables.iter();
    // Internal cooldowns are the only ones that start unset, and the copy has its own.
    let given: SmallVec<[(u16, Value); 8]> = (0..)
        .zip(variables.zip(&effect.variables))
        .filter(|(_, (variable, _))| !matches!(variable.start, Start::Unset))
        .map(|(slot, (_, value))| (slot, value.clone()))
        .collect();
    let (tags, whole) = (effect.extra_tags.clone(), effect.duration);
    let left = match effect.ends {
        Time::MAX => Time::MAX,
        ends => ends - sim.now(),
    };
    let application = Application {
        origin,
        stacks: effect.stacks,
        duration: Some(left),
        given: &given,
        tags: &tags,
        ..Application::new(effect.def, to, source, effect.level)
    };
    let stacking = sim.defs.effects[effect.def].stacking.as_ref();
    let joined =
        stacking.and_then(|it| stacking::stack_for(sim, &application.begun(sim.now()), it));
    let ended = joined.and_then(|it| Some(sim.state.effects.get(it)?.ends));
    let applied = apply::apply(sim, &application);
    // Stacks that expire one at a time each get the whole duration.
    if let Ok(Some(handle)) = applied
        && let Some(copy) = sim.state.effects.get_mut(handle)
    {
        copy.duration = whole;
        // A copy that is nearly over must not take time from the stack that it joins.
        if let Some(ends) = ended.filter(|&ended| copy.status.is_on() && ended > copy.ends) {
            timing::set_end(sim, handle, ends);
        }
    }
    applied.is_ok()
}
