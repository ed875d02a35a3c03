//! Casts a free copy of an ability, for an actor who need not have it.

use super::activation;
use super::steps::{self, Next, ROOT};
use crate::base::events::{EndReason, EventKind, Refusal};
use crate::content::InputMode;
use crate::rules::abilities;
use crate::sim::{CopiedCast, LoopMember, Sim};
use crate::state::{Life, Payload};

/// A copy is an echo that skips the gate too: what its caster is and has were never asked of it.
pub(super) fn cast_copy(sim: &mut Sim<'_>, copy: CopiedCast) {
    let CopiedCast { actor, ability, .. } = copy;
    let def = &sim.defs.abilities[ability];
    let Some(caster) = sim.state.actor(actor) else {
        return;
    };
    let refusal = if caster.life == Life::Dead && !def.survives_death {
        Some(Refusal::Dead)
    } else {
        abilities::run_limit(sim.reader(), caster).map(|_| Refusal::Limit)
    };
    if let Some(reason) = refusal {
        activation::refuse(sim, actor, ability, reason);
        return;
    }
    if !sim.extend_chain(actor, LoopMember::Program(def.steps)) {
        return;
    }
    let Some(grant) = abilities::lend(sim, actor, ability, copy.level) else {
        return;
    };

    let event = Payload {
        instigator: Some(actor),
        is_echo: true,
        ..copy.event
    };
    let key = sim.emit(Some(actor), EventKind::AbilityCopied { ability });
    let run = sim.with_cause(Some(key), |sim| {
        activation::open_run(sim, grant, &event, false)
    });
    let mut first = Next::Enter(ROOT);
    if let Some((commit, variables)) = copy.resumes {
        sim.state.runs[run].variables = variables;
        first = Next::Done(commit);
    }
    steps::run_strand(sim, run, |sim| {
        activation::hold_tags(sim, run, actor, def);
        first
    });
    // No input or tag holds a copy, so nothing would ever let go of it.
    if def.input_mode != InputMode::Press || def.runs_while.is_some() {
        steps::end_run(sim, run, EndReason::Released);
    }
}
