//! The hits of a fight, and the events that led to them.

use std::collections::HashMap;

use crate::tools::log::Record;
use crate::{Content, Event, EventKey, EventKind, HitKind, HitReport};
use serde_json::{Value, json};

use super::pool::{Pool, flatten};
use super::track::rounded_json;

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
    indexes: HashMap<EventKey, usize>,
    /// The index of the link, then those of the victim, the attacker or -1, and the breakdown.
    hits: Vec<(usize, [i64; 3])>,
}

impl Causes {
    pub fn observe(&mut self, time: i64, event: &Event, record: &Record) {
        let is_hit = matches!(event.kind, EventKind::Hit(_));
        let cause = event.cause.and_then(|key| self.indexes.get(&key).copied());
        let text = (!is_hit).then(|| format!("{record:#}").into());
        self.indexes.insert(event.key, self.links.len());
        self.links.push(Link {
            time,
            text,
            cause,
            is_needed: false,
        });
    }

    /// Says that the event last observed was a hit.
    pub fn add_hit(&mut self, victim: i64, attacker: Option<i64>, breakdown: i64) {
        let index = self.links.len() - 1;
        self.hits
            .push((index, [victim, attacker.unwrap_or(-1), breakdown]));
        // Marks its causes, up to the first that an earlier hit has marked.
        let mut next = Some(index);
        while let Some(link) = next
            .map(|at| &mut self.links[at])
            .filter(|link| !link.is_needed)
        {
            link.is_needed = true;
            next = link.cause;
        }
    }

    /// The events, each with how far back its cause is, and the hits among them.
    pub fn into_flat(self, pool: &mut Pool) -> (Vec<i64>, Vec<i64>) {
        let mut indexes = vec![0; self.links.len()];
        let mut events = Vec::new();
        for (old, link) in self
            .links
            .into_iter()
            .enumerate()
            .filter(|(_, link)| link.is_needed)
        {
            indexes[old] = events.len() as i64;
            let back = link.cause.map_or(0, |cause| indexes[old] - indexes[cause]);
            events.push([link.time, pool.add(link.text.as_deref()), back]);
        }
        let hits = self
            .hits
            .into_iter()
            .map(|(link, [victim, attacker, breakdown])| {
                [indexes[link], victim, attacker, breakdown]
            });
        (flatten(events, 1), flatten(hits, 1))
    }
}

/// A hit apart from its time and its two sides, so that like hits are stored once.
pub fn breakdown(hit: &HitReport, content: &Content) -> Value {
    let adjustments = hit.adjustments().iter().map(|change| {
        json!({
            "stage": format!("{:?}", change.stage),
            "effect": content.name(change.effect),
            "before": rounded_json(change.before),
            "after": rounded_json(change.after),
        })
    });
    json!({
        "kind": if hit.kind == HitKind::Heal { "heal" } else { "damage" },
        "attribute": content.name(hit.attribute),
        "ability": hit.ability.map(|ability| content.name(ability)),
        "effect": hit.effect.map(|effect| content.name(effect)),
        "tags": hit.tags().iter().map(|&tag| content.name(tag)).collect::<Value>(),
        "raw": rounded_json(hit.raw),
        "adjustments": adjustments.collect::<Value>(),
        "overkill": rounded_json(hit.overkill),
        "dealt": rounded_json(hit.dealt),
        "cancelled": hit.cancelled,
    })
}
