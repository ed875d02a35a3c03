//! How far from the origin movement stays true. `docs/limits.md` has these figures.

use hecs_gas::arena::Arena;
use hecs_gas::{Simulation, Time, Vec3};

use crate::support::content;

/// The most that ten seconds' walk at 60 Hz misses its end by, as a share of its length, over several headings.
fn walking_error(start: f32, speed: f32) -> f32 {
    let content = content(&format!(
        r#"(actors: {{"x": (radius: 0.4, height: 1.8, speed: {speed})}})"#
    ));
    let error_along = |heading: Vec3| {
        let mut sim = Simulation::new(content.clone(), Arena::default());
        let from = Vec3::new(start, start, 0.0);
        let walker = sim.spawn("x", from).unwrap();
        sim.combat.steer(walker, heading);
        while sim.combat.now() < Time::from_secs(10.0) {
            sim.step();
        }
        let walked = sim.view().pose(walker).unwrap().position - from;
        walked.distance(heading * speed * 10.0) / (speed * 10.0)
    };
    let headings = (0..16).map(|rise| Vec3::new(15.0, rise as f32, 0.0).normalize());
    headings.map(error_along).fold(0.0, f32::max)
}

#[test]
fn walking_is_true_within_the_range_that_the_manual_gives() {
    for (start, bounds) in [
        (100.0, [0.2, 0.1, 0.1]),
        (1_000.0, [1.2, 0.3, 0.1]),
        (4_000.0, [4.3, 0.8, 0.2]),
        (10_000.0, [18.0, 3.8, 0.6]),
        (100_000.0, [100.1, 33.0, 6.1]),
    ] {
        let percents = [0.2, 1.0, 5.0].map(|speed| 100.0 * walking_error(start, speed));
        println!("{start}: {percents:.2?}");
        let is_within = percents
            .iter()
            .zip(bounds)
            .all(|(&error, bound)| error <= bound);
        assert!(is_within, "at {start}: {percents:?}");
    }
}
