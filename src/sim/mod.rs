//! What every rule works with: content, state, the game's world and scene, and queues of work.
//!
//! Rules are functions that take a [`Sim`], or a [`Reader`] if they change nothing. A rule never
//! calls a higher one: it queues [`Urgent`] work or [`Work`], which `drivers::dispatch` hands out.

mod bodies;
mod chain;
mod clocks;
pub(crate) mod components;
mod cues;
mod emit;
mod env;
mod eval;
pub(crate) mod filter_components;
mod hooks;
mod interrupter;
mod montage_spans;
mod motion;
mod own_entities;
mod past;
mod prediction;
mod properties;
mod publish;
mod questions;
mod rolls;
mod scratch;
mod signals;
mod space;
mod tallies;
mod trails;
mod variables;
mod watch;
mod work;

use hecs::World;

pub(crate) use chain::LoopMember;
pub(crate) use cues::CueSource;
pub(crate) use emit::{Dirty, Output};
pub(crate) use eval::{Eval, EvalOwner, HostRef, SourceSnapshot};
pub use hooks::Progress;
pub(crate) use hooks::{FunctionHook, SelectorHook, StepHook, TaskCall, TaskHook};
pub(crate) use interrupter::Interrupter;
pub use montage_spans::MontageSpan;
pub(crate) use montage_spans::MontageSpans;
pub(crate) use motion::Crossing;
pub(crate) use own_entities::{FightId, OwnEntities};
pub(crate) use past::Past;
pub(crate) use prediction::{Prediction, SharedRolls};
pub(crate) use rolls::Rolls;
pub(crate) use scratch::{
    Exclusive, PendingInterceptor, PendingPart, ReadScratch, Scratch, Strand,
};
pub(crate) use space::Contact;
pub(crate) use trails::{Swing, Trail};
pub(crate) use watch::Change;
pub(crate) use work::{AiWork, CopiedCast, Urgent, Work};

use crate::base::scene::{Scene, Up};
use crate::base::time::Time;
use crate::content::Defs;
use crate::state::State;

/// A fight and everything around it, for a rule that changes something.
pub(crate) struct Sim<'a> {
    pub defs: &'a Defs,
    pub state: &'a mut State,
    pub world: &'a mut World,
    pub scene: &'a mut dyn Scene,
    pub out: &'a mut Output,
    pub scratch: &'a mut Scratch,
    pub read_scratch: &'a ReadScratch,
    pub up: Up,
}

/// The same, for a rule that only asks.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub defs: &'a Defs,
    pub state: &'a State,
    pub world: &'a World,
    pub scene: &'a dyn Scene,
    pub read_scratch: &'a ReadScratch,
    pub up: Up,
}

impl Sim<'_> {
    #[inline(always)]
    pub fn reader(&self) -> Reader<'_> {
        Reader {
            defs: self.defs,
            state: self.state,
            world: self.world,
            scene: self.scene,
            read_scratch: self.read_scratch,
            up: self.up,
        }
    }

    /// Lends it by value, for a shorter time.
    #[inline]
    pub fn reborrow(&mut self) -> Sim<'_> {
        Sim {
            defs: self.defs,
            state: self.state,
            world: self.world,
            scene: self.scene,
            out: self.out,
            scratch: self.scratch,
            read_scratch: self.read_scratch,
            up: self.up,
        }
    }

    #[inline(always)]
    pub fn now(&self) -> Time {
        self.state.now
    }
}
