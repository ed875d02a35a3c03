//! Compiles the steps that act on a body as a whole, and declares the tallies that others write.

use super::Compiler;
use super::declare::is_usable_name;
use super::read::{Fields, Reader, unhandled};
use super::steps::ProgramBuilder;
use super::variables::Scope;
use crate::base::limits;
use crate::base::names::sort_and_dedup;
use crate::content::defs::{AttachDef, BodyAction, TallyDef};

impl Compiler<'_> {
    pub(super) fn declare_tallies(&mut self) {
        let mut names = Vec::new();
        for &node in self.sections.list("tallies") {
            let name = self.text(node);
            let name = name.filter(|name| is_usable_name(name, node.span, self.report));
            names.extend(name.map(|name| (name, node.span)));
        }
        sort_and_dedup(&mut names, |(name, _)| name, |_, _| {});
        for (name, span) in names {
            if self.defs.tallies.len() == limits::DEFINITIONS {
                let message = format!("there may be at most {} tallies", limits::DEFINITIONS);
                return self.error(span, message);
            }
            self.defs.tallies.push(name, ());
        }
    }

    pub(super) fn body_action(
        &mut self,
        name: &str,
        fields: &Fields,
        builder: &mut ProgramBuilder,
    ) -> Option<BodyAction> {
        Some(match name {
            "Kill" => BodyAction::Kill {
                who: self.recipients(fields, "who", builder),
                killer: self.optional_expr(fields, "killer", builder.scope),
            },
            "Attach" => BodyAction::Attach(self.attach(fields, builder.scope)),
            "Detach" => BodyAction::Detach {
                who: self.expr(fields, "who", builder.scope),
            },
            "AdjustLifetime" | "SetLifetime" => {
                let adds = name == "AdjustLifetime";
                BodyAction::Lifetime {
                    seconds: self.expr(fields, if adds { "by" } else { "to" }, builder.scope),
                    who: self.expr(fields, "who", builder.scope),
                    adds,
                }
            }
            "AdjustTally" | "SetTally" => {
                let adds = name == "AdjustTally";
                BodyAction::Tally(TallyDef {
                    number: self.expr(fields, if adds { "by" } else { "to" }, builder.scope),
                    about: self.recipients(fields, "about", builder),
                    on: self.expr(fields, "on", builder.scope),
                    adds,
                    tally: self.id_in(fields, "tally")?,
                })
            }
            _ => return unhandled(name),
        })
    }

    fn attach(&mut self, fields: &Fields, scope: &mut Scope) -> AttachDef {
        let is_in_place = self.flag(fields, "in_place");
        if let Some(offset) = fields.get("offset").filter(|_| is_in_place) {
            self.error(
                offset.span,
                "give an `offset` or `in_place: true`, not both",
            );
        }
        AttachDef {
            to: self.expr(fields, "to", scope),
            who: self.expr(fields, "who", scope),
            offset: self.optional_expr(fields, "offset", scope),
            is_in_place,
            turns: self.flag(fields, "turns"),
            faces: self.flag(fields, "faces"),
        }
    }
}
