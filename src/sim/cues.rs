//! Cues: the sounds and particles that the game is asked to play.

use glam::Vec3;

use super::Sim;
use crate::base::events::{CuePhase, EventKey, EventKind};
use crate::base::handles::{CueHandle, ObjectId};
use crate::base::ids::{EffectId, TagId};
use crate::content::SeenBy;
use crate::state::{LoopingCue, Run};

/// Who played a cue. Online, that player is always told of it.
#[derive(Clone, Copy)]
pub(crate) struct CueSource {
    pub actor: Option<ObjectId>,
    /// The effect through which it did so.
    pub effect: Option<EffectId>,
}

impl CueSource {
    pub fn of(run: &Run) -> Self {
        Self {
            actor: run.source,
            effect: run.origin.effect,
        }
    }
}

impl Sim<'_> {
    /// Plays a cue once.
    pub fn execute_cue(
        &mut self,
        tag: TagId,
        on: Option<ObjectId>,
        position: Option<Vec3>,
        magnitude: f64,
        source: CueSource,
    ) {
        let executed = EventKind::Cue {
            tag,
            phase: CuePhase::Executed,
            handle: None,
            magnitude,
            position,
        };
        let key = self.emit(on, executed);
        if self.out.unsent.is_some() {
            self.credit_cue(key, source);
        }
    }

    #[cold]
    fn credit_cue(&mut self, key: EventKey, source: CueSource) {
        // Its source may not know that it has put a secret effect on anybody.
        let is_secret = |effect| self.defs.effects[effect].seen_by == SeenBy::Server;
        let actor = source
            .actor
            .filter(|_| !source.effect.is_some_and(is_secret));
        if let Some(actor) = actor.and_then(|actor| self.state.entity_of(actor))
            && let Some(unsent) = &mut self.out.unsent
            && unsent.cue_sources.len() < self.out.event_capacity
        {
            unsent.cue_sources.push((key.to_bits(), actor));
        }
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
