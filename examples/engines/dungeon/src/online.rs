//! The dedicated server, and a player's connection to it.

use std::fs;
use std::io::Write;
use std::net::SocketAddr;
use std::path::Path;
use std::time::{Duration, Instant};

use hecs_gas::net::quic::{self, Connection, Fingerprint, Identity, Listener};

use crate::book::{self, Book};
use crate::characters::Characters;
use crate::host::{Guest, Host};
use crate::options::Options;
use crate::player::Player;
use crate::{Result, level};

const HEADING: &str = "hecs-gas-dungeon";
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
    let invitation = Invitation {
        address: listener.address(),
        fingerprint: identity.fingerprint(),
        password: quic::random_secret()?
            .map(|byte| format!("{byte:02x}"))
            .concat(),
    };
    invitation.write(&options.invitation)?;
    println!(
        "serving on {}; players need {}",
        invitation.address,
        options.invitation.display()
    );

    let step = Duration::from(host.sim.combat.step_length());
    let mut next_step = Instant::now();
    loop {
        listener.receive(&mut host.server, |client, ticket| {
            let guest = invitation
                .guest(book, ticket)
                .map_err(|why| why.to_string())?;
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
        let Invitation {
            address,
            fingerprint,
            password,
        } = Invitation::read(&options.invitation)?;
        let class = options
            .class
            .as_deref()
            .unwrap_or(book.content.name(book.classes[0]));
        let ticket = format!("{password} {} {class}", options.name);
        Ok(Self {
            player: Player::new(book, level::build()?, options.is_auto),
            connection: Connection::open(
                address,
                fingerprint,
                ticket.as_bytes(),
                &book::settings(),
            )?,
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

/// What a player needs in order to join. A real game's lobby would hand it out.
struct Invitation {
    address: SocketAddr,
    fingerprint: Fingerprint,
    password: String,
}

impl Invitation {
    /// It replaces an earlier invitation, and no other file.
    fn write(&self, path: &Path) -> Result {
        if Self::read(path).is_ok() {
            fs::remove_file(path)?;
        }
        let mut options = fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let Self {
            address,
            fingerprint,
            password,
        } = self;
        let file = options.write(true).create_new(true).open(path);
        file.and_then(|mut file| writeln!(file, "{HEADING} {address} {fingerprint} {password}"))
            .map_err(|error| format!("cannot write {}: {error}", path.display()).into())
    }

    fn read(path: &Path) -> Result<Self> {
        let file = path.display();
        let text = fs::read_to_string(path)
            .map_err(|error| format!("cannot read {file}, which --serve writes: {error}"))?;
        let parse = || match Vec::from_iter(text.split_whitespace())[..] {
            [HEADING, address, fingerprint, password] => Some(Self {
                address: address.parse().ok()?,
                fingerprint: fingerprint.parse().ok()?,
                password: password.to_owned(),
            }),
            _ => None,
        };
        parse().ok_or_else(|| format!("{file} is not an invitation").into())
    }

    fn guest(&self, book: &Book, ticket: &[u8]) -> Result<Guest> {
        match Vec::from_iter(str::from_utf8(ticket)?.splitn(3, ' '))[..] {
            [password, name, class] if password == self.password => Guest::new(book, name, class),
            _ => Err("the invitation is not this server's".into()),
        }
    }
}
