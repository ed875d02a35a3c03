//! The game and its tasks move actors through the scene, and follow montages to their last frames.

use std::time::Duration;

use hecs_gas::arena::Arena;
use hecs_gas::extend::{Context, Progress, Task};
use hecs_gas::hecs::Entity;
use hecs_gas::*;

const GAME: &str = r#"(
    attributes: { "haste": 1, "stung": 0 },
    effects: { "haste": (duration: Infinite, modifiers: [Add("haste", 2)]), "sting": (changes: [Add("stung", 1)]) },
    montages: {
        "lunge": (length: 0.25, rate: "haste"),
        "combo": (sections: [(name: "one", length: 0.11, next: "two"), (name: "two", length: 0.2)]),
    },
    abilities: {
        "lunge": (steps: Montage("lunge")),
        "odd": (steps: Montage(play: "lunge", rate: 0.7)),
        "twice": (steps: [Montage("lunge"), Montage("lunge")]),
        "combo": (steps: Montage("combo")),
        "jump": (steps: Parallel([Montage("combo"), [Wait(0.055), JumpTo("two", "combo")]])),
        "hasted": (steps: Parallel([Montage("lunge"), [Wait(0.105), Apply("haste", "self")]])),
        "cut": (steps: Race([Montage("lunge"), Wait(0.105)])),
        "slide": (steps: Slide(6)),
    },
    actors: { "me": (radius: 0.5, height: 2, abilities: ["lunge", "odd", "twice", "combo", "jump", "hasted", "cut", "slide"]) },
    zones: { "trap": (area: Radius(0.2), on_enter: Apply("sting", "targets")) },
)"#;

/// Goes along +X by a tenth of a unit each step, until it has tried its distance or is blocked.
struct Slide;

impl Task for Slide {
    type State = u32;

    fn start(&self, context: &mut Context<'_>) -> u32 {
        (context.call().number(0) * 10.0) as u32
    }

    fn poll(&self, strides: &mut u32, context: &mut Context<'_>) -> Progress {
        let me = context.call().me().unwrap();
        let moved = context.edit().move_by(me, [0.1, 0.0, 0.0]).unwrap();
        *strides -= 1;
        if *strides == 0 || moved.x < 0.01 {
            Progress::Done
        } else {
            Progress::Running
        }
    }
}

/// A wall's near face is at x = 5.
fn fight(lists_spans: bool) -> (Simulation<Arena>, Entity) {
    let registry = Registry::new().task("Slide", &[("distance", Type::Number)], Slide);
    let content = Content::from_sources(&Sources::new().with("game.ron", GAME), &registry);
    let combat = Combat::builder(content.unwrap_or_else(|error| panic!("{error}")));
    let arena = Arena::builder()
        .size(200.0, 200.0)
        .block([6.0, 0.0], [2.0, 10.0]);
    let mut sim = Simulation::new(
        combat.montage_spans(lists_spans).build(),
        arena.build().unwrap(),
    );
    let me = sim.spawn("me", Pose::default()).unwrap();
    (sim, me)
}

fn cast(sim: &mut Simulation<Arena>, me: Entity, ability: &str) {
    let ability = sim.content().ability(ability).unwrap();
    sim.edit().activate(me, ability).unwrap();
}

#[track_caller]
fn assert_at(sim: &Simulation<Arena>, actor: Entity, [x, y]: [f32; 2]) {
    let position = sim.view().pose(actor).unwrap().position;
    assert!(
        (position.x - x).abs() < 0.02 && (position.y - y).abs() < 0.02,
        "{position}"
    );
}

#[test]
fn root_motion_covers_its_whole_distance() {
    let (mut sim, me) = fight(true);
    cast(&mut sim, me, "lunge");
    let mut distance = 0.0;
    for _ in 0..30 {
        sim.step();
        let spans = sim.combat.montage_spans().iter();
        let share: f64 = spans
            .map(|span| (span.to - span.from).as_secs() / span.length.as_secs())
            .sum();
        distance += sim
            .edit()
            .move_by(me, [3.0 * share as f32, 0.0, 0.0])
            .unwrap()
            .x;
    }
    assert!((distance - 3.0).abs() < 1e-4, "{distance}");
    assert_at(&sim, me, [3.0, 0.0]);
}

