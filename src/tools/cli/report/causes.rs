//! The hits of a fight, and the events that led to them.

use std::collections::HashMap;

use crate::tools::log::Record;
use crate::{Content, Event, EventKey, EventKind, HitKind, HitReport};
use serde_json::{Value, json};

use super::pool::{Pool, flatten};
use super::track::short;

struct Link {
    time: i64,
    /// The event in words. The page words a hit by itself.
    text: Option<Box<str>>,
    cause: Option<usize>,
    /// Whether it is a hit, or led to one. The page gets no others.
    is_needed: bool,
}

#[derive(Default)]
pub struct Causes {
    links: Vec<Link>,
    places: HashMap<EventKey, usize>,
    /// The place of the link, then those of the victim, the attacker or -1, and the account.
    hits: Vec<(usize, [i64; 3])>,
}

impl Causes {
    pub fn observe(&mut self, time: i64, event: &Event, record: &Record) {
        let is_hit = matches!(event.kind, EventKind::Hit(_));
        let cause = event.cause.and_then(|key| self.places.get(&key).copied());
        let text = (!is_hit).then(|| format!("{record:#}").into());
        self.places.insert(event.key, self.links.len());
        self.links.push(Link {
            time,
            text,
            cause,
            is_needed: false,
        });
    }

    /// Says that the event last observed was a hit.
    pub fn add_hit(&mut self, victim: i64, attacker: Option<i64>, account: i64) {
        let place = self.links.len() - 1;
        self.hits
            .push((place, [victim, attacker.unwrap_or(-1), account]));
        let mut next = Some(place);
        while let Some(link) = next
            .map(|at| &mut self.links[at])
            .filter(|it| !it.is_needed)
        {
            (link.is_needed, next) = (true, link.cause);
        }
    }

    /// The events, each with how far back its cause is, and the hits among them.
    pub fn into_flat(self, pool: &mut Pool) -> (Vec<i64>, Vec<i64>) {
        let mut places = vec![0; self.links.len()];
        let mut events = Vec::new();
        for (old, link) in self
            .links
            .into_iter()
            .enumerate()
            .filter(|(_, it)| it.is_needed)
        {
            places[old] = events.len() as i64;
            let back = link.cause.map_or(0, |cause| places[old] - places[cause]);
            events.push([link.time, pool.add(link.text.as_deref()), back]);
        }
        let hits = self
            .hits
            .into_iter()
            .map(|(link, [victim, attacker, account])| [places[link], victim, attacker, account]);
        (flatten(events, 1), flatten(hits, 1))
    }
}

/// A hit apart from its time and its two sides, so that like hits are stored once.
pub fn account(hit: &HitReport, content: &Content) -> Value {
    let adjustments = hit.adjustments().iter().map(|change| {
        json!({
            "stage": format!("{:?}", change.stage),
            "effect": content.name(change.effect),
            "before": short(change.before),
            "after": short(change.after),
        })
    });
    json!({
        "kind": if hit.kind == HitKind::Heal { "heal" } else { "damage" },
        "attribute": content.name(hit.attribute),
        "ability": hit.ability.map(|it| content.name(it)),
        "effect": hit.effect.map(|it| content.name(it)),
        "tags": hit.tags().iter().map(|&tag| content.name(tag)).collect::<Value>(),
        "raw": short(hit.raw),
        "adjustments": adjustments.collect::<Value>(),
        "overkill": short(hit.overkill),
        "dealt": short(hit.dealt),
        "cancelled": hit.cancelled,
    })
}
