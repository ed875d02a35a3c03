//! Whether renamed state is something that its new definitions could have made.

use crate::content::{Defs, NodeIndex, Program, Step, Task, TemplateDef, TemplateKind};
use crate::state::{Active, Host, NodeState, ObjectKind, Playing, Run, State};

pub(super) fn form_fits(form: &ObjectKind, template: &TemplateDef) -> bool {
    matches!(
        (form, &template.kind),
        (ObjectKind::Actor(_), TemplateKind::Actor(_))
            | (ObjectKind::Projectile(_), TemplateKind::Projectile(_))
            | (ObjectKind::Zone(_), TemplateKind::Zone(_))
    )
}

/// Its host must already have been carried over.
pub(super) fn run_fits(defs: &Defs, state: &State, run: &Run) -> bool {
    let program = defs.program(run.program);
    let owner = match run.host {
        Host::Grant(grant) => (state.grants.get(grant))
            .map(|it| &defs.program(defs.abilities[it.ability].steps).label),
        Host::Effect(effect) => state
            .effects
            .get(effect)
            .map(|it| &defs.effects[it.def].label),
        Host::Object(object) => state
            .objects
            .get(object)
            .map(|it| &defs.templates[it.template].label),
    };
    owner == Some(&program.label)
        && run
            .activation
            .is_none_or(|it| defs.abilities[it.ability].steps == run.program)
        && run.active.iter().all(|active| rests_on(program, active))
        && run
            .held
            .iter()
            .all(|held| held.node == 0 || run.active.iter().any(|it| it.node == held.node))
        && run
            .montage
            .as_ref()
            .is_none_or(|playing| plays(defs, program, playing))
}

pub(super) fn step_at(program: &Program, node: NodeIndex) -> Option<&Step> {
    Some(&program.nodes.get(usize::from(node))?.step)
}

fn rests_on(program: &Program, active: &Active) -> bool {
    use Task::{Aim, Custom, Dash, Delay, Listen, MoveTo, Press, Release, Turn};
    step_at(program, active.node).is_some_and(|step| {
        matches!(
            (&active.state, step),
            (NodeState::Open, Step::Task(_) | Step::Scope { .. })
                | (
                    NodeState::Timed { .. },
                    Step::Task(Delay(_)) | Step::Scope { .. }
                )
                | (
                    NodeState::Awaiting(_),
                    Step::Task(Listen { .. } | Press(_) | Release(_) | Aim(_))
                )
                | (NodeState::Repeating { .. }, Step::Repeat { .. })
                | (NodeState::Each { .. }, Step::ForEach { .. })
                | (
                    NodeState::Group {
                        is_starting: false,
                        ..
                    },
                    Step::Parallel | Step::Race
                )
                | (
                    NodeState::Moving(_),
                    Step::Task(Dash(_) | MoveTo { .. } | Turn(_))
                )
                | (NodeState::Custom(_), Step::Task(Custom(_)))
        )
    })
}

fn plays(defs: &Defs, program: &Program, playing: &Playing) -> bool {
    let montage = &defs.montages[playing.montage];
    let section = |index: u16| montage.sections.get(usize::from(index));
    matches!(step_at(program, playing.node), Some(Step::Task(Task::Montage(play))) if play.montage == playing.montage)
        && section(playing.section).is_some_and(|it| usize::from(playing.mark) < it.marks.len())
        && playing
            .next_section
            .is_none_or(|next| section(next).is_some())
        && playing
            .open_windows
            .iter()
            .all(|&window| usize::from(window) < montage.windows.len())
}
