//! Writes the samples of the version that this release writes.

use hecs_gas::persist::{Recorder, write_atomically};
use hecs_gas::*;

use crate::fights::{self, Script};
use crate::{CURRENT, folder, siege};

/// The newest version that a release has written.
const LAST_RELEASED: u32 = 2;

fn write(name: &str, bytes: &[u8]) {
    let folder = folder(CURRENT);
    std::fs::create_dir_all(&folder).unwrap();
    write_atomically(folder.join(name), bytes).unwrap();
}

/// Writes one actor in both forms.
fn export<S: Scene>(name: &str, sim: &Simulation<S>, index: usize) {
    let actor = sim.view().entities()[index];
    let bytes = sim.combat.export(&sim.world, &sim.scene, actor).unwrap();
    write(&format!("{name}.actor"), &bytes);
    let record = sim.combat.export_readable(&sim.world, &sim.scene, actor);
    let json = serde_json::to_string_pretty(&record.unwrap()).unwrap() + "\n";
    write(&format!("{name}.json"), json.as_bytes());
}

fn record(label: &str, content: Content, steps: u32) -> Vec<u8> {
    let (mut sim, actors) = fights::set_up(label, Combat::builder(content).seed(5).build());
    let mut recorder = Recorder::new(&sim.combat, &sim.world, &sim.scene, 5, label);
    for step in 0..steps {
        match label {
            "siege" => siege::give_input(&mut sim, actors, step),
            _ => fights::give_input(&mut sim, actors, step),
        }
        recorder.step(&mut sim.combat, &mut sim.world, &mut sim.scene);
    }
    recorder
        .replay(&sim.combat, &sim.world, &sim.scene)
        .to_bytes()
}

#[test]
#[ignore = "it overwrites the samples"]
fn make_the_corpus() {
    assert_ne!(
        CURRENT, LAST_RELEASED,
        "released samples are never made again"
    );
    write("steps.save", &fights::steps().save());
    write("effects.save", &fights::effects().save());
    write("motion.save", &fights::motion().save());
    write("stalled.save", &fights::stalled().save());
    write("trees.save", &fights::trees().save());
    write("no_space.save", &fights::no_space().save());
    write("y_up.save", &fights::y_up().save());
    let duel = fights::starter(["hero.auto", "boss"], 400);
    write("starter_duel.save", &duel.save());
    let spawner = fights::starter(["spawner_player_auto", "spawner_director"], 1300);
    write("starter_spawner.save", &spawner.save());
    for (name, fight) in siege::IN_THE_FIELD {
        write(name, &fight().save());
    }
    write(crate::IN_A_LEVEL, &siege::heights().save());

    let mut effects = fights::effects();
    effects.wait(1);
    export("knight", &effects, 1);
    export("corpse", &effects, 2);
    export("imp", &effects, 5);
    export("siege_rider", &siege::ties(), 0);
    export("siege_student", &siege::spells(), 3);
    export("siege_hound", &siege::rarities(), 1);
    export("stung", &fights::stalled(), 5);
    export("hunter", &fights::trees(), 0);
    export("starter_hero", &duel, 0);

    write("inputs.replay", &record("inputs", fights::content(), 300));
    write(
        "starter_duel.replay",
        &record("duel", Content::starter(), 600),
    );
    write("siege.replay", &record("siege", siege::content(), 240));

    write(
        crate::handshake::FILE,
        crate::handshake::record().as_bytes(),
    );
}
