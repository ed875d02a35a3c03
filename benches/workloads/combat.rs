//! `armored_hit`, `full_hit`, `preview`, `stacking_slow` and `cast`: what one actor does to another
//! in a real game, where everybody wears armor.

use hecs_gas::hecs::Entity;
use hecs_gas::{Attributes, Combat, EventKind, Hit, Pose, Simulation};

use super::hits::{HITS_A_FRAME, weighted};
use super::{Workload, content, scattered};

/// Every workload here makes this many operations for each actor.
pub const ROUNDS: usize = 10;
/// Steps in a round of slows or casts. A tenth of the actors have their turn in each.
pub const ROUND_STEPS: usize = 10;
pub const SEED: u64 = 7;
/// Before armor and critical hits.
pub const DAMAGE: f64 = 16.0;
pub const SLOW_STACKS: usize = 3;

/// Who attacks an actor. It is far away in memory, as a real opponent would be.
pub fn opponent(actor: usize, actors: usize) -> usize {
    (actor + actors / 2 + 1) % actors
}

/// The actors who have their turn in a step.
pub fn cohort(step: usize, actors: usize) -> impl Iterator<Item = usize> {
    (step % ROUND_STEPS..actors).step_by(ROUND_STEPS)
}

/// The actors who are slowed in a step: each in three steps running, from its turn on.
pub fn slowed(step: usize, actors: usize) -> impl Iterator<Item = usize> {
    (0..SLOW_STACKS)
        .filter_map(move |stack| step.checked_sub(stack))
        .filter(|&turn| turn < ROUNDS * ROUND_STEPS)
        .flat_map(move |turn| cohort(turn, actors))
}

/// Actors of one kind, in no scene.
struct Crowd {
    sim: Simulation,
    units: Vec<Entity>,
}

impl Crowd {
    fn new(kind: &str, actors: usize) -> Self {
        let combat = Combat::builder(content(include_str!("content/combat.ron")));
        let mut sim = Simulation::new(combat.seed(SEED).build(), ());
        let units = (0..actors)
            .map(|_| sim.spawn(kind, Pose::default()).unwrap())
            .collect();
        sim.combat.clear_events();
        Self { sim, units }
    }

    fn opponent(&self, actor: usize) -> Entity {
        self.units[opponent(actor, self.units.len())]
    }

    /// Drains the events, and counts those that match.
    fn drain(&mut self, matches: impl Fn(&EventKind) -> bool) -> i64 {
        let events = self.sim.combat.drain_events();
        events.filter(|event| matches(&event.kind)).count() as i64
    }

    /// As a game reads it: from the component.
    fn read(&self, unit: Entity, attribute: &str) -> f64 {
        let attribute = self.sim.content().attribute(attribute).unwrap();
        let attributes = self.sim.world.get::<&Attributes>(unit).unwrap();
        attributes.get(attribute)
    }

    fn weighted(&self, attribute: &str) -> i64 {
        weighted(self.units.iter().map(|&unit| self.read(unit, attribute)))
    }
}

fn is_hit(kind: &EventKind) -> bool {
    matches!(kind, EventKind::Hit(_))
}

/// Hits by another actor, in scattered order.
pub struct ArmoredHits {
    crowd: Crowd,
    victims: Vec<usize>,
    /// Events for each hit: the damage, and with lifesteal the healing.
    reports_a_hit: i64,
    reports: i64,
}

impl ArmoredHits {
    /// `armored_hit`: through the victim's armor.
    pub fn armored(actors: usize) -> Self {
        Self::new("armored", actors, 1)
    }

    /// `full_hit`: also through the attacker's chance of a critical hit, and with lifesteal.
    pub fn full(actors: usize) -> Self {
        Self::new("veteran", actors, 2)
    }

    fn new(kind: &str, actors: usize, reports_a_hit: i64) -> Self {
        Self {
            crowd: Crowd::new(kind, actors),
            victims: scattered(actors * ROUNDS, actors),
            reports_a_hit,
            reports: 0,
        }
    }
}

impl Workload for ArmoredHits {
    fn run(&mut self) {
        for frame in self.victims.chunks(HITS_A_FRAME) {
            let units = &self.crowd.units;
            let mut edit = self.crowd.sim.edit();
            for &victim in frame {
                let hit = Hit::damage(DAMAGE).attacker(units[opponent(victim, units.len())]);
                edit.hit(units[victim], &hit).unwrap();
            }
            drop(edit);
            self.reports += self.crowd.drain(is_hit);
        }
    }

