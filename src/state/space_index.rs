//! Finds things by where they are and whom they are tied to. All of it follows from the rest of the state.

use super::reuse::clone_in_place;
use super::{Life, SlotSet, State};
use crate::base::handles::Handle;

#[derive(Debug, Default)]
pub(crate) struct SpaceIndex {
    /// The actors that have a place in the scene, and that the fight is not moving.
    pub standing: SlotSet,
    /// At least the actors whose positions every step checks.
    pub tracked: SlotSet,
}

clone_in_place! {
    SpaceIndex {
        standing, tracked
    }
}

impl SpaceIndex {
    /// Builds it afresh, as after a load.
    pub fn of(state: &State) -> Self {
        let mut index = Self::default();
        for (id, object) in state.objects.iter() {
            if object.life == Life::Despawned {
                continue;
            }
            if let Some(motion) = object.motion() {
                let position = motion.tracking.position;
                index.standing.set(id.slot(), position.is_some());
                index.tracked.set(id.slot(), true);
            }
        }
        index
    }
}
