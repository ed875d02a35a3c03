//! A fight is the same whether Rust or a scenario sets its stage.

use hecs_gas::glam::Vec3;
use hecs_gas::scenario::Scenario;
use hecs_gas::{Registry, Up};

use crate::common::Fight;
use crate::duel::DUEL;

#[test]
fn the_example_and_its_scenario_agree_at_every_step() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/abilities/duel.scenario.ron");
    let scenario = Scenario::load(path, &Registry::new()).unwrap().with_seed(3);
    let mut fight = Fight::start(&DUEL, scenario.content().clone(), 3, true).unwrap();
    let mut playback = scenario.start_quiet();
    while playback.step() {
        let staged = playback.simulation().view();
        assert!(
            fight.sim.checksum() == staged.checksum(),
            "{:?}",
            fight.sim.view().first_difference(&staged)
        );
        fight.sim.step();
    }
    assert!(fight.winner().is_some());
}

#[test]
fn right_angles_lie_exactly_on_the_axes() {
    for (degrees, axis) in [
        (90.0, Vec3::Y),
        (180.0, Vec3::NEG_X),
        (-180.0, Vec3::NEG_X),
        (-90.0, Vec3::NEG_Y),
        (720.0, Vec3::X),
    ] {
        assert_eq!(Up::Z.direction(degrees), axis, "{degrees}");
    }
    assert_eq!(Up::Y.direction(180.0), Vec3::NEG_X);
}
