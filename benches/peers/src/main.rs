//! Runs hecs-gas, its peers and hand-written floors on the same work, interleaved, and checks that
//! their outcomes are equal.
//!
//! Arguments: `--json`, `--rounds N`, `--ours` to leave the others out, and names of workloads.

mod alchemy;
mod bonsai;
mod floors;
mod gauge;
mod gauge_combat;
#[path = "../../workloads/mod.rs"]
mod workloads;

use cpu_time::ThreadTime;
use workloads::battle::{BATTLE_STEPS, Battle};
use workloads::combat::{ArmoredHits, Casts, Previews, ROUNDS, Slows};
use workloads::effects::Effects;
use workloads::five_a_side::{ACTOR_STEPS, FiveASide};
use workloads::hits::{HITS, Hits};
use workloads::rollback::{Checksums, ROLLBACK_ACTORS, ROLLBACKS, Rollback};
use workloads::tags::{OWNERS, QUERIES, TagQueries};
use workloads::trees::Trees;
use workloads::{ACTORS, STEPS, Workload};

type Make = Box<dyn Fn() -> Box<dyn Workload>>;

struct Row {
    name: &'static str,
    /// What a sample's time is divided by.
    units: usize,
    /// Ours, the peer and the floor.
    sides: [Option<Make>; 3],
    samples: [Vec<f64>; 3],
    outcome: Option<Vec<i64>>,
}

fn side<W: Workload + 'static>(make: impl Fn() -> W + 'static) -> Option<Make> {
    Some(Box::new(move || Box::new(make())))
}

fn row(name: &'static str, units: usize, sides: [Option<Make>; 3]) -> Row {
    Row {
        name,
        units,
        sides,
        samples: Default::default(),
        outcome: None,
    }
}

#[rustfmt::skip]
fn rows() -> Vec<Row> {
    vec![
        row("armored_hit", ACTORS * ROUNDS, [
            side(|| ArmoredHits::armored(ACTORS)), side(|| gauge_combat::ArmoredHits::new(false)), None,
        ]),
        row("full_hit", ACTORS * ROUNDS, [
            side(|| ArmoredHits::full(ACTORS)), side(|| gauge_combat::ArmoredHits::new(true)), None,
        ]),
        row("preview", ACTORS, [side(|| Previews::new(ACTORS)), None, None]),
        row("stacking_slow", ACTORS * ROUNDS, [
            side(|| Slows::new(ACTORS)), side(gauge_combat::Slows::default), None,
        ]),
        row("cast", ACTORS * ROUNDS, [
            side(|| Casts::new(ACTORS)), side(gauge_combat::Casts::default), None,
        ]),
        row("five_a_side", ACTOR_STEPS, [side(FiveASide::default), None, None]),
        row("battle_1000", 1_000 * BATTLE_STEPS, [side(|| Battle::new(1_000)), None, None]),
        row("battle_10000", 10_000 * BATTLE_STEPS, [side(|| Battle::new(10_000)), None, None]),
        row("rollback", ROLLBACKS, [side(Rollback::default), None, None]),
        row("checksum", ROLLBACKS, [side(Checksums::default), None, None]),
        row("rollback_step", BATTLE_STEPS, [side(|| Battle::new(ROLLBACK_ACTORS)), None, None]),
        row("effects_steady", ACTORS * STEPS, [
            side(|| Effects::new(ACTORS, false)),
            side(|| alchemy::Effects::new(false)),
            side(|| floors::Effects::new(false)),
        ]),
        row("effects_churn", ACTORS * STEPS, [
            side(|| Effects::new(ACTORS, true)),
            side(|| alchemy::Effects::new(true)),
            side(|| floors::Effects::new(true)),
        ]),
        row("instant_hits", HITS, [
            side(Hits::default), side(gauge::Hits::default), side(floors::Hits::default),
        ]),
        row("tag_query", OWNERS * QUERIES, [
            side(TagQueries::default), None, side(floors::TagQueries::default),
        ]),
        row("trees", ACTORS * STEPS, [
            side(|| Trees::new(ACTORS)), side(bonsai::Trees::default), side(floors::Trees::default),
        ]),
    ]
}

