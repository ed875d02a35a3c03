//! What every rule works with: content, state, the game's world and scene, and queues of work.
//!
//! Rules are functions that take a [`Sim`], or a [`Reader`] if they change nothing. A rule never
//! calls a higher one: it queues [`Urgent`] work or [`Work`], which `drivers::dispatch` hands out.

mod chain;
pub(crate) mod components;
mod emit;
mod env;
mod eval;
mod hooks;
mod motion;
mod questions;
mod signals;
mod space;
mod watch;
mod work;

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use hecs::{Entity, World};
use rand_pcg::Pcg32;

pub(crate) use chain::LoopMember;
pub(crate) use emit::{Dirty, Output};
pub(crate) use eval::{Eval, EvalOwner, SourceSnapshot};
pub use hooks::Progress;
pub(crate) use hooks::{FunctionHook, SelectorHook, StepHook, TaskCall, TaskHook};
pub(crate) use space::Contact;
pub(crate) use watch::Change;
pub(crate) use work::{AiWork, Queued, Urgent, Work};

use crate::base::events::{Adjustment, EventKey};
use crate::base::handles::{ObjectId, RunHandle};
use crate::base::ids::TagId;
use crate::base::scene::{Scene, SceneHit, Up};
use crate::base::shared::Pool;
use crate::base::target_data::{Found, Target};
use crate::base::time::Time;
use crate::content::Defs;
use crate::content::expr::Value;
use crate::state::{Active, Holding, Host, State, Watcher};

/// Everything, for changing.
pub(crate) struct Sim<'a> {
    pub defs: &'a Defs,
    pub state: &'a mut State,
    pub world: &'a mut World,
    pub scene: &'a mut dyn Scene,
    pub out: &'a mut Output,
    pub scratch: &'a mut Scratch,
    pub cells: &'a ReadScratch,
    pub up: Up,
}

/// Everything, for reading.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub defs: &'a Defs,
    pub state: &'a State,
    pub world: &'a World,
    pub scene: &'a dyn Scene,
    pub cells: &'a ReadScratch,
    pub up: Up,
}

impl Sim<'_> {
    #[inline]
    pub fn reader(&self) -> Reader<'_> {
        let Self {
            defs, cells, up, ..
        } = *self;
        Reader {
            defs,
            state: self.state,
            world: self.world,
            scene: self.scene,
            cells,
            up,
        }
    }

    #[inline]
    pub fn reborrow(&mut self) -> Sim<'_> {
        let Self {
            defs, cells, up, ..
        } = *self;
        let (state, world, scene) = (&mut *self.state, &mut *self.world, &mut *self.scene);
        Sim {
            defs,
            state,
            world,
            scene,
            out: self.out,
            scratch: self.scratch,
            cells,
            up,
        }
    }

    #[inline]
    pub fn now(&self) -> Time {
        self.state.now
    }
}

/// What lasts only for one step or edit, and buffers that are kept so that a warm step allocates
/// nothing. None of it is state.
#[derive(Default)]
pub(crate) struct Scratch {
    pub urgent: VecDeque<Queued<Urgent>>,
    pub queue: VecDeque<Queued<Work>>,
    /// The runs whose steps are being run, innermost last.
    pub executing: Vec<RunHandle>,
    pub is_running_urgent: bool,
    pub is_running_queue: bool,
    /// The event that whatever happens next follows from.
    pub cause: Option<EventKey>,
    pub chain: chain::Chain,
    /// The end of the step, or of its slice, that motion must reach.
    pub step_end: Time,
    /// How many registered steps and tasks are running inside one another.
    pub extension_depth: usize,
    /// Removed, and freed once the queues are empty.
    pub pending_free: Vec<Host>,
    /// Whether a body was put somewhere, so that zones must look again at once.
    pub has_teleported: bool,
    /// The values that urgent applications are to be given.
    pub given: Vec<(u16, Value)>,

    pub found: Pool<Found>,
    pub targets: Pool<Target>,
    pub tags: Pool<TagId>,
    pub adjustments: Pool<Adjustment>,
    pub values: VecPool<Value>,
    pub actives: VecPool<Active>,
    pub holdings: VecPool<Holding>,
    pub watchers: VecPool<Watcher>,
    pub chosen: VecPool<(u64, crate::base::handles::EffectHandle)>,
    pub polled: Vec<Watcher>,
    /// By slot, for the sweep of ghosts.
    pub marks: Vec<bool>,
}

/// Empty vectors that have room.
pub(crate) struct VecPool<T>(RefCell<Vec<Vec<T>>>);

impl<T> Default for VecPool<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T> VecPool<T> {
    #[inline]
    pub fn take(&self) -> Vec<T> {
        self.0
            .borrow_mut()
            .pop()
            .unwrap_or_else(|| Vec::with_capacity(8))
    }

    #[inline(always)]
    pub fn give(&self, list: Vec<T>) {
        match list.capacity() {
            // It owns nothing, and this saves the call that would find that out.
            0 => std::mem::forget(list),
            _ => self.keep(list),
        }
    }

    #[inline]
    fn keep(&self, mut list: Vec<T>) {
        list.clear();
        self.0.borrow_mut().push(list);
    }
}

/// What even reading needs to change. A view has its own, with no generator.
#[derive(Default)]
pub(crate) struct ReadScratch {
    pub rng: RefCell<Option<Pcg32>>,
    /// Whose expression was last not finite, until it is reported.
    pub not_finite: Cell<Option<Arc<str>>>,
    pub reads: watch::Reads,
    /// How many candidates searches have looked at, until it is counted as work.
    pub searched: Cell<usize>,
    pub entities: VecPool<Entity>,
    pub scene_hits: VecPool<SceneHit>,
    pub contacts: VecPool<Contact>,
    pub objects: VecPool<ObjectId>,
    pub targets: VecPool<Target>,
    /// Targets, each with a number to sort by.
    pub ranked: VecPool<(f64, Found)>,
}

impl ReadScratch {
    /// Uniform in `[0, 1)`. A view, which must use no randomness, always gets one half.
    #[inline]
    pub fn random(&self) -> f64 {
        use rand::Rng;
        // From the raw bits, since `rand` may change how it makes a float.
        let draw = |rng: &mut Pcg32| f64::from(rng.next_u32()) / 4_294_967_296.0;
        self.rng.borrow_mut().as_mut().map_or(0.5, draw)
    }

    /// A certain outcome draws nothing.
    #[inline]
    pub fn chance(&self, probability: f64) -> bool {
        probability >= 1.0 || probability > 0.0 && self.random() < probability
    }
}

/// Holds what is only ever reached through `&mut`, so that its owner can be `Sync`.
#[derive(Default)]
pub(crate) struct Exclusive<T>(Mutex<T>);

impl<T> Exclusive<T> {
    #[inline]
    pub fn get(&mut self) -> &mut T {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}
