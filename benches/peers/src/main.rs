//! Runs hecs-gas, its peers and hand-written floors on the same work, interleaved, and checks that
//! their outcomes are equal.
//!
//! Arguments: `--json`, `--rounds N`, `--ours` to leave the others out, and names of workloads.

mod alchemy;
mod bonsai;
mod floors;
mod gauge;
#[path = "../../workloads/mod.rs"]
mod workloads;

use cpu_time::ThreadTime;
use workloads::battle::{BATTLE_STEPS, Battle};
use workloads::effects::Effects;
use workloads::hits::{HITS, Hits};
use workloads::rollback::{ROLLBACK_ACTORS, ROLLBACKS, Rollback};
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

fn rows() -> Vec<Row> {
    let row = |name, units, sides| Row {
        name,
        units,
        sides,
        samples: Default::default(),
        outcome: None,
    };
    let effects = |name, churns| {
        let ours = side(move || Effects::new(ACTORS, churns));
        row(
            name,
            ACTORS * STEPS,
            [
                ours,
                side(move || alchemy::Effects::new(churns)),
                side(move || floors::Effects::new(churns)),
            ],
        )
    };
    let battle = |name, actors| {
        row(
            name,
            actors * BATTLE_STEPS,
            [side(move || Battle::new(actors)), None, None],
        )
    };
    vec![
        effects("effects_steady", false),
        effects("effects_churn", true),
        row(
            "instant_hits",
            HITS,
            [
                side(Hits::default),
                side(gauge::Hits::default),
                side(floors::Hits::default),
            ],
        ),
        row(
            "tag_query",
            OWNERS * QUERIES,
            [
                side(TagQueries::default),
                None,
                side(floors::TagQueries::default),
            ],
        ),
        row(
            "trees",
            ACTORS * STEPS,
            [
                side(|| Trees::new(ACTORS)),
                side(bonsai::Trees::default),
                side(floors::Trees::default),
            ],
        ),
        battle("battle_1000", 1_000),
        battle("battle_10000", 10_000),
        row("rollback", ROLLBACKS, [side(Rollback::default), None, None]),
        row(
            "rollback_step",
            BATTLE_STEPS,
            [side(|| Battle::new(ROLLBACK_ACTORS)), None, None],
        ),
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
        print_json(&mut rows)
    } else {
        print_table(&mut rows)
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
            .map(|median| median.map_or("null".into(), |it| format!("{it:.2}")));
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
