//! Plays montages. Each has one deadline at a time: its next mark.

use smallvec::SmallVec;

use super::{Next, runner, runs};
use crate::base::events::{EndReason, EventKind};
use crate::base::handles::{ObjectId, RunHandle};
use crate::base::ids::{MontageId, TagId};
use crate::base::time::Time;
use crate::content::{Mark, NodeIndex, PlayDef, Step, Task};
use crate::sim::{Change, Sim, Work};
use crate::state::{NodeState, Payload, Phase, Playing, Timer, Watcher};

fn playing_mut<'s>(sim: &'s mut Sim<'_>, run: RunHandle) -> Option<(&'s mut Playing, ObjectId)> {
    let run = sim.state.runs.get_mut(run)?;
    Some((run.montage.as_mut()?, run.me))
}

fn play_def<'a>(sim: &Sim<'a>, run: RunHandle, node: NodeIndex) -> Option<&'a PlayDef> {
    match &runner::program_of(sim, run)?.node(node).step {
        Step::Task(Task::Montage(play)) => Some(play),
        _ => None,
    }
}

pub(super) fn play_montage(
    sim: &mut Sim<'_>,
    run: RunHandle,
    node: NodeIndex,
    play: &PlayDef,
) -> Option<()> {
    let (me, token) = (
        sim.state.runs.get(run)?.me,
        runner::open_step(sim, run, node, NodeState::Open)?,
    );
    if let Some(other) = sim.state.objects.get(me)?.montage {
        interrupt_montage(sim, other, other == run);
    }
    runner::step_state(sim, run, token)?;
    sim.state.objects.get_mut(me)?.montage = Some(run);
    sim.state.runs.get_mut(run)?.montage = Some(Playing {
        montage: play.montage,
        node,
        section: play.section,
        mark: 0,
        next_section: None,
        since: sim.now(),
        position: Time::ZERO,
        rate: 0.0,
        token: 0,
        open_windows: SmallVec::new(),
    });
    playing_mut(sim, run)?.0.rate = watch_rate(sim, run, play);
    sim.notify_watchers(me, Change::ABILITIES);
    enter_section(sim, run, play.section)
}

fn interrupt_montage(sim: &mut Sim<'_>, run: RunHandle, is_own: bool) -> Option<()> {
    let node = playing_mut(sim, run)?.0.node;
    let on_interrupt = play_def(sim, run, node)?.on_interrupt;
    if on_interrupt.is_none() && !is_own {
        runs::end_run(sim, run, EndReason::Interrupted);
        return None;
    }
    // The node stays, under a new token, so that nothing already queued for the old one runs.
    runner::abort_step(sim, run, node);
    let token = runner::open_step(sim, run, node, NodeState::Open)?;
    match on_interrupt {
        Some(child) => sim.enqueue(Work::Enter { run, token, child }),
        None => sim.state.timers.schedule(
            sim.now() + Time::from_millis(1),
            Phase::Wake,
            Timer::Step(run, token),
        ),
    }
    Some(())
}

/// Closes its windows, and frees its actor for another.
pub(super) fn stop_montage(sim: &mut Sim<'_>, run: RunHandle, node: NodeIndex, interrupted: bool) {
    if playing_mut(sim, run).is_some_and(|(playing, _)| playing.node == node) {
        interrupt_windows(sim, run);
        let stopped = sim
            .state
            .runs
            .get_mut(run)
            .and_then(|run| Some((run.montage.take()?.montage, run.me)));
        let Some((montage, me)) = stopped else { return };
        if let Some(object) = sim.state.objects.get_mut(me) {
            object.montage = None;
        }
        sim.emit(
            Some(me),
            EventKind::MontageEnded {
                montage,
                interrupted,
            },
        );
        sim.notify_watchers(me, Change::ABILITIES);
    }
}

fn interrupt_windows(sim: &mut Sim<'_>, run: RunHandle) {
    while let Some(window) =
        playing_mut(sim, run).and_then(|(playing, _)| playing.open_windows.last().copied())
    {
        close_window(sim, run, window, true);
    }
}

