//! A whole party in one process: a host, and players who reach it over simulated links.

use std::time::Duration;

use hecs_gas::net::{ClientId, SimulatedLink};

use crate::book::Book;
use crate::characters::Characters;
use crate::host::{Guest, Host};
use crate::options::Options;
use crate::player::Player;
use crate::{Result, level};

pub struct Member {
    pub player: Player,
    up: SimulatedLink,
    down: SimulatedLink,
}

pub struct Local {
    pub host: Host,
    /// A member's index is its `ClientId`.
    pub members: Vec<Member>,
    next_step: Duration,
}

impl Local {
    /// The first member is the one that the options name, and bots take the classes after its own.
    pub fn new(book: &Book, options: &Options, is_first_a_bot: bool) -> Result<Self> {
        let level = level::build()?;
        let mut secret = [0; 32];
        secret[..8].copy_from_slice(&options.seed.to_le_bytes());
        let mut host = Host::new(
            book,
            level.clone(),
            Characters(options.characters.clone()),
            secret,
        );

        let first = options
            .class
            .as_deref()
            .map_or(Ok(book.classes[0]), |it| book.find_class(it))?;
        let classes = book
            .classes
            .iter()
            .cycle()
            .skip_while(|&&class| class != first);
        let mut members = Vec::new();
        for (index, &class) in classes.take(options.players).enumerate() {
            let name = match index {
                0 => options.name.clone(),
                _ => format!("Bot{index}"),
            };
            let guest = Guest::new(book, &name, book.content.name(class))?;
            host.expected.insert(ClientId(index as u64), guest);
            let link = || {
                SimulatedLink::new(options.seed).delay(Duration::from_millis(options.lag_ms) / 2)
            };
            let player = Player::new(book, level.clone(), index > 0 || is_first_a_bot);
            members.push(Member {
                player,
                up: link(),
                down: link(),
            });
        }
        Ok(Self {
            host,
            members,
            next_step: Duration::ZERO,
        })
    }

    /// One frame. `now` is the time since the party was made.
    pub fn advance(&mut self, book: &Book, now: Duration) -> Result {
        while self.next_step <= now {
            for (id, member) in (0..).zip(&mut self.members) {
                while let Some(datagram) = member.up.receive(self.next_step) {
                    self.host.server.receive(ClientId(id), &datagram);
                }
            }
            self.host.step()?;
            for (ClientId(id), datagram) in self.host.server.outgoing() {
                self.members[id as usize]
                    .down
                    .send(datagram, self.next_step);
            }
            self.next_step += Duration::from(self.host.sim.combat.step_length());
        }
        for Member { player, up, down } in &mut self.members {
            while let Some(datagram) = down.receive(now) {
                player.client.receive(&datagram, now);
            }
            player.advance(book, now)?;
            player
                .client
                .outgoing()
                .for_each(|datagram| up.send(&datagram, now));
        }
        Ok(())
    }
}
