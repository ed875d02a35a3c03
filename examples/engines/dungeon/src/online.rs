//! The dedicated server, and a player's connection to it.

use std::time::{Duration, Instant};

use hecs_gas::net::quic::{self, Connection, Identity, Invitation, Listener};

use crate::book::{self, Book};
use crate::characters::Characters;
use crate::host::{Guest, Host};
use crate::options::Options;
use crate::player::Player;
use crate::{Result, level};

/// After a stall the fight slows down, and does not jump ahead by more than this.
const CATCH_UP: Duration = Duration::from_millis(150);

pub fn serve(book: &Book, options: &Options) -> Result {
    if options.listen.ip().is_unspecified() {
        return Err(
            "--listen needs an address that players can reach, since it goes in the invitation"
                .into(),
        );
    }
    let identity = Identity::generate()?;
    let mut listener = Listener::bind_to(options.listen, &identity, &book::settings())?;
    let characters = Characters(options.characters.clone());
    let mut host = Host::new(book, level::build()?, characters, quic::random_secret()?);
    let invitation = Invitation::new(listener.address(), identity.fingerprint())?;
    invitation.write(&options.invitation)?;
    let (address, file) = (listener.address(), options.invitation.display());
    println!("serving on {address}; players need {file}");

    let step = Duration::from(host.sim.combat.step_length());
    let mut next_step = Instant::now();
    loop {
        listener.receive(&mut host.server, |client, ticket| {
            let greeting = invitation.check(ticket)?;
            let (name, class) = greeting.split_once(' ').unwrap_or((greeting, ""));
            let guest = Guest::new(book, name, class).map_err(|why| why.to_string())?;
            host.expected.insert(client, guest);
            Ok(())
        });
        host.step()?;
        listener.send(&mut host.server);

        let now = Instant::now();
        next_step = (next_step + step).max(now.checked_sub(CATCH_UP).unwrap_or(now));
        std::thread::sleep(next_step.saturating_duration_since(now));
    }
}

pub struct Remote {
    pub player: Player,
    connection: Connection,
    began: Instant,
}

impl Remote {
    pub fn join(book: &Book, options: &Options) -> Result<Self> {
        let invitation = Invitation::read(&options.invitation)?;
        let (address, fingerprint) = (invitation.address(), invitation.fingerprint());
        let first_class = book.content.name(book.classes[0]);
        let class = options.class.as_deref().unwrap_or(first_class);
        let ticket = invitation.ticket(&format!("{} {class}", options.name));
        Ok(Self {
            player: Player::new(book, level::build()?, options.is_auto),
            connection: Connection::open(address, fingerprint, &ticket, &book::settings())?,
            began: Instant::now(),
        })
    }

    pub fn advance(&mut self, book: &Book) -> Result {
        let now = self.began.elapsed();
        let received = self.connection.receive(&mut self.player.client, now);
        // The server's own farewell says more than the end of the connection does.
        self.player.advance(book, now)?;
        received?;
        self.connection.send(&mut self.player.client);
        Ok(())
    }
}
