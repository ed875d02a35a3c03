//! Gives inputs with invariants watching. Flows and scenarios share it, so that they find the same things.

use super::{Input, InputRefusal, Member, Space, Stage};
use crate::api::Simulation;
use crate::base::events::{Event, Refusal};
use crate::base::scene::Scene;
use crate::tools::invariants::{Invariants, ReplayCheck, Violation};

/// The most that a flow spawns. A larger cast is a crowd, whose growth is not judged.
pub(crate) const MAX_MEMBERS: usize = 12;

#[derive(Clone, Debug)]
pub(crate) struct InvariantChecker {
    pub invariants: Invariants,
    /// As they were at the latest snapshot.
    at_snapshot: Option<Invariants>,
    replay: ReplayCheck,
    /// Since the last check. With none, time has passed.
    input: Option<Input>,
    /// What the input showed about the gate, for the next check to report.
    gate_violation: Option<String>,
    is_crowd: bool,
}

impl InvariantChecker {
    pub fn new(invariants: Invariants) -> Self {
        Self {
            invariants,
            at_snapshot: None,
            replay: ReplayCheck::default(),
            input: None,
            gate_violation: None,
            is_crowd: false,
        }
    }

    /// As [`Stage::perform`]. A check must follow.
    pub fn perform(
        &mut self,
        stage: &mut Stage,
        cast: &[Member],
        input: &Input,
    ) -> Result<(), InputRefusal> {
        let asked = ask_gate(stage, input);
        let done = stage.perform(cast, input);
        self.gate_violation = asked.and_then(|asked| check_gate(&stage.sim, asked, &done));
        self.is_crowd |= matches!(*input, Input::Spawn(who) if who >= MAX_MEMBERS);
        self.input = Some(input.clone());
        match (input, &self.at_snapshot) {
            (Input::Snapshot, _) => self.at_snapshot = Some(self.invariants.clone()),
            (Input::Restore, Some(at_snapshot)) => self.invariants = at_snapshot.clone(),
            _ => {}
        }
        done
    }

    /// After each input and each step, with the events since the last call.
    pub fn check(&mut self, sim: &Simulation<Space>, events: &[Event]) -> Result<(), Violation> {
        let view = sim.view();
        if let Some(gate_violation) = self.gate_violation.take() {
            return Err(Violation::new("gate", view.now(), gate_violation));
        }
        // First, since checking a fight that has run away takes long.
        if !self.is_crowd {
            self.invariants.check_growth(&view, 0)?;
        }
        self.invariants.check(&view, events)?;
        match self.input.take() {
            Some(Input::Snapshot) => {
                self.replay.snapshot(&view);
                check_save(sim).map_err(|message| Violation::new("saves", view.now(), message))
            }
            Some(Input::Restore) => self.replay.restored(&view),
            Some(Input::Step(_)) | None => self.replay.after(&view.now(), &view),
            Some(input) => self.replay.after(&input, &view),
        }
    }
}

/// A save must load into an empty world as the same fight.
fn check_save(sim: &Simulation<Space>) -> Result<(), String> {
    let mut copy = Simulation::new(sim.content().clone(), sim.scene.clone());
    for entity in sim.view().entities() {
        copy.scene.remove_body(&mut copy.world, entity);
    }
    copy.load(&sim.save())
        .map_err(|error| format!("a save does not load: {error}"))?;
    let difference = sim.view().first_difference(&copy.view());
    difference.map_or(Ok(()), |difference| {
        Err(format!("a save loads as another fight: {difference}"))
    })
}

/// What the gate says of an activation beforehand.
struct GateAnswer {
    name: String,
    answer: Result<(), Refusal>,
    checksum: u64,
}

fn ask_gate(stage: &Stage, input: &Input) -> Option<GateAnswer> {
    let &Input::Activate {
        who,
        ability,
        target,
    } = input
    else {
        return None;
    };
    let view = stage.sim.view();
    let actor = stage.entity(who)?;
    let answer = match target.and_then(|target| stage.entity(target)) {
        Some(target) => view.can_activate_on(actor, ability, target),
        None => view.can_activate(actor, ability),
    };
    Some(GateAnswer {
        name: stage.sim.content().name(ability).into(),
        answer,
        checksum: view.checksum(),
    })
}

/// Asking must agree with activating, and a refusal must change nothing.
fn check_gate(
    sim: &Simulation<Space>,
    asked: GateAnswer,
    done: &Result<(), InputRefusal>,
) -> Option<String> {
    let GateAnswer {
        name,
        answer,
        checksum,
    } = asked;
    let done = match done {
        Err(InputRefusal::Gate(refusal)) => Err(*refusal),
        _ => Ok(()),
    };
    let [said, did] = [answer, done]
        .map(|result| result.map_or_else(|why| sim.content().explain(why), |()| "yes".into()));
    if done != answer {
        return Some(format!(
            "asking about `{name}` gave \"{said}\", and activating it \"{did}\""
        ));
    }
    (done.is_err() && sim.checksum() != checksum)
        .then(|| format!("`{name}` was refused ({did}), and yet the fight changed"))
}
