//! Finds what the size of a projectile or a zone rests on, which others need in order to draw it.

use super::{Radius, SelectorShape, TemplateDef, TemplateKind};
use crate::content::expr::{Expr, Word};

impl TemplateDef {
    /// Calls `visit` with the slot of each variable that its size reads, and `None` for its level.
    pub fn for_each_input_to_size(&self, visit: &mut dyn FnMut(Option<u16>)) {
        let sizes: &[Option<&Expr>] = match &self.kind {
            TemplateKind::Actor(_) => &[],
            TemplateKind::Projectile(projectile) => match projectile.radius {
                Radius::Variable(slot) => return visit(Some(slot)),
                Radius::Fixed(_) => &[],
            },
            TemplateKind::Zone(zone) => match &zone.area.shape {
                SelectorShape::Radius(radius) => &[Some(radius)],
                SelectorShape::Cone {
                    range, half_angle, ..
                } => &[Some(range), Some(half_angle)],
                SelectorShape::Box {
                    length,
                    width,
                    height,
                } => &[Some(length), Some(width), Some(height)],
                SelectorShape::Sweep { range, radius, .. } => &[Some(range), radius.as_ref()],
                _ => &[],
            },
        };
        for size in sizes.iter().flatten() {
            size.walk(&mut |part| match part {
                Expr::Word(Word::Owned(slot)) => visit(Some(*slot)),
                Expr::Word(Word::Level) => visit(None),
                _ => {}
            });
        }
    }
}
