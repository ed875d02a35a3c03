//! Runs one workload at a size that suits callgrind, and prints how many operations it made and
//! its outcome. With no argument it lists the workloads. `benches/instructions.sh` drives it.

#[path = "../../workloads/mod.rs"]
mod workloads;

use std::process::ExitCode;

use workloads::battle::{BATTLE_STEPS, Battle};
use workloads::combat::{ArmoredHits, Casts, Previews, ROUNDS, Slows};
use workloads::crowd::{DenseCrowd, WALKER_STEPS};
use workloads::effects::Effects;
use workloads::five_a_side::{ACTOR_STEPS, FiveASide};
use workloads::hits::{HITS, Hits};
use workloads::rollback::{Checksums, ROLLBACK_ACTORS, ROLLBACKS, Rollback};
use workloads::tags::{OWNERS, QUERIES, TagQueries};
use workloads::trees::Trees;
use workloads::{STEPS, Workload};

/// Instructions, unlike times, hardly depend on how many actors there are.
const ACTORS: usize = 1_000;

/// A workload's name, the operations in one run of it, and its constructor.
type Case = (&'static str, usize, fn() -> Box<dyn Workload>);

#[rustfmt::skip]
const CASES: &[Case] = &[
    ("armored_hit", ACTORS * ROUNDS, || Box::new(ArmoredHits::armored(ACTORS))),
    ("full_hit", ACTORS * ROUNDS, || Box::new(ArmoredHits::full(ACTORS))),
    ("preview", ACTORS, || Box::new(Previews::new(ACTORS))),
    ("stacking_slow", ACTORS * ROUNDS, || Box::new(Slows::new(ACTORS))),
    ("cast", ACTORS * ROUNDS, || Box::new(Casts::new(ACTORS))),
    ("battle", ACTORS * BATTLE_STEPS, || Box::new(Battle::new(ACTORS))),
    ("five_a_side", ACTOR_STEPS, || Box::new(FiveASide::default())),
    ("dense_crowd", WALKER_STEPS, || Box::new(DenseCrowd::default())),
    ("rollback", ROLLBACKS, || Box::new(Rollback::default())),
    ("checksum", ROLLBACKS, || Box::new(Checksums::default())),
    ("rollback_step", BATTLE_STEPS, || Box::new(Battle::new(ROLLBACK_ACTORS))),
    ("effects_steady", ACTORS * STEPS, || Box::new(Effects::new(ACTORS, false))),
    ("effects_churn", ACTORS * STEPS, || Box::new(Effects::new(ACTORS, true))),
    ("instant_hits", HITS, || Box::new(Hits::default())),
    ("tag_query", OWNERS * QUERIES, || Box::new(TagQueries::default())),
    ("trees", ACTORS * STEPS, || Box::new(Trees::new(ACTORS))),
];

/// The script has callgrind count only inside this function, which it finds by name.
#[inline(never)]
fn counted_part(workload: &mut dyn Workload) {
    workload.run();
    // Without this, the call above could become a jump that leaves the function early.
    std::hint::black_box(workload);
}

fn main() -> ExitCode {
    let Some(wanted) = std::env::args().nth(1) else {
        CASES.iter().for_each(|(name, ..)| println!("{name}"));
        return ExitCode::SUCCESS;
    };
    let Some((_, operations, make)) = CASES.iter().find(|(name, ..)| *name == wanted) else {
        eprintln!("error: there is no workload called `{wanted}`");
        return ExitCode::from(2);
    };
    let mut workload = make();
    counted_part(workload.as_mut());
    println!("{operations} {:?}", workload.outcome());
    ExitCode::SUCCESS
}
