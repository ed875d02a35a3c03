//! The game in a window.

mod controls;
mod hud;
mod menus;
mod scene;
mod widgets;

use std::time::Duration;

use macroquad::prelude::*;

use crate::book::Book;
use crate::local::Local;
use crate::online::Remote;
use crate::options::{Mode, Options};
use crate::player::{self, Player};
use crate::{Result, characters};

/// In seconds. A game on this machine slows down for a longer frame.
const LONGEST_FRAME: f32 = 0.1;

enum Session {
    Local { party: Box<Local>, now: Duration },
    Remote(Box<Remote>),
}

impl Session {
    fn player(&mut self) -> &mut Player {
        match self {
            Self::Local { party, .. } => &mut party.members[0].player,
            Self::Remote(remote) => &mut remote.player,
        }
    }

    fn advance(&mut self, book: &Book) -> Result {
        match self {
            Self::Local { party, now } => {
                *now += Duration::from_secs_f32(get_frame_time().min(LONGEST_FRAME));
                party.advance(book, *now)
            }
            Self::Remote(remote) => remote.advance(book),
        }
    }
}

pub fn open(book: Book, options: Options) {
    let window = Conf {
        window_title: "The Warden's Keep".to_owned(),
        window_width: 1100,
        window_height: 700,
        ..Conf::default()
    };
    macroquad::Window::from_config(window, async move {
        play(&book, options)
            .await
            .unwrap_or_else(|error| crate::fail(error));
    });
}

async fn play(book: &Book, mut options: Options) -> Result {
    while options.class.is_none() {
        options.class = menus::title(book, &mut options.name);
        next_frame().await;
    }
    characters::check_name(&options.name)?;
    let mut session = match options.mode {
        Mode::Join => Session::Remote(Box::new(Remote::join(book, &options)?)),
        _ => Session::Local {
            party: Box::new(Local::new(book, &options, options.is_auto)?),
            now: Duration::ZERO,
        },
    };

    // Closing the window must leave time to save.
    prevent_quit();
    let mut flashes = scene::Flashes::default();
    let mut is_sheet_open = false;
    while !is_quit_requested() {
        is_sheet_open ^= is_key_pressed(KeyCode::Tab) || is_key_pressed(KeyCode::Escape);
        session.advance(book)?;
        let player = session.player();
        match frame(book, player, &mut flashes, is_sheet_open) {
            Some(menus::Choice::Learn(talent)) => player::learn(&mut player.client, book, talent),
            Some(menus::Choice::Quit) => break,
            None => {}
        }
        next_frame().await;
    }
    match session {
        Session::Local { party, .. } => party.host.save(),
        // Dropping the connection tells the server, which saves.
        Session::Remote(_) => Ok(()),
    }
}

/// Draws one frame, and reads the controls for the next.
fn frame(
    book: &Book,
    player: &mut Player,
    flashes: &mut scene::Flashes,
    is_sheet_open: bool,
) -> Option<menus::Choice> {
    clear_background(Color::from_rgba(14, 13, 20, 255));
    let Some(sight) = player.sight(book) else {
        widgets::centered("Joining...", screen_height() / 2.0, 30.0, WHITE);
        return None;
    };
    let camera = scene::camera(player, &sight);
    flashes.note(&sight, &player.events);
    scene::draw(player, &sight, &camera, flashes);
    hud::draw(&sight, &camera, flashes);
    let choice = is_sheet_open.then(|| menus::sheet(&sight)).flatten();
    let (input, aim) = controls::read(&sight, &camera, is_sheet_open);
    drop(sight);
    if player.bot.is_none() {
        player.client.set_input_aiming(input, aim);
    }
    choice
}
