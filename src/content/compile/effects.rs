//! Compiles effects.

use super::Compiler;
use super::advice;
use super::declare::Declared;
use super::read::{Fields, Reader, items, variant_name};
use super::steps::Owner;
use super::variables::{ANYWHERE, Scope};
use crate::base::ids::EffectId;
use crate::content::defs::{EffectDef, HitDef, Lifetime, Period, Stacking, label};
use crate::content::expr::{Expr, Uses};
use crate::content::files::{Node, Value};
use crate::content::schema::{self, Bounds};

impl Compiler<'_> {
    pub(super) fn effects(&mut self) {
        for (id, effect) in super::numbered::<EffectId>(self.sections.map("effects")) {
            let variables = self.defs.effects[id].variables.clone();
            let mut scope = Scope::of_owner(
                ANYWHERE | Uses::TARGET | Uses::STACKS | Uses::AGE,
                variables,
            );
            let def = self.in_definition(effect, |compiler| compiler.effect(effect, &mut scope));
            self.check_variable_count(&scope.owned, effect.span);
            self.defs.effects[id] = EffectDef {
                variables: scope.owned,
                ..def
            };
        }
    }

    // Snapshots and programs are numbered as they are met, so the fields are read in a fixed order.
    fn effect(&mut self, declared: &Declared, scope: &mut Scope) -> EffectDef {
        let fields = &self.fields(declared.node, &schema::EFFECT);
        let mut def = EffectDef {
            label: label("effect", declared.name),
            tags: self.ids(fields.get("tags")),
            survives_death: self.flag(fields, "survives_death"),
            seen_by: self.choice(fields, "seen_by", &schema::SEEN_BY),
            removes: fields.get("removes").and_then(|node| self.tag_query(node)),
            follow_ups: self.plain_effects(fields.get("then")),
            ..EffectDef::default()
        };
        scope.with(Uses::RANDOM, |scope| {
            def.lifetime = self.lifetime(fields.get("duration"), scope);
            def.requires = self.optional_expr(fields, "requires", scope);
            def.chance = self.optional_expr(fields, "chance", scope);
            def.period = self.period(fields, scope);
            self.execution(&mut def, fields, scope);
        });
        self.check_reads_before_start(&def, fields);
        let owner = Owner::effect(&def.label).that_may_wait(def.is_lasting());
        def.on_apply = self.hook(fields, "on_apply", owner, scope);
        if !def.is_lasting() {
            self.refuse_lasting_fields(fields);
        }
        self.lasting(&mut def, fields, scope);
        def
    }

    fn check_reads_before_start(&mut self, def: &EffectDef, fields: &Fields) {
        if let Lifetime::Timed(duration) = &def.lifetime {
            self.warn_if_it_reads_age(fields, "duration", Some(duration));
        }
        let period = def.period.as_ref().map(|period| &period.seconds);
        self.warn_if_it_reads_age(fields, "period", period);
        self.warn_if_it_reads_age(fields, "requires", def.requires.as_ref());
        self.warn_if_it_reads_age(fields, "chance", def.chance.as_ref());
    }

    fn lifetime(&mut self, duration: Option<&Node>, scope: &mut Scope) -> Lifetime {
        let Some(node) = duration else {
            return Lifetime::Instant;
        };
        let endless = &schema::ENDLESS;
        // An attribute or a variable may be called `infinite`, and is then what is meant.
        let is_defined = matches!(&node.value, Value::Text(name)
            if self.defs.attributes.find(name.trim()).is_some() || scope.find(name.trim()).is_some());
        let quoted = advice::unquote(node, endless).filter(|_| !is_defined);
        match (variant_name(node), quoted) {
            (Some(name), _) if endless.has(name) => {}
            (Some(_), _) => self.report_expected(node, endless.expected),
            (None, Some(advice)) => self.error(node.span, advice),
            (None, None) => return Lifetime::Timed(self.number(node, Bounds::INTERVAL, scope)),
        }
        Lifetime::Infinite
    }

    fn period(&mut self, fields: &Fields, scope: &mut Scope) -> Option<Period> {
        let Some(seconds) = self.optional_expr(fields, "period", scope) else {
            for name in ["tick_at_once", "on_resume", "on_period", "period_rate"] {
                if let Some(node) = fields.stated(name) {
                    self.error(node.span, "this needs a `period`");
                }
            }
            return None;
        };
        Some(Period {
            seconds,
            at_once: self.flag(fields, "tick_at_once"),
            on_resume: self.choice(fields, "on_resume", &schema::RESUME),
        })
    }

    /// What an instant effect does once, and a periodic one each period.
    fn execution(&mut self, def: &mut EffectDef, fields: &Fields, scope: &mut Scope) {
        let executed = ["changes", "damage", "heal", "cue"].map(|name| fields.get(name));
        let [changes, damage, heal, cues] = executed;
        def.changes = self.changes(changes, scope);
        def.executed_cues = self.ids(cues);
        for (hits, is_heal) in [(damage, false), (heal, true)] {
            for node in self.list(hits) {
                def.hits.extend(self.effect_hit(node, is_heal, scope));
            }
        }
        let never_executes = def.is_lasting() && def.period.is_none();
        if let Some(node) = executed.into_iter().flatten().find(|_| never_executes) {
            self.error(node.span, "in an effect with a `duration` this happens each `period`, and there is none; to do it once, use `on_apply`");
        }
    }

    fn effect_hit(&mut self, node: &Node, is_heal: bool, scope: &mut Scope) -> Option<HitDef> {
        if let Value::Call { .. } = node.value {
            let fields = self.fields(node, &schema::HIT);
            return self.hit(&fields, is_heal, scope);
        }
        let amount = self.number(node, Bounds::NOT_NEGATIVE, scope);
        let defaults = Fields::defaults(&schema::HIT, node.span);
        self.hit_of(amount, &defaults, is_heal)
    }

    fn refuse_lasting_fields(&mut self, fields: &Fields) {
        for name in schema::LASTING.own.iter().map(|field| field.name) {
            let Some(node) = fields.stated(name) else {
                continue;
            };
            let hint = match name {
                "modifiers" => "; to move the base at once, use `changes`",
                _ => "",
            };
            let message = format!("`{name}` needs a `duration`, in seconds or `Infinite`{hint}");
            self.error(node.span, message);
        }
    }

    /// What only an effect with a duration may have.
    fn lasting(&mut self, def: &mut EffectDef, fields: &Fields, scope: &mut Scope) {
        def.modifiers = self.lasting_modifiers(fields.get("modifiers"), scope);
        def.ability_modifiers = self.ability_modifiers(fields.get("ability_modifiers"), scope);
        def.grants = self.granted_tags(fields.get("grants"));
        def.abilities = self.grants(fields.get("abilities"), scope);
        def.looping_cues = self.ids(fields.get("looping_cue"));
        def.immune_to = fields
            .get("immune_to")
            .and_then(|node| self.tag_query(node));
        def.charms = self.flag(fields, "charms");
        def.ongoing = self.optional_expr(fields, "ongoing", scope);
        def.remove_when = self.optional_expr(fields, "remove_when", scope);
        def.stacking = fields
            .get("stacking")
            .map(|node| self.stacking(node, scope));
        self.rates(def, fields, scope);
        let owner = Owner::effect(&def.label);
        def.triggers = self.triggers(items(fields.get("triggers")), owner, scope);
        def.interceptors = self.interceptors(fields.get("interceptors"), owner, scope);
        def.on_period = self.hook(fields, "on_period", owner, scope);
        def.on_expire = self.hook(fields, "on_expire", owner.that_may_wait(false), scope);
        def.on_remove = self.hook(fields, "on_remove", owner.that_may_wait(false), scope);
    }

    fn stacking(&mut self, node: &Node, scope: &mut Scope) -> Stacking {
        let fields = &self.fields(node, &schema::STACKING);
        let limit = self.scalable(fields, "limit", scope);
        let constant = limit.as_ref().and_then(Expr::constant);
        if let Some(node) = fields.get("limit")
            && constant.is_some_and(|limit| limit.fract() != 0.0)
        {
            self.report_expected(node, "a whole number");
        }
        Stacking {
            by_source: self.choice(fields, "by", &schema::STACKS_BY_SOURCE),
            limit: constant.map_or(u32::MAX, |limit| limit as u32),
            scaled_limit: limit.filter(|_| constant.is_none()),
            duration: self.choice(fields, "duration", &schema::RESTACK),
            one_at_a_time: self.flag(fields, "expires_one_at_a_time"),
            resets_period: self.flag(fields, "resets_period"),
            tick_on_reset: self.flag(fields, "tick_on_reset"),
            overflow_effects: self.plain_effects(fields.get("overflow_applies")),
            overflow_denies: self.flag(fields, "overflow_denies"),
            overflow_clears: self.flag(fields, "overflow_clears"),
        }
    }
}
