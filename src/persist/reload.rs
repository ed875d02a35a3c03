//! Swaps a running fight's content.

use hecs::World;

use super::Carried;
use super::saved::Saved;
use super::snapshot::present;
use super::transfer::Transfer;
use crate::combat::{Combat, Content, Simulation};
use crate::components;
use crate::scene::Scene;
use crate::sim::Sim;
use crate::state::NodeState;

impl Combat {
    /// Goes on under other content. Content that does not load never gets here, so this cannot fail.
    ///
    /// Definitions are matched by name. What is unchanged or only retuned goes on under the new
    /// numbers, and keeps its running deadlines. What was removed or reshaped is ended, releases all
    /// that it held, and is listed. Entities and handles stay as they are, but every id must be
    /// looked up again, and earlier snapshots no longer fit.
    pub fn reload(
        &mut self,
        world: &mut World,
        scene: &mut dyn Scene,
        content: Content,
    ) -> Carried {
        self.edit(world, scene).sim.abort_doomed_tasks(&content);
        let earlier_events = self.drain_events().collect();
        let Saved {
            manifest,
            mut state,
            notes,
            ..
        } = Saved::of(self.view(world, scene).look());
        let transfer = Transfer::prepare(&manifest, &content.defs, &mut state, notes);
        for removed in &transfer.after.removed {
            scene.remove_body(world, removed.entity);
            if removed.is_attached {
                components::strip(world, removed.entity);
            } else {
                _ = world.despawn(removed.entity);
            }
        }
        (self.content, self.state) = (content, state);
        let mut edit = self.open(world, scene);
        let things: Vec<_> = present(edit.sim.state)
            .map(|(id, thing)| (id, thing.entity.0))
            .collect();
        things
            .into_iter()
            .for_each(|(id, entity)| edit.sim.embody(id, Some(entity)));
        let ended = transfer.finish(&mut edit.sim, true);
        Carried {
            ended,
            earlier_events,
            ..Carried::default()
        }
    }
}

impl Sim<'_> {
    /// Lets the registered tasks that cannot go on clean up, while their arguments can still be worked out.
    fn abort_doomed_tasks(&mut self, content: &Content) {
        let is_registered = |state: &NodeState| matches!(state, NodeState::Custom(_));
        let mut tasks = Vec::new();
        for (handle, run) in self.state.runs.iter() {
            tasks.extend(
                run.active
                    .iter()
                    .filter(|it| is_registered(&it.state))
                    .map(|it| (handle, it.node)),
            );
        }
        if tasks.is_empty() {
            return;
        }
        let view = crate::View::new(self.defs, self.state, self.world, self.scene);
        let Saved {
            manifest,
            mut state,
            notes,
            ..
        } = Saved::of(view.look());
        Transfer::prepare(&manifest, &content.defs, &mut state, notes);
        for (run, node) in tasks {
            if state.runs.get(run).is_none_or(|run| run.active.is_empty()) {
                self.abort(run, node);
            }
        }
        self.settle_instant();
    }
}

impl<S: Scene> Simulation<S> {
    /// As [`Combat::reload`].
    pub fn reload(&mut self, content: Content) -> Carried {
        self.combat
            .reload(&mut self.world, &mut self.scene, content)
    }
}
