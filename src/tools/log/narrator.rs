//! Who is called what.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use hecs::Entity;

use super::fields::Writer;
use super::{Field, Record, schema};
use crate::api::Content;
use crate::base::events::{Event, EventKind};

/// How many despawned entities keep their names, since a blow may land after its dealer has gone.
const DEPARTED: usize = 1_024;

/// Turns [`Event`]s into [`Record`]s. Show it every event, in order, so that it learns who is who.
///
/// An entity has the name that it was given, or else its definition's with a serial number, such as
/// `wolf#2`. All but the latest despawned are forgotten, and one that is not known is `?`. To roll
/// it back with a fight, keep a clone.
#[derive(Clone, Debug)]
pub struct Narrator {
    content: Content,
    names: HashMap<Entity, Name>,
    /// By the definition's name, which holds across reloads.
    serials: HashMap<String, u64>,
    /// Oldest first. Those with given names wait apart, so that a hail of arrows does not push them out.
    departed: [VecDeque<Entity>; 2],
}

#[derive(Clone, Debug)]
struct Name {
    text: Arc<str>,
    is_given: bool,
}

impl Narrator {
    /// A narrator that knows nobody yet.
    pub fn new(content: Content) -> Self {
        Self {
            content,
            names: HashMap::new(),
            serials: HashMap::new(),
            departed: Default::default(),
        }
    }

    /// Gives an entity a name. Do it before narrating the event of its spawning.
    pub fn set_name(&mut self, entity: Entity, name: &str) {
        self.names.insert(
            entity,
            Name {
                text: name.into(),
                is_given: true,
            },
        );
    }

    /// What an entity is called.
    pub fn name_of(&self, entity: Entity) -> &str {
        self.names.get(&entity).map_or("?", |name| &name.text)
    }

    /// Reads ids by other content from now on. Call it after a reload.
    pub fn set_content(&mut self, content: Content) {
        self.content = content;
    }

    /// Follows entities that have new ids, as after loading a save. `None` forgets one.
    pub fn remap(&mut self, mut new_id: impl FnMut(Entity) -> Option<Entity>) {
        let names = self.names.drain();
        self.names = names
            .filter_map(|(entity, name)| Some((new_id(entity)?, name)))
            .collect();
        for queue in &mut self.departed {
            *queue = queue.drain(..).filter_map(&mut new_id).collect();
        }
    }

    /// Learns from an event, and puts it into names.
    pub fn narrate(&mut self, event: &Event) -> Record {
        self.observe(event);
        self.record(event)
    }

    /// Learns from an event that needs no record, which is much cheaper.
    pub fn observe(&mut self, event: &Event) {
        let Some(entity) = event.actor else { return };
        let is_given = || self.names.get(&entity).is_some_and(|name| name.is_given);
        match event.kind {
            EventKind::Spawned { template, .. } if !is_given() => {
                let template = self.content.name(template);
                let serial = self.serials.entry(template.to_owned()).or_default();
                *serial += 1;
                let text = format!("{template}#{serial}").into();
                self.names.insert(
                    entity,
                    Name {
                        text,
                        is_given: false,
                    },
                );
            }
            EventKind::Despawned { .. } => {
                let queue = &mut self.departed[usize::from(is_given())];
                queue.push_back(entity);
                if queue.len() > DEPARTED
                    && let Some(oldest) = queue.pop_front()
                {
                    self.names.remove(&oldest);
                }
            }
            _ => {}
        }
    }

    pub(super) fn record(&self, event: &Event) -> Record {
        let actor = event.actor.map(|actor| self.name_of(actor));
        let mut log = Writer {
            narrator: self,
            event: &event.kind,
            fields: vec![("actor", actor.into())],
        };
        schema::write_fields(&mut log);
        let mut fields = log.fields;
        let cause = event.cause.map(|cause| Field::hex(cause.to_bits()));
        fields.extend([
            ("key", Field::hex(event.key.to_bits())),
            ("cause", cause.into()),
        ]);
        let vital = self.content.vital();
        Record {
            time: event.time,
            event: schema::name_of(&event.kind),
            fields,
            names_attribute: matches!(&event.kind, EventKind::Hit(hit) if Some(hit.attribute) != vital),
        }
    }

    pub(super) fn content(&self) -> &Content {
        &self.content
    }
}
