//! The named values of abilities, and what effects make of those, of costs and of cooldowns.
//!
//! Nothing here is stored: each number is worked out when it is read, from the active effects.

use smallvec::SmallVec;

use crate::base::handles::ObjectId;
use crate::base::ids::{AbilityId, AttributeId, Id};
use crate::base::limits;
use crate::content::expr::{Value, ValueName};
use crate::content::{AbilityNumber, Operation, ValueDef};
use crate::rules::attributes;
use crate::sim::{Change, Eval, HostRef, Reader};
use crate::state::{GuardKind, HeaderFlags, Modifier};

/// One of an ability's values, for `eval`'s source and at its level.
pub(crate) fn named_value(eval: &Eval<'_>, ability: AbilityId, index: usize) -> f64 {
    let id = eval.reader.defs.abilities[ability].values[index].id;
    with_modifiers(eval, ability, id, unmodified_value(eval, ability, index))
}

/// As [`named_value`], without its own modifiers. The values that it reads have theirs.
#[inline(always)]
pub(crate) fn unmodified_value(eval: &Eval<'_>, ability: AbilityId, index: usize) -> f64 {
    let reader = eval.reader;
    let values = &reader.defs.abilities[ability].values;
    let base_of = |value: &ValueDef, earlier: &[Value]| {
        let of_caster = Eval {
            me: eval.source,
            source: eval.source,
            level: eval.level,
            locals: earlier,
            ..reader.bare_eval()
        };
        value.base.number(&of_caster)
    };
    let wanted = &values[index];
    if wanted.reads == 0 {
        return base_of(wanted, &[]);
    }
    // In order and once each, so that values which read one another cannot multiply the work.
    let mut earlier = [const { Value::None }; limits::NAMED_VALUES];
    for at in (0..index).filter(|at| wanted.reads >> at & 1 != 0) {
        let base = base_of(&values[at], &earlier);
        earlier[at] = Value::Number(with_modifiers(eval, ability, values[at].id, base));
    }
    base_of(wanted, &earlier)
}

#[inline(always)]
fn with_modifiers(eval: &Eval<'_>, ability: AbilityId, value: ValueName, base: f64) -> f64 {
    let number = AbilityNumber::Value(value);
    let of = |caster| modified(eval.reader, caster, ability, number, base);
    eval.source.and_then(of).unwrap_or(base)
}

/// A value of the ability behind `eval`'s effect or spawn. `None` if there is no such value.
pub(crate) fn carried_value(eval: &Eval<'_>, name: ValueName) -> Option<f64> {
    let ability = ability_behind(eval)?;
    let values = &eval.reader.defs.abilities[ability].values;
    let index = values.iter().position(|value| value.id == name)?;
    Some(named_value(eval, ability, index))
}

/// As [`carried_value`], at the level at which the source has the ability now, if it still does.
pub(crate) fn live_value(eval: &Eval<'_>, name: ValueName) -> Option<f64> {
    let (reader, ability) = (eval.reader, ability_behind(eval)?);
    let grant = eval.source.and_then(|caster| {
        reader.note_read(caster, Change::ABILITIES);
        super::grant_of(reader, caster, ability)
    });
    let level = grant.map_or(eval.level, |grant| reader.state.grants[grant].level);
    let now = Eval { level, ..*eval };
    carried_value(&now, name)
}

fn ability_behind(eval: &Eval<'_>) -> Option<AbilityId> {
    match eval.host {
        HostRef::Effect(effect) => effect.origin.ability,
        HostRef::Object(object) => object.origin.ability,
        // Only in a preview, where a grant stands in for the spawn that it would make.
        HostRef::Grant(grant) => Some(grant.ability),
        HostRef::None => None,
    }
}

/// The length of one of an ability's cooldowns for `eval`'s source, in seconds.
pub(crate) fn modified_cooldown(eval: &Eval<'_>, ability: AbilityId, seconds: f64) -> f64 {
    let of = |caster| {
        modified(
            eval.reader,
            caster,
            ability,
            AbilityNumber::Cooldown,
            seconds,
        )
    };
    eval.source.and_then(of).unwrap_or(seconds)
}

/// What an actor's effects make of a number of an ability. `None` if none of them modifies it.
pub(super) fn modified(
    reader: Reader<'_>,
    actor: ObjectId,
    ability: AbilityId,
    number: AbilityNumber,
    base: f64,
) -> Option<f64> {
    reader.note_read(actor, Change::EFFECTS);
    let flags = reader.state.header(actor)?.flags;
    if !flags.contains(HeaderFlags::MODIFIES_ABILITIES) {
        return None;
    }
    let modifiers = modifiers_of(reader, actor, ability, number);
    let attribute = modifiers.first()?.attribute;
    Some(attributes::apply_modifiers(&modifiers, attribute, base))
}

/// As [`modified`], by `Percent` and `Multiply` alone.
pub(super) fn scaled(
    reader: Reader<'_>,
    actor: ObjectId,
    ability: AbilityId,
    number: AbilityNumber,
    base: f64,
) -> Option<f64> {
    let mut modifiers = modifiers_of(reader, actor, ability, number);
    modifiers.retain(|it| matches!(it.operation, Operation::Percent | Operation::Multiply));
    let attribute = modifiers.first()?.attribute;
    Some(attributes::apply_modifiers(&modifiers, attribute, base))
}

/// The modifiers that an actor's effects put on a number of an ability, oldest effect first.
#[inline(always)]
pub(crate) fn modifiers_of(
    reader: Reader<'_>,
    actor: ObjectId,
    ability: AbilityId,
    number: AbilityNumber,
) -> SmallVec<[Modifier; 32]> {
    let defs = reader.defs;
    let tags = &defs.abilities[ability].tags;
    // They combine as those of one attribute do, and which attribute makes no difference.
    let attribute = AttributeId::from_index(0);
    let mut modifiers = SmallVec::new();
    let guards = reader
        .state
        .objects
        .get(actor)
        .into_iter()
        .flat_map(|actor| &actor.guards);
    for guard in guards.filter(|guard| guard.kind == GuardKind::ABILITY_MODIFIERS) {
        let all = defs.effects[guard.def].ability_modifiers.iter();
        for def in all.filter(|def| def.applies(&defs.tag_tree, tags, number)) {
            let eval = reader.eval(guard.effect);
            let stacks = if def.scales { eval.stacks } else { 1 };
            let magnitude = def.operation.stacked(def.magnitude.number(&eval), stacks);
            modifiers.extend(eval.finite(magnitude).map(|magnitude| Modifier {
                effect: guard.effect,
                magnitude,
                attribute,
                group: def.group,
                operation: def.operation,
            }));
        }
    }
    modifiers
}
