//! Nothing is overdue: no deadline has passed unhandled, and no condition holds unnoticed.

use super::{CheckResult, require, who};
use crate::content::{InputMode, Pace, Step, Task};
use crate::sim::Reader;
use crate::state::{Life, NodeState, Paced, Status, Watcher};

pub(super) fn check(reader: Reader<'_>) -> CheckResult {
    let defs = reader.defs;
    let state = reader.state;
    let now = reader.state.now;
    // What reads a position or the time is looked at only as a step ends.
    let is_prompt = |watcher| !state.polled.contains(&watcher);

    for (handle, effect) in state.effects.iter() {
        let def = &defs.effects[effect.def];
        let who = who(reader, effect.target);
        let label = &def.label;
        require!(
            !state.is_due(effect.target, Paced::Duration(handle), effect.ends),
            "{label} on {who} should have ended at {}",
            effect.ends
        );
        require!(
            !state.is_due(effect.target, Paced::Period(handle), effect.next_period),
            "{label} on {who} missed its period at {}",
            effect.next_period
        );
        if is_prompt(Watcher::Effect(handle)) {
            let holds = |condition| reader.eval(handle).holds(condition);
            require!(
                !def.remove_when.as_ref().is_some_and(holds),
                "{label} is on {who}, though its `remove_when` holds"
            );
            let is_active = effect.status == Status::Active;
            require!(
                def.ongoing.as_ref().is_none_or(holds) == is_active,
                "{label} on {who} does not follow its `ongoing`"
            );
        }
    }

    for (handle, run) in state.runs.iter() {
        let program = defs.program(run.program);
        let is_let_go = (run.activation).is_some_and(|activation| {
            activation.released.is_some()
                && defs.abilities[activation.ability].input_mode == InputMode::WhileHeld
        });
        require!(
            !is_let_go,
            "{} on {} goes on, though its input was let go",
            program.label,
            who(reader, run.me)
        );
        for open in &run.open_steps {
            let is_over = match (&open.state, &program.node(open.node).step) {
                (NodeState::Timed { ends, .. }, _) => reader.wait_clock(run).deadline(*ends) <= now,
                (_, Step::Task(Task::Until(condition))) => {
                    is_prompt(Watcher::Step(handle, open.token))
                        && reader.eval(handle).holds(condition)
                }
                _ => false,
            };
            require!(
                !is_over,
                "`{}` of {} on {} waits for what has already come",
                program.role,
                program.label,
                who(reader, run.me)
            );
        }
    }

    check_object_deadlines(reader)
}

/// Lifetimes, cooldowns and timed cues.
fn check_object_deadlines(reader: Reader<'_>) -> CheckResult {
    let defs = reader.defs;
    let state = reader.state;
    let now = state.now;
    for (id, object) in state
        .objects
        .iter()
        .filter(|(_, object)| object.life != Life::Despawned)
    {
        require!(
            object.ends > now,
            "{} should have gone at {}",
            who(reader, id),
            object.ends
        );
        for cooldown in &object.cooldowns {
            let name = defs.cooldowns.name(cooldown.id);
            require!(
                !state.is_due(id, Pace::Cooldowns, cooldown.ends),
                "the cooldown `{name}` of {} should have ended at {}",
                who(reader, id),
                cooldown.ends
            );
        }
    }
    for (_, cue) in state.cues.iter() {
        require!(
            cue.ends.is_none_or(|ends| ends > now),
            "the cue `{}` should have ended",
            defs.tags.name(cue.tag)
        );
    }
    Ok(())
}
