//! Steps under way.

use serde::{Deserialize, Serialize};

use super::{Flicks, Handle, Name, Origin, Place, Value, Variable, Visit};

records! {
    struct Run {
        id: Handle,
        host: Host,
        /// Which of its host's lists of steps it is, such as `steps` or `triggers[1]`.
        role: String,
        /// A hash of those steps' outline. It cannot go on in steps with another.
        shape: u64,
        source: Option<Handle>,
        origin: Origin,
        level: f64,
        started: Flicks,
        activation: Option<Activation>,
        variables: Vec<Variable>,
        targets: Value,
        /// What started it, or last woke it.
        event: Event,
        /// Of its last step that hit.
        result: Outcome,
        /// The steps that are waiting, or that others are waiting inside.
        steps: Vec<(Place, Visit, Progress)>,
        /// Oldest first.
        held: Vec<Holding>,
        montage: Option<Montage>,
        last_visit: Visit,
        /// How many signals have woken it, by which a loop knows that a pass waited.
        wakes: u32,
    }

    struct Activation {
        input: Option<Name>,
        is_committed: bool,
        released: Option<Flicks>,
        is_for_tree: bool,
        is_echo: bool,
    }

    struct Event {
        tag: Option<Name>,
        instigator: Option<Handle>,
        target: Option<Handle>,
        causer: Option<Handle>,
        magnitude: f64,
        change: f64,
        ability: Option<Name>,
        from_ability: Option<Name>,
        is_echo: bool,
        targets: Value,
        tags: Vec<Name>,
        instigator_tags: Vec<Name>,
        target_tags: Vec<Name>,
        outcome: Outcome,
    }

    #[derive(Copy)]
    struct Outcome {
        raw: f64,
        mitigated: f64,
        absorbed: f64,
        dealt: f64,
        overkill: f64,
        landed: bool,
        killed: bool,
    }

    struct Montage {
        name: Name,
        /// A hash of the order of its sections and marks.
        shape: u64,
        /// The step that plays it.
        step: Place,
        visit: Visit,
        /// Sections and windows are counted from 0, as they are written.
        section: u16,
        next_section: Option<u16>,
        open_windows: Vec<u16>,
        /// How many of the section's notifies, openings and closings have passed.
        marks_passed: u16,
        /// At `since` it was `position` into the section, and has played at `rate` from then.
        since: Flicks,
        position: Flicks,
        rate: f64,
    }
}

/// Whose steps they are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Host {
    /// The object that lists the run.
    #[default]
    Object,
    Grant(Handle),
    Effect(Handle),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Progress {
    /// It has nothing to remember.
    Open,
    Timed {
        since: Flicks,
        ends: Flicks,
    },
    /// For whatever the step names.
    Listening,
    /// `began` and `wakes` are as of the start of this pass.
    Repeating {
        passes_left: u32,
        began: Flicks,
        wakes: u32,
    },
    /// `outer` is what `targets` was before.
    ForEach {
        list: Value,
        next: u32,
        outer: Value,
    },
    /// How many branches of a parallel or a race must yet finish.
    Branches(u16),
    /// The actor whose move it waits for.
    Moving(Handle),
    /// A registered task's own state, as postcard.
    Registered(Vec<u8>),
}

/// The step that holds it, the montage's window if it is one's, and what must be given back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Holding(pub Place, pub Option<u16>, pub Held);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Held {
    Tag(Name),
    Effect(Handle),
    Cue(Handle),
    Spawn(Handle),
}
