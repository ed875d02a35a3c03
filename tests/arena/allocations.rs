use hecs_gas::{Pose, Scene, Shape};

use crate::support::{Dice, EVERYTHING, Stage, at};

#[test]
fn nothing_but_a_detour_allocates() {
    let mut dice = Dice::new(3);
    let mut stage = Stage::new(dice.level(30, 1.0));
    let crowd: Vec<_> = (0..200).map(|_| stage.spawn(dice.point(14.0))).collect();
    let mut saved = stage.arena.clone();
    let (mut found, mut hits) = (Vec::with_capacity(1 << 16), Vec::with_capacity(1 << 16));
    let mut corners = Vec::with_capacity(1000);

    let allocations = allocation_counter::measure(|| {
        for &body in &crowd {
            let place = stage.teleport(body, dice.point(15.0));
            stage.walk(body, dice.point(5.0));
            let Stage { arena, world } = &stage;
            arena.overlap(
                world,
                Shape::Sphere { radius: 5.0 },
                Pose::at(place),
                EVERYTHING,
                &mut found,
            );
            arena.ray(world, place, dice.point(15.0), EVERYTHING, &mut hits);
            let start = stage.project(dice.point(15.0), 30.0).unwrap();
            if stage.clearance(start) > 1.0 {
                assert!(arena.find_path(world, start, start + at(0.3, 0.3), &mut corners));
            }
            saved.clone_from(arena);
        }
    });
    assert_eq!(allocations.count_total, 0);
    assert!(!found.is_empty() && !hits.is_empty() && !corners.is_empty());
}
