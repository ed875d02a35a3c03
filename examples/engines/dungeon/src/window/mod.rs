//! The game in a window.

mod action_bar;
mod camera;
mod controls;
mod figures;
mod flashes;
mod gear;
mod hud;
mod keep;
mod shapes;
mod sheet;
mod title;
mod widgets;

use std::time::Duration;

use hecs_gas::EffectId;
use macroquad::prelude::*;

use self::flashes::Flashes;
use crate::book::Book;
use crate::local::Local;
use crate::online::Remote;
use crate::options::{Mode, Options};
use crate::player::{self, Player};
use crate::{Result, characters};

/// In seconds. A game on this machine slows down for a longer frame.
const LONGEST_FRAME: f32 = 0.1;

/// What a click in a menu asks for.
enum Command {
    Choose(EffectId),
    Quit,
}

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
        options.class = title::menu(book, &mut options.name);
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
    let mut flashes = Flashes::default();
    let mut is_sheet_open = false;
    while !is_quit_requested() {
        is_sheet_open ^= is_key_pressed(KeyCode::Tab) || is_key_pressed(KeyCode::Escape);
        session.advance(book)?;
        let player = session.player();
        match frame(book, player, &mut flashes, is_sheet_open) {
            Some(Command::Choose(choice)) => player::choose(&mut player.client, book, choice),
            Some(Command::Quit) => break,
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
    flashes: &mut Flashes,
    is_sheet_open: bool,
) -> Option<Command> {
    clear_background(Color::from_rgba(14, 13, 20, 255));
    let Some(sight) = player.sight(book) else {
        widgets::centered("Joining...", screen_height() / 2.0, 30.0, WHITE);
        return None;
    };
    flashes.note(&sight, &player.events);

    let camera = camera::follow(player, &sight);
    set_camera(&camera);
    keep::draw(&sight);
    figures::draw(player, &sight);
    flashes.draw_rings(&sight);

    set_default_camera();
    hud::draw(&sight, &camera);
    flashes.draw_words(&camera);
    action_bar::draw(&sight);
    let command = match is_sheet_open {
        true => sheet::menu(&sight),
        false => gear::offer_menu(&sight),
    };

    let is_in_menu = is_sheet_open || gear::is_pointing_at_offer(&sight);
    let (input, aim) = controls::read(&sight, &camera, is_in_menu);
    drop(sight);
    if player.bot.is_none() {
        player.client.set_input_aiming(input, aim);
    }
    command
}
