//! Stops chains that feed themselves, and caps the work of a step.
//!
//! A chain is everything that one input, deadline or call sets off at one instant. Each trigger,
//! hook or follow-up in it is a link, whose parent is the link that caused it. Two actors' thorns
//! would hit each other for ever, so a link that is too often among its own causes is refused.

use std::sync::Arc;

use super::Sim;
use crate::base::events::{EventKind, Fault};
use crate::base::handles::{Handle, ObjectId};
use crate::base::ids::{EffectId, TreeId};
use crate::base::limits::{self, Limit};
use crate::content::ProgramId;

/// A definition that can be part of a loop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LoopMember {
    Program(ProgramId),
    Effect(EffectId),
    Tree(TreeId),
}

struct Link {
    /// One more than its parent's index, or 0.
    parent: u32,
    object: ObjectId,
    member: LoopMember,
    has_children: bool,
}

/// What set off what, since the queues were last empty.
#[derive(Default)]
pub(crate) struct Chain {
    links: Vec<Link>,
    /// The link that is running, counted from 1, or 0.
    pub(super) current: u32,
    /// By slot, how many of an object's links led to more. While it is low, no ancestry is walked.
    parents: Vec<u32>,
    /// The loops that have been reported.
    stopped: Vec<(ObjectId, LoopMember)>,
    /// Units of work in this chain, and in the earlier ones of this step.
    spent: usize,
    pub spent_by_earlier_chains: usize,
    is_exhausted: bool,
}

impl Chain {
    /// Notes that the running link leads to more, and returns it.
    #[inline]
    pub(super) fn extend(&mut self) -> u32 {
        let link = self
            .current
            .checked_sub(1)
            .and_then(|at| self.links.get_mut(at as usize));
        if let Some(link) = link.filter(|link| !link.has_children) {
            link.has_children = true;
            let slot = link.object.slot();
            if self.parents.len() <= slot {
                self.parents.resize(slot + 1, 0);
            }
            self.parents[slot] += 1;
        }
        self.current
    }

    #[inline(always)]
    pub fn finish(&mut self) {
        if !self.links.is_empty() {
            self.drop_links();
        }
        self.start_next_chain();
    }

    fn drop_links(&mut self) {
        for link in self.links.drain(..).filter(|link| link.has_children) {
            self.parents[link.object.slot()] = 0;
        }
        self.stopped.clear();
    }

    /// Gives the next deadline an allowance of its own, while the queue still refers to the links.
    #[inline]
    pub fn start_next_chain(&mut self) {
        self.spent_by_earlier_chains += std::mem::take(&mut self.spent);
        self.current = 0;
        self.is_exhausted = false;
    }

    fn ancestry(&self) -> impl Iterator<Item = &Link> {
        let link = |number: u32| self.links.get(number.checked_sub(1)? as usize);
        std::iter::successors(link(self.current), move |child| link(child.parent))
    }
}

impl Sim<'_> {
    /// Counts work against the chain's cap. Once it returns false, the chain must wind down.
    #[inline]
    pub fn charge_work(&mut self, units: usize) -> bool {
        let chain = &mut self.scratch.chain;
        // Looking at a candidate in a search counts as half a unit.
        chain.spent += units + self.read_scratch.searched.take() / 2;
        chain.spent <= limits::CHAIN_WORK || self.has_work_left()
    }

    #[cold]
    fn has_work_left(&mut self) -> bool {
        let chain = &mut self.scratch.chain;
        let allowance = limits::CHAIN_WORK + limits::WORK_PER_SPAWN * self.state.objects.len();
        if !chain.is_exhausted && chain.spent > allowance {
            chain.is_exhausted = true;
            self.limit_reached(
                None,
                Limit::ChainWork,
                "the work that one action may set off",
            );
        }
        if self.scratch.chain.is_exhausted {
            self.out.last_limit = Some(Limit::ChainWork);
        }
        !self.scratch.chain.is_exhausted
    }

    /// Adds a link to the running chain, unless it recurs too often among its own causes.
    #[inline]
    pub fn extend_chain(&mut self, object: ObjectId, member: LoopMember) -> bool {
        let parents = self
            .scratch
            .chain
            .parents
            .get(object.slot())
            .copied()
            .unwrap_or(0);
        if parents as usize >= limits::RECURRENCES && self.stops_loop(object, member) {
            return false;
        }
        let chain = &mut self.scratch.chain;
        let parent = chain.extend();
        chain.links.push(Link {
            parent,
            object,
            member,
            has_children: false,
        });
        chain.current = chain.links.len() as u32;
        self.charge_work(1)
    }

    /// Whether this link would recur too often among its own causes.
    #[cold]
    fn stops_loop(&mut self, object: ObjectId, member: LoopMember) -> bool {
        let chain = &self.scratch.chain;
        let is_same = |link: &Link| link.object == object && link.member == member;
        let recurrences = chain.ancestry().filter(|link| is_same(link)).count();
        let is_loop = recurrences >= limits::RECURRENCES;
        // The walk itself is work, or a very deep chain could make it cost without limit.
        let cost = (chain.ancestry().count() + chain.stopped.len()) / 256;
        // Each loop is reported once a chain, with its members in the order that they ran.
        if is_loop && !chain.stopped.contains(&(object, member)) {
            let between: Vec<&Link> = chain.ancestry().take_while(|link| !is_same(link)).collect();
            let mut definitions = vec![self.label(member)];
            for label in between.iter().rev().map(|link| self.label(link.member)) {
                if !definitions.contains(&label) {
                    definitions.push(label);
                }
            }
            self.scratch.chain.stopped.push((object, member));
            self.out.last_limit = Some(Limit::Recurrences);
            self.emit(Some(object), EventKind::Fault(Fault::Loop { definitions }));
        }
        self.charge_work(cost);
        is_loop
    }

    fn label(&self, member: LoopMember) -> Arc<str> {
        match member {
            LoopMember::Program(program) => Arc::clone(&self.defs.program(program).label),
            LoopMember::Effect(effect) => Arc::clone(&self.defs.effects[effect].label),
            LoopMember::Tree(tree) => crate::content::label("tree", self.defs.ai.trees.name(tree)),
        }
    }
}
