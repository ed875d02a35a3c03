//! All that a server keeps for one client, and what it makes of that client's datagrams.

use std::collections::VecDeque;
use std::ops::Range;

use glam::Vec3;
use hecs::Entity;

use super::inputs::InputQueue;
use super::sight::{SentEntry, Sight};
use super::watched::Watched;
use super::{ClientId, Notice};
use crate::base::handles::ObjectId;
use crate::base::time::Time;
use crate::content::Defs;
use crate::net::handshake::{self, Disconnect, DisconnectReason, Terms};
use crate::net::input::Inputs;
use crate::net::limits;
use crate::net::packet::{InputHead, Received};
use crate::net::settings::Cadence;
use crate::net::stream::{self, Allowance, Chunk, Receiver, Sender};
use crate::net::wire::{Decoded, Decoder, Malformed, require};

/// How many datagrams it remembers the contents of.
const REMEMBERED: usize = 128;
/// What a newcomer may be sent at once, in bytes, so that it soon has everything in sight.
const WELCOME: f64 = 6000.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// It sees nothing until the game says what it is.
    Waiting,
    Playing(Entity),
    Watching(Option<Vec3>),
}

/// A datagram that went to the client, with how many of each thing it held.
#[derive(Clone, Copy, Default)]
struct Sent {
    step: u64,
    entries: usize,
    departures: usize,
    events: usize,
}

pub(super) struct Session {
    pub id: ClientId,
    pub role: Role,
    /// The actor that it was last told of, and how many it has had.
    pub actor: Option<ObjectId>,
    pub actors_given: u32,
    /// Where that was last, so that a player goes on seeing once it has been despawned.
    pub last_position: Option<Vec3>,
    pub inputs: InputQueue,
    pub sight: Sight,
    pub watched: Watched,
    pub sender: Sender,
    pub receiver: Receiver,

    pub received: Received,
    /// The step after which the newest of those came.
    pub heard_at: u64,
    /// In steps, smoothed.
    pub round_trip: f64,
    datagrams: Allowance,
    messages: Allowance,
    malformed: u32,

    pub last_sequence: u64,
    /// Up to this one, each is known to have arrived or been lost.
    settled: u64,
    /// By sequence number, in a ring.
    sent: Vec<Sent>,
    /// What the datagrams that are not yet settled held, oldest first.
    sent_entries: VecDeque<SentEntry>,
    sent_departures: VecDeque<u32>,
    /// The own sets that it has been sent, with their steps, oldest first.
    pub own_sets: VecDeque<(u64, Vec<u8>)>,
    /// The step of the newest that it has.
    pub has_own_set: u64,
    /// How many bytes it may be sent now.
    pub credit: f64,
    pub bytes_down: u64,
    pub bytes_up: u64,
}

impl Session {
    pub fn new(id: ClientId, hello: u64, step: u64, cadence: Cadence) -> Self {
        let mut received = Received::default();
        received.add(hello.max(1));
        let per_step = f64::from(limits::DATAGRAMS_PER_STEP);
        // Room for all that an honest client sent while the server or the network stalled.
        let burst = (2 * cadence.steps_in(limits::PREDICTION)).max(64) as f64;
        let messages_per_step = f64::from(limits::MESSAGES_PER_SECOND) * cadence.step.as_secs();
        // An honest client's messages all come at once when a break in the network ends.
        let message_burst = f64::from(limits::MESSAGE_BURST)
            + f64::from(limits::MESSAGES_PER_SECOND) * limits::TIMEOUT.as_secs();
        Self {
            id,
            role: Role::Waiting,
            actor: None,
            actors_given: 0,
            last_position: None,
            inputs: InputQueue::default(),
            sight: Sight::default(),
            watched: Watched::default(),
            sender: Sender::default(),
            receiver: Receiver::default(),
            received,
            heard_at: step,
            round_trip: cadence.steps_in(Time::from_millis(200)) as f64,
            datagrams: Allowance::new(per_step, burst),
            messages: Allowance::new(messages_per_step, message_burst),
            malformed: 0,
            last_sequence: 0,
            settled: 0,
            sent: vec![Sent::default(); REMEMBERED],
            sent_entries: VecDeque::new(),
            sent_departures: VecDeque::new(),
            own_sets: VecDeque::new(),
            has_own_set: 0,
            credit: WELCOME,
            bytes_down: 0,
            bytes_up: 0,
        }
    }

    pub fn entity(&self) -> Option<Entity> {
        match self.role {
            Role::Playing(entity) => Some(entity),
            Role::Waiting | Role::Watching(_) => None,
        }
    }

    /// Runs once a step. An error ends the session.
    pub fn tick(&mut self, step: u64, cadence: Cadence) -> Result<(), Disconnect> {
        self.datagrams.refill(1.0);
        self.messages.refill(1.0);
        if step - self.heard_at > cadence.steps_in(limits::TIMEOUT) {
            let text = "the server has heard nothing from the client for too long";
            return Err(Disconnect::new(DisconnectReason::TimedOut, text));
        }
        Ok(())
    }

    /// An error ends the session. `step` is the last that the server took.
    pub fn receive(&mut self, bytes: &[u8], context: &mut Context<'_>) -> Result<(), Disconnect> {
        self.bytes_up += (bytes.len() + limits::HEADER_BYTES) as u64;
        if !self.datagrams.spend() {
            return match self.datagrams.left < -f64::from(limits::FLOOD) {
                true => Err(Disconnect::new(
                    DisconnectReason::Flooding,
                    "the client sent too many datagrams",
                )),
                false => Ok(()),
            };
        }
        match self.read(bytes, context) {
            Ok(farewell) => farewell.map_or(Ok(()), Err),
            Err(Malformed) if self.malformed + 1 < limits::MALFORMED => {
                self.malformed += 1;
                Ok(())
            }
            Err(Malformed) => Err(Disconnect::new(DisconnectReason::Malformed, SENT_NONSENSE)),
        }
    }

