//! The dedicated server: it seats players, runs the fight, and starts another when that is over.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use hecs_gas::hecs::Entity;
use hecs_gas::log::Narrator;
use hecs_gas::net::quic::{self, Identity, Invitation, Listener};
use hecs_gas::net::{ClientId, Notice, Server};
use hecs_gas::{Content, Pose, Simulation, Time, Up};

use crate::common::{Fight, Intent, Result, Seen};
use crate::game::{self, BOSS, HEROES, Part, STAGE};

/// After a stall the fight slows down, and does not jump ahead by more than this.
const CATCH_UP: Duration = Duration::from_millis(150);
const BETWEEN_FIGHTS: Time = Time::from_millis(6000);
const LONGEST_NAME: usize = 20;

/// A hero, kept for whoever first asked for it.
struct Seat {
    name: String,
    role: usize,
    /// The latest to have shown a ticket with that name.
    client: ClientId,
}

struct Host {
    fight: Fight,
    server: Server,
    seats: Vec<Seat>,
    next_fight: Option<Time>,
}

pub fn run(address: SocketAddr, invitation_file: &Path) -> Result<()> {
    if address.ip().is_unspecified() {
        return Err("the invitation needs an address that players can reach, so give --listen one of this machine's own".into());
    }
    let must_stop = Arc::<AtomicBool>::default();
    for &signal in signal_hook::consts::TERM_SIGNALS {
        signal_hook::flag::register(signal, Arc::clone(&must_stop))?;
    }
    let identity = Identity::generate()?;
    let mut listener = Listener::bind_to(address, &identity, &game::settings())?;
    let invitation = Invitation::new(listener.address(), identity.fingerprint())?;
    let mut host = Host::new()?;
    invitation.write(invitation_file)?;
    let file = invitation_file.display();
    host.say(&format!(
        "serving on {}; `join NAME` reads {file}",
        listener.address()
    ));

    let step = Duration::from(host.fight.sim.combat.step_length());
    let mut next_step = Instant::now();
    while !must_stop.load(Ordering::Relaxed) {
        listener.receive(&mut host.server, |client, ticket| {
            reserve_seat(&mut host.seats, invitation.check(ticket)?, client)
        });
        host.step()?;
        listener.send(&mut host.server);

        let now = Instant::now();
        next_step = (next_step + step).max(now.checked_sub(CATCH_UP).unwrap_or(now));
        std::thread::sleep(next_step.saturating_duration_since(now));
    }
    Ok(())
}

fn reserve_seat(
    seats: &mut Vec<Seat>,
    name: &str,
    client: ClientId,
) -> std::result::Result<(), String> {
    let has_length = (1..=LONGEST_NAME).contains(&name.chars().count());
    if !has_length || !name.chars().all(char::is_alphanumeric) {
        return Err(format!(
            "a name has from 1 to {LONGEST_NAME} letters and digits"
        ));
    }
    if let Some(seat) = seats.iter_mut().find(|seat| seat.name == name) {
        seat.client = client;
        return Ok(());
    }
    let role = Some(HEROES.start + seats.len()).filter(|role| HEROES.contains(role));
    let role = role.ok_or("all four heroes are taken")?;
    seats.push(Seat {
        name: name.to_owned(),
        role,
        client,
    });
    Ok(())
}

impl Host {
    fn new() -> Result<Self> {
        let content = Content::starter();
        let sim = Simulation::new(content.clone(), game::arena()?);
        let mut host = Self {
            server: Server::new(&sim.combat, game::settings(), quic::random_secret()?),
            fight: Fight {
                stage: &STAGE,
                cast: vec![Entity::DANGLING; STAGE.cast.len()],
                player: Entity::DANGLING,
                narrator: Narrator::new(content),
                sim,
            },
            seats: Vec::new(),
            next_fight: None,
        };
        host.spawn(BOSS)?;
        Ok(host)
    }

    fn step(&mut self) -> Result<()> {
        for notice in self.server.drain_notices() {
            match notice {
                Notice::Joined { client, .. } => self.seat(client)?,
                Notice::Left { client, why, .. } | Notice::Refused { client, why, .. } => {
                    if let Some(seat) = self.seats.iter().find(|seat| seat.client == client) {
                        self.say(&format!("{} is gone: {why}", seat.name));
                    }
                }
                _ => {}
            }
        }
        self.share_boss_intent();
        let sim = &mut self.fight.sim;
        self.server
            .step(&mut sim.combat, &mut sim.world, &mut sim.scene);
        for news in self.fight.news() {
            if news.record.is_noteworthy() {
                self.say(&format!("{:#}", news.record));
            }
        }

        let now = self.fight.sim.combat.now();
        match (self.next_fight, self.fight.winner()) {
            (None, Some(winner)) => {
                self.say(&format!("victory for the {winner}"));
                self.next_fight = Some(now + BETWEEN_FIGHTS);
            }
            (Some(time), _) if now >= time => self.start_again()?,
            _ => {}
        }
        Ok(())
    }

    fn seat(&mut self, client: ClientId) -> Result<()> {
        const REPLACED: &str = "somebody has joined under the same name";
        // A call on a client fails only if that has already left again.
        let Some(seat) = self.seats.iter().find(|seat| seat.client == client) else {
            _ = self.server.remove(client, REPLACED);
            return Ok(());
        };
        let (name, role) = (seat.name.clone(), seat.role);
        let is_new = self.fight.cast[role] == Entity::DANGLING;
        if is_new {
            self.spawn(role)?;
        }
        let hero = self.fight.cast[role];
        // The connection of a player who has crashed takes a while to time out.
        let earlier = (self.server.clients()).find(|&it| self.server.actor(it) == Some(hero));
        if let Some(earlier) = earlier {
            _ = self.server.remove(earlier, REPLACED);
        }
        _ = self.server.control(client, hero);
        let verb = if is_new { "joins" } else { "is back" };
        self.say(&format!("{name} {verb} as hero {}", STAGE.cast[role].name));
        Ok(())
    }

    fn spawn(&mut self, index: usize) -> Result<()> {
        let role = &STAGE.cast[index];
        let pose = Pose::at(Up::Z.point(role.at, 0.0)).facing(Up::Z.direction(role.facing));
        let actor = self.fight.sim.spawn(role.template, pose)?;
        self.fight.sim.world.insert_one(actor, Part(index))?;
        self.fight.narrator.set_name(actor, role.name);
        self.fight.cast[index] = actor;
        Ok(())
    }

    /// Players draw the red ground from it.
    fn share_boss_intent(&mut self) {
        let (boss, sim) = (self.fight.cast[BOSS], &mut self.fight.sim);
        // Either fails only if there is nothing to change.
        match sim.intent(boss) {
            Some(intent) => _ = sim.world.insert_one(boss, intent),
            None => _ = sim.world.remove_one::<Intent>(boss),
        }
    }

    /// With heroes for those who are still connected.
    fn start_again(&mut self) -> Result<()> {
        for entity in self.fight.sim.view().entities() {
            _ = self.fight.sim.world.despawn(entity);
        }
        self.fight.cast.fill(Entity::DANGLING);
        self.next_fight = None;
        self.say("another fight begins");
        self.spawn(BOSS)?;
        let clients: Vec<_> = self.server.clients().collect();
        clients.into_iter().try_for_each(|client| self.seat(client))
    }

    /// The fight goes on though nobody reads its log.
    fn say(&self, sentence: &str) {
        let now = self.fight.sim.combat.now().as_secs();
        _ = writeln!(io::stdout(), "{now:7.3}  {sentence}");
    }
}
