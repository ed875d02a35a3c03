//! Many attributes and many modifiers are kept in other ways than a few are, with the same results.

use hecs_gas::{Attributes, Content, EffectSpec, Hit, Simulation, Time};

fn content(unused: usize) -> Content {
    let unused: String = (0..unused)
        .map(|number| format!(r#""z{number:04}": {number},"#))
        .collect();
    let text = format!(
        r#"(
            attributes: {{
                "most": 100, "health": (max: "most"), "mana": (pool: true, max: 50), "power": 5,
                "twice": (derived: "2 * power"), {unused}
            }},
            vital: "health",
            effects: {{
                "might": (duration: 1, modifiers: [Add("power", "source.most / 10"), Percent("most", 50)]),
                "drain": (duration: 2, period: 0.5, changes: [Add("mana", -7)], damage: "source.twice"),
            }},
            projectiles: {{ "dart": (speed: 1, lifetime: 1, on_spawn: Damage(amount: "1 + power", to: "source")) }},
            actors: {{ "unit": (), "giant": (attributes: {{ "most": 300 }}) }},
        )"#
    );
    Content::from_ron(&text).unwrap()
}

/// The events of a short fight, and what its actors' components show as it goes.
fn play(content: &Content) -> Vec<String> {
    let mut sim = Simulation::new(content.clone(), ());
    let [unit, giant] = ["unit", "giant"].map(|name| sim.spawn(name, [0.0; 3]).unwrap());
    let start = sim.snapshot();
    let mut seen = Vec::new();
    for _ in 0..2 {
        for effect in ["might", "drain"] {
            sim.edit()
                .apply_from(unit, content.effect(effect).unwrap(), giant)
                .unwrap();
        }
        let dart = hecs_gas::Spawn::new(content.template("dart").unwrap()).owner(giant);
        sim.edit().spawn(&dart).unwrap();
        for _ in 0..5 {
            sim.edit().hit(giant, &Hit::damage(3.0)).unwrap();
            sim.step_by(Time::from_millis(500));
            for name in ["most", "health", "mana", "power", "twice"] {
                let attribute = content.attribute(name).unwrap();
                for actor in [unit, giant] {
                    let shown = sim.world.get::<&Attributes>(actor).unwrap().get(attribute);
                    assert_eq!(sim.view().attribute(actor, attribute), Some(shown));
                    seen.push(format!("{name} {shown}"));
                }
            }
        }
        seen.extend(
            sim.combat
                .drain_events()
                .map(|event| format!("{:?}", event.kind)),
        );
        sim.restore(&start).unwrap();
    }
    seen
}

#[test]
fn unused_attributes_change_no_result() {
    assert_eq!(play(&content(1_000)), play(&content(0)));
}

#[test]
fn an_unused_attribute_has_its_default_until_it_is_used_and_then_is_saved() {
    let content = content(1_000);
    let [first, last] = ["z0007", "z0999"].map(|name| content.attribute(name).unwrap());
    let mut sim = Simulation::new(content.clone(), ());
    let unit = sim.spawn("unit", [0.0; 3]).unwrap();
    let untouched = sim.checksum();
    sim.edit().set_base(unit, last, 1.5).unwrap();
    assert_ne!(sim.checksum(), untouched);

    let mut loaded = Simulation::new(content, ());
    loaded.load(&sim.save()).unwrap();
    assert_eq!(loaded.checksum(), sim.checksum());
    let shown = loaded
        .world
        .query_mut::<&Attributes>()
        .into_iter()
        .next()
        .unwrap();
    assert_eq!([shown.get(first), shown.get(last)], [7.0, 1.5]);

    sim.edit().set_base(unit, last, 999.0).unwrap();
    assert_eq!(
        sim.checksum(),
        untouched,
        "how it is kept is no part of the state"
    );
}

#[test]
fn hundreds_of_modifiers_add_up_oldest_first_to_the_last_bit() {
    let content = Content::from_ron(
        r#"(
            attributes: { "power": 10 },
            effects: { "e": (params: ["add", "percent"], duration: 1, modifiers: [Add("power", "add"), Percent("power", "percent")]) },
            actors: { "unit": () },
        )"#,
    )
    .unwrap();
    let power = content.attribute("power").unwrap();
    let mut sim = Simulation::new(content.clone(), ());
    let unit = sim.spawn("unit", [0.0; 3]).unwrap();
    let mut worn = Vec::new();
    for turn in 0..900_usize {
        // It grows to hundreds and shrinks to none. For a while, some amounts are inexact.
        if turn % 3 != 0 && turn < 600 {
            let unit_size = if (200..220).contains(&turn) {
                0.1
            } else {
                0.25
            };
            let amounts = [turn % 7, turn % 5].map(|units| units as f64 * unit_size - 0.5);
            let spec = EffectSpec::new(content.effect("e").unwrap())
                .set("add", amounts[0])
                .set("percent", amounts[1]);
            worn.push((
                sim.edit().apply_spec(unit, &spec).unwrap().unwrap(),
                amounts,
            ));
        } else if !worn.is_empty() {
            let (handle, _) = worn.remove(turn * 31 % worn.len());
            assert!(sim.edit().remove_effect(handle));
        }
        let sum = |which: usize| {
            worn.iter()
                .fold(0.0, |sum, (_, amounts)| sum + amounts[which])
        };
        let expected = (10.0 + sum(0)) * (1.0 + sum(1) / 100.0);
        assert_eq!(
            sim.view().attribute(unit, power),
            Some(expected),
            "at turn {turn}"
        );
    }
    assert!(worn.is_empty());
}