impl Row {
    /// Time is the thread's own, so that other programs on the machine count for less.
    fn sample(&mut self, sides: usize) {
        for (make, samples) in self.sides.iter().zip(&mut self.samples).take(sides) {
            let Some(mut workload) = make.as_ref().map(|make| make()) else {
                continue;
            };
            let start = ThreadTime::now();
            workload.run();
            samples.push(start.elapsed().as_nanos() as f64 / self.units as f64);
            let outcome = workload.outcome();
            assert_eq!(
                *self.outcome.get_or_insert_with(|| outcome.clone()),
                outcome,
                "outcomes of {} differ",
                self.name
            );
        }
    }

    fn medians(&mut self) -> [Option<f64>; 3] {
        self.samples.each_mut().map(|samples| {
            samples.sort_by(f64::total_cmp);
            samples.get(samples.len() / 2).copied()
        })
    }
}

fn main() {
    let (mut is_json, mut rounds, mut sides, mut names) = (false, 5, 3, Vec::new());
    let (mut rows, mut arguments) = (rows(), std::env::args().skip(1));
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--json" => is_json = true,
            "--ours" => sides = 1,
            "--rounds" => match arguments.next().and_then(|count| count.parse().ok()) {
                Some(count @ 1..) => rounds = count,
                _ => refuse("--rounds takes a whole number from 1"),
            },
            name if rows.iter().any(|row| row.name == name) => names.push(argument),
            _ => refuse(&format!(
                "`{argument}` is not --json, --ours, --rounds or a workload"
            )),
        }
    }
    rows.retain(|row| names.is_empty() || names.iter().any(|name| name == row.name));
    for round in 1..=rounds {
        eprintln!("round {round} of {rounds}");
        rows.iter_mut().for_each(|row| row.sample(sides));
    }
    if is_json {
        print_json(&mut rows);
    } else {
        print_table(&mut rows);
        print_against_a_step(&mut rows);
    }
}

fn refuse(message: &str) -> ! {
    eprintln!("error: {message}");
    std::process::exit(2)
}

fn print_json(rows: &mut [Row]) {
    for row in rows {
        let [ours, peer, floor] = row
            .medians()
            .map(|median| median.map_or("null".into(), |time| format!("{time:.2}")));
        println!(
            r#"{{"workload":"{}","ours_ns":{ours},"peer_ns":{peer},"floor_ns":{floor}}}"#,
            row.name
        );
    }
}

fn print_table(rows: &mut [Row]) {
    let line = |name: &str, cells: [String; 5]| {
        println!(
            "{name:<16}{}",
            cells.map(|cell| format!("{cell:>12}")).concat()
        )
    };
    line(
        "workload",
        ["ours ns", "peer ns", "floor ns", "peer/ours", "ours/floor"].map(String::from),
    );
    for row in rows {
        let [ours, peer, floor] = row.medians();
        let ratio = |above: Option<f64>, below: Option<f64>| Some(above? / below?);
        let cells = [ours, peer, floor, ratio(peer, ours), ratio(ours, floor)];
        line(
            row.name,
            cells.map(|cell| cell.map_or("-".into(), |number| format!("{number:.2}"))),
        );
    }
}

/// A networked game pays for these in every frame, so each is read against one step of the same battle.
fn print_against_a_step(rows: &mut [Row]) {
    let mut ours = |name: &str| rows.iter_mut().find(|row| row.name == name)?.medians()[0];
    for name in ["rollback", "checksum"] {
        if let Some((time, step)) = ours(name).zip(ours("rollback_step")) {
            println!("{name} takes {:.2} steps", time / step);
        }
    }
}
