//! Carries over running steps.

use super::{Carrier, Placed};
use crate::base::events::EventKind;
use crate::base::handles::RunHandle;
use crate::content::expr::Value;
use crate::content::{Defs, Step, Task, Topic};
use crate::persist::fit::{run_fits, step_at};
use crate::persist::renames::Renames;
use crate::persist::report::Change;
use crate::state::{Held, Host, Mover, NodeState, Run};

impl Carrier<'_> {
    pub(super) fn carry_run(&mut self, handle: RunHandle) -> Option<()> {
        let (defs, names) = (self.defs, self.names);
        let mut run = self.state.runs.get(handle)?.clone();
        let old = names.programs.entry(run.program);
        let montage = run
            .montage
            .as_ref()
            .and_then(|it| names.montages.named(it.montage));
        rename_data(names, &mut run);
        let has_host = match run.host {
            Host::Grant(grant) => self.state.grants.get(grant).is_some(),
            Host::Effect(effect) => self.state.effects.get(effect).is_some(),
            Host::Object(object) => self.state.objects.get(object).is_some(),
        };
        let fits = |run: &Run| {
            run_fits(defs, self.state, run)
                .then_some(())
                .ok_or(Change::Reshaped)
        };
        let Err(change) = rename_place(defs, names, &mut run).and_then(|()| fits(&run)) else {
            let placed = Placed::new(
                names,
                &run.variables,
                old,
                &defs.program(run.program).variables,
            );
            run.variables = placed.settle(handle, &mut self.after);
            *self.state.runs.get_mut(handle)? = run;
            return Some(());
        };
        // Whatever went with its host was listed with it.
        if has_host {
            self.report(run.me, old.name.clone(), change);
        }
        if let Some(montage) = montage.filter(|_| self.state.objects.get(run.me).is_some()) {
            self.after.events.push((
                run.me,
                EventKind::MontageEnded {
                    montage,
                    interrupted: true,
                },
            ));
        }
        self.empty_run(handle, &mut run);
        match run.activation.filter(|_| has_host) {
            Some(activation) => {
                run.program = defs.abilities[activation.ability].steps;
                run.variables = vec![Value::None; defs.program(run.program).variables.len()];
                *self.state.runs.get_mut(handle)? = run;
                self.after.activations.push(handle);
            }
            None => {
                self.state.runs.remove(handle);
                self.state
                    .objects
                    .get_mut(run.me)?
                    .runs
                    .retain(|other| *other != handle);
            }
        }
        Some(())
    }

    /// Takes away all that a run holds or waits for. Its tags go when they are next derived.
    fn empty_run(&mut self, handle: RunHandle, run: &mut Run) {
        let held = run
            .held
            .drain(..)
            .rev()
            .filter(|held| !matches!(held.what, Held::Tag(_)));
        self.after
            .released
            .extend(held.map(|held| (run.me, held.what)));
        for active in run.active.drain(..) {
            if let NodeState::Moving(object) = active.state {
                self.after
                    .moves
                    .push((object, Mover::Step(handle, active.token)));
            }
        }
        if let Some(object) = run.montage.take().and(self.state.objects.get_mut(run.me)) {
            object.montage = None;
        }
    }
}

fn rename_data(names: &Renames<'_>, run: &mut Run) {
    names.origin(&mut run.origin);
    names.value(&mut run.targets);
    names.payload(&mut run.event);
    run.activation = run.activation.and_then(|mut activation| {
        activation.ability = names.abilities.named(activation.ability)?;
        names.inputs.update(&mut activation.input);
        Some(activation)
    });
    run.held.retain_mut(|held| match &mut held.what {
        Held::Tag(tag) => names.tags.named(*tag).map(|new| *tag = new).is_some(),
        _ => true,
    });
}

/// Finds the run's program, its montage and what it waits for in the new content.
fn rename_place(defs: &Defs, names: &Renames<'_>, run: &mut Run) -> Result<(), Change> {
    run.program = names.programs.kept(run.program)?;
    if let Some(playing) = &mut run.montage {
        playing.montage = names.montages.kept(playing.montage)?;
    }
    let own_input = run.activation.and_then(|activation| activation.input);
    for active in &mut run.active {
        match (
            &mut active.state,
            step_at(defs.program(run.program), active.node),
        ) {
            (NodeState::Awaiting(topic), Some(Step::Task(task))) => {
                *topic = topic_of(task, own_input).ok_or(Change::Reshaped)?;
            }
            (NodeState::Each { list, outer, .. }, _) => {
                [list, outer].into_iter().for_each(|it| names.value(it))
            }
            _ => {}
        }
    }
    Ok(())
}

fn topic_of(task: &Task, own_input: Option<crate::base::ids::InputId>) -> Option<Topic> {
    match task {
        Task::Listen { topic, .. } => Some(*topic),
        Task::Press(input) => input.or(own_input).map(Topic::Press),
        Task::Release(input) => input.or(own_input).map(Topic::Release),
        Task::Aim(_) => Some(Topic::Cancel),
        _ => None,
    }
}
