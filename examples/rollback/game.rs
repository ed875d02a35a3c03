//! The fight as GGRS sees it: save, load and advance.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use ggrs::{Frame, GgrsRequest};
use hecs_gas::arena::Arena;
use hecs_gas::persist::WorldSnapshot;
use hecs_gas::{Aim, Content, EventKey, EventKind, InputState, PackedInput, Time, Vec3};
use serde::{Deserialize, Serialize};

use crate::common::fight::News;
use crate::common::{Fight, Result, Role, Stage, pillared_hall};

pub const PLAYERS: usize = 2;
const BOSS: usize = PLAYERS;

static STAGE: Stage = Stage {
    name: "rollback",
    goal: "Slay the boss together",
    arena: pillared_hall,
    cast: &[
        Role {
            name: "one",
            template: "hero",
            at: [-8.5, 1.0],
            facing: 0.0,
        },
        Role {
            name: "two",
            template: "hero",
            at: [-8.5, -1.0],
            facing: 0.0,
        },
        Role {
            name: "boss",
            template: "boss",
            at: [7.5, 0.0],
            facing: 180.0,
        },
    ],
    understudy: "hero",
    auto_length: 300.0,
    shows_debug: false,
    debug_length: 5.0,
    traces_trees: false,
    winner: |fight| match (
        (0..PLAYERS).any(|player| fight.is_alive(player)),
        fight.is_alive(BOSS),
    ) {
        (false, _) => Some("boss"),
        (_, false) => Some("heroes"),
        _ => None,
    },
    remark: |_, _| None,
};

pub struct Rules;

impl ggrs::Config for Rules {
    type Input = Input;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = WorldSnapshot<Arena>;
    type Address = SocketAddr;
}

/// Held buttons, never presses: repeating the last of these is then a good guess.
///
/// GGRS splits a packet evenly between players, so every field must serialize to one size.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub controls: PackedInput,
    /// Whether to walk up to the actor that is aimed at, wherever it turns out to be.
    pub closes_in: bool,
}

impl Input {
    /// It depends on the frame alone, so that a fight ends the same way however its packets fared.
    pub fn scripted(game: &Game, player: usize, frame: Frame) -> Self {
        let beat = frame + 47 * player as Frame;
        let button = match beat % 300 {
            0..3 => Some("spell"),
            140..143 => Some("dodge"),
            40.. if beat % 20 < 3 => Some("attack"),
            _ => None,
        };
        let mut controls = InputState::default();
        controls.held = button
            .and_then(|name| game.fight.sim.content().input(name).ok())
            .into_iter()
            .collect();
        controls.confirm = (20..23).contains(&(beat % 300));
        let fight = &game.fight;
        Self {
            controls: fight.sim.combat.pack_input(controls, fight.cast[BOSS]),
            closes_in: true,
        }
    }
}

pub struct Game {
    pub fight: Fight,
    pub rollbacks: u32,
    hits: u32,
    /// The events that have been shown, for as long as a rollback could bring them again.
    shown: BTreeMap<EventKey, Time>,
    /// The checksum of each recent frame, as last simulated.
    checksums: BTreeMap<Frame, u64>,
}

impl Game {
    pub fn new(seed: u64, player: usize) -> Result<Self> {
        let mut fight = Fight::start(&STAGE, Content::starter(), seed, false)?;
        fight.player = fight.cast[player];
        Ok(Self {
            fight,
            rollbacks: 0,
            hits: 0,
            shown: BTreeMap::new(),
            checksums: BTreeMap::new(),
        })
    }

    /// Does as GGRS asks, and returns the events that have not been seen before.
    pub fn fulfil(&mut self, requests: Vec<GgrsRequest<Rules>>) -> Result<Vec<News>> {
        for request in requests {
            let sim = &mut self.fight.sim;
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    let checksum = sim.checksum();
                    cell.save(frame, Some(sim.snapshot()), Some(checksum.into()));
                    self.checksums.insert(frame, checksum);
                    self.checksums.retain(|&earlier, _| earlier > frame - 60);
                }
                GgrsRequest::LoadGameState { cell, .. } => {
                    sim.restore(
                        &*cell
                            .data()
                            .ok_or("GGRS asked for a frame that was never saved")?,
                    )?;
                    self.rollbacks += 1;
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    for (player, (input, _)) in inputs.into_iter().enumerate() {
                        self.give(player, input);
                    }
                    self.fight.sim.step();
                }
            }
        }
        Ok(self.fresh_news())
    }

    fn give(&mut self, player: usize, input: Input) {
        let Fight { sim, cast, .. } = &mut self.fight;
        let hero = cast[player];
        let (mut controls, aim) = sim.combat.unpack_input(input.controls);
        let position = |actor| Some(sim.view().pose(actor)?.position);
        if input.closes_in
            && let Aim::Actor(foe) = aim
            && let Some((here, there)) = position(hero).zip(position(foe))
        {
            controls.steer = if here.distance(there) > 1.8 {
                (there - here).normalize()
            } else {
                Vec3::ZERO
            };
        }
        sim.combat.set_input_aiming(hero, controls, aim);
    }

    /// An event that is simulated again has the same key, so each sound would be played once.
    fn fresh_news(&mut self) -> Vec<News> {
        let horizon = self.fight.sim.combat.now() - Time::from_millis(1000);
        self.shown.retain(|_, time| *time >= horizon);
        let mut news = self.fight.news();
        news.retain(|item| self.shown.insert(item.event.key, item.event.time).is_none());
        self.hits += news
            .iter()
            .filter(|item| matches!(item.event.kind, EventKind::Hit(_)))
            .count() as u32;
        news
    }

    pub fn checksum_at(&self, frame: Frame) -> Option<u64> {
        self.checksums.get(&frame).copied()
    }

    pub fn summary(&self, frame: Frame, checksum: u64) -> String {
        format!(
            "frame {frame}, checksum {checksum:016x}, rollbacks {}, hits shown {}",
            self.rollbacks, self.hits
        )
    }
}
