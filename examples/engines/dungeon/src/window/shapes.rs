//! The plain shapes that everything in 3D is made of.

use macroquad::prelude::*;

/// macroquad has its own version of glam.
pub fn point(point: hecs_gas::Vec3) -> Vec3 {
    point.to_array().into()
}

pub fn shade(color: Color, light: f32) -> Color {
    let lit = |channel: f32| (channel * light).min(1.0);
    Color::new(lit(color.r), lit(color.g), lit(color.b), color.a)
}

/// A box with a lit top and darker sides.
pub fn solid(center: Vec3, size: Vec3, facing: Vec3, color: Color) {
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

pub fn ring(center: Vec3, radius: f32, color: Color) {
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
