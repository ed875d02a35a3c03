//! A lobby's work, done by a file.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::Path;
use std::{fmt, fs};

use super::{Error, Fingerprint, random_secret};

const HEADING: &str = "hecs-gas-invitation";

/// All that a player needs in order to join a server, for a game that has no lobby.
///
/// The server [writes](Self::write) one, and its host passes the file to friends. It holds a
/// password, so whoever has it can come in.
#[derive(Clone)]
pub struct Invitation {
    address: SocketAddr,
    fingerprint: Fingerprint,
    password: String,
}

impl Invitation {
    /// With a new, random password. `address` is where players can reach the server.
    pub fn new(address: SocketAddr, fingerprint: Fingerprint) -> Result<Self, Error> {
        let password = random_secret()?.map(|byte| format!("{byte:02x}")).concat();
        Ok(Self {
            address,
            fingerprint,
            password,
        })
    }

    /// For [`Connection::open`](super::Connection::open).
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// For [`Connection::open`](super::Connection::open).
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// A ticket with the password, and a greeting of the game's own, such as the player's name.
    pub fn ticket(&self, greeting: &str) -> Vec<u8> {
        format!("{} {greeting}", self.password).into_bytes()
    }

    /// The greeting on a ticket, or else why its bearer may not come in.
    pub fn check<'t>(&self, ticket: &'t [u8]) -> Result<&'t str, String> {
        let text = str::from_utf8(ticket).unwrap_or_default();
        match text.split_once(' ') {
            Some((password, greeting)) if is_same_secret(password, &self.password) => Ok(greeting),
            _ => Err("the password is wrong".into()),
        }
    }

    /// Writes one line of text, which on Unix only this user can read. It replaces an earlier
    /// invitation, and no other file. An error names the path.
    pub fn write(&self, path: impl AsRef<Path>) -> io::Result<()> {
        let path = path.as_ref();
        let explain = |error| explained("write", path, error);
        if Self::read(path).is_ok() {
            fs::remove_file(path).map_err(explain)?;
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
            .map_err(explain)
    }

    /// Reads what [`write`](Self::write) wrote. An error names the path.
    pub fn read(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        let bytes = fs::read(path).map_err(|error| explained("read", path, error))?;
        Self::parse(&bytes).ok_or_else(|| {
            let message = format!("{} is not an invitation", path.display());
            io::Error::new(io::ErrorKind::InvalidData, message)
        })
    }

    fn parse(bytes: &[u8]) -> Option<Self> {
        // It is all ASCII, so this undoes an editor's byte-order mark, and UTF-16 too.
        let is_text = |byte: &&u8| !matches!(**byte, 0 | 0xEF | 0xBB | 0xBF | 0xFE | 0xFF);
        let text = String::from_utf8(bytes.iter().filter(is_text).copied().collect()).ok()?;
        match Vec::from_iter(text.split_whitespace())[..] {
            [HEADING, address, fingerprint, password] => Some(Self {
                address: address.parse().ok()?,
                fingerprint: fingerprint.parse().ok()?,
                password: password.to_owned(),
            }),
            _ => None,
        }
    }
}

impl fmt::Debug for Invitation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Invitation({})", self.address)
    }
}

/// It looks at every byte, so that its time does not tell how many were right.
fn is_same_secret(guess: &str, secret: &str) -> bool {
    let pairs = guess.bytes().zip(secret.bytes());
    let difference = pairs.fold(0, |difference, (a, b)| difference | (a ^ b));
    guess.len() == secret.len() && std::hint::black_box(difference) == 0
}

fn explained(verb: &str, path: &Path, error: io::Error) -> io::Error {
    let message = format!("cannot {verb} the invitation {}: {error}", path.display());
    io::Error::new(error.kind(), message)
}
