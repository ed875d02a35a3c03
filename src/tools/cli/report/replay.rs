//! Records one case of a scenario as it is played.

use serde_json::{Value, json};

use crate::Time;
use crate::tools::report::figure::Ground;
use crate::tools::report::millis;
use crate::tools::report::recording::{Problem, Recording};
use crate::tools::scenario::{Outcome, Playback, Scenario};

pub struct Replay {
    scenario: Scenario,
    step: Time,
    ground: Ground,
    recording: Recording,
}

impl Replay {
    /// Call it before the first step. It turns debug shapes on, which changes no result.
    pub fn new(scenario: &Scenario, playback: &mut Playback) -> Self {
        playback.simulation_mut().combat.set_debug(true);
        let simulation = playback.simulation();
        let mut recording = Recording::new(scenario.content().clone(), Time::ZERO);
        let level = simulation.scene.level();
        if let Some(level) = level {
            recording.set_level(level);
        }
        let flat = simulation.scene.arena().map(Ground::of_arena);
        let ground = flat.or(level.map(Ground::of_level));
        Self {
            scenario: scenario.clone(),
            step: simulation.combat.step_length(),
            ground: ground.unwrap_or_default(),
            recording,
        }
    }

    /// Call it after each step.
    pub fn record(&mut self, playback: &Playback) {
        let simulation = playback.simulation();
        let view = simulation.view();
        let narrator = playback.narrator();
        let restore = playback
            .inputs()
            .iter()
            .find(|input| input.text.starts_with("Restore") && input.refusal.is_none());

        // What happened before a restore belongs to the old clock, and the rest to the new one.
        let mut events = playback.events().iter().zip(playback.records());
        let before_restore = restore.map_or(usize::MAX, |input| input.events_before);
        for (event, record) in events.by_ref().take(before_restore) {
            self.recording.observe(event, record, &view, narrator);
        }
        self.recording
            .keep_shapes(simulation.combat.debug_shapes(), view.scene().up());
        if let Some(restore) = restore {
            self.recording.rewind(restore.time, view.now());
        }
        for (event, record) in events {
            self.recording.observe(event, record, &view, narrator);
        }
        self.recording.sample(&view, narrator);
    }

    /// This case's data for the replay page.
    pub fn finish(mut self, outcome: &Outcome) -> Value {
        for failure in outcome.failures() {
            self.recording.add_problem(Problem {
                time: millis(failure.place().time),
                event: failure.place().event,
                subject: failure.subject().to_owned(),
                message: failure.to_string(),
            });
        }
        let scenario = &self.scenario;
        let mut data =
            self.recording
                .into_json(scenario.name(), self.step, self.ground, Vec::new());
        data["case"] = scenario.case_name().into();
        // JavaScript's numbers do not hold every seed.
        data["seed"] = scenario.seed().to_string().into();
        data["winner"] = outcome.winner().into();
        data["is_draw"] = (scenario.teams().len() > 1 && outcome.winner().is_none()).into();
        data
    }
}

/// The data of a page that shows each of these cases.
pub fn page_of_cases(cases: Vec<Value>) -> Value {
    match <[Value; 1]>::try_from(cases) {
        Ok([only]) => only,
        Err(cases) => json!({ "cases": cases }),
    }
}
