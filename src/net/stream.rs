//! Bytes that arrive once and in order, over datagrams that may not.
//!
//! Each side has a stream of items: the game's messages and, from the server, a client's own
//! events. The receiver says how far it has got. If that stalls, the sender goes back to there.

use super::limits;
use super::packet::read_count;
use super::wire::{Decoded, Decoder, Encoder, Malformed, push_number, require, take_number};

/// The first byte of an item.
pub(super) const MESSAGE: u8 = 0;
pub(super) const EVENTS: u8 = 1;

/// Why a message was not sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SendError {
    /// It is over [`MESSAGE_BYTES`](limits::MESSAGE_BYTES).
    #[error("a message may have at most {} bytes", limits::MESSAGE_BYTES)]
    TooLong,
    /// A client's [allowance](limits::MESSAGES_PER_SECOND) is used up, or [too much](limits::BACKLOG_BYTES)
    /// has yet to arrive. Try again later.
    #[error("too many messages have been sent lately")]
    TooMany,
    /// The server has no such client, or the client's [status](super::Client::status) is `Ended`.
    #[error("the client is not in the fight")]
    NotJoined,
}

#[derive(Default)]
pub(super) struct Sender {
    /// How many bytes the other side is known to have.
    acknowledged: u64,
    /// Those that follow them.
    waiting: Vec<u8>,
    /// How many of those have been sent since it last went back.
    sent: usize,
    /// The step from which it has waited for the first of them to be acknowledged.
    waiting_since: u64,
}

impl Sender {
    /// How many bytes have ever been added.
    pub fn length(&self) -> u64 {
        self.acknowledged + self.waiting.len() as u64
    }

    pub fn backlog(&self) -> usize {
        self.waiting.len()
    }

    pub fn push(&mut self, kind: u8, item: &[u8]) {
        self.waiting.push(kind);
        push_number(&mut self.waiting, item.len() as u64);
        self.waiting.extend_from_slice(item);
    }

    pub fn push_message(&mut self, message: &[u8]) -> Result<(), SendError> {
        if message.len() > limits::MESSAGE_BYTES {
            return Err(SendError::TooLong);
        }
        // The other half is kept for events, which cannot wait.
        if self.backlog() > limits::BACKLOG_BYTES / 2 {
            return Err(SendError::TooMany);
        }
        self.push(MESSAGE, message);
        Ok(())
    }

    pub fn acknowledge(&mut self, received: u64, step: u64) {
        if received > self.acknowledged && received <= self.length() {
            let count = (received - self.acknowledged) as usize;
            self.waiting.drain(..count);
            self.sent = self.sent.saturating_sub(count);
            self.acknowledged = received;
            self.waiting_since = step;
        }
    }

    /// Goes back to the first byte that is not acknowledged, if it has waited `patience` steps.
    pub fn retry_if_stalled(&mut self, step: u64, patience: u64) {
        if self.sent == 0 || step >= self.waiting_since + patience {
            self.sent = 0;
            self.waiting_since = step;
        }
    }

    pub fn has_unsent(&self) -> bool {
        self.sent < self.waiting.len()
    }

    /// Writes the next bytes, in at most `room` with their own head.
    pub fn write_chunk(&mut self, room: usize, out: &mut Encoder<'_>) {
        const HEAD: usize = 10;
        let unsent = &self.waiting[self.sent..];
        let chunk = &unsent[..unsent.len().min(room.saturating_sub(HEAD))];
        out.blob(chunk);
        if !chunk.is_empty() {
            out.number(self.acknowledged + self.sent as u64);
        }
        self.sent += chunk.len();
    }
}

pub(super) struct Chunk<'a> {
    start: u64,
    bytes: &'a [u8],
}

impl<'a> Chunk<'a> {
    pub fn read(from: &mut Decoder<'a>) -> Decoded<Self> {
        let bytes = from.blob()?;
        let start = match bytes {
            [] => 0,
            _ => read_count(from)?,
        };
        Ok(Self { start, bytes })
    }
}

#[derive(Default)]
pub(super) struct Receiver {
    /// How many bytes have come, with none missing.
    pub received: u64,
    /// The start of an item that has not all come.
    partial: Vec<u8>,
}

impl Receiver {
    /// Calls `deliver` with the kind and the bytes of each item that this completes. An item may
    /// have at most `most` bytes. After an error the stream cannot go on.
    pub fn add(
        &mut self,
        chunk: &Chunk<'_>,
        most: usize,
        mut deliver: impl FnMut(u8, &[u8]) -> Decoded<()>,
    ) -> Decoded<()> {
        let known = self.received.checked_sub(chunk.start);
        let fresh = known.and_then(|known| chunk.bytes.get(usize::try_from(known).ok()?..));
        let Some(fresh) = fresh else {
            return Ok(());
        };
        self.partial.extend_from_slice(fresh);
        self.received += fresh.len() as u64;

        let mut rest = &self.partial[..];
        while let [kind, after_kind @ ..] = rest {
            let mut body = after_kind;
            let length = match take_number(&mut body) {
                Ok(length) => length,
                Err(Malformed) if after_kind.len() < 10 => break,
                Err(Malformed) => return Err(Malformed),
            };
            require(length <= most as u64)?;
            let Some(item) = body.split_off(..length as usize) else {
                break;
            };
            deliver(*kind, item)?;
            rest = body;
        }
        let used = self.partial.len() - rest.len();
        self.partial.drain(..used);
        Ok(())
    }
}

/// Lets something happen at an average rate, with room for a burst.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// It is below zero by however much has been refused lately.
    pub left: f64,
    per_step: f64,
    most: f64,
}

impl Allowance {
    pub fn new(per_step: f64, most: f64) -> Self {
        Self {
            left: most,
            per_step,
            most,
        }
    }

    pub fn refill(&mut self, steps: f64) {
        self.left = (self.left + self.per_step * steps).min(self.most);
    }

    /// Counts one more. Returns whether that was within the allowance.
    pub fn spend(&mut self) -> bool {
        self.left -= 1.0;
        self.left >= 0.0
    }
}
