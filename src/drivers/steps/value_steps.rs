//! The steps that write a value: to a remembered list, an attribute's base, a key or a tally.

use super::targets::{acting_on, eval_on, for_each_target, target_list};
use crate::base::handles::RunHandle;
use crate::base::ids::{AttributeId, KeyId};
use crate::base::limits::{self, Limit};
use crate::content::expr::{Expr, Value};
use crate::content::{Slot, TallyDef};
use crate::rules::attributes;
use crate::sim::{Eval, Sim};
use crate::state::TallyKey;

/// Adds to a list variable whoever is not in it.
pub(super) fn remember(sim: &mut Sim<'_>, run: RunHandle, slot: Slot, who: &Expr) {
    let eval = sim.eval(run);
    let old = match slot {
        Slot::Local(slot) => eval.locals.get(usize::from(slot)),
        Slot::Owned(slot) => eval.owned.get(usize::from(slot)),
    };
    let old = old.cloned().unwrap_or_default();
    let new = target_list(sim, run, who);
    // Whoever has been despawned is forgotten, so that a list kept for ever stays small.
    let kept = old.targets().filter(|target| {
        target
            .actor()
            .is_none_or(|actor| sim.state.present(actor).is_some())
    });
    let added = new
        .targets()
        .filter(|target| target.actor().is_none_or(|actor| !old.contains(actor)));
    let list = sim
        .scratch
        .found
        .share(kept.chain(added).take(limits::REMEMBERED + 1));
    sim.charge_work(list.len() * new.len() / 64);
    if list.len() > limits::REMEMBERED {
        return sim.limit_reached(
            Some(sim.state.runs[run].me),
            Limit::Remembered,
            "a remembered list",
        );
    }
    sim.set_variable(run.into(), slot, Value::List(list));
}

pub(super) fn set_base(
    sim: &mut Sim<'_>,
    run: RunHandle,
    attribute: AttributeId,
    value: &Expr,
    on: &Expr,
) {
    let source = sim.state.runs[run].source;
    for_each_target(sim, run, on, |sim, actor| {
        if let Some(base) = eval_on(sim, run, actor, on).number(value)
            && sim.state.is_actor(actor)
        {
            let base = attributes::round_base(sim.reader(), actor, attribute, base);
            attributes::set_base(sim, actor, attribute, base, source);
        }
    });
}

pub(super) fn set_key(sim: &mut Sim<'_>, run: RunHandle, key: KeyId, value: &Expr, on: &Expr) {
    let eval = sim.eval(run);
    if let Some(value) = eval.checked(eval.value(value)) {
        for_each_target(sim, run, on, |sim, actor| {
            sim.set_key(actor, key, value.clone())
        });
    }
}

/// `target` is each keeper in turn. Where that is plainly `self`, it is each one that a number is about.
pub(super) fn write_tallies(sim: &mut Sim<'_>, run: RunHandle, def: &TallyDef) {
    for_each_target(sim, run, &def.on, |sim, keeper| {
        let others = eval_on(sim, run, keeper, &def.on).value(&def.about);
        for about in others.objects() {
            if !sim.charge_work(1) {
                return;
            }
            let key = TallyKey {
                keeper,
                tally: def.tally,
                about,
            };
            let eval = Eval {
                target: acting_on(keeper, &def.on).or(acting_on(about, &def.about)),
                ..sim.eval(run)
            };
            let old = if def.adds {
                sim.state.tallies.get(key)
            } else {
                0.0
            };
            let new = eval
                .number(&def.number)
                .and_then(|number| eval.finite(old + number));
            if let Some(new) = new {
                sim.set_tally(key, new);
            }
        }
    });
}
