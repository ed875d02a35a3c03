//! Who is told of which events.
//!
//! What a client can work out from state is not sent as an event as well: looping cues, and
//! others' tags, attributes, montages, comings and goings.

use crate::base::events::{CuePhase, EventKind};
use crate::content::{Defs, SeenBy};

/// Whether an event goes to the client whose actor, projectile or zone it happened to.
///
/// A client puts its predictions through this too, so that each can be confirmed.
pub(super) fn is_for_owner(kind: &EventKind, defs: &Defs) -> bool {
    use EventKind::*;
    let seen_by = match *kind {
        NodeEntered { .. } | NodeExited { .. } | Fault(_) => SeenBy::Server,
        Cue { phase, .. } if phase != CuePhase::Executed => SeenBy::Server,
        Cue { tag, .. } => defs.tags[tag].seen_by,
        // Gaining `State` would give away that `State.Marked` had been gained.
        TagAdded { tag } | TagRemoved { tag } if defs.tags[tag].covers_secret => SeenBy::Server,
        Gameplay(ref event) => defs.tags[event.tag].seen_by,
        AttributeChanged { attribute, .. } => defs.attributes[attribute].seen_by,
        Hit(ref hit) => defs.attributes[hit.attribute].seen_by,
        CastIntercepted { effect, .. }
        | EffectApplied { effect, .. }
        | EffectRefused { effect, .. }
        | EffectStacked { effect, .. }
        | EffectOverflowed { effect, .. }
        | EffectInhibited { effect, .. }
        | EffectResumed { effect, .. }
        | EffectRemoved { effect, .. } => defs.effects[effect].seen_by,
        _ => SeenBy::Owner,
    };
    seen_by.includes(SeenBy::Owner)
}

/// Who, of those that have its subject in sight, is told of an event.
pub(super) fn onlookers(kind: &EventKind, defs: &Defs) -> SeenBy {
    use EventKind::*;
    match *kind {
        AbilityActivated { .. }
        | Died { .. }
        | Revived {}
        | Notify { .. }
        | Impact { .. }
        | LeftGround {}
        | Landed { .. } => SeenBy::All,
        Hit(ref hit) => defs.attributes[hit.attribute].seen_by,
        Cue {
            tag,
            phase: CuePhase::Executed,
            ..
        } => defs.tags[tag].seen_by,
        _ => SeenBy::Server,
    }
}
