//! What a game can ask about bodies and barriers, and about who sees, targets, carries and keeps a
//! tally of whom.

use hecs::Entity;

use super::View;
use crate::base::events::Figure;
use crate::rules::spawns;

impl View<'_> {
    /// The height of an actor's body from tip to tip, which is at least twice its
    /// [radius](Self::radius). Its [pose](Self::pose) is half way up.
    pub fn height(&self, actor: Entity) -> Option<f32> {
        let template = &self.defs.templates[self.template(actor)?];
        Some(template.actor()?.body().height)
    }

    /// The box that a zone's `barrier` fills, where it stands now. Its `length` is the wall's thickness.
    pub fn barrier(&self, zone: Entity) -> Option<Figure> {
        spawns::barrier_figure(self.reader(), self.object(zone)?.0)
    }

    /// Whether a tag rule hides `entity` from `observer`: it is `unseen` and not `revealed`, and the
    /// observer is no friend of its and has no tag that `detects`. Distance and walls have no part in it.
    ///
    /// What is unseen is hidden from any observer that is not in the fight.
    pub fn is_hidden_from(&self, entity: Entity, observer: Entity) -> bool {
        match (self.object(entity), self.object(observer)) {
            (Some((id, _)), Some((observer, _))) => self.reader().is_hidden_from(id, observer),
            (Some((id, _)), None) => self.reader().is_unseen(id),
            (None, _) => false,
        }
    }

    /// Whether both are in the fight, and `other` is neither untargetable nor hidden to `actor`.
    pub fn can_target(&self, actor: Entity, other: Entity) -> bool {
        let both = self.object(actor).zip(self.object(other));
        both.is_some_and(|((actor, _), (other, _))| self.reader().can_target(actor, other))
    }

    /// What it is attached to.
    pub fn carrier(&self, rider: Entity) -> Option<Entity> {
        let attachment = self.state.attachments.of(self.object(rider)?.0)?;
        self.state.entity_of(attachment.carrier)
    }

    /// Those that it keeps a number about in the tally called `name`, the highest first, as a threat
    /// meter shows them. `None` if it is not in the fight, or the content has no such tally. Online,
    /// a client is not told another's.
    pub fn tallied(&self, keeper: Entity, name: &str) -> Option<Vec<(Entity, f64)>> {
        let tally = self.defs.tallies.find(name)?;
        let (keeper, _) = self.object(keeper)?;
        if self.read_scratch.is_stand_in(keeper) {
            return None;
        }
        let entries = self.reader().tallied(keeper, tally);
        let with_entity = |(about, number)| (self.state.objects[about].entity, number);
        Some(entries.into_iter().map(with_entity).collect())
    }
}
