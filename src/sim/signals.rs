//! Tells triggers and waiting tasks what has happened, and keeps the tags whose changes they hear.

use super::{Change, Look, Sim, Stale, Urgent, Work};
use crate::content::Topic;
use crate::events::{EventKind, GameplayEvent};
use crate::handles::ThingId;
use crate::ids::TagId;
use crate::shared::Shared;
use crate::state::{Listener, Listening, Payload, Traits};
use crate::tags::TagTree;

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

impl Look<'_> {
    pub fn is_heard(&self, thing: ThingId, topic: Topic) -> bool {
        let hears = |listener: &Listener| hears(&self.defs.tag_tree, listener.topic, topic);
        self.state
            .things
            .get(thing)
            .is_some_and(|thing| thing.listeners.iter().any(hears))
    }
}

impl Sim<'_> {
    pub fn listen(&mut self, thing: ThingId, who: Listening, topic: Topic) {
        self.state.note(thing, Traits::LISTENS);
        if let Some(thing) = self.state.things.get_mut(thing) {
            let listener = Listener { who, topic };
            if let Err(at) = thing.listeners.binary_search(&listener) {
                thing.listeners.insert(at, listener);
            }
        }
    }

    pub fn stop_listening(&mut self, thing: ThingId, is_leaving: impl Fn(Listening) -> bool) {
        if let Some(thing) = self.state.things.get_mut(thing) {
            thing.listeners.retain(|listener| !is_leaving(listener.who));
        }
    }

    /// Queues the signal for each listener. The payload is made only if there is one.
    #[inline]
    pub fn signal(
        &mut self,
        thing: ThingId,
        topic: Topic,
        payload: impl FnOnce(&mut Self) -> Payload,
    ) {
        if self.state.may(thing, Traits::LISTENS) && self.look().is_heard(thing, topic) {
            let event = payload(self);
            self.deliver(thing, topic, event);
        }
    }

    fn deliver(&mut self, thing: ThingId, topic: Topic, mut event: Payload) {
        if let Topic::Event(tag) | Topic::TagAdded(tag) | Topic::TagRemoved(tag) = topic {
            event.tag = Some(tag);
        }
        self.capture_tags(&mut event);
        let mut last = None;
        for index in 0.. {
            let Some(&listener) = self
                .state
                .things
                .get(thing)
                .and_then(|it| it.listeners.get(index))
            else {
                break;
            };
            // One that listens for both a tag and its parent hears once.
            if hears(&self.defs.tag_tree, listener.topic, topic) && last != Some(listener.who) {
                last = Some(listener.who);
                self.enqueue(Work::Signal {
                    thing,
                    listener,
                    event: event.clone(),
                });
            }
        }
    }

    /// Notes both sides' tags as they are now.
    pub fn capture_tags(&mut self, event: &mut Payload) {
        let mut tags_of =
            |thing: Option<ThingId>| match thing.and_then(|id| self.state.things.get(id)) {
                Some(thing) => self
                    .scratch
                    .tags
                    .share(thing.tags.iter().map(|(tag, _)| tag)),
                None => Shared::EMPTY,
            };
        event.instigator_tags = tags_of(event.instigator);
        event.target_tags = tags_of(event.target);
    }

    /// Sends a gameplay event to `thing`, and shows it to the game.
    pub fn send(&mut self, thing: ThingId, tag: TagId, mut event: Payload) {
        if self.state.present(thing).is_none() {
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
        let key = self.emit(Some(thing), EventKind::Gameplay(shown));
        self.because(Some(key), |sim| {
            sim.signal(thing, Topic::Event(tag), |_| event)
        });
    }

    pub fn add_tag(&mut self, id: ThingId, tag: TagId) {
        let Some(thing) = self.state.things.get_mut(id) else {
            return;
        };
        for tag in thing.tags.add(&self.defs.tag_tree, tag) {
            self.emit(Some(id), EventKind::TagAdded { tag });
            if self.defs.tags[tag].has_rule {
                self.urge(Urgent::ApplyTagRule(id, tag));
            }
            self.signal(id, Topic::TagAdded(tag), |_| Payload::default());
        }
        self.mark_stale(id, Stale::TAGS);
        self.touch(id, Change::TAGS);
    }

    pub fn remove_tag(&mut self, id: ThingId, tag: TagId) {
        let Some(thing) = self.state.things.get_mut(id) else {
            return;
        };
        for tag in thing.tags.remove(&self.defs.tag_tree, tag) {
            self.emit(Some(id), EventKind::TagRemoved { tag });
            self.signal(id, Topic::TagRemoved(tag), |_| Payload::default());
        }
        self.mark_stale(id, Stale::TAGS);
        self.touch(id, Change::TAGS);
    }
}
