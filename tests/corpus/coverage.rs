//! The samples of each version hold every variant of every stored type.

#[path = "../../src/persist/v1/layout.rs"]
mod layout;
#[path = "../../src/persist/v2/mod.rs"]
#[allow(dead_code, reason = "only its types are used here")]
mod v2;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::choices::Coverage;
use crate::{CURRENT, payload, samples};

/// The choices that version 1 could never write, each with the reason.
const IMPOSSIBLE_IN_1: &[(&str, &str)] = &[
    (
        "AiState.agents[]: None",
        "an agent is out of its row only while it thinks",
    ),
    (
        "GrantStatus: Removed",
        "the record is freed before the call returns",
    ),
    (
        "Status: Lapsed",
        "the record is freed before the call returns",
    ),
    (
        "Status: Removed",
        "the record is freed before the call returns",
    ),
    (
        "NodeState.Group.is_starting: true",
        "branches start within one call",
    ),
    ("Memory.Ending: false", "giving input always succeeded"),
];

/// Likewise for version 2.
const IMPOSSIBLE_IN_2: &[(&str, &str)] = &[
    (
        "ActorAbility.handle: None",
        "only an actor of version 1 has none",
    ),
    (
        "ActorEffect.handle: None",
        "only an actor of version 1 has none",
    ),
    (
        "ActorEffect.from_effect: None",
        "it is always the effect itself",
    ),
    ("Memory.Ending: false", "giving input always succeeds"),
];

#[test]
fn the_samples_of_version_1_make_every_choice_that_it_could_write() {
    let mut coverage = Coverage::default();
    for (_, file) in [samples(1, "save"), samples(1, "actor")].concat() {
        coverage.read_postcard::<layout::Saved>(payload(&file));
    }
    for (_, file) in samples(1, "replay") {
        coverage.read_postcard::<layout::Tape>(payload(&file));
    }
    coverage.assert_complete(IMPOSSIBLE_IN_1);
}

/// A later version that only adds fields has these types too, and its samples count with them.
#[test]
fn the_samples_of_version_2_make_every_choice_that_it_can_write_and_name_every_field() {
    fn read<T: Serialize + DeserializeOwned>(coverage: &mut Coverage, extension: &str) {
        for (_, file) in (2..=CURRENT).flat_map(|version| samples(version, extension)) {
            let stored: T = cbor4ii::serde::from_slice(payload(&file)).unwrap();
            coverage.read_postcard::<T>(&postcard::to_stdvec(&stored).unwrap());
        }
    }
    let mut coverage = Coverage::counting_fields();
    read::<v2::Fight>(&mut coverage, "save");
    read::<v2::Actor>(&mut coverage, "actor");
    read::<v2::Recording>(&mut coverage, "replay");
    coverage.assert_complete(IMPOSSIBLE_IN_2);
}
