//! The heads of the two datagrams that a fight is played with, and their acknowledgements.
//!
//! | Datagram | After its head |
//! |---|---|
//! | Input, from a client | Its latest inputs, and a chunk of its stream |
//! | Update, from the server | A fragment of the own set, a chunk of the stream, departures, stand-ins, and their events |

use super::handshake::{INPUT, UPDATE};
use super::wire::{Decoded, Decoder, Encoder, Wire, require};

/// No step, sequence number or place in a stream gets this far, so sums of them cannot overflow.
pub(super) const LAST_NUMBER: u64 = 1 << 48;

/// Reads a step, a sequence number or a place in a stream.
pub(super) fn read_count(from: &mut Decoder<'_>) -> Decoded<u64> {
    let count = from.number()?;
    require(count < LAST_NUMBER)?;
    Ok(count)
}

/// Which of the other side's datagrams have come. They are numbered from 1.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Received {
    pub newest: u64,
    /// Bit `n` is set if the one `n + 1` before the newest has not come.
    missing: u32,
}

impl Received {
    /// Too old to tell counts as not received.
    pub fn has(self, sequence: u64) -> bool {
        match self.newest.checked_sub(sequence) {
            Some(0) => true,
            Some(age @ 1..=32) => self.missing >> (age - 1) & 1 == 0,
            _ => false,
        }
    }

    /// Whether it is neither a repeat nor too old to tell.
    pub fn is_new(self, sequence: u64) -> bool {
        sequence + 32 >= self.newest && !self.has(sequence)
    }

    /// It must be [new](Self::is_new).
    pub fn add(&mut self, sequence: u64) {
        if sequence < self.newest {
            self.missing &= !(1 << (self.newest - sequence - 1));
            return;
        }
        let gap = (sequence - self.newest).min(64) as u32;
        let skipped = !u32::MAX.unbounded_shl(gap - 1);
        self.missing = self.missing.unbounded_shl(gap) | skipped;
        self.newest = sequence;
    }
}

pub(super) struct InputHead {
    pub sequence: u64,
    pub received: Received,
    /// The step of the newest own set that the client has whole, or 0.
    pub own_set: u64,
    /// How much of the server's stream it has.
    pub stream_received: u64,
}

impl Wire for InputHead {
    fn write(&self, out: &mut Encoder<'_>) {
        out.put(&INPUT);
        out.put(&[self.sequence, self.received.newest]);
        out.put(&self.received.missing);
        out.put(&[self.own_set, self.stream_received]);
    }

    /// The first byte has been read already.
    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        Ok(Self {
            sequence: read_count(from)?,
            received: Received {
                newest: read_count(from)?,
                missing: from.get()?,
            },
            own_set: read_count(from)?,
            stream_received: read_count(from)?,
        })
    }
}

pub(super) struct UpdateHead {
    pub sequence: u64,
    /// The step that the server has just taken.
    pub step: u64,
    /// The client's newest datagram, by which it sets its clock.
    pub echo: u64,
    /// How many steps the server has taken since that came.
    pub echo_age: u64,
    /// How much of the client's stream it has.
    pub stream_received: u64,
    /// How long its own stream is. A client that has it all has every event up to `step`.
    pub stream_length: u64,
}

impl Wire for UpdateHead {
    fn write(&self, out: &mut Encoder<'_>) {
        out.put(&UPDATE);
        out.put(&[self.sequence, self.step, self.echo, self.echo_age]);
        out.put(&[self.stream_received, self.stream_length]);
    }

    /// The first byte has been read already.
    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        Ok(Self {
            sequence: read_count(from)?,
            step: read_count(from)?,
            echo: read_count(from)?,
            echo_age: read_count(from)?,
            stream_received: read_count(from)?,
            stream_length: read_count(from)?,
        })
    }
}

/// A piece of the difference between one step's own set and an earlier one.
pub(super) struct Fragment<'a> {
    pub index: u8,
    pub count: u8,
    /// How many steps before this one the earlier own set is from, or 0 if there is none.
    pub base_age: u64,
    pub bytes: &'a [u8],
}

impl<'a> Fragment<'a> {
    pub const MOST_BYTES: usize = 1000;

    pub fn write(fragment: Option<Self>, out: &mut Encoder<'_>) {
        let Some(fragment) = fragment else {
            return out.put(&0u8);
        };
        out.put(&[fragment.count, fragment.index]);
        out.put(&fragment.base_age);
        out.blob(fragment.bytes);
    }

    pub fn read(from: &mut Decoder<'a>) -> Decoded<Option<Self>> {
        let count @ 1.. = from.get::<u8>()? else {
            return Ok(None);
        };
        let index = from.get()?;
        require(index < count)?;
        Ok(Some(Self {
            index,
            count,
            base_age: read_count(from)?,
            bytes: from.blob()?,
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_datagram_is_new_once_in_any_order() {
        let mut received = Received::default();
        for sequence in [1, 4, 3, 40, 9, 41] {
            assert!(received.is_new(sequence), "{sequence}");
            received.add(sequence);
            assert!(!received.is_new(sequence) && received.has(sequence));
        }
        assert!(!received.has(39) && !received.has(10) && received.has(9));
        assert!(!received.is_new(2), "it is too old to tell");
    }
}
