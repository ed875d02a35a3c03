//! Behavior trees, with their subtrees written out.

use std::sync::Arc;

use crate::base::ids::{AbilityId, InputId, KeyId, QueryId};
use crate::content::defs::{Attitudes, CustomCall, NodeIndex};
use crate::content::expr::Expr;

#[derive(Debug, Default)]
pub(crate) struct TreeDef {
    pub label: Arc<str>,
    /// Depth first, so a node's descendants are the range that follows it. The first is a
    /// [`Behavior::Restart`].
    pub nodes: Vec<TreeNode>,
}

impl TreeDef {
    #[inline]
    pub fn node(&self, index: NodeIndex) -> &TreeNode {
        &self.nodes[usize::from(index)]
    }

    #[inline]
    pub fn first_child(&self, parent: NodeIndex) -> Option<NodeIndex> {
        (parent + 1 < self.node(parent).end).then_some(parent + 1)
    }

    #[inline]
    pub fn next_sibling(&self, child: NodeIndex) -> Option<NodeIndex> {
        let TreeNode { parent, end, .. } = *self.node(child);
        (end < self.node(parent).end).then_some(end)
    }

    pub fn children(&self, parent: NodeIndex) -> impl Iterator<Item = NodeIndex> + '_ {
        std::iter::successors(self.first_child(parent), |&child| self.next_sibling(child))
    }

    /// The decorators with which a branch begins, outermost first.
    #[inline]
    pub fn head(&self, branch: NodeIndex) -> impl Iterator<Item = NodeIndex> + '_ {
        let nodes = std::iter::successors(Some(branch), |&node| self.first_child(node));
        nodes.take_while(|&node| self.node(node).behavior.is_decorator())
    }
}

#[derive(Debug)]
pub(crate) struct TreeNode {
    pub behavior: Behavior,
    /// The root is its own.
    pub parent: NodeIndex,
    /// One past its last descendant.
    pub end: NodeIndex,
    /// As [`Behavior::needs_polling`].
    pub needs_polling: bool,
    /// None for a node that content did not write as one, which paths and traces leave out.
    pub name: Option<Arc<str>>,
}

#[derive(Debug)]
pub(crate) enum Behavior {
    Select,
    Sequence,
    /// A weight for each child.
    Random(Vec<Expr>),
    /// The main child, then a [`Self::Restart`] of the background.
    Parallel,
    /// Runs its child over and over, whatever the result.
    Restart,
    /// Runs beside its one child.
    Service(Box<ServiceDef>),
    Guard(Guard, Aborts),
    /// Without a count it is endless. It fails when its child does.
    Repeat(Option<Expr>),
    TimeLimit(Expr),
    Invert,
    ForceSuccess,
    Subtree,
    Hold(InputId),
    Steer(Expr),
    Task(TreeTaskDef),
}

impl Behavior {
    #[inline]
    pub fn is_decorator(&self) -> bool {
        !matches!(
            self,
            Self::Select
                | Self::Sequence
                | Self::Random(_)
                | Self::Parallel
                | Self::Restart
                | Self::Service(_)
                | Self::Task(_)
        )
    }

    /// Whether its condition may change with no notice to those who watch it.
    pub fn needs_polling(&self) -> bool {
        match self {
            Self::Guard(Guard::If { condition, watched }, _) => {
                !(condition.announces_changes() && watched.iter().all(Expr::announces_changes))
            }
            Self::Task(TreeTaskDef::WaitUntil(condition)) => !condition.announces_changes(),
            _ => true,
        }
    }

    #[inline]
    pub fn aborts(&self) -> Aborts {
        match self {
            Self::Guard(_, aborts) => *aborts,
            _ => Aborts::default(),
        }
    }
}

/// A decorator that decides whether its branch may start.
#[derive(Debug)]
pub(crate) enum Guard {
    /// A change in `watched` counts as a change in the condition.
    If {
        condition: Expr,
        watched: Option<Expr>,
    },
    Chance(Expr),
    Cooldown(Expr),
    Once,
    Custom(CustomCall),
}

/// What a guard interrupts when its answer changes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Aborts {
    /// Its own branch.
    pub own: bool,
    /// The later branches of its selector.
    pub lower: bool,
}

#[derive(Debug)]
pub(crate) enum TreeTaskDef {
    Finish(bool),
    /// Without seconds, for ever.
    Wait(Option<Expr>),
    WaitUntil(Expr),
    Activate {
        ability: AbilityId,
        target: Option<Expr>,
        waits: bool,
    },
    Press(InputId),
    Aim(Option<Expr>),
    Confirm,
    Cancel,
    MoveTo {
        goal: Expr,
        within: Option<Expr>,
        speed: Option<Expr>,
    },
    Face(Expr),
    Write(KeyWrite),
    Stop,
    Custom(CustomCall),
}

/// Something that writes a key, as a task or as a service.
#[derive(Debug)]
pub(crate) enum KeyWrite {
    Value {
        key: KeyId,
        value: Expr,
    },
    Query {
        key: KeyId,
        query: QueryId,
        target: Option<Expr>,
    },
}

#[derive(Debug)]
pub(crate) struct ServiceDef {
    pub duty: Duty,
    pub every: Expr,
    /// Each interval is up to this much shorter or longer.
    pub deviation: Option<Expr>,
}

#[derive(Debug)]
pub(crate) enum Duty {
    Write(KeyWrite),
    Perceive(PerceiveDef),
    Custom(CustomCall),
}

#[derive(Debug)]
pub(crate) struct PerceiveDef {
    pub actor: Option<KeyId>,
    /// Where the chosen actor was last sensed.
    pub position: Option<KeyId>,
    pub teams: Attitudes,
    /// It reads the candidate as `target`.
    pub condition: Option<Expr>,
    /// Whether `actor` may be someone who is remembered, and not in sight.
    pub unseen: bool,
}
