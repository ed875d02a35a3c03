//! The screen: a map, bars beside it, a log beneath it, and a line of keys.

mod canvas;
mod cards;
mod flashes;
mod journal;
mod map;
mod palette;
mod panel;

use hecs_gas::glam::Vec2;
use hecs_gas::hecs::Entity;
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Text};
use ratatui::widgets::{Block, BorderType, Paragraph, Widget, Wrap};

use super::fight::News;
use super::{Fight, Seen, Stage};
use canvas::{Canvas, Projection};
use flashes::Flashes;
use journal::Journal;

const SMALLEST: (u16, u16) = (60, 18);
const LEAST_LOG_ROWS: u16 = 3;

/// What the screen shows that the fight does not know.
#[derive(Default)]
pub struct Status<'a> {
    pub is_paused: bool,
    pub is_over: bool,
    /// A fight between peers cannot be paused or restarted.
    pub is_networked: bool,
    /// Mistakes in edited content.
    pub errors: Option<&'a str>,
}

pub struct Display {
    /// Whether debug shapes and the running trees are drawn.
    pub shows_debug: bool,
    flashes: Flashes,
    journal: Journal,
    projection: Projection,
}

impl Display {
    pub fn new(stage: &Stage) -> Self {
        Self {
            shows_debug: stage.shows_debug,
            flashes: Flashes::default(),
            journal: Journal::default(),
            projection: Projection::default(),
        }
    }

    /// Forgets the last fight.
    pub fn clear(&mut self) {
        (self.flashes, self.journal) = Default::default();
    }

    /// Show it all of a fight's news, in order.
    pub fn note(&mut self, fight: &Fight<dyn Seen>, news: &News) {
        self.flashes.note(&fight.sim, fight.player, &news.event);
        self.journal.note(fight, news);
    }

    /// Adds a line of the program's own to the log.
    pub fn announce(&mut self, fight: &Fight<dyn Seen>, sentence: &str) {
        self.journal
            .write(fight.sim.view().now(), sentence, palette::GOLD);
    }

    /// The place on the map that was last drawn at a cell.
    pub fn place_at(&self, cell: Position) -> Option<Vec2> {
        self.projection.place_at(cell)
    }

    pub fn draw(&mut self, buffer: &mut Buffer, fight: &Fight<dyn Seen>, status: &Status) {
        let screen = buffer.area;
        buffer.set_style(
            screen,
            Style::new().fg(palette::TEXT).bg(palette::BACKGROUND),
        );
        if screen.width < SMALLEST.0 || screen.height < SMALLEST.1 {
            let plea = format!(
                "The window must be at least {}×{}. Press q to quit.",
                SMALLEST.0, SMALLEST.1
            );
            return Paragraph::new(plea)
                .wrap(Wrap { trim: true })
                .render(screen, buffer);
        }
        let panel_width = (screen.width / 4).clamp(24, 34);
        let room = Rect::new(
            0,
            0,
            screen.width - panel_width,
            screen.height - LEAST_LOG_ROWS - 1,
        );
        let bounds = fight
            .sim
            .arena()
            .bounds()
            .unwrap_or((Vec2::splat(-10.0), Vec2::splat(10.0)));
        self.projection = Projection::fit(bounds, room.inner(Margin::new(1, 1)));
        let map = self.projection.area.outer(Margin::new(1, 1));
        self.draw_map(buffer, fight, map);
        self.draw_panel(
            buffer,
            fight,
            Rect::new(
                map.right() + 1,
                0,
                panel_width - 1,
                map.height.max(room.height),
            ),
        );

        let keys = Rect::new(1, screen.bottom() - 1, screen.width - 1, 1);
        let log_width = if map.height < room.height {
            map.width - 1
        } else {
            keys.width
        };
        let log = Rect::new(1, map.bottom(), log_width, keys.y - map.bottom());
        self.journal.latest(log.height.into()).render(log, buffer);
        cards::keys(fight, status).render(keys, buffer);
        match status {
            Status {
                errors: Some(errors),
                ..
            } => cards::errors(errors, screen, buffer),
            Status { is_over: true, .. } => {
                cards::result(fight, status, &self.journal.tally, map, buffer)
            }
            Status {
                is_paused: true, ..
            } => cards::help(screen, buffer),
            _ => {}
        }
    }

    fn draw_map(&self, buffer: &mut Buffer, fight: &Fight<dyn Seen>, area: Rect) {
        let now = fight.sim.view().now();
        let seconds = now.as_secs() as u64;
        let is_hurt = self.flashes.is_hurt(fight.player, now);
        let mut border = Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(if is_hurt {
                palette::DANGER
            } else {
                palette::WALL
            })
            .title(
                Line::from(format!(" {} ", fight.stage.name))
                    .fg(palette::TEXT)
                    .bold(),
            )
            .title(Line::from(format!(" {}:{:02} ", seconds / 60, seconds % 60)).right_aligned());
        if let Some(banner) = self.flashes.banner(now) {
            border = border.title(
                Line::from(
                    format!(" {banner} ")
                        .fg(palette::WHITE)
                        .bg(palette::DANGER_NOW)
                        .bold(),
                )
                .centered(),
            );
        }
        if seconds < 10 {
            border = border.title_bottom(
                Line::from(format!(" {} ", fight.stage.goal))
                    .fg(palette::GOLD)
                    .centered(),
            );
        }
        border.render(area, buffer);
        let map = map::Map {
            sim: &fight.sim,
            player: fight.player,
            flashes: &self.flashes,
            debug_length: if self.shows_debug {
                fight.stage.debug_length
            } else {
                0.0
            },
        };
        map.draw(&mut Canvas {
            buffer,
            projection: self.projection,
        });
    }

    fn draw_panel(&self, buffer: &mut Buffer, fight: &Fight<dyn Seen>, area: Rect) {
        let mut panel = panel::Panel {
            sim: &fight.sim,
            width: area.width.into(),
            lines: Vec::new(),
        };
        let roles = || fight.stage.cast.iter().zip(fight.cast.iter().copied());
        let has_body = |entity| fight.sim.arena().body_of(entity).is_some();
        let mut present: Vec<_> = roles().filter(|&(_, actor)| has_body(actor)).collect();
        // A small window may not hold them all.
        present.sort_by_key(|&(_, actor)| actor != fight.player);
        for (role, actor) in present {
            panel.actor(role.name, actor, actor == fight.player);
        }
        for (role, actor) in roles().rev().filter(|_| self.shows_debug) {
            panel.tree_path(role.name, actor);
        }
        Text::from(panel.lines).render(area, buffer);
    }
}

fn has_tag(sim: &dyn Seen, entity: Entity, name: &str) -> bool {
    sim.content()
        .tag(name)
        .is_ok_and(|tag| sim.view().has_tag(entity, tag))
}
