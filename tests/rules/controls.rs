//! Input and orders that outlive, or race with, what they began.

use hecs_gas::arena::Arena;
use hecs_gas::hecs::Entity;
use hecs_gas::{Content, EventKind, InputState, Simulation, Time};

fn fight() -> (Simulation<Arena>, Content, Entity) {
    let content = Content::from_ron(
        r#"(
            tags: ["Cue.Bang"],
            inputs: ["hold", "toggle", "aim", "swing"],
            effects: {
                "gear": (duration: 1, abilities: [(ability: "hold", on_remove: Finish), (ability: "toggle", on_remove: Finish)]),
                "mark": (duration: 9),
            },
            abilities: {
                "hold": (input: "hold", mode: WhileHeld, steps: [Forever]),
                "toggle": (input: "toggle", mode: Toggle, steps: [Forever]),
                "aim": (input: "aim", steps: [Aim(Ground(9))]),
                "swing": (input: "swing", steps: [Forever]),
            },
            zones: { "bomb": (lifetime: 1, on_end: [Cue("Cue.Bang")]) },
            actors: { "unit": (radius: 0.4, speed: 2, abilities: ["aim", "swing"], effects: ["gear"]) },
        )"#,
    )
    .unwrap();
    let mut sim = Simulation::new(content.clone(), Arena::default());
    let unit = sim.spawn("unit", [0.0; 3]).unwrap();
    (sim, content, unit)
}

#[test]
fn an_ability_that_is_let_finish_still_ends_by_its_input() {
    let (mut sim, content, unit) = fight();
    let [hold, toggle] = ["hold", "toggle"].map(|name| content.input(name).unwrap());
    sim.combat.press(unit, hold);
    sim.combat.press(unit, toggle);
    sim.step_by(Time::from_secs(2.0));
    assert_eq!(sim.view().activations(unit).count(), 2);
    sim.combat.release(unit, hold);
    sim.combat.press(unit, toggle);
    sim.step();
    assert_eq!(
        (
            sim.view().activations(unit).count(),
            sim.view().census().grants
        ),
        (0, 2)
    );
}

#[test]
fn a_click_that_confirms_an_aim_does_not_also_attack() {
    let (mut sim, content, unit) = fight();
    sim.combat.press(unit, content.input("aim").unwrap());
    let mut click = InputState::default();
    click.held.set(content.input("swing").unwrap(), true);
    click.confirm = true;
    for _ in 0..2 {
        sim.combat.set_input(unit, click);
        sim.step();
    }
    assert!(
        sim.combat
            .events()
            .iter()
            .any(|event| matches!(event.kind, EventKind::Targeted { .. }))
    );
    assert_eq!(sim.view().activations(unit).count(), 0);
    sim.combat.clear_events();
    assert!(sim.combat.events().is_empty());
}

#[test]
fn a_walk_that_the_game_asked_for_reports_its_arrival() {
    let (mut sim, _, unit) = fight();
    sim.edit().move_to(unit, [3.0, 0.0, 0.0], 0.0).unwrap();
    sim.step_by(Time::from_secs(2.0));
    let arrival = sim
        .combat
        .drain_events()
        .find(|event| matches!(event.kind, EventKind::MoveEnded { arrived: true, .. }));
    assert!((arrival.unwrap().time.as_secs() - 1.5).abs() < 1e-3);
}

#[test]
fn despawned_follows_the_last_hook_and_says_where() {
    let (mut sim, _, _) = fight();
    let bomb = sim.spawn("bomb", [4.0, 5.0, 0.0]).unwrap();
    sim.step_by(Time::from_secs(2.0));
    let kinds: Vec<_> = sim
        .combat
        .drain_events()
        .filter(|event| event.actor == Some(bomb))
        .map(|event| event.kind)
        .collect();
    assert!(
        matches!(kinds[..], [_, EventKind::Cue { .. }, EventKind::Despawned { position: Some(at), .. }] if at.y == 5.0)
    );
}

#[test]
fn copies_of_an_effect_are_counted_and_removed_together() {
    let (mut sim, content, unit) = fight();
    let mark = content.effect("mark").unwrap();
    (0..2).for_each(|_| _ = sim.edit().apply_from(unit, mark, unit).unwrap());
    assert_eq!(sim.view().stacks(unit, mark), 2);
    assert_eq!(sim.view().effects(unit).last().unwrap().source, Some(unit));
    assert_eq!(sim.edit().remove_copies(unit, mark), Ok(2));
    assert_eq!(sim.view().stacks(unit, mark), 0);
}
