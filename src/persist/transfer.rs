//! The path that a load, a reload and an import share: from saved state to a running fight.

use super::carry::{Aftermath, carry};
use super::derived::rebuild;
use super::manifest::Manifest;
use super::renames::Renames;
use super::report::Ended;
use super::saved::Note;
use super::{LoadError, refit};
use crate::base::events::{DespawnReason, EventKind};
use crate::base::handles::ObjectId;
use crate::content::Defs;
use crate::drivers::{ai, dispatch, step_loop};
use crate::sim::Sim;
use crate::state::State;

/// State that has been renamed for its new content, and has yet to be taken up.
pub(super) struct Transfer<'a> {
    names: Renames<'a>,
    pub after: Aftermath,
    pub notes: Vec<Note>,
    /// Whether the content is the one that the state was made with, so that no bit may change.
    is_same: bool,
}

impl<'a> Transfer<'a> {
    /// Renames `state`, and fills in its derived fields.
    pub fn prepare(
        old: &'a Manifest,
        defs: &Defs,
        state: &mut State,
        mut notes: Vec<Note>,
    ) -> Self {
        let new = Manifest::of(defs);
        let names = Renames::between(old, &new, defs);
        let after = carry(defs, &names, state, &mut notes);
        rebuild(defs, state);
        Self {
            names,
            after,
            notes,
            is_same: *old == new,
        }
    }

    /// State that does not fit the very content that it claims was not made by it.
    pub fn check(&self) -> Result<(), LoadError> {
        match (self.after.ended.first(), self.after.variables.first()) {
            (Some((_, ended)), _) if self.is_same => Err(LoadError::Invalid(format!(
                "{} does not fit its definition",
                ended.what
            ))),
            (_, Some(_)) if self.is_same => {
                Err(LoadError::Invalid("some variables are missing".into()))
            }
            _ => Ok(()),
        }
    }

    /// Sets the fight going, once every object has its entity and its body. Without minds, no tree starts.
    pub fn finish(self, sim: &mut Sim<'_>, has_minds: bool) -> Vec<Ended> {
        let Self {
            names,
            mut after,
            notes,
            is_same,
        } = self;
        let mut ended = std::mem::take(&mut after.ended);
        for (id, ended) in &mut ended {
            let removed = after
                .removed
                .binary_search_by_key(id, |it| it.id)
                .ok()
                .map(|at| &after.removed[at]);
            ended.entity = sim.state.entity_of(*id).or(removed.map(|it| it.entity));
        }
        for removed in &after.removed {
            announce_removal(sim, removed);
        }
        ended.extend(ended_trees(sim, &names));
        let refit_minds = |sim: &mut Sim<'_>| {
            if has_minds {
                ai::migrate(sim, |tree| names.trees.kept(tree).ok());
            }
        };
        if is_same {
            refit_minds(sim);
        } else {
            refit::refit(sim, &names, after, &notes, refit_minds);
            rename_observed(sim, &names);
            ai::recheck_all(sim);
            sim.scratch.has_teleported = true;
            step_loop::finish_instant(sim);
        }
        dispatch::finish_chain(sim);
        ended.into_iter().map(|(_, ended)| ended).collect()
    }
}

/// No event can name a template that no longer exists.
fn announce_removal(sim: &mut Sim<'_>, removed: &super::carry::Removed) -> Option<()> {
    let (template, reason) = (removed.template?, DespawnReason::Reloaded);
    let key = sim.emit(
        Some(removed.id),
        EventKind::Despawned {
            template,
            reason,
            position: None,
        },
    );
    sim.out
        .events
        .last_mut()
        .filter(|event| event.key == key)?
        .actor = Some(removed.entity);
    Some(())
}

fn ended_trees(sim: &Sim<'_>, names: &Renames<'_>) -> Vec<(ObjectId, Ended)> {
    let ended = |(id, agent): (ObjectId, &Option<Box<crate::state::Agent>>)| {
        let (tree, object) = (agent.as_ref()?.tree?, sim.state.objects.get(id)?);
        let change = names.trees.kept(tree).err()?;
        let (what, on) = (
            format!("tree `{}`", names.trees.entry(tree).name),
            sim.defs.templates.name(object.template),
        );
        Some((
            id,
            Ended {
                what,
                on: Some(on.into()),
                entity: Some(object.entity.0),
                change,
            },
        ))
    };
    sim.state.ai.agents.iter().filter_map(ended).collect()
}

fn rename_observed(sim: &mut Sim<'_>, names: &Renames<'_>) {
    let agents = &mut sim.state.ai.agents;
    for id in agents.iter().map(|(id, _)| id).collect::<Vec<_>>() {
        let observers = agents
            .get_mut(id)
            .into_iter()
            .flatten()
            .flat_map(|agent| &mut agent.observers);
        observers.for_each(|observer| names.value(&mut observer.value));
    }
}
