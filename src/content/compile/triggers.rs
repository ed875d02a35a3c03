//! Compiles what reacts: triggers, interceptors, and the topics that they listen for.

use std::collections::BTreeSet;

use super::Compiler;
use super::read::{Fields, Reader};
use super::steps::Owner;
use super::variables::Scope;
use crate::base::events::Stage;
use crate::base::ids::{AttributeId, EffectId};
use crate::base::limits;
use crate::content::defs::{
    Intercepted, InterceptorDef, InternalCooldown, Rule, Slot, Start, Store, Topic, TriggerDef,
};
use crate::content::expr::{Expr, Type, Uses};
use crate::content::files::{Node, Value};

const TOPICS: [&str; 12] = [
    "Event",
    "TagAdded",
    "TagRemoved",
    "AttributeChanged",
    "EffectApplied",
    "EffectRemoved",
    "Activated",
    "Ended",
    "Press",
    "Release",
    "Confirm",
    "Cancel",
];

impl Compiler<'_> {
    /// A gameplay event's tag, or one of [`TOPICS`]. `others` are suggested too.
    pub(super) fn topic(&mut self, node: &Node, others: &[&str]) -> Option<Topic> {
        let topic = match node.value {
            Value::Text(_) => self.id(node).map(Topic::Event),
            _ => self.named_topic(node, others),
        };
        topic.inspect(|&topic| self.note_topic(topic, node.span))
    }

    fn named_topic(&mut self, node: &Node, others: &[&str]) -> Option<Topic> {
        let (name, mut fields) = self.variant(
            node,
            "an event's tag, or a happening such as `TagAdded(\"A.B\")`",
        );
        let topic = match name {
            "Event" => self.needed_id(&mut fields, "tag").map(Topic::Event),
            "TagAdded" => self.needed_id(&mut fields, "tag").map(Topic::TagAdded),
            "TagRemoved" => self.needed_id(&mut fields, "tag").map(Topic::TagRemoved),
            "AttributeChanged" => self
                .needed_id(&mut fields, "attribute")
                .map(Topic::Attribute),
            "EffectApplied" => Some(Topic::EffectApplied(self.optional_id(fields.arg("effect")))),
            "EffectRemoved" => Some(Topic::EffectRemoved(self.optional_id(fields.arg("effect")))),
            "Activated" => Some(Topic::Activated(self.optional_id(fields.arg("ability")))),
            "Ended" => Some(Topic::Ended(self.optional_id(fields.arg("ability")))),
            "Press" => self.needed_id(&mut fields, "input").map(Topic::Press),
            "Release" => self.needed_id(&mut fields, "input").map(Topic::Release),
            "Confirm" => Some(Topic::Confirm),
            "Cancel" => Some(Topic::Cancel),
            _ => return self.unknown_variant(node, "happening", &[&TOPICS, others].concat()),
        };
        self.done(fields);
        topic
    }

    pub(super) fn triggers<'n>(
        &mut self,
        nodes: impl IntoIterator<Item = &'n Node>,
        owner: Owner,
        scope: &mut Scope,
    ) -> Vec<TriggerDef> {
        let mut triggers = Vec::new();
        for (index, node) in nodes.into_iter().enumerate() {
            if index == limits::LIST_ENTRIES {
                self.error(
                    node.span,
                    format!("a definition may have at most {index} triggers"),
                );
                break;
            }
            let mut fields = self.fields(node, "a trigger");
            let topic = self
                .need(&mut fields, "on")
                .and_then(|node| self.topic(node, &[]));
            let (condition, cooldown) = scope.with(Uses::EVENT | Uses::RANDOM, |scope| {
                (
                    self.condition(fields.get("when"), scope),
                    self.internal_cooldown(&mut fields, scope),
                )
            });
            let steps = self.need(&mut fields, "steps");
            let steps = self
                .program(steps, format!("triggers[{index}]"), owner, scope)
                .id;
            self.done(fields);
            triggers.extend(topic.map(|topic| TriggerDef {
                topic,
                condition,
                cooldown,
                steps,
            }));
        }
        triggers
    }

    fn internal_cooldown(
        &mut self,
        fields: &mut Fields,
        scope: &mut Scope,
    ) -> Option<InternalCooldown> {
        let seconds = self.amount(fields.get("cooldown"), scope)?;
        Some(InternalCooldown {
            seconds,
            slot: scope.declare_owned("(cooldown)", Type::Number, Start::Unset),
        })
    }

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
        use Intercepted::{Damage, Effect, Heal};
        use Stage::{Absorb, Amplify, Avoid, Lethal, Mitigate};
        let sides = [
            ("DamageTaken", (Damage, false)),
            ("DamageDealt", (Damage, true)),
            ("HealingTaken", (Heal, false)),
            ("HealingGiven", (Heal, true)),
            ("EffectTaken", (Effect, false)),
            ("EffectGiven", (Effect, true)),
        ];
        let stages = [
            ("Avoid", Avoid),
            ("Amplify", Amplify),
            ("Mitigate", Mitigate),
            ("Absorb", Absorb),
            ("Lethal", Lethal),
        ];
        let mut fields = self.fields(node, "an interceptor");
        let (what, is_outgoing) = self
            .choice(fields.get("on"), &sides)
            .unwrap_or((Damage, false));
        let stage = self
            .choice(fields.get("stage"), &stages)
            .unwrap_or(if is_outgoing { Amplify } else { Mitigate });
        if stage == Lethal && what != Damage {
            self.error(node.span, "only damage has a `Lethal` stage");
        }
        let rules = self.list(fields.get("rules"));
        let attribute = self.optional_id(fields.get("attribute"));
        let def = InterceptorDef {
            what,
            is_outgoing,
            stage,
            attribute,
            order: self.number(fields.get("order"), scope),
            condition: self.optional_condition(fields.get("when"), scope),
            bypassed_by: self.ids(fields.get("bypassed_by")),
            cooldown: self.internal_cooldown(&mut fields, scope),
            rules: rules
                .iter()
                .filter_map(|node| self.rule(node, attribute, scope))
                .collect(),
            then: (fields.get("then")).map(|node| {
                self.program(Some(node), format!("interceptors[{index}]"), owner, scope)
                    .id
            }),
        };
        self.done(fields);
        def
    }

    /// `hit` is the attribute whose hits it sees, if that is not the vital one.
    fn rule(&mut self, node: &Node, hit: Option<AttributeId>, scope: &mut Scope) -> Option<Rule> {
        let (name, mut fields) = self.variant(node, "a rule, such as `Scale(0.5)`");
        let rule = match name {
            "Amount" | "Duration" => {
                Some(Rule::Amount(self.needed_amount(&mut fields, "to", scope)))
            }
            "Scale" => Some(Rule::Scale(self.needed_amount(&mut fields, "by", scope))),
            "Tag" => self.needed_id(&mut fields, "tag").map(Rule::Tag),
            "Apply" => {
                let effect: EffectId = self.needed_id(&mut fields, "effect")?;
                let (name, variables) = (
                    self.defs.effects.shared_name(effect),
                    self.defs.effects[effect].variables.clone(),
                );
                let with = self.given(fields.arg("with"), (&name, &variables), fields.span, scope);
                Some(Rule::Apply(effect, with))
            }
            "UseUp" => Some(Rule::UseUp),
            "Cancel" => Some(Rule::Cancel),
            "Set" => {
                let named = self.need(&mut fields, "name")?;
                let (slot, of) = self.effect_variable(named, scope)?;
                Some(Rule::Set(slot, self.needed(&mut fields, "to", of, scope)))
            }
            "Absorb" => {
                let named = self.need(&mut fields, "name")?;
                let store = self.absorbing_store(named, hit, scope)?;
                let ratio = self.amount(fields.arg("ratio"), scope);
                Some(Rule::Absorb {
                    store,
                    ratio: ratio.unwrap_or(Expr::Number(1.0)),
                })
            }
            _ => {
                return self.unknown_variant(
                    node,
                    "rule",
                    &[
                        "Amount", "Duration", "Scale", "Absorb", "Tag", "Cancel", "Set", "Apply",
                        "UseUp",
                    ],
                );
            }
        };
        self.done(fields);
        rule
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
        let (mut moved, mut pending) = (BTreeSet::new(), vec![attribute]);
        while let Some(next) = pending.pop() {
            if moved.insert(next) {
                pending.extend(&self.defs.attributes[next].dependents);
            }
        }
        if let Some(clash) = hit
            .into_iter()
            .chain(self.defs.vital)
            .find(|it| moved.contains(it))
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
