//! Compiles effects.

use super::Compiler;
use super::declare::Declared;
use super::read::{Fields, Reader, items, variant_name};
use super::steps::Owner;
use super::variables::{ANYWHERE, Scope};
use crate::base::ids::{AttributeId, EffectId};
use crate::content::defs::{
    EffectDef, HitDef, Lifetime, ModifierDef, Operation, Period, Restack, Resume, Stacking, label,
};
use crate::content::expr::{Expr, Property, Type, Uses, Word};
use crate::content::files::{Node, Value};

impl Compiler<'_> {
    pub(super) fn effects(&mut self) {
        for (id, effect) in super::numbered::<EffectId>(self.sections.map("effects")) {
            let variables = self.defs.effects[id].variables.clone();
            let mut scope = Scope::of_owner(
                ANYWHERE | Uses::TARGET | Uses::STACKS | Uses::AGE,
                variables,
            );
            let def = self.effect(effect, &mut scope);
            self.check_variable_count(&scope.owned, effect.span);
            self.defs.effects[id] = EffectDef {
                variables: scope.owned,
                ..def
            };
        }
    }

    fn effect(&mut self, declared: &Declared, scope: &mut Scope) -> EffectDef {
        let mut fields = self.fields(declared.node, "an effect");
        let mut def = EffectDef {
            label: label("effect", declared.name),
            ..EffectDef::default()
        };
        fields.get("params");
        fields.get("vars");
        def.tags = self.ids(fields.get("tags"));
        def.survives_death = self.flag(fields.get("survives_death"));
        def.removes = fields.get("removes").and_then(|node| self.tag_query(node));
        def.follow_ups = self.plain_effects(fields.get("then"));
        scope.with(Uses::RANDOM, |scope| {
            def.lifetime = match fields.get("duration") {
                None => Lifetime::Instant,
                Some(node) if variant_name(node) == Some("Infinite") => Lifetime::Infinite,
                Some(node) if variant_name(node).is_some() => self
                    .expected(node, "seconds, an expression in quotes or `Infinite`")
                    .unwrap_or(Lifetime::Infinite),
                node => Lifetime::Timed(self.at_least(node, 0.001, scope).unwrap_or(Expr::Nothing)),
            };
            def.requires = self.condition(fields.get("requires"), scope);
            def.chance = self.chance(fields.get("chance"), scope);
            self.execution(&mut def, &mut fields, scope);
        });
        let owner = Owner::effect(&def.label);
        def.on_apply = self.hook(
            &mut fields,
            "on_apply",
            owner.that_may_wait(def.is_lasting()),
            scope,
        );
        self.lasting(&mut def, &mut fields, scope);
        self.done(fields);
        def
    }

    pub(super) fn chance(&mut self, node: Option<&Node>, scope: &mut Scope) -> Option<Expr> {
        let chance = self.amount(node, scope)?;
        if chance.constant().is_some_and(|chance| chance > 1.0) {
            self.error(node?.span, "a chance runs from 0 to 1: write 25% as 0.25");
        }
        Some(chance)
    }

    /// What an instant effect does once, and a periodic one each period.
    fn execution(&mut self, def: &mut EffectDef, fields: &mut Fields, scope: &mut Scope) {
        let seconds = self.at_least(fields.get("period"), 0.001, scope);
        let (at_once, on_resume) = (fields.get("tick_at_once"), fields.get("on_resume"));
        let resumes = [
            ("KeepPhase", Resume::KeepPhase),
            ("Reset", Resume::Reset),
            ("TickAndReset", Resume::TickAndReset),
        ];
        def.period = seconds.map(|seconds| Period {
            seconds,
            at_once: self.flag(at_once),
            on_resume: self
                .choice(on_resume, &resumes)
                .unwrap_or(Resume::KeepPhase),
        });
        for node in [at_once, on_resume, fields.get("on_period")]
            .into_iter()
            .flatten()
        {
            if def.period.is_none() {
                self.error(node.span, "this needs a `period`");
            }
        }
        let executed = ["changes", "damage", "heal", "cue"].map(|name| fields.get(name));
        let [changes, damage, heal, cues] = executed;
        def.changes = self.modifiers(changes, false, scope);
        def.executed_cues = self.ids(cues);
        for (node, is_heal) in [(damage, false), (heal, true)] {
            let hits = self
                .list(node)
                .iter()
                .filter_map(|node| self.effect_hit(node, is_heal, scope));
            def.hits.extend(hits.collect::<Vec<_>>());
        }
        if let Some(node) = executed
            .into_iter()
            .flatten()
            .find(|_| def.is_lasting() && def.period.is_none())
        {
            self.error(node.span, "in an effect with a `duration` this happens each `period`, and there is none; to do it once, use `on_apply`");
        }
    }

    fn effect_hit(&mut self, node: &Node, is_heal: bool, scope: &mut Scope) -> Option<HitDef> {
        if !matches!(node.value, Value::Call { .. }) {
            let amount = self.amount(Some(node), scope)?;
            return self.plain_hit(amount, is_heal, None, node.span);
        }
        let mut fields = self.fields(node, "a hit");
        let hit = self.hit(&mut fields, is_heal, scope);
        self.done(fields);
        hit
    }

    /// What only an effect with a duration may have.
    fn lasting(&mut self, def: &mut EffectDef, fields: &mut Fields, scope: &mut Scope) {
        const LASTING: [&str; 15] = [
            "period",
            "modifiers",
            "grants",
            "abilities",
            "looping_cue",
            "immune_to",
            "charms",
            "ongoing",
            "remove_when",
            "stacking",
            "triggers",
            "interceptors",
            "on_period",
            "on_expire",
            "on_remove",
        ];
        for name in LASTING.into_iter().filter(|_| !def.is_lasting()) {
            if let Some(node) = fields.get(name) {
                let hint = if name == "modifiers" {
                    "; to move the base at once, use `changes`"
                } else {
                    ""
                };
                self.error(
                    node.span,
                    format!("`{name}` needs a `duration`, in seconds or `Infinite`{hint}"),
                );
            }
        }
        def.modifiers = self.modifiers(fields.get("modifiers"), true, scope);
        def.grants = self.granted_tags(fields.get("grants"));
        def.abilities = self.grants(fields.get("abilities"), scope);
        def.looping_cues = self.ids(fields.get("looping_cue"));
        def.immune_to = fields
            .get("immune_to")
            .and_then(|node| self.tag_query(node));
        def.charms = self.flag(fields.get("charms"));
        def.ongoing = self.condition(fields.get("ongoing"), scope);
        def.remove_when = self.condition(fields.get("remove_when"), scope);
        def.stacking = fields.get("stacking").map(|node| self.stacking(node));
        let owner = Owner::effect(&def.label);
        def.triggers = self.triggers(items(fields.get("triggers")), owner, scope);
        def.interceptors = self.interceptors(fields.get("interceptors"), owner, scope);
        def.on_period = self.hook(fields, "on_period", owner, scope);
        def.on_expire = self.hook(fields, "on_expire", owner.that_may_wait(false), scope);
        def.on_remove = self.hook(fields, "on_remove", owner.that_may_wait(false), scope);
    }

    fn stacking(&mut self, node: &Node) -> Stacking {
        let mut fields = self.fields(node, "stacking");
        let durations = [
            ("Refresh", Restack::Refresh),
            ("Keep", Restack::Keep),
            ("Extend", Restack::Extend),
        ];
        let stacking = Stacking {
            by_source: self
                .choice(fields.get("by"), &[("Target", false), ("Source", true)])
                .unwrap_or(false),
            limit: self
                .whole(fields.get("limit"), 1, u32::MAX)
                .unwrap_or(u32::MAX),
            duration: self
                .choice(fields.get("duration"), &durations)
                .unwrap_or(Restack::Refresh),
            one_at_a_time: self.flag(fields.get("expires_one_at_a_time")),
            resets_period: self.flag(fields.get("resets_period")),
            overflow_effects: self.plain_effects(fields.get("overflow_applies")),
            overflow_denies: self.flag(fields.get("overflow_denies")),
            overflow_clears: self.flag(fields.get("overflow_clears")),
        };
        self.done(fields);
        stacking
    }

    pub(super) fn modifiers(
        &mut self,
        node: Option<&Node>,
        is_lasting: bool,
        scope: &mut Scope,
    ) -> Vec<ModifierDef> {
        self.list(node)
            .iter()
            .filter_map(|node| self.modifier(node, is_lasting, scope))
            .collect()
    }

    fn modifier(
        &mut self,
        node: &Node,
        is_lasting: bool,
        scope: &mut Scope,
    ) -> Option<ModifierDef> {
        use Operation::{Add, FinalAdd, Multiply, Override, Percent};
        const NAMES: [&str; 5] = ["Add", "Percent", "Multiply", "FinalAdd", "Override"];
        let (name, mut fields) = self.variant(node, "a modifier, such as `Add(\"armor\", 5)`");
        let Some(at) = NAMES.iter().position(|&known| known == name) else {
            return self.unknown_variant(node, "modifier", &NAMES);
        };
        let attribute = self.need(&mut fields, "attribute");
        let attribute = if is_lasting {
            self.optional_id(attribute)
        } else {
            self.changeable(attribute)
        };
        let magnitude = self.needed(&mut fields, "amount", Type::Number, scope);
        let group = if is_lasting {
            fields.arg("group").and_then(|node| self.text(node))
        } else {
            None
        };
        self.done(fields);
        let attribute = attribute?;
        if is_lasting {
            self.check_lasting_modifier(node, attribute, &magnitude);
        }
        let operation = [Add, Percent, Multiply, FinalAdd, Override][at];
        let group = group.map_or(0, |name| self.group(name, node));
        Some(ModifierDef {
            attribute,
            operation,
            group,
            scales: !magnitude.uses().contains(Uses::STACKS),
            magnitude,
        })
    }

    fn group(&mut self, name: &str, node: &Node) -> u16 {
        let Ok(next) = u16::try_from(self.groups.len() + 1) else {
            self.error(node.span, "there are too many modifier groups");
            return 0;
        };
        *self.groups.entry(name.to_lowercase()).or_insert(next)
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
