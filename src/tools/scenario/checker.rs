//! Gives inputs with invariants watching. Flows and scenarios share it, so that they find the same things.

use super::{Input, Member, Space, Stage, TurnedDown};
use crate::api::Simulation;
use crate::base::events::{Event, Refusal};
use crate::base::scene::Scene;
use crate::tools::invariants::{Invariants, Repeats, Violation};

/// The most that a flow spawns. A larger cast is a crowd, whose growth is not judged.
pub(crate) const MOST_MEMBERS: usize = 12;

#[derive(Clone, Debug)]
pub(crate) struct Referee {
    pub invariants: Invariants,
    /// As they were at the latest snapshot.
    kept: Option<Invariants>,
    repeats: Repeats,
    /// Since the last check. With none, time has passed.
    input: Option<Input>,
    /// What the input showed about the gate, for the next check to report.
    doubt: Option<String>,
    is_crowd: bool,
}

impl Referee {
    pub fn new(invariants: Invariants) -> Self {
        Self {
            invariants,
            kept: None,
            repeats: Repeats::default(),
            input: None,
            doubt: None,
            is_crowd: false,
        }
    }

    /// As [`Stage::perform`]. A check must follow.
    pub fn perform(
        &mut self,
        stage: &mut Stage,
        cast: &[Member],
        input: &Input,
    ) -> Result<(), TurnedDown> {
        let asked = ask_gate(stage, input);
        let done = stage.perform(cast, input);
        self.doubt = asked.and_then(|asked| doubt_gate(&stage.sim, asked, &done));
        self.is_crowd |= matches!(*input, Input::Spawn(who) if who >= MOST_MEMBERS);
        self.input = Some(input.clone());
        match (input, &self.kept) {
            (Input::Snapshot, _) => self.kept = Some(self.invariants.clone()),
            (Input::Restore, Some(kept)) => self.invariants = kept.clone(),
            _ => {}
        }
        done
    }

    /// After each input and each step, with the events since the last call.
    pub fn check(&mut self, sim: &Simulation<Space>, events: &[Event]) -> Result<(), Violation> {
        let view = sim.view();
        if let Some(doubt) = self.doubt.take() {
            return Err(Violation::new("gate", view.now(), doubt));
        }
        // First, since checking a fight that has run away takes long.
        if !self.is_crowd {
            self.invariants.check_growth(&view, 0)?;
        }
        self.invariants.check(&view, events)?;
        match self.input.take() {
            Some(Input::Snapshot) => {
                self.repeats.snapshot(&view);
                check_save(sim).map_err(|message| Violation::new("saves", view.now(), message))
            }
            Some(Input::Restore) => self.repeats.restored(&view),
            Some(Input::Step(_)) | None => self.repeats.after(&view.now(), &view),
            Some(input) => self.repeats.after(&input, &view),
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
struct Asked {
    name: String,
    answer: Result<(), Refusal>,
    checksum: u64,
}

fn ask_gate(stage: &Stage, input: &Input) -> Option<Asked> {
    let &Input::Activate {
        who,
        ability,
        target,
    } = input
    else {
        return None;
    };
    let (view, actor) = (stage.sim.view(), stage.entity(who)?);
    let answer = match target.and_then(|target| stage.entity(target)) {
        Some(target) => view.can_activate_on(actor, ability, target),
        None => view.can_activate(actor, ability),
    };
    Some(Asked {
        name: stage.sim.content().name(ability).into(),
        answer,
        checksum: view.checksum(),
    })
}

/// Asking must agree with activating, and a refusal must change nothing.
fn doubt_gate(
    sim: &Simulation<Space>,
    asked: Asked,
    done: &Result<(), TurnedDown>,
) -> Option<String> {
    let Asked {
        name,
        answer,
        checksum,
    } = asked;
    let done = match done {
        Err(TurnedDown::Gate(refusal)) => Err(*refusal),
        _ => Ok(()),
    };
    let [said, did] = [answer, done]
        .map(|it| it.map_or_else(|why| sim.content().explain(why), |()| "yes".into()));
    if done != answer {
        return Some(format!(
            "asking about `{name}` gave \"{said}\", and activating it \"{did}\""
        ));
    }
    (done.is_err() && sim.checksum() != checksum)
        .then(|| format!("`{name}` was refused ({did}), and yet the fight changed"))
}
