//! Plays montages. Each has one deadline at a time: its next mark, which is a notify, a window's
//! opening or closing, or its section's end.

use smallvec::SmallVec;

use super::{Next, runner, runs};
use crate::base::events::{EndReason, EventKind};
use crate::base::handles::RunHandle;
use crate::base::ids::{MontageId, TagId};
use crate::base::time::Time;
use crate::content::{Mark, NodeIndex, Pace, PlayDef, Step, Task};
use crate::rules::movement;
use crate::sim::{Change, CueSource, Interrupter, Sim, Work};
use crate::state::{NodeState, Payload, Phase, PlayingMontage, Timer, Watcher};

/// The montage of a run that is known to be playing one.
fn playing<'s>(sim: &'s mut Sim<'_>, run: RunHandle) -> &'s mut PlayingMontage {
    sim.state.runs[run]
        .montage
        .as_mut()
        .expect("the run plays a montage")
}

/// The montage of a run that may have ended, or stopped playing.
fn still_playing<'s>(sim: &'s Sim<'_>, run: RunHandle) -> Option<&'s PlayingMontage> {
    sim.state.runs.get(run)?.montage.as_ref()
}

fn play_def<'a>(sim: &Sim<'a>, run: RunHandle, node: NodeIndex) -> &'a PlayDef {
    match &sim
        .defs
        .program(sim.state.runs[run].program)
        .node(node)
        .step
    {
        Step::Task(Task::Montage(play)) => play,
        _ => unreachable!("only a `Montage` step plays one"),
    }
}

/// The steps that run at a mark.
fn handlers(play: &PlayDef, mark: Mark) -> impl Iterator<Item = NodeIndex> {
    let at_mark = play.handlers.iter().filter(move |(at, _)| *at == mark);
    at_mark.map(|&(_, child)| child)
}

