//! The combat log, and the sums for the result screen.

use std::collections::VecDeque;

use hecs_gas::{EventKind, Refusal, Time};
use ratatui::style::{Color, Stylize};
use ratatui::text::{Line, Text};

use super::palette;
use crate::common::Seen;
use crate::common::fight::{Fight, News};

const KEPT: usize = 100;

/// How the player has done.
#[derive(Default)]
pub struct Tally {
    pub dealt: f64,
    pub taken: f64,
    pub dodged: u32,
}

#[derive(Default)]
pub struct Journal {
    pub tally: Tally,
    lines: VecDeque<(Time, String, Color)>,
}

impl Journal {
    pub fn note(
        &mut self,
        fight: &Fight<dyn Seen>,
        News {
            event,
            record,
            remark,
        }: &News,
    ) {
        if let Some(remark) = remark {
            return self.write(event.time, &remark.sentence, palette::TEXT);
        }
        let is_player = event.actor == Some(fight.player);
        let color = match &event.kind {
            EventKind::Hit(hit) if is_player && hit.cancelled => {
                self.tally.dodged += 1;
                palette::GOOD
            }
            EventKind::Hit(hit) if is_player => {
                self.tally.taken += hit.dealt;
                palette::DANGER
            }
            EventKind::Hit(hit) => {
                self.tally.dealt += if hit.attacker == Some(fight.player) {
                    hit.dealt
                } else {
                    0.0
                };
                palette::TEXT
            }
            EventKind::AbilityRefused {
                reason: Refusal::Cost { .. },
                ..
            } if is_player => palette::DIM,
            EventKind::AbilityActivated { .. } if !is_player => palette::FOE,
            EventKind::EffectApplied { .. }
                if event.actor.is_some_and(|it| fight.cast.contains(&it)) =>
            {
                palette::GOLD
            }
            EventKind::Died { .. } | EventKind::Fault(_) => palette::GOLD,
            _ => return,
        };
        if record.is_noteworthy() {
            self.write(event.time, &format!("{record:#}"), color);
        }
    }

    pub fn write(&mut self, time: Time, sentence: &str, color: Color) {
        self.lines.push_back((time, sentence.into(), color));
        self.lines.drain(..self.lines.len().saturating_sub(KEPT));
    }

    pub fn latest(&self, count: usize) -> Text<'_> {
        let lines = self
            .lines
            .iter()
            .skip(self.lines.len().saturating_sub(count));
        let stamp = |time: &Time| format!("{:5.1} ", time.as_secs()).fg(palette::DIM);
        lines
            .map(|(time, sentence, color)| {
                Line::from(vec![stamp(time), sentence.as_str().fg(*color)])
            })
            .collect()
    }
}
