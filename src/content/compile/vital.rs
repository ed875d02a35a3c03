//! Finds actors that start with nothing to lose. Death is the vital attribute's falling to 0, so
//! one that starts there is alive and cannot be killed.

use std::collections::{BTreeMap, BTreeSet};

use super::Compiler;
use super::attributes::attributes_read;
use super::read::peek_text;
use crate::base::ids::{AttributeId, EffectId, TemplateId};
use crate::base::names::lookup_key;
use crate::content::defs::{Defs, TemplateDef};
use crate::content::expr::{Expr, Property};

/// The parts of expressions that one estimate reads, since there is one for every actor.
const NODE_BUDGET: usize = 256;

/// Works out starting values where they are plain arithmetic.
struct Estimate<'a> {
    defs: &'a Defs,
    bases: BTreeMap<AttributeId, Option<f64>>,
    read: BTreeSet<AttributeId>,
    nodes_left: usize,
}

impl Estimate<'_> {
    fn attribute(&mut self, id: AttributeId) -> Option<f64> {
        self.read.insert(id);
        let def = &self.defs.attributes[id];
        let min = def
            .min
            .as_ref()
            .map_or(Some(f64::MIN), |min| self.value(min));
        // `None` if there is no maximum, and `Some(None)` if it cannot be worked out.
        let max = def.max.as_ref().map(|max| self.value(max));
        let base = match (&def.derived, self.bases.get(&id), def.default) {
            (Some(derived), ..) => self.value(derived)?,
            (_, Some(&given), _) => given?,
            (.., Some(default)) => default,
            _ if def.is_pool => max.unwrap_or(Some(0.0))?,
            _ => 0.0,
        };
        // No maximum, known or not, lifts a base of 0.
        let max = max
            .unwrap_or(Some(base))
            .or((base <= 0.0).then_some(base))?;
        Some(base.min(max).max(min?))
    }

    fn value(&mut self, expr: &Expr) -> Option<f64> {
        self.nodes_left = self.nodes_left.checked_sub(1)?;
        match expr {
            Expr::Of(_, Property::Attribute(id)) => self.attribute(*id),
            Expr::Binary(operator, sides) => {
                let left = self.value(&sides[0])?;
                let right = self.value(&sides[1])?;
                let both = Expr::binary(*operator, Expr::Number(left), Expr::Number(right));
                both.folded().constant()
            }
            _ => expr.constant(),
        }
    }
}

impl Defs {
    /// Whether an actor that can die surely starts with its vital attribute at 0, when it is given
    /// these bases and effects on top of its own.
    pub(crate) fn starts_depleted(
        &self,
        template: TemplateId,
        bases: &[(AttributeId, f64)],
        effects: &[EffectId],
    ) -> bool {
        let def = &self.templates[template];
        let Some((vital, actor)) = self.vital.zip(def.actor()) else {
            return false;
        };
        let own = actor
            .attributes
            .iter()
            .map(|(id, base)| (*id, base.constant()));
        let given = bases.iter().map(|&(id, base)| (id, Some(base)));
        let mut estimate = Estimate {
            defs: self,
            bases: own.chain(given).collect(),
            read: BTreeSet::new(),
            nodes_left: NODE_BUDGET,
        };
        if actor.survives_depletion || estimate.attribute(vital).is_none_or(|value| value > 0.0) {
            return false;
        }
        let mut read = estimate.read;
        if let Some(max) = &self.attributes[vital].max {
            attributes_read(max, &mut read);
        }
        // What sets an actor up is taken to fill it, unless it was emptied on purpose.
        let is_emptied = bases.iter().any(|&(id, _)| id == vital);
        let is_overridden = bases.iter().any(|(id, _)| read.contains(id));
        let mut effects = actor
            .effects
            .iter()
            .chain(effects)
            .map(|&id| &self.effects[id]);
        let is_filled = effects.any(|effect| {
            let is_at_once = effect.period.as_ref().is_none_or(|period| period.at_once);
            let changes = effect.changes.iter().filter(|_| is_at_once);
            let has_steps = effect.on_apply.is_some() || !effect.follow_ups.is_empty();
            (effect.modifiers.iter().chain(changes))
                .any(|modifier| read.contains(&modifier.attribute))
                || (is_at_once && effect.hits.iter().any(|hit| hit.is_heal))
                || (has_steps && !is_overridden)
        });
        is_emptied || !(is_filled || (!is_overridden && self.runs_steps_on_spawn(def)))
    }

    fn runs_steps_on_spawn(&self, def: &TemplateDef) -> bool {
        let mut grants = def.actor().into_iter().flat_map(|actor| &actor.abilities);
        def.on_spawn.is_some()
            || grants.any(|grant| self.abilities[grant.ability].activates_on_grant)
    }
}

impl Compiler<'_> {
    /// The actors that others extend, in lower case. Such a one may leave things to them.
    pub(super) fn base_actors(&self) -> BTreeSet<String> {
        let actors = self.sections.map("actors").iter();
        let extended = actors.filter_map(|actor| peek_text(actor.node, "extends"));
        extended.map(lookup_key).collect()
    }

    pub(super) fn warn_of_depleted_actors(&mut self) {
        let Some(vital) = self.defs.vital else { return };
        let vital = self.defs.attributes.name(vital);
        let bases = self.base_actors();
        for actor in self.sections.map("actors") {
            let id = self.defs.templates.find(actor.name);
            if id.is_some_and(|id| self.defs.starts_depleted(id, &[], &[]))
                && !bases.contains(&lookup_key(actor.name))
            {
                let name = actor.name;
                let message = format!(
                    "`{name}` starts with `{vital}` at 0, so it is alive and cannot be killed; give \
                     it some, or say `survives_depletion: true` if that is meant"
                );
                self.report.warn(actor.span, message);
            }
        }
    }
}
