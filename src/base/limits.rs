//! Limits, set well above real use.
//!
//! Past a limit on content, loading stops with an error that names it. Past one on a fight, the
//! request is refused and a [`Fault`](crate::Fault) says so, with its [`Limit`]. A release may
//! raise any of them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The size of one content file, in bytes.
pub const FILE_BYTES: usize = 8 << 20;

/// The size of all the files of one load, in bytes.
pub const CONTENT_BYTES: usize = 64 << 20;

/// The files of one load.
pub const FILES: usize = 10_000;

/// The entries of any kind, content or not, in the folders that one load searches.
pub const FOLDER_ENTRIES: usize = 200_000;

/// How deep brackets may nest in a file.
pub const NESTING: usize = 64;

/// The values in all the files of one load: each number, text, list, map, step and table cell is one.
pub const VALUES: usize = 2_000_000;

/// The errors that one load lists, and likewise the warnings. A last one says that more were left out.
pub const DIAGNOSTICS: usize = 1_000;

/// The length of one expression, in bytes.
pub const EXPRESSION_BYTES: usize = 4_096;

/// How deep operators, calls and brackets may nest in an expression.
pub const EXPRESSION_DEPTH: usize = 64;

/// The values that constants and formulas may write out into one expression.
pub const FORMULA_VALUES: usize = 20_000;

/// The length of a definition's or a tag's name, in bytes.
pub const NAME_BYTES: usize = 256;

/// The definitions of one kind, and the tags with their implied parents.
pub const DEFINITIONS: usize = 60_000;

/// The attributes of one content. Every actor has all of them.
pub const ATTRIBUTES: usize = 1_024;

/// The named inputs of one content.
pub const INPUTS: usize = 64;

/// The variables of one definition, hidden counters included, and the entries of any other list in it.
pub const LIST_ENTRIES: usize = 1_024;

/// The named values of one ability.
pub const NAMED_VALUES: usize = 32;

/// The steps of one ability, trigger or hook, with its fragments written out.
pub const STEPS: usize = 10_000;

/// How deep steps may nest, with fragments written out, and how long a line of `extends` may be.
pub const STEP_DEPTH: usize = 64;

/// The values and bytes of expressions that fragments, formulas, subtrees and `extends` may copy in one load.
pub const EXPANSION: usize = 2_000_000;

/// The actors, projectiles and zones in one fight.
pub const SPAWNS: usize = 250_000;

/// Spawns times attributes. Content with more than 64 attributes has room for fewer spawns.
pub const ATTRIBUTE_CELLS: usize = 16_000_000;

/// The lasting effects on one actor, and likewise its granted abilities and its running programs.
pub const PER_ACTOR: usize = 1_024;

/// The lasting effects in one fight, and likewise its granted abilities, its timed cues and the entries of its tallies.
pub const RECORDS: usize = 1_000_000;

/// The programs that run at once in one fight: abilities, triggers and hooks.
pub const RUNS: usize = 250_000;

/// The entries of one list that `Remember` adds to, and of one actor's tally.
pub const REMEMBERED: usize = 4_096;

/// The parts of one hit, with those that rules make.
pub const HIT_PARTS: usize = 32;

/// The highest time scale, and the highest rate of an effect's period or duration. More counts as this.
pub const TIME_SCALE: usize = 100;

/// How often one trigger on one entity may appear among its own causes.
pub const RECURRENCES: usize = 16;

/// The steps, hits and triggers that one input, deadline or call may set off at once.
pub const CHAIN_WORK: usize = 250_000;

/// The same, for a whole step. Past it the step stops early, and the clock stays where it got to.
pub const STEP_WORK: usize = 2_000_000;

/// What each actor, projectile and zone adds to [`CHAIN_WORK`] and [`STEP_WORK`].
pub const WORK_PER_SPAWN: usize = 32;

/// How deep registered steps and tasks may run inside one another.
pub const EXTENSION_DEPTH: usize = 16;

/// The events that wait to be drained, unless the builder says otherwise.
pub const EVENTS: usize = 1 << 19;

/// The inputs that wait for the next step.
pub const QUEUED_INPUTS: usize = 1 << 20;

/// The debug shapes that show at once.
pub const DEBUG_SHAPES: usize = 100_000;

/// The nodes and services of one behavior tree, with its subtrees written out.
pub const TREE_NODES: usize = 10_000;

/// How deep a tree's nodes may nest, with its subtrees written out.
pub const TREE_DEPTH: usize = 64;

/// The choices of one `Random` node.
pub const RANDOM_CHOICES: usize = 64;

/// The actors that one actor sees or remembers. Past it, the one sensed longest ago is forgotten.
pub const PERCEIVED: usize = 256;

/// The items that one run of a query may generate.
pub const QUERY_ITEMS: usize = 10_000;

/// A query's items times the contexts that one of its tests measures them from.
pub const QUERY_PAIRS: usize = 100_000;

/// The tests of one query.
pub const QUERY_TESTS: usize = 32;

macro_rules! limits_on_a_fight {
    ($($variant:ident $constant:ident,)*) => {
        /// Which of the limits on a fight was reached. It displays as the name of its constant.
        ///
        /// Errors and refusals say only that it was a limit. [`Fault::Limit`](crate::Fault::Limit)
        /// and [`Combat::last_limit`](crate::Combat::last_limit) say which.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Limit {$(
            #[doc = concat!("[`", stringify!($constant), "`]")]
            $variant,
        )*}

        impl fmt::Display for Limit {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self {
                    $(Self::$variant => stringify!($constant),)*
                })
            }
        }
    };
}

limits_on_a_fight! {
    Spawns SPAWNS,
    AttributeCells ATTRIBUTE_CELLS,
    PerActor PER_ACTOR,
    Records RECORDS,
    Runs RUNS,
    Remembered REMEMBERED,
    Recurrences RECURRENCES,
    ChainWork CHAIN_WORK,
    StepWork STEP_WORK,
    ExtensionDepth EXTENSION_DEPTH,
    Events EVENTS,
    QueuedInputs QUEUED_INPUTS,
    DebugShapes DEBUG_SHAPES,
    Perceived PERCEIVED,
    QueryItems QUERY_ITEMS,
    QueryPairs QUERY_PAIRS,
    HitParts HIT_PARTS,
}

impl Limit {
    /// The limit that a fight would pass by having this many spawns.
    pub(crate) fn passed_by_spawns(spawns: usize, attributes: usize) -> Option<Self> {
        if spawns > SPAWNS {
            return Some(Self::Spawns);
        }
        (spawns * attributes > ATTRIBUTE_CELLS).then_some(Self::AttributeCells)
    }

    /// The limit that leaves no room for another lasting effect, or another granted ability.
    #[inline]
    pub(crate) fn filled_by_records(on_actor: usize, in_fight: usize) -> Option<Self> {
        if on_actor >= PER_ACTOR {
            return Some(Self::PerActor);
        }
        (in_fight >= RECORDS).then_some(Self::Records)
    }
}
