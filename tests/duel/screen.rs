//! The examples' keys and picture, without a terminal.

use std::time::{Duration, Instant};

use hecs_gas::glam::Vec2;
use hecs_gas::{Content, InputState};
use ratatui::buffer::Buffer;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use ratatui::layout::{Position, Rect};

use crate::common::controls::Controls;
use crate::common::view::{Display, Status};
use crate::common::{Fight, Role, Stage};
use crate::support::assert_near;

static STAGE: Stage = Stage {
    name: "test",
    goal: "",
    arena: |arena| arena.size(20.0, 13.0),
    cast: &[
        Role {
            name: "hero",
            template: "hero",
            at: [-4.0, 0.0],
            facing: 90.0,
        },
        Role {
            name: "boss",
            template: "boss",
            at: [-2.0, 0.0],
            facing: 180.0,
        },
    ],
    understudy: "hero.auto",
    auto_length: 60.0,
    shows_debug: false,
    debug_length: 5.0,
    traces_trees: false,
    winner: |_| None,
    remark: |_, _| None,
};

/// A person at the keys, on a clock of the test's own.
struct Player {
    fight: Fight,
    controls: Controls,
    now: Instant,
}

impl Player {
    fn new(reports_releases: bool) -> Self {
        let mut fight = Fight::start(&STAGE, Content::starter(), 1, false).unwrap();
        fight.sim.edit().stop_tree(fight.cast[1]).unwrap();
        Self {
            fight,
            controls: Controls::new(reports_releases),
            now: Instant::now(),
        }
    }

    /// Returns the last step's input.
    fn press(&mut self, keys: &[KeyCode], then_steps: u32) -> InputState {
        keys.iter()
            .for_each(|&key| self.controls.key(key.into(), self.now));
        let step = |_| {
            self.now += Duration::from_secs(1) / 60;
            let input = self
                .controls
                .take(&self.fight.sim, self.fight.player, self.now);
            self.fight.sim.combat.set_input(self.fight.player, input);
            self.fight.sim.step();
            input
        };
        (0..then_steps)
            .map(step)
            .fold(InputState::default(), |_, input| input)
    }

    fn types(&mut self, letters: &str, then_steps: u32) -> Vec2 {
        self.press(
            &letters.chars().map(KeyCode::Char).collect::<Vec<_>>(),
            then_steps,
        )
        .steer
        .truncate()
    }

    fn dealt(&mut self) -> Vec<f64> {
        self.fight
            .news()
            .iter()
            .filter_map(|news| news.record.number("dealt"))
            .collect()
    }
}

#[test]
fn with_no_releases_a_direction_lasts_until_its_repeats_stop() {
    let mut player = Player::new(false);
    assert_eq!(player.types("w", 28), Vec2::Y);
    (0..10).for_each(|_| assert_eq!(player.types("w", 2), Vec2::Y));
    assert_eq!(player.types("", 8), Vec2::ZERO);
    assert_eq!(
        (player.types("a", 2), player.types("d", 2)),
        (Vec2::NEG_X, Vec2::X)
    );
}

#[test]
fn with_no_releases_a_diagonal_lasts_while_its_last_key_repeats() {
    let mut player = Player::new(false);
    player.types("wd", 28);
    (0..20).for_each(|_| assert_eq!(player.types("d", 2), Vec2::ONE.normalize()));
}

#[test]
fn with_releases_a_direction_lasts_until_it_is_let_go() {
    let mut player = Player::new(true);
    assert_eq!(player.types("s", 120), Vec2::NEG_Y);
    let release = KeyEvent::new_with_kind(
        KeyCode::Char('s'),
        KeyModifiers::NONE,
        KeyEventKind::Release,
    );
    player.controls.key(release, player.now);
    assert_eq!(player.types("", 1), Vec2::ZERO);
}

#[test]
fn holding_the_attack_key_turns_to_the_boss_and_lands_the_whole_combo() {
    let mut player = Player::new(false);
    (0..70).for_each(|_| _ = player.types("j", 1));
    assert_eq!(player.dealt(), [10.0, 15.0, 20.0]);
}

#[test]
fn the_reticle_starts_on_the_boss_arrows_move_it_and_the_spell_key_casts() {
    let mut player = Player::new(false);
    let reticle = |player: &Player| {
        Some(
            player
                .fight
                .sim
                .view()
                .reticle(player.fight.player)?
                .position
                .truncate(),
        )
    };
    player.types("l", 3);
    assert_eq!(reticle(&player), Some(Vec2::new(-2.0, 0.0)));
    player.press(&[KeyCode::Up], 3);
    assert_eq!(reticle(&player), Some(Vec2::new(-2.0, 0.75)));
    player.types("l", 60);
    assert_eq!((reticle(&player), player.dealt()), (None, vec![60.0]));
}

#[test]
fn a_metre_is_as_long_across_the_screen_as_down_it() {
    let fight = Player::new(false).fight;
    for (width, height) in [(80, 24), (200, 30), (90, 70)] {
        let mut display = Display::new(&STAGE);
        display.draw(
            &mut Buffer::empty(Rect::new(0, 0, width, height)),
            &fight,
            &Status::default(),
        );
        let place = |x, y| display.place_at(Position::new(x, y)).unwrap();
        // A cell is twice as tall as it is wide.
        assert_near(
            place(21, 1).x - place(1, 1).x,
            (place(1, 1).y - place(1, 11).y).into(),
            1e-4,
        );
    }
}

#[test]
fn every_card_is_drawn_at_every_size_and_the_map_says_when_it_has_no_room() {
    let mut fight = Fight::start(&STAGE, Content::starter(), 1, true).unwrap();
    let mut display = Display::new(&STAGE);
    display.shows_debug = true;
    let long = "a mistake ".repeat(200);
    let cards = [
        (false, false, None, "health"),
        (true, false, None, "PAUSED"),
        (false, true, None, "THE END"),
        (false, false, Some(&*long), "mistake"),
    ];
    for width in [0, 1, 59, 60, 80, 250] {
        for height in [0, 1, 17, 18, 24, 70] {
            fight.sim.step_by(hecs_gas::Time::from_millis(310));
            fight
                .news()
                .iter()
                .for_each(|news| display.note(&fight, news));
            for (is_paused, is_over, errors, word) in cards {
                let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
                display.draw(
                    &mut buffer,
                    &fight,
                    &Status {
                        is_paused,
                        is_over,
                        errors,
                        ..Status::default()
                    },
                );
                let text: String = buffer.content.iter().map(|cell| cell.symbol()).collect();
                let wanted = if width >= 60 && height >= 18 {
                    word
                } else {
                    "at least"
                };
                assert!(
                    width < 59 || height == 0 || text.contains(wanted),
                    "no {wanted:?} at {width}×{height}"
                );
            }
        }
    }
}
