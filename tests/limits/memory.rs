use std::time::Instant;

use hecs_gas::Content;

use crate::support::{confined, repeated};

/// `count` each of tags, effects, abilities, montages, trees and actors, which name one another.
fn library(count: usize) -> String {
    let section = |name: &str, body: &str| {
        let each = |at: usize| format!("\"n{at}\": {},\n", body.replace('#', &at.to_string()));
        format!("{name}: {{{}}},\n", repeated(count, each))
    };
    [
        r#"(attributes: {"health": (max: 100), "armor": 0}, vital: "health","#,
        &format!("tags: [{}],", repeated(count, |at| format!(r#""State.T{at}", "Event.T{at}","#))),
        &section("effects", r#"(duration: 2, grants: ["State.T#"], modifiers: [Add("armor", "2 * level + #")])"#),
        &section("montages", r#"(length: 1, notifies: [(at: 0.5, event: "Event.T#")])"#),
        &section(
            "abilities",
            r#"(cooldown: 1, blocked_by: ["State.T#"], steps: [Parallel([Montage("n#"), WaitFor("Event.T#")]), Target(Radius(3)), Apply("n#")])"#,
        ),
        &section("trees", r#"Select([If("armor > #", Activate("n#")), Wait(1)])"#),
        &section("actors", r#"(abilities: ["n#"], tree: "n#")"#),
        ")",
    ]
    .concat()
}

/// Prints the time too, which no test judges, and returns the most heap that loading held.
fn load(count: usize) -> isize {
    let (text, start) = (library(count), Instant::now());
    let (_, peak) = confined(|| Content::from_ron(&text).unwrap_or_else(|error| panic!("{error}")));
    println!(
        "{count} of each kind: {} KB of text, {:.1?}, {} KB of heap",
        text.len() >> 10,
        start.elapsed(),
        peak >> 10
    );
    peak
}

#[test]
fn ten_times_the_content_takes_about_ten_times_the_memory() {
    assert!(load(1_000) < 13 * load(100));
}

#[test]
#[ignore = "for its figures: run it optimised, with --nocapture"]
fn fifteen_thousand_of_each_kind_load_in_proportion() {
    let [_, some, many] = [150, 1_500, 15_000].map(load);
    assert!(many < 13 * some);
}

#[cfg(feature = "arena")]
mod spawner {
    use hecs_gas::arena::Arena;
    use hecs_gas::{Content, EventKind, Simulation};

    use crate::support::live_bytes;

    /// Plays wave after wave, and compares the most heap held in the last half with that in the first.
    fn assert_flat(steps: u32) {
        let (content, arena) = (
            Content::starter(),
            Arena::builder().size(40.0, 40.0).pillar([5.0, 5.0], 1.0),
        );
        let (health, mut sim) = (
            content.vital().unwrap(),
            Simulation::new(content, arena.build().unwrap()),
        );
        let (empty, player) = (
            live_bytes(),
            sim.spawn("spawner_player_auto", [0.0; 3]).unwrap(),
        );
        let (mut director, mut most, mut deaths) = (None, [0; 2], 0);
        for step in 0..steps {
            // The next director waits for the field to clear, so that the crowd itself does not grow.
            if director.is_none() || sim.world.len() == 1 {
                director = Some(sim.spawn("spawner_director", [0.0; 3]).unwrap());
            }
            sim.edit().set_base(player, health, 400.0).unwrap();
            sim.step();
            deaths += sim
                .combat
                .drain_events()
                .filter(|it| matches!(it.kind, EventKind::Died { .. }))
                .count();
            let half = &mut most[usize::from(step >= steps / 2)];
            *half = (live_bytes() - empty).max(*half);
        }
        println!(
            "{steps} steps, {deaths} deaths, most heap in each half {most:?}, {:?}",
            sim.view().census()
        );
        assert!(deaths as u32 > steps / 100, "only {deaths} died");
        assert!(most[1] <= most[0] + most[0] / 10, "{most:?}");
    }

    #[test]
    fn wave_after_wave_leaves_memory_flat() {
        assert_flat(20_000);
    }

    #[test]
    #[ignore = "long: run it optimised"]
    fn a_million_steps_leave_memory_flat() {
        assert_flat(1_000_000);
    }
}
