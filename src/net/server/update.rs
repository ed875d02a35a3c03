//! Tells one client of the fight: its own set, its events, and what it has in sight.

use super::Outbox;
use super::news::News;
use super::scenery::Scenery;
use super::session::Session;
use super::sight::{Outlook, SentEntry};
use crate::net::handshake::{Disconnect, DisconnectReason};
use crate::net::own_set::{self, Members, Seat, Waits};
use crate::net::packet::{Fragment, UpdateHead};
use crate::net::settings::Cadence;
use crate::net::wire::{Encoder, delta};
use crate::net::{Settings, limits};
use crate::sim::Reader;

/// The share of the budget that others' events may take before stand-ins. They also get what those leave.
const WATCHED_SHARE: f64 = 0.25;
/// Stand-ins get this many bytes of an update even when the budget is spent.
const LEAST_FOR_STAND_INS: usize = 24;
/// An update takes another datagram for stand-ins only if it can put this much in it.
const WORTH_A_DATAGRAM: f64 = 300.0;
/// The most datagrams in an update, beyond those that its own set needs.
const MOST_EXTRA_DATAGRAMS: usize = 8;

/// What every client's update of one step is made from.
pub(super) struct Update<'a> {
    pub reader: Reader<'a>,
    pub settings: &'a Settings,
    pub cadence: Cadence,
    pub step: u64,
    pub paused_until: u64,
    pub waits: &'a Waits,
    pub scenery: &'a Scenery,
    pub news: &'a mut News,
    pub room: &'a mut Room,
    pub outbox: &'a mut Outbox,
}

/// Buffers that each client uses in turn.
#[derive(Default)]
pub(super) struct Room {
    members: Members,
    difference: Vec<u8>,
    entries: Vec<SentEntry>,
    /// Own sets that are no longer needed.
    spare: Vec<Vec<u8>>,
}

/// How far the datagrams of one update have got.
struct Progress {
    departures_sent: usize,
    /// How many more bytes are kept for others' events.
    watched_share: usize,
}

