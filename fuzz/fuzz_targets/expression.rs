//! Any text as an expression: it is refused with a place in it, or it gives a value and changes nothing.
#![no_main]

use hecs_gas::arena::Arena;
use hecs_gas::{Content, Simulation};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let content = Content::starter();
    let expression = match content.expression(text, &["self", "foe", "gone"]) {
        Ok(expression) => expression,
        Err(error) => {
            return assert!(
                text.get(error.at()).is_some(),
                "{error} at {:?}",
                error.at()
            );
        }
    };
    let mut sim = Simulation::new(content, Arena::default());
    let actors = [0.0, 2.0, 4.0].map(|x| sim.spawn("character", [x, 0.0, 0.0]).unwrap());
    sim.edit().despawn(actors[2]).unwrap();
    let before = sim.checksum();
    let value = sim.view().evaluate(&expression, &actors);
    assert!(
        value.as_point().is_none_or(|point| point.is_finite()),
        "{value:?}"
    );
    assert_eq!(sim.checksum(), before);
});
