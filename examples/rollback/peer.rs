//! One side of a match: the session, and the loop that drives it.

use std::net::SocketAddr;
use std::thread::sleep;
use std::time::{Duration, Instant};

use ggrs::{
    DesyncDetection, Frame, GgrsEvent, P2PSession, PlayerType, SessionBuilder, SessionState,
};
use ratatui::crossterm::event::KeyCode;

use crate::common::Result;
use crate::common::controls::{Controls, is_quit};
use crate::common::fight::News;
use crate::common::screen::Screen;
use crate::common::view::{Display, Status};
use crate::game::{Game, Input, PLAYERS, Rules};
use crate::socket::Socket;

/// How long to wait for the other player to start.
const PATIENCE: Duration = Duration::from_secs(120);
/// How long to stay after the last frame, to send again any input that was lost.
const FAREWELL: Duration = Duration::from_millis(800);
const NAP: Duration = Duration::from_millis(1);

pub struct Peer {
    game: Game,
    player: usize,
    session: P2PSession<Rules>,
}

impl Peer {
    pub fn new(game: Game, player: usize, socket: Socket, other: SocketAddr) -> Result<Self> {
        let session = SessionBuilder::<Rules>::new()
            .with_num_players(PLAYERS)?
            .with_desync_detection_mode(DesyncDetection::On { interval: 30 })
            .with_disconnect_timeout(Duration::from_secs(10))
            .add_player(PlayerType::Local, player)?
            .add_player(PlayerType::Remote(other), 1 - player)?
            .start_p2p_session(socket)?;
        Ok(Self {
            game,
            player,
            session,
        })
    }

    pub fn connect(&mut self) -> Result<()> {
        let started = Instant::now();
        while self.session.current_state() != SessionState::Running {
            if started.elapsed() > PATIENCE {
                return Err("the other player did not come".into());
            }
            self.session.poll_remote_clients();
            sleep(NAP);
        }
        Ok(())
    }

    /// Takes back whatever was guessed wrong, and takes a step unless the other player is too far behind.
    fn advance(&mut self, input: Input) -> Result<Vec<News>> {
        self.session.add_local_input(self.player, input)?;
        let requests = self.session.advance_frame()?;
        for event in self.session.events() {
            match event {
                GgrsEvent::Disconnected { .. } => return Err("the other player has gone".into()),
                GgrsEvent::DesyncDetected { frame, .. } => {
                    return Err(format!("the two fights differ at frame {frame}; do both have the same seed and content?").into());
                }
                _ => {}
            }
        }
        self.game.fulfil(requests)
    }

    /// Plays as fast as the network allows, until frame `last` rests on no guess.
    pub fn play_script(&mut self, last: Frame) -> Result<()> {
        let checksum = loop {
            let frame = self.session.current_frame();
            self.advance(Input::scripted(&self.game, self.player, frame))?;
            if let Some(checksum) = self
                .game
                .checksum_at(last)
                .filter(|_| self.session.confirmed_frame() >= last)
            {
                break checksum;
            }
            if self.session.current_frame() == frame {
                sleep(NAP);
            }
        };
        println!("{}", self.game.summary(last, checksum));
        let finished = Instant::now();
        while finished.elapsed() < FAREWELL {
            self.session.poll_remote_clients();
            sleep(NAP);
        }
        Ok(())
    }

    pub fn play_on_screen(&mut self) -> Result<()> {
        let mut screen = Screen::open()?;
        let mut display = Display::new(self.game.fight.stage);
        let mut controls = Controls::new(screen.reports_releases);
        let step = Duration::from_secs_f64(self.game.fight.sim.combat.step_length().as_secs());
        let mut next_step = Instant::now();
        let mut input = Input::default();
        let mut sampled = None;
        while !screen.must_close() {
            // A frame that has to wait keeps its input, so that no tap is lost.
            let frame = self.session.current_frame();
            let fight = &self.game.fight;
            if sampled.replace(frame) != Some(frame) {
                input.controls = controls
                    .take(&fight.sim, fight.player, Instant::now())
                    .into();
            }
            for news in self.advance(input)? {
                display.note(&self.game.fight, &news);
            }
            let fight = &self.game.fight;
            let status = Status {
                is_over: fight.winner().is_some(),
                is_networked: true,
                ..Status::default()
            };
            screen
                .terminal
                .draw(|frame| display.draw(frame.buffer_mut(), fight, &status))?;

            // Whoever is ahead slows down a little.
            let pause = if self.session.frames_ahead() > 0 {
                step.mul_f32(1.1)
            } else {
                step
            };
            next_step = (next_step + pause).max(Instant::now());
            while let Some(event) = screen.next_event(next_step)? {
                match event.as_key_press_event().map(|key| key.code) {
                    _ if is_quit(&event) => return Ok(()),
                    Some(KeyCode::Char('g')) => display.shows_debug ^= true,
                    _ => controls.handle(&event, &display),
                }
            }
        }
        Ok(())
    }
}