impl Update<'_> {
    /// With no outlook, the client sees nothing. An error ends its session.
    pub fn send(
        &mut self,
        session: &mut Session,
        outlook: Option<&Outlook<'_>>,
    ) -> Result<(), Disconnect> {
        let seconds = self.cadence.step.as_secs() * self.cadence.update_interval as f64;
        let per_second = f64::from(self.settings.bytes_per_second);
        let budget = per_second * seconds;
        // What is not spent is not saved up for long, and a debt is forgiven after a second.
        if session.credit < budget {
            session.credit = (session.credit + budget).max(-per_second);
        }

        let age_rank = session.actor.map_or(0, |actor| session.sight.rank(actor));
        session.sight.look(self.reader, self.scenery, outlook);
        let delay = self.cadence.steps_in(limits::EVENT_DELAY);
        session.watched.drop_before(self.step.saturating_sub(delay));
        if let Some(outlook) = outlook {
            let near = self.settings.near();
            session.sight.queue_changes(self.scenery, outlook, near);
            self.news.share_out(session, self.reader, outlook);
        }
        let base_age = self.write_own_set(session, outlook, age_rank)?;
        if session.sender.backlog() > limits::BACKLOG_BYTES
            || session.sight.departures.len() > 4 * limits::IN_SIGHT
        {
            let text = "the client has fallen too far behind what the server sends it";
            return Err(Disconnect::new(DisconnectReason::TooMuch, text));
        }
        self.write_datagrams(session, base_age, (budget * WATCHED_SHARE) as usize);
        Ok(())
    }

    /// Leaves its difference in the room. Returns the age of the own set that it differs from, or 0.
    fn write_own_set(
        &mut self,
        session: &mut Session,
        outlook: Option<&Outlook<'_>>,
        age_rank: u32,
    ) -> Result<u64, Disconnect> {
        let room = &mut *self.room;
        let oldest_kept = self
            .step
            .saturating_sub(self.cadence.steps_in(limits::PREDICTION));
        let is_spent = |(step, _): &(u64, _)| *step < session.has_own_set.max(oldest_kept);
        while session.own_sets.front().is_some_and(is_spent) {
            room.spare
                .extend(session.own_sets.pop_front().map(|it| it.1));
        }

        let seat = Seat {
            paused_until: self.paused_until,
            actor_number: session.actor.map_or(0, |_| session.actors_given),
            age_rank,
        };
        let mut bytes = room.spare.pop().unwrap_or_default();
        room.members.find(self.reader, session.actor, self.waits);
        own_set::write(
            self.reader,
            self.settings,
            seat,
            &mut room.members,
            self.waits,
            &|id| session.sight.name_of(id),
            &|place| outlook.is_some_and(|outlook| outlook.sees_cue(place)),
            &mut bytes,
        );
        if bytes.len() > limits::PLAYER_STATE_BYTES {
            let text = "the client's actor has too many effects, projectiles and zones to send";
            return Err(Disconnect::new(DisconnectReason::TooMuch, text));
        }

        let base = session.own_sets.front();
        let base = base.filter(|(step, _)| *step == session.has_own_set);
        room.difference.clear();
        delta::write(base.map_or(&[], |it| &it.1), &bytes, &mut room.difference);
        let base_age = base.map_or(0, |(step, _)| self.step - step);
        session.own_sets.push_back((self.step, bytes));
        Ok(base_age)
    }

    fn write_datagrams(&mut self, session: &mut Session, base_age: u64, watched_share: usize) {
        let patience = (session.round_trip * 1.25) as u64 + 2 * self.cadence.update_interval;
        session.sender.retry_if_stalled(self.step, patience);
        let difference = std::mem::take(&mut self.room.difference);
        let fragments = difference.chunks(Fragment::MOST_BYTES);
        let count = fragments.len() as u8;
        let mut progress = Progress {
            departures_sent: 0,
            watched_share,
        };
        for (index, bytes) in (0..).zip(fragments) {
            let fragment = Fragment {
                index,
                count,
                base_age,
                bytes,
            };
            self.write_datagram(session, Some(fragment), &mut progress);
        }
        self.room.difference = difference;
        for _ in 0..MOST_EXTRA_DATAGRAMS {
            let has_more = session.sight.is_owed_anything() || !session.watched.is_empty();
            let can_afford = session.credit > WORTH_A_DATAGRAM && has_more;
            let must_send = session.sender.has_unsent()
                || progress.departures_sent < session.sight.departures.len();
            if !can_afford && !must_send {
                break;
            }
            self.write_datagram(session, None, &mut progress);
        }
    }

    fn write_datagram(
        &mut self,
        session: &mut Session,
        fragment: Option<Fragment<'_>>,
        progress: &mut Progress,
    ) {
        /// Kept back for the bytes that end the lists.
        const ENDINGS: usize = 4;
        const LONGEST_DEPARTURE: usize = 8;
        session.begin_datagram();
        let start = self.outbox.bytes.len();
        let out = &mut Encoder::new(&mut self.outbox.bytes, self.reader.defs, &());
        let used = |out: &Encoder<'_>| out.bytes.len() - start;
        let room = |out: &Encoder<'_>| (limits::DATAGRAM_BYTES - ENDINGS).saturating_sub(used(out));
        out.put(&UpdateHead {
            sequence: session.last_sequence,
            step: self.step,
            echo: session.received.newest,
            echo_age: self.step - session.heard_at,
            stream_received: session.receiver.received,
            stream_length: session.sender.length(),
        });
        Fragment::write(fragment, out);
        session.sender.write_chunk(room(out), out);

        let first_departure = progress.departures_sent;
        for departure in &session.sight.departures[first_departure..] {
            if room(out) < LONGEST_DEPARTURE {
                break;
            }
            out.item(departure);
            progress.departures_sent += 1;
        }
        out.end_items();

        let for_watched = session.watched.size_within(progress.watched_share);
        let for_watched = for_watched.min(room(out));
        progress.watched_share = progress.watched_share.saturating_sub(for_watched);
        let spent = limits::HEADER_BYTES + used(out) + for_watched;
        let budget = ((session.credit - spent as f64) as usize).max(LEAST_FOR_STAND_INS);
        let space = (budget, room(out) - for_watched);
        let entries = &mut self.room.entries;
        session
            .sight
            .write_entries(self.reader, self.scenery, space, entries, out);

        let spare = (session.credit - (limits::HEADER_BYTES + used(out)) as f64) as usize;
        let space = (spare.max(for_watched), room(out));
        let knows = |name| session.sight.has_introduced(name);
        let events = session.watched.write(self.step, space, knows, out);

        debug_assert!(used(out) <= limits::DATAGRAM_BYTES);
        let departures = first_departure..progress.departures_sent;
        session.end_datagram(self.step, entries, departures, events, used(out));
        self.outbox.end_datagram(session.id);
    }
}
