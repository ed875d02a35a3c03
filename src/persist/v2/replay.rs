//! A replay.

use serde::{Deserialize, Serialize};

use super::Point;

/// Which actor, projectile or zone of the fight it was to be spawned, from 1.
pub type Serial = u64;

records! {
    /// The payload of a replay.
    struct Recording {
        /// The hash of the only content that it plays under.
        content: u64,
        seed: u64,
        rate: u32,
        label: String,
        steps: u32,
        /// Each with the number of steps taken before it, and its actor.
        inputs: Vec<(u32, Serial, Command)>,
        /// How the checksums were worked out. They mean nothing to a release that does it another way.
        checksum_version: u32,
        /// At the start, and after every 60 steps.
        checksums: Vec<u64>,
        final_checksum: u64,
    }
}

/// Inputs are numbered from 0 in the order of their names, as in `Buttons`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    Press(u16),
    Release(u16),
    /// All that is down: a bit for each input, and then confirm and cancel.
    Held(u64, bool, bool),
    AimAhead,
    AimAt(Point),
    AimAtObject(Serial),
    AimInDirection(Point),
    Steer(Point),
    Confirm,
    Cancel,
}
