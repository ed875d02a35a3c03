//! How a client asks to join, and how either side says that it is over.
//!
//! Every release must understand another's hello as far as its version and release, and all of a
//! farewell, so that a mismatch can be explained. The rest of the protocol may change with either.
//! `tests/samples/v2/corpus/handshake.hex` holds these bytes.

use std::sync::Arc;

use super::Settings;
use super::settings::Cadence;
use super::wire::{Decoded, Decoder, Encoder, Malformed, require};

const WIRE_VERSION: u64 = 1;
const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// The first byte of a datagram.
pub(super) const HELLO: u8 = 0;
pub(super) const FAREWELL: u8 = 1;
pub(super) const INPUT: u8 = 2;
pub(super) const UPDATE: u8 = 3;

/// Why a client is not in the fight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DisconnectReason {
    /// The two sides run different releases of this crate.
    Version,
    /// Their content differs, as it does once the server has reloaded.
    Content,
    /// They take a different number of steps a second.
    Rate,
    /// They have different [levels](Settings::level).
    Level,
    /// They differ in precision, in updates a second, or in their components.
    Settings,
    /// The server has [as many clients as it admits](Settings::max_clients).
    Full,
    /// The client left.
    Left,
    /// The server's game removed the client.
    Removed,
    /// The other side has been silent for [too long](super::limits::TIMEOUT).
    TimedOut,
    /// The client sent too many datagrams or messages.
    Flooding,
    /// One side sent what this release never would.
    Malformed,
    /// There is more to send than a [limit](super::limits) allows.
    TooMuch,
    /// The transport's connection has closed, or could not be made.
    Disconnected,
}

/// In the order of their numbers on the wire, which never change.
const REASONS: [DisconnectReason; 13] = [
    DisconnectReason::Version,
    DisconnectReason::Content,
    DisconnectReason::Rate,
    DisconnectReason::Level,
    DisconnectReason::Settings,
    DisconnectReason::Full,
    DisconnectReason::Left,
    DisconnectReason::Removed,
    DisconnectReason::TimedOut,
    DisconnectReason::Flooding,
    DisconnectReason::Malformed,
    DisconnectReason::TooMuch,
    DisconnectReason::Disconnected,
];

/// Why a client was dropped or refused. It displays as a sentence for the player.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text}")]
pub struct Disconnect {
    reason: DisconnectReason,
    text: Arc<str>,
}

impl Disconnect {
    pub(super) fn new(reason: DisconnectReason, text: &str) -> Self {
        Self {
            reason,
            text: printable(text).into(),
        }
    }

    /// Why, for code to act on.
    pub fn reason(&self) -> DisconnectReason {
        self.reason
    }

    pub(super) fn write(&self, out: &mut Encoder<'_>) {
        let number = REASONS.iter().position(|&reason| reason == self.reason);
        out.put(&FAREWELL);
        out.put(&number.expect("every reason is listed"));
        out.put(&self.text);
    }

    /// A later release's reason counts as a difference of version.
    pub(super) fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        let reason = REASONS.get(from.get::<usize>()?).copied();
        let text: Arc<str> = from.get()?;
        Ok(Self::new(
            reason.unwrap_or(DisconnectReason::Version),
            &text,
        ))
    }
}

/// Text that crosses the network may be printed, and must fit a datagram.
pub(super) fn printable(text: &str) -> String {
    const MOST_CHARACTERS: usize = 250;
    let characters = text.chars().filter(|character| !character.is_control());
    characters.take(MOST_CHARACTERS).collect()
}

/// What both sides must have the same.
#[derive(Debug, PartialEq)]
pub(super) struct Terms {
    release: Arc<str>,
    pub content: u64,
    step_flicks: u64,
    level: Arc<str>,
    update_interval: u64,
    precision: f32,
    components: usize,
}

impl Terms {
    pub fn new(content: u64, cadence: Cadence, settings: &Settings) -> Self {
        Self {
            release: RELEASE.into(),
            content,
            step_flicks: cadence.step.as_flicks(),
            level: settings.level.as_str().into(),
            update_interval: cadence.update_interval,
            precision: settings.precision,
            components: settings.components.len(),
        }
    }

    /// `sequence` is the datagram's number, as in an input datagram.
    pub fn write_hello(&self, sequence: u64, out: &mut Encoder<'_>) {
        out.put(&(HELLO, WIRE_VERSION));
        out.put(&self.release);
        out.put(&[self.content, self.step_flicks, self.update_interval]);
        out.put(&self.level);
        out.put(&(self.precision, self.components));
        out.put(&sequence);
    }

    /// Reads a hello, after its first byte. Gives its sequence number, or why it is refused.
    pub fn judge_hello(&self, from: &mut Decoder<'_>) -> Decoded<Result<u64, Disconnect>> {
        let version = from.number()?;
        if version != WIRE_VERSION {
            let text = format!(
                "the server speaks version {WIRE_VERSION} of the protocol, and the client {version}"
            );
            return Ok(Err(Disconnect::new(DisconnectReason::Version, &text)));
        }
        // Another release may lay out the rest in its own way, and must still be told why it is refused.
        let release: Arc<str> = from.get()?;
        if release != self.release {
            let ours = &self.release;
            let text = format!("the server runs hecs-gas {ours}, and the client {release}");
            return Ok(Err(Disconnect::new(DisconnectReason::Version, &text)));
        }
        let [content, step_flicks, update_interval] = from.get()?;
        let theirs = Self {
            release,
            content,
            step_flicks,
            update_interval,
            level: from.get()?,
            precision: from.get()?,
            components: from.get()?,
        };
        let sequence = from.number()?;
        require(from.rest().is_empty())?;
        if sequence >= super::packet::LAST_NUMBER {
            return Err(Malformed);
        }
        Ok(self.mismatch(&theirs).map_or(Ok(sequence), Err))
    }

    fn mismatch(&self, client: &Self) -> Option<Disconnect> {
        let rate = |terms: &Self| {
            let step = crate::base::time::Time::from_flicks(terms.step_flicks);
            step.as_secs().recip().round()
        };
        let (reason, text) = if self.content != client.content {
            let (ours, theirs) = (self.content, client.content);
            let text = format!("the server has other content ({ours:016x}, not {theirs:016x})");
            (DisconnectReason::Content, text)
        } else if self.step_flicks != client.step_flicks {
            let (ours, theirs) = (rate(self), rate(client));
            let text = format!("the server takes {ours} steps a second, and the client {theirs}");
            (DisconnectReason::Rate, text)
        } else if self.level != client.level {
            let (ours, theirs) = (&self.level, &client.level);
            let text = format!("the server is in the level `{ours}`, and the client in `{theirs}`");
            (DisconnectReason::Level, text)
        } else if self != client {
            let text = "the server has another precision, rate of updates or list of components";
            (DisconnectReason::Settings, text.into())
        } else {
            return None;
        };
        Some(Disconnect::new(reason, &text))
    }
}
