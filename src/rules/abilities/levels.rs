//! Changes the level of an actor, or of one of its abilities.

use smallvec::SmallVec;

use crate::base::events::EventKind;
use crate::base::handles::{GrantHandle, ObjectId, RunHandle};
use crate::content::{Step, Task};
use crate::rules::attributes::{self, AttributeChanges};
use crate::sim::{Change, Dirty, Sim};
use crate::state::{Grant, Held, Host, Watcher};

/// Its abilities and effects keep the levels that they have.
pub(crate) fn set_actor_level(sim: &mut Sim<'_>, actor: ObjectId, level: f64) {
    sim.state.objects[actor].level = level;
    let mut batch = AttributeChanges::default();
    for attribute in sim.defs.attributes.ids() {
        batch.rederive(attribute);
    }
    attributes::apply_changes(sim, actor, &mut batch, None);
    sim.notify_watchers(actor, Change::LEVEL_OR_TEAM);
}

/// The grant keeps its memory and its cooldowns, and its runs go on at the new level.
pub(crate) fn set_ability_level(sim: &mut Sim<'_>, grant: GrantHandle, level: f64) {
    let from = std::mem::replace(&mut sim.state.grants[grant].level, level);
    if from == level {
        return;
    }
    let Grant { owner, ability, .. } = sim.state.grants[grant];
    let changed = EventKind::LevelChanged {
        ability: Some(ability),
        from,
        to: level,
    };
    let key = sim.emit(Some(owner), changed);
    sim.with_cause(Some(key), |sim| {
        let runs = sim.state.objects[owner].runs.iter().copied();
        let own: SmallVec<[RunHandle; 4]> = runs
            .filter(|&run| sim.state.runs[run].host == Host::Grant(grant))
            .collect();
        for run in own {
            set_run_level(sim, run, level);
        }
        sim.mark_dirty(owner, Dirty::GRANTED);
        sim.notify_watchers(owner, Change::ABILITIES);
    });
}

/// Reading `level` leaves no watch, so whatever is live in the run is told here.
fn set_run_level(sim: &mut Sim<'_>, handle: RunHandle, level: f64) {
    let run = &mut *sim.state.runs[handle];
    run.level = level;
    let program = sim.defs.program(run.program);
    let mut watchers = SmallVec::<[Watcher; 8]>::new();
    for holding in &run.held {
        if let Held::Effect(held) = holding.what
            && let Some(effect) = sim.state.effects.get_mut(held)
        {
            effect.level = level;
            watchers.push(Watcher::Effect(held));
        }
    }
    for open in &run.open_steps {
        if matches!(program.node(open.node).step, Step::Task(Task::Until(_))) {
            watchers.push(Watcher::Step(handle, open.token));
        }
    }
    if run.montage.is_some() {
        watchers.push(Watcher::MontageRate(handle));
    }
    for watcher in watchers {
        sim.recheck(watcher);
    }
}
