//! `effects_steady` and `effects_churn`: four timed modifiers and a periodic loss of health each.

use hecs_gas::hecs::Entity;
use hecs_gas::{Attributes, EffectId, EventKind, Pose, Simulation};

use super::{STAGGER, STEPS, Workload, content};

pub const CONTENT: &str = include_str!("content/effects.ron");

pub struct Effects {
    pub sim: Simulation,
    expired: Vec<(Entity, EffectId)>,
    reapplied: i64,
}

impl Effects {
    /// With `churns`, the modifiers last 1, 2, 3 and 4 s and are applied again as they expire.
    pub fn new(actors: usize, churns: bool) -> Self {
        let content = content(CONTENT);
        let kind = if churns { "churn" } else { "steady" };
        let names = (0..4)
            .map(|index| format!("{kind}.{index}"))
            .chain(["bleed".into()]);
        let effects: Vec<EffectId> = names.map(|name| content.effect(&name).unwrap()).collect();
        let mut sim = Simulation::new(content, ());
        let units: Vec<Entity> = (0..actors)
            .map(|_| sim.spawn("unit", Pose::default()).unwrap())
            .collect();
        let mut workload = Self {
            sim,
            expired: Vec::new(),
            reapplied: 0,
        };
        for phase in 0..STAGGER {
            for &unit in units.iter().skip(phase).step_by(STAGGER) {
                let mut edit = workload.sim.edit();
                effects
                    .iter()
                    .for_each(|&effect| _ = edit.apply(unit, effect).unwrap());
            }
            workload.step();
        }
        workload
    }

    pub fn step(&mut self) {
        self.sim.step();
        for event in self.sim.combat.drain_events() {
            if let (EventKind::EffectRemoved { effect, .. }, Some(actor)) =
                (&event.kind, event.actor)
            {
                self.expired.push((actor, *effect));
            }
        }
        if !self.expired.is_empty() {
            self.reapplied += self.expired.len() as i64;
            let mut edit = self.sim.edit();
            self.expired
                .drain(..)
                .for_each(|(actor, effect)| _ = edit.apply(actor, effect).unwrap());
        }
    }
}

impl Workload for Effects {
    fn run(&mut self) {
        (0..STEPS).for_each(|_| self.step());
    }

    /// The sums of health, power and speed, and how many modifiers were applied again.
    fn outcome(&mut self) -> Vec<i64> {
        let ids =
            ["health", "power", "speed"].map(|name| self.sim.content().attribute(name).unwrap());
        let mut sum = |id| {
            self.sim
                .world
                .query_mut::<&Attributes>()
                .into_iter()
                .map(|it| it.get(id) as i64)
                .sum()
        };
        ids.into_iter()
            .map(&mut sum)
            .chain([self.reapplied])
            .collect()
    }
}
