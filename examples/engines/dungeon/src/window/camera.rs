//! The view from over the hero's shoulder, and the ways between it and the screen.

use macroquad::prelude::*;

use super::shapes::point;
use crate::level::{RAMP, RAMP_WIDTH, STOREY};
use crate::player::Player;
use crate::sight::Sight;

pub fn follow(player: &Player, sight: &Sight) -> Camera3D {
    let pose = (player.client).drawing_pose(&player.world, &player.level, sight.me);
    let target = point(pose.map_or(sight.here, |pose| pose.position));
    Camera3D {
        position: target + vec3(0.0, -13.0, 19.0),
        target,
        up: Vec3::Z,
        fovy: 45f32.to_radians(),
        ..Default::default()
    }
}

/// Whether a place is on the storey that is drawn. A leap stays below the change.
pub fn is_shown(sight: &Sight, at: Vec3) -> bool {
    let is_upstairs = |height: f32| height > STOREY - 1.0;
    let is_in_stairwell = at.x > RAMP[0].x - RAMP_WIDTH / 2.0;
    is_in_stairwell || is_upstairs(at.z) == is_upstairs(sight.here.z)
}

/// In pixels.
pub fn on_screen(camera: &Camera3D, at: Vec3) -> Vec2 {
    let flat = camera.matrix().project_point3(at);
    vec2(1.0 + flat.x, 1.0 - flat.y) * vec2(screen_width(), screen_height()) / 2.0
}

/// The point under the mouse, at a height.
pub fn under_mouse(camera: &Camera3D, height: f32) -> hecs_gas::Vec3 {
    let flat = mouse_position_local() * vec2(1.0, -1.0);
    let on_ray = camera.matrix().inverse().project_point3(flat.extend(0.9));
    let ray = on_ray - camera.position;
    let point = camera.position + ray * (height - camera.position.z) / ray.z;
    point.to_array().into()
}
