//! Levels that the tests and the benchmark share.

use hecs_gas::Vec3;
use hecs_gas::glam::Vec2;
use hecs_gas::level::{Level, LevelBuilder};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

/// From one floor of the tower to the next.
pub const STOREY: f32 = 3.0;

pub struct Dice(Pcg32);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Pcg32::seed_from_u64(seed))
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.below(1 << 24) as f32 / (1 << 24) as f32
    }

    pub fn place(&mut self, extent: f32) -> Vec2 {
        Vec2::new(self.between(-extent, extent), self.between(-extent, extent))
    }
}

/// A square slab whose top is at height 0.
pub fn ground(side: f32) -> LevelBuilder {
    Level::builder().block([0.0, 0.0, -0.5], [side, side, 1.0])
}

/// Floors 20 square, over one another. A ramp and a stair take turns on the north and south sides.
pub fn tower(storeys: usize) -> LevelBuilder {
    let mut level = ground(26.0);
    for storey in 1..storeys {
        let top = storey as f32 * STOREY;
        let side = if storey % 2 == 0 { 1.0 } else { -1.0 };
        level = level.block([0.0, 0.0, top - 0.1], [20.0, 20.0, 0.2]);
        for (x, height) in [(-6.5, top - STOREY), (6.5, top)] {
            level = level.block([x, side * 11.5, height - 0.1], [4.0, 3.0, 0.2]);
        }
        if storey % 2 == 0 {
            level = level.ramp([-4.5, 11.5, top - STOREY], [4.5, 11.5, top], 3.0);
            continue;
        }
        for stair in 0..18 {
            let x = -4.25 + 0.5 * stair as f32;
            let tread = top - STOREY + (stair + 1) as f32 * STOREY / 18.0;
            level = level.block([x, -11.5, tread - 0.1], [0.5, 3.0, 0.2]);
        }
    }
    level
}

/// The centers and radii of trees, 4 apart on average, with a way between any two. Also the side
/// of the square that holds them.
pub fn wood(count: usize) -> (Vec<(Vec2, f32)>, f32) {
    let mut dice = Dice::new(7);
    let row = (count as f32).sqrt().ceil() as usize;
    let tree = |index: usize| {
        let cell = Vec2::new((index % row) as f32, (index / row) as f32) - (row - 1) as f32 / 2.0;
        (cell * 4.0 + dice.place(0.7), dice.between(0.2, 0.6))
    };
    ((0..count).map(tree).collect(), row as f32 * 4.0 + 4.0)
}

/// The trees of [`wood`] as eight-sided trunks.
pub fn wood_level(count: usize) -> LevelBuilder {
    let (trees, side) = wood(count);
    let trunks = trees.into_iter().flat_map(|(center, radius)| {
        (0..8).flat_map(move |face| {
            let spoke = |face: i32| Vec2::from_angle(face as f32 * std::f32::consts::FRAC_PI_4);
            let [a, b] =
                [face, (face + 1) % 8].map(|face| (center + spoke(face) * radius).extend(0.0));
            let up = Vec3::Z * 4.0;
            [[a, b, b + up], [a, b + up, a + up]]
        })
    });
    ground(side).triangles(trunks)
}

/// The centers of a level's polygons, grouped by whether a walker can get from one to another.
///
/// It is worked out from the polygons' corners alone, apart from the search for paths.
pub fn islands(level: &Level, agent: hecs_gas::Agent) -> Vec<Vec<Vec3>> {
    let mut quads: Vec<[Vec3; 4]> = level.walkable(agent).collect();
    quads.sort_by(|a, b| a[0].x.total_cmp(&b[0].x));
    let height_at = |quad: &[Vec3; 4], place: Vec2| {
        let part = (place - quad[0].truncate()) / (quad[2] - quad[0]).truncate();
        quad[0].z + (quad[1].z - quad[0].z) * part.x + (quad[3].z - quad[0].z) * part.y
    };
    let mut neighbours = vec![Vec::new(); quads.len()];
    for (first, a) in quads.iter().enumerate() {
        let later = quads.iter().enumerate().skip(first + 1);
        for (second, b) in later.take_while(|(_, b)| b[0].x <= a[2].x) {
            let (min, max) = (a[0].max(b[0]).truncate(), a[2].min(b[2]).truncate());
            let step = height_at(a, min.midpoint(max)) - height_at(b, min.midpoint(max));
            if min.cmple(max).all() && min != max && step.abs() < agent.height / 2.0 {
                neighbours[first].push(second);
                neighbours[second].push(first);
            }
        }
    }
    let mut is_seen = vec![false; quads.len()];
    let mut islands = Vec::new();
    for first in 0..quads.len() {
        let (mut island, mut pending) = (Vec::new(), vec![first]);
        while let Some(next) = pending.pop() {
            if !std::mem::replace(&mut is_seen[next], true) {
                island.push(quads[next][0].midpoint(quads[next][2]) + Vec3::Z * agent.height / 2.0);
                pending.extend(&neighbours[next]);
            }
        }
        islands.push(island);
    }
    islands.retain(|island| !island.is_empty());
    islands.sort_by_key(|island| std::cmp::Reverse(island.len()));
    islands
}
