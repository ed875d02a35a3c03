//! Damaged saves, exported actors and replays: each is refused and changes nothing, or loads and plays on.
//!
//! The input is a list of edits to a real file, so it needs no seeds that a new format would spoil.
//! The length and the integrity check are then repaired, so that the inside is reached.
#![no_main]

#[allow(dead_code, reason = "a fuzzer does its own shrinking")]
#[path = "../../tests/testkit/generator.rs"]
mod generator;

use std::sync::LazyLock;

use hecs_gas::arena::Arena;
use hecs_gas::persist::{Recorder, Replay};
use hecs_gas::{Content, Pose, Registry, Simulation, Time};

const HEADER: usize = 20;
const CHECK: usize = 8;

struct Sample {
    content: Content,
    /// A save, an exported actor and a replay.
    files: [Vec<u8>; 3],
}

static SAMPLES: LazyLock<Vec<Sample>> = LazyLock::new(|| {
    let random = (0..7).map(|seed| Content::from_ron(&generator::generate(seed).to_ron()).unwrap());
    let present = random.chain([Content::starter()]).map(sample);
    present.chain([version_1()]).chain(sieges()).collect()
});

fn version_1() -> Sample {
    let files: [&[u8]; 3] = [
        include_bytes!("../../tests/samples/v1/corpus/starter_duel.save"),
        include_bytes!("../../tests/samples/v1/corpus/starter_hero.actor"),
        include_bytes!("../../tests/samples/v1/corpus/starter_duel.replay"),
    ];
    Sample {
        content: Content::starter(),
        files: files.map(<[u8]>::to_vec),
    }
}

/// These hold leaps, attachments, tallies and time scales, which a random fight seldom does.
fn sieges() -> [Sample; 4] {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/samples/v2");
    let content = Content::load(format!("{folder}/siege"), &Registry::new()).unwrap();
    let read = |name| std::fs::read(format!("{folder}/corpus/{name}")).unwrap();
    let pairs = [
        ("siege_moves.save", "siege_rider.actor"),
        ("siege_ties.save", "siege_hound.actor"),
        ("siege_spells.save", "siege_student.actor"),
        ("siege_rarities.save", "siege_student.actor"),
    ];
    pairs.map(|(save, actor)| Sample {
        content: content.clone(),
        files: [save, actor, "siege.replay"].map(read),
    })
}

/// Some actors, with every ability running and every effect on that will take.
fn busy_fight(content: &Content) -> Simulation<Arena> {
    let mut sim = Simulation::new(content.clone(), Arena::default());
    let templates = content.ids().filter(|&it| content.is_actor(it)).take(4);
    let spawn = |(x, template)| {
        sim.spawn(content.name(template), [f32::from(x), 0.0, 0.0])
            .ok()
    };
    let actors: Vec<_> = (0u8..).zip(templates).filter_map(spawn).collect();
    let mut edit = sim.edit();
    for (&actor, effect) in actors.iter().cycle().zip(content.ids().take(12)) {
        _ = edit.apply(actor, effect);
    }
    for (&actor, ability) in actors
        .iter()
        .cycle()
        .zip(content.ids::<hecs_gas::AbilityId>().take(12))
    {
        _ = edit.grant(actor, ability);
        _ = edit.activate_on(actor, ability, actors[0]);
    }
    drop(edit);
    sim
}

fn sample(content: Content) -> Sample {
    let mut sim = busy_fight(&content);
    let actor = sim.view().entities()[0];
    let Simulation {
        combat,
        world,
        scene,
        ..
    } = &mut sim;
    let mut recorder = Recorder::new(combat, world, scene, 0, "fuzz");
    for input in (0..8).filter_map(|step| content.ids().nth(step % 2)) {
        combat.press(actor, input);
        combat.steer(actor, [1.0, 0.0, 0.0]);
        recorder.step(combat, world, scene);
    }
    let replay = recorder.replay(combat, world, scene).to_bytes();
    let exported = combat
        .export(world, scene, actor)
        .unwrap_or_else(|_| replay.clone());
    Sample {
        files: [sim.save(), exported, replay],
        content,
    }
}

fn damaged(file: &[u8], edits: &[u8]) -> Vec<u8> {
    let mut bytes = file[..file.len() - CHECK].to_vec();
    for &[low, high, how, value] in edits.as_chunks().0 {
        let Some(at) =
            usize::from(u16::from_le_bytes([low, high])).checked_rem(bytes.len() - HEADER)
        else {
            break;
        };
        let at = HEADER + at;
        match how % 8 {
            0 => bytes.insert(at, value),
            1 => _ = bytes.remove(at),
            // Makes a number of any size out of a small one.
            2 => _ = bytes.splice(at..at, std::iter::repeat_n(0xFF, usize::from(value % 10))),
            3 => bytes[at] = bytes[at].wrapping_add(1),
            4 => bytes[at] = bytes[at].wrapping_sub(1),
            _ => bytes[at] = value,
        }
    }
    let length = (bytes.len() - HEADER) as u64;
    bytes[HEADER - 8..HEADER].copy_from_slice(&length.to_le_bytes());
    let fnv = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
    bytes.extend(bytes.iter().fold(0xCBF2_9CE4_8422_2325, fnv).to_le_bytes());
    bytes
}

fn play_on(sim: &mut Simulation<Arena>) {
    for millis in [16, 300, 1500] {
        for actor in sim.view().entities() {
            let view = sim.view();
            _ = (
                view.effects(actor).count(),
                view.activations(actor).count(),
                view.montage(actor),
                view.reticle(actor),
            );
            sim.content()
                .ids()
                .take(2)
                .for_each(|input| sim.combat.press(actor, input));
        }
        sim.step_by(Time::from_millis(millis));
    }
    _ = sim.save();
    for entity in sim.view().entities() {
        _ = sim.edit().despawn(entity);
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [which, kind, edits @ ..] = bytes else {
        return;
    };
    let Sample { content, files } = &SAMPLES[usize::from(*which) % SAMPLES.len()];
    let kind = [0, 0, 0, 0, 0, 0, 1, 2][usize::from(kind % 8)];
    let file = damaged(&files[kind], edits);
    assert!(
        edits.len() >= 4 || file == files[kind],
        "the repair no longer fits the format"
    );

    if kind == 2 {
        let Ok(replay) = Replay::from_bytes(&file) else {
            return;
        };
        let Simulation {
            mut combat,
            mut world,
            mut scene,
            ..
        } = busy_fight(content);
        if let Ok(mut playback) = replay.play(&combat, &world, &scene) {
            _ = (0..32).all(|_| {
                playback
                    .step(&mut combat, &mut world, &mut scene)
                    .unwrap_or(false)
            });
        }
        return;
    }
    let mut sim = Simulation::new(content.clone(), Arena::default());
    let before = sim.checksum();
    let is_loaded = match kind {
        0 => sim.load(&file).is_ok(),
        _ => sim
            .combat
            .import(&mut sim.world, &mut sim.scene, &file, Pose::default())
            .is_ok(),
    };
    if is_loaded {
        play_on(&mut sim);
    } else {
        assert!(
            sim.checksum() == before && sim.world.is_empty(),
            "a refused file changed the fight"
        );
    }
});
