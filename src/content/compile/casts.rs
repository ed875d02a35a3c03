//! Compiles what an ability is cast at, and what listens for casts or intercepts them.

use super::Compiler;
use super::read::{Fields, Reader, unhandled};
use super::variables::Scope;
use crate::content::defs::{
    CastKind, CastRule, CastTarget, Intercepted, InterceptorDef, Rule, Topic, Unaimed,
};
use crate::content::files::Node;
use crate::content::schema;

impl Compiler<'_> {
    pub(super) fn cast_target(&mut self, node: &Node, scope: &mut Scope) -> Option<CastTarget> {
        let (name, fields) = &self.variant(node, &schema::CAST_TARGET)?;
        let range = match *name {
            "Direction" => Some(self.expr(fields, "range", scope)),
            _ => self.optional_expr(fields, "range", scope),
        };
        let kind = match *name {
            "Actor" => {
                let mut filter = self.filter(fields, scope);
                let unaimed = self.choice(fields, "unaimed", &schema::UNAIMED);
                filter.includes_self |= unaimed == Unaimed::Myself;
                CastKind::Actor {
                    filter,
                    finds: self.choice(fields, "finds", &schema::FINDS),
                    unaimed,
                    rechecks: self.flag(fields, "recheck"),
                }
            }
            "Point" => CastKind::Point {
                clamps: self.flag(fields, "clamp"),
                through_walls: self.flag(fields, "through_walls"),
            },
            "Direction" => CastKind::Direction,
            _ => return unhandled(name),
        };
        Some(CastTarget { range, kind })
    }

    pub(super) fn cast_topic(&mut self, name: &str, fields: &Fields) -> Option<Topic> {
        self.defs.watches_casts = true;
        Some(match name {
            "Committed" => Topic::Committed(self.id_in(fields, "ability")),
            "Paid" => Topic::Paid(self.id_in(fields, "attribute")?),
            "Targeted" => Topic::Targeted(self.id_in(fields, "ability")),
            "Interrupted" => Topic::Interrupted(self.id_in(fields, "ability")),
            "InterruptedOther" => Topic::InterruptedOther(self.id_in(fields, "ability")),
            _ => return unhandled(name),
        })
    }

    /// `Retarget` or `TakeOver`.
    pub(super) fn cast_rule(&mut self, name: &str, fields: &Fields, scope: &mut Scope) -> Rule {
        let takes_over = name == "TakeOver";
        let targets = if takes_over { "targets" } else { "to" };
        Rule::Cast(Box::new(CastRule {
            targets: self.expr(fields, targets, scope),
            taker: takes_over.then(|| self.expr(fields, "by", scope)),
        }))
    }

    /// Refuses what is for casts in any other interceptor, and the other way round.
    pub(super) fn finish_cast_interceptor(&mut self, def: &mut InterceptorDef, fields: &Fields) {
        let count =
            |is_match: fn(&Rule) -> bool| def.rules.iter().filter(|it| is_match(it)).count();
        let redirections = count(|rule| matches!(rule, Rule::Cast(_)));
        let cancels = count(|rule| matches!(rule, Rule::Cancel));
        let amounts =
            count(|rule| matches!(rule, Rule::Amount(_) | Rule::Scale(_) | Rule::Absorb { .. }));
        let is_for_casts = def.what == Intercepted::Cast;
        let mistake = if !is_for_casts {
            (redirections > 0).then_some(
                "`Retarget` and `TakeOver` are for casts: write `on: CastTaken` or `on: CastMade`",
            )
        } else if amounts > 0 || def.needs_parts || def.attribute.is_some() {
            Some(
                "a cast has no amount, parts or `attribute`: its rules are `Cancel`, `Retarget`, `TakeOver`, `Tag`, `Set`, `Apply` and `UseUp`",
            )
        } else if redirections + cancels > 1 {
            Some("one interceptor can do only one of `Cancel`, `Retarget` and `TakeOver` to a cast")
        } else {
            None
        };
        if let Some(message) = mistake {
            self.error(fields.span, message);
        }
        self.defs.watches_casts |= is_for_casts;
        if redirections > 0 {
            // No later interceptor is to run, as `rules::effects::cast_rules` explains.
            def.rules.push(Rule::Cancel);
        }
    }
}
