//! An actor's place in its tree, and what it has sensed.

use serde::{Deserialize, Serialize};

use super::{Flicks, Handle, Name, Place, Point, Value, Visit};

records! {
    struct Agent {
        /// None once it has been stopped.
        tree: Option<Name>,
        /// A hash of the tree's outline. It starts again in a tree with another.
        shape: u64,
        /// Whether the game started or stopped it, in place of its template's tree.
        is_overridden: bool,
        /// The running nodes, each with when it was entered or its loop's pass began.
        nodes: Vec<(Place, Visit, Flicks, Memory)>,
        observers: Vec<Observer>,
        /// When each `Cooldown` is ready. A spent `Once` never is.
        cooldowns: Vec<(Place, Option<Flicks>)>,
        /// What to undo if a node is aborted, oldest first.
        undos: Vec<(Place, Undo)>,
        /// The state of registered tasks and services, as postcard.
        registered: Vec<(Visit, Vec<u8>)>,
    }

    /// A condition that is being watched, and how it last stood.
    struct Observer {
        node: Place,
        /// The node whose exit ends the watch.
        scope: Place,
        holds: bool,
        value: Value,
    }

    struct Senses {
        /// Oldest object first.
        known: Vec<Perception>,
        next_look: Option<Flicks>,
        next_forgetting: Option<Flicks>,
    }

    struct Perception {
        object: Handle,
        is_seen: bool,
        position: Option<Point>,
        sensed: Flicks,
        forgotten: Option<Flicks>,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Memory {
    Nothing,
    PassesLeft(u32),
    /// A bit for each choice of a `Random` that has been drawn.
    Drawn(u64),
    Running(Handle),
    Moving,
    Holding,
    Steering,
    /// It has given input, and ends with this result once abilities have heard it.
    Ending(bool),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Undo {
    Run(Handle),
    Aim,
    /// The press of this node, at this time, is buffered.
    Buffered(Place, Flicks),
}
