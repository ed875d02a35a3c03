//! Says whose an event's subject is, even once that has been despawned and forgotten.

use hecs::Entity;

use super::wire::{Decoded, Decoder, Encoder, Name, Wire};
use crate::base::events::{Event, EventKind};
use crate::base::handles::ObjectId;
use crate::base::ids::TemplateId;
use crate::base::time::Time;
use crate::content::Defs;
use crate::state::{Object, State};

#[derive(Clone, Copy, Debug)]
pub(super) struct Subject {
    pub entity: Entity,
    /// `None` for one that came and went between two looks at the state.
    pub id: Option<ObjectId>,
    /// `None` for an actor.
    pub spawn: Option<SpawnName>,
    /// The actor whose own set it is in, which for an actor is itself.
    pub player: Option<Entity>,
}

/// What both sides can call one of a player's projectiles or zones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct SpawnName {
    pub template: TemplateId,
    pub spawned: Time,
}

impl SpawnName {
    pub fn of(object: &Object) -> Self {
        Self {
            template: object.template,
            spawned: object.spawned,
        }
    }
}

/// How an event on the wire says whom it happened to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum SubjectName {
    Named(Name),
    OwnSpawn(SpawnName),
}

impl Wire for SubjectName {
    fn write(&self, out: &mut Encoder<'_>) {
        match *self {
            Self::Named(name) => out.put(&name),
            Self::OwnSpawn(spawn) => out.put(&(Name::Own(1), (spawn.template, spawn.spawned))),
        }
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        Ok(match from.get()? {
            Name::Own(1..) => Self::OwnSpawn(SpawnName {
                template: from.get()?,
                spawned: from.get()?,
            }),
            name => Self::Named(name),
        })
    }
}

/// The state keeps a despawned actor for a while, but not a projectile or a zone. This does.
#[derive(Default)]
pub(super) struct Subjects {
    /// By entity id.
    spawns: Vec<Option<Subject>>,
}

impl Subjects {
    /// Notes the projectiles and zones that there are now.
    pub fn note_state(&mut self, state: &State) {
        for (id, object) in state.objects.iter() {
            if !object.is_actor() {
                self.note(subject_in(state, id));
            }
        }
    }

    fn note(&mut self, subject: Subject) {
        let index = subject.entity.id() as usize;
        self.spawns.resize(self.spawns.len().max(index + 1), None);
        self.spawns[index] = Some(subject);
    }

    /// It must be given each of a step's events, in order, before the next step.
    pub fn of(&mut self, event: &Event, state: &State, defs: &Defs) -> Option<Subject> {
        let entity = event.actor?;
        if let EventKind::Spawned {
            template, owner, ..
        } = event.kind
            && defs.templates[template].actor().is_none()
        {
            let spawned = event.time;
            self.note(Subject {
                entity,
                id: state.id_of(entity),
                spawn: Some(SpawnName { template, spawned }),
                player: owner,
            });
        }
        self.find(entity, state)
    }

    fn find(&self, entity: Entity, state: &State) -> Option<Subject> {
        match state.id_of(entity) {
            Some(id) => Some(subject_in(state, id)),
            None => (*self.spawns.get(entity.id() as usize)?).filter(|it| it.entity == entity),
        }
    }
}

fn subject_in(state: &State, id: ObjectId) -> Subject {
    let object = &state.objects[id];
    let player = match object.is_actor() {
        true => Some(object.entity),
        false => object.owner.and_then(|owner| state.entity_of(owner)),
    };
    Subject {
        entity: object.entity,
        id: Some(id),
        spawn: (!object.is_actor()).then(|| SpawnName::of(object)),
        player,
    }
}
