//! Compiles interceptors and their rules.

use std::collections::BTreeSet;

use super::Compiler;
use super::advice::Unit;
use super::read::{Reader, unhandled};
use super::steps::Owner;
use super::variables::Scope;
use crate::base::events::Stage;
use crate::base::ids::{AttributeId, EffectId};
use crate::content::defs::{Intercepted, InterceptorDef, Rule, Slot, Store};
use crate::content::expr::{Type, Uses};
use crate::content::files::Node;
use crate::content::schema;

impl Compiler<'_> {
    pub(super) fn interceptors(
        &mut self,
        node: Option<&Node>,
        owner: Owner,
        scope: &mut Scope,
    ) -> Vec<InterceptorDef> {
        scope.with(Uses::EVENT | Uses::RANDOM, |scope| {
            let numbered = self.list(node).iter().enumerate();
            numbered
                .map(|(index, node)| self.interceptor(node, index, owner, scope))
                .collect()
        })
    }

    fn interceptor(
        &mut self,
        node: &Node,
        index: usize,
        owner: Owner,
        scope: &mut Scope,
    ) -> InterceptorDef {
        let fields = &self.fields(node, &schema::INTERCEPTOR);
        let (what, is_outgoing) = self.choice(fields, "on", &schema::INTERCEPTED);
        let stage = match fields
            .get("stage")
            .and_then(|node| self.chosen(node, &schema::STAGE))
        {
            Some(stage) => stage,
            None if is_outgoing => Stage::Amplify,
            None => Stage::Mitigate,
        };
        if stage == Stage::Lethal && what != Intercepted::Damage {
            self.error(node.span, "only damage has a `Lethal` stage");
        }
        let rules = self.list(fields.get("rules"));
        let attribute = self.id_in(fields, "attribute");
        self.hit_tags.is_about_hit = matches!(what, Intercepted::Damage | Intercepted::Heal);
        let mut def = InterceptorDef {
            what,
            is_outgoing,
            stage,
            attribute,
            order: self.optional_expr(fields, "order", scope),
            condition: self.condition_that_may_never_hold(fields, "when", scope),
            bypassed_by: self.ids(fields.get("bypassed_by")),
            parts: fields.get("parts").and_then(|node| self.tag_query(node)),
            needs_parts: false,
            needs_care: false,
            cooldown: self.internal_cooldown(fields, scope),
            rules: rules
                .iter()
                .filter_map(|node| self.rule(node, attribute, scope))
                .collect(),
            then: (fields.get("then")).map(|node| {
                self.program(Some(node), format!("interceptors[{index}]"), owner, scope)
            }),
        };
        self.hit_tags.is_about_hit = false;
        let changes_parts = def.rules.iter().any(|rule| matches!(rule, Rule::Parts(_)));
        def.needs_parts = def.parts.is_some() || changes_parts;
        def.needs_care = def.needs_parts || def.order.is_some();
        self.check_use_of_parts(&def, fields);
        self.finish_cast_interceptor(&mut def, fields);
        def
    }

    /// `hit` is the attribute whose hits it sees, if that is not the vital one.
    fn rule(&mut self, node: &Node, hit: Option<AttributeId>, scope: &mut Scope) -> Option<Rule> {
        let (name, fields) = &self.variant(node, &schema::RULE)?;
        Some(match *name {
            "Amount" | "Duration" => Rule::Amount(self.expr(fields, "to", scope)),
            "Scale" => {
                Rule::Scale(scope.counting_in(Unit::Factor, |scope| self.expr(fields, "by", scope)))
            }
            "Tag" => {
                let tag = self.id_in(fields, "tag")?;
                self.note_hit_tag(tag);
                Rule::Tag(tag)
            }
            "Apply" => {
                let effect: EffectId = self.id_in(fields, "effect")?;
                Rule::Apply(effect, self.effect_arguments(effect, fields, scope))
            }
            "Convert" | "AddPart" | "Untag" => {
                Rule::Parts(Box::new(self.part_rule(name, fields, scope)?))
            }
            "Retarget" | "TakeOver" => self.cast_rule(name, fields, scope),
            "UseUp" => Rule::UseUp,
            "Cancel" => Rule::Cancel,
            "Set" => {
                let (slot, of) = self.effect_variable(fields.get("name")?, scope)?;
                Rule::Set(slot, self.expr_as(fields, "to", of, scope))
            }
            "Absorb" => Rule::Absorb {
                store: self.absorbing_store(fields.get("name")?, hit, scope)?,
                ratio: self.expr(fields, "ratio", scope),
            },
            _ => return unhandled(name),
        })
    }

    fn absorbing_store(
        &mut self,
        node: &Node,
        hit: Option<AttributeId>,
        scope: &Scope,
    ) -> Option<Store> {
        let name = self.text(node)?;
        if self.defs.attributes.find(name).is_none() {
            let (slot, of) = self.effect_variable(node, scope)?;
            if of != Type::Number {
                self.error(node.span, "`Absorb` needs a variable that is a number");
            }
            return Some(Store::Variable(slot));
        }
        let attribute = self.changeable(Some(node))?;
        // A hit has measured its attribute before the rules run, and nobody may die inside one.
        let mut moved = BTreeSet::new();
        let mut pending = vec![attribute];
        while let Some(next) = pending.pop() {
            if moved.insert(next) {
                pending.extend(&self.defs.attributes[next].dependents);
            }
        }
        if let Some(clash) = hit
            .into_iter()
            .chain(self.defs.vital)
            .find(|measured| moved.contains(measured))
        {
            let clash = self.defs.attributes.name(clash);
            self.error(
                node.span,
                format!("spending `{name}` would change `{clash}` in the middle of a hit; do that in `then`"),
            );
        }
        Some(Store::Attribute(attribute))
    }

    fn effect_variable(&mut self, node: &Node, scope: &Scope) -> Option<(u16, Type)> {
        let name = self.text(node)?;
        if let Some((Slot::Owned(slot), of)) = scope.find(name) {
            return Some((slot, of));
        }
        let hint = match self.defs.attributes.find(name) {
            Some(_) => "; to write an attribute, put `SetBase` in `then`".into(),
            None => self.hint(name, scope.names()),
        };
        self.error(
            node.span,
            format!("this effect's `vars` have no `{name}`{hint}"),
        );
        None
    }
}
