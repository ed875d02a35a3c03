//! A client's datagrams: what it sends, and what it keeps of those that come. No rule runs here.

use std::collections::VecDeque;
use std::time::Duration;

use super::clock::Clock;
use super::stand_ins::{Due, Entry, StandIns};
use crate::base::scene::Up;
use crate::base::time::Time;
use crate::content::Defs;
use crate::net::handshake::{Disconnect, DisconnectReason, Terms};
use crate::net::input::{self, Input};
use crate::net::limits;
use crate::net::packet::{Fragment, InputHead, Received, UpdateHead};
use crate::net::settings::Cadence;
use crate::net::stand_in::{self, Departure, Parts, Place};
use crate::net::stream::{self, Chunk, Receiver, Sender};
use crate::net::wire::{Decoded, Decoder, Encoder, Malformed, delta, require};

/// The most own sets that it keeps for the server to send differences from.
const OWN_SETS_KEPT: usize = 256;

pub(super) struct Connection {
    pub clock: Clock,
    pub sender: Sender,
    receiver: Receiver,
    received: Received,
    /// What it last acknowledged: the newest update, and how much of the stream.
    acknowledged: (u64, u64),
    last_sequence: u64,
    /// The step of the newest update.
    newest_step: u64,
    /// Whole ones, each with its step, oldest first.
    pub own_sets: VecDeque<(u64, Vec<u8>)>,
    /// The fragments that have come of the newest step's.
    fragments: Vec<Option<Vec<u8>>>,
    /// The client's own events, a step's worth to each, as they were written.
    pub own_events: VecDeque<Vec<u8>>,
    /// Every one of those has come, up to this step.
    pub has_events_until: u64,
    pub messages: Vec<Vec<u8>>,
    /// How many bytes of events and messages wait in those two.
    pub unread_bytes: usize,
    pub outgoing: Vec<Vec<u8>>,
    pub bytes_down: u64,
    pub bytes_up: u64,
}

/// What a datagram is read with.
pub(super) struct Context<'a> {
    pub defs: &'a Defs,
    pub cadence: Cadence,
    pub precision: f32,
    pub up: Up,
    pub now: Duration,
}

struct Update<'a> {
    head: UpdateHead,
    fragment: Option<Fragment<'a>>,
    chunk: Chunk<'a>,
    departures: Vec<Departure>,
    entries: Vec<Entry>,
    events: &'a [u8],
}

impl<'a> Update<'a> {
    fn read(from: &mut Decoder<'a>, context: &Context<'_>) -> Decoded<Self> {
        let head = from.get()?;
        let fragment = Fragment::read(from)?;
        let chunk = Chunk::read(from)?;
        let mut departures = Vec::new();
        while from.has_next()? {
            departures.push(from.get()?);
        }
        let mut entries = Vec::new();
        let mut number = 0u32;
        while let gap @ 1.. = from.get::<u32>()? {
            number = number.checked_add(gap).ok_or(Malformed)?;
            let parts = Parts::from_bits(from.get()?).ok_or(Malformed)?;
            let has = |part| parts.contains(part);
            let place = |from: &mut Decoder<'_>| Place::read(context.precision, context.up, from);
            entries.push(Entry {
                number,
                introduction: has(Parts::INTRODUCTION).then(|| from.get()).transpose()?,
                place: has(Parts::PLACE).then(|| place(from)).transpose()?,
                numbers: has(Parts::NUMBERS)
                    .then(|| stand_in::read_numbers(from))
                    .transpose()?,
                looks: has(Parts::LOOKS).then(|| from.get()).transpose()?,
            });
        }
        Ok(Self {
            head,
            fragment,
            chunk,
            departures,
            entries,
            events: from.rest(),
        })
    }
}

impl Connection {
    pub fn new(cadence: Cadence) -> Self {
        Self {
            clock: Clock::new(cadence),
            sender: Sender::default(),
            receiver: Receiver::default(),
            received: Received::default(),
            acknowledged: (0, 0),
            last_sequence: 0,
            newest_step: 0,
            own_sets: VecDeque::new(),
            fragments: Vec::new(),
            own_events: VecDeque::new(),
            has_events_until: 0,
            messages: Vec::new(),
            unread_bytes: 0,
            outgoing: Vec::new(),
            bytes_down: 0,
            bytes_up: 0,
        }
    }

    /// Reads an update, after its first byte. Returns whether it was of any use. One that cannot be
    /// read changes nothing, unless the stream itself is broken, which is the end.
    pub fn read_update(
        &mut self,
        bytes: &[u8],
        stand_ins: &mut StandIns,
        context: &Context<'_>,
    ) -> Result<bool, Disconnect> {
        let Ok(update) = Update::read(&mut Decoder::new(bytes, context.defs, &()), context) else {
            return Ok(false);
        };
        let head = &update.head;
        // An older update could bring back one who has gone. Left unacknowledged, it counts as lost.
        let is_stale = head.step < self.newest_step || !self.received.is_new(head.sequence);
        let is_full = !stand_ins.has_room() || self.unread_bytes > 4 * limits::BACKLOG_BYTES;
        if is_stale || is_full || head.echo > self.last_sequence {
            return Ok(false);
        }
        self.received.add(head.sequence);
        if std::mem::replace(&mut self.newest_step, head.step) != head.step {
            self.fragments.clear();
        }
        self.clock.note_update(head, context.now);
        self.sender
            .acknowledge(head.stream_received, self.last_sequence);
        if let Some(fragment) = &update.fragment {
            self.add_fragment(fragment);
        }
        self.read_stream(&update.chunk)
            .map_err(|Malformed| unreadable())?;
        if self.receiver.received >= head.stream_length {
            self.has_events_until = head.step;
        }

        for entry in update.entries {
            stand_ins.add_entry(head.step, entry, self.clock.shown, context.cadence);
        }
        if !update.events.is_empty() {
            stand_ins
                .due
                .push_back((head.step, Due::Events(update.events.to_vec())));
        }
        for departure in update.departures {
            stand_ins.add_departure(head.step, departure);
        }
        Ok(true)
    }

