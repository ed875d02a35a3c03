//! Compiles abilities, with their costs, cooldowns and grants.

use super::Compiler;
use super::declare::Declared;
use super::read::{Fields, Reader, items, variant_name};
use super::steps::Owner;
use super::variables::{ANYWHERE, Scope};
use crate::base::ids::{AbilityId, AttributeId, EffectId};
use crate::content::defs::{
    AbilityDef, CooldownDef, GrantDef, InputMode, Instancing, ModifierDef, Operation, Revocation,
    TagRequirements, Topic, label,
};
use crate::content::expr::{Expr, Math, Operator, Uses};
use crate::content::files::{Node, Value};

impl Compiler<'_> {
    pub(super) fn abilities(&mut self) {
        for (id, ability) in super::numbered::<AbilityId>(self.sections.map("abilities")) {
            self.defs.abilities[id] = self.ability(ability);
        }
    }

    fn ability(&mut self, declared: &Declared) -> AbilityDef {
        use Instancing::{One, PerExecution, Restart};
        let mut fields = self.fields(declared.node, "an ability");
        let scope = &mut Scope::new(ANYWHERE);
        self.variables(fields.get("memory"), scope, Scope::declare_owned);
        let instancings = [
            ("One", One),
            ("Restart", Restart),
            ("PerExecution", PerExecution),
        ];
        let mut def = AbilityDef {
            tags: self.ids(fields.get("tags")),
            holds: self.granted_tags(fields.get("holds")),
            own: self.tag_requirements(&mut fields, "requires", "blocked_by"),
            instigator: self.tag_requirements(
                &mut fields,
                "instigator_requires",
                "instigator_blocked_by",
            ),
            target: self.tag_requirements(&mut fields, "target_requires", "target_blocked_by"),
            blocks: self.ids(fields.get("blocks")),
            cancels: self.ids(fields.get("cancels")),
            condition: scope.with(Uses::EVENT | Uses::TARGET, |scope| {
                self.condition(fields.get("when"), scope)
            }),
            costs: self.costs(fields.get("cost"), scope),
            cooldowns: self.cooldowns(fields.get("cooldown"), declared.name, scope),
            instancing: self
                .choice(fields.get("instancing"), &instancings)
                .unwrap_or_default(),
            survives_death: self.flag(fields.get("survives_death")),
            ..AbilityDef::default()
        };
        self.activation(&mut def, &mut fields);

        let label = label("ability", declared.name);
        let owner = Owner::ability(&label);
        def.triggers = self.triggers(items(fields.get("triggers")), owner, scope);
        def.on_end = self.hook(&mut fields, "on_end", owner.that_may_wait(false), scope);
        let at_activation = Uses::EVENT | Uses::TARGET | Uses::RANDOM;
        scope.with(at_activation, |scope| {
            self.variables(fields.get("vars"), scope, Scope::declare_local)
        });
        let steps = self.program(
            fields.get("steps"),
            "steps".into(),
            owner.activation(),
            scope,
        );
        (def.steps, def.commits_at_once) = (steps.id, !steps.commits);
        self.done(fields);
        self.check_variable_count(&scope.owned, declared.span);
        AbilityDef {
            memory: std::mem::take(&mut scope.owned),
            ..def
        }
    }

    fn tag_requirements(
        &mut self,
        fields: &mut Fields,
        required: &'static str,
        blocked: &'static str,
    ) -> TagRequirements {
        TagRequirements {
            required: self.ids(fields.get(required)),
            blocked: self.ids(fields.get(blocked)),
        }
    }

    fn activation(&mut self, def: &mut AbilityDef, fields: &mut Fields) {
        let modes = [
            ("Press", InputMode::Press),
            ("WhileHeld", InputMode::WhileHeld),
            ("Toggle", InputMode::Toggle),
        ];
        def.input = self.optional_id(fields.get("input"));
        def.input_mode = self.choice(fields.get("mode"), &modes).unwrap_or_default();
        def.buffer = self.time(fields.get("buffer")).unwrap_or_default();
        for node in self.list(fields.get("on")) {
            let Some("Granted" | "WhileTag") = variant_name(node) else {
                def.activated_by
                    .extend(self.topic(node, &["Granted", "WhileTag"]));
                continue;
            };
            let (name, mut fields) = self.variant(node, "");
            if name == "Granted" {
                def.activates_on_grant = true;
            } else if let Some(tag) = self.needed_id(&mut fields, "tag") {
                self.note_topic(Topic::TagAdded(tag), node.span);
                def.activated_by
                    .extend([Topic::TagAdded(tag), Topic::TagRemoved(tag)]);
                if def.runs_while.replace(tag).is_some() {
                    self.error(node.span, "an ability may have one `WhileTag`");
                }
            }
            self.done(fields);
        }
    }

    /// `{"attribute": amount, ..}`, the name of an instant effect, or a list of those.
    pub(super) fn costs(&mut self, node: Option<&Node>, scope: &mut Scope) -> Vec<ModifierDef> {
        let mut costs = Vec::new();
        for node in self.list(node) {
            if let Value::Text(_) = node.value {
                costs.extend(self.cost_effect(node).unwrap_or_default());
                continue;
            }
            for (_, attribute, amount) in self.entries(Some(node)) {
                let (attribute, amount) = (
                    self.changeable(Some(attribute)),
                    self.amount(Some(amount), scope),
                );
                if let (Some(attribute), Some(amount)) = (attribute, amount) {
                    costs.push(payment(attribute, amount));
                }
            }
        }
        costs
    }

    fn cost_effect(&mut self, node: &Node) -> Option<Vec<ModifierDef>> {
        let effect: EffectId = self.id(node)?;
        // Read from the syntax, since a `Pay` step may be compiled before the effect that it names.
        let declared = self
            .sections
            .find("effects", self.defs.effects.name(effect))?;
        let Value::Call { fields, .. } = &declared.node.value else {
            return None;
        };
        let mut names = fields.iter().filter_map(|field| field.name.as_ref());
        if let Some((other, _)) = names.find(|name| name.0 != "changes" && name.0 != "tags") {
            self.error(node.span, format!("an effect that is a cost may have only `changes` and `tags`, and this has `{other}`"));
            return None;
        }
        let changes = super::declare::peek(declared.node, "changes")?;
        let is_affordable = self.expand(node.span, super::fragments::size(changes));
        is_affordable.then(|| {
            self.modifiers(
                Some(changes),
                false,
                &mut Scope::new(ANYWHERE | Uses::TARGET),
            )
        })
    }

    fn cooldowns(
        &mut self,
        node: Option<&Node>,
        ability: &str,
        scope: &mut Scope,
    ) -> Vec<CooldownDef> {
        let mut cooldowns: Vec<CooldownDef> = Vec::new();
        for node in self.list(node) {
            let (mut name, mut charges, mut starts_at_end) = (ability, None, None);
            let seconds = if let Value::Call { .. } = node.value {
                let mut fields = self.fields(node, "a cooldown");
                let seconds = self.needed_amount(&mut fields, "seconds", scope);
                name = fields
                    .get("group")
                    .and_then(|node| self.text(node))
                    .unwrap_or(ability);
                charges = self.at_least(fields.get("charges"), 1.0, scope);
                starts_at_end = self.choice(
                    fields.get("starts"),
                    &[("AtCommit", false), ("AtEnd", true)],
                );
                self.done(fields);
                Some(seconds)
            } else {
                self.amount(Some(node), scope)
            };
            let (Some(id), Some(seconds)) = (self.defs.cooldowns.find(name), seconds) else {
                continue;
            };
            if cooldowns.iter().any(|other| other.id == id) {
                self.error(
                    node.span,
                    format!("the cooldown `{name}` is listed twice; give one of them a `group`"),
                );
            }
            let (charges, starts_at_end) = (
                charges.unwrap_or(Expr::Number(1.0)),
                starts_at_end.unwrap_or(false),
            );
            cooldowns.push(CooldownDef {
                id,
                seconds,
                charges,
                starts_at_end,
            });
        }
        cooldowns
    }

    /// Abilities' names, or `(ability:, level:, input:, on_remove:)`.
    pub(super) fn grants(&mut self, node: Option<&Node>, scope: &mut Scope) -> Vec<GrantDef> {
        self.list(node)
            .iter()
            .filter_map(|node| self.grant(node, scope))
            .collect()
    }

    fn grant(&mut self, node: &Node, scope: &mut Scope) -> Option<GrantDef> {
        use Revocation::{Cancel, Finish, Keep};
        if let Value::Text(_) = node.value {
            return Some(GrantDef {
                ability: self.id(node)?,
                level: None,
                input: None,
                on_remove: Cancel,
            });
        }
        let mut fields = self.fields(node, "a granted ability");
        let ability = self.needed_id(&mut fields, "ability");
        let (level, input) = (
            self.number(fields.get("level"), scope),
            self.optional_id(fields.get("input")),
        );
        let on_remove = self.choice(
            fields.get("on_remove"),
            &[("Cancel", Cancel), ("Finish", Finish), ("Keep", Keep)],
        );
        self.done(fields);
        Some(GrantDef {
            ability: ability?,
            level,
            input,
            on_remove: on_remove.unwrap_or_default(),
        })
    }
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
