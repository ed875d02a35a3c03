//! Plays montages. Each has one deadline at a time: its next mark.

use smallvec::SmallVec;

use super::Go;
use crate::content::{Mark, NodeIndex, PlayDef, Step, Task};
use crate::events::{EndReason, EventKind};
use crate::handles::{RunHandle, ThingId};
use crate::ids::{MontageId, TagId};
use crate::sim::{Change, Sim, Work};
use crate::state::{NodeState, Payload, Phase, Playing, Timer, Watcher};
use crate::time::Time;

impl<'a> Sim<'a> {
    fn playing(&mut self, run: RunHandle) -> Option<(&mut Playing, ThingId)> {
        let run = self.state.runs.get_mut(run)?;
        Some((run.montage.as_mut()?, run.me))
    }

    fn play_def(&self, run: RunHandle, node: NodeIndex) -> Option<&'a PlayDef> {
        match &self.program_of(run)?.node(node).step {
            Step::Task(Task::Montage(play)) => Some(play),
            _ => None,
        }
    }

    pub(super) fn play_montage(
        &mut self,
        run: RunHandle,
        node: NodeIndex,
        play: &PlayDef,
    ) -> Option<()> {
        let (me, token) = (
            self.state.runs.get(run)?.me,
            self.open(run, node, NodeState::Open)?,
        );
        if let Some(other) = self.state.things.get(me)?.montage {
            self.interrupt_montage(other, other == run);
        }
        self.state_of(run, token)?;
        self.state.things.get_mut(me)?.montage = Some(run);
        self.state.runs.get_mut(run)?.montage = Some(Playing {
            montage: play.montage,
            node,
            section: play.section,
            mark: 0,
            next_section: None,
            since: self.now(),
            position: Time::ZERO,
            rate: 0.0,
            token: 0,
            open_windows: SmallVec::new(),
        });
        self.playing(run)?.0.rate = self.watch_rate(run, play);
        self.touch(me, Change::ABILITIES);
        self.enter_section(run, play.section)
    }

    fn interrupt_montage(&mut self, run: RunHandle, is_own: bool) -> Option<()> {
        let node = self.playing(run)?.0.node;
        let on_interrupt = self.play_def(run, node)?.on_interrupt;
        if on_interrupt.is_none() && !is_own {
            self.end_run(run, EndReason::Interrupted);
            return None;
        }
        // The node stays, under a new token, so that nothing already queued for the old one runs.
        self.abort(run, node);
        let token = self.open(run, node, NodeState::Open)?;
        match on_interrupt {
            Some(child) => self.enqueue(Work::Enter { run, token, child }),
            None => self.state.timers.schedule(
                self.now() + Time::from_millis(1),
                Phase::Wake,
                Timer::Step(run, token),
            ),
        }
        Some(())
    }

    /// Closes its windows, and frees its actor for another.
    pub(super) fn stop_montage(&mut self, run: RunHandle, node: NodeIndex, interrupted: bool) {
        if self
            .playing(run)
            .is_some_and(|(playing, _)| playing.node == node)
        {
            self.interrupt_windows(run);
            let stopped = self
                .state
                .runs
                .get_mut(run)
                .and_then(|run| Some((run.montage.take()?.montage, run.me)));
            let Some((montage, me)) = stopped else { return };
            if let Some(thing) = self.state.things.get_mut(me) {
                thing.montage = None;
            }
            self.emit(
                Some(me),
                EventKind::MontageEnded {
                    montage,
                    interrupted,
                },
            );
            self.touch(me, Change::ABILITIES);
        }
    }

    fn interrupt_windows(&mut self, run: RunHandle) {
        while let Some(window) = self
            .playing(run)
            .and_then(|(playing, _)| playing.open_windows.last().copied())
        {
            self.close_window(run, window, true);
        }
    }

    fn watch_rate(&mut self, run: RunHandle, play: &PlayDef) -> f64 {
        let rate = self.watch(Watcher::MontageRate(run), |look| {
            let eval = look.at(run);
            eval.finite(
                eval.number_or(&look.defs.montages[play.montage].rate, 1.0)
                    * eval.number_or(&play.rate, 1.0),
            )
        });
        rate.map_or(1.0, |rate| if rate > 0.0 { rate } else { 0.0 })
    }

    pub fn recheck_montage_rate(&mut self, run: RunHandle) -> Option<()> {
        let (node, now) = (self.playing(run)?.0.node, self.now());
        let rate = self.watch_rate(run, self.play_def(run, node)?);
        let (playing, _) = self
            .playing(run)
            .filter(|(playing, _)| playing.rate != rate)?;
        (playing.position, playing.since, playing.rate) = (playing.position_at(now), now, rate);
        self.schedule_mark(run)
    }

    fn enter_section(&mut self, run: RunHandle, section: u16) -> Option<()> {
        let (defs, now) = (self.defs, self.now());
        let (playing, me) = self.playing(run)?;
        let (montage, rate) = (playing.montage, playing.rate);
        let def = defs.montages[montage].sections.get(usize::from(section))?;
        (playing.section, playing.mark, playing.next_section) = (section, 0, def.next);
        (playing.since, playing.position) = (now, Time::ZERO);
        self.emit(
            Some(me),
            EventKind::MontagePlayed {
                montage,
                section: def.name.clone(),
                rate,
            },
        );
        self.schedule_mark(run)
    }

    pub(super) fn go_to_section(
        &mut self,
        run: RunHandle,
        montage: MontageId,
        section: u16,
        at_once: bool,
    ) -> Option<()> {
        let player = self
            .state
            .things
            .get(self.state.runs.get(run)?.me)?
            .montage?;
        self.playing(player)
            .filter(|(playing, _)| playing.montage == montage)?
            .0
            .next_section = Some(section);
        if at_once {
            self.interrupt_windows(player);
            self.enter_section(player, section);
        }
        Some(())
    }

    fn schedule_mark(&mut self, handle: RunHandle) -> Option<()> {
        let (now, run) = (self.now(), self.state.runs.get_mut(handle)?);
        let playing = run.montage.as_mut()?;
        let section = self.defs.montages[playing.montage]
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
        self.state.timers.schedule(
            (playing.since + wait).max(now),
            phase,
            Timer::Montage(handle, playing.token),
        );
        Some(())
    }

    pub fn on_montage_timer(&mut self, run: RunHandle, token: u32) -> Option<()> {
        self.scratch.cause = self.state.runs.get(run)?.origin.cause;
        let defs = self.defs;
        let (playing, me) = self
            .playing(run)
            .filter(|(playing, _)| playing.token == token)?;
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
            (Mark::End, Some(next)) => return self.enter_section(run, next),
            (Mark::End, None) => {
                self.stop_montage(run, node, false);
                self.proceed(run, |sim| sim.complete(run, node));
                return None;
            }
            (Mark::Close(window), _) => self.close_window(run, window, false)?,
            (Mark::Open(index), _) => {
                playing.open_windows.push(index);
                let window = &def.windows[usize::from(index)];
                self.scratch.cause = Some(self.emit(
                    Some(me),
                    EventKind::WindowOpened {
                        montage,
                        name: window.name.clone(),
                    },
                ));
                self.hold(run, node, Some(index), &window.hold);
                self.announce(run, mark, window.open_event, 0.0);
            }
            (Mark::Notify(index), _) => {
                let notify = &def.notifies[usize::from(index)];
                self.scratch.cause = Some(self.emit(
                    Some(me),
                    EventKind::Notify {
                        montage,
                        name: notify.name.clone(),
                    },
                ));
                notify
                    .cue
                    .into_iter()
                    .for_each(|cue| self.execute_cue(cue, Some(me), None, notify.magnitude));
                self.announce(run, mark, notify.event, notify.magnitude);
            }
        }
        self.schedule_mark(run)
    }

    fn close_window(&mut self, run: RunHandle, index: u16, interrupted: bool) -> Option<()> {
        let (playing, me) = self.playing(run)?;
        playing.open_windows.retain(|open| *open != index);
        let (montage, node) = (playing.montage, playing.node);
        let window = self.defs.montages[montage]
            .windows
            .get(usize::from(index))?;
        for &(_, child) in self
            .play_def(run, node)?
            .handlers
            .iter()
            .filter(|handler| handler.0 == Mark::Open(index))
        {
            self.abort(run, child);
        }
        let key = self.emit(
            Some(me),
            EventKind::WindowClosed {
                montage,
                name: window.name.clone(),
                interrupted,
            },
        );
        self.because(Some(key), |sim| {
            sim.release(run, node, Some(index));
            if !interrupted {
                sim.announce(run, Mark::Close(index), window.close_event, 0.0);
            }
        });
        Some(())
    }

    /// Sends a mark's event to the montage's owner, and queues the mark's handlers.
    fn announce(
        &mut self,
        run: RunHandle,
        mark: Mark,
        event: Option<TagId>,
        magnitude: f64,
    ) -> Option<()> {
        let (node, me) = self.playing(run).map(|(playing, me)| (playing.node, me))?;
        if let Some(tag) = event {
            self.send(
                me,
                tag,
                Payload {
                    instigator: Some(me),
                    magnitude,
                    ..Payload::default()
                },
            );
        }
        let token = self.state.runs.get_mut(run)?.at_node(node)?.token;
        for &(_, child) in self
            .play_def(run, node)?
            .handlers
            .iter()
            .filter(|handler| handler.0 == mark)
        {
            self.enqueue(Work::Enter { run, token, child });
        }
        Some(())
    }

    /// Starts a handler. One whose window has closed meanwhile gets its turn, but may not wait.
    pub fn enter_handler(&mut self, run: RunHandle, token: u32, child: NodeIndex) {
        self.resume(run, token, |sim, program, node| {
            sim.abort(run, child);
            sim.follow(run, program, Go::Enter(child));
            let windows = sim.play_def(run, node)?.handlers.iter().filter_map(
                |&(mark, handler)| match mark {
                    Mark::Open(window) if handler == child => Some(window),
                    _ => None,
                },
            );
            let open = &sim.playing(run)?.0.open_windows;
            if windows.map(|window| open.contains(&window)).max() == Some(false) {
                sim.abort(run, child);
            }
            None
        });
    }
}
