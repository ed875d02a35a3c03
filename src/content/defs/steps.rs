//! Programs of steps, and the triggers that start them.

use std::sync::Arc;

use super::actions::Action;
use super::effects::{InternalCooldown, ModifierDef};
use super::tasks::Task;
use crate::base::ids::{AbilityId, AttributeId, EffectId, InputId, TagId};
use crate::content::expr::{Expr, Type};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ProgramId(pub u32);

/// A node's place in its program.
pub(crate) type NodeIndex = u16;

#[derive(Debug, Default)]
pub(crate) struct Program {
    /// Whose it is, for faults.
    pub label: Arc<str>,
    /// Which of its owner's it is, such as `steps` or `triggers[1]`. With the label it is unique.
    pub role: String,
    /// Depth first, from the root, so a node's descendants are the range that follows it.
    pub nodes: Vec<StepNode>,
    pub variables: Vec<Variable>,
    /// For an ability's `on_end`, those of its variables that start as the activation's ended.
    pub inherited: Vec<InheritedVariable>,
    /// Whether any of its expressions reads `result`.
    #[cfg_attr(not(feature = "net"), allow(dead_code))]
    pub reads_result: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct InheritedVariable {
    pub slot: u16,
    pub activation_slot: u16,
}

impl Program {
    #[inline]
    pub fn node(&self, index: NodeIndex) -> &StepNode {
        &self.nodes[usize::from(index)]
    }

    pub fn children(&self, parent: NodeIndex) -> impl Iterator<Item = NodeIndex> + '_ {
        let end = self.node(parent).end;
        let within = move |child: NodeIndex| (child < end).then_some(child);
        std::iter::successors(within(parent + 1), move |&child| {
            within(self.node(child).end)
        })
    }
}

#[derive(Debug)]
pub(crate) struct StepNode {
    pub step: Step,
    /// The root is its own.
    pub parent: NodeIndex,
    /// One past its last descendant.
    pub end: NodeIndex,
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    /// Hidden ones, for snapshots, counters and cooldowns, have names that are not words.
    pub name: Arc<str>,
    pub of: Type,
    pub start: Start,
}

/// How a variable gets its first value.
#[derive(Clone, Debug)]
pub(crate) enum Start {
    /// The caller must give it.
    Required,
    /// The caller may give it.
    From(Expr),
    /// As 0 or none. Restacking leaves it alone.
    Unset,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Slot {
    Local(u16),
    Owned(u16),
}

/// What a trigger or a task listens for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Topic {
    Event(TagId),
    TagAdded(TagId),
    TagRemoved(TagId),
    Attribute(AttributeId),
    EffectApplied(Option<EffectId>),
    EffectRemoved(Option<EffectId>),
    Activated(Option<AbilityId>),
    Ended(Option<AbilityId>),
    Committed(Option<AbilityId>),
    Paid(AttributeId),
    Targeted(Option<AbilityId>),
    Interrupted(Option<AbilityId>),
    InterruptedOther(Option<AbilityId>),
    Press(InputId),
    Release(InputId),
    Confirm,
    Cancel,
    Landed,
}

#[derive(Debug)]
pub(crate) struct TriggerDef {
    pub topic: Topic,
    pub condition: Option<Expr>,
    pub cooldown: Option<InternalCooldown>,
    pub steps: ProgramId,
}

/// What a scope or a window holds until it is left.
#[derive(Debug, Default)]
pub(crate) struct Hold {
    pub tags: Vec<TagId>,
    pub effects: Vec<EffectId>,
    pub cues: Vec<TagId>,
}

/// A use of something that the game registered.
#[derive(Debug)]
pub(crate) struct CustomCall {
    /// Its place in the registry.
    pub index: u16,
    pub arguments: Vec<Expr>,
}

#[derive(Debug)]
#[repr(u8)]
pub(crate) enum Step {
    Sequence,
    /// Two children: then and else.
    If(Expr),
    /// Without `times` it is endless. `index` counts passes from 0.
    Repeat {
        times: Option<Expr>,
        condition: Option<Expr>,
        index: u16,
    },
    ForEach {
        list: Expr,
        index: u16,
    },
    Parallel,
    Race,
    Scope {
        hold: Hold,
        seconds: Option<Expr>,
    },
    /// Leaves the loop at this node.
    Break(NodeIndex),
    End,
    Fail,
    /// A child, if it has one, runs on a refusal. Without one the run fails.
    Commit,
    /// As [`Step::Commit`].
    Pay(Vec<ModifierDef>),
    Act(Action),
    Task(Task),
}
