//! The starter boss fight in a macroquad window.
//!
//! With `--auto FRAMES PICTURE.png`, a tree plays the hero, and the last frame is saved.

mod controls;
mod draw;
mod effects;
mod game;
mod hud;

use std::time::Duration;

use macroquad::prelude::*;

use game::Game;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: hecs-gas-macroquad [--auto FRAMES PICTURE.png]";
/// A fight that plays itself ignores the clock, so that it always ends on the same picture.
const AUTO_FRAME: Duration = Duration::from_millis(50);

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let auto = match arguments.as_slice() {
        [] => None,
        [flag, frames, picture] if flag == "--auto" => Some((
            frames.parse().unwrap_or_else(|_| fail(USAGE)),
            picture.clone(),
        )),
        _ => fail(USAGE),
    };
    let window = Conf {
        window_title: "hecs-gas".to_owned(),
        window_width: 960,
        window_height: 720,
        ..Conf::default()
    };
    macroquad::Window::from_config(window, async move {
        let result = match auto {
            Some((frames, picture)) => play_itself(frames, &picture).await,
            None => play().await,
        };
        result.unwrap_or_else(|error| fail(error));
    });
}

fn fail(error: impl std::fmt::Display) -> ! {
    eprintln!("{error}");
    std::process::exit(1)
}

async fn play() -> Result {
    let mut seed = 0;
    let mut game = Game::new("hero", seed)?;
    while !is_key_pressed(KeyCode::Escape) {
        if is_key_pressed(KeyCode::R) {
            seed += 1;
            game = Game::new("hero", seed)?;
        }
        let input = controls::read(&game.ids, &draw::camera());
        game.combat.set_input(game.hero, input);
        game.update(Duration::from_secs_f32(get_frame_time()));
        show(&game);
        next_frame().await;
    }
    Ok(())
}

async fn play_itself(frames: u32, picture: &str) -> Result {
    let mut game = Game::new("hero.auto", 7)?;
    for _ in 0..frames {
        next_frame().await;
        game.update(AUTO_FRAME);
        show(&game);
    }
    let mut screen = get_screen_data();
    // Blending leaves an alpha that a window ignores and a picture would not.
    screen
        .get_image_data_mut()
        .iter_mut()
        .for_each(|pixel| pixel[3] = u8::MAX);
    screen.export_png(picture);
    let (cues, now) = (game.cues_played, game.combat.now());
    if cues == 0 {
        return Err(format!("no cue was played in {now}").into());
    }
    println!("ok: {now} played, cues drawn: {cues}, last frame: {picture}");
    Ok(())
}

fn show(game: &Game) {
    draw::arena(game);
    hud::overlay(game);
}
