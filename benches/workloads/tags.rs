//! `tag_query`: any of 3 parent tags against 8 owned leaves, among 328 tags.

use std::hint::black_box;

use hecs_gas::{Pose, Simulation, TagSet, Tags};

use super::{Workload, content, scattered};

/// 8 roots of 5 parents of 7 leaves.
pub const PARENTS: usize = 40;
pub const LEAVES_A_PARENT: usize = 7;
pub const OWNERS: usize = 256;
pub const QUERIES: usize = 4_000;

/// Each owner's leaves, and each query's parents, by number.
pub fn cases() -> (Vec<[usize; 8]>, Vec<[usize; 3]>) {
    let owned = scattered(OWNERS * 8, PARENTS * LEAVES_A_PARENT)
        .as_chunks()
        .0
        .to_vec();
    (
        owned,
        scattered(QUERIES * 3, PARENTS).as_chunks().0.to_vec(),
    )
}

pub struct TagQueries {
    owners: Vec<Tags>,
    queries: Vec<TagSet>,
    matches: i64,
}

impl Default for TagQueries {
    fn default() -> Self {
        let parent = |number: usize| format!("R{}.P{number}", number / 5);
        let leaf = |number: usize| format!("{}.L{number}", parent(number / LEAVES_A_PARENT));
        let leaves: Vec<String> = (0..PARENTS * LEAVES_A_PARENT).map(leaf).collect();
        let content = content(&format!(r#"(tags: {leaves:?}, actors: {{ "unit": () }})"#));
        let mut sim = Simulation::new(content.clone(), ());
        let (owned, asked) = cases();
        let owners = owned.iter().map(|owned| {
            let unit = sim.spawn("unit", Pose::default()).unwrap();
            owned.iter().for_each(|&leaf| {
                sim.edit()
                    .add_tag(unit, content.tag(&leaves[leaf]).unwrap())
                    .unwrap()
            });
            Tags::clone(&sim.world.get::<&Tags>(unit).unwrap())
        });
        let queries = asked.iter().map(|query| {
            query
                .iter()
                .map(|&number| content.tag(&parent(number)).unwrap())
                .collect()
        });
        Self {
            owners: owners.collect(),
            queries: queries.collect(),
            matches: 0,
        }
    }
}

impl Workload for TagQueries {
    fn run(&mut self) {
        for query in &self.queries {
            self.matches += self
                .owners
                .iter()
                .filter(|&tags| black_box(tags).intersects(black_box(query)))
                .count() as i64;
        }
    }

    fn outcome(&mut self) -> Vec<i64> {
        vec![self.matches]
    }
}
