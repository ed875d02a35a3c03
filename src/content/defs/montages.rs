//! Montages: timelines of notifies and windows.

use std::sync::Arc;

use super::steps::Hold;
use crate::base::ids::TagId;
use crate::base::time::Time;
use crate::content::expr::{Env, Expr};

#[derive(Debug, Default)]
pub(crate) struct MontageDef {
    pub rate: Option<Expr>,
    /// Never empty. It starts at the first.
    pub sections: Vec<Section>,
    pub notifies: Vec<Notify>,
    pub windows: Vec<Window>,
}

#[derive(Debug)]
pub(crate) struct Section {
    pub name: Arc<str>,
    /// In the order they are passed, from the section's start. The last is [`Mark::End`].
    pub marks: Vec<(Time, Mark)>,
    pub next: Option<u16>,
    pub root_motion: super::RootMotion,
    /// Its seconds, unless they are constant. The marks at its end are then at `Time::MAX`.
    pub scaled_length: Option<Expr>,
}

impl Section {
    /// One that is scaled lasts a millisecond at least, and until its last fixed mark.
    pub fn length(&self, env: &impl Env) -> Time {
        let mut times = self.marks.iter().map(|&(time, _)| time);
        let last_fixed = times.rfind(|&time| time != Time::MAX).unwrap_or_default();
        let Some(length) = &self.scaled_length else {
            return last_fixed;
        };
        let seconds = Some(length.number(env)).filter(|seconds| seconds.is_finite());
        Time::from_secs(seconds.unwrap_or(0.0).clamp(0.001, 1e9)).max(last_fixed)
    }
}

/// A moment in a section. At one time they come in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mark {
    Close(u16),
    Open(u16),
    Notify(u16),
    End,
}

#[derive(Debug)]
pub(crate) struct Notify {
    pub name: Arc<str>,
    pub event: Option<TagId>,
    pub magnitude: f64,
    pub cue: Option<TagId>,
}

#[derive(Debug)]
pub(crate) struct Window {
    pub name: Arc<str>,
    pub hold: Hold,
    pub open_event: Option<TagId>,
    /// Not sent when the window is interrupted.
    pub close_event: Option<TagId>,
}
