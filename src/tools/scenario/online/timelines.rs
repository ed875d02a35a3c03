//! What happened on the server, beside what the player was shown.

use std::collections::HashMap;

use crate::base::events::EventKey;
use crate::base::time::Time;
use crate::net::ClientEvent;
use crate::tools::log::{Narrator, Record};

/// How many events each timeline keeps.
const MOST_MARKS: usize = 2_000;
/// A prediction that is older than this is marked where it was shown, and not where it happened.
const LATE: Time = Time::from_millis(50);

#[derive(Clone, Debug, Default)]
pub(crate) struct Timelines {
    pub server: Vec<Mark>,
    pub client: Vec<Mark>,
    pub is_cut_short: bool,
    /// The place in `client` of each prediction that is still open.
    open: HashMap<EventKey, usize>,
}

#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "it is for reports"))]
pub(crate) struct Mark {
    /// By that side's own clock. The client's is ahead, so it learns of the server's events late.
    pub time: Time,
    pub sentence: String,
    /// `authoritative`, `predicted`, `confirmed` or `retracted`.
    pub fate: &'static str,
}

impl Timelines {
    pub fn add_server_event(&mut self, record: &Record) {
        if record.is_noteworthy() {
            self.is_cut_short |= !add(&mut self.server, record, record.time(), "authoritative");
        }
    }

    /// `now` is the client's time.
    pub fn add_client_event(&mut self, shown: &ClientEvent, narrator: &mut Narrator, now: Time) {
        let event = shown.event();
        let (time, fate) = match shown {
            // A correction takes old steps again, and what those show is late.
            ClientEvent::Predicted(_) if now - event.time > LATE => (now, "predicted"),
            ClientEvent::Predicted(_) => (event.time, "predicted"),
            ClientEvent::Authoritative(_) => (now, "authoritative"),
            ClientEvent::Confirmed(_) => return self.settle(event.key, "confirmed"),
            ClientEvent::Retracted(_) => return self.settle(event.key, "retracted"),
        };
        let record = narrator.narrate(event);
        if !record.is_noteworthy() {
            return;
        }
        if !add(&mut self.client, &record, time, fate) {
            self.is_cut_short = true;
        } else if matches!(shown, ClientEvent::Predicted(_)) {
            self.open.insert(event.key, self.client.len() - 1);
        }
    }

    fn settle(&mut self, key: EventKey, fate: &'static str) {
        if let Some(place) = self.open.remove(&key) {
            self.client[place].fate = fate;
        }
    }

    /// The client runs ahead, so it has predicted what the server never got to.
    pub fn end_at(&mut self, end: Time) {
        self.open.clear();
        self.client
            .retain(|mark| mark.time <= end || mark.fate != "predicted");
        self.client.sort_by_key(|mark| mark.time);
    }
}

/// Returns whether there was room.
fn add(marks: &mut Vec<Mark>, record: &Record, time: Time, fate: &'static str) -> bool {
    let has_room = marks.len() < MOST_MARKS;
    if has_room {
        marks.push(Mark {
            time,
            sentence: format!("{record:#}"),
            fate,
        });
    }
    has_room
}
