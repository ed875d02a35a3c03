//! Finds what a readable actor has that does not fit the content that it claims to be from.
//!
//! Under other content each of these is a patch's doing, and is ended and listed. Under its own it
//! is a slip in an edit, and to drop it would lose a player's gear to a typing mistake.

use std::collections::BTreeMap;

use super::to_stored::{Checked, at};
use super::{ExportedActor, ExportedAttribute, ExportedEffect};
use crate::base::ids::{
    AbilityId, AttributeId, CooldownId, EffectId, InputId, TagId, TeamId, TemplateId,
};
use crate::content::expr::Expr;
use crate::content::files::did_you_mean;
use crate::content::{Defs, Named};
use crate::persist::capture::effect_shape;

/// Variables and keys are checked as they are converted.
pub(super) fn check(actor: &ExportedActor, defs: &Defs) -> Checked {
    check_template(defs, "template", &actor.template)?;
    find_each::<TeamId>(defs, "team", &actor.team)?;
    check_attributes(defs, "attributes", &actor.attributes)?;
    find_listed::<TagId>(defs, "tags", &actor.tags)?;
    for name in actor.tallies.keys() {
        if defs.tallies.find(name).is_none() {
            let hint = did_you_mean(name, defs.tallies.names());
            let problem = format!("unknown tally `{name}`{hint}");
            return Err(at(&format!("tallies.{name}"), problem));
        }
    }
    for (index, effect) in actor.effects.iter().enumerate() {
        check_effect(defs, &format!("effects[{index}]"), effect)?;
    }
    for (index, ability) in actor.abilities.iter().enumerate() {
        find::<AbilityId>(defs, &format!("abilities[{index}].name"), &ability.name)?;
        let input = ability.input.clone().filter(|input| !input.is_empty());
        find_each::<InputId>(defs, &format!("abilities[{index}].input"), &input)?;
    }
    for (index, cooldown) in actor.cooldowns.iter().enumerate() {
        find::<CooldownId>(defs, &format!("cooldowns[{index}].name"), &cooldown.name)?;
    }
    find_listed::<AbilityId>(defs, "running", &actor.running)?;
    for (index, other) in actor.others.iter().enumerate() {
        check_template(defs, &format!("others[{index}].template"), &other.template)?;
        find_each::<TeamId>(defs, &format!("others[{index}].team"), &other.team)?;
        // Their numbers were frozen under some earlier content, and need not fit this one.
        let place = format!("others[{index}].attributes");
        find_attributes(defs, &place, &other.attributes)?;
    }
    Ok(())
}

pub(super) fn find<I: Named>(defs: &Defs, place: &str, name: &str) -> Checked<I> {
    I::find(defs, name).ok_or_else(|| {
        let hint = did_you_mean(name, I::names(defs));
        at(place, format!("unknown {} `{name}`{hint}", I::KIND))
    })
}

fn find_each<I: Named>(defs: &Defs, place: &str, name: &Option<String>) -> Checked {
    name.iter()
        .try_for_each(|name| find::<I>(defs, place, name).map(drop))
}

fn find_listed<I: Named>(defs: &Defs, place: &str, names: &[String]) -> Checked {
    for (index, name) in names.iter().enumerate() {
        find::<I>(defs, &format!("{place}[{index}]"), name)?;
    }
    Ok(())
}

fn check_template(defs: &Defs, place: &str, name: &str) -> Checked {
    let template: TemplateId = find(defs, place, name)?;
    match defs.templates[template].actor() {
        Some(_) => Ok(()),
        None => Err(at(place, format!("`{name}` is not an actor"))),
    }
}

/// Their ids, in the order of the map.
fn find_attributes(
    defs: &Defs,
    place: &str,
    attributes: &BTreeMap<String, ExportedAttribute>,
) -> Checked<Vec<AttributeId>> {
    let mut seen = BTreeMap::new();
    let mut ids = Vec::new();
    for name in attributes.keys() {
        let place = format!("{place}.{name}");
        let id: AttributeId = find(defs, &place, name)?;
        if let Some(first) = seen.insert(id, name) {
            return Err(at(&place, format!("it is the same attribute as `{first}`")));
        }
        ids.push(id);
    }
    Ok(ids)
}

fn check_attributes(
    defs: &Defs,
    place: &str,
    attributes: &BTreeMap<String, ExportedAttribute>,
) -> Checked {
    let ids = find_attributes(defs, place, attributes)?;
    for ((name, attribute), id) in attributes.iter().zip(ids) {
        let place = format!("{place}.{name}");
        let def = &defs.attributes[id];
        if def.derived.is_some() && !attribute.is_derived {
            return Err(at(&place, "it is derived, so it has no base of its own"));
        }
        // The minimum wins where the two cross, so without knowing it nothing can be said.
        if def.is_pool
            && let Some(min) = def.min.as_ref().and_then(Expr::constant)
        {
            let max = attribute.max.unwrap_or(f64::INFINITY).max(min);
            let base = attribute.base;
            if !(min..=max).contains(&base) {
                let problem = format!("{base} is outside the pool, which holds {min} to {max}");
                return Err(at(&format!("{place}.base"), problem));
            }
        }
    }
    Ok(())
}

fn check_effect(defs: &Defs, place: &str, effect: &ExportedEffect) -> Checked {
    let field = |field: &str| format!("{place}.{field}");
    let name = &effect.name;
    let def = &defs.effects[find::<EffectId>(defs, &field("name"), name)?];
    find_listed::<TagId>(defs, &field("tags"), &effect.tags)?;
    find_each::<AbilityId>(defs, &field("from_ability"), &effect.from_ability)?;

    let (defined, written) = (effect_shape(def), effect.shape());
    let limit = def
        .stacking
        .as_ref()
        .map_or(u32::MAX, |stacking| stacking.limit.max(1));
    let (wrong, problem) = if !def.is_lasting() {
        ("name", "is instant, so no actor can have it".to_owned())
    } else if defined.is_infinite && !written.is_infinite {
        ("left", "is infinite, so it has no time left".to_owned())
    } else if written.is_infinite && !defined.is_infinite {
        (
            "left",
            "has a duration, so it needs the seconds that are left".to_owned(),
        )
    } else if defined.is_periodic && !written.is_periodic {
        (
            "period",
            "ticks, so it needs the seconds between ticks".to_owned(),
        )
    } else if written.is_periodic && !defined.is_periodic {
        ("period", "has no period".to_owned())
    } else if effect.stacks > limit {
        ("stacks", format!("has at most {limit} stacks"))
    } else {
        return Ok(());
    };
    Err(at(&field(wrong), format!("`{name}` {problem}")))
}