#[test]
fn spans_join_up_to_each_sections_last_frame_at_any_frame_rate() {
    let cases: [(&str, &[(&str, u64)]); 7] = [
        ("lunge", &[("main", 250)]),
        ("odd", &[("main", 250)]),
        ("hasted", &[("main", 250)]),
        ("cut", &[("main", 105)]),
        ("twice", &[("main", 250), ("main", 250)]),
        ("combo", &[("one", 110), ("two", 200)]),
        ("jump", &[("one", 55), ("two", 200)]),
    ];
    for (ability, expected) in cases {
        for frame in [5, 17, 100] {
            let ((mut sim, me), (mut plain, _)) = (fight(true), fight(false));
            cast(&mut sim, me, ability);
            cast(&mut plain, me, ability);
            let mut played: Vec<(String, Time)> = Vec::new();
            for _ in 0..700 / frame {
                sim.advance(Duration::from_millis(frame));
                plain.advance(Duration::from_millis(frame));
                assert_eq!(
                    (plain.checksum(), plain.combat.montage_spans()),
                    (sim.checksum(), &[][..])
                );
                for span in sim.combat.montage_spans() {
                    if span.from == Time::ZERO {
                        played.push((span.section.to_string(), Time::ZERO));
                    }
                    let (_, reached) = played.last_mut().unwrap();
                    assert_eq!((span.actor, span.from), (me, *reached), "{ability}");
                    *reached = span.to;
                }
            }
            let expected = expected
                .iter()
                .map(|&(name, millis)| (name.to_owned(), Time::from_millis(millis)));
            assert_eq!(played, Vec::from_iter(expected), "{ability}, {frame} ms");
        }
    }
}

#[test]
fn a_move_slides_along_walls_and_is_stopped_by_actors_unless_it_says_otherwise() {
    let (mut sim, me) = fight(false);
    sim.edit().move_by(me, [8.0, 2.0, 0.0]).unwrap();
    assert_at(&sim, me, [4.5, 2.0]);
    sim.spawn("me", [0.0, 2.0, 0.0]).unwrap();
    let moved = sim.edit().move_by(me, [-8.0, 0.0, 0.0]).unwrap();
    assert!((moved.x + 3.5).abs() < 0.02, "{moved}");
    sim.edit()
        .move_blocked_by(me, [-4.0, 0.0, 0.0], Channels::MOVEMENT)
        .unwrap();
    assert_at(&sim, me, [-3.0, 2.0]);

    assert_eq!(
        sim.edit().move_by(me, Vec3::NAN),
        Err(Error::NotFinite("offset"))
    );
    let trap = sim.spawn("trap", Pose::default()).unwrap();
    assert_eq!(
        sim.edit().move_by(trap, Vec3::X),
        Err(Error::NoSuchActor(trap))
    );
}

#[test]
fn a_move_is_a_walk_at_once_even_in_a_crowd_and_meets_what_is_on_its_way() {
    let (mut sim, me) = fight(false);
    for index in 0..300 {
        sim.spawn(
            "me",
            [(index % 20 * 2) as f32, (20 + index / 20 * 2) as f32, 0.0],
        )
        .unwrap();
    }
    sim.spawn("trap", [-0.9, 0.0, 0.0]).unwrap();
    sim.step_by(Time::from_secs(20.0));
    sim.edit().move_by(me, [-1.8, 0.0, 0.0]).unwrap();
    sim.step();
    let view = sim.view();
    let velocity = sim.content().expression("it.velocity", &["it"]).unwrap();
    let velocity = view.evaluate(&velocity, &[me]).as_point().unwrap();
    assert!((velocity.x + 108.0).abs() < 0.01, "{velocity}");
    assert_eq!(
        view.attribute(me, sim.content().attribute("stung").unwrap()),
        Some(1.0)
    );
}

#[test]
fn a_registered_task_moves_its_actor_and_a_save_goes_on_alike() {
    let (mut sim, me) = fight(false);
    cast(&mut sim, me, "slide");
    (0..19).for_each(|_| sim.step());
    assert_at(&sim, me, [2.0, 0.0]);
    let (mut copy, _) = fight(false);
    copy.load(&sim.save()).unwrap();
    for _ in 0..60 {
        sim.step();
        copy.step();
        assert_eq!(sim.checksum(), copy.checksum());
    }
    assert_at(&sim, me, [4.5, 0.0]);
    assert_eq!(sim.view().census().runs, 0);
}
