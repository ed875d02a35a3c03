//! Notes what montages play, for a game that drives root motion. It is output, and no part of the state.

use std::sync::Arc;

use hecs::Entity;

use super::Sim;
use crate::base::handles::RunHandle;
use crate::base::ids::MontageId;
use crate::base::time::Time;

/// A stretch of one section that an actor has played. [`Combat::montage_spans`](crate::Combat::montage_spans) lists them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MontageSpan {
    /// Who played it, who may since have been despawned.
    pub actor: Entity,
    /// Its definition.
    pub montage: MontageId,
    /// The section's name.
    pub section: Arc<str>,
    /// Where in the section it began, at a rate of 1.
    pub from: Time,
    /// Where it got to. That is `length` if the section was played out, and less if it was cut short or goes on.
    pub to: Time,
    /// The section's length, at a rate of 1.
    pub length: Time,
}

#[derive(Default)]
pub(crate) struct MontageSpans {
    pub is_on: bool,
    /// When the game's call began, while it is stepping. What played before then has been listed.
    since: Option<Time>,
    pub spans: Vec<MontageSpan>,
}

impl MontageSpans {
    pub fn new(is_on: bool) -> Self {
        Self {
            is_on,
            ..Self::default()
        }
    }

    #[inline]
    pub fn begin(&mut self, now: Time) {
        if self.is_on {
            self.spans.clear();
            self.since = Some(now);
        }
    }
}

impl Sim<'_> {
    /// Must come just before a run's montage stops, leaves its section or changes its rate.
    #[inline(always)]
    pub fn note_montage_span(&mut self, run: RunHandle, is_played_out: bool) {
        if self.out.montage_spans.is_on {
            self.list_montage_span(run, is_played_out);
        }
    }

    /// Lists the montages that are still playing.
    #[inline(never)]
    pub fn end_montage_spans(&mut self) {
        let mut players = self.read_scratch.objects.take();
        let playing = self
            .state
            .runs
            .iter()
            .filter(|(_, run)| run.montage.is_some());
        players.extend(playing.map(|(_, run)| run.me));
        for &player in &players {
            let run = self.state.objects[player].montage;
            self.list_montage_span(run.expect("its run plays a montage"), false);
        }
        self.read_scratch.objects.give(players);
        self.out.montage_spans.since = None;
    }

    #[cold]
    #[inline(never)]
    fn list_montage_span(&mut self, handle: RunHandle, is_played_out: bool) {
        let Some((run, call_began)) = self
            .state
            .runs
            .get(handle)
            .zip(self.out.montage_spans.since)
        else {
            return;
        };
        let Some((playing, actor)) = run.montage.as_ref().zip(self.state.entity_of(run.me)) else {
            return;
        };
        let section = &self.defs.montages[playing.montage].sections[usize::from(playing.section)];
        let length = section.length(&self.eval(handle));
        let position_at = |time: Time| playing.position_at(time.max(playing.since)).min(length);
        let from = position_at(call_began);
        // A section's end is rounded to the millisecond, so the clock alone may fall just short of it.
        let to = if is_played_out {
            length
        } else {
            position_at(self.now())
        };
        if from < to {
            self.out.montage_spans.spans.push(MontageSpan {
                actor,
                montage: playing.montage,
                section: section.name.clone(),
                from,
                to,
                length,
            });
        }
    }
}
