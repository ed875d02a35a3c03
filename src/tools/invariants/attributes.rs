//! Attributes are finite, within their bounds, and equal to a fresh recomputation.

use super::{CheckResult, is_close, require, who};
use crate::base::handles::ObjectId;
use crate::base::ids::AttributeId;
use crate::content::Operation;
use crate::content::expr::Expr;
use crate::sim::Reader;
use crate::sim::components::Attributes;
use crate::state::{Life, Modifier, Object, Status, Watcher};

/// With `may_lag`, live values need not have caught up with what they read.
pub(super) fn check(reader: Reader<'_>, may_lag: bool) -> CheckResult {
    let objects = reader.state.objects.iter();
    for (id, actor) in objects.filter(|(id, _)| reader.state.actor(*id).is_some()) {
        check_modifiers(reader, id, actor, may_lag)?;
        let shown = reader.world.get::<&Attributes>(actor.entity).ok();
        for attribute in reader.defs.attributes.ids() {
            let current = reader.state.attributes.get(id, attribute).current;
            let name = || {
                format!(
                    "`{}` of {}",
                    reader.defs.attributes.name(attribute),
                    who(reader, id)
                )
            };
            check_value(reader, id, actor, attribute)
                .map_err(|fault| format!("{} {fault}", name()))?;
            let is_shown = shown
                .as_ref()
                .is_some_and(|component| component.get(attribute) == current);
            require!(
                is_shown,
                "the component that shows {} is out of date",
                name()
            );
        }
    }
    Ok(())
}

/// The actor's modifiers are those of its active effects, oldest first.
fn check_modifiers(reader: Reader<'_>, id: ObjectId, actor: &Object, may_lag: bool) -> CheckResult {
    let mut rest = actor.modifiers.as_slice();
    for &handle in &actor.effects {
        let Some(effect) = reader
            .state
            .effects
            .get(handle)
            .filter(|effect| effect.status == Status::Active)
        else {
            continue;
        };
        let (def, own);
        (own, rest) = rest.split_at(
            rest.iter()
                .take_while(|modifier| modifier.effect == handle)
                .count(),
        );
        def = &reader.defs.effects[effect.def];
        // What reads a position or the time is worked out again only as a step ends.
        if may_lag || reader.state.polled.contains(&Watcher::Effect(handle)) {
            continue;
        }
        let fresh = def.modifiers.iter().filter_map(|modifier| {
            let each = modifier.magnitude.number(&reader.eval(handle));
            let stacks = f64::from(if modifier.scales { effect.stacks } else { 1 });
            let magnitude = match modifier.operation {
                Operation::Multiply => libm::pow(each, stacks),
                Operation::Override => each,
                _ => each * stacks,
            };
            magnitude
                .is_finite()
                .then_some((modifier.attribute, magnitude))
        });
        let fresh: Vec<(AttributeId, f64)> = fresh.collect();
        let label = &def.label;
        let who = who(reader, id);
        require!(
            fresh.len() == own.len(),
            "{label} on {who} has {} modifiers in place, and should have {}",
            own.len(),
            fresh.len()
        );
        for (kept, (attribute, magnitude)) in own.iter().zip(fresh) {
            require!(
                kept.attribute == attribute && is_close(kept.magnitude, magnitude),
                "{label} on {who} modifies `{}` by {}, and worked out afresh by {magnitude}",
                reader.defs.attributes.name(attribute),
                kept.magnitude
            );
        }
    }
    require!(
        rest.is_empty(),
        "{} has a modifier that no active effect gives",
        who(reader, id)
    );
    Ok(())
}

fn check_value(
    reader: Reader<'_>,
    id: ObjectId,
    actor: &Object,
    attribute: AttributeId,
) -> CheckResult {
    let def = &reader.defs.attributes[attribute];
    let cell = reader.state.attributes.get(id, attribute);
    let base = cell.base;
    let current = cell.current;
    require!(
        base.is_finite() && current.is_finite(),
        "is {current}, on a base of {base}"
    );

    // A result that is not finite is dropped, so there is nothing to compare with.
    let read = |expr: &Option<Expr>, default| {
        expr.as_ref()
            .map_or(Some(default), |bound| reader.eval(id).number(bound))
    };
    let (Some(derived), Some(min), Some(max)) = (
        read(&def.derived, base),
        read(&def.min, f64::NEG_INFINITY),
        read(&def.max, f64::INFINITY),
    ) else {
        return Ok(());
    };
    let bounded = |value: f64| value.min(max).max(min);
    require!(
        is_close(base, derived),
        "has the base {base}, and derived afresh {derived}"
    );
    require!(
        bounded(current) == current,
        "is {current}, outside {min} to {max}"
    );
    require!(
        !def.is_pool || bounded(base) == base,
        "has the base {base}, outside {min} to {max}"
    );

    let own = actor
        .modifiers
        .iter()
        .filter(|modifier| modifier.attribute == attribute);
    let fresh = bounded(modified(base, &own.copied().collect::<Vec<_>>()));
    require!(
        !fresh.is_finite() || is_close(current, fresh),
        "is {current}, and worked out afresh {fresh}"
    );
    if reader.defs.vital == Some(attribute) {
        // A `Kill` empties the base, and can do nothing about a minimum or a modifier that outlasts death.
        let is_held_up = min > 0.0 || base <= 0.0;
        require!(
            current <= 0.0 || actor.life == Life::Alive || is_held_up,
            "is {current}, and yet it is dead"
        );
    }
    Ok(())
}

fn modified(base: f64, modifiers: &[Modifier]) -> f64 {
    let unit = if base == 0.0 { 1.0 } else { base };
    let strength =
        |modifier: &Modifier| (modifier.operation.apply(unit, modifier.magnitude) - unit).abs();
    let mut counted: Vec<&Modifier> = Vec::new();
    for modifier in modifiers {
        let rival = counted
            .iter()
            .position(|other| other.group != 0 && other.group == modifier.group);
        if rival.is_none_or(|rival| strength(modifier) > strength(counted[rival])) {
            rival.map(|rival| counted.remove(rival));
            counted.push(modifier);
        }
    }
    let all = |operation| {
        counted
            .iter()
            .filter(move |modifier| modifier.operation == operation)
            .map(|modifier| modifier.magnitude)
    };
    let sum = |operation| all(operation).sum::<f64>();
    all(Operation::Override).next_back().unwrap_or_else(|| {
        (base + sum(Operation::Add))
            * (1.0 + sum(Operation::Percent) / 100.0)
            * all(Operation::Multiply).product::<f64>()
            + sum(Operation::FinalAdd)
    })
}
