use hecs_gas::arena::Arena;
use hecs_gas::level::{Level, LevelBuilder};
use hecs_gas::testkit::conformance::Suite;
use hecs_gas::{Up, Vec3};

fn builder(up: Up) -> LevelBuilder {
    Level::builder().up(up).agent(0.7, 1.8)
}

#[test]
fn a_level_keeps_the_rules_of_flat_ground_and_of_barriers() {
    let mut built: Vec<(Vec<_>, Level)> = Vec::new();
    let suite = Suite::new().with_barriers().tolerance(1e-3);
    let outcome = suite.check(|walls| {
        if let Some((_, level)) = built.iter().find(|(known, _)| known == walls) {
            return level.clone();
        }
        let ground = builder(Up::Y).block(Vec3::NEG_Y * 1.4, [40.0, 1.0, 40.0]);
        let level = walls.iter().fold(ground, |level, wall| {
            level.block(
                Up::Y.point(wall.center, 0.0),
                Up::Y.point(wall.size, wall.height),
            )
        });
        let level = level.build().unwrap();
        built.push((walls.to_vec(), level.clone()));
        level
    });
    outcome.unwrap();
}

#[test]
fn a_level_keeps_the_rules_of_height_with_either_axis_up() {
    for up in [Up::Y, Up::Z] {
        let mut built = None;
        let outcome = Suite::new().tolerance(2e-3).check_height(|slabs| {
            let triangles = slabs.iter().flat_map(|slab| slab.triangles(up));
            built
                .get_or_insert_with(|| builder(up).triangles(triangles).build().unwrap())
                .clone()
        });
        outcome.unwrap();
    }
}

#[test]
fn a_flat_arena_has_barriers_and_no_height() {
    let suite = Suite::new().with_barriers();
    let arena = || Arena::builder().size(40.0, 40.0);
    let outcome = suite.check(|walls| {
        let level = walls
            .iter()
            .fold(arena(), |level, wall| level.block(wall.center, wall.size));
        level.wall_height(5.0).build().unwrap()
    });
    outcome.unwrap();

    let failures = suite
        .check_height(|_| arena().build().unwrap())
        .unwrap_err();
    let mut rules: Vec<_> = failures.iter().map(|failure| failure.rule).collect();
    rules.dedup();
    assert!(rules.len() >= 6, "{failures}");
}
