//! One bar over a whole cast or channel, worked out from the steps that are done and those to come.
//!
//! Nothing is stored for it. The bar grows outward from the step that waits now, through every
//! step around it whose length can be told, and stops at one whose length cannot.

use hecs::Entity;
use serde::{Deserialize, Serialize};

use super::View;
use crate::base::handles::RunHandle;
use crate::base::ids::AbilityId;
use crate::base::time::Time;
use crate::content::{MontageDef, NodeIndex, PlayDef, Program, Step, Task};
use crate::sim::Eval;
use crate::state::{NodeState, PlayingMontage, Run};

/// How far an activation is through its timed steps.
///
/// Its times are the actor's own: under a [time scale](View::time_scale) they pass faster or slower.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CastBar {
    /// The activation.
    pub handle: RunHandle,
    /// Its definition.
    pub ability: AbilityId,
    /// Since the bar began.
    pub elapsed: Time,
    /// Until it is full, if nothing cuts it short or changes the lengths of its steps.
    pub left: Time,
}

impl CastBar {
    /// How full it is, from 0 to 1.
    pub fn progress(&self) -> f64 {
        match self.elapsed + self.left {
            Time::ZERO => 1.0,
            length => self.elapsed.as_secs() / length.as_secs(),
        }
    }
}

impl View<'_> {
    /// The bar of the actor's newest activation that has one.
    ///
    /// One bar covers a run of waits, montages, timed scopes and counted `Repeat`s, such as all
    /// the ticks of a channel. A `Commit` ends a bar, and so does a step of unknown length, such as
    /// aiming. The steps after either have a bar of their own. Passives are passed over.
    pub fn cast_bar(&self, actor: Entity) -> Option<CastBar> {
        let mut newest_first = self.object(actor)?.1.runs.iter().rev();
        newest_first.find_map(|&run| {
            let def = &self.defs.abilities[self.state.runs[run].ability()?];
            let is_passive = def.activates_on_grant || def.runs_while.is_some();
            if is_passive {
                None
            } else {
                self.cast_bar_of(run)
            }
        })
    }

    /// As [`cast_bar`](Self::cast_bar), for one activation, even of a passive.
    pub fn cast_bar_of(&self, activation: RunHandle) -> Option<CastBar> {
        let run = self.state.runs.get(activation)?;
        let ability = run.ability()?;
        let timeline = Timeline {
            run,
            program: self.defs.program(run.program),
            eval: self.reader().eval(activation),
            now: self.reader().wait_clock(run).reading(self.now()),
        };
        let span = match self.read_scratch.is_stand_in(run.me) {
            // A client is told only of the bar, and holds it as one wait.
            true => match run.open_steps.first()?.state {
                NodeState::Timed { since, ends } => {
                    Span::whole(self.now().min(ends) - since, ends - self.now())
                }
                _ => return None,
            },
            false => timeline.span(0)?,
        };
        Some(CastBar {
            handle: activation,
            ability,
            elapsed: span.done,
            left: span.left,
        })
    }
}

/// The part of a running step that the bar covers.
#[derive(Clone, Copy)]
struct Span {
    done: Time,
    left: Time,
    /// Whether it reaches back to the step's start, so that what came before can be added.
    has_start: bool,
    /// Whether it reaches the step's end, so that what follows can be added.
    has_end: bool,
}

impl Span {
    fn whole(done: Time, left: Time) -> Self {
        Self {
            done,
            left,
            has_start: true,
            has_end: true,
        }
    }

    /// Adds what lies just before it. `None` is something of unknown length.
    fn prepend(&mut self, length: Option<Time>) {
        match length {
            Some(length) if self.has_start => self.done += length,
            _ => self.has_start = false,
        }
    }

    fn append(&mut self, length: Option<Time>) {
        match length {
            Some(length) if self.has_end => self.left += length,
            _ => self.has_end = false,
        }
    }

    /// The same stretch, joined to nothing.
    fn alone(self) -> Self {
        Self {
            has_start: false,
            has_end: false,
            ..self
        }
    }
}

struct Timeline<'a> {
    run: &'a Run,
    program: &'a Program,
    eval: Eval<'a>,
    /// On the clock that its waits follow.
    now: Time,
}

