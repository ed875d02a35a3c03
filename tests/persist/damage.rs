//! Bytes that are cut short, damaged, newer or forged.

use hecs_gas::persist::{LoadError, Recorder, Replay};
use hecs_gas::*;
use rand::RngExt;
use rand_pcg::Pcg32;

use crate::support::*;

/// It has a little of everything running, and few names, so that most bytes of its save are state.
const BUSY: &str = r#"teams: { "us": () }, keys: { "mark": Actor },
    effects: {
        "rot": (duration: 9, period: 0.2, damage: 1, stacking: (limit: 3), modifiers: [Add("armor", "health / 10")], looping_cue: "C"),
        "ward": (duration: Infinite, vars: { "left": 50 }, grants: ["A"], abilities: ["gift"], interceptors: [(stage: Mitigate, rules: [Scale(0.5)])]),
    },
    montages: { "swing": (length: 1, notifies: [(at: 0.7, name: "hit")], windows: [(name: "open", from: 0.1, to: 0.8, tags: ["B"])]) },
    abilities: {
        "gift": (input: "jump", cooldown: 1, steps: [Dash(distance: 2, seconds: 1)]),
        "all": (input: "fire", cooldown: 0.5, steps: [
            Apply("rot", "self"), Spawn("bolt"), Spawn("pool"), Target(Radius(9)),
            Parallel([
                Montage(play: "swing", on: { "hit": [Damage(3)] }),
                ForEach("targets", [Wait(0.6)]),
                Repeat(3, [Scope(tags: ["A"], cues: ["C"], for: 0.4)]),
                Race([WaitFor("B"), WaitRelease(), Until("health < 50"), Wait(1)]),
            ]),
        ]),
    },
    projectiles: { "bolt": (speed: 3, gravity: 0.1, lifetime: 2, on_hit: Damage(1)) },
    zones: { "pool": (area: Radius(4), lifetime: 2, period: 0.3, on_period: Cue("C"), effects: ["ward"]) },
    trees: { "pace": Sequence([Wait(0.2), MoveTo("point(3, -3, 0)"), Wait(0.3)]) },
    actors: {
        "me": (team: "us", speed: 2, abilities: ["all"], effects: ["ward"]),
        "foe": (speed: 2, tree: "pace", senses: (sight: (radius: 9, half_angle: 180), teams: [Hostile, Neutral])),
    }"#;

fn busy() -> Solo {
    let mut f = Solo::new(BUSY);
    f.sim.spawn("foe", [0.0, 3.0, 0.0]).unwrap();
    for input in ["fire", "jump"] {
        f.sim.combat.press(f.me, f.id(input));
    }
    f.wait(0.3);
    assert_eq!(
        (f.census().runs, f.census().projectiles, f.census().zones),
        (2, 1, 1)
    );
    f
}

fn replay_of(f: &mut Solo) -> Vec<u8> {
    let fire = f.id("fire");
    let Simulation {
        combat,
        world,
        scene,
        ..
    } = &mut f.sim;
    let mut recorder = Recorder::new(combat, world, scene, 1, "busy");
    for _ in 0..3 {
        combat.release(f.me, fire);
        combat.aim(f.me, f.me);
        combat.set_input(f.me, InputState::default());
        recorder.step(combat, world, scene);
    }
    recorder.replay(combat, world, scene).to_bytes()
}

fn export(f: &Solo) -> Vec<u8> {
    f.sim
        .combat
        .export(&f.sim.world, &f.sim.scene, f.me)
        .unwrap()
}

fn import(sim: &mut Sim, bytes: &[u8]) -> Result<(), LoadError> {
    sim.combat
        .import(&mut sim.world, &mut sim.scene, bytes, Pose::default())
        .map(|_| ())
}

type Reader = fn(&mut Sim, &[u8]) -> Result<(), LoadError>;

fn each_kind() -> [(Vec<u8>, Reader); 3] {
    [
        (busy().sim.save(), |sim, bytes| sim.load(bytes).map(|_| ())),
        (export(&busy()), import),
        (replay_of(&mut busy()), |_, bytes| {
            Replay::from_bytes(bytes).map(|_| ())
        }),
    ]
}

