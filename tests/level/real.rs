//! Recast's sample levels. They are not in this repository: `HECS_GAS_LEVEL_DATA` names the folder
//! that has them.

use std::io::Write;
use std::path::PathBuf;

use hecs_gas::Vec3;
use hecs_gas::level::{Level, Model};

use crate::shapes::{Dice, islands};
use crate::support::{Stage, person};

fn file(name: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("HECS_GAS_LEVEL_DATA").filter(|it| !it.is_empty());
    if folder.is_none() {
        // Unlike `eprintln!`, this is not captured, so it is seen.
        _ = writeln!(
            std::io::stderr(),
            "skipped {name}: HECS_GAS_LEVEL_DATA is not set"
        );
    }
    Some(PathBuf::from(folder?).join(name))
}

fn stage(name: &str) -> Option<Stage> {
    Some(Stage::new(
        Level::builder().model(Model::open(file(name)?).unwrap()),
    ))
}

/// Returns the largest island.
fn walk_between_connected_pairs(stage: &mut Stage) -> Vec<Vec3> {
    let mut dice = Dice::new(1);
    let mut islands = islands(&stage.level, person());
    for island in islands.iter().take(4) {
        for _ in 0..12 {
            let [from, to] = [(); 2].map(|()| island[dice.below(island.len())]);
            stage.assert_walks(person(), from, to);
        }
    }
    islands.swap_remove(0)
}

#[test]
fn the_dungeon_is_walked_from_its_lowest_floor_to_its_highest() {
    let Some(mut stage) = stage("dungeon.obj") else {
        return;
    };
    let mut island = walk_between_connected_pairs(&mut stage);
    island.sort_by(|a, b| a.z.total_cmp(&b.z));
    let (lowest, highest) = (island[0], island[island.len() - 1]);
    assert!(highest.z - lowest.z > 8.0, "{lowest} and {highest}");
    stage.assert_walks(person(), lowest, highest);
}

#[test]
fn the_queries_of_the_test_level_have_paths() {
    let Some(mut stage) = stage("nav_test.obj") else {
        return;
    };
    walk_between_connected_pairs(&mut stage);
    let queries = std::fs::read_to_string(file("nav_mesh_test.txt").unwrap()).unwrap();
    let queries: Vec<&str> = queries
        .lines()
        .filter_map(|it| it.strip_prefix("pf"))
        .collect();
    assert_eq!(queries.len(), 21);
    for query in queries {
        let numbers: Vec<f32> = query
            .split_whitespace()
            .take(6)
            .map(|it| it.parse().unwrap())
            .collect();
        let [from, to] =
            [0, 3].map(|x| Vec3::new(numbers[x], -numbers[x + 2], numbers[x + 1] + 0.9));
        stage.assert_walks(person(), from, to);
    }
}
