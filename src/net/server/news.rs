//! Keeps the fight's events until the next update, and writes each client's share of them.
//!
//! Those that a player had a part in go in its stream, and always arrive. Those that it only
//! watched [wait for room](super::watched).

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
    /// Whether it goes to the player whose own it is.
    is_for_owner: bool,
    onlookers: SeenBy,
    /// Who dealt the hit, made the kill or played the cue.
    credited: Option<Entity>,
    /// Where it happened.
    place: Option<Vec3>,
}

#[derive(Default)]
pub(super) struct News {
    pub subjects: Subjects,
    stories: Vec<Story>,
    /// Room for one step's worth of a client's own events, and for one that it watched.
    batch: Vec<u8>,
    watched: Vec<u8>,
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
    pub fn add(
        &mut self,
        (event, credited): (Event, Option<Entity>),
        step: u64,
        reader: Reader<'_>,
        players: &[Entity],
    ) {
        let subject = self.subjects.of(&event, reader.state, reader.defs);
        let player = subject.and_then(|subject| subject.player);
        let is_for_owner = player.is_some_and(|player| players.binary_search(&player).is_ok())
            && audience::is_for_owner(&event.kind, reader.defs);
        let onlookers = audience::onlookers(&event.kind, reader.defs);
        let is_despawn = matches!(event.kind, EventKind::Despawned { .. });
        if !is_for_owner && !onlookers.includes(SeenBy::Team) && !is_despawn {
            return;
        }
        let place = match event.kind {
            EventKind::Cue { position, .. } => position,
            EventKind::Impact { point, .. } => Some(point),
            _ => None,
        };
        self.stories.push(Story {
            step,
            early_by: reader.state.now - event.time,
            subject,
            is_for_owner,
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

    /// Adds a client's own events to its stream, and those that it watched to its queue.
    pub fn share_out(&mut self, session: &mut Session, reader: Reader<'_>, outlook: &Outlook<'_>) {
        let actor = session.entity();
        let mut batch_step = None;
        for story in &self.stories {
            let is_own = actor.is_some() && story.subject.is_some_and(|it| it.player == actor);
            let subject = if is_own {
                if !story.is_for_owner {
                    continue;
                }
                let spawn = story.subject.and_then(|subject| subject.spawn);
                spawn.map_or(SubjectName::Named(Name::ACTOR), SubjectName::OwnSpawn)
            } else {
                let Some(name) = story.name_for_onlooker(&mut session.sight, reader, outlook)
                else {
                    continue;
                };
                SubjectName::Named(name)
            };

            let is_its_doing = actor.is_some() && story.credited == actor;
            if let SubjectName::Named(name) = subject
                && !(is_own || is_its_doing)
            {
                self.watched.clear();
                story.write_kind(session, name, reader, &mut self.watched);
                let distance = outlook.distance_to(story.place);
                session
                    .watched
                    .add(story.step, name, distance, &self.watched);
                continue;
            }

            if batch_step.replace(story.step) != Some(story.step) {
                flush(&mut self.batch, session);
                Encoder::new(&mut self.batch, reader.defs, &()).put(&story.step);
            }
            Encoder::new(&mut self.batch, reader.defs, &()).put(&(subject, story.early_by));
            let name = match subject {
                SubjectName::Named(name) => name,
                SubjectName::OwnSpawn(_) => Name::Own(1),
            };
            story.write_kind(session, name, reader, &mut self.batch);
        }
        flush(&mut self.batch, session);
    }
}

fn flush(batch: &mut Vec<u8>, session: &mut Session) {
    if !batch.is_empty() {
        session.sender.push(stream::EVENTS, batch);
        batch.clear();
    }
}

impl Story {
    /// Appends what happened, as one client may be told it.
    fn write_kind(
        &self,
        session: &Session,
        subject: Name,
        reader: Reader<'_>,
        bytes: &mut Vec<u8>,
    ) {
        let names = EventNames {
            reader,
            sight: &session.sight,
            actor: session.entity(),
            subject,
        };
        Encoder::new(bytes, reader.defs, &names).put(&self.event.kind);
    }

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
