//! A fight's server and one client, joined by simulated links. Scenarios and flows share it.

use std::time::Duration;

use hecs::{Entity, World};

use super::Controls;
use crate::api::{Aim, Combat, Simulation};
use crate::base::time::Time;
use crate::net::{Client, ClientId, Notice, Server, Settings, SimulatedLink, Status};
use crate::tools::scenario::{Space, Stage};

const PLAYER: ClientId = ClientId(0);

pub(crate) struct Remote {
    pub server: Server,
    pub client: Client,
    pub world: World,
    pub space: Space,
    up: SimulatedLink,
    down: SimulatedLink,
    step: Time,
    /// How many the server has begun, paused or not.
    pub steps: u64,
    /// The client's, which go on after the server has stopped.
    frames: u64,
}

impl Remote {
    /// `space` is the fight's, with nobody in it. The seed decides the rolls and the links' luck.
    pub fn new(
        combat: &Combat,
        rate: u32,
        space: Space,
        seed: u64,
        link: impl Fn(u64) -> SimulatedLink,
    ) -> Self {
        let secret = std::array::from_fn(|index| seed.to_le_bytes()[index % 8]);
        let fight = Combat::builder(combat.content().clone()).rate(rate);
        Self {
            server: Server::new(combat, Settings::new(), secret),
            client: Client::new(fight, Settings::new()),
            world: World::new(),
            space,
            up: link(seed.wrapping_mul(2)),
            down: link(seed.wrapping_mul(2) + 1),
            step: combat.step_length(),
            steps: 0,
            frames: 0,
        }
    }

    /// Rounded up.
    pub fn steps_in(&self, length: Time) -> u64 {
        length.as_flicks().div_ceil(self.step.as_flicks())
    }

    fn now(&self) -> Duration {
        self.step.times(self.frames).into()
    }

    /// Takes a frame of the client's. `controls` says what to give it for a step, by the server's count.
    pub fn advance_client(
        &mut self,
        stage: &Stage,
        mut controls: impl FnMut(u64) -> Option<Controls>,
    ) {
        self.frames += 1;
        let now = self.now();
        while let Some(datagram) = self.down.receive(now) {
            self.client.receive(&datagram, now);
        }
        let (world, space) = (&mut self.world, &mut self.space);
        self.client
            .advance_choosing(world, space, now, |client, _, _| {
                if let Some(controls) = controls(client.next_step()) {
                    give(controls, client, &self.server, stage);
                }
            });
        for datagram in self.client.outgoing() {
            self.up.send(&datagram, now);
        }
    }

    /// Gives the client its controls between two frames, as a game would.
    #[cfg(feature = "testkit")]
    pub fn set_controls(&mut self, controls: Controls, stage: &Stage) {
        give(controls, &mut self.client, &self.server, stage);
    }

    /// Has the server read what has come, and queue the input of the member `who` for its next step.
    pub fn begin_step(&mut self, stage: &mut Stage, who: usize) {
        while let Some(datagram) = self.up.receive(self.now()) {
            self.server.receive(PLAYER, &datagram);
        }
        // Either fails only if the client has not joined, or has been dropped.
        for notice in self.server.drain_notices() {
            if matches!(notice, Notice::Joined { .. }) {
                _ = self.server.spectate(PLAYER, None);
            }
        }
        if let Some(actor) = stage.entity(who) {
            _ = self.server.control(PLAYER, actor);
        }
        self.steps += 1;
        let sim = &mut stage.sim;
        self.server
            .begin_step(&mut sim.combat, &mut sim.world, &mut sim.scene);
    }

    pub fn finish_whole_step(&mut self, sim: &mut Simulation<Space>) {
        self.finish_step(sim, self.step);
    }

    /// `rest` is what is left of the step.
    pub fn finish_step(&mut self, sim: &mut Simulation<Space>, rest: Time) {
        self.server
            .finish_step(&mut sim.combat, &mut sim.world, &mut sim.scene, rest);
        let now = self.now();
        for (_, datagram) in self.server.outgoing() {
            self.down.send(datagram, now);
        }
    }

    /// A frame and a step, with the client's controls as they are.
    pub fn step(&mut self, stage: &mut Stage, who: usize) {
        self.advance_client(stage, |_| None);
        self.begin_step(stage, who);
        self.finish_whole_step(&mut stage.sim);
    }

    /// Lets the client join while the fight stands still. Returns how many steps the server will
    /// have taken when the fight goes on, which is `lead` from now.
    pub fn join(&mut self, stage: &mut Stage, who: usize, lead: Time) -> u64 {
        const PATIENCE: Time = Time::from_millis(30_000);
        const SETTING_ITS_CLOCK: Time = Time::from_millis(500);
        self.server.pause_for(PATIENCE.times(2));
        for _ in 0..self.steps_in(PATIENCE) {
            if *self.client.status() != Status::Joining {
                break;
            }
            self.step(stage, who);
        }
        (0..self.steps_in(SETTING_ITS_CLOCK)).for_each(|_| self.step(stage, who));
        self.server.pause_for(lead);
        self.steps + self.steps_in(lead)
    }

    /// The client's entity for one of the server's, if it has one.
    pub fn shown_as(&self, entity: Entity, stage: &Stage) -> Option<Entity> {
        shown_as(entity, &self.client, &self.server, stage)
    }

    /// How many steps the server has had to take without the client's input.
    pub fn inputs_missed(&self) -> Option<u64> {
        Some(self.server.stats(PLAYER)?.inputs_missed)
    }

    /// All that has been sent down and up.
    pub fn bytes(&self) -> [u64; 2] {
        let client = self.client.stats();
        let server = self.server.stats(PLAYER);
        let down = server.map_or(client.bytes_down, |server| server.bytes_down);
        [down, client.bytes_up]
    }
}

fn shown_as(entity: Entity, client: &Client, server: &Server, stage: &Stage) -> Option<Entity> {
    if server.actor(PLAYER) == Some(entity) {
        return client.actor();
    }
    let object = stage.sim.combat.state.id_of(entity)?;
    client.stand_in(server.stand_in_number(PLAYER, object)?)
}

/// A player cannot aim at somebody whom it does not see, and aims ahead.
fn give(controls: Controls, client: &mut Client, server: &Server, stage: &Stage) {
    let aim = match controls.target {
        Some(member) => (stage.entity(member))
            .and_then(|entity| shown_as(entity, client, server, stage))
            .map_or(Aim::Ahead, Aim::Actor),
        None => controls.aim,
    };
    client.set_input_aiming(controls.state, aim);
}
