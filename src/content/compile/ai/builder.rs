//! A tree while its nodes are being added.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::IN_AI;
use super::reach::Endings;
use crate::base::ids::{AbilityId, TreeId};
use crate::content::compile::variables::Scope;
use crate::content::defs::{Behavior, NodeIndex, TreeNode};
use crate::content::files::Span;

/// A tree being written.
pub(super) struct TreeBuilder {
    pub scope: Scope,
    /// Where each ability is first named.
    pub activated: BTreeMap<AbilityId, Span>,
    pub nodes: Vec<TreeNode>,
    /// For each node.
    pub endings: Vec<Endings>,
    parent: NodeIndex,
    pub depth: usize,
    /// This tree, and the subtrees that enclose the node being compiled.
    pub within: Vec<TreeId>,
}

impl TreeBuilder {
    pub fn new(id: TreeId) -> Self {
        Self {
            scope: Scope::new(IN_AI),
            activated: BTreeMap::new(),
            nodes: Vec::new(),
            endings: Vec::new(),
            parent: 0,
            depth: 0,
            within: vec![id],
        }
    }

    /// Adds a node, which is the parent of those that follow until it is closed.
    pub fn open(&mut self, behavior: Behavior, name: Option<Arc<str>>) -> NodeIndex {
        let index = self.nodes.len() as NodeIndex;
        self.nodes.push(TreeNode {
            needs_polling: behavior.needs_polling(),
            behavior,
            parent: self.parent,
            end: index + 1,
            name,
        });
        self.endings.push(Endings::EITHER);
        self.parent = index;
        index
    }

    pub fn close(&mut self, index: NodeIndex) {
        let at = usize::from(index);
        let end = self.nodes.len();
        let after = |&child: &usize| self.nodes.get(child).map(|node| usize::from(node.end));
        let children = std::iter::successors(Some(at + 1), after).take_while(|&child| child < end);
        self.endings[at] = Endings::of(
            &self.nodes[at].behavior,
            children.map(|child| self.endings[child]),
        );
        self.nodes[at].end = end as NodeIndex;
        self.parent = self.nodes[at].parent;
    }

    /// Says what the open node is before its children are compiled, since they may ask.
    pub fn define(&mut self, behavior: Behavior) {
        let node = &mut self.nodes[usize::from(self.parent)];
        node.needs_polling = behavior.needs_polling();
        node.behavior = behavior;
    }

    /// Whether only decorators lie between the open node and a selector, or the root, which is
    /// where another tree may put one.
    pub fn is_top_of_a_selector_branch(&self) -> bool {
        let parent = |&node: &NodeIndex| Some(self.nodes[usize::from(node)].parent);
        let behavior = |node: NodeIndex| &self.nodes[usize::from(node)].behavior;
        let above = std::iter::successors(parent(&self.parent), parent)
            .find(|&node| !behavior(node).is_decorator());
        above.is_some_and(|node| node == 0 || matches!(behavior(node), Behavior::Select))
    }
}
