//! The quick test of many rays, against the full ray.

use hecs_gas::arena::{Arena, Obstacle};
use hecs_gas::{Channels, Scene, Vec3};

use crate::support::{Dice, Stage, at, seeds};

fn test_rays(stage: &Stage, from: Vec3, ends: &[Vec3], channels: Channels) -> Vec<Option<bool>> {
    let mut blocked = vec![None; ends.len()];
    stage
        .arena
        .test_rays(&stage.world, from, ends, channels, &mut blocked);
    blocked
}

#[test]
fn every_answer_agrees_with_the_ray_and_nearly_every_ray_gets_one() {
    let mut answers = Vec::new();
    for seed in seeds(12) {
        let mut dice = Dice::new(seed);
        // A few walls are gathered once, and many are searched ray by ray.
        let obstacles = [2, 6, 60][seed as usize % 3];
        let stage = Stage::new(dice.level(obstacles, 1.0).wall_height(1.5).floor(-1.0));
        for rays in 1..40 {
            let mut point = || dice.point(15.5) + Vec3::Z * dice.between(-1.05, 2.0);
            let from = point();
            let ends: Vec<Vec3> = (0..rays).map(|_| point()).collect();
            for (&end, answer) in ends
                .iter()
                .zip(test_rays(&stage, from, &ends, Channels::SIGHT))
            {
                let first = stage
                    .sweep_on(from, end, 0.0, Channels::SIGHT)
                    .first()
                    .copied();
                let is_right = match answer {
                    Some(true) => {
                        first.is_some_and(|hit| hit.distance <= 0.9901 * from.distance(end))
                    }
                    Some(false) => first.is_none(),
                    None => true,
                };
                assert!(
                    is_right,
                    "seed {seed}, {from} to {end}: {answer:?}, {first:?}"
                );
                answers.push(answer);
            }
        }
    }
    let share = |wanted| {
        let count = answers.iter().filter(|&&answer| answer == wanted).count();
        count as f64 / answers.len() as f64
    };
    assert!(share(Some(true)) > 0.2 && share(Some(false)) > 0.2 && share(None) < 0.05);
}

#[test]
fn what_it_cannot_be_sure_of_is_left_to_the_ray() {
    let mut stage = Stage::new(Arena::builder().obstacle(Obstacle::block([5.5, 0.0], [1.0, 4.0])));
    let ends = [at(4.0, 0.0), at(5.01, 0.0), at(9.0, 0.0)];
    let sight = |stage: &Stage, from, ends: &[Vec3]| test_rays(stage, from, ends, Channels::SIGHT);
    assert_eq!(
        sight(&stage, Vec3::ZERO, &ends),
        [Some(false), None, Some(true)]
    );
    assert_eq!(sight(&stage, at(5.5, 0.0), &[at(5.5, 0.0)]), [None]);
    assert_eq!(sight(&stage, Vec3::NAN, &ends), [None; 3]);
    assert_eq!(sight(&stage, Vec3::ZERO, &[Vec3::INFINITY]), [None]);

    let body = stage.spawn(at(2.0, 0.0));
    stage
        .arena
        .set_channels(&mut stage.world, body, Channels::SIGHT);
    assert_eq!(sight(&stage, Vec3::ZERO, &ends), [None; 3]);
}
