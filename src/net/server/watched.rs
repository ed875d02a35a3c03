//! Others' events that wait for room in one client's updates.
//!
//! Each is sent once, the nearest first. A burst is spread over the next few updates.

use smallvec::SmallVec;

use crate::net::limits;
use crate::net::wire::{Encoder, Name};

/// About what the largest update could carry. Beyond it, the farthest is dropped.
const MOST_WAITING: usize = 512;
/// A longer event might never find room.
const MOST_BYTES: usize = limits::DATAGRAM_BYTES / 2;
/// An event's age and its subject, at their longest.
const LONGEST_HEAD: usize = 8;

struct Waiting {
    distance: f32,
    /// It counts this client's events alone, so it tells of no others.
    order: u64,
    step: u64,
    subject: Name,
    /// Its kind. That is written at once, since it may name only who was in sight at the time.
    bytes: SmallVec<[u8; 40]>,
}

impl Waiting {
    /// Its age and its subject seldom take more than three bytes.
    fn likely_size(&self) -> usize {
        self.bytes.len() + 3
    }
}

#[derive(Default)]
pub(super) struct Watched {
    /// Nearest first.
    waiting: Vec<Waiting>,
    /// Room for those that go in one datagram.
    chosen: Vec<Waiting>,
    last_order: u64,
    /// How many found no room in time, or went in a datagram that was lost.
    pub missed: u64,
}

impl Watched {
    /// `bytes` are those of its kind. Events must be added in the order that they happened.
    pub fn add(&mut self, step: u64, subject: Name, distance: f32, bytes: &[u8]) {
        if bytes.len() > MOST_BYTES {
            self.missed += 1;
            return;
        }
        // A death must not overtake the hit that caused it, though its victim has come nearer.
        let farther = self.waiting.iter().rev();
        let mut farther = farther.take_while(|it| it.distance > distance);
        let earlier = farther.find(|it| it.subject == subject && subject != Name::Unseen);
        let distance = earlier.map_or(distance, |it| it.distance);

        self.last_order += 1;
        let event = Waiting {
            distance,
            order: self.last_order,
            step,
            subject,
            bytes: SmallVec::from_slice(bytes),
        };
        let place = self.waiting.partition_point(|it| it.distance <= distance);
        self.waiting.insert(place, event);
        if self.waiting.len() > MOST_WAITING {
            self.waiting.pop();
            self.missed += 1;
        }
    }

    /// Gives up on those that happened before `step`.
    pub fn drop_before(&mut self, step: u64) {
        let count = self.waiting.len();
        self.waiting.retain(|it| it.step >= step);
        self.missed += (count - self.waiting.len()) as u64;
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// About how many bytes [`Self::write`] would take with this budget.
    pub fn size_within(&self, budget: usize) -> usize {
        let mut size = 0;
        for event in &self.waiting {
            if size >= budget {
                break;
            }
            size += event.likely_size();
        }
        size
    }

    /// Writes the nearest whose subjects the client `knows`, until `budget` bytes are passed or
    /// the next might not fit in `room`. Returns how many. `step` is that of the update.
    pub fn write(
        &mut self,
        step: u64,
        (budget, room): (usize, usize),
        knows: impl Fn(Name) -> bool,
        out: &mut Encoder<'_>,
    ) -> usize {
        let (mut likely, mut at_most) = (0, 0);
        let is_chosen = |event: &mut Waiting| {
            if likely >= budget || !knows(event.subject) {
                return false;
            }
            likely += event.likely_size();
            at_most += event.bytes.len() + LONGEST_HEAD;
            at_most <= room
        };
        self.chosen.extend(self.waiting.extract_if(.., is_chosen));
        self.chosen.sort_unstable_by_key(|event| event.order);

        let count = self.chosen.len();
        for event in self.chosen.drain(..) {
            out.put(&(step - event.step, event.subject));
            out.bytes.extend_from_slice(&event.bytes);
        }
        count
    }
}
