//! The keep: a hall, a throne room over it, and a stairwell to their east. Z is up, in metres.

use hecs_gas::Vec3;
use hecs_gas::level::Level;

use crate::Result;

/// From one floor to the next.
pub const STOREY: f32 = 6.0;
pub const SLAB: f32 = 0.4;
pub const RAMP: [Vec3; 2] = [Vec3::new(20.25, -6.0, 0.0), Vec3::new(20.25, 7.0, STOREY)];
pub const RAMP_WIDTH: f32 = 7.5;

/// A rectangle on the plan: west, south, east, north.
pub type Plot = [f32; 4];

pub struct Storey {
    pub height: f32,
    pub floors: &'static [Plot],
    pub walls: &'static [Plot],
}

/// Both storeys have these.
pub const OUTER_WALLS: [Plot; 4] = [
    [-16.5, -12.5, 24.5, -12.0],
    [-16.5, 12.0, 24.5, 12.5],
    [-16.5, -12.0, -16.0, 12.0],
    [24.0, -12.0, 24.5, 12.0],
];

pub const STOREYS: [Storey; 2] = [
    Storey {
        height: 0.0,
        floors: &[[-16.0, -12.0, 16.0, 12.0], [16.0, -12.0, 24.0, -6.0]],
        walls: &[
            // The door stands between the first two.
            [15.5, -12.0, 16.5, -11.3],
            [15.5, -6.7, 16.5, 12.0],
            [-8.0, -5.0, -6.6, -3.6],
            [-8.0, 3.6, -6.6, 5.0],
            [6.6, -5.0, 8.0, -3.6],
            [6.6, 3.6, 8.0, 5.0],
        ],
    },
    Storey {
        height: STOREY,
        floors: &[[-16.0, -12.0, 16.0, 12.0], [16.0, 7.0, 24.0, 12.0]],
        walls: &[
            [15.5, -12.0, 16.5, 7.0],
            [-4.0, -6.0, -2.6, -4.6],
            [-4.0, 4.6, -2.6, 6.0],
        ],
    },
];

/// The center and the size of a block that stands on a plot.
pub fn block([west, south, east, north]: Plot, bottom: f32, height: f32) -> (Vec3, Vec3) {
    let low = Vec3::new(west, south, bottom);
    let high = Vec3::new(east, north, bottom + height);
    (low.midpoint(high), high - low)
}

/// Where the hero in a seat begins.
pub fn entrance(seat: usize) -> Vec3 {
    Vec3::new(-4.0, 1.5 * seat as f32 - 2.25, 0.9)
}

pub fn build() -> Result<Level> {
    let mut level = Level::builder()
        .agent(0.45, 1.8)
        .agent(0.9, 3.0)
        .ramp(RAMP[0], RAMP[1], RAMP_WIDTH);
    for storey in &STOREYS {
        let floors = storey
            .floors
            .iter()
            .map(|&plot| block(plot, storey.height - SLAB, SLAB));
        let walls = storey.walls.iter().chain(&OUTER_WALLS);
        for (center, size) in floors.chain(walls.map(|&plot| block(plot, storey.height, STOREY))) {
            level = level.block(center, size);
        }
    }
    Ok(level.build()?)
}