fn watch_rate(sim: &mut Sim<'_>, run: RunHandle, play: &PlayDef) -> f64 {
    let rate = sim.watch(Watcher::MontageRate(run), |reader| {
        let eval = reader.eval(run);
        eval.finite(
            eval.number_or(&reader.defs.montages[play.montage].rate, 1.0)
                * eval.number_or(&play.rate, 1.0),
        )
    });
    rate.map_or(1.0, |rate| if rate > 0.0 { rate } else { 0.0 })
}

pub(crate) fn recheck_montage_rate(sim: &mut Sim<'_>, run: RunHandle) -> Option<()> {
    let (node, now) = (playing_mut(sim, run)?.0.node, sim.now());
    let rate = watch_rate(sim, run, play_def(sim, run, node)?);
    let (playing, _) = playing_mut(sim, run).filter(|(playing, _)| playing.rate != rate)?;
    (playing.position, playing.since, playing.rate) = (playing.position_at(now), now, rate);
    schedule_mark(sim, run)
}

fn enter_section(sim: &mut Sim<'_>, run: RunHandle, section: u16) -> Option<()> {
    let (defs, now) = (sim.defs, sim.now());
    let (playing, me) = playing_mut(sim, run)?;
    let (montage, rate) = (playing.montage, playing.rate);
    let def = defs.montages[montage].sections.get(usize::from(section))?;
    (playing.section, playing.mark, playing.next_section) = (section, 0, def.next);
    (playing.since, playing.position) = (now, Time::ZERO);
    sim.emit(
        Some(me),
        EventKind::MontagePlayed {
            montage,
            section: def.name.clone(),
            rate,
        },
    );
    schedule_mark(sim, run)
}

pub(super) fn go_to_section(
    sim: &mut Sim<'_>,
    run: RunHandle,
    montage: MontageId,
    section: u16,
    at_once: bool,
) -> Option<()> {
    let player = sim
        .state
        .objects
        .get(sim.state.runs.get(run)?.me)?
        .montage?;
    playing_mut(sim, player)
        .filter(|(playing, _)| playing.montage == montage)?
        .0
        .next_section = Some(section);
    if at_once {
        interrupt_windows(sim, player);
        enter_section(sim, player, section);
    }
    Some(())
}

fn schedule_mark(sim: &mut Sim<'_>, handle: RunHandle) -> Option<()> {
    let (now, run) = (sim.now(), sim.state.runs.get_mut(handle)?);
    let playing = run.montage.as_mut()?;
    let section = sim.defs.montages[playing.montage]
        .sections
        .get(usize::from(playing.section))?;
    let &(position, mark) = section.marks.get(usize::from(playing.mark))?;
    let ahead = position - playing.position;
    let mut wait = if ahead == Time::ZERO {
        ahead
    } else {
        Time::from_secs(ahead.as_secs() / playing.rate)
    };
    // However fast it plays, a section takes time, or one that loops would stop the clock.
    if position > Time::ZERO && playing.position == Time::ZERO {
        wait = wait.max(Time::from_millis(1));
    }
    let phase = match mark {
        Mark::Close(_) => Phase::End,
        Mark::Open(_) => Phase::Open,
        Mark::Notify(_) | Mark::End => Phase::Wake,
    };
    run.tokens = run.tokens.wrapping_add(1);
    playing.token = run.tokens;
    sim.state.timers.schedule(
        (playing.since + wait).max(now),
        phase,
        Timer::Montage(handle, playing.token),
    );
    Some(())
}