#[test]
fn bytes_that_are_cut_short_or_damaged_are_refused_and_change_nothing() {
    for (bytes, read) in each_kind() {
        let (mut f, untouched) = (busy(), busy());
        for length in 0..bytes.len() {
            assert_eq!(
                read(&mut f.sim, &bytes[..length]),
                Err(LoadError::Truncated)
            );
        }
        for at in 0..bytes.len() {
            let mut damaged = bytes.clone();
            damaged[at] ^= 1 << (at % 8);
            match (at, read(&mut f.sim, &damaged)) {
                (0..8, Err(LoadError::WrongKind(_)))
                | (12..20, Err(LoadError::Truncated))
                | (8.., Err(LoadError::Corrupt)) => {}
                (_, result) => panic!("byte {at}: {result:?}"),
            }
        }
        assert_eq!(
            read(&mut f.sim, &[&bytes[..], b"\n"].concat()),
            Err(LoadError::Corrupt)
        );
        assert_eq!(f.sim.save(), untouched.sim.save());
        assert_eq!(read(&mut f.sim, &bytes), Ok(()));
    }
}

#[test]
fn a_newer_version_and_another_kind_of_file_are_named() {
    let (mut f, mut bytes) = (busy(), busy().sim.save());
    assert_eq!(
        Replay::from_bytes(&bytes).unwrap_err().to_string(),
        "this is not a replay"
    );
    bytes[8] = 3;
    reseal(&mut bytes);
    assert_eq!(
        f.sim.load(&bytes).unwrap_err().to_string(),
        "the data is in version 3 of the format, and this release reads up to version 2"
    );
}

/// Changes a few bytes, and makes the integrity check pass.
fn forge(bytes: &[u8], rng: &mut Pcg32) -> Vec<u8> {
    let mut forged = bytes.to_vec();
    for _ in 0..rng.random_range(1..3u32) {
        let byte = &mut forged[rng.random_range(20..bytes.len() as u32 - 8) as usize];
        // Keeping the top bit keeps the lengths of numbers, so more of these decode.
        *byte = match rng.random_range(0..4u32) {
            0 => byte.wrapping_add(1),
            1 => *byte & 0x80,
            2 => *byte | 0x7F,
            _ => *byte ^ 1 << rng.random_range(0..7u32),
        };
    }
    reseal(&mut forged);
    forged
}

#[test]
fn forged_bytes_are_refused_or_else_play_on_safely() {
    let tries = std::env::var("FORGERIES").map_or(1_000, |count| count.parse().unwrap());
    let (mut f, mut rng) = (busy(), Pcg32::new(5, 5));
    let (start, checksum) = (f.sim.snapshot(), f.sim.checksum());
    for (bytes, read) in &each_kind()[..2] {
        let mut accepted = 0;
        for _ in 0..tries {
            if read(&mut f.sim, &forge(bytes, &mut rng)).is_err() {
                assert_eq!(f.sim.checksum(), checksum);
                continue;
            }
            accepted += 1;
            for entity in f.sim.view().entities() {
                f.sim.combat.press(entity, f.id("fire"));
                _ = (
                    f.sim.view().montage(entity),
                    f.sim.view().activations(entity).count(),
                    f.sim.view().tree_path(entity).count(),
                );
            }
            f.sim.step();
            f.sim.step_by(Time::from_secs(1.5));
            for entity in f.sim.view().entities() {
                _ = f.sim.edit().despawn(entity);
            }
            f.sim.restore(&start).unwrap();
        }
        assert!(
            (tries / 20..tries * 9 / 10).contains(&accepted),
            "{accepted} of {tries} were accepted"
        );
    }
}

#[test]
fn a_forged_replay_is_refused_or_else_plays_safely() {
    let (bytes, mut f, mut rng) = (replay_of(&mut busy()), busy(), Pcg32::new(6, 6));
    let (start, mut played) = (f.sim.snapshot(), 0);
    for _ in 0..500 {
        let Simulation {
            combat,
            world,
            scene,
            ..
        } = &mut f.sim;
        if let Ok(Ok(mut playback)) =
            Replay::from_bytes(&forge(&bytes, &mut rng)).map(|it| it.play(combat, world, scene))
        {
            while playback.step(combat, world, scene) == Ok(true) {}
            played += 1;
        }
        f.sim.restore(&start).unwrap();
    }
    assert!(played > 50);
}