/// Starts a montage, in place of any that its actor is playing.
pub(super) fn play_montage(
    sim: &mut Sim<'_>,
    run: RunHandle,
    node: NodeIndex,
    play: &PlayDef,
) -> Next {
    let me = sim.state.runs[run].me;
    let token = runner::open_step(sim, run, node, NodeState::Open);
    if let Some(other) = sim.state.objects[me].montage {
        sim.blaming(Interrupter::Run(run), |sim| {
            interrupt_montage(sim, other, other == run)
        });
    }
    // This step may have been a handler of the montage that it interrupted.
    if runner::step_state(sim, run, token).is_none() {
        return Next::Stop;
    }
    sim.state.objects[me].montage = Some(run);
    sim.state.runs[run].montage = Some(PlayingMontage {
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
    playing(sim, run).rate = watch_rate(sim, run, play);
    sim.notify_watchers(me, Change::ABILITIES);
    enter_section(sim, run, play.section);
    Next::Stop
}

/// Another montage takes over. A run does not end for one of its own.
fn interrupt_montage(sim: &mut Sim<'_>, run: RunHandle, is_own: bool) {
    let node = playing(sim, run).node;
    let on_interrupt = play_def(sim, run, node).on_interrupt;
    if on_interrupt.is_none() && !is_own {
        runs::end_run(sim, run, EndReason::Interrupted);
        return;
    }
    // The step stays open, under a new token, so that nothing already queued for the old one runs.
    runner::abort_step(sim, run, node);
    let Some(running) = sim.state.runs.get_mut(run) else {
        return;
    };
    let token = running.open(node, NodeState::Open);
    match on_interrupt {
        Some(child) => sim.enqueue(Work::Enter { run, token, child }),
        None => {
            // Not at once, or two strands could take turns to interrupt each other for ever.
            let goes_on = sim.now() + Time::from_millis(1);
            sim.state
                .timers
                .schedule(goes_on, Phase::Wake, Timer::Step(run, token));
        }
    }
}

/// Closes its windows, and frees its actor for another. It does nothing if `node` is not playing.
pub(super) fn stop_montage(sim: &mut Sim<'_>, run: RunHandle, node: NodeIndex, interrupted: bool) {
    if still_playing(sim, run).is_none_or(|playing| playing.node != node) {
        return;
    }
    interrupt_windows(sim, run);
    if interrupted {
        sim.note_montage_span(run, false);
    }
    let Some(running) = sim.state.runs.get_mut(run) else {
        return;
    };
    if let Some(PlayingMontage { montage, .. }) = running.montage.take() {
        let me = running.me;
        sim.state.objects[me].montage = None;
        movement::note_section(sim, me);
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
    while let Some(&window) =
        still_playing(sim, run).and_then(|playing| playing.open_windows.last())
    {
        close_window(sim, run, window, true);
    }
}

/// The rate now, which is watched so that haste changes a swing that is under way.
fn watch_rate(sim: &mut Sim<'_>, run: RunHandle, play: &PlayDef) -> f64 {
    let rate = sim.watch(Watcher::MontageRate(run), |reader| {
        let eval = reader.eval(run);
        let own_rate = eval.number_or(&reader.defs.montages[play.montage].rate, 1.0);
        eval.finite(own_rate * eval.number_or(&play.rate, 1.0))
    });
    let rate = rate.map_or(1.0, |rate| if rate > 0.0 { rate } else { 0.0 });
    let clock = sim
        .reader()
        .clock_of_run(&sim.state.runs[run], Pace::Montages);
    (rate * clock.rate).min(f64::MAX)
}

pub(crate) fn recheck_montage_rate(sim: &mut Sim<'_>, run: RunHandle) {
    let Some(&PlayingMontage { node, .. }) = still_playing(sim, run) else {
        return;
    };
    let now = sim.now();
    let rate = watch_rate(sim, run, play_def(sim, run, node));
    if playing(sim, run).rate != rate {
        sim.note_montage_span(run, false);
        let playing = playing(sim, run);
        playing.position = playing.position_at(now);
        playing.since = now;
        playing.rate = rate;
        schedule_mark(sim, run);
    }
}

fn enter_section(sim: &mut Sim<'_>, run: RunHandle, section: u16) {
    let defs = sim.defs;
    let now = sim.now();
    let playing = playing(sim, run);
    let def = &defs.montages[playing.montage].sections[usize::from(section)];
    playing.section = section;
    playing.mark = 0;
    playing.next_section = def.next;
    playing.since = now;
    playing.position = Time::ZERO;
    let played = EventKind::MontagePlayed {
        montage: playing.montage,
        section: def.name.clone(),
        rate: playing.rate,
    };
    let me = sim.state.runs[run].me;
    sim.emit(Some(me), played);
    movement::note_section(sim, me);
    schedule_mark(sim, run);
}

/// Jumps to a section, or sets which follows this one. It does nothing unless the run's actor is
/// playing `montage`.
pub(super) fn go_to_section(
    sim: &mut Sim<'_>,
    run: RunHandle,
    montage: MontageId,
    section: u16,
    at_once: bool,
) {
    let me = sim.state.runs[run].me;
    let Some(player) = sim.state.objects[me].montage else {
        return;
    };
    if playing(sim, player).montage != montage {
        return;
    }
    playing(sim, player).next_section = Some(section);
    if at_once {
        interrupt_windows(sim, player);
        if still_playing(sim, player).is_some_and(|playing| playing.montage == montage) {
            sim.note_montage_span(player, false);
            enter_section(sim, player, section);
        }
    }
}

/// Replaces the montage's deadline with that of its next mark.
fn schedule_mark(sim: &mut Sim<'_>, handle: RunHandle) {
    // Closing a window aborts its steps, and a registered one may end the run.
    let Some(run) = sim
        .state
        .runs
        .get_mut(handle)
        .filter(|run| run.montage.is_some())
    else {
        return;
    };
    let token = run.next_token();
    let defs = sim.defs;
    let now = sim.now();
    let playing = playing(sim, handle);
    playing.token = token;
    let section = &defs.montages[playing.montage].sections[usize::from(playing.section)];
    let (mut position, mark) = section.marks[usize::from(playing.mark)];
    let playing = if position == Time::MAX {
        let passed = playing.position;
        position = section.length(&sim.eval(handle)).max(passed);
        self::playing(sim, handle)
    } else {
        playing
    };
    let ahead = position - playing.position;
    let mut wait = match ahead {
        Time::ZERO => Time::ZERO,
        _ => Time::from_secs(ahead.as_secs() / playing.rate),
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
    let due = (playing.since + wait).max(now);
    sim.state
        .timers
        .schedule(due, phase, Timer::Montage(handle, token));
}

/// The montage has reached its next mark, unless its token says that this deadline was replaced.
pub(crate) fn on_montage_timer(sim: &mut Sim<'_>, run: RunHandle, token: u32) {
    if still_playing(sim, run).is_none_or(|playing| playing.token != token) {
        return;
    }
    sim.scratch.cause = sim.state.runs[run].origin.cause;
    let defs = sim.defs;
    let playing = playing(sim, run);
    let PlayingMontage {
        montage,
        node,
        section,
        next_section,
        ..
    } = *playing;
    let (_, mark) =
        defs.montages[montage].sections[usize::from(section)].marks[usize::from(playing.mark)];
    playing.mark += 1;
    if matches!(mark, Mark::End) {
        sim.note_montage_span(run, true);
        movement::finish_section(sim, sim.state.runs[run].me);
    }
    match (mark, next_section) {
        (Mark::End, Some(next)) => return enter_section(sim, run, next),
        (Mark::End, None) => {
            stop_montage(sim, run, node, false);
            if sim.state.runs.get(run).is_some() {
                runs::run_strand(sim, run, |sim| runner::complete_step(sim, run, node));
            }
            return;
        }
        (Mark::Close(window), _) => close_window(sim, run, window, false),
        (Mark::Open(window), _) => open_window(sim, run, window),
        (Mark::Notify(notify), _) => fire_notify(sim, run, notify),
    }
    schedule_mark(sim, run);
}

fn fire_notify(sim: &mut Sim<'_>, run: RunHandle, index: u16) {
    let me = sim.state.runs[run].me;
    let montage = playing(sim, run).montage;
    let notify = &sim.defs.montages[montage].notifies[usize::from(index)];
    let name = notify.name.clone();
    sim.scratch.cause = Some(sim.emit(Some(me), EventKind::Notify { montage, name }));
    if let Some(cue) = notify.cue {
        let source = CueSource::of(&sim.state.runs[run]);
        sim.execute_cue(cue, Some(me), None, notify.magnitude, source);
    }
    announce_mark(
        sim,
        run,
        Mark::Notify(index),
        notify.event,
        notify.magnitude,
    );
}

fn open_window(sim: &mut Sim<'_>, run: RunHandle, index: u16) {
    let me = sim.state.runs[run].me;
    let playing = playing(sim, run);
    playing.open_windows.push(index);
    let PlayingMontage { montage, node, .. } = *playing;
    let window = &sim.defs.montages[montage].windows[usize::from(index)];
    let name = window.name.clone();
    sim.scratch.cause = Some(sim.emit(Some(me), EventKind::WindowOpened { montage, name }));
    runs::acquire(sim, run, node, Some(index), &window.hold);
    announce_mark(sim, run, Mark::Open(index), window.open_event, 0.0);
}

fn close_window(sim: &mut Sim<'_>, run: RunHandle, index: u16, interrupted: bool) {
    let me = sim.state.runs[run].me;
    let playing = playing(sim, run);
    playing.open_windows.retain(|open| *open != index);
    let PlayingMontage { montage, node, .. } = *playing;
    let window = &sim.defs.montages[montage].windows[usize::from(index)];
    for child in handlers(play_def(sim, run, node), Mark::Open(index)) {
        runner::abort_step(sim, run, child);
    }
    let name = window.name.clone();
    let key = sim.emit(
        Some(me),
        EventKind::WindowClosed {
            montage,
            name,
            interrupted,
        },
    );
    sim.with_cause(Some(key), |sim| {
        runs::release_holdings(sim, run, node, Some(index));
        if !interrupted && still_playing(sim, run).is_some() {
            announce_mark(sim, run, Mark::Close(index), window.close_event, 0.0);
        }
    });
}

/// Sends a mark's event to the montage's owner, and queues the mark's handlers.
fn announce_mark(
    sim: &mut Sim<'_>,
    run: RunHandle,
    mark: Mark,
    event: Option<TagId>,
    magnitude: f64,
) {
    let me = sim.state.runs[run].me;
    let node = playing(sim, run).node;
    if let Some(tag) = event {
        let event = Payload {
            instigator: Some(me),
            magnitude,
            ..Payload::default()
        };
        sim.send(me, tag, event);
    }
    let step = sim.state.runs[run].at_node(node);
    let token = step.expect("a montage's step is open while it plays").token;
    for child in handlers(play_def(sim, run, node), mark) {
        sim.enqueue(Work::Enter { run, token, child });
    }
}

/// Starts a handler, in place of any pass that it is on. One whose window has closed meanwhile gets
/// its turn, but may not wait.
pub(crate) fn enter_handler(sim: &mut Sim<'_>, run: RunHandle, token: u32, child: NodeIndex) {
    runner::resume_step(sim, run, token, |sim, program, node| {
        // Only a damaged save gives two steps one token.
        let Step::Task(Task::Montage(play)) = &program.node(node).step else {
            return Next::Stop;
        };
        runner::abort_step(sim, run, child);
        runner::execute(sim, run, program, Next::Enter(child));
        let mut windows = (play.handlers.iter())
            .filter_map(|&(mark, handler)| match mark {
                Mark::Open(window) if handler == child => Some(window),
                _ => None,
            })
            .peekable();
        if let Some(playing) = still_playing(sim, run)
            && windows.peek().is_some()
            && !windows.any(|window| playing.open_windows.contains(&window))
        {
            runner::abort_step(sim, run, child);
        }
        Next::Stop
    });
}
