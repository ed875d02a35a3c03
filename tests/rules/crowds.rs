//! The short ways that keep crowds cheap give what the full ones do.

use hecs_gas::{Content, EventKind, Hit, Simulation, Spawn, TagSet, Tags, Time};

/// A trigger that never fires makes every hit on its actor take the full path.
fn events_of_hits(triggers: &str) -> Vec<hecs_gas::Event> {
    let text = format!(
        r#"(
            tags: ["Never", "Fire"],
            attributes: {{ "health": (max: 50), "heat": (min: -5, max: 5, default: 2), "debt": 3 }},
            vital: "health",
            effects: {{ "burn": (duration: 3, period: 0.5, damage: (amount: 0.3, tags: ["Fire"])) }},
            actors: {{ "unit": (triggers: [{triggers}]) }},
        )"#
    );
    let content = Content::from_ron(&text).unwrap();
    let mut sim = Simulation::new(content.clone(), ());
    let [unit, other] = [(); 2].map(|()| sim.spawn("unit", [0.0; 3]).unwrap());
    sim.edit()
        .apply(unit, content.effect("burn").unwrap())
        .unwrap();
    for amount in [0.0, 1e-20, 0.1, 1.0, 2.0, 7.0, 49.0, 80.0] {
        for name in ["heat", "debt", "health"] {
            for hit in [Hit::heal(amount / 2.0), Hit::damage(amount).attacker(other)] {
                _ = sim
                    .edit()
                    .hit(unit, &hit.attribute(content.attribute(name).unwrap()));
            }
        }
        sim.step_by(Time::from_millis(500));
    }
    sim.combat.drain_events().collect()
}

#[test]
fn a_hit_that_nothing_hears_gives_the_same_events_as_one_that_might_be_heard() {
    let quiet = events_of_hits("");
    assert!(
        quiet
            .iter()
            .filter(|event| matches!(event.kind, EventKind::Hit(_)))
            .count()
            > 40
    );
    assert_eq!(quiet, events_of_hits(r#"(on: "Never", steps: [])"#));
}

#[test]
fn tags_beyond_the_first_512_are_found_and_lost_like_the_rest() {
    let names: Vec<String> = (0..900).map(|number| format!("T{number:03}")).collect();
    let content =
        Content::from_ron(&format!(r#"(tags: {names:?}, actors: {{ "unit": () }})"#)).unwrap();
    let mut sim = Simulation::new(content.clone(), ());
    let unit = sim.spawn("unit", [0.0; 3]).unwrap();
    let [near, far, other] = ["T003", "T800", "T801"].map(|name| content.tag(name).unwrap());
    for tag in [near, far] {
        sim.edit().add_tag(unit, tag).unwrap();
        let tags = sim.view().tags(unit).unwrap();
        assert!(tags.has(tag) && tags.intersects(&TagSet::from_iter([tag, tag, other])));
        assert!(
            !tags.intersects(&TagSet::from_iter([other])) && !tags.intersects(&TagSet::default())
        );
        sim.edit().remove_tag(unit, tag).unwrap();
        assert_eq!(sim.view().tags(unit), Some(&Tags::default()));
    }
}

#[test]
fn components_stay_right_while_the_game_moves_entities_between_archetypes() {
    let content = Content::from_ron(
        r#"(attributes: { "health": (max: 999) }, vital: "health", actors: { "unit": () })"#,
    )
    .unwrap();
    let (health, unit) = (
        content.attribute("health").unwrap(),
        Spawn::new(content.template("unit").unwrap()),
    );
    let mut sim = Simulation::new(content, ());
    let mut units: Vec<_> = (0..300).map(|_| sim.edit().spawn(&unit).unwrap()).collect();
    for round in 0..12 {
        sim.world.despawn(units.swap_remove(round * 7)).unwrap();
        units.push(sim.edit().spawn(&unit).unwrap());
        for (number, &unit) in units.iter().enumerate() {
            match (number + round) % 9 {
                0 => _ = sim.world.insert_one(unit, 1_u8),
                1 => _ = sim.world.remove_one::<u8>(unit),
                _ => {}
            }
            sim.edit()
                .hit(unit, &Hit::damage((number % 5) as f64))
                .unwrap();
        }
        for &unit in &units {
            let shown = sim
                .world
                .get::<&hecs_gas::Attributes>(unit)
                .unwrap()
                .get(health);
            assert_eq!(Some(shown), sim.view().attribute(unit, health));
        }
    }
}
