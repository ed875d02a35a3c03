//! Which definitions are simple enough for the short ways that keep crowds cheap.

use super::{AttributeDef, Defs, EffectDef, Lifetime};
use crate::base::ids::{AttributeId, EffectId, Id};
use crate::base::time::Time;
use crate::content::expr::Expr;

#[derive(Debug, Default)]
pub(crate) struct Shortcuts {
    minimums: Vec<Option<f64>>,
    effects: Vec<Shortcut>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shortcut {
    None,
    /// It holds constant modifiers for this long, and does nothing else.
    Buff(Time),
    /// Each period is one hit of this much a stack, and nothing else.
    Tick(f64),
}

impl Shortcuts {
    pub fn of(defs: &Defs) -> Self {
        let effect = |def| (buff(def).or_else(|| tick(def))).unwrap_or(Shortcut::None);
        Self {
            minimums: defs.attributes.iter().map(|it| minimum(it.1)).collect(),
            effects: defs.effects.iter().map(|it| effect(it.1)).collect(),
        }
    }

    /// An attribute's lower bound, if that is constant and nothing is derived from it: then a
    /// change of it needs no batch.
    #[inline]
    pub fn minimum(&self, attribute: AttributeId) -> Option<f64> {
        *self.minimums.get(attribute.index())?
    }

    #[inline]
    pub fn effect(&self, effect: EffectId) -> Shortcut {
        *self.effects.get(effect.index()).unwrap_or(&Shortcut::None)
    }
}

fn minimum(def: &AttributeDef) -> Option<f64> {
    let min = def.min.as_ref();
    min.map_or(Some(f64::NEG_INFINITY), Expr::constant)
        .filter(|_| def.dependents.is_empty())
}

fn finite(expr: &Expr) -> Option<f64> {
    expr.constant().filter(|number| number.is_finite())
}

fn buff(def: &EffectDef) -> Option<Shortcut> {
    // Every field is named, so that a new one cannot be overlooked.
    let EffectDef {
        label: _,
        tags: _,
        lifetime,
        period: None,
        variables,
        modifiers,
        grants,
        abilities,
        looping_cues,
        immune_to: None,
        charms: false,
        triggers,
        interceptors,
        changes: _,
        hits: _,
        executed_cues: _,
        requires: None,
        chance: None,
        ongoing: None,
        remove_when: None,
        stacking: None,
        removes: None,
        follow_ups,
        survives_death: _,
        on_apply: None,
        on_period: None,
        on_expire: None,
        on_remove: None,
    } = def
    else {
        return None;
    };
    let duration = match lifetime {
        Lifetime::Instant => return None,
        Lifetime::Timed(seconds) => Time::from_secs(finite(seconds)?),
        Lifetime::Infinite => Time::MAX,
    };
    let is_bare = variables.is_empty()
        && grants.is_empty()
        && abilities.is_empty()
        && looping_cues.is_empty()
        && triggers.is_empty()
        && interceptors.is_empty()
        && follow_ups.is_empty();
    let is_constant = modifiers.iter().all(|it| finite(&it.magnitude).is_some());
    (is_bare && is_constant).then_some(Shortcut::Buff(duration))
}

fn tick(def: &EffectDef) -> Option<Shortcut> {
    let [hit] = &def.hits[..] else { return None };
    let is_all = def.changes.is_empty() && def.executed_cues.is_empty() && def.on_period.is_none();
    (finite(&hit.amount).filter(|_| is_all && hit.scales)).map(Shortcut::Tick)
}
