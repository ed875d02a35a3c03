//! Tells triggers and waiting steps what has happened, and keeps the tags whose changes they hear.

use super::{Change, Dirty, Sim, Urgent, Work};
use crate::base::events::{EventKind, GameplayEvent};
use crate::base::handles::ObjectId;
use crate::base::ids::TagId;
use crate::base::tags::{TagList, TagTree};
use crate::content::Topic;
use crate::state::{HeaderFlags, Listener, ListenerOwner, Payload};

/// Whether listening for `wanted` hears `sent`. An event is heard by its tag's ancestors too.
#[inline(always)]
fn hears(tree: &TagTree, wanted: Topic, sent: Topic) -> bool {
    match (wanted, sent) {
        (Topic::Event(wanted), Topic::Event(sent)) => tree.is_a(sent, wanted),
        (Topic::EffectApplied(None), Topic::EffectApplied(_))
        | (Topic::EffectRemoved(None), Topic::EffectRemoved(_))
        | (Topic::Activated(None), Topic::Activated(_))
        | (Topic::Committed(None), Topic::Committed(_))
        | (Topic::Targeted(None), Topic::Targeted(_))
        | (Topic::Interrupted(None), Topic::Interrupted(_))
        | (Topic::InterruptedOther(None), Topic::InterruptedOther(_))
        | (Topic::Ended(None), Topic::Ended(_)) => true,
        _ => wanted == sent,
    }
}

impl Sim<'_> {
    pub fn listen(&mut self, id: ObjectId, who: ListenerOwner, topic: Topic) {
        self.state.set_flag(id, HeaderFlags::hearing(topic));
        let listeners = &mut self.state.objects[id].listeners;
        let listener = Listener { who, topic };
        if let Err(at) = listeners.binary_search(&listener) {
            listeners.insert(at, listener);
        }
    }

    pub fn stop_listening(&mut self, id: ObjectId, is_leaving: impl Fn(ListenerOwner) -> bool) {
        let listeners = &mut self.state.objects[id].listeners;
        listeners.retain(|listener| !is_leaving(listener.who));
    }

    /// Queues a signal for each of an object's listeners. `payload` is called only if there is one.
    #[inline(always)]
    pub fn signal(
        &mut self,
        id: ObjectId,
        topic: Topic,
        payload: impl FnOnce(&mut Self) -> Payload,
    ) {
        if self.state.has_flag(id, HeaderFlags::hearing(topic))
            && let Some(first) = self.next_listener(id, topic, 0)
        {
            let event = payload(self);
            let event = self.scratch.box_event(event);
            self.queue_signals(id, topic, first, event);
        }
    }

    /// As [`Self::signal`], with a copy of an event that the caller keeps.
    #[inline(always)]
    pub fn signal_copy(&mut self, id: ObjectId, topic: Topic, event: &Payload) {
        if self.state.has_flag(id, HeaderFlags::hearing(topic))
            && let Some(first) = self.next_listener(id, topic, 0)
        {
            let event = self.scratch.box_copy(event);
            self.queue_signals(id, topic, first, event);
        }
    }

    /// The place of the first listener, from `start` on, that hears `topic`.
    #[inline(always)]
    fn next_listener(&self, id: ObjectId, topic: Topic, start: usize) -> Option<usize> {
        let listeners = &self.state.objects[id].listeners;
        // A plain loop is inlined whole, so that only the test for this kind of topic is left in it.
        let mut at = start;
        while !hears(&self.defs.tag_tree, listeners.get(at)?.topic, topic) {
            at += 1;
        }
        Some(at)
    }

    /// `first` is the place of the first listener that hears it.
    #[inline(never)]
    fn queue_signals(
        &mut self,
        object: ObjectId,
        topic: Topic,
        first: usize,
        mut event: Box<Payload>,
    ) {
        if let Topic::Event(tag) | Topic::TagAdded(tag) | Topic::TagRemoved(tag) = topic {
            event.tag = Some(tag);
        }
        self.capture_tags(&mut event);

        let mut at = first;
        let listeners = &self.state.objects[object].listeners;
        let count = listeners.len();
        let mut listener = listeners[first];
        while at + 1 < count
            && let Some(next_at) = self.next_listener(object, topic, at + 1)
        {
            at = next_at;
            let next = self.state.objects[object].listeners[at];
            // One that listens for both a tag and its parent hears once.
            if next.who != listener.who {
                let event = self.scratch.box_copy(&event);
                self.enqueue(Work::Signal {
                    object,
                    listener,
                    event,
                });
                listener = next;
            }
        }
        self.enqueue(Work::Signal {
            object,
            listener,
            event,
        });
    }

    /// Notes both sides' tags as they are now, since they may change before the event is heard.
    #[inline]
    fn capture_tags(&mut self, event: &mut Payload) {
        event.instigator_tags = self.owned_tags(event.instigator);
        event.target_tags = self.owned_tags(event.target);
    }

    #[inline(always)]
    fn owned_tags(&mut self, id: Option<ObjectId>) -> TagList {
        match id.and_then(|id| self.state.objects.get(id)) {
            Some(object) if object.tags.iter().next().is_some() => self
                .scratch
                .tags
                .short(object.tags.iter().map(|(tag, _)| tag)),
            _ => TagList::Empty,
        }
    }

    /// Sends a gameplay event to an object, and shows it to the game.
    pub fn send(&mut self, id: ObjectId, tag: TagId, event: Payload) {
        if self.state.present(id).is_none() {
            return;
        }
        let shown = GameplayEvent {
            tag,
            instigator: event.instigator.and_then(|id| self.state.entity_of(id)),
            target: event.target.and_then(|id| self.state.entity_of(id)),
            magnitude: event.magnitude,
            targets: self.target_data(&event.targets),
            instigator_tags: self.owned_tags(event.instigator),
            target_tags: self.owned_tags(event.target),
        };
        let key = self.emit(Some(id), EventKind::Gameplay(shown));
        self.with_cause(Some(key), |sim| {
            sim.signal(id, Topic::Event(tag), |_| event)
        });
    }

    /// Counts one more owner of a tag, and announces it and each ancestor that is new, deepest first.
    pub fn add_tag(&mut self, id: ObjectId, tag: TagId) {
        let tree = &self.defs.tag_tree;
        let gained = self.state.objects[id].tags.add(tree, tag);
        for tag in tree.lineage(tag).take(gained) {
            self.state.ai.buffers.rosters.note_tag(id, tag);
            self.emit(Some(id), EventKind::TagAdded { tag });
            if self.defs.tags[tag].has_rule {
                self.queue_urgent(Urgent::ApplyTagRule(id, tag));
            }
            self.signal(id, Topic::TagAdded(tag), |_| Payload::default());
        }
        self.mark_dirty(id, Dirty::TAGS);
        self.notify_watchers(id, Change::TAGS);
    }

    /// Counts one owner fewer, and announces each tag that is lost, deepest first.
    pub fn remove_tag(&mut self, id: ObjectId, tag: TagId) {
        let tree = &self.defs.tag_tree;
        let lost = self.state.objects[id].tags.remove(tree, tag);
        for tag in tree.lineage(tag).take(lost) {
            self.emit(Some(id), EventKind::TagRemoved { tag });
            if self.defs.bodies.through_walls.contains(&tag) {
                self.queue_urgent(Urgent::LeaveWalls(id));
            }
            self.signal(id, Topic::TagRemoved(tag), |_| Payload::default());
        }
        self.mark_dirty(id, Dirty::TAGS);
        self.notify_watchers(id, Change::TAGS);
    }
}
