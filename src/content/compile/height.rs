//! Compiles leaps, root motion and barriers.

use glam::Vec3;

use super::Compiler;
use super::read::{Fields, Reader};
use super::steps::ProgramBuilder;
use crate::base::terrain::Barrier;
use crate::base::time::Time;
use crate::content::defs::{BarrierDef, DashDef, LeapDef, RootMotion};
use crate::content::expr::{Expr, Geometry};
use crate::content::schema;

impl Compiler<'_> {
    pub(super) fn leap(&mut self, fields: &Fields, builder: &mut ProgramBuilder) -> DashDef {
        let scope = &mut *builder.scope;
        let mut dash = DashDef {
            distance: self.expr(fields, "height", scope),
            seconds: self.expr(fields, "seconds", scope),
            direction: self.optional_expr(fields, "to", scope),
            who: self.expr(fields, "who", scope),
            through_actors: self.flag(fields, "through_actors"),
            leap: Some(LeapDef {
                curve: self.id_in(fields, "curve"),
                steering: self.expr(fields, "steering", scope),
            }),
            is_level: false,
            targets_blocker: false,
            on_blocked: None,
            on_interrupt: None,
        };
        if fields.get("to").is_some() {
            self.forbid_beside(fields, "steering", "to");
        }
        dash.on_interrupt = self.optional_block(fields.get("on_interrupt"), builder);
        dash
    }

    /// Only a direction that spells its height out is known to have one.
    pub(super) fn warn_of_dropped_height(&mut self, dash: &DashDef, fields: &Fields) {
        let Some((direction, node)) = dash.direction.as_ref().zip(fields.get("direction")) else {
            return;
        };
        let mut has_height = false;
        direction.walk(&mut |part| {
            if let Expr::Geometry(Geometry::Point, axes) = part {
                has_height |= axes
                    .get(2)
                    .and_then(Expr::constant)
                    .is_some_and(|z| z != 0.0);
            }
        });
        if has_height && fields.get("level").is_none() {
            let message = "a dash stays horizontal, so where Z is up it drops the Z of this direction: \
                add `level: false` to keep it, or `level: true` if that is meant, or use `Leap` for an arc";
            self.report.warn(node.span, message);
        }
    }

    /// `length` is the section's, or `Time::MAX` if that is not constant.
    pub(super) fn root_motion(&mut self, fields: &Fields, length: Time) -> RootMotion {
        let mut keys: Vec<(Time, Vec3)> = Vec::new();
        for node in self.list(fields.get("root_motion")) {
            let key = &self.fields(node, &schema::ROOT_KEY);
            let at = self.moment(key, "at", length);
            let offset = ["forward", "left", "up"].map(|axis| self.plain(key, axis) as f32);
            match at {
                Some(at) if at <= keys.last().map_or(Time::ZERO, |last| last.0) => {
                    let message =
                        "each key of root motion must be later than the one before, and than 0";
                    self.error(node.span, message);
                }
                Some(at) => keys.push((at, offset.into())),
                None => {}
            }
        }
        RootMotion { keys }
    }

    pub(super) fn barrier(&mut self, fields: &Fields) -> Option<BarrierDef> {
        let fields = &self.fields(fields.get("barrier")?, &schema::BARRIER);
        let [width, height, thickness, ahead] =
            ["width", "height", "thickness", "ahead"].map(|name| self.plain(fields, name) as f32);
        let mut barrier = Barrier::wall(width, height, thickness);
        if let Some(blocks) = fields.get("blocks") {
            let listed = self.list(Some(blocks)).iter();
            barrier.channels = listed
                .filter_map(|it| self.chosen(it, &schema::BLOCKED))
                .collect();
        }
        Some(BarrierDef {
            barrier,
            height,
            ahead,
        })
    }
}
