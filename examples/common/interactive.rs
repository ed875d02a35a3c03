//! Plays in real time, on the screen.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use ratatui::crossterm::event::{Event, KeyCode};

use super::Result;
use super::controls::{Controls, is_quit};
use super::screen::Screen;
use super::session::Session;
use super::view::{Display, Status};

/// After a stall the fight slows down, and does not jump ahead by more than this.
const CATCH_UP: Duration = Duration::from_millis(150);

struct Game<'a> {
    session: &'a mut Session,
    display: Display,
    controls: Controls,
    is_paused: bool,
    has_quit: bool,
}

pub fn play(session: &mut Session) -> Result<()> {
    let mut screen = Screen::open()?;
    let mut game = Game {
        display: Display::new(session.fight.stage),
        controls: Controls::new(screen.reports_releases),
        session,
        is_paused: false,
        has_quit: false,
    };
    let step = Duration::from_secs_f64(game.session.fight.sim.combat.step_length().as_secs());
    let mut next_step = Instant::now();
    while !game.has_quit && !screen.must_close() {
        let now = Instant::now();
        next_step = next_step.max(now.checked_sub(CATCH_UP).unwrap_or(now));
        while next_step <= now {
            game.step(now)?;
            next_step += step;
        }
        let status = Status {
            is_paused: game.is_paused,
            is_over: game.session.is_over(),
            errors: game.session.errors.as_deref(),
            ..Status::default()
        };
        screen.terminal.draw(|frame| {
            game.display
                .draw(frame.buffer_mut(), &game.session.fight, &status)
        })?;
        while let Some(event) = screen.next_event(next_step)? {
            game.handle(&event)?;
        }
    }
    drop(screen);
    if let Some(seed) = game.session.seed.filter(|_| game.session.is_over()) {
        writeln!(io::stdout(), "{:#}, seed {seed}", game.session.result())?;
    }
    Ok(())
}

impl Game<'_> {
    fn step(&mut self, now: Instant) -> Result<()> {
        let session = &mut *self.session;
        if !self.is_paused && !session.is_over() {
            session.step(
                self.controls
                    .take(&session.fight.sim, session.fight.player, now),
            )?;
        }
        for news in session.fight.news() {
            self.display.note(&session.fight, &news);
        }
        session.reload_if_edited();
        for remark in session.remarks.drain(..) {
            self.display.announce(&session.fight, &remark.sentence);
        }
        Ok(())
    }

    fn handle(&mut self, event: &Event) -> Result<()> {
        match event.as_key_press_event().map(|key| key.code) {
            _ if is_quit(event) => self.has_quit = true,
            Some(KeyCode::Char('p' | 'P' | '?')) => {
                self.is_paused ^= true;
                self.controls.reset();
            }
            Some(KeyCode::Char('g' | 'G') | KeyCode::Tab) => self.display.shows_debug ^= true,
            Some(KeyCode::Char('r' | 'R')) => {
                self.session.restart()?;
                self.start_afresh();
            }
            Some(KeyCode::F(5) | KeyCode::Char('5')) => self
                .session
                .save()
                .unwrap_or_else(|error| self.complain(&error)),
            Some(KeyCode::F(9) | KeyCode::Char('9')) => match self.session.load() {
                Ok(()) => self.start_afresh(),
                Err(error) => self.complain(&error),
            },
            _ if self.is_paused => {}
            _ => self.controls.handle(event, &self.display),
        }
        Ok(())
    }

    fn complain(&mut self, error: &impl ToString) {
        self.display
            .announce(&self.session.fight, &error.to_string());
    }

    fn start_afresh(&mut self) {
        self.display.clear();
        self.controls.reset();
        self.is_paused = false;
    }
}