    fn read_stream(&mut self, chunk: &Chunk<'_>) -> Decoded<()> {
        self.receiver
            .add(chunk, limits::BACKLOG_BYTES, |kind, bytes| {
                // An empty one takes memory too.
                self.unread_bytes += bytes.len() + 1;
                match kind {
                    stream::MESSAGE => self.messages.push(bytes.to_vec()),
                    _ => self.own_events.push_back(bytes.to_vec()),
                }
                require(matches!(kind, stream::MESSAGE | stream::EVENTS))
            })
    }

    fn add_fragment(&mut self, fragment: &Fragment<'_>) {
        let step = self.newest_step;
        if self
            .own_sets
            .back()
            .is_some_and(|&(newest, _)| newest == step)
        {
            return;
        }
        self.fragments.resize(fragment.count.into(), None);
        self.fragments[usize::from(fragment.index)] = Some(fragment.bytes.to_vec());
        if self.fragments.contains(&None) {
            return;
        }
        let difference: Vec<u8> = self.fragments.drain(..).flatten().flatten().collect();
        let base_step = step.saturating_sub(fragment.base_age);
        let base = self.own_sets.iter().find(|&&(of, _)| of == base_step);
        let base = match (fragment.base_age, base) {
            (0, _) => &[][..],
            (_, Some((_, base))) => base,
            (_, None) => return,
        };
        if let Ok(own_set) = delta::read(base, &difference, limits::PLAYER_STATE_BYTES) {
            // The server never goes back to an older one than it has once used.
            let is_spent = |&(of, _): &(u64, _)| fragment.base_age > 0 && of < base_step;
            while self.own_sets.len() >= OWN_SETS_KEPT
                || self.own_sets.front().is_some_and(is_spent)
            {
                self.own_sets.pop_front();
            }
            self.own_sets.push_back((step, own_set));
        }
    }

    /// Whether a datagram is needed for anything but input.
    pub fn has_news(&self) -> bool {
        /// Well within what one acknowledgement can cover.
        const MOST_UNACKNOWLEDGED: u64 = 8;
        let (update, stream) = self.acknowledged;
        self.sender.backlog() > 0
            || self.receiver.received > stream
            || self.received.newest >= update + MOST_UNACKNOWLEDGED
    }

    pub fn send_hello(&mut self, terms: &Terms, defs: &Defs, now: Duration) {
        let mut bytes = Vec::new();
        terms.write_hello(
            self.last_sequence + 1,
            &mut Encoder::new(&mut bytes, defs, &()),
        );
        self.send(bytes, 0, now);
    }

    /// `inputs` are those of consecutive steps up to `step`.
    pub fn send_inputs(
        &mut self,
        step: u64,
        inputs: impl Iterator<Item = Input>,
        context: &Context<'_>,
    ) {
        // The stream counts time in datagrams, of which there is about one to a step.
        let allowed = context.cadence.steps_in(Time::from_millis(70));
        let patience = (self.clock.round_trip * 1.25) as u64 + allowed;
        self.sender.retry_if_stalled(self.last_sequence, patience);
        let mut bytes = Vec::new();
        let out = &mut Encoder::new(&mut bytes, context.defs, &());
        out.put(&InputHead {
            sequence: self.last_sequence + 1,
            received: self.received,
            own_set: self.own_sets.back().map_or(0, |&(step, _)| step),
            stream_received: self.receiver.received,
        });
        self.acknowledged = (self.received.newest, self.receiver.received);
        input::write_inputs(step, inputs, out);
        let room = limits::DATAGRAM_BYTES - out.bytes.len();
        self.sender.write_chunk(room, out);
        self.send(bytes, step, context.now);
    }

    /// `step` is that of the newest input in it.
    fn send(&mut self, datagram: Vec<u8>, step: u64, now: Duration) {
        /// What the game never takes is lost, as on a network.
        const MOST_WAITING: usize = 256;
        self.last_sequence += 1;
        self.clock.note_sent(self.last_sequence, step, now);
        self.bytes_up += (datagram.len() + limits::HEADER_BYTES) as u64;
        if self.outgoing.len() < MOST_WAITING {
            self.outgoing.push(datagram);
        }
    }
}

pub(super) fn unreadable() -> Disconnect {
    Disconnect::new(
        DisconnectReason::Malformed,
        "the server sent what the client could not read",
    )
}
