//! The arena from above, in metres, with Y up the screen.

use std::f32::consts::TAU;

use hecs::Entity;
use hecs_gas::{Figure, Projectile, Tags, Zone};
use macroquad::prelude::*;

use crate::effects::{Fading, Flourish, Look};
use crate::game::{ARENA, Game, PILLAR_RADIUS, PILLARS, Sprite, from_fight};

const BACKDROP: Color = Color::from_hex(0x11131a);
const FLOOR: Color = Color::from_hex(0x242936);
const STONE: Color = Color::from_hex(0x596073);
/// Room around the arena for the bars, in metres.
const MARGIN: Vec2 = vec2(1.0, 3.0);
const SIDES: u8 = 48;

/// Fits the arena to the window.
pub fn camera() -> Camera2D {
    let screen = vec2(screen_width(), screen_height());
    let pixels_per_metre = (screen / (ARENA + MARGIN)).min_element();
    Camera2D {
        zoom: vec2(2.0, -2.0) * pixels_per_metre / screen,
        ..Camera2D::default()
    }
}

pub fn arena(game: &Game) {
    clear_background(BACKDROP);
    set_camera(&camera());
    draw_rectangle(-ARENA.x / 2.0, -ARENA.y / 2.0, ARENA.x, ARENA.y, FLOOR);
    warnings(game);
    for pillar in PILLARS {
        disc(pillar, PILLAR_RADIUS, STONE);
    }
    for (entity, sprite, tags) in &mut game.world.query::<(Entity, &Sprite, &Tags)>() {
        fighter(game, entity, sprite, tags);
    }
    for (entity, projectile) in &mut game.world.query::<(Entity, &Projectile)>() {
        let (at, radius) = (
            from_fight(projectile.position()),
            game.view().radius(entity).unwrap_or(0.1),
        );
        line(
            at,
            at - from_fight(projectile.velocity()) * 0.1,
            radius,
            BROWN.with_alpha(0.5),
        );
        disc(at, radius, BEIGE);
    }
    for (fading, flourish) in &mut game.world.query::<(&Fading, &Flourish)>() {
        cue(fading, flourish);
    }
    set_default_camera();
}

/// The ground that is about to be hit. The shapes are the fight's own, so they cannot be wrong.
fn warnings(game: &Game) {
    let view = game.view();
    let is_imminent = view.has_tag(game.boss, game.ids.about_to_strike);
    let danger = RED.with_alpha(if is_imminent { 0.55 } else { 0.2 });
    for (actor, color) in [(game.boss, danger), (game.hero, SKYBLUE.with_alpha(0.2))] {
        if let Some(area) = view.reticle(actor).and_then(|reticle| reticle.figure) {
            figure(area, color);
        }
    }
    for zone in &mut game.world.query::<Entity>().with::<&Zone>() {
        if let Some(area) = view.area(zone) {
            figure(area, GOLD.with_alpha(0.25));
        }
    }
}

fn figure(figure: Figure, color: Color) {
    match figure {
        Figure::Sphere { center, radius } => disc(from_fight(center), radius, color),
        Figure::Box {
            center,
            direction,
            length,
            width,
            ..
        } => {
            let (center, half) = (from_fight(center), from_fight(direction) * length / 2.0);
            line(center - half, center + half, width, color);
        }
        Figure::Cone {
            apex,
            direction,
            range,
            half_angle,
        } => {
            let (apex, ahead) = (from_fight(apex), from_fight(direction) * range);
            let rim =
                |share: f32| apex + Vec2::from_angle(share * half_angle.to_radians()).rotate(ahead);
            for slice in -8..8 {
                let share = slice as f32 / 8.0;
                draw_triangle(apex, rim(share), rim(share + 0.125), color);
            }
        }
        _ => {}
    }
}

fn fighter(game: &Game, entity: Entity, sprite: &Sprite, tags: &Tags) {
    let view = game.view();
    let (Some(pose), Some(radius)) = (view.pose(entity), view.radius(entity)) else {
        return;
    };
    let (at, facing) = (from_fight(pose.position), from_fight(pose.facing));
    let color = if !view.is_alive(entity) {
        DARKGRAY
    } else if sprite.flash > 0.0 {
        WHITE
    } else if tags.has(game.ids.invulnerable) {
        sprite.color.with_alpha(0.4)
    } else {
        sprite.color
    };
    if tags.has(game.ids.enraged) {
        ring(at, radius + 0.1, 0.1, RED);
    }
    disc(at, radius, color);
    let (ahead, side) = (facing * radius, facing.perp() * radius * 0.4);
    draw_triangle(
        at + ahead * 0.9,
        at + ahead * 0.2 + side,
        at + ahead * 0.2 - side,
        BACKDROP,
    );
}

fn cue(fading: &Fading, flourish: &Flourish) {
    let (at, progress, color) = (fading.at, fading.progress(), fading.faded());
    match flourish.look {
        Look::Slash => {
            let blade = |share: f32| {
                at + Vec2::from_angle(share).rotate(flourish.facing) * (1.2 + 0.5 * progress)
            };
            for piece in -6..6 {
                let share = piece as f32 / 6.0;
                line(
                    blade(share),
                    blade(share + 1.0 / 6.0),
                    0.22 * (1.1 - share.abs()),
                    color,
                );
            }
        }
        Look::Burst => {
            let radius = flourish.magnitude.max(0.6) * progress.sqrt();
            disc(at, radius, color.with_alpha(color.a * 0.3));
            ring(at, radius, 0.08, color);
            for spark in 0..14 {
                let way = Vec2::from_angle(spark as f32 / 14.0 * TAU) * radius;
                line(at + way * 1.1, at + way * 1.3, 0.06, color);
            }
        }
        Look::Ripples => {
            for ripple in 1..=3 {
                ring(at, 0.8 + 1.5 * progress * ripple as f32, 0.08, color);
            }
        }
    }
}

fn disc(at: Vec2, radius: f32, color: Color) {
    draw_poly(at.x, at.y, SIDES, radius, 0.0, color);
}

fn ring(at: Vec2, radius: f32, thickness: f32, color: Color) {
    draw_poly_lines(at.x, at.y, SIDES, radius, 0.0, thickness, color);
}

fn line(from: Vec2, to: Vec2, thickness: f32, color: Color) {
    draw_line(from.x, from.y, to.x, to.y, thickness, color);
}
