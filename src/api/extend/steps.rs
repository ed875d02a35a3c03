//! Registers steps, tasks, functions and target actors.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Call, Context, Progress};
use crate::api::{Value, value};
use crate::base::target_data::Target;
use crate::content::expr::Type;
use crate::content::{Registry, Role};
use crate::sim::{FunctionHook, SelectorHook, StepHook, TaskCall, TaskHook};
use crate::state::StateBytes;

/// Something of the game's that takes time: a step that waits, or a leaf of a tree.
pub trait Task: Send + Sync + 'static {
    /// What one use of it remembers. It is snapshotted, checksummed and saved with the fight, in
    /// postcard's format, so keep entities and hash maps out of it: take actors as arguments.
    type State: Clone + Serialize + DeserializeOwned;

    /// Begins. It is polled straight away.
    fn start(&self, context: &mut Context<'_>) -> Self::State;

    /// Goes on, and says when to be polled next. Its arguments are worked out afresh for each poll.
    fn poll(&self, state: &mut Self::State, context: &mut Context<'_>) -> Progress;

    /// It is being stopped before it has finished.
    #[allow(unused_variables)]
    fn abort(&self, state: Self::State, context: &mut Context<'_>) {}
}

pub(super) fn task_hook<T: Task>(task: T) -> TaskHook {
    Box::new(move |sim, place, extension, arguments, call, bytes| {
        Context::enter(sim, place, extension, arguments, |context| {
            let mut state = if call == TaskCall::Start {
                task.start(context)
            } else {
                postcard::from_bytes(bytes).ok()?
            };
            if call == TaskCall::Abort {
                task.abort(state, context);
                return Some(Progress::Done);
            }
            let progress = task.poll(&mut state, context);
            *bytes = postcard::to_extend(&state, StateBytes::new()).ok()?;
            Some(progress)
        })
    })
}

impl Registry {
    /// Adds a step that takes no time.
    #[must_use]
    pub fn step(
        self,
        name: &str,
        parameters: &[(&str, Type)],
        run: impl Fn(&mut Context<'_>) + Send + Sync + 'static,
    ) -> Self {
        let hook: StepHook = Box::new(move |sim, place, extension, arguments| {
            Context::enter(sim, place, extension, arguments, &run)
        });
        self.add(Role::Step, name, parameters, hook)
    }

    /// Adds a step that waits.
    #[must_use]
    pub fn task(self, name: &str, parameters: &[(&str, Type)], task: impl Task) -> Self {
        self.add(Role::Task, name, parameters, task_hook(task))
    }

    /// Adds a function to expressions. A result that is not finite, or not of the type that it
    /// `gives`, is dropped and reported. A live value that calls it is worked out again each step.
    #[must_use]
    pub fn function<V: Into<Value>>(
        self,
        name: &str,
        parameters: &[(&str, Type)],
        gives: Type,
        function: impl Fn(&Call<'_>) -> V + Send + Sync + 'static,
    ) -> Self {
        let hook: FunctionHook = Box::new(move |eval, extension, arguments| {
            let result = function(&Call::new(*eval, extension, arguments)).into();
            value::to_internal(eval.reader, &result, gives).unwrap_or_else(|| {
                eval.note_not_finite();
                if gives == Type::Number {
                    f64::NAN.into()
                } else {
                    crate::content::expr::Value::None
                }
            })
        });
        self.add(Role::Function(gives), name, parameters, hook)
    }

    /// Adds a target actor, which appends what it finds. The usual filter, order and limit apply afterwards.
    ///
    /// Without an `order` its own order stands, so that must not come from a hecs query.
    #[must_use]
    pub fn target_actor(
        self,
        name: &str,
        parameters: &[(&str, Type)],
        find: impl Fn(&Call<'_>, &mut Vec<Target>) + Send + Sync + 'static,
    ) -> Self {
        let hook: SelectorHook = Box::new(move |eval, extension, arguments, found| {
            let mut targets = eval.reader.read_scratch.targets.take();
            find(&Call::new(*eval, extension, arguments), &mut targets);
            targets
                .iter()
                .filter_map(|&target| value::target_to_internal(eval.reader, target))
                .for_each(found);
            eval.reader.read_scratch.targets.give(targets);
        });
        self.add(Role::TargetActor, name, parameters, hook)
    }
}
