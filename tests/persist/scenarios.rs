//! Every shipped scenario comes out the same however it is interrupted.

use std::fs;
use std::path::{Path, PathBuf};

use hecs_gas::Registry;
use hecs_gas::scenario::{Playback, Scenario};
use rand::RngExt;
use rand_pcg::Pcg32;

use crate::support::*;

pub fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let paths = paths.flat_map(|path| {
        if path.is_dir() {
            files(&path)
        } else {
            vec![path]
        }
    });
    let mut paths: Vec<PathBuf> = paths
        .filter(|path| path.to_string_lossy().ends_with(".scenario.ron"))
        .collect();
    paths.sort();
    paths
}

/// Plays each case straight through, and again with `interrupt` at about a dozen random steps.
fn each_case_survives(interrupt: impl Fn(&mut Playback, &mut Pcg32)) {
    let (files, mut rng) = (
        files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("abilities")),
        Pcg32::new(3, 3),
    );
    assert!(!files.is_empty());
    for file in files {
        for case in Scenario::load(&file, &Registry::new()).unwrap().cases() {
            let name = format!(
                "{} {}",
                file.display(),
                case.case_name().unwrap_or_default()
            );
            let (mut straight, mut other) = (case.start_quiet(), case.start_quiet());
            let gap =
                (case.length().as_secs() * f64::from(case.rate()) / 12.0).clamp(1.0, 100.0) as u32;
            while straight.step() {
                assert!(other.step());
                meddle(&mut other.simulation_mut().world, &mut rng);
                if rng.random_range(0..gap) == 0 {
                    interrupt(&mut other, &mut rng);
                    assert_same(straight.simulation(), other.simulation(), &name);
                }
            }
            assert_same(straight.simulation(), other.simulation(), &name);
            let (straight, other) = (straight.finish(), other.finish());
            assert_eq!(
                (other.checksum(), other.passed()),
                (straight.checksum(), straight.passed()),
                "{name}"
            );
        }
    }
}

#[test]
fn a_scenario_is_the_same_after_restoring_at_random_steps() {
    each_case_survives(|playback, rng| {
        let sim = playback.simulation_mut();
        let snapshot = sim.snapshot_with(&own_types());
        for _ in 0..rng.random_range(1..10u32) {
            meddle(&mut sim.world, rng);
            sim.step();
        }
        if let Some(&first) = sim.view().entities().first() {
            sim.edit().despawn(first).unwrap();
        }
        sim.restore(&snapshot).unwrap();
        assert_published(sim);
    });
}

#[test]
fn a_scenario_is_the_same_after_loading_into_a_fresh_world() {
    each_case_survives(|playback, rng| {
        let mut next = fresh(playback.simulation());
        (0..20).for_each(|_| meddle(&mut next.world, rng));
        assert_eq!(next.load(&playback.simulation().save()).unwrap().ended, []);
        assert_published(&next);
        playback.swap_simulation(next);
    });
}
