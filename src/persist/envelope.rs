//! What saves, exported actors and replays are wrapped in.
//!
//! Eight bytes of magic, a `u32` version, the payload's `u64` length, the payload in postcard's
//! format, and the 64-bit FNV-1a hash of all that. Numbers are little-endian. Every version keeps this frame.

use hecs::Entity;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::fnv::Fnv;

const VERSION: u32 = 1;

/// Why a save, an exported actor or a replay was not read. Nothing was changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The bytes are something else than this.
    #[error("this is not {0}")]
    WrongKind(&'static str),
    /// The end is missing.
    #[error("the data is cut short")]
    Truncated,
    /// The bytes are not those that were written.
    #[error("the data is damaged: its integrity check fails")]
    Corrupt,
    /// A later release wrote it, in this version of the format.
    #[error(
        "the data is in version {0} of the format, and this release reads up to version {VERSION}"
    )]
    Newer(u32),
    /// It passes the integrity check, but no fight could have been like that.
    #[error("the data makes no sense: {0}")]
    Invalid(String),
    /// The fight was saved in a scene with another up axis.
    #[error("the fight was saved in a scene with another up axis")]
    OtherUp,
    /// The game chose this entity to load onto, and it does not exist or is taken.
    #[error("entity {0:?} does not exist, or is taken")]
    CannotAttach(Entity),
    /// The content no longer has an actor of this name.
    #[error("the content has no actor `{0}`")]
    UnknownActor(String),
    /// The place to import to is not finite, or is too far away.
    #[error("the pose is not finite, or is too large")]
    NotFinite,
    /// The fight has no room for the actor within the [limits](crate::limits).
    #[error("a limit was reached")]
    Limit,
}

#[derive(Clone, Copy)]
pub(crate) enum Envelope {
    Save,
    Actor,
    Replay,
}

impl Envelope {
    fn magic(self) -> &'static [u8; 8] {
        match self {
            Self::Save => b"hgasSAVE",
            Self::Actor => b"hgasACTR",
            Self::Replay => b"hgasPLAY",
        }
    }

    fn wrong_kind(self) -> LoadError {
        LoadError::WrongKind(match self {
            Self::Save => "a saved fight",
            Self::Actor => "an exported actor",
            Self::Replay => "a replay",
        })
    }

    pub fn seal(self, value: &impl Serialize) -> Vec<u8> {
        // Postcard fails only on a list of unknown length, and no payload has one.
        self.wrap(&postcard::to_stdvec(value).unwrap_or_default())
    }

    pub fn wrap(self, payload: &[u8]) -> Vec<u8> {
        let length = (payload.len() as u64).to_le_bytes();
        let mut bytes = [&self.magic()[..], &VERSION.to_le_bytes(), &length, payload].concat();
        bytes.extend(hash_of(&bytes).to_le_bytes());
        bytes
    }

    pub fn open<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<T, LoadError> {
        match postcard::take_from_bytes(self.payload(bytes)?) {
            Ok((value, [])) => Ok(value),
            Ok(_) => Err(LoadError::Invalid("there are bytes left over".into())),
            Err(_) => Err(LoadError::Invalid("it cannot be decoded".into())),
        }
    }

    pub fn payload(self, bytes: &[u8]) -> Result<&[u8], LoadError> {
        let Some(rest) = bytes.strip_prefix(self.magic()) else {
            let is_cut = self.magic().starts_with(bytes);
            return Err(if is_cut {
                LoadError::Truncated
            } else {
                self.wrong_kind()
            });
        };
        let (version, rest) = rest.split_first_chunk().ok_or(LoadError::Truncated)?;
        let (length, rest) = rest.split_first_chunk().ok_or(LoadError::Truncated)?;
        let (payload, hash) = rest.split_last_chunk().ok_or(LoadError::Truncated)?;
        let (length, is_whole) = (
            u64::from_le_bytes(*length),
            u64::from_le_bytes(*hash) == hash_of(&bytes[..bytes.len() - hash.len()]),
        );
        match u32::from_le_bytes(*version) {
            _ if (payload.len() as u64) < length => Err(LoadError::Truncated),
            _ if payload.len() as u64 > length || !is_whole => Err(LoadError::Corrupt),
            0 => Err(LoadError::Invalid("there is no version 0".into())),
            VERSION => Ok(payload),
            newer => Err(LoadError::Newer(newer)),
        }
    }
}

fn hash_of(bytes: &[u8]) -> u64 {
    let mut hash = Fnv::default();
    hash.bytes(bytes);
    hash.finish()
}
