//! A fight, with what the command line asked to be done around it.

use std::hash::{BuildHasher, RandomState};

use hecs_gas::{Content, InputState, Registry};

use super::options::Options;
use super::{Fight, Result, Stage};

pub struct Session {
    pub fight: Fight,
    pub options: Options,
    pub seed: u64,
}

impl Session {
    pub fn open(stage: &'static Stage, options: Options) -> Result<Self> {
        let content = match &options.content {
            Some(path) => Content::load(path, &Registry::new())?,
            None => Content::starter(),
        };
        let seed = options.seed.unwrap_or_else(any_seed);
        let fight = Fight::start(stage, content, seed, options.auto || options.spectate)?;
        Ok(Self {
            fight,
            options,
            seed,
        })
    }

    pub fn restart(&mut self) -> Result<()> {
        self.seed = self.options.seed.unwrap_or_else(any_seed);
        self.fight = Fight::start(
            self.fight.stage,
            self.fight.sim.content().clone(),
            self.seed,
            self.is_auto(),
        )?;
        Ok(())
    }

    pub fn is_auto(&self) -> bool {
        self.options.auto || self.options.spectate
    }

    pub fn is_over(&self) -> bool {
        let is_late = self.fight.sim.combat.now().as_secs() >= self.fight.stage.auto_length;
        self.fight.winner().is_some() || self.is_auto() && is_late
    }

    pub fn step(&mut self, input: InputState) {
        if !self.is_auto() {
            self.fight.sim.combat.set_input(self.fight.player, input);
        }
        self.fight.sim.step();
    }
}

/// Short enough to type again.
fn any_seed() -> u64 {
    RandomState::new().hash_one(()) % 100_000
}
