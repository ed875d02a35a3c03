//! Actors, projectiles and zones, in 3D. Their sizes are asked of the `View`.

use hecs_gas::Figure;
use hecs_gas::hecs::Entity;
use macroquad::prelude::*;

use super::camera;
use super::shapes::{point, ring, shade, solid};
use super::widgets::color;
use crate::level::STOREY;
use crate::player::Player;
use crate::sight::Sight;

/// Marks on the ground are lifted by this much, so that they are not lost in it.
const LIFT: Vec3 = vec3(0.0, 0.0, 0.06);

pub fn draw(player: &Player, sight: &Sight) {
    let placed = |&entity: &Entity| {
        let pose = (player.client).drawing_pose(&player.world, &player.level, entity)?;
        let (at, facing) = (point(pose.position), point(pose.facing));
        camera::is_shown(sight, at).then_some((entity, at, facing))
    };
    let actors = sight
        .party
        .iter()
        .chain(&sight.foes)
        .chain(&sight.bystanders);
    for (actor, at, facing) in actors.filter_map(placed) {
        draw_actor(sight, actor, at, facing);
    }
    for (thing, at, facing) in sight.things.iter().filter_map(placed) {
        draw_thing(sight, thing, at, facing);
    }
    // A cue that lasts leaves a mark on the ground.
    for cue in sight.view.cues() {
        if let Some(at) = cue
            .position
            .map(point)
            .filter(|&at| camera::is_shown(sight, at))
        {
            let color = color(sight.book.meta(cue.tag).color);
            ring(floor_under(sight, at) + LIFT, 1.0, color);
        }
    }
}

fn draw_actor(sight: &Sight, actor: Entity, at: Vec3, facing: Vec3) {
    let view = &sight.view;
    let Some((radius, height)) = view.radius(actor).zip(view.height(actor)) else {
        return;
    };
    let mut states = view.tags(actor).into_iter().flat_map(|tags| tags.iter());
    let tint = states.find_map(|(tag, _)| sight.book.meta(tag).color);
    let color = color(tint.or(sight.meta(actor).color));
    let feet = at - Vec3::Z * height / 2.0;
    if actor == sight.me {
        ring(floor_under(sight, at) + LIFT, 0.8, WHITE);
    }
    if sight.is_downed(actor) || !view.is_alive(actor) {
        let lying = vec3(height, 1.9 * radius, radius);
        return solid(
            feet + Vec3::Z * lying.z / 2.0,
            lying,
            facing,
            shade(color, 0.6),
        );
    }
    let head = Vec3::splat(1.1 * radius);
    let body = vec3(1.3 * radius, 1.9 * radius, height - head.z);
    // In a montage it draws its head back, and then throws it forward.
    let progress = view
        .montage(actor)
        .map(|it| it.position.as_secs() / it.length.as_secs());
    let lean = progress.map_or(0.3, |progress| 1.6 * progress as f32 - 0.6) * radius;
    solid(feet + Vec3::Z * body.z / 2.0, body, facing, color);
    let neck = feet + Vec3::Z * body.z + facing * lean;
    solid(
        neck + Vec3::Z * head.z / 2.0,
        head,
        facing,
        shade(color, 1.15),
    );
}

fn draw_thing(sight: &Sight, thing: Entity, at: Vec3, facing: Vec3) {
    let (view, meta) = (&sight.view, sight.meta(thing));
    let color = color(meta.color);
    if let Some(size) = meta.size.map(Vec3::from) {
        let center = floor_under(sight, at) + Vec3::Z * size.z / 2.0;
        return solid(center, size, facing, color);
    }
    match view.barrier(thing).or_else(|| view.area(thing)) {
        Some(Figure::Box {
            center,
            direction,
            length,
            width,
            height,
        }) => {
            solid(
                point(center),
                vec3(length, width, height),
                point(direction),
                color,
            );
        }
        Some(Figure::Sphere { radius, .. }) => ring(floor_under(sight, at) + LIFT, radius, color),
        _ => {
            let width = 2.0 * view.radius(thing).unwrap_or_default();
            solid(at, Vec3::splat(width.max(0.3)), facing, color);
        }
    }
}

fn floor_under(sight: &Sight, at: Vec3) -> Vec3 {
    let (scene, world) = (sight.view.scene(), sight.view.world());
    let floor = scene.floor_under(world, at.to_array().into(), STOREY);
    floor.map_or(at, point)
}
