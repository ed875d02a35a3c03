//! The keep and whatever is in it, in 3D.

use hecs_gas::hecs::Entity;
use hecs_gas::{CuePhase, Event, EventKind, Figure, HitKind};
use macroquad::prelude::*;

use super::widgets::color;
use crate::level::{self, OUTER_WALLS, RAMP, RAMP_WIDTH, SLAB, STOREY, STOREYS};
use crate::player::{Player, Sight};

/// In seconds.
const RING_LIFE: f64 = 0.35;
pub const NUMBER_LIFE: f64 = 0.8;
const NOTICE_LIFE: f64 = 4.0;
/// Walls are drawn low, so that they hide nobody.
const WALL_HEIGHT: f32 = 1.3;

/// Something that is shown for a moment. `born` is on the window's clock.
pub struct Flash<T> {
    pub what: T,
    pub at: Vec3,
    pub color: Color,
    pub born: f64,
}

#[derive(Default)]
pub struct Flashes {
    rings: Vec<Flash<f32>>,
    pub numbers: Vec<Flash<f64>>,
    pub notices: Vec<Flash<String>>,
}

impl Flashes {
    pub fn note(&mut self, sight: &Sight, events: &[Event]) {
        let born = get_time();
        self.rings.retain(|it| born - it.born < RING_LIFE);
        self.numbers.retain(|it| born - it.born < NUMBER_LIFE);
        self.notices.retain(|it| born - it.born < NOTICE_LIFE);
        for event in events {
            let is_on_me = event.actor == Some(sight.me);
            let on_actor = event
                .actor
                .and_then(|it| sight.view.pose(it))
                .map(|pose| pose.position);
            match &event.kind {
                &EventKind::Cue {
                    tag,
                    phase,
                    magnitude,
                    position,
                    ..
                } if phase != CuePhase::Removed => {
                    let Some(at) = position.or(on_actor).map(point) else {
                        continue;
                    };
                    let meta = sight.book.meta(tag);
                    let color = color(meta.color);
                    self.rings.push(Flash {
                        what: magnitude as f32,
                        at,
                        color,
                        born,
                    });
                    if let Some(what) = meta.label.filter(|_| is_on_me) {
                        self.notices.push(Flash {
                            what,
                            at,
                            color,
                            born,
                        });
                    }
                }
                EventKind::Hit(hit)
                    if hit.dealt >= 1.0 && (is_on_me || hit.attacker == Some(sight.me)) =>
                {
                    let color = match hit.kind {
                        HitKind::Heal => GREEN,
                        _ if is_on_me => RED,
                        _ if hit.tags().contains(&sight.book.crit) => GOLD,
                        _ => WHITE,
                    };
                    self.numbers.extend(on_actor.map(|at| Flash {
                        what: hit.dealt,
                        at: point(at),
                        color,
                        born,
                    }));
                }
                _ => {}
            }
        }
    }
}

/// macroquad has its own version of glam.
pub fn point(point: hecs_gas::Vec3) -> Vec3 {
    point.to_array().into()
}

pub fn camera(player: &Player, sight: &Sight) -> Camera3D {
    let pose = player
        .client
        .drawing_pose(&player.world, &player.level, sight.me);
    let target = point(pose.map_or(sight.here, |pose| pose.position));
    Camera3D {
        position: target + vec3(0.0, -13.0, 19.0),
        target,
        up: Vec3::Z,
        fovy: 45f32.to_radians(),
        ..Default::default()
    }
}

/// Whether a height is on the storey that is drawn. A leap stays below the change.
pub fn is_shown(sight: &Sight, at: Vec3) -> bool {
    let is_upstairs = |height: f32| height > STOREY - 1.0;
    let is_in_stairwell = at.x > RAMP[0].x - RAMP_WIDTH / 2.0;
    is_in_stairwell || is_upstairs(at.z) == is_upstairs(sight.here.z)
}

pub fn draw(player: &Player, sight: &Sight, camera: &Camera3D, flashes: &Flashes) {
    set_camera(camera);
    keep(sight);
    for &entity in sight.party.iter().chain(&sight.foes).chain(&sight.things) {
        if let Some(pose) = player
            .client
            .drawing_pose(&player.world, &player.level, entity)
            && is_shown(sight, point(pose.position))
        {
            figure(sight, entity, point(pose.position), point(pose.facing));
        }
    }
    for flash in flashes.rings.iter().filter(|it| is_shown(sight, it.at)) {
        let grown = 0.5 + 0.5 * ((get_time() - flash.born) / RING_LIFE) as f32;
        ring(flash.at, flash.what * grown, flash.color);
    }
    set_default_camera();
}

