//! Finds where a run stood among its steps.

use super::Resolver;
use crate::base::handles::Handle;
use crate::base::ids::{InputId, MontageId};
use crate::base::time::Time;
use crate::content::{Program, ProgramId, Step, Task, Topic};
use crate::persist::outline::{Outline, Owner, montage_shape};
use crate::persist::{Change, v2};
use crate::state::{Held, Holding, NodeState, OpenStep, PlayingMontage};

/// The part of a run that points into its steps.
#[derive(Default)]
pub(super) struct Position {
    pub program: ProgramId,
    pub open_steps: Vec<OpenStep>,
    pub held: Vec<Holding>,
    pub montage: Option<PlayingMontage>,
}

impl Resolver<'_> {
    /// `input` is the one that activated the run.
    pub(super) fn find_position(
        &self,
        owner: Owner,
        stored: &v2::Run,
        input: Option<InputId>,
    ) -> Result<Position, Change> {
        let defs = self.defs;
        let program = self
            .outlines
            .find_program(owner, &stored.role)
            .ok_or(Change::Removed)?;
        if !self.outlines.program(program).fits(stored.shape) {
            return Err(Change::Reshaped);
        }
        let montage = stored.montage.as_ref().map(|playing| {
            let montage = defs.montages.find(&playing.name).ok_or(Change::Removed)?;
            let is_unchanged = montage_shape(&defs.montages[montage]) == playing.shape;
            if is_unchanged {
                Ok(montage)
            } else {
                Err(Change::Reshaped)
            }
        });
        let may_activate =
            matches!(owner, Owner::Ability(ability) if defs.abilities[ability].steps == program);
        let position = self.position_in(program, stored, montage.transpose()?, input);
        let position = position.filter(|_| may_activate || stored.activation.is_none());
        if position.is_none() && !self.migration.is_patch {
            self.refuse(format_args!(
                "{} {} does not fit its definition",
                owner.label(defs),
                stored.role
            ));
        }
        position.ok_or(Change::Reshaped)
    }

    /// `None` if the steps could not have left a run like this.
    fn position_in(
        &self,
        id: ProgramId,
        stored: &v2::Run,
        montage: Option<MontageId>,
        input: Option<InputId>,
    ) -> Option<Position> {
        let outline = self.outlines.program(id);
        let program = self.defs.program(id);
        let mut open_steps = Vec::with_capacity(stored.steps.len());
        for (place, token, progress) in &stored.steps {
            let node = outline.node(place)?;
            let state = self.node_state(progress, &program.node(node).step, input)?;
            open_steps.push(OpenStep {
                node,
                token: *token,
                state,
            });
        }
        open_steps.sort_by_key(|open| open.node);

        let mut held = Vec::with_capacity(stored.held.len());
        for v2::Holding(place, window, what) in &stored.held {
            let is_running = |node: &_| {
                *node == 0
                    || open_steps
                        .binary_search_by_key(node, |open| open.node)
                        .is_ok()
            };
            let node = outline.node(place).filter(is_running)?;
            held.extend(self.held(what).map(|what| Holding {
                node,
                window: *window,
                what,
            }));
        }
        let montage = match stored.montage.as_ref().zip(montage) {
            Some((playing, montage)) => Some(self.playing(playing, montage, program, &outline)?),
            None => None,
        };
        let is_open = |node| open_steps.iter().any(|open| open.node == node);
        let is_sound = open_steps.is_sorted_by(|earlier, later| earlier.node < later.node)
            && montage.as_ref().is_none_or(|playing| is_open(playing.node));
        is_sound.then_some(Position {
            program: id,
            open_steps,
            held,
            montage,
        })
    }

    /// `None` for a tag that the content no longer has.
    pub(super) fn held(&self, held: &v2::Held) -> Option<Held> {
        Some(match *held {
            v2::Held::Tag(ref tag) => Held::Tag(self.defs.tags.find(tag)?),
            v2::Held::Effect(effect) => Held::Effect(Handle::from_bits(effect)),
            v2::Held::Cue(cue) => Held::Cue(Handle::from_bits(cue)),
            v2::Held::Spawn(spawn) => Held::Spawn(self.id(spawn)),
        })
    }

    /// `None` if `step` does not wait in that way.
    fn node_state(
        &self,
        progress: &v2::Progress,
        step: &Step,
        input: Option<InputId>,
    ) -> Option<NodeState> {
        use v2::Progress;
        Some(match (progress, step) {
            (Progress::Open, Step::Task(_) | Step::Scope { .. }) => NodeState::Open,
            (&Progress::Timed { since, ends }, Step::Task(Task::Wait(_)) | Step::Scope { .. }) => {
                NodeState::Timed {
                    since: Time::from_flicks(since),
                    ends: Time::from_flicks(ends),
                }
            }
            (Progress::Listening, Step::Task(task)) => NodeState::Listening(topic_of(task, input)?),
            (
                &Progress::Repeating {
                    passes_left,
                    began,
                    wakes,
                },
                Step::Repeat { .. },
            ) => NodeState::Repeating {
                passes_left,
                began: Time::from_flicks(began),
                wakes,
            },
            (Progress::ForEach { list, next, outer }, Step::ForEach { .. }) => NodeState::Each {
                list: self.value(list),
                next: *next,
                outer: self.value(outer),
            },
            (&Progress::Branches(left), Step::Parallel | Step::Race) => NodeState::Group {
                left,
                is_starting: false,
            },
            (
                &Progress::Moving(actor),
                Step::Task(Task::Dash(_) | Task::MoveTo { .. } | Task::Turn(_)),
            ) => NodeState::Moving(self.id(actor)),
            (Progress::Registered(bytes), Step::Task(Task::Custom(_))) => {
                NodeState::Custom(bytes[..].into())
            }
            _ => return None,
        })
    }

    fn playing(
        &self,
        stored: &v2::Montage,
        montage: MontageId,
        program: &Program,
        outline: &Outline,
    ) -> Option<PlayingMontage> {
        let v2::Montage {
            ref step,
            visit,
            section,
            next_section,
            ref open_windows,
            marks_passed,
            since,
            position,
            rate,
            name: _,
            shape: _,
        } = *stored;
        let node = outline.node(step)?;
        let def = &self.defs.montages[montage];
        let find_section = |index: u16| def.sections.get(usize::from(index));
        let fits = matches!(&program.node(node).step, Step::Task(Task::Montage(play)) if play.montage == montage)
            && usize::from(marks_passed) < find_section(section)?.marks.len()
            && next_section.is_none_or(|next| find_section(next).is_some())
            && open_windows
                .iter()
                .all(|&window| usize::from(window) < def.windows.len());
        fits.then(|| PlayingMontage {
            montage,
            node,
            section,
            mark: marks_passed,
            next_section,
            since: Time::from_flicks(since),
            position: Time::from_flicks(position),
            rate: self.number(rate, "its montage's rate"),
            token: visit,
            open_windows: open_windows[..].into(),
        })
    }
}

/// What a task listens for under this content, which a patch may have changed.
fn topic_of(task: &Task, own_input: Option<InputId>) -> Option<Topic> {
    match task {
        Task::WaitFor { topic, .. } => Some(*topic),
        Task::Press(input) => input.or(own_input).map(Topic::Press),
        Task::Release(input) => input.or(own_input).map(Topic::Release),
        Task::Aim(_) => Some(Topic::Cancel),
        _ => None,
    }
}
