//! Stored bytes: the frame around them, and which version reads what is inside.
//!
//! The frame is eight bytes of magic, a `u32` version, the payload's `u64` length, the payload, and
//! the 64-bit FNV-1a hash of all that. Numbers are little-endian. Every version keeps it.

use cbor4ii::core::utils::IoReader;
use cbor4ii::serde::{DecodeError, Deserializer};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{LoadError, v1, v2};
use crate::base::fnv::Fnv;
use crate::content::Defs;

/// The version that is written, and the newest that is read.
pub(super) const VERSION: u32 = 2;

struct Kind {
    magic: &'static [u8; 8],
    description: &'static str,
}

const SAVE: Kind = Kind {
    magic: b"hgasSAVE",
    description: "a saved fight",
};
const ACTOR: Kind = Kind {
    magic: b"hgasACTR",
    description: "an exported actor",
};
const REPLAY: Kind = Kind {
    magic: b"hgasPLAY",
    description: "a replay",
};

pub(super) fn write_fight(fight: &v2::Fight) -> Vec<u8> {
    SAVE.seal(fight)
}

pub(super) fn write_actor(actor: &v2::Actor) -> Vec<u8> {
    ACTOR.seal(actor)
}

pub(super) fn write_replay(recording: &v2::Recording) -> Vec<u8> {
    REPLAY.seal(recording)
}

/// Also returns the version that it was written in.
pub(super) fn read_fight(bytes: &[u8], defs: &Defs) -> Result<(v2::Fight, u32), LoadError> {
    let (version, payload) = SAVE.open(bytes)?;
    let fight = match version {
        1 => v1::read_fight(payload, defs),
        _ => decode(payload),
    };
    Ok((fight?, version))
}

pub(super) fn read_actor(bytes: &[u8], defs: &Defs) -> Result<v2::Actor, LoadError> {
    match ACTOR.open(bytes)? {
        (1, payload) => v1::read_actor(payload, defs),
        (_, payload) => decode(payload),
    }
}

pub(super) fn read_replay(bytes: &[u8]) -> Result<v2::Recording, LoadError> {
    match REPLAY.open(bytes)? {
        (1, payload) => v1::read_replay(payload),
        (_, payload) => decode(payload),
    }
}

/// No stored type holds itself and no unknown field is skipped, so a file cannot make this recurse.
fn decode<T: DeserializeOwned>(payload: &[u8]) -> Result<T, LoadError> {
    let mut rest = payload;
    let decoded = T::deserialize(&mut Deserializer::new(IoReader::new(&mut rest)));
    let offset = payload.len() - rest.len();
    let fault = match decoded {
        Ok(value) if rest.is_empty() => return Ok(value),
        Ok(_) => "there are bytes left over".to_owned(),
        Err(DecodeError::Custom(message)) => message.into(),
        Err(DecodeError::Core(_)) => "a value is of the wrong type or size".to_owned(),
    };
    Err(LoadError::Invalid(format!(
        "at byte {offset} of its payload, {fault}"
    )))
}

impl Kind {
    fn seal(&self, value: &impl Serialize) -> Vec<u8> {
        // Bytes that pass the integrity check would overwrite a good save, so this must be loud.
        let payload = cbor4ii::serde::to_vec(Vec::new(), value)
            .expect("stored types are plain data, written to memory");
        let length = (payload.len() as u64).to_le_bytes();
        let mut bytes = [&self.magic[..], &VERSION.to_le_bytes(), &length, &payload].concat();
        bytes.extend(hash_of(&bytes).to_le_bytes());
        bytes
    }

    /// Returns a version that this release reads, and the payload.
    fn open<'b>(&self, bytes: &'b [u8]) -> Result<(u32, &'b [u8]), LoadError> {
        let Some(rest) = bytes.strip_prefix(self.magic) else {
            return Err(match self.magic.starts_with(bytes) {
                true => LoadError::Truncated,
                false => LoadError::WrongKind(self.description),
            });
        };
        let (version, rest) = rest.split_first_chunk().ok_or(LoadError::Truncated)?;
        let (length, rest) = rest.split_first_chunk().ok_or(LoadError::Truncated)?;
        let (payload, hash) = rest.split_last_chunk().ok_or(LoadError::Truncated)?;
        let length = u64::from_le_bytes(*length);
        let is_whole = u64::from_le_bytes(*hash) == hash_of(&bytes[..bytes.len() - hash.len()]);
        match u32::from_le_bytes(*version) {
            _ if (payload.len() as u64) < length => Err(LoadError::Truncated),
            _ if payload.len() as u64 > length || !is_whole => Err(LoadError::Corrupt),
            0 => Err(LoadError::invalid("there is no version 0")),
            version @ 1..=VERSION => Ok((version, payload)),
            newer => Err(LoadError::Newer(newer)),
        }
    }
}

fn hash_of(bytes: &[u8]) -> u64 {
    let mut hash = Fnv::default();
    hash.bytes(bytes);
    hash.finish()
}
