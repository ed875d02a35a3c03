//! The arena from above. Every warning on it is an area that the simulation reports.

use std::f32::consts::FRAC_PI_4;

use hecs_gas::arena::Footprint;
use hecs_gas::glam::Vec2;
use hecs_gas::hecs::Entity;
use hecs_gas::{DebugColor, Projectile};
use ratatui::style::{Color, Style};

use super::canvas::{Canvas, Patch};
use super::flashes::Flashes;
use super::{Seen, has_tag, palette};

const ARROWS: [&str; 8] = ["→", "↗", "↑", "↖", "←", "↙", "↓", "↘"];

pub struct Map<'a> {
    pub sim: &'a dyn Seen,
    pub player: Entity,
    pub flashes: &'a Flashes,
    /// Debug shapes younger than this many seconds are drawn.
    pub debug_length: f64,
}

impl Map<'_> {
    pub fn draw(&self, canvas: &mut Canvas) {
        let view = self.sim.view();
        canvas
            .buffer
            .set_style(canvas.projection.area, Style::new().bg(palette::FLOOR));
        for place in view.cues().filter_map(|cue| cue.position) {
            canvas.stipple(Patch::disc(place.truncate(), 1.0), palette::SCORCH);
        }
        self.debug_shapes(canvas);
        let mut entities = view.entities();
        entities
            .iter()
            .for_each(|&entity| self.warning(canvas, entity));
        self.flashes.draw_ground(canvas, view.now());
        self.walls(canvas);
        self.flashes.draw_numbers(canvas, view.now());
        entities.sort_by_key(|&entity| (entity == self.player, view.is_alive(entity)));
        entities
            .iter()
            .for_each(|&entity| _ = self.body(canvas, entity));
        self.reticle(canvas);
    }

    fn debug_shapes(&self, canvas: &mut Canvas) {
        let shapes = self.sim.debug_shapes();
        let now = self.sim.view().now();
        for shape in shapes
            .iter()
            .filter(|shape| (now - shape.from).as_secs() < self.debug_length)
        {
            let color = match shape.color {
                DebugColor::Green => palette::GOOD,
                DebugColor::Red => palette::DANGER,
                _ => palette::GUIDE,
            };
            Patch::under(shape.figure)
                .into_iter()
                .for_each(|patch| canvas.outline(patch, color));
        }
    }

    fn walls(&self, canvas: &mut Canvas) {
        for obstacle in self.sim.arena().obstacles() {
            let patch = match obstacle.footprint() {
                Footprint::Pillar { center, radius } => Patch::disc(center, radius),
                Footprint::Wall {
                    from,
                    to,
                    thickness,
                } => Patch::Strip {
                    from,
                    to,
                    width: thickness,
                },
                Footprint::Block { center, size } => {
                    let half = Vec2::X * size / 2.0;
                    Patch::Strip {
                        from: center - half,
                        to: center + half,
                        width: size.y,
                    }
                }
                _ => continue,
            };
            canvas.fill(patch, palette::WALL);
        }
    }

    /// A zone's area, or what a foe is winding up to hit, which fills as the blow nears.
    fn warning(&self, canvas: &mut Canvas, entity: Entity) {
        let view = self.sim.view();
        if let Some(patch) = view.area(entity).and_then(Patch::under) {
            canvas.tint(patch, palette::PLAYER_GROUND);
            canvas.stipple(patch, palette::FIRE);
            canvas.outline(patch, palette::FIRE);
        }
        let Some((montage, pose)) = view
            .montage(entity)
            .zip(view.pose(entity))
            .filter(|_| entity != self.player)
        else {
            return;
        };
        let progress = (montage.position.as_secs() / montage.length.as_secs()) as f32;
        let intent = self.sim.intent(entity);
        if let Some(patch) = intent.and_then(|intent| Patch::under(intent.area?)) {
            let is_imminent = has_tag(self.sim, entity, "State.AboutToStrike");
            canvas.tint(
                patch,
                if is_imminent {
                    palette::DANGER_NOW
                } else {
                    palette::DANGER_GROUND
                },
            );
            canvas.stipple(patch.spread(progress), palette::DANGER);
            canvas.outline(patch, palette::DANGER);
        } else if montage.windows.contains(&"aim") {
            let from = pose.position.truncate();
            let ahead = pose.facing.truncate();
            canvas.stipple(
                Patch::Strip {
                    from,
                    to: from + ahead * (2.0 + 8.0 * progress),
                    width: 0.6,
                },
                palette::FIRE,
            );
        }
    }

    fn body(&self, canvas: &mut Canvas, entity: Entity) -> Option<()> {
        let view = self.sim.view();
        let content = self.sim.content();
        let pose = view.pose(entity)?;
        let radius = view.radius(entity).filter(|&radius| radius > 0.0)?;
        let place = pose.position.truncate();
        let facing = pose.facing.truncate();
        if let Ok(projectile) = view.world().get::<&Projectile>(entity) {
            let tail = place - projectile.velocity().truncate() * 0.15;
            canvas.fill(
                Patch::Capsule {
                    from: tail,
                    to: place,
                    radius: 0.0,
                },
                palette::FIRE_GROUND,
            );
            canvas.fill(Patch::disc(place, radius), palette::FIRE);
            canvas.text(place, "●", Style::new().fg(palette::FIRE));
            return Some(());
        }
        if !view.is_alive(entity) {
            canvas.text(place, "✕", Style::new().fg(palette::DIM));
            return Some(());
        }
        let color = self.color(entity);
        let is_large = radius > canvas.cell_width() * 1.5;
        if is_large {
            canvas.fill(Patch::disc(place, radius), color);
        }
        let eighth = (facing.to_angle() / FRAC_PI_4).round();
        let next_cell = Vec2::from_angle(eighth * FRAC_PI_4).round()
            * Vec2::new(1.0, 2.0)
            * canvas.cell_width();
        let nose = if is_large {
            place + facing * radius + next_cell / 2.0
        } else {
            canvas.snap(place) + next_cell
        };
        canvas.text(
            nose,
            ARROWS[eighth.rem_euclid(8.0) as usize],
            Style::new().fg(color).bold(),
        );

        let kind = content.name(view.template(entity)?).rsplit('_').next()?;
        let letter = if entity == self.player {
            "@".into()
        } else {
            kind.chars().next()?.to_uppercase().to_string()
        };
        canvas.text(
            place,
            &letter,
            Style::new().fg(palette::BACKGROUND).bg(color).bold(),
        );
        Some(())
    }

    fn color(&self, actor: Entity) -> Color {
        let has = |tag| has_tag(self.sim, actor, tag);
        match () {
            () if self.flashes.is_hurt(actor, self.sim.view().now()) => palette::WHITE,
            () if has("State.Invulnerable") => palette::GOOD,
            () if has("State.Stunned") => palette::GOLD,
            () if has("State.Enraged") => palette::FIRE,
            () if has("Character.Player") => palette::PLAYER,
            () => palette::FOE,
        }
    }

    fn reticle(&self, canvas: &mut Canvas) {
        let Some(reticle) = self.sim.view().reticle(self.player) else {
            return;
        };
        let (color, mark) = if reticle.is_valid {
            (palette::PLAYER, "+")
        } else {
            (palette::DIM, "blocked")
        };
        reticle
            .figure
            .and_then(Patch::under)
            .into_iter()
            .for_each(|patch| canvas.outline(patch, color));
        canvas.text(
            reticle.position.truncate(),
            mark,
            Style::new().fg(color).bg(palette::FLOOR).bold(),
        );
    }
}