fn keep(sight: &Sight) {
    let (stone, paving) = (
        Color::from_rgba(120, 116, 135, 255),
        Color::from_rgba(58, 56, 70, 255),
    );
    for storey in STOREYS
        .iter()
        .filter(|it| is_shown(sight, Vec3::Z * it.height))
    {
        let floors = storey
            .floors
            .iter()
            .map(|&it| (level::block(it, storey.height - SLAB, SLAB), paving));
        let walls = storey
            .walls
            .iter()
            .chain(&OUTER_WALLS)
            .map(|&it| (level::block(it, storey.height, WALL_HEIGHT), stone));
        for ((center, size), color) in floors.chain(walls) {
            solid(point(center), point(size), Vec3::X, color);
        }
        let z = storey.height + 0.02;
        for x in (-14..16).step_by(2).map(|x| x as f32) {
            draw_line_3d(vec3(x, -12.0, z), vec3(x, 12.0, z), shade(paving, 0.8));
        }
        for y in (-10..12).step_by(2).map(|y| y as f32) {
            draw_line_3d(vec3(-16.0, y, z), vec3(16.0, y, z), shade(paving, 0.8));
        }
    }
    // The ramp is drawn as stairs.
    const STAIRS: u8 = 26;
    let rise = point(RAMP[1] - RAMP[0]) / f32::from(STAIRS);
    for stair in 0..STAIRS {
        let center = point(RAMP[0]) + rise * (f32::from(stair) + 0.5) - Vec3::Z * rise.z / 2.0;
        solid(
            center,
            vec3(RAMP_WIDTH, rise.y, rise.z),
            Vec3::X,
            shade(stone, 0.7),
        );
    }
}

fn figure(sight: &Sight, entity: Entity, at: Vec3, facing: Vec3) {
    let Some(template) = sight.view.template(entity) else {
        return;
    };
    let meta = sight.book.meta(template);
    let color = color(meta.color);
    let radius = sight.view.radius(entity).unwrap_or_default();
    let feet = sight
        .view
        .scene()
        .floor_under(sight.view.world(), at.to_array().into(), STOREY)
        .map_or(at, point);
    if let Some(size) = meta.size.map(Vec3::from) {
        solid(feet + Vec3::Z * size.z / 2.0, size, facing, color);
    } else if let Some(Figure::Sphere { radius, .. }) = sight.view.area(entity) {
        ring(feet + Vec3::Z * 0.06, radius, color);
    } else if !sight.book.content.is_actor(template) {
        solid(at, Vec3::splat(0.4), facing, color);
    } else if sight.is_downed(entity) {
        solid(
            feet + Vec3::Z * 0.2,
            vec3(1.7, 0.7, 0.4),
            facing,
            shade(color, 0.6),
        );
    } else {
        let (body, head) = (vec3(1.3, 1.9, 2.6) * radius, Vec3::splat(1.1 * radius));
        solid(at - Vec3::Z * 0.6 * radius, body, facing, color);
        solid(
            at + (Vec3::Z * 1.3 + facing * 0.3) * radius,
            head,
            facing,
            shade(color, 1.15),
        );
    }
    if entity == sight.me {
        ring(feet + Vec3::Z * 0.05, 0.8, WHITE);
    }
}

fn shade(color: Color, light: f32) -> Color {
    let lit = |channel: f32| (channel * light).min(1.0);
    Color::new(lit(color.r), lit(color.g), lit(color.b), color.a)
}

/// A box with a lit top and darker sides.
fn solid(center: Vec3, size: Vec3, facing: Vec3, color: Color) {
    let ahead = facing.truncate().try_normalize().unwrap_or(Vec2::X);
    let (x, y, z) = (
        ahead.extend(0.0) * size.x,
        ahead.perp().extend(0.0) * size.y,
        Vec3::Z * size.z,
    );
    let low = center - (x + y + z) / 2.0;
    for (corner, along, across, light) in [
        (low + z, x, y, 1.0),
        (low, x, z, 0.7),
        (low + y, x, z, 0.7),
        (low, y, z, 0.55),
        (low + x, y, z, 0.55),
    ] {
        draw_affine_parallelogram(corner, along, across, None, shade(color, light));
    }
}

fn ring(center: Vec3, radius: f32, color: Color) {
    const SIDES: u8 = 32;
    let spoke = |side: u8| {
        Vec2::from_angle(f32::from(side) * std::f32::consts::TAU / f32::from(SIDES)).extend(0.0)
    };
    for side in 0..SIDES {
        let (from, to) = (spoke(side), spoke(side + 1));
        draw_affine_parallelogram(
            center + from * radius,
            (to - from) * radius,
            from * -0.12,
            None,
            color,
        );
    }
}
