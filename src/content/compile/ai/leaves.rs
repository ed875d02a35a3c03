//! Compiles a tree's tasks and services.

use super::THOUGHT;
use super::sapling::Sapling;
use crate::base::ids::KeyId;
use crate::content::Role;
use crate::content::compile::Compiler;
use crate::content::compile::declare::peek;
use crate::content::compile::read::{Fields, Reader};
use crate::content::compile::variables::Scope;
use crate::content::defs::{Duty, KeyWrite, PerceiveDef, ServiceDef, TreeTaskDef};
use crate::content::expr::{Expr, Type, Uses};
use crate::content::files::Node;

pub(super) const TASKS: [&str; 16] = [
    "Wait", "Forever", "Until", "Activate", "Press", "Aim", "Confirm", "Cancel", "MoveTo", "Turn",
    "SetKey", "ClearKey", "Query", "Succeed", "Fail", "Stop",
];

impl Compiler<'_> {
    pub(super) fn tree_task(
        &mut self,
        name: &str,
        fields: &mut Fields,
        tree: &mut Sapling,
    ) -> Option<TreeTaskDef> {
        let scope = &mut tree.scope;
        Some(match name {
            "Wait" => TreeTaskDef::Wait(Some(self.needed_amount(fields, "seconds", scope))),
            "Forever" => TreeTaskDef::Wait(None),
            "Until" => TreeTaskDef::WaitUntil(scope.only(THOUGHT - Uses::RANDOM, |scope| {
                self.needed(fields, "when", Type::Bool, scope)
            })),
            "Activate" => {
                let ability = self.needed_id(fields, "ability");
                let target = self.expr(fields.arg("target"), Type::Targets, scope);
                tree.activated.entry(ability?).or_insert(fields.span);
                TreeTaskDef::Activate {
                    ability: ability?,
                    target,
                    waits: self.flag_or(fields.get("wait"), true),
                }
            }
            "Press" => TreeTaskDef::Press(self.needed_id(fields, "input")?),
            "Aim" => TreeTaskDef::Aim(self.expr(fields.arg("at"), Type::Targets, scope)),
            "Confirm" => TreeTaskDef::Confirm,
            "Cancel" => TreeTaskDef::Cancel,
            "MoveTo" => TreeTaskDef::MoveTo {
                goal: self.needed(fields, "goal", Type::Targets, scope),
                within: self.amount(fields.arg("within"), scope),
                speed: self.amount(fields.get("speed"), scope),
            },
            "Turn" => TreeTaskDef::Face(self.needed(fields, "toward", Type::Targets, scope)),
            "Succeed" | "Fail" => TreeTaskDef::Finish(name == "Succeed"),
            "Stop" => TreeTaskDef::Stop,
            _ => TreeTaskDef::Write(self.key_write(name, fields, scope)?),
        })
    }

    fn key_write(
        &mut self,
        name: &str,
        fields: &mut Fields,
        scope: &mut Scope,
    ) -> Option<KeyWrite> {
        if name == "Query" {
            let (query, key) = (self.needed_id(fields, "query"), self.need(fields, "key"));
            let key = self.key_of(key, &[Type::Actor, Type::Point, Type::Targets]);
            let target = self.expr(fields.arg("target"), Type::Targets, scope);
            return Some(KeyWrite::Query {
                key: key?,
                query: query?,
                target,
            });
        }
        let key: KeyId = self.needed_id(fields, "key")?;
        let value = if name == "ClearKey" {
            Expr::Nothing
        } else {
            self.needed(fields, "to", self.defs.keys[key], scope)
        };
        Some(KeyWrite::Value { key, value })
    }

    /// A key that must hold one of `types`.
    fn key_of(&mut self, node: Option<&Node>, types: &[Type]) -> Option<KeyId> {
        let key: KeyId = self.optional_id(node)?;
        let (name, holds) = (self.defs.keys.name(key), self.defs.keys[key]);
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
        let every = self.interval(peek(node, "every"), 0.5, scope);
        let deviation = self.amount(peek(node, "deviation"), scope);
        if let Some(call) = self.custom(Role::Service, node, &["every", "deviation"], scope) {
            return Some(ServiceDef {
                duty: Duty::Custom(call),
                every,
                deviation,
            });
        }
        let (name, mut fields) = self.variant(node, "a service, such as `Perceive(\"enemy\")`");
        let duty = match name {
            "SetKey" | "Query" => Duty::Write(self.key_write(name, &mut fields, scope)?),
            "Perceive" => Duty::Perceive(self.perceive(&mut fields, scope)),
            _ => {
                return self.unknown(
                    node,
                    "service",
                    &["SetKey", "Query", "Perceive"],
                    &[Role::Service],
                );
            }
        };
        fields.get("every");
        fields.get("deviation");
        self.done(fields);
        Some(ServiceDef {
            duty,
            every,
            deviation,
        })
    }

    fn perceive(&mut self, fields: &mut Fields, scope: &mut Scope) -> PerceiveDef {
        let (actor, position) = (fields.arg("key"), fields.arg("position"));
        if actor.is_none() && position.is_none() {
            self.error(fields.span, "`Perceive` needs `key` or `position`, or both");
        }
        PerceiveDef {
            actor: self.key_of(actor, &[Type::Actor]),
            position: self.key_of(position, &[Type::Point]),
            teams: self.attitudes_or_hostile(fields.get("teams")),
            condition: self.candidate_condition(fields.get("when"), scope),
            unseen: self.flag(fields.get("unseen")),
        }
    }
}