    fn read(&mut self, bytes: &[u8], context: &mut Context<'_>) -> Decoded<Option<Disconnect>> {
        require(bytes.len() <= limits::DATAGRAM_BYTES)?;
        let mut from = Decoder::new(bytes, context.defs, &());
        match from.get()? {
            // It has yet to hear that it has joined.
            handshake::HELLO => {
                let sequence = context.terms.judge_hello(&mut from)?;
                self.note_received(sequence.map_err(|_| Malformed)?, context.step);
                Ok(None)
            }
            handshake::FAREWELL => Ok(Some(Disconnect::new(
                DisconnectReason::Left,
                "the client left",
            ))),
            handshake::INPUT => self.read_input(&mut from, context),
            _ => Err(Malformed),
        }
    }

    /// Returns false for one that has come before.
    fn note_received(&mut self, sequence: u64, step: u64) -> bool {
        if !self.received.is_new(sequence) {
            return false;
        }
        if sequence > self.received.newest {
            self.heard_at = step;
        }
        self.received.add(sequence);
        true
    }

    fn read_input(
        &mut self,
        from: &mut Decoder<'_>,
        context: &mut Context<'_>,
    ) -> Decoded<Option<Disconnect>> {
        let Context { step, cadence, .. } = *context;
        let head: InputHead = from.get()?;
        let inputs = Inputs::read(from)?;
        let chunk = Chunk::read(from)?;
        require(from.rest().is_empty() && head.received.newest <= self.last_sequence)?;
        if !self.note_received(head.sequence, step) {
            return Ok(None);
        }
        self.acknowledge(head.received, step);
        self.sender.acknowledge(head.stream_received, step);
        self.has_own_set = self.has_own_set.max(head.own_set.min(step));

        // It cannot have been showing others much before the newest update that it had.
        let newest_update = self.sent[head.received.newest as usize % REMEMBERED].step;
        let slack = cadence.display_delay() + cadence.steps_in(Time::from_millis(100));
        let earliest_shown = newest_update.saturating_sub(slack);
        for (for_step, mut input) in inputs.iter() {
            let most = for_step.saturating_sub(earliest_shown);
            let most = most.min(cadence.steps_in(limits::REWIND));
            input.lag = u64::from(input.lag).min(most) as u16;
            self.inputs.add(for_step, input, step + 1, cadence);
        }
        Ok(self.read_messages(&chunk, context.notices).err())
    }

    fn read_messages(
        &mut self,
        chunk: &Chunk<'_>,
        notices: &mut Vec<Notice>,
    ) -> Result<(), Disconnect> {
        let delivered = self
            .receiver
            .add(chunk, limits::MESSAGE_BYTES, |kind, bytes| {
                require(kind == stream::MESSAGE && self.messages.spend())?;
                notices.push(Notice::Message {
                    client: self.id,
                    bytes: bytes.to_vec(),
                });
                Ok(())
            });
        delivered.map_err(|Malformed| match self.messages.left < 0.0 {
            true => Disconnect::new(
                DisconnectReason::Flooding,
                "the client sent too many messages",
            ),
            false => Disconnect::new(DisconnectReason::Malformed, SENT_NONSENSE),
        })
    }

    /// A client ignores an update that is older than one that it has, so a gap is a loss.
    fn acknowledge(&mut self, received: Received, step: u64) {
        if received.newest > self.settled {
            let took = (step - self.sent[received.newest as usize % REMEMBERED].step) as f64;
            self.round_trip += (took - self.round_trip) / 8.0;
        }
        while self.settled < received.newest {
            self.settle_next(received.has(self.settled + 1));
        }
    }

    fn settle_next(&mut self, has_arrived: bool) {
        self.settled += 1;
        let sent = self.sent[self.settled as usize % REMEMBERED];
        for entry in self.sent_entries.drain(..sent.entries) {
            self.sight.settle(entry, has_arrived);
        }
        if has_arrived && sent.departures > 0 {
            let arrived = || self.sent_departures.range(..sent.departures);
            let departures = &mut self.sight.departures;
            departures.retain(|departure| !arrived().any(|&number| number == departure.number));
        }
        self.sent_departures.drain(..sent.departures);
        if !has_arrived {
            self.watched.missed += sent.events as u64;
        }
    }

    /// Numbers a new datagram.
    pub fn begin_datagram(&mut self) {
        if self.last_sequence - self.settled == REMEMBERED as u64 {
            self.settle_next(false);
        }
        self.last_sequence += 1;
    }

    /// Remembers what it held, until it is settled. `departures` are places in the sight's list.
    pub fn end_datagram(
        &mut self,
        step: u64,
        entries: &[SentEntry],
        departures: Range<usize>,
        events: usize,
        length: usize,
    ) {
        let departures = &self.sight.departures[departures];
        self.sent[self.last_sequence as usize % REMEMBERED] = Sent {
            step,
            entries: entries.len(),
            departures: departures.len(),
            events,
        };
        self.sent_entries.extend(entries);
        self.sent_departures
            .extend(departures.iter().map(|it| it.number));
        self.credit -= (length + limits::HEADER_BYTES) as f64;
        self.bytes_down += (length + limits::HEADER_BYTES) as u64;
    }
}

const SENT_NONSENSE: &str = "the client sent what the server could not read";

/// What a session needs of its server in order to read a datagram.
pub(super) struct Context<'a> {
    pub defs: &'a Defs,
    pub terms: &'a Terms,
    pub cadence: Cadence,
    /// The last that the server took.
    pub step: u64,
    pub notices: &'a mut Vec<Notice>,
}
