//! Swaps a running fight's content.

use hecs::World;

use super::capture::capture;
use super::migrate::Destination;
use super::resolve::{Resolved, resolve};
use super::{Carried, IdMap, entities};
use crate::api::{Combat, Content, Simulation};
use crate::base::scene::Scene;
use crate::drivers::{step_loop, steps};
use crate::sim::{Sim, components};
use crate::state::NodeState;

impl Combat {
    /// Goes on under other content. Content that does not load never gets here, so this cannot fail.
    ///
    /// Definitions are matched by name. What is unchanged or only retuned goes on under the new
    /// numbers, and keeps its running deadlines. What was removed or reshaped is ended, releases all
    /// that it held, and is listed. Entities and handles stay as they are, but every id that the game
    /// keeps must go through [`Carried::ids`], and earlier snapshots no longer fit.
    pub fn reload(
        &mut self,
        world: &mut World,
        scene: &mut dyn Scene,
        content: Content,
    ) -> Carried {
        abort_doomed_tasks(&mut self.edit(world, scene).sim, &content);
        let earlier_events = self.drain_events().collect();
        let fight = capture(self.view(world, scene).reader(), &self.out.own_entities);
        // It has come from no file, so whatever it holds is something that the rules can run on.
        let Resolved {
            mut state,
            migration,
            fault: _,
        } = resolve(&fight, &content.defs);
        for removed in &migration.removed {
            let Some(entity) = removed.entity else {
                continue;
            };
            entities::leave_scene(world, scene, entity);
            if removed.is_attached {
                components::strip(world, entity);
            } else {
                entities::despawn_if_there(world, entity);
            }
        }
        // The game may still name a despawned actor by its entity.
        state.index.by_entity = std::mem::take(&mut self.state.index.by_entity);
        let ids = IdMap::between(&self.content, &content);
        self.content = content;
        self.state = state;
        let mut edit = self.open(world, scene);
        let objects: Vec<_> = entities::present(edit.sim.state)
            .map(|(id, object)| (id, object.entity))
            .collect();
        for (id, entity) in objects {
            edit.sim.add_components(id, Some(entity));
        }
        let ended = migration.finish(&mut edit.sim, Destination::Fight);
        Carried {
            ids,
            ended,
            earlier_events,
            ..Carried::default()
        }
    }
}

/// Lets the registered tasks that cannot go on clean up, while their arguments can still be worked out.
fn abort_doomed_tasks(sim: &mut Sim<'_>, content: &Content) {
    let mut tasks = Vec::new();
    for (handle, run) in sim.state.runs.iter() {
        let registered = run
            .open_steps
            .iter()
            .filter(|open| matches!(open.state, NodeState::Custom(_)));
        tasks.extend(registered.map(|open| (handle, open.node)));
    }
    if tasks.is_empty() {
        return;
    }
    let view = crate::api::View::new(sim.defs, sim.state, sim.world, sim.scene);
    let trial = resolve(
        &capture(view.reader(), &sim.out.own_entities),
        &content.defs,
    )
    .state;
    for (run, node) in tasks {
        if trial
            .runs
            .get(run)
            .is_none_or(|run| run.open_steps.is_empty())
        {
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
