//! Resolves an actor's attributes.

use std::collections::BTreeMap;

use super::Resolver;
use super::renames::AttributeNames;
use crate::base::ids::{AttributeId, Id, TemplateId};
use crate::content::Defs;
use crate::content::expr::Expr;
use crate::persist::migrate::Survivor;
use crate::persist::{Change, v2};
use crate::state::AttributeCell;

pub(super) fn by_id(
    defs: &Defs,
    names: &AttributeNames,
    stored: &BTreeMap<v2::Name, v2::Attribute>,
) -> Vec<Option<v2::Attribute>> {
    let mut row = vec![None; defs.attributes.len()];
    for (name, attribute) in stored {
        if let Some(id) = names.find(name) {
            row[id.index()] = Some(*attribute);
        }
    }
    row
}

/// The stored attributes that the content has no place for.
pub(super) fn missing_from<'s>(
    names: &AttributeNames,
    stored: &'s BTreeMap<v2::Name, v2::Attribute>,
) -> BTreeMap<&'s str, v2::Attribute> {
    let missing = stored.iter().filter(|(name, _)| names.find(name).is_none());
    missing
        .map(|(name, attribute)| (name.as_str(), *attribute))
        .collect()
}

/// What an attribute holds on an actor that has never used it, if its definition alone says so.
pub(in crate::persist) fn unused_attribute(
    defs: &Defs,
    template: TemplateId,
    attribute: AttributeId,
) -> Option<v2::Attribute> {
    let def = &defs.attributes[attribute];
    let starts = &defs.templates[template].actor()?.attributes;
    if def.is_pool
        || def.derived.is_some()
        || starts.iter().any(|(started, _)| *started == attribute)
    {
        return None;
    }
    let constant =
        |bound: &Option<Expr>, otherwise| bound.as_ref().map_or(Some(otherwise), Expr::constant);
    let min = constant(&def.min, f64::NEG_INFINITY)?;
    let max = constant(&def.max, f64::INFINITY)?;
    let base = def.default.unwrap_or(0.0);
    let unused = v2::Attribute {
        base,
        value: None,
        max: max.is_finite().then_some(max),
        history: v2::History::Untouched,
    };
    (min..=max).contains(&base).then_some(unused)
}

impl Resolver<'_> {
    /// Fills in its row, and tells `survivor` which attributes are new and which follow a patch.
    pub(super) fn add_attributes(
        &mut self,
        stored: &v2::Object,
        template: TemplateId,
        survivor: &mut Survivor,
    ) {
        let defs = self.defs;
        let is_patch = self.migration.is_patch;
        let own = by_id(defs, &self.attribute_names, &stored.attributes);
        for attribute in defs.attributes.ids() {
            let listed = own[attribute.index()].or(self.usual_attributes[attribute.index()]);
            let unused = || unused_attribute(defs, template, attribute).filter(|_| !is_patch);
            let Some(v2::Attribute {
                base,
                value,
                max,
                history,
            }) = listed.or_else(unused)
            else {
                survivor.new_attributes.push(attribute);
                continue;
            };
            let name = defs.attributes.name(attribute);
            let cell = AttributeCell {
                base: self.number(base, name),
                current: self.number(value.unwrap_or(base), name),
                max: max.map_or(f64::INFINITY, |max| self.number(max, name)),
            };
            self.state.attributes.set(survivor.id, attribute, cell);
            match history {
                v2::History::Untouched if is_patch => survivor.untouched_attributes.push(attribute),
                v2::History::Changed if defs.attributes[attribute].derived.is_some() => {
                    self.report(stored, format!("attribute `{name}`"), Change::Reshaped);
                }
                _ => {}
            }
        }
        self.report_missing_attributes(stored);
    }

    /// One that the actor never had any of is no loss.
    fn report_missing_attributes(&mut self, stored: &v2::Object) {
        let mut missing = self.missing_attributes.clone();
        missing.extend(missing_from(&self.attribute_names, &stored.attributes));
        for (name, attribute) in missing {
            if attribute.base != 0.0 || attribute.history == v2::History::Changed {
                self.report(stored, format!("attribute `{name}`"), Change::Removed);
            }
        }
    }
}
