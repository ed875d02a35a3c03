//! Compiles the steps that take an ability as a value.

use super::Compiler;
use super::read::{Fields, Reader, unhandled};
use super::variables::Scope;
use crate::base::names::lookup_key;
use crate::content::defs::{AbilityChange, AbilityStep, Action};
use crate::content::expr::{Expr, Type};
use crate::content::files::{Node, Value};

impl Compiler<'_> {
    /// One of `ABILITY_STEP`, or an older step for which [`Self::takes_ability_value`] holds.
    pub(super) fn ability_step(
        &mut self,
        name: &str,
        fields: &Fields,
        scope: &mut Scope,
    ) -> Option<Action> {
        let on = self.expr(fields, "on", scope);
        let what = match name {
            "SetLevel" => {
                let level = self.expr(fields, "to", scope);
                return Some(Action::SetLevel { level, on });
            }
            "Grant" => AbilityChange::Grant {
                level: self.expr(fields, "level", scope),
                input: self.id_in(fields, "input"),
            },
            "Revoke" => AbilityChange::Revoke {
                lets_finish: self.flag(fields, "finish"),
            },
            "Activate" => AbilityChange::Activate {
                targets: self.expr(fields, "targets", scope),
            },
            "CastCopy" => AbilityChange::CastCopy {
                targets: self.expr(fields, "targets", scope),
                level: self.expr(fields, "level", scope),
            },
            "SetAbilityLevel" => AbilityChange::SetLevel(self.expr(fields, "to", scope)),
            "AdjustCooldown" | "ResetCooldown" => {
                if fields.get("tags").is_some_and(|tags| !tags.is_empty()) {
                    self.forbid_beside(fields, "cooldown", "tags");
                }
                let is_reset = name == "ResetCooldown";
                AbilityChange::AdjustCooldown((!is_reset).then(|| self.expr(fields, "by", scope)))
            }
            _ => return unhandled(name),
        };
        let node = fields.get(ability_field(name))?;
        let ability = match self.is_ability_expression(node, scope) {
            true => self.expr_of(node, Type::Ability, scope),
            false => Expr::ability(self.id(node)?),
        };
        Some(Action::Ability(Box::new(AbilityStep { ability, on, what })))
    }

    /// Whether a step that usually names an ability or a cooldown has an expression there.
    pub(super) fn takes_ability_value(&self, name: &str, fields: &Fields, scope: &Scope) -> bool {
        if !matches!(name, "Activate" | "AdjustCooldown" | "ResetCooldown") {
            return false;
        }
        let Some(node) = fields.get(ability_field(name)) else {
            return false;
        };
        let is_group = name != "Activate"
            && matches!(&node.value, Value::Text(text) if self.defs.cooldowns.find(text).is_some());
        !is_group && self.is_ability_expression(node, scope)
    }

    /// An ability's name comes first. Text that could only be a name is left to be reported as a
    /// misspelt one.
    fn is_ability_expression(&self, node: &Node, scope: &Scope) -> bool {
        let Value::Text(text) = &node.value else {
            return false;
        };
        if self.defs.abilities.find(text).is_some() {
            return false;
        }
        let text = text.trim();
        let mut owners = text.split('.').rev().skip(1);
        let is_in_activation = scope.activation.iter().any(|(name, _)| &**name == text);
        text.contains('(')
            || text == "no_ability"
            || owners.any(|owner| matches!(owner, "event" | "hit" | "key"))
            || scope.find(text).is_some()
            || is_in_activation
            || self.defs.formulas.contains_key(&lookup_key(text))
    }
}

fn ability_field(step: &str) -> &'static str {
    match step {
        "AdjustCooldown" | "ResetCooldown" => "cooldown",
        _ => "ability",
    }
}
