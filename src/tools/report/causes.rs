//! The events of a fight that the page explains, and those that led to them.

use std::collections::HashMap;

use crate::tools::log::Record;
use crate::{Content, Event, EventKey, EventKind, HitKind, HitReport};
use serde_json::{Value, json};

use super::memory;
use super::notices::Hindrance;
use super::pool::{Pool, flatten};
use super::track::rounded_json;

#[derive(Clone)]
struct Link {
    time: i64,
    /// The event in words. The page words a hit by itself.
    text: Option<Box<str>>,
    /// The index of the history of whom it happened to.
    actor: Option<usize>,
    cause: Option<usize>,
    /// Whether the page explains it, or it led to one that it does. The page gets no others.
    is_needed: bool,
}

/// An event that [`notices`](super::notices) has described.
#[derive(Clone)]
struct Notice {
    link: usize,
    actor: usize,
    /// The description's index in the pool.
    about: i64,
    /// For a refusal, the link that brought about what stood in its way.
    hindrance: Option<usize>,
}

#[derive(Clone, Default)]
pub struct Causes {
    /// One for each event, in order.
    links: Vec<Link>,
    text_bytes: usize,
    indexes: HashMap<EventKey, usize>,
    /// The latest link that gave each actor each hindrance.
    hindrances: HashMap<(usize, Hindrance), usize>,
    /// The index of the link, then those of the victim, the attacker or -1, and the breakdown.
    hits: Vec<(usize, [i64; 3])>,
    notices: Vec<Notice>,
}

/// What the page gets, as flat lists.
pub struct Chains {
    /// A time, a text, and how far back the cause is.
    pub events: Vec<i64>,
    /// An event, a victim, an attacker or -1, and a breakdown.
    pub hits: Vec<i64>,
    /// An event, an actor, a description, and the hindrance's event or -1.
    pub notices: Vec<i64>,
    /// For each event that was observed, and for the end, how many of `events` come before it.
    pub indexes: Vec<i64>,
}

impl Causes {
    pub fn observe(&mut self, time: i64, event: &Event, record: &Record, actor: Option<usize>) {
        let is_hit = matches!(event.kind, EventKind::Hit(_));
        let cause = event.cause.and_then(|key| self.indexes.get(&key).copied());
        let text: Option<Box<str>> = (!is_hit).then(|| format!("{record:#}").into());
        self.text_bytes += text.as_deref().map_or(0, str::len);
        self.indexes.insert(event.key, self.links.len());
        if let Some(key) = actor.zip(Hindrance::begun_by(&event.kind)) {
            self.hindrances.insert(key, self.links.len());
        }
        self.links.push(Link {
            time,
            text,
            actor,
            cause,
            is_needed: false,
        });
    }

    /// Says that the event last observed was a hit.
    pub fn add_hit(&mut self, victim: usize, attacker: Option<usize>, breakdown: i64) {
        let link = self.links.len() - 1;
        let attacker = attacker.map_or(-1, |attacker| attacker as i64);
        self.hits.push((link, [victim as i64, attacker, breakdown]));
        self.keep(link);
    }

    /// Says that the event last observed is one to explain.
    pub fn add_notice(&mut self, event: &EventKind, actor: usize, about: i64) {
        let link = self.links.len() - 1;
        let hindrance =
            Hindrance::met_by(event).and_then(|met| self.hindrances.get(&(actor, met)).copied());
        self.notices.push(Notice {
            link,
            actor,
            about,
            hindrance,
        });
        self.keep(link);
        if let Some(hindrance) = hindrance {
            self.keep(hindrance);
        }
    }

    /// Marks an event and its causes for the page, up to the first that is already marked.
    pub fn keep(&mut self, event: usize) {
        let mut next = Some(event);
        while let Some(link) = next
            .and_then(|at| self.links.get_mut(at))
            .filter(|link| !link.is_needed)
        {
            link.is_needed = true;
            next = link.cause;
        }
    }

    /// After a restore, the latest event of a kind may be one that was undone.
    pub fn forget_hindrances(&mut self) {
        self.hindrances.clear();
    }

    pub fn count(&self) -> usize {
        self.links.len()
    }

    /// When an event happened, and to whom.
    pub fn place_of(&self, event: usize) -> Option<(i64, Option<usize>)> {
        self.links.get(event).map(|link| (link.time, link.actor))
    }

    pub fn bytes(&self) -> usize {
        let lists = memory::of_vec(&self.links)
            + memory::of_vec(&self.hits)
            + memory::of_vec(&self.notices);
        lists + memory::of_map(&self.indexes) + memory::of_map(&self.hindrances) + self.text_bytes
    }

    pub fn flat(&self, pool: &mut Pool) -> Chains {
        let mut indexes = Vec::with_capacity(self.links.len() + 1);
        let mut events = Vec::new();
        for link in &self.links {
            let index = events.len() as i64;
            indexes.push(index);
            if link.is_needed {
                let back = link.cause.map_or(0, |cause| index - indexes[cause]);
                events.push([link.time, pool.add(link.text.as_deref()), back]);
            }
        }
        indexes.push(events.len() as i64);
        let hits = self
            .hits
            .iter()
            .map(|&(link, [victim, attacker, breakdown])| {
                [indexes[link], victim, attacker, breakdown]
            });
        let notices = self.notices.iter().map(|notice| {
            let hindrance = notice.hindrance.map_or(-1, |link| indexes[link]);
            [
                indexes[notice.link],
                notice.actor as i64,
                notice.about,
                hindrance,
            ]
        });
        Chains {
            events: flatten(events, 1),
            hits: flatten(hits, 1),
            notices: flatten(notices, 1),
            indexes,
        }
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
