//! Compiles a tree's tasks and services.

use super::builder::TreeBuilder;
use crate::base::ids::KeyId;
use crate::content::compile::Compiler;
use crate::content::compile::extensions::Variant;
use crate::content::compile::read::{Fields, Reader, unhandled};
use crate::content::compile::variables::Scope;
use crate::content::defs::{Duty, KeyWrite, PerceiveDef, ServiceDef, TreeTaskDef};
use crate::content::expr::{Expr, Type};
use crate::content::files::Node;
use crate::content::schema;

impl Compiler<'_> {
    pub(super) fn tree_task(
        &mut self,
        name: &str,
        fields: &Fields,
        tree: &mut TreeBuilder,
    ) -> Option<TreeTaskDef> {
        let scope = &mut tree.scope;
        Some(match name {
            "Wait" => TreeTaskDef::Wait(Some(self.expr(fields, "seconds", scope))),
            "Forever" => TreeTaskDef::Wait(None),
            "Until" => TreeTaskDef::WaitUntil(scope.live(|scope| self.expr(fields, "when", scope))),
            "Activate" => {
                let target = self.optional_expr(fields, "target", scope);
                let waits = self.flag(fields, "wait");
                let ability = self.id_in(fields, "ability")?;
                tree.activated.entry(ability).or_insert(fields.span);
                TreeTaskDef::Activate {
                    ability,
                    target,
                    waits,
                }
            }
            "Press" => TreeTaskDef::Press(self.id_in(fields, "input")?),
            "Aim" => TreeTaskDef::Aim(self.optional_expr(fields, "at", scope)),
            "Confirm" => TreeTaskDef::Confirm,
            "Cancel" => TreeTaskDef::Cancel,
            "MoveTo" => TreeTaskDef::MoveTo {
                goal: self.expr(fields, "goal", scope),
                within: self.optional_expr(fields, "within", scope),
                speed: self.optional_expr(fields, "speed", scope),
            },
            "Turn" => TreeTaskDef::Face(self.expr(fields, "toward", scope)),
            "Succeed" | "Fail" => TreeTaskDef::Finish(name == "Succeed"),
            "Stop" => TreeTaskDef::Stop,
            _ => TreeTaskDef::Write(self.key_write(name, fields, scope)?),
        })
    }

    fn key_write(&mut self, name: &str, fields: &Fields, scope: &mut Scope) -> Option<KeyWrite> {
        Some(match name {
            "Query" => {
                let key = self.key_of(
                    fields.get("key"),
                    &[Type::Actor, Type::Point, Type::Targets],
                );
                KeyWrite::Query {
                    target: self.optional_expr(fields, "target", scope),
                    query: self.id_in(fields, "query")?,
                    key: key?,
                }
            }
            "SetKey" => {
                let key: KeyId = self.id_in(fields, "key")?;
                let value = self.expr_as(fields, "to", self.defs.keys[key], scope);
                KeyWrite::Value { key, value }
            }
            "ClearKey" => KeyWrite::Value {
                key: self.id_in(fields, "key")?,
                value: Expr::Nothing,
            },
            _ => return unhandled(name),
        })
    }

    /// A key that must hold one of `types`.
    fn key_of(&mut self, node: Option<&Node>, types: &[Type]) -> Option<KeyId> {
        let key: KeyId = self.optional_id(node)?;
        let name = self.defs.keys.name(key);
        let holds = self.defs.keys[key];
        if !types.contains(&holds) {
            let wanted: Vec<String> = types.iter().map(Type::to_string).collect();
            let message = format!(
                "the key `{name}` holds {holds}, and this writes {}",
                wanted.join(" or ")
            );
            self.error(node?.span, message);
        }
        Some(key)
    }

    pub(super) fn service(&mut self, node: &Node, scope: &mut Scope) -> Option<ServiceDef> {
        let (variant, fields) = self.extensible_variant(node, &schema::SERVICE)?;
        Some(ServiceDef {
            every: self.expr(&fields, "every", scope),
            deviation: self.optional_expr(&fields, "deviation", scope),
            duty: match variant {
                Variant::Custom(_, used) => Duty::Custom(self.custom_call(used, scope)),
                Variant::BuiltIn("Perceive") => Duty::Perceive(self.perceive(&fields, scope)),
                Variant::BuiltIn(name) => Duty::Write(self.key_write(name, &fields, scope)?),
            },
        })
    }

    fn perceive(&mut self, fields: &Fields, scope: &mut Scope) -> PerceiveDef {
        if fields.get("key").is_none() && fields.get("position").is_none() {
            self.error(fields.span, "`Perceive` needs `key` or `position`, or both");
        }
        PerceiveDef {
            actor: self.key_of(fields.get("key"), &[Type::Actor]),
            position: self.key_of(fields.get("position"), &[Type::Point]),
            teams: self.attitudes(fields),
            condition: scope.live(|scope| self.candidate_condition(fields, scope)),
            unseen: self.flag(fields, "unseen"),
        }
    }
}
