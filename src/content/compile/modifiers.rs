//! Compiles modifiers: the lasting ones, and the changes that move a base.

use super::Compiler;
use super::advice::Unit;
use super::read::{Fields, Reader};
use super::variables::Scope;
use crate::base::ids::AttributeId;
use crate::base::names::lookup_key;
use crate::content::defs::{ModifierDef, Operation};
use crate::content::expr::{Expr, Property, Uses, Word};
use crate::content::files::Node;
use crate::content::schema;

impl Compiler<'_> {
    pub(super) fn changes(&mut self, list: Option<&Node>, scope: &mut Scope) -> Vec<ModifierDef> {
        let nodes = self.list(list).iter();
        nodes.filter_map(|node| self.change(node, scope)).collect()
    }

    pub(super) fn lasting_modifiers(
        &mut self,
        list: Option<&Node>,
        scope: &mut Scope,
    ) -> Vec<ModifierDef> {
        let nodes = self.list(list).iter();
        nodes
            .filter_map(|node| self.lasting_modifier(node, scope))
            .collect()
    }

    fn change(&mut self, node: &Node, scope: &mut Scope) -> Option<ModifierDef> {
        let (name, fields) = self.variant(node, &schema::CHANGE.family)?;
        let attribute = self.changeable(fields.get("attribute"));
        self.modifier(schema::CHANGE.value_of(name)?, attribute, &fields, scope)
    }

    fn lasting_modifier(&mut self, node: &Node, scope: &mut Scope) -> Option<ModifierDef> {
        let (name, fields) = self.variant(node, &schema::MODIFIER.family)?;
        let attribute = self.id_in(&fields, "attribute");
        let group = fields.get("group").and_then(|node| self.text(node));
        let mut def = self.modifier(schema::MODIFIER.value_of(name)?, attribute, &fields, scope)?;
        self.check_lasting_modifier(node, def.attribute, &def.magnitude);
        def.group = group.map_or(0, |name| self.group(name, node));
        Some(def)
    }

    /// The amount is checked even if the attribute was a mistake.
    fn modifier(
        &mut self,
        operation: Operation,
        attribute: Option<AttributeId>,
        fields: &Fields,
        scope: &mut Scope,
    ) -> Option<ModifierDef> {
        let magnitude = self.modifier_amount(operation, fields, scope);
        Some(ModifierDef {
            attribute: attribute?,
            operation,
            group: 0,
            // An amount that reads `stacks` has said for itself how it grows with them.
            scales: !magnitude.uses().contains(Uses::STACKS),
            magnitude,
        })
    }

    pub(super) fn modifier_amount(
        &mut self,
        operation: Operation,
        fields: &Fields,
        scope: &mut Scope,
    ) -> Expr {
        let unit = match operation {
            Operation::Percent => Unit::Percent,
            Operation::Multiply => Unit::Factor,
            _ => Unit::Points,
        };
        scope.counting_in(unit, |scope| self.expr(fields, "amount", scope))
    }

    pub(super) fn group(&mut self, name: &str, node: &Node) -> u16 {
        let Ok(next) = u16::try_from(self.groups.len() + 1) else {
            self.error(node.span, "there are too many modifier groups");
            return 0;
        };
        *self.groups.entry(lookup_key(name)).or_insert(next)
    }

    fn check_lasting_modifier(&mut self, node: &Node, attribute: AttributeId, magnitude: &Expr) {
        let name = self.defs.attributes.shared_name(attribute);
        let mut reads_itself = false;
        magnitude.walk(&mut |part| {
            reads_itself |= matches!(part, Expr::Of(actor, Property::Attribute(read))
                if *read == attribute && matches!(**actor, Expr::Word(Word::Me | Word::Target)));
        });
        if reads_itself {
            let fix = format!("read `base({name})` or `snapshot({name})`");
            self.error(
                node.span,
                format!("this modifier of `{name}` would follow its own result: {fix}"),
            );
        }
        if self.defs.attributes[attribute].is_pool {
            let advice = "it is undone when the effect ends; modify its maximum, or use `changes`, `damage` or `heal`";
            self.report.warn(
                node.span,
                format!("a lasting modifier on the pool `{name}` is likely a slip: {advice}"),
            );
        }
    }

    /// An attribute whose base may be moved.
    pub(super) fn changeable(&mut self, node: Option<&Node>) -> Option<AttributeId> {
        let attribute: AttributeId = self.id(node?)?;
        if self.defs.attributes[attribute].derived.is_some() {
            self.error(
                node?.span,
                "this attribute is derived, so only lasting modifiers can change it",
            );
        }
        Some(attribute)
    }
}
