//! Recording input, and playing it again.

use hecs_gas::persist::{Recorder, Replay, ReplayError};
use hecs_gas::*;
use rand::RngExt;
use rand_pcg::Pcg32;

use crate::support::*;

const CAST: &[(&str, [f32; 2])] = &[("hero", [-1.0, 0.0]), ("boss", [1.0, 0.0])];

/// The duel, played with whole states of the controls and with single presses.
fn recorded() -> (Replay, Vec<EventKey>) {
    let (mut sim, mut rng) = (scene(CAST, 11), Pcg32::new(1, 1));
    let [hero, boss] = sim.view().entities()[..] else {
        unreachable!()
    };
    let inputs = ["attack", "dodge", "spell"].map(|it| sim.content().input(it).unwrap());
    let Simulation {
        combat,
        world,
        scene,
        ..
    } = &mut sim;
    let mut recorder = Recorder::new(combat, world, scene, 11, "duel");
    for _ in 0..400 {
        let (input, mut controls) = (
            inputs[rng.random_range(0..3u32) as usize],
            InputState::default(),
        );
        controls.held.set(input, true);
        controls.steer = Up::Z.direction(rng.random_range(0..360u32) as f32);
        match rng.random_range(0..20u32) {
            0 => combat.set_input(hero, controls),
            1 => combat.press(hero, input),
            2 => combat.release(hero, input),
            3 => combat.aim(hero, boss),
            4 => combat.confirm_aim(hero),
            _ => {}
        }
        recorder.step(combat, world, scene);
    }
    let replay = Replay::from_bytes(&recorder.replay(combat, world, scene).to_bytes()).unwrap();
    (replay, combat.drain_events().map(|it| it.key).collect())
}

fn play(
    replay: &Replay,
    sim: &mut Sim,
    mut between: impl FnMut(&mut Sim, u32),
) -> Result<(), ReplayError> {
    let mut playback = replay.play(&sim.combat, &sim.world, &sim.scene)?;
    while playback.step(&mut sim.combat, &mut sim.world, &mut sim.scene)? {
        between(sim, playback.position());
    }
    Ok(())
}

#[test]
fn a_replay_gives_the_same_events_and_checksum_in_another_world() {
    let (replay, events) = recorded();
    assert_eq!(
        (replay.label(), replay.seed(), replay.rate(), replay.steps()),
        ("duel", 11, 60, 400)
    );
    let mut sim = empty(Content::starter(), 0);
    sim.combat = replay.builder(Content::starter()).unwrap().build();
    sim.world.spawn((Scenery(1),));
    CAST.iter()
        .for_each(|&(name, [x, y])| _ = sim.spawn(name, [x, y, 0.0]));
    let mut rng = Pcg32::new(2, 2);
    play(&replay, &mut sim, |sim, _| meddle(&mut sim.world, &mut rng)).unwrap();
    assert_eq!(sim.checksum(), replay.checksum());
    assert_eq!(
        sim.combat
            .drain_events()
            .map(|it| it.key)
            .collect::<Vec<_>>(),
        events
    );
}

#[test]
fn a_replay_says_when_the_content_the_set_up_or_the_fight_is_another() {
    let (replay, _) = recorded();
    let error = replay.builder(load(&text(""))).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("the replay was recorded with other content")
    );
    assert_eq!(
        play(&replay, &mut empty(load(&text("")), 11), |_, _| {}),
        Err(error)
    );
    assert_eq!(
        play(&replay, &mut scene(CAST, 12), |_, _| {}),
        Err(ReplayError::OtherSetup)
    );
    let interfere = |sim: &mut Sim, step| {
        if step == 70 {
            sim.spawn("sentry", [9.0, 9.0, 0.0]).unwrap();
        }
    };
    assert_eq!(
        play(&replay, &mut scene(CAST, 11), interfere),
        Err(ReplayError::Diverged(120))
    );
}

#[test]
fn a_replay_keeps_a_rate_that_does_not_divide_a_second() {
    let sim = Simulation::new(Combat::builder(load("()")).rate(59).build(), ());
    let recorder = Recorder::new(&sim.combat, &sim.world, &(), 0, "");
    assert_eq!(recorder.replay(&sim.combat, &sim.world, &()).rate(), 59);
}