impl Timeline<'_> {
    fn state(&self, node: NodeIndex) -> Option<&NodeState> {
        let found = self.run.open_steps.iter().find(|open| open.node == node);
        found.map(|open| &open.state)
    }

    /// The children of `node` that are under way.
    fn running_children(&self, node: NodeIndex) -> impl Iterator<Item = NodeIndex> {
        self.program.children(node).filter(|&child| {
            let descendants = child..self.program.node(child).end;
            let mut open = self.run.open_steps.iter();
            open.any(|open| descendants.contains(&open.node))
        })
    }

    /// The bar of a step that is under way. `None` while it waits for no known time.
    fn span(&self, node: NodeIndex) -> Option<Span> {
        let spans = || self.running_children(node).map(|child| self.span(child));
        let body = || spans().next().flatten();
        let timer = match self.state(node) {
            Some(&NodeState::Timed { since, ends }) if ends < Time::MAX => {
                Some(Span::whole(self.now - since, ends - self.now))
            }
            _ => None,
        };
        match &self.program.node(node).step {
            Step::Sequence => self.sequence_span(node),
            Step::Repeat {
                times: Some(_),
                index,
                ..
            } => {
                let Some(&NodeState::Repeating { passes_left, .. }) = self.state(node) else {
                    return None;
                };
                let passes_done = self.run.variables[usize::from(*index)].number() as u32;
                self.loop_span(node, passes_done, passes_left)
            }
            Step::ForEach { .. } => {
                let Some(NodeState::Each { list, next, .. }) = self.state(node) else {
                    return None;
                };
                let passes_left = (list.len() as u32).saturating_sub(*next);
                self.loop_span(node, next.saturating_sub(1), passes_left)
            }
            // An endless loop has a bar for each pass.
            Step::Repeat { .. } => body().map(Span::alone),
            Step::Race => first_to_end(spans().flatten()),
            Step::Parallel => {
                let mut last = spans().flatten().max_by_key(|span| span.left)?;
                last.has_end = spans().all(|span| span.is_some_and(|span| span.has_end));
                Some(last)
            }
            Step::Scope { .. } => first_to_end(timer.into_iter().chain(body())),
            Step::Task(Task::Montage(play)) => match &self.run.montage {
                Some(playing) if playing.node == node => self.montage_span(play, playing),
                _ => body().map(Span::alone),
            },
            Step::Task(_) => timer.or_else(|| body().map(Span::alone)),
            _ => body(),
        }
    }

    fn sequence_span(&self, node: NodeIndex) -> Option<Span> {
        let current = self.running_children(node).next()?;
        let mut span = self.span(current)?;
        let steps = Vec::from_iter(self.program.children(node));
        for &earlier in steps.iter().rev().filter(|&&step| step < current) {
            span.prepend(self.length(earlier));
        }
        for &later in steps.iter().filter(|&&step| step > current) {
            span.append(self.length(later));
        }
        Some(span)
    }

    fn loop_span(&self, node: NodeIndex, passes_done: u32, passes_left: u32) -> Option<Span> {
        let body = self.running_children(node).next()?;
        let mut span = self.span(body)?;
        let pass = self.length(body);
        if passes_done > 0 {
            span.prepend(pass.map(|pass| pass.times(passes_done.into())));
        }
        if passes_left > 0 {
            span.append(pass.map(|pass| pass.times(passes_left.into())));
        }
        Some(span)
    }

    fn montage_span(&self, play: &PlayDef, playing: &PlayingMontage) -> Option<Span> {
        let def = &self.eval.reader.defs.montages[playing.montage];
        let rate = self.rate_of(play);
        let real_time = |length: Time| at_rate(length, rate);
        let length = def
            .sections
            .get(usize::from(playing.section))?
            .length(&self.eval);
        let position = playing.position_at(self.eval.reader.state.now).min(length);
        let mut span = Span::whole(real_time(position)?, real_time(length - position)?);
        let before = self.sections_length(def, Some(play.section), Some(playing.section));
        let after = self.sections_length(def, playing.next_section, None);
        // A section that loops has a bar for each time round.
        let is_in_loop = self
            .sections_length(def, playing.next_section, Some(playing.section))
            .is_some();
        span.prepend(before.filter(|_| !is_in_loop).and_then(real_time));
        span.append(after.and_then(real_time));
        Some(span)
    }

    /// Without the actor's time scale, so that a bar stands still in stasis and does not go.
    fn rate_of(&self, play: &PlayDef) -> f64 {
        let def = &self.eval.reader.defs.montages[play.montage];
        self.eval.number_or(&def.rate, 1.0) * self.eval.number_or(&play.rate, 1.0)
    }

    /// Whether a step has an `End`, a `Fail` or a `Break` in it.
    fn can_leave(&self, node: NodeIndex) -> bool {
        let mut steps =
            (node..self.program.node(node).end).map(|inner| &self.program.node(inner).step);
        steps.any(|step| matches!(step, Step::Break(_) | Step::End | Step::Fail))
    }

    /// The sections from `first` up to `until`, or to the end, by their `next`. `None` if they do not lead there.
    fn sections_length(
        &self,
        def: &MontageDef,
        first: Option<u16>,
        until: Option<u16>,
    ) -> Option<Time> {
        let mut total = Time::ZERO;
        let mut next = first;
        for _ in 0..=def.sections.len() {
            if next == until {
                return Some(total);
            }
            let section = def.sections.get(usize::from(next?))?;
            total += section.length(&self.eval);
            next = section.next;
        }
        None
    }

    /// How long a step would take if it began now. `None` if that cannot be told, or if it leaves
    /// the steps around it, so that those after it do not follow.
    fn length(&self, node: NodeIndex) -> Option<Time> {
        let eval = &self.eval;
        let mut children = self.program.children(node).map(|child| self.length(child));
        match &self.program.node(node).step {
            Step::Sequence => children.try_fold(Time::ZERO, |sum, length| Some(sum + length?)),
            Step::If(condition) => {
                let branch = |is_then: bool| self.program.children(node).nth(usize::from(!is_then));
                let holds = eval.holds(condition);
                // A way out counts as not taken, so that the bar keeps its length until it is.
                let taken = match branch(holds) {
                    Some(exit) if self.can_leave(exit) => branch(!holds),
                    other => other,
                };
                taken.map_or(Some(Time::ZERO), |taken| self.length(taken))
            }
            Step::Repeat { times, .. } => {
                let pass = children.next().unwrap_or(Some(Time::ZERO))?;
                Some(pass.times(eval.count(times.as_ref()?).into()))
            }
            Step::ForEach { list, .. } => {
                let pass = children.next().unwrap_or(Some(Time::ZERO))?;
                Some(pass.times(eval.value(list).len() as u64))
            }
            Step::Race => children.flatten().min(),
            Step::Parallel => {
                children.try_fold(Time::ZERO, |longest, length| Some(longest.max(length?)))
            }
            Step::Scope { seconds, .. } => {
                let limit = seconds.as_ref().map(|seconds| eval.seconds(seconds));
                children.flatten().chain(limit).min()
            }
            Step::Break(_) | Step::End | Step::Fail => None,
            // The cast goes off here, so its bar must be full.
            Step::Commit => None,
            Step::Pay(_) | Step::Act(_) => Some(Time::ZERO),
            Step::Task(Task::Wait(seconds)) => Some(eval.seconds(seconds)),
            Step::Task(Task::Montage(play)) => {
                let def = &eval.reader.defs.montages[play.montage];
                at_rate(
                    self.sections_length(def, Some(play.section), None)?,
                    self.rate_of(play),
                )
            }
            Step::Task(_) => None,
        }
    }
}

/// Of steps that run side by side until one ends, the one that will. If none is known to end, the first.
fn first_to_end(spans: impl Iterator<Item = Span>) -> Option<Span> {
    spans.min_by_key(|span| if span.has_end { span.left } else { Time::MAX })
}

/// `None` for a montage that stands still.
fn at_rate(length: Time, rate: f64) -> Option<Time> {
    (rate > 0.0).then(|| length.scaled(1.0 / rate))
}
