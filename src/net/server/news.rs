//! Keeps the fight's events until the next update, and writes each client's share of them.
//!
//! Those that a player had a part in go in its stream, and always arrive. Those that it only
//! watched go once, nearest first, as far as the budget reaches.

use glam::Vec3;
use hecs::Entity;

use super::session::Session;
use super::sight::{Outlook, Sight};
use crate::base::events::{Event, EventKind};
use crate::base::handles::ObjectId;
use crate::base::time::Time;
use crate::content::SeenBy;
use crate::net::subjects::{Subject, SubjectName, Subjects};
use crate::net::wire::{Encoder, Name, Names};
use crate::net::{audience, stream};
use crate::sim::Reader;

struct Story {
    event: Event,
    step: u64,
    /// How long before that step's end it happened.
    early_by: Time,
    subject: Option<Subject>,
    /// The player who is told of it as its own.
    owner: Option<Entity>,
    onlookers: SeenBy,
    /// Who dealt the hit or made the kill.
    credited: Option<Entity>,
    /// Where it happened.
    place: Option<Vec3>,
}

#[derive(Default)]
pub(super) struct News {
    pub subjects: Subjects,
    stories: Vec<Story>,
    /// Room for one client's share: each story that it watched, with its distance and its subject.
    watched: Vec<(f32, usize, Name)>,
    batch: Vec<u8>,
}

struct EventNames<'a> {
    reader: Reader<'a>,
    sight: &'a Sight,
    actor: Option<Entity>,
    subject: Name,
}

impl Names for EventNames<'_> {
    fn of_entity(&self, entity: Entity) -> Name {
        if Some(entity) == self.actor {
            return Name::ACTOR;
        }
        let id = self.reader.state.id_of(entity);
        id.map_or(Name::Unseen, |id| self.sight.name_in_event(id))
    }

    fn subject(&self) -> Name {
        self.subject
    }
}

impl News {
    /// `players` are the entities that clients control, sorted.
    pub fn add(&mut self, event: Event, step: u64, reader: Reader<'_>, players: &[Entity]) {
        let subject = self.subjects.of(&event, reader.state, reader.defs);
        let owner = subject.and_then(|subject| subject.player).filter(|player| {
            players.binary_search(player).is_ok()
                && audience::is_for_owner(&event.kind, reader.defs)
        });
        let onlookers = audience::onlookers(&event.kind, reader.defs);
        let is_despawn = matches!(event.kind, EventKind::Despawned { .. });
        if owner.is_none() && !onlookers.includes(SeenBy::Team) && !is_despawn {
            return;
        }
        let (credited, place) = match &event.kind {
            EventKind::Hit(hit) => (hit.attacker, None),
            EventKind::Died { killer } => (*killer, None),
            EventKind::Cue { position, .. } => (None, *position),
            EventKind::Impact { point, .. } => (None, Some(*point)),
            _ => (None, None),
        };
        self.stories.push(Story {
            step,
            early_by: reader.state.now - event.time,
            subject,
            owner,
            onlookers,
            credited,
            place: place.or_else(|| reader.position(subject?.id?)),
            event,
        });
    }

    /// Once every client has had its share.
    pub fn clear(&mut self) {
        self.stories.clear();
    }

    /// Adds a client's own events to its stream, and notes those that it watched.
    pub fn share_out(&mut self, session: &mut Session, reader: Reader<'_>, outlook: &Outlook<'_>) {
        let actor = session.entity();
        let mut batch_step = None;
        self.watched.clear();
        for (index, story) in self.stories.iter().enumerate() {
            let is_own = actor.is_some() && story.subject.is_some_and(|it| it.player == actor);
            let subject = if is_own {
                if story.owner.is_none() {
                    continue;
                }
                let spawn = story.subject.and_then(|subject| subject.spawn);
                spawn.map_or(SubjectName::Named(Name::ACTOR), SubjectName::OwnSpawn)
            } else {
                let Some(name) = story.name_for_onlooker(&mut session.sight, reader, outlook)
                else {
                    continue;
                };
                if actor.is_none() || story.credited != actor {
                    self.watched
                        .push((outlook.distance_to(story.place), index, name));
                    continue;
                }
                SubjectName::Named(name)
            };

            if batch_step.replace(story.step) != Some(story.step) {
                flush(&mut self.batch, session);
                Encoder::new(&mut self.batch, reader.defs, &()).put(&story.step);
            }
            let names = EventNames {
                reader,
                sight: &session.sight,
                actor,
                subject: match subject {
                    SubjectName::Named(name) => name,
                    SubjectName::OwnSpawn(_) => Name::Own(1),
                },
            };
            let mut out = Encoder::new(&mut self.batch, reader.defs, &names);
            out.put(&(subject, story.early_by));
            out.put(&story.event.kind);
        }
        flush(&mut self.batch, session);
    }

    /// Replaces `bytes` with the nearest of what the last client watched, in at most `room`.
    pub fn write_watched(
        &mut self,
        session: &Session,
        reader: Reader<'_>,
        (step, room): (u64, usize),
        bytes: &mut Vec<u8>,
    ) {
        let write = |&(_, index, subject): &(f32, usize, Name), bytes: &mut Vec<u8>| {
            let story = &self.stories[index];
            let names = EventNames {
                reader,
                sight: &session.sight,
                actor: session.entity(),
                subject,
            };
            let mut out = Encoder::new(bytes, reader.defs, &names);
            out.put(&(step - story.step, subject));
            out.put(&story.event.kind);
        };
        // They are written once to find how many fit, and again in the order that they happened.
        let watched = &mut self.watched;
        watched.sort_unstable_by_key(|&(distance, index, _)| (distance.to_bits(), index));
        bytes.clear();
        let fitting = watched.iter().take_while(|story| {
            write(story, bytes);
            bytes.len() <= room
        });
        let count = fitting.count();
        watched.truncate(count);
        watched.sort_unstable_by_key(|&(_, index, _)| index);
        bytes.clear();
        watched.iter().for_each(|story| write(story, bytes));
    }
}

fn flush(batch: &mut Vec<u8>, session: &mut Session) {
    if !batch.is_empty() {
        session.sender.push(stream::EVENTS, batch);
        batch.clear();
    }
}

impl Story {
    /// What a client that does not own it calls its subject, or `None` if it is not told.
    fn name_for_onlooker(
        &self,
        sight: &mut Sight,
        reader: Reader<'_>,
        outlook: &Outlook<'_>,
    ) -> Option<Name> {
        let id: Option<ObjectId> = self.subject.and_then(|subject| subject.id);
        match (
            id.map_or(Name::Unseen, |id| sight.name_in_event(id)),
            &self.event.kind,
        ) {
            (Name::StandIn(number), EventKind::Despawned { reason, .. }) => {
                sight.explain_departure(number, *reason);
                None
            }
            (name @ Name::StandIn(_), _) => {
                let audience = reader.audience(outlook.actor, id?).max(SeenBy::Team);
                self.onlookers.includes(audience).then_some(name)
            }
            // A projectile may come and go between two updates, and its explosion must still be seen.
            (_, EventKind::Cue { position, .. }) => {
                let is_of_place = self.subject.is_none_or(|subject| {
                    subject.spawn.is_some()
                        && id.is_none_or(|id| reader.state.present(id).is_none())
                });
                let is_told = is_of_place && self.onlookers == SeenBy::All;
                (is_told && outlook.sees_cue((*position)?)).then_some(Name::Unseen)
            }
            _ => None,
        }
    }
}
