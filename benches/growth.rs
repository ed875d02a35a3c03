//! No cost grows faster than its work: ten times the size may cost at most twenty times as much.
//!
//! `cargo bench --bench growth` prints each case's ratio. Words after `--` choose the cases whose
//! names contain them. To add a case, write its function and give it a row in [`CASES`].

#[path = "growth/ai.rs"]
mod ai;
#[path = "growth/crowds.rs"]
mod crowds;
#[path = "growth/effects.rs"]
mod effects;
#[path = "growth/space.rs"]
mod space;

use std::time::{Duration, Instant};

use hecs_gas::arena::Arena;
use hecs_gas::{Content, EventKind, Simulation};

/// Sets up a fight of a size, runs the work in [`timed`], checks the outcome, and returns the time.
type Case = fn(usize) -> Timing;

/// Each with the smaller of its two sizes.
const CASES: &[(&str, usize, Case)] = &[
    ("spawns among zones", 300, space::spawns_among_zones),
    ("teleports among zones", 300, space::teleports_among_zones),
    ("deaths among zones", 300, space::deaths_among_zones),
    ("dashes among zones", 300, space::dashes_among_zones),
    ("copied effects among zones", 300, space::copies_among_zones),
    ("occupants of one zone", 300, space::occupants_of_one_zone),
    ("zones that find projectiles", 300, space::catching_zones),
    ("searches for corpses", 300, space::corpse_searches),
    ("searches for zones", 300, space::zone_searches),
    ("searches for projectiles", 300, space::projectile_searches),
    (
        "teleports among live distances",
        300,
        space::polled_teleports,
    ),
    (
        "despawns between spawns",
        300,
        space::despawns_between_spawns,
    ),
    ("spawns of one owner", 300, space::spawns_of_one_owner),
    ("capped spawns", 300, space::capped_spawns),
    ("live modifiers on one actor", 100, effects::live_modifiers),
    (
        "the same, of inexact amounts",
        100,
        effects::live_inexact_modifiers,
    ),
    (
        "expiring effects on one actor",
        100,
        effects::expiring_effects,
    ),
    ("the same, that multiply", 100, effects::expiring_factors),
    ("sight in a small packed crowd", 100, ai::mixed_sight),
    ("sight in a large packed crowd", 1_000, ai::mixed_sight),
    ("sight with a limit", 300, ai::limited_sight),
    ("sight of a horde", 300, ai::horde_watching_one),
    ("queries of a horde", 300, ai::horde_querying_for_one),
    ("noises in a crowd", 300, ai::noises),
    ("runners of the spawner", 400, ai::spawner_runners),
    ("walkers leaving one point", 100, crowds::leaving_one_point),
    (
        "walkers spreading from it",
        100,
        crowds::spreading_from_one_point,
    ),
    ("walkers in a packed block", 100, crowds::packed_block),
];

const GROWTH: usize = 10;
const MOST_RATIO: f64 = 20.0;
/// The fastest counts, since whatever else the machine does only adds time.
const RUNS: usize = 5;

struct Timing {
    elapsed: Duration,
    has_fault: bool,
}

/// A fight on open ground, 40 km across.
fn fight(content: &str) -> Simulation<Arena> {
    let content = Content::from_ron(content).unwrap_or_else(|error| panic!("{error}"));
    let arena = Arena::builder().size(40_000.0, 40_000.0).build().unwrap();
    Simulation::new(content, arena)
}

fn timed(sim: &mut Simulation<Arena>, work: impl FnOnce(&mut Simulation<Arena>)) -> Timing {
    sim.combat.clear_events();
    let start = Instant::now();
    work(sim);
    let elapsed = start.elapsed();
    let mut events = sim.combat.events().iter();
    Timing {
        elapsed,
        has_fault: events.any(|event| matches!(event.kind, EventKind::Fault(_))),
    }
}

/// The mean of so many `repeats`, at its fastest. A small size is repeated so that it runs as long
/// as a large one, or it alone would fit between a busy machine's interruptions.
fn fastest(case: Case, size: usize, repeats: usize) -> Timing {
    let mean = |_| {
        let timings: Vec<Timing> = (0..repeats).map(|_| case(size)).collect();
        let total: Duration = timings.iter().map(|timing| timing.elapsed).sum();
        Timing {
            elapsed: total / repeats as u32,
            has_fault: timings.iter().any(|timing| timing.has_fault),
        }
    };
    let runs = (0..RUNS).map(mean);
    runs.min_by_key(|timing| timing.elapsed).unwrap()
}

fn main() {
    let mut words: Vec<String> = std::env::args().skip(1).collect();
    words.retain(|word| !word.starts_with('-'));
    println!(
        "{:34} {:>6} {:>10} {:>10} {:>6}",
        "case", "size", "time", "at 10x", "ratio"
    );
    for &(name, size, case) in CASES {
        if !words.is_empty() && !words.iter().any(|word| name.contains(word)) {
            continue;
        }
        let small = fastest(case, size, GROWTH);
        let large = fastest(case, size * GROWTH, 1);
        let ratio = large.elapsed.div_duration_f64(small.elapsed);
        let verdict = if small.has_fault || large.has_fault {
            "  reached a limit"
        } else if ratio > MOST_RATIO {
            "  grows too fast"
        } else {
            ""
        };
        println!(
            "{name:34} {size:6} {:10.2?} {:10.2?} {ratio:6.1}{verdict}",
            small.elapsed, large.elapsed
        );
    }
}
