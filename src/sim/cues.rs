//! Cues: the sounds and particles that the game is asked to play.

use glam::Vec3;

use super::Sim;
use crate::base::events::{CuePhase, EventKind};
use crate::base::handles::{CueHandle, ObjectId};
use crate::base::ids::TagId;
use crate::state::LoopingCue;

impl Sim<'_> {
    /// Plays a cue once.
    pub fn execute_cue(
        &mut self,
        tag: TagId,
        on: Option<ObjectId>,
        position: Option<Vec3>,
        magnitude: f64,
    ) {
        let executed = EventKind::Cue {
            tag,
            phase: CuePhase::Executed,
            handle: None,
            magnitude,
            position,
        };
        self.emit(on, executed);
    }

    /// Starts a cue that loops until [`Self::remove_cue`].
    pub fn add_cue(
        &mut self,
        tag: TagId,
        on: Option<ObjectId>,
        position: Option<Vec3>,
        magnitude: f64,
    ) -> CueHandle {
        let handle = self.state.cues.insert(LoopingCue {
            tag,
            on,
            position,
            started: self.now(),
            ends: None,
        });
        let added = EventKind::Cue {
            tag,
            phase: CuePhase::Added,
            handle: Some(handle),
            magnitude,
            position,
        };
        self.emit(on, added);
        handle
    }

    /// It does nothing if the cue has already stopped.
    pub fn remove_cue(&mut self, handle: CueHandle) {
        let Some(cue) = self.state.cues.remove(handle) else {
            return;
        };
        let removed = EventKind::Cue {
            tag: cue.tag,
            phase: CuePhase::Removed,
            handle: Some(handle),
            magnitude: 0.0,
            position: cue.position,
        };
        self.emit(cue.on, removed);
    }
}