pub(crate) fn on_montage_timer(sim: &mut Sim<'_>, run: RunHandle, token: u32) -> Option<()> {
    sim.scratch.cause = sim.state.runs.get(run)?.origin.cause;
    let defs = sim.defs;
    let (playing, me) = playing_mut(sim, run).filter(|(playing, _)| playing.token == token)?;
    let (montage, node, def) = (
        playing.montage,
        playing.node,
        &defs.montages[playing.montage],
    );
    let &(_, mark) = def
        .sections
        .get(usize::from(playing.section))?
        .marks
        .get(usize::from(playing.mark))?;
    playing.mark += 1;
    match (mark, playing.next_section) {
        (Mark::End, Some(next)) => return enter_section(sim, run, next),
        (Mark::End, None) => {
            stop_montage(sim, run, node, false);
            runs::run_strand(sim, run, |sim| runner::complete_step(sim, run, node));
            return None;
        }
        (Mark::Close(window), _) => close_window(sim, run, window, false)?,
        (Mark::Open(index), _) => {
            playing.open_windows.push(index);
            let window = &def.windows[usize::from(index)];
            sim.scratch.cause = Some(sim.emit(
                Some(me),
                EventKind::WindowOpened {
                    montage,
                    name: window.name.clone(),
                },
            ));
            runs::acquire(sim, run, node, Some(index), &window.hold);
            announce_mark(sim, run, mark, window.open_event, 0.0);
        }
        (Mark::Notify(index), _) => {
            let notify = &def.notifies[usize::from(index)];
            sim.scratch.cause = Some(sim.emit(
                Some(me),
                EventKind::Notify {
                    montage,
                    name: notify.name.clone(),
                },
            ));
            notify
                .cue
                .into_iter()
                .for_each(|cue| sim.execute_cue(cue, Some(me), None, notify.magnitude));
            announce_mark(sim, run, mark, notify.event, notify.magnitude);
        }
    }
    schedule_mark(sim, run)
}

fn close_window(sim: &mut Sim<'_>, run: RunHandle, index: u16, interrupted: bool) -> Option<()> {
    let (playing, me) = playing_mut(sim, run)?;
    playing.open_windows.retain(|open| *open != index);
    let (montage, node) = (playing.montage, playing.node);
    let window = sim.defs.montages[montage].windows.get(usize::from(index))?;
    for &(_, child) in play_def(sim, run, node)?
        .handlers
        .iter()
        .filter(|handler| handler.0 == Mark::Open(index))
    {
        runner::abort_step(sim, run, child);
    }
    let key = sim.emit(
        Some(me),
        EventKind::WindowClosed {
            montage,
            name: window.name.clone(),
            interrupted,
        },
    );
    sim.with_cause(Some(key), |sim| {
        runs::release_holdings(sim, run, node, Some(index));
        if !interrupted {
            announce_mark(sim, run, Mark::Close(index), window.close_event, 0.0);
        }
    });
    Some(())
}

/// Sends a mark's event to the montage's owner, and queues the mark's handlers.
fn announce_mark(
    sim: &mut Sim<'_>,
    run: RunHandle,
    mark: Mark,
    event: Option<TagId>,
    magnitude: f64,
) -> Option<()> {
    let (node, me) = playing_mut(sim, run).map(|(playing, me)| (playing.node, me))?;
    if let Some(tag) = event {
        sim.send(
            me,
            tag,
            Payload {
                instigator: Some(me),
                magnitude,
                ..Payload::default()
            },
        );
    }
    let token = sim.state.runs.get_mut(run)?.at_node(node)?.token;
    for &(_, child) in play_def(sim, run, node)?
        .handlers
        .iter()
        .filter(|handler| handler.0 == mark)
    {
        sim.enqueue(Work::Enter { run, token, child });
    }
    Some(())
}

/// Starts a handler. One whose window has closed meanwhile gets its turn, but may not wait.
pub(crate) fn enter_handler(sim: &mut Sim<'_>, run: RunHandle, token: u32, child: NodeIndex) {
    runner::resume_step(sim, run, token, |sim, program, node| {
        runner::abort_step(sim, run, child);
        runner::execute(sim, run, program, Next::Enter(child));
        let windows = play_def(sim, run, node)?
            .handlers
            .iter()
            .filter_map(|&(mark, handler)| match mark {
                Mark::Open(window) if handler == child => Some(window),
                _ => None,
            });
        let open = &playing_mut(sim, run)?.0.open_windows;
        if windows.map(|window| open.contains(&window)).max() == Some(false) {
            runner::abort_step(sim, run, child);
        }
        None
    });
}
