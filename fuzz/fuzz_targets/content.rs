//! Any bytes as a content file: it is refused with a place, or it loads and keeps every invariant.
#![no_main]

mod screens;

use hecs_gas::testkit::{Flow, Invariants};
use hecs_gas::{Content, Pose, Registry, Simulation, Sources};
use rand::{Rng, SeedableRng};

/// The last definitions are the fuzzed file's own.
fn draw_screens(content: &Content) {
    let mut sim = Simulation::new(content.clone(), ());
    let actors: Vec<_> = content.ids().filter(|&it| content.is_actor(it)).collect();
    for &actor in actors.iter().rev().take(2) {
        _ = sim.spawn(content.name(actor), Pose::default());
    }
    screens::draw(&sim.view(), content);
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let sources = Sources::new()
        .with("core.ron", include_str!("../../abilities/core.ron"))
        .with("fuzz.ron", bytes);
    match Content::from_sources(&sources, &Registry::new()) {
        Ok(content) => {
            draw_screens(&content);
            let mut dice = [0; 8 * 24];
            rand_pcg::Pcg32::seed_from_u64(content.hash()).fill_bytes(&mut dice);
            let flow = Flow::from_bytes(&content, &dice);
            if let Err(violation) = flow.check(&Invariants::new().ignoring_content_faults()) {
                panic!("{violation}, in {flow:?}");
            }
        }
        Err(error) => {
            assert!(error.errors().next().is_some() && !error.to_string().is_empty());
            for diagnostic in error.diagnostics() {
                assert!(!diagnostic.file().is_empty(), "{diagnostic}");
                assert!(
                    diagnostic
                        .source_line()
                        .get(diagnostic.highlight())
                        .is_some(),
                    "{diagnostic}"
                );
            }
        }
    }
});
