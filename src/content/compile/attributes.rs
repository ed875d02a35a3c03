//! Compiles attributes, ordered so that each comes after those that it reads.

use std::collections::BTreeSet;

use super::Compiler;
use super::declare::Declared;
use super::read::{Fields, Reader};
use super::variables::Scope;
use crate::base::ids::{AttributeId, Id};
use crate::base::limits;
use crate::content::defs::{AttributeDef, MaxChange, Table};
use crate::content::expr::{Expr, Property, Uses, is_reserved, is_word};
use crate::content::files::Value;
use crate::content::schema;

/// The attributes that an expression reads.
pub(super) fn attributes_read(expr: &Expr, read: &mut BTreeSet<AttributeId>) {
    expr.walk(&mut |part| {
        if let Expr::Of(_, Property::Attribute(id) | Property::Base(id) | Property::Maximum(id)) =
            part
        {
            read.insert(*id);
        }
    });
}

fn inputs(def: &AttributeDef) -> BTreeSet<AttributeId> {
    let mut read = BTreeSet::new();
    [&def.derived, &def.min, &def.max]
        .into_iter()
        .flatten()
        .for_each(|expr| attributes_read(expr, &mut read));
    read
}

impl Compiler<'_> {
    pub(super) fn attributes(&mut self) {
        let mut declared = self.sections.map("attributes").to_vec();
        if let Some(extra) = declared.get(limits::ATTRIBUTES) {
            self.error(
                extra.span,
                format!("there may be at most {} attributes", limits::ATTRIBUTES),
            );
            declared.truncate(limits::ATTRIBUTES);
        }
        for Declared { name, span, .. } in &declared {
            if !is_word(name) || is_reserved(name) {
                let why = "it must be one word, and not one that expressions keep for themselves";
                self.error(
                    *span,
                    format!("an attribute cannot be called `{name}`: {why}"),
                );
            }
        }
        // The first pass finds who reads whom; the second has the ids in that order.
        self.compile_attributes(&declared);
        let ordered: Vec<Declared> = self
            .reading_order(&declared)
            .into_iter()
            .map(|at| declared[at])
            .collect();
        self.compile_attributes(&ordered);
        for id in self.defs.attributes.ids() {
            for input in inputs(&self.defs.attributes[id]) {
                self.defs.attributes[input].dependents.push(id);
            }
        }
    }

    fn compile_attributes(&mut self, declared: &[Declared]) {
        self.defs.attributes = Table::default();
        for attribute in declared {
            self.defs
                .attributes
                .push(attribute.name, AttributeDef::default());
        }
        self.defs.vital = None;
        for &node in self.sections.list("vital") {
            let Some(vital) = self.id(node) else { continue };
            if *self.defs.vital.get_or_insert(vital) != vital {
                self.error(node.span, "another attribute is already the vital one");
            }
        }
        for (id, attribute) in super::numbered::<AttributeId>(declared) {
            self.defs.attributes[id] = self.attribute(id, attribute);
        }
    }

    fn attribute(&mut self, id: AttributeId, declared: &Declared) -> AttributeDef {
        let is_vital = self.defs.vital == Some(id);
        let (fields, short_default) = match declared.node.value {
            Value::Number(_) | Value::Text(_) => (
                Fields::defaults(&schema::ATTRIBUTE, declared.span),
                self.literal(declared.node, schema::Bounds::ANY),
            ),
            _ => (self.fields(declared.node, &schema::ATTRIBUTE), None),
        };
        let scope = &mut Scope::new(Uses::ME);
        let mut def = AttributeDef {
            default: self.optional_plain(&fields, "default").or(short_default),
            derived: self.optional_expr(&fields, "derived", scope),
            min: self.optional_expr(&fields, "min", scope),
            max: self.optional_expr(&fields, "max", scope),
            is_pool: self.flag(&fields, "pool") || is_vital,
            on_max_change: self.choice(&fields, "on_max_change", &schema::MAX_CHANGE),
            max_change_leaves: self.optional_plain(&fields, "max_change_leaves"),
            ..AttributeDef::default()
        };
        if let Some(seen_by) = self.seen_by(&fields) {
            def.seen_by = seen_by;
            self.secrets.attributes.push(id);
        }
        if def.is_pool {
            def.min.get_or_insert(Expr::Number(0.0));
        }
        let constant = |bound: &Option<Expr>| bound.as_ref().and_then(Expr::constant);
        if def.derived.is_some() && (def.is_pool || def.default.is_some()) {
            self.error(
                declared.span,
                "a derived attribute cannot be a pool or have a default",
            );
        } else if def.on_max_change != MaxChange::Clamp && !(def.is_pool && def.max.is_some()) {
            self.error(
                declared.span,
                "`on_max_change` needs `pool: true` and a `max`",
            );
        } else if def.max_change_leaves.is_some() && !(def.is_pool && def.max.is_some()) {
            self.error(
                declared.span,
                "`max_change_leaves` needs `pool: true` and a `max`",
            );
        } else if constant(&def.min)
            .zip(constant(&def.max))
            .is_some_and(|(min, max)| min > max)
        {
            self.error(declared.span, "this attribute's `min` is above its `max`");
        }
        def
    }

    fn reading_order(&mut self, declared: &[Declared]) -> Vec<usize> {
        let mut waiting: Vec<_> = self
            .defs
            .attributes
            .iter()
            .map(|(_, def)| Some(inputs(def)))
            .collect();
        let mut order = Vec::new();
        while order.len() < declared.len() {
            let ready = waiting
                .iter()
                .position(|inputs| inputs.as_ref().is_some_and(BTreeSet::is_empty));
            let next = ready.unwrap_or_else(|| self.report_cycle(declared, &waiting));
            waiting[next] = None;
            for inputs in waiting.iter_mut().flatten() {
                inputs.remove(&AttributeId::from_index(next));
            }
            order.push(next);
        }
        order
    }

    /// Every waiting attribute reads another, so following them finds a cycle. Returns one in it.
    fn report_cycle(
        &mut self,
        declared: &[Declared],
        waiting: &[Option<BTreeSet<AttributeId>>],
    ) -> usize {
        let next = |at: usize| {
            waiting[at]
                .as_ref()
                .and_then(BTreeSet::first)
                .map_or(at, |input| input.index())
        };
        let start = waiting.iter().position(Option::is_some).unwrap_or_default();
        let inside = (0..waiting.len()).fold(start, |at, _| next(at));
        let mut names = vec![declared[inside].name];
        let mut at = next(inside);
        while at != inside && names.len() < 20 {
            names.push(declared[at].name);
            at = next(at);
        }
        let cycle = names.join("` reads `");
        let first = declared[inside].name;
        self.error(
            declared[inside].span,
            format!("attributes depend on each other in a cycle: `{cycle}` reads `{first}`"),
        );
        inside
    }
}
