//! Version 2 of the stored formats: a fight as gameplay, with definitions by name.
//!
//! The encoding is CBOR with the names of fields and variants, so **the names here are the
//! format**, and their order is not. A field at its default is left out, and a missing one is read
//! as its default: that is how a field is added. An unknown one is refused, since ignoring it would
//! lose something unreported. These types use nothing of running state.

/// Declares structs whose fields may all be left out.
macro_rules! records {
    ($($(#[$doc:meta])* struct $name:ident {
        $($(#[$field_doc:meta])* $field:ident: $type:ty,)*
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {$(
            $(#[$field_doc])*
            #[serde(skip_serializing_if = "crate::persist::v2::is_default")]
            pub $field: $type,
        )*}
    )*};
}

mod actor;
mod ai;
mod clock;
mod object;
mod replay;
mod run;
mod ties;
mod value;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use actor::*;
pub use ai::*;
pub use clock::*;
pub use object::*;
pub use replay::*;
pub use run::*;
pub use ties::*;
pub use value::*;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A definition's name, as content spelled it.
pub type Name = String;
/// A moment or a length, at 705,600,000 to a second.
pub type Flicks = u64;
/// A serial number above 24 bits of slot. The game may hold one across a save.
pub type Handle = u64;
/// Where a step or a tree's node is written, such as `steps[2].then[0]`. See `outline`.
pub type Place = String;
/// Tells one visit to a step or a node from the next. Those who wait are served in its order.
pub type Visit = u32;
pub type Point = [f32; 3];

records! {
    /// The payload of a save.
    struct Fight {
        /// The hash of the content that it ran under.
        content: u64,
        up: Up,
        now: Flicks,
        rng: Rng,
        /// Every attribute of that content, at the values of any actor that does not list it.
        attributes: BTreeMap<Name, Attribute>,
        /// By template, for the actors in the fight.
        kits: BTreeMap<Name, Kit>,
        /// Oldest first.
        objects: Vec<Object>,
        cues: Vec<Cue>,
        attachments: Vec<Attachment>,
        tallies: Vec<TallyEntry>,
        /// In the order that they will come. One may have been superseded, and is then ignored.
        deadlines: Vec<(Flicks, Phase, Deadline)>,
        /// Given since the last step, each with its actor.
        inputs: Vec<(Handle, Input)>,
        /// What an object's `watchers` refer to.
        watchable: Vec<Watchable>,
        /// Those that look again as each step ends.
        polled: Vec<Watcher>,
        /// Loops that wait for the next step, by run.
        yielded_steps: Vec<(Handle, Visit)>,
        /// Tree nodes that wait for the next step, by actor.
        yielded_nodes: Vec<(Handle, Visit)>,
        /// The latest visit to any tree's node.
        last_tree_visit: Visit,
        /// As an object's, for events that happened to nobody.
        events_now: Vec<u16>,
        allocation: Allocation,
    }

    /// The state of a PCG-32 generator.
    struct Rng {
        state: u64,
        increment: u64,
    }

    /// What decides the handles still to come. Results depend on them: they are in events and their
    /// keys, and objects move in the order of their slots.
    struct Allocation {
        objects: Handles,
        effects: Handles,
        grants: Handles,
        runs: Handles,
        cues: Handles,
        /// How many despawned actors the last sweep kept, which decides when slots are next freed.
        ghosts_kept: u32,
        /// How many deadlines the last purge kept, which decides when the next one comes.
        deadlines_kept: u32,
    }

    struct Handles {
        /// The latest serial number.
        issued: u64,
        /// The last is used next.
        free_slots: Vec<u32>,
    }

    /// What an actor's definition gave it, by which a patch knows what to add and to take away.
    struct Kit {
        abilities: Vec<Name>,
        effects: Vec<Name>,
        radius: f32,
        height: f32,
    }

    /// A looping cue.
    struct Cue {
        id: Handle,
        tag: Name,
        on: Option<Handle>,
        position: Option<Point>,
        started: Flicks,
        ends: Option<Flicks>,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Up {
    Y,
    #[default]
    Z,
}

/// The order of deadlines within one instant.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Phase {
    End,
    Open,
    Period,
    Wake,
    Think,
    Motion,
    Retry,
}

/// The handle is an object's, unless the name says otherwise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Deadline {
    EffectEnd(Handle),
    EffectPeriod(Handle),
    RunStep(Handle, Visit),
    RunMontage(Handle, Visit),
    CueEnd(Handle),
    Cooldown(Handle, Name),
    Lifetime(Handle),
    ZonePeriod(Handle),
    Impact(Handle),
    Move(Handle),
    Arrival(Handle),
    RetryInput(Handle),
    TreeNode(Handle, Visit),
    TreeRecheck(Handle),
    Sight(Handle),
    Forget(Handle),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    Press(Name),
    Release(Name),
    /// All that is down: the inputs, and then confirm and cancel.
    Held(Vec<Name>, bool, bool),
    Aim(Aim),
    Steer(Point),
    Confirm,
    Cancel,
}

/// A live value, which must be worked out again when what it read changes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Watcher {
    Effect(Handle),
    RunStep(Handle, Visit),
    RunMontageRate(Handle),
    /// An actor's held or buffered input, which was refused.
    Input(Handle),
    /// The conditions of an actor's tree.
    Tree(Handle),
}

/// A part of an object that a live value may have read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Watchable {
    Tags,
    Life,
    Effects,
    Abilities,
    Variables,
    Controls,
    Senses,
    LevelOrTeam,
    /// One of these.
    Attributes(Vec<Name>),
    Keys(Vec<Name>),
}

/// The value that most of these have, if any has a majority, and otherwise one of them.
///
/// It is chosen for [`Fight::attributes`], so that an attribute which nobody uses is written once.
pub fn usual_value(values: impl Iterator<Item = Attribute>) -> Option<Attribute> {
    let mut leader = None;
    let mut lead = 0u32;
    for value in values {
        if lead == 0 {
            leader = Some(value);
        }
        lead = if leader == Some(value) {
            lead + 1
        } else {
            lead - 1
        };
    }
    leader
}
