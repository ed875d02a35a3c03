//! A scenario as loaded, with every name resolved.

use super::expect::{EventCheck, Wanted};
use super::{Input, Member, Space};
use crate::api::{Content, Expression};
use crate::base::ids::TeamId;
use crate::base::names::lookup_key;
use crate::base::time::Time;
use crate::content::files::Diagnostic;

/// What the cases of one file share.
pub(super) struct Plan {
    pub file: String,
    pub content: Content,
    pub warnings: Vec<Diagnostic>,
}

pub(super) struct Case {
    pub name: Option<String>,
    pub line: usize,
    pub space: Space,
    /// Those who are there from the start come first.
    pub cast: Vec<Member>,
    pub starters: usize,
    pub teams: Vec<TeamId>,
    pub has_fixed_rate: bool,
    pub checks_invariants: bool,
    pub winner: Option<(Quote, Option<TeamId>)>,
    /// By time, then as written.
    pub timeline: Vec<Entry>,
    /// When its last entry is done, counting the time that `Step`s take.
    pub timeline_length: Time,
    pub events: Vec<EventCheck>,
}

impl Case {
    pub fn place_of(&self, name: &str) -> Option<usize> {
        let name = lookup_key(name);
        let mut cast = self.cast.iter();
        cast.position(|member| lookup_key(&member.name) == name)
    }
}

/// A piece of the file, on one line, for messages.
#[derive(Clone, Debug)]
pub(super) struct Quote {
    pub line: usize,
    pub text: String,
}

pub(super) struct Entry {
    pub time: Time,
    pub quote: Quote,
    pub task: Task,
}

pub(super) enum Task {
    Do(Input),
    Expect(Expression, Wanted),
}
