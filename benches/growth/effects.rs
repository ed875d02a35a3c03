//! Many effects on one actor. An actor may have 1,024, so these go from 100 to 1,000.

use hecs_gas::arena::Arena;
use hecs_gas::hecs::Entity;
use hecs_gas::{EffectSpec, Simulation, Time};

use super::{Timing, fight, timed};

/// How often the work is repeated, so that it is long enough to time.
const ROUNDS: usize = 20;

fn dummy(effect: &str) -> (Simulation<Arena>, Entity) {
    let mut sim = fight(&format!(
        r#"(
            attributes: {{ "attack": 1, "power": 0 }},
            effects: {{ "e": ({effect}) }},
            actors: {{ "dummy": () }},
        )"#
    ));
    let dummy = sim.spawn("dummy", [0.0; 3]).unwrap();
    (sim, dummy)
}

/// Changes an attribute that `count` modifiers read, each of which is `share` of it.
fn live(count: usize, share: f64) -> Timing {
    let effect = format!(r#"duration: Infinite, modifiers: [Add("power", "{share} * attack")]"#);
    let (mut sim, dummy) = dummy(&effect);
    let content = sim.content().clone();
    let [attack, power] = ["attack", "power"].map(|name| content.attribute(name).unwrap());
    for _ in 0..count {
        sim.edit()
            .apply(dummy, content.effect("e").unwrap())
            .unwrap();
    }
    let timing = timed(&mut sim, |sim| {
        for round in 1..=ROUNDS {
            sim.edit()
                .set_base(dummy, attack, 1.0 + round as f64)
                .unwrap();
            sim.combat.clear_events();
        }
    });
    let expected = share * (1 + ROUNDS) as f64 * count as f64;
    assert!((sim.view().attribute(dummy, power).unwrap() - expected).abs() < 1e-6);
    timing
}

/// Applies `count` effects that end one after another, and lets them.
fn expiring(count: usize, modifier: &str) -> Timing {
    let (mut sim, dummy) = dummy(&format!("duration: 1, modifiers: [{modifier}]"));
    let effect = sim.content().effect("e").unwrap();
    let timing = timed(&mut sim, |sim| {
        for _ in 0..ROUNDS {
            let mut edit = sim.edit();
            for number in 1..=count as u64 {
                let spec = EffectSpec::new(effect).duration(Time::from_millis(number));
                edit.apply_spec(dummy, &spec).unwrap();
            }
            drop(edit);
            assert_eq!(sim.view().census().effects, count);
            sim.step_by(Time::from_millis(count as u64));
            sim.combat.clear_events();
        }
    });
    assert_eq!(sim.view().census().effects, 0);
    timing
}

pub fn live_modifiers(count: usize) -> Timing {
    live(count, 0.5)
}

pub fn live_inexact_modifiers(count: usize) -> Timing {
    live(count, 0.1)
}

pub fn expiring_effects(count: usize) -> Timing {
    expiring(count, r#"Add("power", 3)"#)
}

pub fn expiring_factors(count: usize) -> Timing {
    expiring(count, r#"Multiply("attack", 1.001)"#)
}
