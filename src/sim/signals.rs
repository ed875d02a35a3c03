//! Tells triggers and waiting tasks what has happened, and keeps the tags whose changes they hear.

use super::{Change, Dirty, Reader, Sim, Urgent, Work};
use crate::base::events::{EventKind, GameplayEvent};
use crate::base::handles::ObjectId;
use crate::base::ids::TagId;
use crate::base::shared::Shared;
use crate::base::tags::TagTree;
use crate::content::Topic;
use crate::state::{HeaderFlags, Listener, ListenerOwner, Payload};

fn hears(tree: &TagTree, wanted: Topic, sent: Topic) -> bool {
    match (wanted, sent) {
        (Topic::Event(wanted), Topic::Event(sent)) => tree.is_a(sent, wanted),
        (Topic::EffectApplied(None), Topic::EffectApplied(_))
        | (Topic::EffectRemoved(None), Topic::EffectRemoved(_))
        | (Topic::Activated(None), Topic::Activated(_))
        | (Topic::Ended(None), Topic::Ended(_)) => true,
        _ => wanted == sent,
    }
}

impl Reader<'_> {
    pub fn is_heard(&self, object: ObjectId, topic: Topic) -> bool {
        let hears = |listener: &Listener| hears(&self.defs.tag_tree, listener.topic, topic);
        self.state
            .objects
            .get(object)
            .is_some_and(|object| object.listeners.iter().any(hears))
    }
}

impl Sim<'_> {
    pub fn listen(&mut self, object: ObjectId, who: ListenerOwner, topic: Topic) {
        self.state.set_flag(object, HeaderFlags::LISTENS);
        if let Some(object) = self.state.objects.get_mut(object) {
            let listener = Listener { who, topic };
            if let Err(at) = object.listeners.binary_search(&listener) {
                object.listeners.insert(at, listener);
            }
        }
    }

    pub fn stop_listening(&mut self, object: ObjectId, is_leaving: impl Fn(ListenerOwner) -> bool) {
        if let Some(object) = self.state.objects.get_mut(object) {
            object
                .listeners
                .retain(|listener| !is_leaving(listener.who));
        }
    }

    /// Queues the signal for each listener. The payload is made only if there is one.
    #[inline]
    pub fn signal(
        &mut self,
        object: ObjectId,
        topic: Topic,
        payload: impl FnOnce(&mut Self) -> Payload,
    ) {
        if self.state.has_flag(object, HeaderFlags::LISTENS)
            && self.reader().is_heard(object, topic)
        {
            let event = payload(self);
            self.deliver(object, topic, event);
        }
    }

    fn deliver(&mut self, object: ObjectId, topic: Topic, mut event: Payload) {
        if let Topic::Event(tag) | Topic::TagAdded(tag) | Topic::TagRemoved(tag) = topic {
            event.tag = Some(tag);
        }
        self.capture_tags(&mut event);
        let mut last = None;
        for index in 0.. {
            let Some(&listener) = self
                .state
                .objects
                .get(object)
                .and_then(|it| it.listeners.get(index))
            else {
                break;
            };
            // One that listens for both a tag and its parent hears once.
            if hears(&self.defs.tag_tree, listener.topic, topic) && last != Some(listener.who) {
                last = Some(listener.who);
                self.enqueue(Work::Signal {
                    object,
                    listener,
                    event: event.clone(),
                });
            }
        }
    }

    /// Notes both sides' tags as they are now.
    pub fn capture_tags(&mut self, event: &mut Payload) {
        let mut tags_of =
            |object: Option<ObjectId>| match object.and_then(|id| self.state.objects.get(id)) {
                Some(object) => self
                    .scratch
                    .tags
                    .share(object.tags.iter().map(|(tag, _)| tag)),
                None => Shared::EMPTY,
            };
        event.instigator_tags = tags_of(event.instigator);
        event.target_tags = tags_of(event.target);
    }

    /// Sends a gameplay event to `object`, and shows it to the game.
    pub fn send(&mut self, object: ObjectId, tag: TagId, mut event: Payload) {
        if self.state.present(object).is_none() {
            return;
        }
        self.capture_tags(&mut event);
        let shown = GameplayEvent {
            tag,
            instigator: event.instigator.and_then(|id| self.state.entity_of(id)),
            target: event.target.and_then(|id| self.state.entity_of(id)),
            magnitude: event.magnitude,
            targets: self.target_data(&event.targets),
            instigator_tags: event.instigator_tags.clone(),
            target_tags: event.target_tags.clone(),
        };
        let key = self.emit(Some(object), EventKind::Gameplay(shown));
        self.with_cause(Some(key), |sim| {
            sim.signal(object, Topic::Event(tag), |_| event)
        });
    }

    pub fn add_tag(&mut self, id: ObjectId, tag: TagId) {
        let Some(object) = self.state.objects.get_mut(id) else {
            return;
        };
        for tag in object.tags.add(&self.defs.tag_tree, tag) {
            self.emit(Some(id), EventKind::TagAdded { tag });
            if self.defs.tags[tag].has_rule {
                self.queue_urgent(Urgent::ApplyTagRule(id, tag));
            }
            self.signal(id, Topic::TagAdded(tag), |_| Payload::default());
        }
        self.mark_dirty(id, Dirty::TAGS);
        self.notify_watchers(id, Change::TAGS);
    }

    pub fn remove_tag(&mut self, id: ObjectId, tag: TagId) {
        let Some(object) = self.state.objects.get_mut(id) else {
            return;
        };
        for tag in object.tags.remove(&self.defs.tag_tree, tag) {
            self.emit(Some(id), EventKind::TagRemoved { tag });
            self.signal(id, Topic::TagRemoved(tag), |_| Payload::default());
        }
        self.mark_dirty(id, Dirty::TAGS);
        self.notify_watchers(id, Change::TAGS);
    }
}
