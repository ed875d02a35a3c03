//! Lasting effects and granted abilities.

use smallvec::SmallVec;

use super::run::Origin;
use crate::base::handles::{CueHandle, EffectHandle, ObjectId};
use crate::base::ids::{AbilityId, EffectId, InputId};
use crate::base::tags::{TagList, TagQuery};
use crate::base::time::Time;
use crate::content::Defs;
use crate::content::expr::Value;
use crate::state::reuse::clone_in_place;

#[derive(Debug)]
pub(crate) struct ActiveEffect {
    pub def: EffectId,
    pub status: Status,
    pub stacks: u32,
    pub target: ObjectId,
    pub source: Option<ObjectId>,
    pub origin: Origin,
    pub level: f64,
    pub started: Time,
    /// What `ends` was last set from.
    pub duration: Time,
    /// `Time::MAX` for never.
    pub ends: Time,
    pub period: Time,
    /// `Time::MAX` for never.
    pub next_period: Time,
    /// Whether a stack that ran out at this instant still has its last period due.
    pub has_parting_stack: bool,
    pub variables: Vec<Value>,
    /// Given by its spec and by interceptors, beyond the definition's.
    pub extra_tags: TagList,
    pub cues: SmallVec<[CueHandle; 1]>,
}

clone_in_place! {
    ActiveEffect {
        def, status, stacks, target, source, origin, level, started, duration, ends, period,
        next_period, has_parting_stack, extra_tags
    }
    slices {
        cues
    }
    lists {
        variables
    }
}

impl ActiveEffect {
    /// Tests its own tags, those that it grants, and those that it was given, together.
    pub fn matches(&self, defs: &Defs, query: &TagQuery) -> bool {
        let def = &defs.effects[self.def];
        query.matches_lists(&defs.tag_tree, &[&def.tags, &def.grants, &self.extra_tags])
    }

    /// Whether it had time and stacks left when its actor died or was despawned.
    pub fn was_cut_short(&self, now: Time) -> bool {
        self.status == Status::Lapsed && self.stacks > 0 && now < self.ends && self.ends < Time::MAX
    }

    pub fn can_be_copied(&self, now: Time) -> bool {
        self.status.is_on() || self.was_cut_short(now)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    /// Only now do its modifiers, tags, grants, cues, triggers and interceptors count.
    Active,
    Inhibited,
    /// Withdrawn, with its last period still to run at this instant.
    Expiring,
    /// It ran its course, or its actor did. It is kept until the triggers that it queued have run.
    Lapsed,
    /// It was taken off, and only its last hook, and the `then` of an interceptor that fired, may still run.
    Removed,
}

impl Status {
    /// Whether it is on its actor still.
    #[inline]
    pub fn is_on(self) -> bool {
        matches!(self, Self::Active | Self::Inhibited)
    }
}

#[derive(Debug)]
pub(crate) struct Grant {
    pub ability: AbilityId,
    pub owner: ObjectId,
    pub level: f64,
    pub input: Option<InputId>,
    /// The effect that gave it, and which of that effect's grants it is.
    pub given_by: Option<(EffectHandle, u16)>,
    pub status: GrantStatus,
    pub memory: Vec<Value>,
    /// When held input last started it, so that this happens once an instant.
    pub last_started: Option<Time>,
    /// Whether it should be running for its `WhileTag`, and starts as soon as nothing stops it.
    pub is_waiting: bool,
}

clone_in_place! {
    Grant {
        ability, owner, level, input, given_by, status, last_started, is_waiting
    }
    lists {
        memory
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GrantStatus {
    Active,
    /// It cannot start again, and goes when its runs end.
    Finishing,
    /// Gone, but kept until the work that it queued has read it.
    Removed,
}
