//! What the server and the client of an online fight need of their `Combat`.

use hecs::{Entity, World};

use super::{Combat, Edit};
use crate::base::events::{Event, EventKind};
use crate::base::handles::ObjectId;
use crate::base::scene::Scene;
use crate::sim::Prediction;

impl Combat {
    /// Makes it a server's fight, if it is not one already.
    pub(crate) fn serve(&mut self) {
        self.out.past.get_or_insert_default();
        self.out.unsent.get_or_insert_default();
        let (_, read_scratch) = self.scratch.get();
        read_scratch.shared_rolls.get_or_insert_default();
    }

    /// Appends the events since the last call, whether or not the game has drained them. A hit, a
    /// death or a cue comes with the actor that caused it.
    pub(crate) fn take_unsent_events(&mut self, into: &mut Vec<(Event, Option<Entity>)>) {
        self.out.copy_unsent();
        let unsent = self.out.unsent.as_mut().expect("it is being served");
        let cue_sources = &mut unsent.cue_sources;
        cue_sources.sort_unstable();
        for event in unsent.events.drain(..) {
            let credited = match &event.kind {
                EventKind::Hit(hit) => hit.attacker,
                EventKind::Died { killer } => *killer,
                EventKind::Cue { .. } => {
                    let place = cue_sources.binary_search_by_key(&event.key.to_bits(), |it| it.0);
                    place.ok().map(|place| cue_sources[place].1)
                }
                _ => None,
            };
            into.push((event, credited));
        }
        cue_sources.clear();
    }

    /// Makes it a client's fight, in which only `actor` and its spawns run.
    pub(crate) fn predict(&mut self, actor: Option<ObjectId>) {
        self.predicted = Some(actor);
        let (_, read_scratch) = self.scratch.get();
        read_scratch.prediction = Some(Prediction::new(actor));
        read_scratch.shared_rolls = Some(Box::default());
    }

    /// An edit for a client, which does not know the server's rolls.
    pub(crate) fn open_without_rolls<'a>(
        &'a mut self,
        world: &'a mut World,
        scene: &'a mut dyn Scene,
    ) -> Edit<'a> {
        let edit = self.open(world, scene);
        edit.sim.read_scratch.rng.take();
        edit
    }
}
