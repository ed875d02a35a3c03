//! A client's own set: its actor, with its projectiles and zones and all that they are doing.
//!
//! The server and the client write it with the same code, and it has no handle of either side in
//! it. So a prediction was right exactly if the two wrote the same records.

mod causes;
mod read;
mod write;

pub(super) use read::{Loaded, load};
pub(super) use write::{Members, Waits, write};

use super::wire::{Decoded, Decoder, Encoder, Wire, require};
use crate::base::scene::Pose;
use crate::base::time::Time;
use crate::content::Defs;

/// What a client is told of its place in the fight.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Seat {
    /// The last step in which the fight stands still.
    pub paused_until: u64,
    /// It counts the actors that the client has been given, and is 0 while it has none.
    pub actor_number: u32,
    /// Where its actor comes among those in sight, by age.
    pub age_rank: u32,
}

impl Wire for Seat {
    fn write(&self, out: &mut Encoder<'_>) {
        out.put(&self.paused_until);
        out.put(&[self.actor_number, self.age_rank]);
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        Ok(Self {
            paused_until: from.get()?,
            actor_number: from.get()?,
            age_rank: from.get()?,
        })
    }
}

/// The sections of a written own set.
pub(super) struct Sections<'a> {
    pub seat: Seat,
    pub now: Time,
    pub pose: Option<Pose>,
    /// The cues in sight that belong to a place. Anybody may have made them.
    pub place_cues: &'a [u8],
    /// The game's components on the actor.
    pub components: &'a [u8],
    /// The stand-ins inside each own zone. A client knows those only as they were, so it could
    /// seldom be right about them. They are loaded with the rest, and never compared: whatever
    /// their coming and going does to the own set shows in the records.
    pub occupants: &'a [u8],
    /// All else that the rules work with.
    pub records: &'a [u8],
}

/// How a prediction stands to what the server did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verdict {
    Right,
    /// The server has news that the client does not try to predict.
    News,
    WrongPose,
    /// The records first differ at this byte.
    WrongRecord(usize),
}

impl<'a> Sections<'a> {
    pub fn of(bytes: &'a [u8], defs: &'a Defs) -> Decoded<Self> {
        let mut from = Decoder::new(bytes, defs, &());
        let sections = Self {
            seat: from.get()?,
            now: from.get()?,
            pose: from.get()?,
            place_cues: from.blob()?,
            components: from.blob()?,
            occupants: from.blob()?,
            records: from.rest(),
        };
        require(sections.pose.is_none_or(|pose| pose.is_sane()))?;
        Ok(sections)
    }

    /// `self` is the server's.
    pub fn judge(&self, predicted: &Self, pose_tolerance: f32) -> Verdict {
        let is_near = match self.pose.zip(predicted.pose) {
            Some((pose, predicted)) => {
                let is_close = |a: glam::Vec3, b| a.abs_diff_eq(b, pose_tolerance);
                is_close(pose.position, predicted.position)
                    && is_close(pose.facing, predicted.facing)
            }
            None => self.pose == predicted.pose,
        };
        if self.seat != predicted.seat || self.now != predicted.now {
            Verdict::News
        } else if self.records != predicted.records {
            let pairs = self.records.iter().zip(predicted.records);
            Verdict::WrongRecord(pairs.take_while(|(ours, theirs)| ours == theirs).count())
        } else if !is_near {
            Verdict::WrongPose
        } else if self.place_cues != predicted.place_cues || self.components != predicted.components
        {
            Verdict::News
        } else {
            Verdict::Right
        }
    }
}
