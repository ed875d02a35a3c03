//! Any actions, on the starter content or on random content: every invariant holds, offline or through a bad link.
#![no_main]

#[allow(dead_code, reason = "a fuzzer does its own shrinking")]
#[path = "../../tests/testkit/generator.rs"]
mod generator;

use hecs_gas::Content;
use hecs_gas::testkit::{Flow, Invariants};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&seed, dice)) = bytes.split_first_chunk() else {
        return;
    };
    let seed = u16::from_le_bytes(seed);
    let (content, invariants) = match seed {
        seed if seed % 8 == 0 => (Content::starter(), Invariants::new()),
        seed => {
            let text = generator::generate(seed.into()).to_ron();
            (
                Content::from_ron(&text).unwrap(),
                Invariants::new().ignoring_content_faults(),
            )
        }
    };
    let flow = Flow::from_bytes(&content, dice);
    let checked = match seed % 5 {
        0 => flow.check_online(),
        _ => flow.check(&invariants),
    };
    if let Err(violation) = checked {
        panic!("{violation}, in {flow:?}");
    }
});
