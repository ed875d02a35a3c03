//! What a step, a rule or the game asks to have applied.

use smallvec::SmallVec;

use crate::base::handles::ObjectId;
use crate::base::ids::{EffectId, TagId};
use crate::base::tags::TagList;
use crate::base::time::Time;
use crate::content::expr::{Expr, Value};
use crate::sim::{Eval, SourceSnapshot};
use crate::state::{ActiveEffect, Origin, Status};

/// An effect on its way to a target: Unreal's spec.
#[derive(Clone, Copy)]
pub(crate) struct Application<'a> {
    pub effect: EffectId,
    pub target: ObjectId,
    pub source: Option<ObjectId>,
    pub origin: Origin,
    pub level: f64,
    pub stacks: u32,
    /// In place of the definition's.
    pub duration: Option<Time>,
    /// Values for its variables, by slot.
    pub given: &'a [(u16, Value)],
    pub tags: &'a [TagId],
    /// The source as it was when the game made the spec.
    pub source_snapshot: Option<&'a SourceSnapshot>,
}

impl Application<'_> {
    #[inline]
    pub fn new(effect: EffectId, target: ObjectId, source: Option<ObjectId>, level: f64) -> Self {
        Self {
            effect,
            target,
            source,
            origin: Origin::default(),
            level,
            stacks: 1,
            duration: None,
            given: &[],
            tags: &[],
            source_snapshot: None,
        }
    }

    /// The effect as it starts out: not yet active, with no times, variables or extra tags.
    #[inline(always)]
    pub fn begun(&self, now: Time) -> ActiveEffect {
        ActiveEffect {
            def: self.effect,
            status: Status::Inhibited,
            stacks: self.stacks.max(1),
            target: self.target,
            source: self.source,
            origin: Origin {
                effect: Some(self.effect),
                ..self.origin
            },
            level: self.level,
            started: now,
            duration: Time::MAX,
            ends: Time::MAX,
            period: Time::MAX,
            next_period: Time::MAX,
            has_parting_stack: false,
            variables: Vec::new(),
            extra_tags: TagList::Empty,
            cues: SmallVec::new(),
        }
    }
}

/// Works out the `with` of a step or a rule. `None` when one of its values is not finite.
#[inline]
pub(crate) fn given_values(
    eval: &Eval<'_>,
    with: &[(u16, Expr)],
) -> Option<SmallVec<[(u16, Value); 4]>> {
    let mut values = SmallVec::new();
    for (slot, value) in with {
        values.push((*slot, eval.checked(eval.value(value))?));
    }
    Some(values)
}
