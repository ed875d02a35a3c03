//! `armored_hit`, `full_hit`, `stacking_slow` and `cast` on bevy_gauge.
//!
//! It is given its fastest way: attributes are read by id and written with `set_base`, expressions
//! are compiled once, and what armor lets through is a derived attribute, so that no hit works it
//! out. It has no crits, timers, tags or cooldowns, so those are plain Rust, and it sends no events.

use std::collections::VecDeque;

use bevy::ecs::system::SystemState;
use bevy::prelude::*;
use bevy_gauge::attribute_id::{AttributeId, Interner};
use bevy_gauge::prelude::*;
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

use crate::workloads::combat::{DAMAGE, ROUND_STEPS, ROUNDS, SEED, cohort, opponent, slowed};
use crate::workloads::hits::weighted;
use crate::workloads::{ACTORS, Workload, scattered};

/// That of a fight's own generator, so that both sides roll the same critical hits.
const STREAM: u64 = 0x6865_6373_2d67_6173;
/// The slow's duration and the bolt's cooldown: 0.1 s.
const TIMER_STEPS: usize = 6;
const MANA_COST: f32 = 10.0;

type Access<'w, 's> = AttributesMut<'w, 's>;

/// The attributes that are read while timing.
#[derive(Clone, Copy)]
struct Ids {
    health: AttributeId,
    max_health: AttributeId,
    mana: AttributeId,
    attack: AttributeId,
    damage_taken: AttributeId,
    crit_chance: AttributeId,
    lifesteal: AttributeId,
    speed: AttributeId,
}

/// The actors of `content/combat.ron`.
struct Crowd {
    app: App,
    access: SystemState<Access<'static, 'static>>,
    units: Vec<Entity>,
    ids: Ids,
}

impl Default for Crowd {
    fn default() -> Self {
        let mut app = App::new();
        app.add_plugins(AttributesPlugin);
        let world = app.world_mut();
        let units: Vec<Entity> = (0..ACTORS)
            .map(|_| world.spawn(Attributes::new()).id())
            .collect();
        let mut access = SystemState::<Access>::new(world);
        let mut attributes = access.get_mut(world).unwrap();
        let bases = [
            ("max_health", 20_000.0),
            ("health", 20_000.0),
            ("mana", 1_000.0),
            ("attack", 16.0),
            ("armor", 60.0),
            ("base_speed", 64.0),
            ("speed_percent", 0.0),
            ("crit_chance", 0.25),
            ("lifesteal", 0.25),
            ("chill", 12.5),
        ];
        let formulas = [
            ("damage_taken", "100.0 / (100.0 + armor)"),
            ("speed", "base_speed * (1.0 + speed_percent / 100.0)"),
        ];
        for &unit in &units {
            for (name, base) in bases {
                attributes.flat_attribute(unit, name, base);
            }
            for (name, formula) in formulas {
                attributes.add_expr_modifier(unit, name, formula).unwrap();
            }
        }
        let id = |name| Interner::global().get(name).unwrap();
        let ids = Ids {
            health: id("health"),
            max_health: id("max_health"),
            mana: id("mana"),
            attack: id("attack"),
            damage_taken: id("damage_taken"),
            crit_chance: id("crit_chance"),
            lifesteal: id("lifesteal"),
            speed: id("speed"),
        };
        Self {
            app,
            access,
            units,
            ids,
        }
    }
}

impl Crowd {
    fn weighted(&self, id: AttributeId) -> i64 {
        let read = |&unit| self.app.world().get::<Attributes>(unit).unwrap().get(id);
        weighted(self.units.iter().map(read).map(f64::from))
    }
}

/// Returns what was dealt.
fn deal_damage(attributes: &mut Access, ids: Ids, victim: Entity, amount: f32) -> f32 {
    let values = attributes.get_attributes(victim).unwrap();
    let health = values.get(ids.health);
    let dealt = (amount * values.get(ids.damage_taken)).min(health);
    attributes.set_base(victim, "health", health - dealt);
    dealt
}

pub struct ArmoredHits {
    crowd: Crowd,
    victims: Vec<usize>,
    /// Whether attackers have critical hits and lifesteal.
    is_full: bool,
}

impl ArmoredHits {
    pub fn new(is_full: bool) -> Self {
        Self {
            crowd: Crowd::default(),
            victims: scattered(ACTORS * ROUNDS, ACTORS),
            is_full,
        }
    }
}

