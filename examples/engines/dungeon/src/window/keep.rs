//! The floors, walls and stairs, in 3D.

use macroquad::prelude::*;

use super::camera;
use super::shapes::{point, shade, solid};
use crate::level::{self, OUTER_WALLS, RAMP, RAMP_WIDTH, SLAB, STOREYS, Storey};
use crate::sight::Sight;

const STONE: Color = Color::from_rgba(120, 116, 135, 255);
const PAVING: Color = Color::from_rgba(58, 56, 70, 255);
/// Walls are drawn low, so that they hide nobody.
const WALL_HEIGHT: f32 = 1.3;
const STAIRS: u8 = 26;

pub fn draw(sight: &Sight) {
    for storey in &STOREYS {
        if camera::is_shown(sight, Vec3::Z * storey.height) {
            draw_storey(storey);
        }
    }
    // The ramp is drawn as stairs.
    let rise = point(RAMP[1] - RAMP[0]) / f32::from(STAIRS);
    let size = vec3(RAMP_WIDTH, rise.y, rise.z);
    for stair in 0..STAIRS {
        let top = point(RAMP[0]) + rise * (f32::from(stair) + 0.5);
        solid(
            top - Vec3::Z * rise.z / 2.0,
            size,
            Vec3::X,
            shade(STONE, 0.7),
        );
    }
}

fn draw_storey(storey: &Storey) {
    for &floor in storey.floors {
        let (center, size) = level::block(floor, storey.height - SLAB, SLAB);
        solid(point(center), point(size), Vec3::X, PAVING);
    }
    for &wall in storey.walls.iter().chain(&OUTER_WALLS) {
        let (center, size) = level::block(wall, storey.height, WALL_HEIGHT);
        solid(point(center), point(size), Vec3::X, STONE);
    }
    // Joints between the flagstones, without which walking would not show.
    let (z, joint) = (storey.height + 0.02, shade(PAVING, 0.8));
    for x in (-14..16).step_by(2).map(|x| x as f32) {
        draw_line_3d(vec3(x, -12.0, z), vec3(x, 12.0, z), joint);
    }
    for y in (-10..12).step_by(2).map(|y| y as f32) {
        draw_line_3d(vec3(-16.0, y, z), vec3(16.0, y, z), joint);
    }
}
