//! Turns keys and the mouse into a player's `InputState`.
//!
//! Most terminals never report that a key was let go. They send one press, and after a delay a
//! stream of repeats of the last key only. So there a direction is held for a while after each.

use std::time::{Duration, Instant};

use hecs_gas::glam::Vec2;
use hecs_gas::hecs::Entity;
use hecs_gas::{Attitude, InputState};
use ratatui::crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEventKind,
};
use ratatui::layout::Position;

use super::Seen;
use super::view::Display;

/// Each of the content's inputs, and its key.
pub const BUTTONS: [(&str, char); 3] = [("attack", 'j'), ("dodge", 'k'), ("spell", 'l')];

/// Long enough to reach a keyboard's first repeat.
const AFTER_PRESS: Duration = Duration::from_millis(500);
const AFTER_REPEAT: Duration = Duration::from_millis(120);
/// Two directions pressed this close together make a diagonal, which lasts while either repeats.
const CHORD: Duration = Duration::from_millis(120);
/// How far an arrow key moves the reticle, in metres.
const NUDGE: f32 = 0.75;

#[derive(Clone, Copy, PartialEq)]
enum Tap {
    Button(&'static str),
    Confirm,
    Cancel,
}

struct Held {
    direction: Vec2,
    since: Instant,
    /// `None` until its release is reported.
    until: Option<Instant>,
}

#[derive(Default)]
pub struct Controls {
    reports_releases: bool,
    held: Vec<Held>,
    taps: Vec<Tap>,
    /// What the last step was given.
    tapped: Option<Tap>,
    is_aiming: bool,
    /// Where the player has put the reticle. Until then it stays on the nearest foe.
    pointer: Option<Vec2>,
    reticle: Vec2,
}

impl Controls {
    pub fn new(reports_releases: bool) -> Self {
        Self {
            reports_releases,
            ..Self::default()
        }
    }

    /// Lets go of everything.
    pub fn reset(&mut self) {
        *self = Self::new(self.reports_releases);
    }

    /// Takes in what the terminal has reported. `display` says where on the map the mouse is.
    pub fn handle(&mut self, event: &Event, display: &Display) {
        match *event {
            Event::Key(key) => self.key(key, Instant::now()),
            Event::Mouse(mouse) => {
                if let Some(place) = display.place_at(Position::new(mouse.column, mouse.row)) {
                    self.mouse(mouse.kind, place);
                }
            }
            // A key that is let go in another window is never reported.
            Event::FocusLost => self.reset(),
            _ => {}
        }
    }

    pub fn key(&mut self, key: KeyEvent, now: Instant) {
        let code = match key.code {
            KeyCode::Char(letter) => KeyCode::Char(letter.to_ascii_lowercase()),
            code => code,
        };
        let direction = match code {
            KeyCode::Char('w') | KeyCode::Up => Some(Vec2::Y),
            KeyCode::Char('a') | KeyCode::Left => Some(Vec2::NEG_X),
            KeyCode::Char('s') | KeyCode::Down => Some(Vec2::NEG_Y),
            KeyCode::Char('d') | KeyCode::Right => Some(Vec2::X),
            _ => None,
        };
        match (code, direction) {
            _ if key.kind == KeyEventKind::Release => {
                self.held.retain(|held| Some(held.direction) != direction)
            }
            (KeyCode::Up | KeyCode::Left | KeyCode::Down | KeyCode::Right, Some(direction))
                if self.is_aiming =>
            {
                self.reticle += direction * NUDGE;
                self.pointer = Some(self.reticle);
            }
            (_, Some(direction)) => self.walk(direction, now),
            (KeyCode::Char(' '), _) => self.tap(Tap::Button("dodge")),
            (KeyCode::Enter, _) => self.tap(Tap::Confirm),
            (KeyCode::Esc | KeyCode::Char('x'), _) => self.tap(Tap::Cancel),
            _ => BUTTONS
                .iter()
                .filter(|it| KeyCode::Char(it.1) == code)
                .for_each(|it| self.tap(Tap::Button(it.0))),
        }
    }