impl Workload for ArmoredHits {
    fn run(&mut self) {
        let crowd = &mut self.crowd;
        let ids = crowd.ids;
        let mut attributes = crowd.access.get_mut(crowd.app.world_mut()).unwrap();
        let mut rng = Pcg32::new(SEED, STREAM);
        for &victim in &self.victims {
            let attacker = crowd.units[opponent(victim, ACTORS)];
            let victim = crowd.units[victim];
            if !self.is_full {
                deal_damage(&mut attributes, ids, victim, DAMAGE as f32);
                continue;
            }
            let values = attributes.get_attributes(attacker).unwrap();
            let [crit_chance, lifesteal, health, max_health] =
                [ids.crit_chance, ids.lifesteal, ids.health, ids.max_health]
                    .map(|id| values.get(id));
            let roll = f64::from(rng.next_u32()) / 4_294_967_296.0;
            let scale = if roll < crit_chance.into() { 2.0 } else { 1.0 };
            let dealt = deal_damage(&mut attributes, ids, victim, DAMAGE as f32 * scale);
            let healed = (health + lifesteal * dealt).min(max_health);
            if healed != health {
                attributes.set_base(attacker, "health", healed);
            }
        }
    }

    fn outcome(&mut self) -> Vec<i64> {
        vec![self.crowd.weighted(self.crowd.ids.health)]
    }
}

/// It stands in for the tag too: an actor is slowed while it has stacks.
#[derive(Clone, Copy, Default)]
struct Slow {
    stacks: u32,
    ends: usize,
}

#[derive(Default)]
pub struct Slows {
    crowd: Crowd,
    distance: i64,
    expiries: i64,
}

impl Workload for Slows {
    fn run(&mut self) {
        let crowd = &mut self.crowd;
        let mut attributes = crowd.access.get_mut(crowd.app.world_mut()).unwrap();
        // One modifier and a count of stacks is faster than a modifier for each stack.
        let modifier = Expr::compile("0.0 - chill@slower * slow_stacks", None).unwrap();
        let modifier = Modifier::Expr(modifier);
        let mut slows = vec![Slow::default(); ACTORS];
        let mut deadlines = VecDeque::new();
        for step in 0..(ROUNDS + 1) * ROUND_STEPS {
            for victim in slowed(step, ACTORS) {
                let unit = crowd.units[victim];
                let source = crowd.units[opponent(victim, ACTORS)];
                let slow = &mut slows[victim];
                slow.stacks += 1;
                slow.ends = step + TIMER_STEPS;
                deadlines.push_back((slow.ends, victim));
                if attributes.resolve_source(unit, "slower") != Some(source) {
                    attributes.register_source(unit, "slower", source);
                }
                attributes.set_base(unit, "slow_stacks", slow.stacks as f32);
                if slow.stacks == 1 {
                    attributes.add_modifier(unit, "speed_percent", modifier.clone());
                }
            }
            let now = step + 1;
            while let Some(&(due, victim)) = deadlines.front()
                && due <= now
            {
                deadlines.pop_front();
                if slows[victim].ends == due {
                    slows[victim].stacks = 0;
                    attributes.remove_modifier(crowd.units[victim], "speed_percent", &modifier);
                    self.expiries += 1;
                }
            }
            let first = attributes.get_attributes(crowd.units[0]).unwrap();
            self.distance += first.get(crowd.ids.speed) as i64;
        }
    }

    fn outcome(&mut self) -> Vec<i64> {
        let speeds = self.crowd.weighted(self.crowd.ids.speed);
        vec![self.expiries, self.distance, speeds]
    }
}

#[derive(Default)]
pub struct Casts {
    crowd: Crowd,
    hits: i64,
}

impl Workload for Casts {
    fn run(&mut self) {
        let crowd = &mut self.crowd;
        let ids = crowd.ids;
        let mut attributes = crowd.access.get_mut(crowd.app.world_mut()).unwrap();
        let mut ready_at = vec![0; ACTORS];
        for step in 0..ROUNDS * ROUND_STEPS {
            for caster in cohort(step, ACTORS) {
                let unit = crowd.units[caster];
                let values = attributes.get_attributes(unit).unwrap();
                let [mana, attack] = [ids.mana, ids.attack].map(|id| values.get(id));
                if step < ready_at[caster] || mana < MANA_COST {
                    continue;
                }
                ready_at[caster] = step + TIMER_STEPS;
                attributes.set_base(unit, "mana", mana - MANA_COST);
                let victim = crowd.units[opponent(caster, ACTORS)];
                deal_damage(&mut attributes, ids, victim, attack);
                self.hits += 1;
            }
        }
    }

    fn outcome(&mut self) -> Vec<i64> {
        let Ids { health, mana, .. } = self.crowd.ids;
        let [healths, manas] = [health, mana].map(|id| self.crowd.weighted(id));
        vec![self.hits, healths, manas]
    }
}
