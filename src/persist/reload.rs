//! Swaps a running fight's content.

use hecs::World;

use super::Carried;
use super::saved::Saved;
use super::snapshot::present;
use super::transfer::Transfer;
use crate::api::{Combat, Content, Simulation};
use crate::base::scene::Scene;
use crate::drivers::{step_loop, steps};
use crate::sim::Sim;
use crate::sim::components;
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
        abort_doomed_tasks(&mut self.edit(world, scene).sim, &content);
        let earlier_events = self.drain_events().collect();
        let Saved {
            manifest,
            mut state,
            notes,
            ..
        } = Saved::of(self.view(world, scene).reader());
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
        let objects: Vec<_> = present(edit.sim.state)
            .map(|(id, object)| (id, object.entity.0))
            .collect();
        objects
            .into_iter()
            .for_each(|(id, entity)| edit.sim.add_components(id, Some(entity)));
        let ended = transfer.finish(&mut edit.sim, true);
        Carried {
            ended,
            earlier_events,
            ..Carried::default()
        }
    }
}

/// Lets the registered tasks that cannot go on clean up, while their arguments can still be worked out.
fn abort_doomed_tasks(sim: &mut Sim<'_>, content: &Content) {
    let is_registered = |state: &NodeState| matches!(state, NodeState::Custom(_));
    let mut tasks = Vec::new();
    for (handle, run) in sim.state.runs.iter() {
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
    let view = crate::api::View::new(sim.defs, sim.state, sim.world, sim.scene);
    let Saved {
        manifest,
        mut state,
        notes,
        ..
    } = Saved::of(view.reader());
    Transfer::prepare(&manifest, &content.defs, &mut state, notes);
    for (run, node) in tasks {
        if state.runs.get(run).is_none_or(|run| run.active.is_empty()) {
            steps::abort_step(sim, run, node);
        }
    }
    step_loop::finish_instant(sim);
}

impl<S: Scene> Simulation<S> {
    /// As [`Combat::reload`].
    pub fn reload(&mut self, content: Content) -> Carried {
        self.combat
            .reload(&mut self.world, &mut self.scene, content)
    }
}
