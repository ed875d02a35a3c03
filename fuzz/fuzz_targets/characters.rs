//! Any JSON as a character: it is refused and changes nothing, or arrives, plays on and can leave again.
#![no_main]

mod screens;

use std::sync::LazyLock;

use hecs_gas::arena::Arena;
use hecs_gas::persist::ExportedActor;
use hecs_gas::{Content, Pose, Registry, Simulation, Time};

static CONTENT: LazyLock<Content> = LazyLock::new(|| {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/samples/v2/siege");
    Content::load(folder, &Registry::new()).unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(record) = serde_json::from_slice::<ExportedActor>(bytes) else {
        return;
    };
    let mut sim = Simulation::new(CONTENT.clone(), Arena::default());
    let before = sim.checksum();
    let (world, scene) = (&mut sim.world, &mut sim.scene);
    let pose = Pose::default();
    let Ok(imported) = sim.combat.import_readable(world, scene, &record, pose) else {
        let is_unchanged = sim.checksum() == before && sim.world.is_empty();
        return assert!(is_unchanged, "a refused record changed the fight");
    };
    for millis in [16, 300, 1500] {
        screens::draw(&sim.view(), &CONTENT);
        sim.step_by(Time::from_millis(millis));
    }

    let saved = sim.save();
    let mut next = Simulation::new(CONTENT.clone(), Arena::default());
    next.load(&saved).expect("a fight's own save loads");
    let (world, scene) = (&mut sim.world, &mut sim.scene);
    if let Ok(record) = sim.combat.export_readable(world, scene, imported.entity) {
        let (world, scene) = (&mut next.world, &mut next.scene);
        let again = next.combat.import_readable(world, scene, &record, pose);
        again.expect("a fight's own export is accepted");
    }
});
