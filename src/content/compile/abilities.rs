//! Compiles abilities, with their costs, cooldowns and grants.

use super::Compiler;
use super::advice;
use super::declare::Declared;
use super::read::{Fields, Reader, items, peek, variant_name};
use super::steps::Owner;
use super::variables::{ANYWHERE, Scope};
use crate::base::ids::{AbilityId, AttributeId, EffectId, TagId};
use crate::content::defs::{
    AbilityDef, CooldownDef, GrantDef, ModifierDef, Operation, TagRequirements, Topic, label,
};
use crate::content::expr::{Expr, Math, Operator, Type, Uses};
use crate::content::files::{Node, Value};
use crate::content::schema::{self, Bounds};

impl Compiler<'_> {
    pub(super) fn abilities(&mut self) {
        for (id, ability) in super::numbered::<AbilityId>(self.sections.map("abilities")) {
            self.defs.abilities[id] =
                self.in_definition(ability, |compiler| compiler.ability(id, ability));
        }
    }

    fn ability(&mut self, id: AbilityId, declared: &Declared) -> AbilityDef {
        let fields = &self.fields(declared.node, &schema::ABILITY);
        let scope = &mut Scope::new(ANYWHERE);
        let tags = self.ids(fields.get("tags"));
        let values = self.values(fields.get("values"));
        self.put_values_in_scope(id, &tags, &values, scope);
        self.variables(fields.get("memory"), scope, Scope::declare_owned);
        let vars = self.entries(fields.get("vars")).into_iter();
        scope.activation_only = vars.map(|(name, ..)| name.to_owned()).collect();
        let mut def = AbilityDef {
            tags,
            values,
            holds: self.granted_tags(fields.get("holds")),
            own: self.tag_requirements(fields, "requires", "blocked_by"),
            instigator: self.tag_requirements(
                fields,
                "instigator_requires",
                "instigator_blocked_by",
            ),
            target: self.tag_requirements(fields, "target_requires", "target_blocked_by"),
            cast_target: (fields.get("target"))
                .and_then(|node| self.cast_target(node, scope))
                .map(Box::new),
            blocks: self.ids(fields.get("blocks")),
            cancels: self.ids(fields.get("cancels")),
            condition: scope.with(Uses::EVENT | Uses::TARGET, |scope| {
                let plain = fields.get("when").filter(|node| !is_map(node))?;
                Some(self.expr_of(plain, Type::Bool, scope))
            }),
            reasoned_conditions: scope.with(Uses::EVENT | Uses::TARGET, |scope| {
                self.reasoned_conditions(fields.get("when").filter(|node| is_map(node)), scope)
            }),
            costs: self.costs(fields.get("cost"), scope),
            cooldowns: self.cooldowns(fields.get("cooldown"), declared.name, scope),
            instancing: self.choice(fields, "instancing", &schema::INSTANCING),
            is_real_time: self.flag(fields, "real_time"),
            survives_death: self.flag(fields, "survives_death"),
            awaits_server: !self.flag(fields, "predict"),
            seen_by: self.ability_seen_by(fields),
            ..AbilityDef::default()
        };
        self.open_to_modifiers(id, &mut def);
        self.activation(&mut def, fields);
        if let Some(node) = fields.get("when") {
            let mut topics = def.activated_by.iter();
            self.hit_tags.is_about_hit =
                topics.len() > 0 && topics.all(|&topic| self.is_hit(topic));
            for condition in def.conditions() {
                self.note_tag_tests(condition, node.span);
            }
            self.hit_tags.is_about_hit = false;
        }

        let label = label("ability", declared.name);
        let owner = Owner::ability(&label);
        def.triggers = self.triggers(items(fields.get("triggers")), owner, scope);
        scope.activation_only.clear();
        self.steps_and_on_end(&mut def, fields, owner, scope);
        self.check_variable_count(&scope.owned, declared.span);
        AbilityDef {
            memory: std::mem::take(&mut scope.owned),
            ..def
        }
    }

    /// The steps are compiled first, since `on_end` may read their variables, but `on_end` is
    /// numbered first, as version 1 saves have it.
    fn steps_and_on_end(
        &mut self,
        def: &mut AbilityDef,
        fields: &Fields,
        owner: Owner,
        scope: &mut Scope,
    ) {
        let at_activation = Uses::EVENT | Uses::TARGET | Uses::RANDOM;
        scope.with(at_activation, |scope| {
            self.variables(fields.get("vars"), scope, Scope::declare_local)
        });
        let activation = match fields.get("target") {
            Some(_) => owner.activation().with_targets(),
            None => owner.activation(),
        };
        let mut steps = self.build_program(fields.get("steps"), "steps".into(), activation, scope);

        let variables = steps.program.variables.iter();
        scope.activation = variables
            .map(|variable| (variable.name.clone(), variable.of))
            .collect();
        def.on_end = self.hook(fields, "on_end", owner.that_may_wait(false), scope);
        if let Some(on_end) = def.on_end {
            for read in &self.defs.program(on_end).inherited {
                steps
                    .unread
                    .retain(|&(slot, _)| slot != read.activation_slot);
            }
        }

        def.commits_at_once = !steps.commits;
        def.steps = self.add_program(steps, scope);
    }

    /// `{"reason's tag": condition, ..}`, in the order that they are asked.
    fn reasoned_conditions(&mut self, map: Option<&Node>, scope: &mut Scope) -> Vec<(TagId, Expr)> {
        let mut conditions = Vec::new();
        for (_, reason, condition) in self.entries(map) {
            let reason = self.id::<TagId>(reason);
            let condition = self.expr_of(condition, Type::Bool, scope);
            conditions.extend(reason.map(|reason| (reason, condition)));
        }
        conditions
    }

    fn tag_requirements(
        &mut self,
        fields: &Fields,
        required: &str,
        blocked: &str,
    ) -> TagRequirements {
        TagRequirements {
            required: self.ids(fields.get(required)),
            blocked: self.ids(fields.get(blocked)),
        }
    }

    fn activation(&mut self, def: &mut AbilityDef, fields: &Fields) {
        def.input = self.id_in(fields, "input");
        def.input_mode = self.choice(fields, "mode", &schema::INPUT_MODE);
        def.buffer = self.time(fields, "buffer");
        for node in self.list(fields.get("on")) {
            let Some("Granted" | "WhileTag") = variant_name(node) else {
                def.activated_by
                    .extend(self.topic(node, &schema::ACTIVATION));
                continue;
            };
            let Some((name, fields)) = self.variant(node, &schema::ACTIVATION) else {
                continue;
            };
            if name == "Granted" {
                def.activates_on_grant = true;
            } else if let Some(tag) = self.id_in(&fields, "tag") {
                self.note_topic(Topic::TagAdded(tag), node.span);
                def.activated_by
                    .extend([Topic::TagAdded(tag), Topic::TagRemoved(tag)]);
                if def.runs_while.replace(tag).is_some() {
                    self.error(node.span, "an ability may have one `WhileTag`");
                }
            }
        }
    }

    /// `{"attribute": amount, ..}`, the name of an instant effect, or a list of those.
    pub(super) fn costs(&mut self, node: Option<&Node>, scope: &mut Scope) -> Vec<ModifierDef> {
        let mut costs = Vec::new();
        for node in self.list(node) {
            if let Value::Text(_) = node.value {
                costs.extend(self.cost_effect(node, scope).unwrap_or_default());
                continue;
            }
            for (_, attribute, amount) in self.entries(Some(node)) {
                let attribute = self.changeable(Some(attribute));
                let amount = self.number(amount, Bounds::NOT_NEGATIVE, scope);
                costs.extend(attribute.map(|attribute| payment(attribute, amount)));
            }
        }
        costs
    }

    fn cost_effect(&mut self, node: &Node, payer: &Scope) -> Option<Vec<ModifierDef>> {
        let effect: EffectId = self.id(node)?;
        // Read from the syntax, since a `Pay` step may be compiled before the effect that it names.
        let declared = self
            .sections
            .find("effects", self.defs.effects.name(effect))?;
        let Value::Call { fields, .. } = &declared.node.value else {
            return None;
        };
        let allowed = ["changes", "tags", "meta", "description", "renamed_from"];
        let written = fields.iter().filter(|field| !field.node.is_none());
        let mut names = written.filter_map(|field| field.name.as_ref());
        if let Some((other, _)) = names.find(|name| !allowed.contains(&name.0.as_str())) {
            self.error(node.span, format!("an effect that is a cost may have only `changes` and `tags`, and this has `{other}`"));
            return None;
        }
        let changes = peek(declared.node, "changes")?;
        let fits = self.expand(node.span, super::fragments::size(changes));
        let scope = &mut Scope::new(ANYWHERE | Uses::TARGET);
        scope.values.clone_from(&payer.values);
        scope.hides_values = true;
        fits.then(|| {
            self.in_definition(declared, |compiler| compiler.changes(Some(changes), scope))
        })
    }

    fn cooldowns(
        &mut self,
        list: Option<&Node>,
        ability: &str,
        scope: &mut Scope,
    ) -> Vec<CooldownDef> {
        let mut cooldowns: Vec<CooldownDef> = Vec::new();
        if let Some((list, advice)) = list.zip(list.and_then(advice::value_by_level)) {
            self.error(list.span, advice);
            return cooldowns;
        }
        for node in self.list(list) {
            let Some(cooldown) = self.cooldown(node, ability, scope) else {
                continue;
            };
            if cooldowns.iter().any(|other| other.id == cooldown.id) {
                let name = self.defs.cooldowns.name(cooldown.id);
                self.error(
                    node.span,
                    format!("the cooldown `{name}` is listed twice; give one of them a `group`"),
                );
            }
            cooldowns.push(cooldown);
        }
        cooldowns
    }

    fn cooldown(&mut self, node: &Node, ability: &str, scope: &mut Scope) -> Option<CooldownDef> {
        let fields;
        let seconds = if let Value::Call { .. } = node.value {
            fields = self.fields(node, &schema::COOLDOWN);
            self.expr(&fields, "seconds", scope)
        } else {
            fields = Fields::defaults(&schema::COOLDOWN, node.span);
            self.number(node, Bounds::NOT_NEGATIVE, scope)
        };
        let group = fields.get("group").and_then(|node| self.text(node));
        Some(CooldownDef {
            seconds,
            charges: self.expr(&fields, "charges", scope),
            starts_at_end: self.choice(&fields, "starts", &schema::STARTS_AT_END),
            // It is missing only if there are too many cooldowns, which has been reported.
            id: self.defs.cooldowns.find(group.unwrap_or(ability))?,
        })
    }

    /// Abilities' names, or `(ability:, level:, input:, on_remove:)`.
    pub(super) fn grants(&mut self, node: Option<&Node>, scope: &mut Scope) -> Vec<GrantDef> {
        self.list(node)
            .iter()
            .filter_map(|node| self.grant(node, scope))
            .collect()
    }

    fn grant(&mut self, node: &Node, scope: &mut Scope) -> Option<GrantDef> {
        let fields;
        let ability = if let Value::Text(_) = node.value {
            fields = Fields::defaults(&schema::GRANT, node.span);
            self.id(node)
        } else {
            fields = self.fields(node, &schema::GRANT);
            self.id_in(&fields, "ability")
        };
        Some(GrantDef {
            level: self.optional_expr(&fields, "level", scope),
            input: self.id_in(&fields, "input"),
            on_remove: self.choice(&fields, "on_remove", &schema::REVOCATION),
            ability: ability?,
        })
    }
}

fn is_map(node: &Node) -> bool {
    matches!(node.value, Value::Map(_))
}

/// The change that pays a cost. One that has been reduced past nothing is free, and no gift.
fn payment(attribute: AttributeId, amount: Expr) -> ModifierDef {
    let owed = Expr::Math(Math::Max, [amount, Expr::Number(0.0)].into()).folded();
    ModifierDef {
        attribute,
        operation: Operation::Add,
        magnitude: Expr::binary(Operator::Subtract, Expr::Number(0.0), owed).folded(),
        group: 0,
        scales: false,
    }
}
