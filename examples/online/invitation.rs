//! What a player needs in order to join. A real game's lobby would hand it out.

use std::fs;
use std::io::Write;
use std::net::SocketAddr;
use std::path::Path;

use hecs_gas::net::quic::{self, Fingerprint};

use crate::common::Result;

const HEADING: &str = "hecs-gas-duel";
const LONGEST_NAME: usize = 20;

pub struct Invitation {
    pub address: SocketAddr,
    pub fingerprint: Fingerprint,
    password: String,
}

impl Invitation {
    pub fn new(address: SocketAddr, fingerprint: Fingerprint) -> Result<Self> {
        let secret = quic::random_secret()?;
        Ok(Self {
            address,
            fingerprint,
            password: secret.iter().map(|byte| format!("{byte:02x}")).collect(),
        })
    }

    /// It replaces an earlier invitation, and no other file.
    pub fn write(&self, path: &Path) -> Result<()> {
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

    pub fn read(path: &Path) -> Result<Self> {
        let file = path.display();
        let text = fs::read_to_string(path)
            .map_err(|error| format!("cannot read {file}, which `serve` writes: {error}"))?;
        let parse = || match text.split_whitespace().collect::<Vec<_>>()[..] {
            [HEADING, address, fingerprint, password] => Some(Self {
                address: address.parse().ok()?,
                fingerprint: fingerprint.parse().ok()?,
                password: password.to_owned(),
            }),
            _ => None,
        };
        parse().ok_or_else(|| format!("{file} is not an invitation").into())
    }

    pub fn ticket_for(&self, name: &str) -> String {
        format!("{} {name}", self.password)
    }

    /// The name on a ticket, or else why its bearer may not come in.
    pub fn name_on<'t>(&self, ticket: &'t [u8]) -> std::result::Result<&'t str, String> {
        let parts = str::from_utf8(ticket)
            .ok()
            .and_then(|it| it.split_once(' '));
        let Some((_, name)) = parts.filter(|&(password, _)| password == self.password) else {
            return Err("the password is wrong".into());
        };
        let has_length = (1..=LONGEST_NAME).contains(&name.chars().count());
        match has_length && name.chars().all(char::is_alphanumeric) {
            true => Ok(name),
            false => Err(format!(
                "a name has from 1 to {LONGEST_NAME} letters and digits"
            )),
        }
    }
}