    /// Who has what health.
    fn outcome(&mut self) -> Vec<i64> {
        assert_eq!(self.reports, self.victims.len() as i64 * self.reports_a_hit);
        vec![self.crowd.weighted("health")]
    }
}

/// `preview`: what a `full_hit` would do, as a tooltip asks it.
pub struct Previews {
    crowd: Crowd,
    victims: Vec<usize>,
    mean_damage: f64,
}

impl Previews {
    pub fn new(actors: usize) -> Self {
        Self {
            crowd: Crowd::new("veteran", actors),
            victims: scattered(actors, actors),
            mean_damage: 0.0,
        }
    }
}

impl Workload for Previews {
    fn run(&mut self) {
        for &victim in &self.victims {
            let hit = Hit::damage(DAMAGE).attacker(self.crowd.opponent(victim));
            let view = self.crowd.sim.view();
            let preview = view.preview_hit(self.crowd.units[victim], &hit).unwrap();
            self.mean_damage += preview.dealt().mean();
        }
    }

    /// The sum of the mean damage.
    fn outcome(&mut self) -> Vec<i64> {
        // Armor leaves 10, and one hit in four is doubled.
        assert_eq!(self.mean_damage, 12.5 * self.victims.len() as f64);
        vec![self.mean_damage as i64]
    }
}

/// `stacking_slow`: three stacks of a slow that follows an attribute of its source, and its expiry.
pub struct Slows {
    crowd: Crowd,
    /// The first actor's speed, summed over the steps.
    distance: i64,
    expiries: i64,
}

impl Slows {
    pub fn new(actors: usize) -> Self {
        Self {
            crowd: Crowd::new("armored", actors),
            distance: 0,
            expiries: 0,
        }
    }
}

impl Workload for Slows {
    fn run(&mut self) {
        let crowd = &mut self.crowd;
        let slow = crowd.sim.content().effect("slow").unwrap();
        let actors = crowd.units.len();
        // In the extra round, the last slows expire.
        for step in 0..(ROUNDS + 1) * ROUND_STEPS {
            let mut edit = crowd.sim.edit();
            for victim in slowed(step, actors) {
                let source = crowd.units[opponent(victim, actors)];
                edit.apply_from(crowd.units[victim], slow, source).unwrap();
            }
            drop(edit);
            crowd.sim.step();
            self.expiries += crowd.drain(|kind| matches!(kind, EventKind::EffectRemoved { .. }));
            self.distance += crowd.read(crowd.units[0], "speed") as i64;
        }
    }

    /// How many slows expired, how far the first actor got, and who has what speed at the end.
    fn outcome(&mut self) -> Vec<i64> {
        assert_eq!(self.expiries as usize, self.crowd.units.len() * ROUNDS);
        // A round has a step with one stack, one with two, five with three and three with none.
        let round = 56 + 48 + 5 * 40 + 3 * 64;
        assert_eq!(self.distance as usize, ROUNDS * round + ROUND_STEPS * 64);
        vec![self.expiries, self.distance, self.crowd.weighted("speed")]
    }
}

/// `cast`: an ability with a cost and a cooldown, which deals an armored hit.
pub struct Casts {
    crowd: Crowd,
    hits: i64,
}

impl Casts {
    pub fn new(actors: usize) -> Self {
        Self {
            crowd: Crowd::new("caster", actors),
            hits: 0,
        }
    }
}

impl Workload for Casts {
    fn run(&mut self) {
        let crowd = &mut self.crowd;
        let bolt = crowd.sim.content().ability("bolt").unwrap();
        let actors = crowd.units.len();
        for step in 0..ROUNDS * ROUND_STEPS {
            let mut edit = crowd.sim.edit();
            for caster in cohort(step, actors) {
                let victim = crowd.units[opponent(caster, actors)];
                edit.activate_on(crowd.units[caster], bolt, victim).unwrap();
            }
            drop(edit);
            crowd.sim.step();
            self.hits += crowd.drain(is_hit);
        }
    }

    /// How many hits landed, and who has what health and mana.
    fn outcome(&mut self) -> Vec<i64> {
        let crowd = &self.crowd;
        assert_eq!(self.hits as usize, crowd.units.len() * ROUNDS);
        let spent = 10.0 * ROUNDS as f64;
        assert_eq!(crowd.read(crowd.units[0], "mana"), 1_000.0 - spent);
        assert_eq!(crowd.read(crowd.opponent(0), "health"), 20_000.0 - spent);
        vec![self.hits, crowd.weighted("health"), crowd.weighted("mana")]
    }
}
