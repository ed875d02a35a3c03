//! Finds what the size of a projectile or a zone rests on, which others need in order to draw it.

use super::SelectorShape;
use crate::content::expr::Expr;

#[cfg(feature = "net")]
impl super::TemplateDef {
    /// Calls `visit` with the slot of each variable that its size reads, and `None` for its level.
    pub fn for_each_input_to_size(&self, visit: &mut dyn FnMut(Option<u16>)) {
        use super::{Radius, TemplateKind};
        use crate::content::expr::Word;

        match &self.kind {
            TemplateKind::Actor(_) => {}
            TemplateKind::Projectile(projectile) => match projectile.radius {
                Radius::Variable(slot) => visit(Some(slot)),
                Radius::Fixed(_) => {}
            },
            TemplateKind::Zone(zone) => zone.area.shape.for_each_size(|size| {
                size.walk(&mut |part| match part {
                    Expr::Word(Word::Owned(slot)) => visit(Some(*slot)),
                    Expr::Word(Word::Level) => visit(None),
                    _ => {}
                });
            }),
        }
    }
}

impl SelectorShape {
    /// Calls `visit` with each of its lengths and angles.
    pub fn for_each_size(&self, visit: impl FnMut(&Expr)) {
        let sizes: &[Option<&Expr>] = match self {
            Self::Radius(radius) => &[Some(radius)],
            Self::Cone {
                range, half_angle, ..
            } => &[Some(range), Some(half_angle)],
            Self::Box {
                length,
                width,
                height,
            } => &[Some(length), Some(width), Some(height)],
            Self::Sweep { range, radius, .. } => &[Some(range), radius.as_ref()],
            _ => &[],
        };
        sizes.iter().flatten().copied().for_each(visit);
    }
}
