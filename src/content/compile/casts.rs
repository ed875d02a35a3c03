//! Compiles what an ability is cast at.

use super::Compiler;
use super::read::{Reader, unhandled};
use super::variables::Scope;
use crate::content::defs::{CastKind, CastTarget, Unaimed};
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
}
