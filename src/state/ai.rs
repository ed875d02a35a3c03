//! The running state of trees and senses.

use glam::Vec3;
use smallvec::SmallVec;

use super::{Rosters, StateBytes};
use crate::base::handles::{Handle, ObjectId, RunHandle};
use crate::base::ids::TreeId;
use crate::base::target_data::Found;
use crate::base::time::Time;
use crate::content::NodeIndex;
use crate::content::expr::Value;
use crate::state::reuse::{clone_in_place, copy_each, copy_slice};

#[derive(Debug, Default)]
pub(crate) struct AiState {
    /// An agent is taken out of its row while it handles a message.
    pub agents: PerObject<Option<Box<Agent>>>,
    pub senses: PerObject<Senses>,
    /// Frames that wait for the next step, by token.
    pub yielded: Vec<(ObjectId, u32)>,
    /// The last token given out. A token tells one visit to a node from every other.
    pub tokens: u32,
    pub buffers: AiBuffers,
}

clone_in_place! {
    AiState {
        agents, senses, yielded, tokens, buffers
    }
}

/// At most 12 bytes of data, to keep a deadline small.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum AiTimer {
    /// By the token of the frame that waits.
    Frame(ObjectId, u32),
    /// A cooldown that aborts other branches has run out.
    Recheck(ObjectId),
    Sight(ObjectId),
    Forget(ObjectId),
}

/// One actor's place in a tree.
#[derive(Debug, Default)]
pub(crate) struct Agent {
    /// None once it has been stopped.
    pub tree: Option<TreeId>,
    /// Whether it was started or stopped in place of its template's tree.
    pub is_overridden: bool,
    /// The active nodes, in node order.
    pub frames: SmallVec<[Frame; 6]>,
    /// In node order.
    pub observers: Vec<Observer>,
    /// When each `Cooldown` that has been left is ready. A spent `Once` never is.
    pub cooldowns: Vec<(NodeIndex, Time)>,
    /// What to undo if a node is aborted. A node that finishes leaves its own to its parent.
    pub undos: SmallVec<[(NodeIndex, Undo); 1]>,
    /// Of registered tasks and services, by token.
    pub extensions: Vec<(u32, StateBytes)>,
    /// Whether it has acted on every change that it was told of, so that a poll may skip the
    /// conditions that announce theirs. It only saves work, and so is not stored.
    pub is_up_to_date: bool,
}

impl Clone for Agent {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    /// Reuses memory, and spends nothing on the lists that most agents never use.
    #[inline]
    fn clone_from(&mut self, other: &Self) {
        #[inline(always)]
        fn copy_list<T: Clone>(to: &mut Vec<T>, from: &Vec<T>) {
            if !(to.is_empty() && from.is_empty()) {
                to.clone_from(from);
            }
        }
        let Self {
            tree,
            is_overridden,
            frames,
            observers,
            cooldowns,
            undos,
            extensions,
            is_up_to_date,
        } = other;
        self.tree = *tree;
        self.is_overridden = *is_overridden;
        self.is_up_to_date = *is_up_to_date;
        copy_slice(&mut self.frames, frames);
        copy_slice(&mut self.undos, undos);
        copy_list(&mut self.observers, observers);
        copy_list(&mut self.cooldowns, cooldowns);
        copy_list(&mut self.extensions, extensions);
    }
}

impl Agent {
    #[inline]
    pub fn frame(&mut self, node: NodeIndex) -> Option<&mut Frame> {
        self.frames.iter_mut().rfind(|frame| frame.node == node)
    }

    /// When a `Cooldown` or a `Once` lets its branch in again.
    pub fn ready_time(&self, node: NodeIndex) -> Time {
        let cooldown = self.cooldowns.iter().find(|&&(other, _)| other == node);
        cooldown.map_or(Time::ZERO, |&(_, ready)| ready)
    }

    #[inline]
    pub fn with_token(&self, token: u32) -> Option<Frame> {
        self.frames
            .iter()
            .rfind(|frame| frame.token == token)
            .copied()
    }
}

/// One visit to a node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub node: NodeIndex,
    pub token: u32,
    /// When it was entered, or when a loop's pass began.
    pub since: Time,
    pub memory: Memory,
}

/// What a node keeps while it is active.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Memory {
    Nothing,
    PassesLeft(u32),
    /// A bit for each choice of a `Random` that has been drawn.
    Drawn(u64),
    Running(RunHandle),
    Moving,
    Holding,
    Steering,
    /// It has given input, and ends with this result once abilities have heard it.
    Ending(bool),
}

/// A condition that is being watched, and how it last stood.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Observer {
    pub node: NodeIndex,
    /// The node whose exit ends the watch: `node` itself, or the selector that it may interrupt.
    pub scope: NodeIndex,
    pub holds: bool,
    pub value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Undo {
    Run(RunHandle),
    Aim,
    /// The press of this node, at this time, was refused and kept, so it may yet start an ability.
    Buffered(NodeIndex, Time),
}

/// What one actor knows of others.
#[derive(Debug)]
pub(crate) struct Senses {
    /// Sorted by object.
    pub known: Vec<Perception>,
    /// `Time::MAX` for one that has no sight.
    pub next_look: Time,
    pub next_forgetting: Time,
}

