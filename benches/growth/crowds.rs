//! Cases about walkers who are in each other's way.

use hecs_gas::Vec3;

use super::{Timing, fight, timed};

const CONTENT: &str = r#"(actors: { "man": (radius: 0.4, height: 1.8, speed: 4) })"#;

/// The first `steps` of walks to a far point, from the places that `start` gives.
fn walkers(count: usize, steps: usize, start: impl Fn(usize) -> Vec3) -> Timing {
    let mut sim = fight(CONTENT);
    let spawn = |index| sim.spawn("man", start(index)).unwrap();
    let walkers: Vec<_> = (0..count).map(spawn).collect();
    for &walker in &walkers {
        sim.edit().move_to(walker, [200.0, 0.0, 0.0], 1.0).unwrap();
    }
    let timing = timed(&mut sim, |sim| (0..steps).for_each(|_| sim.step()));
    let view = sim.view();
    let has_moved = |&(index, &walker): &_| view.pose(walker).unwrap().position != start(index);
    assert!(walkers.iter().enumerate().filter(has_moved).count() > count / 2);
    timing
}

pub fn leaving_one_point(count: usize) -> Timing {
    walkers(count, 10, |_| Vec3::ZERO)
}

pub fn spreading_from_one_point(count: usize) -> Timing {
    walkers(count, 300, |_| Vec3::ZERO)
}

/// A square block, each touching the next.
pub fn packed_block(count: usize) -> Timing {
    let side = count.isqrt();
    let place = |index| Vec3::new((index / side) as f32, (index % side) as f32, 0.0) * 0.8;
    walkers(count, 60, place)
}
