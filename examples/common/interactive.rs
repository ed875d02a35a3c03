//! Plays in real time, on the screen.

use std::time::{Duration, Instant};

use ratatui::crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use ratatui::layout::Position;

use super::Result;
use super::controls::Controls;
use super::screen::Screen;
use super::session::Session;
use super::view::{Display, Status};

/// After a stall the fight slows down, and does not jump ahead by more than this.
const CATCH_UP: Duration = Duration::from_millis(150);

struct Game {
    session: Session,
    display: Display,
    controls: Controls,
    is_paused: bool,
    has_quit: bool,
}

pub fn play(session: Session) -> Result<()> {
    let mut screen = Screen::open()?;
    let (display, controls) = (
        Display::new(session.fight.stage),
        Controls::new(screen.reports_releases),
    );
    let mut game = Game {
        session,
        display,
        controls,
        is_paused: false,
        has_quit: false,
    };
    let step = Duration::from_secs_f64(game.session.fight.sim.combat.step_length().as_secs());
    let mut next_step = Instant::now();
    while !game.has_quit {
        let now = Instant::now();
        next_step = next_step.max(now.checked_sub(CATCH_UP).unwrap_or(now));
        while next_step <= now {
            game.step(now);
            next_step += step;
        }
        let status = Status {
            is_paused: game.is_paused,
            is_over: game.session.is_over(),
            ..Status::default()
        };
        screen.terminal.draw(|frame| {
            game.display
                .draw(frame.buffer_mut(), &game.session.fight, &status)
        })?;
        while event::poll(next_step.saturating_duration_since(Instant::now()))? {
            game.handle(event::read()?)?;
        }
    }
    drop(screen);
    if game.session.is_over() {
        println!(
            "{:#}, seed {}",
            game.session.fight.result(),
            game.session.seed
        );
    }
    Ok(())
}

impl Game {
    fn step(&mut self, now: Instant) {
        if !self.is_paused && !self.session.is_over() {
            let fight = &self.session.fight;
            self.session
                .step(self.controls.take(&fight.sim, fight.player, now));
        }
        for news in self.session.fight.news() {
            self.display.note(&self.session.fight, &news);
        }
    }

    fn handle(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Key(key) => self.key(key)?,
            Event::Mouse(mouse) if !self.is_paused => {
                if let Some(place) = self
                    .display
                    .place_at(Position::new(mouse.column, mouse.row))
                {
                    self.controls.mouse(mouse.kind, place);
                }
            }
            // A key that is let go in another window is never reported.
            Event::FocusLost => self.controls.reset(),
            _ => {}
        }
        Ok(())
    }

    fn key(&mut self, key: KeyEvent) -> Result<()> {
        match (key.kind == KeyEventKind::Press).then_some(key.code) {
            Some(KeyCode::Char('c')) if key.modifiers.contains(KeyModifiers::CONTROL) => {
                self.has_quit = true
            }
            Some(KeyCode::Char('q' | 'Q')) => self.has_quit = true,
            Some(KeyCode::Char('p' | 'P' | '?')) => {
                self.is_paused ^= true;
                self.controls.reset();
            }
            Some(KeyCode::Char('g' | 'G') | KeyCode::Tab) => self.display.shows_debug ^= true,
            Some(KeyCode::Char('r' | 'R')) => {
                self.session.restart()?;
                self.start_afresh();
            }
            _ if self.is_paused => {}
            _ => self.controls.key(key, Instant::now()),
        }
        Ok(())
    }

    fn start_afresh(&mut self) {
        self.display.clear();
        self.controls.reset();
        self.is_paused = false;
    }
}
