//! What changes nothing, such as a trigger that never fires, changes no event, in a crowd or alone.

use hecs_gas::{Content, EventKind, Hit, Simulation, Spawn, TagSet, Tags, Time};

/// Hits of every size on every kind of attribute, on an actor with these triggers.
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

/// Random applications, removals, hits and waits. `extra` is a field for every effect, and `one` a factor of 1.
fn events_of_buffs(extra: &str, one: &str) -> Vec<hecs_gas::Event> {
    let text = format!(
        r#"(
            attributes: {{
                "max": 200, "health": (max: "max"), "power": (default: 5, min: 0, max: 40), "huge": 1e300,
                "twice": (derived: "2 * speed"), "speed": 6,
            }},
            vital: "health",
            effects: {{
                "add": ({extra} duration: 0.3, modifiers: [Add("power", 9)]),
                "slow": ({extra} duration: 0.2, modifiers: [Percent("speed", -30, "slows")]),
                "both": ({extra} duration: 0.25, modifiers: [Multiply("power", 3), Override("speed", 1)]),
                "frail": ({extra} duration: 0.1, modifiers: [Multiply("max", 0.9)]),
                "vast": ({extra} duration: 0.1, modifiers: [Multiply("huge", 1e300)]),
                "blink": ({extra} duration: 0.001, modifiers: [Add("health", -150)]),
                "bare": ({extra} duration: Infinite),
                "bleed": (duration: 1, period: 0.1, damage: "0.25 {one}", stacking: (limit: 3)),
                "echo": (duration: Infinite, modifiers: [Add("speed", "power + stacks(add)")]),
                "ward": (duration: Infinite, interceptors: [(on: EffectGiven, rules: [Scale(2)])]),
            }},
            actors: {{
                "plain": (),
                "watched": (effects: ["echo"]),
                "warded": (effects: ["ward"]),
                "hearing": (triggers: [
                    (on: EffectRemoved("add"), steps: Apply("slow", "self")),
                    (on: EffectApplied("both"), steps: Heal(1, "self")),
                ]),
            }},
        )"#
    );
    let content = Content::from_ron(&text).unwrap();
    let mut sim = Simulation::new(content.clone(), ());
    let units =
        ["plain", "watched", "warded", "hearing"].map(|it| sim.spawn(it, [0.0; 3]).unwrap());
    let effects = [
        "add", "slow", "both", "frail", "vast", "blink", "bare", "bleed",
    ]
    .map(|it| content.effect(it).unwrap());
    let mut state = 7_usize;
    let mut roll = |sides: usize| {
        state = (state * 1103 + 12_345) % 1_000_003;
        state % sides
    };
    for _ in 0..3_000 {
        let (unit, effect) = (units[roll(4)], effects[roll(8)]);
        match roll(6) {
            0 | 1 => _ = sim.edit().apply(unit, effect),
            2 => _ = sim.edit().apply_from(unit, effect, units[roll(4)]),
            3 => _ = sim.edit().remove_copies(unit, effect),
            4 => {
                _ = sim
                    .edit()
                    .set_base(unit, content.attribute("health").unwrap(), 190.0)
            }
            _ => sim.step_by(Time::from_millis(50 * roll(4) as u64)),
        }
    }
    sim.combat.drain_events().collect()
}

#[test]
fn a_constant_effect_gives_the_same_events_as_one_that_must_be_worked_out() {
    let short = events_of_buffs("", "");
    let is_removal = |it: &&hecs_gas::Event| matches!(it.kind, EventKind::EffectRemoved { .. });
    assert!(short.iter().filter(is_removal).count() > 1_000);
    let full = events_of_buffs(r#"requires: "level > 0","#, "* level");
    short
        .iter()
        .zip(&full)
        .for_each(|(short, full)| assert_eq!(short, full));
    assert_eq!(short.len(), full.len());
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

#[test]
fn a_stun_that_is_shortened_to_nothing_is_refused() {
    let content = Content::from_ron(
        r#"(
            tags: ["Stunned"],
            effects: {
                "stun": (duration: 1, grants: ["Stunned"]),
                "tenacity": (duration: Infinite, interceptors: [(on: EffectTaken, rules: [Scale(0.0001)])]),
            },
            actors: { "unit": (effects: ["tenacity"]) },
        )"#,
    )
    .unwrap();
    let mut sim = Simulation::new(content.clone(), ());
    let unit = sim.spawn("unit", [0.0; 3]).unwrap();
    let [stun, tenacity] = ["stun", "tenacity"].map(|it| content.effect(it).unwrap());
    assert_eq!(
        sim.edit().apply(unit, stun),
        Err(hecs_gas::EffectRefusal::Intercepted(tenacity))
    );
}