clone_in_place! {
    Senses {
        known, next_look, next_forgetting
    }
}

/// Someone who is seen or remembered.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Perception {
    pub object: ObjectId,
    pub is_seen: bool,
    /// Where and when it was last sensed. In a scene with no space it has no position.
    pub position: Option<Vec3>,
    pub sensed: Time,
    /// When it will be. `Time::MAX` while it is seen, or if it never will be.
    pub forgotten: Time,
}

/// What an agent is told.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TreeMessage {
    /// By token: a timer ran out, or the next step began.
    Due(u32),
    /// By token, with whether it arrived.
    Moved(u32, bool),
    /// With whether the ability completed.
    RunEnded(RunHandle, bool),
    /// Something that a condition read has announced a change.
    Recheck,
    /// The step is ending, and a condition reads what changes without notice.
    Poll,
    /// It has found, lost or forgotten someone.
    Sensed,
    /// Stop, and then start this tree, if any.
    Switch(Option<TreeId>),
    /// The actor died or is being despawned.
    Retire,
}

/// A query's candidate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    pub target: Found,
    pub position: Option<Vec3>,
    /// Its place among those generated.
    pub number: u32,
    pub score: f64,
}

/// None of this is state, so a copy starts empty.
#[derive(Debug, Default)]
pub(crate) struct AiBuffers {
    /// Messages for agents that were busy with another. It is empty between calls.
    pub inbox: Vec<(ObjectId, TreeMessage)>,
    pub query: QueryBuffers,
    pub sight: SightBuffers,
    pub rosters: Rosters,
}

/// Someone whom a look has found.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sighting {
    pub actor: ObjectId,
    pub position: Vec3,
    pub distance: f32,
}

/// Both are empty between looks.
#[derive(Debug, Default)]
pub(crate) struct SightBuffers {
    pub visible: Vec<Sighting>,
    pub lost: Vec<Perception>,
}

#[derive(Debug, Default)]
pub(crate) struct QueryBuffers {
    pub items: Vec<Item>,
    /// For each generated item, a value and a score for each test.
    pub marks: Vec<(f64, f64)>,
    pub path: Vec<Vec3>,
}

impl Clone for AiBuffers {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// A row for only some objects, found without a search.
#[derive(Debug)]
pub(crate) struct PerObject<T> {
    rows: Vec<(ObjectId, T)>,
    /// By slot. An entry counts only if its row names the same object.
    places: Vec<u32>,
}

impl<T: Clone> Clone for PerObject<T> {
    fn clone(&self) -> Self {
        Self {
            rows: self.rows.clone(),
            places: self.places.clone(),
        }
    }

    fn clone_from(&mut self, other: &Self) {
        copy_each(&mut self.rows, &other.rows, |to, from| {
            to.0 = from.0;
            to.1.clone_from(&from.1);
        });
        self.places.clone_from(&other.places);
    }
}

impl<T> Default for PerObject<T> {
    fn default() -> Self {
        Self {
            rows: Vec::new(),
            places: Vec::new(),
        }
    }
}

/// For an object that must have a row.
impl<T> std::ops::Index<ObjectId> for PerObject<T> {
    type Output = T;

    #[inline]
    fn index(&self, object: ObjectId) -> &T {
        self.get(object).expect("the object has a row")
    }
}

impl<T> std::ops::IndexMut<ObjectId> for PerObject<T> {
    #[inline]
    fn index_mut(&mut self, object: ObjectId) -> &mut T {
        self.get_mut(object).expect("the object has a row")
    }
}

impl<T> PerObject<T> {
    #[inline]
    fn place(&self, object: ObjectId) -> Option<usize> {
        let place = *self.places.get(object.slot())? as usize;
        (self.rows.get(place)?.0 == object).then_some(place)
    }

    #[inline]
    pub fn get(&self, object: ObjectId) -> Option<&T> {
        self.place(object).map(|place| &self.rows[place].1)
    }

    #[inline]
    pub fn get_mut(&mut self, object: ObjectId) -> Option<&mut T> {
        self.place(object).map(|place| &mut self.rows[place].1)
    }

    /// It does nothing if the object has a row.
    pub fn add(&mut self, object: ObjectId, row: T) {
        if self.place(object).is_none() {
            self.rows.push((object, row));
            self.record_place(self.rows.len() - 1);
        }
    }

    pub fn remove(&mut self, object: ObjectId) {
        if let Some(place) = self.place(object) {
            self.rows.swap_remove(place);
            self.record_place(place);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (ObjectId, &T)> {
        self.rows.iter().map(|(object, row)| (*object, row))
    }

    /// Drops rows, and keeps the rest in order.
    pub fn retain(&mut self, mut keep: impl FnMut(ObjectId) -> bool) {
        self.rows.retain(|row| keep(row.0));
        (0..self.rows.len()).for_each(|place| self.record_place(place));
    }

    fn record_place(&mut self, place: usize) {
        let Some(slot) = self.rows.get(place).map(|row| row.0.slot()) else {
            return;
        };
        if self.places.len() <= slot {
            self.places.resize(slot + 1, u32::MAX);
        }
        self.places[slot] = place as u32;
    }
}