    /// `place` is where on the map the mouse is.
    pub fn mouse(&mut self, kind: MouseEventKind, place: Vec2) {
        match kind {
            MouseEventKind::Down(MouseButton::Left) => self.tap(Tap::Button("attack")),
            MouseEventKind::Down(MouseButton::Right) => self.tap(Tap::Button("spell")),
            _ => {}
        }
        if self.is_aiming {
            self.pointer = Some(place);
        }
    }

    fn walk(&mut self, direction: Vec2, now: Instant) {
        let hold = |length| (!self.reports_releases).then(|| now + length);
        self.held.retain(|held| {
            held.until
                .is_none_or(|until| now < until && held.direction != -direction)
        });
        match self
            .held
            .iter()
            .find(|held| held.direction == direction)
            .map(|held| held.since)
        {
            None => self.held.push(Held {
                direction,
                since: now,
                until: hold(AFTER_PRESS),
            }),
            Some(since) => {
                for held in self
                    .held
                    .iter_mut()
                    .filter(|held| since.max(held.since) - since.min(held.since) < CHORD)
                {
                    held.until = held.until.max(hold(AFTER_REPEAT));
                }
            }
        }
    }

    fn tap(&mut self, tap: Tap) {
        let confirms = self.is_aiming && matches!(tap, Tap::Button("attack" | "spell"));
        let tap = if confirms { Tap::Confirm } else { tap };
        if !self.taps.contains(&tap) {
            self.taps.push(tap);
        }
    }

    /// The controls for the next step. A tap is down for one step, and up for at least one.
    pub fn take(&mut self, sim: &dyn Seen, player: Entity, now: Instant) -> InputState {
        let reticle = sim.view().reticle(player);
        self.is_aiming = reticle.is_some();
        self.reticle = reticle.map(|it| it.position.truncate()).unwrap_or_default();
        self.pointer = self.pointer.filter(|_| self.is_aiming);
        self.held
            .retain(|held| held.until.is_none_or(|until| now < until));
        self.tapped = (self.tapped.is_none() && !self.taps.is_empty()).then(|| self.taps.remove(0));

        let mut input = InputState::default();
        input.steer = self
            .held
            .iter()
            .map(|held| held.direction)
            .sum::<Vec2>()
            .normalize_or_zero()
            .extend(0.0);
        input.aim = self
            .pointer
            .or_else(|| nearest_foe(sim, player))
            .map(|place| place.extend(0.0));
        input.confirm = self.tapped == Some(Tap::Confirm);
        input.cancel = self.tapped == Some(Tap::Cancel);
        if let Some(Tap::Button(name)) = self.tapped {
            input.held = sim.content().input(name).into_iter().collect();
        }
        input
    }
}

/// Whether it is a press of Q, or of Ctrl+C.
pub fn is_quit(event: &Event) -> bool {
    event
        .as_key_press_event()
        .is_some_and(|key| match key.code {
            KeyCode::Char('q' | 'Q') => true,
            KeyCode::Char('c') => key.modifiers.contains(KeyModifiers::CONTROL),
            _ => false,
        })
}

fn nearest_foe(sim: &dyn Seen, player: Entity) -> Option<Vec2> {
    let view = sim.view();
    let here = view.pose(player)?.position;
    let is_foe = |&it: &Entity| {
        let has_body = sim
            .arena()
            .body_of(it)
            .is_some_and(|_| view.radius(it) > Some(0.0));
        has_body && view.is_alive(it) && view.attitude(player, it) == Some(Attitude::Hostile)
    };
    let places = view
        .entities()
        .into_iter()
        .filter(is_foe)
        .filter_map(|foe| Some(view.pose(foe)?.position));
    places
        .min_by(|a, b| a.distance(here).total_cmp(&b.distance(here)))
        .map(|place| place.truncate())
}
