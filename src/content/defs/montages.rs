//! Montages: timelines of notifies and windows.

use std::sync::Arc;

use super::steps::Hold;
use crate::base::ids::TagId;
use crate::base::time::Time;
use crate::content::expr::Expr;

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
