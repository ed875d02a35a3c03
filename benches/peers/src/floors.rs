//! Loops written for the one case, with no events, tags or stacking.

use std::hint::black_box;

use hecs_gas::hecs::{Entity, World};

use crate::workloads::hits::{HITS, weighted};
use crate::workloads::tags::{LEAVES_A_PARENT, cases};
use crate::workloads::trees::is_senior;
use crate::workloads::{ACTORS, STAGGER, STEPS, Workload, scattered};

/// A timing wheel with a slot for each step. An entry is a unit, and a modifier's number or 4 for the bleed.
pub struct Effects {
    units: Vec<[f64; 3]>,
    wheel: Vec<Vec<(u32, u8)>>,
    step: usize,
    reapplied: i64,
}

const WHEEL: usize = 512;
const EVERY: [usize; 5] = [60, 120, 180, 240, 30];

impl Effects {
    pub fn new(churns: bool) -> Self {
        let mut wheel = vec![Vec::new(); WHEEL];
        for unit in 0..ACTORS {
            for timer in if churns { 0..5 } else { 4..5 } {
                wheel[(unit % STAGGER + EVERY[timer]) % WHEEL].push((unit as u32, timer as u8));
            }
        }
        let mut effects = Self {
            units: vec![[1000.0, 220.0, 96.0]; ACTORS],
            wheel,
            step: 0,
            reapplied: 0,
        };
        (0..STAGGER).for_each(|_| effects.step());
        effects
    }

    fn step(&mut self) {
        self.step += 1;
        let mut due = std::mem::take(&mut self.wheel[self.step % WHEEL]);
        for (unit, timer) in due.drain(..) {
            let stats = &mut self.units[unit as usize];
            match timer {
                0 | 1 => stats[1] = (black_box(100.0) + 10.0) * 2.0,
                2 | 3 => stats[2] = (black_box(60.0) + 4.0) * 1.5,
                _ => stats[0] -= 1.0,
            }
            self.reapplied += i64::from(timer < 4);
            self.wheel[(self.step + EVERY[usize::from(timer)]) % WHEEL].push((unit, timer));
        }
        self.wheel[self.step % WHEEL] = due;
    }
}

impl Workload for Effects {
    fn run(&mut self) {
        (0..STEPS).for_each(|_| self.step());
    }

    fn outcome(&mut self) -> Vec<i64> {
        (0..3)
            .map(|stat| self.units.iter().map(|unit| unit[stat] as i64).sum())
            .chain([self.reapplied])
            .collect()
    }
}

/// One hecs view, and a subtraction.
pub struct Hits {
    world: World,
    units: Vec<Entity>,
    order: Vec<usize>,
}

impl Default for Hits {
    fn default() -> Self {
        let mut world = World::new();
        let units = (0..ACTORS).map(|_| world.spawn((1000.0_f64,))).collect();
        Self {
            world,
            units,
            order: scattered(HITS, ACTORS),
        }
    }
}

impl Workload for Hits {
    fn run(&mut self) {
        let mut healths = self.world.view_mut::<&mut f64>();
        self.order
            .iter()
            .for_each(|&victim| *healths.get_mut(self.units[victim]).unwrap() -= 1.0);
    }

    fn outcome(&mut self) -> Vec<i64> {
        vec![weighted(
            self.units
                .iter()
                .map(|&unit| *self.world.get::<&f64>(unit).unwrap()),
        )]
    }
}

/// A bit for each of the 328 tags, and a query that is a mask.
pub struct TagQueries {
    owners: Vec<Bits>,
    queries: Vec<Bits>,
    matches: i64,
}

type Bits = [u64; 6];

fn parent_bits(parents: impl Iterator<Item = usize>) -> Bits {
    let mut bits = Bits::default();
    parents
        .map(|parent| parent * (LEAVES_A_PARENT + 1))
        .for_each(|bit| bits[bit / 64] |= 1 << (bit % 64));
    bits
}

impl Default for TagQueries {
    fn default() -> Self {
        let (owned, asked) = cases();
        let owners = owned
            .iter()
            .map(|leaves| parent_bits(leaves.iter().map(|leaf| leaf / LEAVES_A_PARENT)));
        Self {
            owners: owners.collect(),
            queries: asked
                .iter()
                .map(|it| parent_bits(it.iter().copied()))
                .collect(),
            matches: 0,
        }
    }
}

impl Workload for TagQueries {
    fn run(&mut self) {
        let meet =
            |a: &Bits, b: &Bits| a.iter().zip(b).fold(0, |shared, (a, b)| shared | a & b) != 0;
        for query in &self.queries {
            self.matches += self
                .owners
                .iter()
                .filter(|&bits| meet(black_box(bits), black_box(query)))
                .count() as i64;
        }
    }

    fn outcome(&mut self) -> Vec<i64> {
        vec![self.matches]
    }
}

/// Each agent is polled every step, and goes round its list of waits.
pub struct Trees {
    /// The steps left, and the actions begun.
    agents: Vec<(u32, u32)>,
}

impl Default for Trees {
    fn default() -> Self {
        let first = |number| if is_senior(number) { 45 } else { 21 };
        let mut trees = Self {
            agents: (0..ACTORS)
                .map(|number| (first(number) + (number % STAGGER) as u32, 1))
                .collect(),
        };
        (0..STAGGER).for_each(|_| trees.step());
        trees
    }
}

impl Trees {
    fn step(&mut self) {
        for (number, (left, begun)) in self.agents.iter_mut().enumerate() {
            *left -= 1;
            if *left == 0 {
                *left = if is_senior(number) {
                    45
                } else {
                    [21, 60, 30][*begun as usize % 3]
                };
                *begun += 1;
            }
        }
    }
}

impl Workload for Trees {
    fn run(&mut self) {
        (0..STEPS).for_each(|_| self.step());
    }

    fn outcome(&mut self) -> Vec<i64> {
        vec![self.agents.iter().map(|agent| i64::from(agent.1)).sum()]
    }
}
