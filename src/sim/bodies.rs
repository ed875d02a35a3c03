//! What an object's tags say about finding it, seeing it and running into it.
//!
//! The answers follow from tags alone. No scene is told of them, so they hold over any scene, and
//! there is nothing to save or to roll back.

use super::Reader;
use crate::base::handles::ObjectId;
use crate::base::ids::TagId;
use crate::base::scene::Channels;
use crate::content::Attitude;

impl Reader<'_> {
    #[inline]
    fn owns_any(&self, id: ObjectId, tags: &[TagId]) -> bool {
        let owns = |&tag: &TagId| {
            let object = self.state.objects.get(id);
            object.is_some_and(|object| object.tags.has(tag))
        };
        tags.iter().any(owns)
    }

    /// Whether the searches that work for `searcher` pass over `candidate`. Its own never do.
    #[inline]
    pub fn is_untargetable(&self, candidate: ObjectId, searcher: Option<ObjectId>) -> bool {
        let mut rules = self.defs.bodies.untargetable.iter();
        rules.any(|&(tag, exceptions)| {
            let is_exception = |searcher| {
                searcher == candidate || exceptions.allows(self.attitude(searcher, candidate))
            };
            self.owns_any(candidate, &[tag]) && !searcher.is_some_and(is_exception)
        })
    }

    /// Whether it is `unseen` and not `revealed`. Its friends and detectors still see it.
    #[inline]
    pub fn is_unseen(&self, id: ObjectId) -> bool {
        let rules = &self.defs.bodies;
        self.owns_any(id, &rules.unseen) && !self.owns_any(id, &rules.revealed)
    }

    /// Whether a tag hides `id` from `observer`. Distance and walls have no part in it.
    #[inline]
    pub fn is_hidden_from(&self, id: ObjectId, observer: ObjectId) -> bool {
        // It is the hidden one who chooses its friends.
        self.is_unseen(id)
            && self.attitude(id, observer) != Attitude::Friendly
            && !self.owns_any(observer, &self.defs.bodies.detects)
    }

    /// Whether `chooser` may single out `other`, which is neither untargetable nor hidden to it.
    #[inline]
    pub fn can_target(&self, chooser: ObjectId, other: ObjectId) -> bool {
        !self.is_untargetable(other, Some(chooser)) && !self.is_hidden_from(other, chooser)
    }

    /// Whether it and other actors walk and dash through one another. Nobody runs into a rider.
    #[inline]
    pub fn passes_through_actors(&self, actor: ObjectId) -> bool {
        self.owns_any(actor, &self.defs.bodies.through_actors)
            || self.state.attachments.is_rider(actor)
    }

    /// Whether it walks and dashes through walls, and so needs no path round them.
    #[inline]
    pub fn passes_through_walls(&self, actor: ObjectId) -> bool {
        self.owns_any(actor, &self.defs.bodies.through_walls)
    }

    /// Whether it keeps to its path, whoever is on it.
    #[inline]
    pub fn has_no_avoidance(&self, actor: ObjectId) -> bool {
        self.owns_any(actor, &self.defs.bodies.no_avoidance)
    }

    /// Those of `channels` that stop an actor's moves.
    #[inline]
    pub fn channels_that_block(&self, actor: ObjectId, mut channels: Channels) -> Channels {
        if self.passes_through_actors(actor) {
            channels -= Channels::ACTORS;
        }
        if self.passes_through_walls(actor) {
            channels -= Channels::MOVEMENT;
        }
        channels
    }
}
