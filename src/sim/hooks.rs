//! Registered extensions as the rules call them. The public traits are adapted to these.
//!
//! Each takes its place in the registry, by which it knows its parameters.

use super::{Eval, EvalOwner, Sim};
use crate::base::target_data::Found;
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::state::StateBytes;

pub(crate) type FunctionHook = Box<dyn Fn(&Eval<'_>, u16, &[Value]) -> Value + Send + Sync>;

/// Hands over what it finds, in order.
pub(crate) type SelectorHook =
    Box<dyn Fn(&Eval<'_>, u16, &[Value], &mut dyn FnMut(Found)) + Send + Sync>;

pub(crate) type StepHook = Box<dyn Fn(&mut Sim<'_>, EvalOwner, u16, &[Value]) + Send + Sync>;

/// Returns `None` when the task's state cannot be stored or read back.
pub(crate) type TaskHook = Box<
    dyn Fn(&mut Sim<'_>, EvalOwner, u16, &[Value], TaskCall, &mut StateBytes) -> Option<Progress>
        + Send
        + Sync,
>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TaskCall {
    Start,
    Poll,
    Abort,
}

/// What a registered task says when it is polled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// It has finished.
    Done,
    /// It has failed, which fails its ability or its tree's node.
    Failed,
    /// Poll it again at the end of the step.
    Running,
    /// Poll it again after this long, and at least a millisecond. Until then it costs nothing.
    Sleep(Time),
}
