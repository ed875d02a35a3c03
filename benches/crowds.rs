//! How long crowds take to get through tight places, in the fight's own seconds, and whether they jitter.
//!
//! `cargo bench --bench crowds` runs ten layouts of each scene, at 30 and at 60 steps a second.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "crowds/scenes.rs"]
mod scenes;

use std::process::ExitCode;

const LAYOUTS: u64 = 10;
const RATES: [u32; 2] = [30, 60];

fn main() -> ExitCode {
    println!(
        "{:34} {:>7} {:>6} {:>7} {:>8} {:>12}",
        "scene", "median", "worst", "target", "gave up", "reversals/s"
    );
    let mut is_met = true;
    for &(name, target, stage) in scenes::TRIALS {
        let mut times = Vec::new();
        let mut gave_up = 0;
        let mut most_reversals: f32 = 0.0;
        for (seed, rate) in (0..LAYOUTS).flat_map(|seed| RATES.map(|rate| (seed, rate))) {
            let mut crowd = stage(seed, rate);
            let report = crowd.run(2.0 * target);
            times.push(report.seconds);
            gave_up += report.failures.len();
            most_reversals = most_reversals.max(report.reversals_a_second());
        }
        times.sort_by(f32::total_cmp);
        let (median, worst) = (times[times.len() / 2], times[times.len() - 1]);
        println!("{name:34} {median:7.1} {worst:6.1} {target:7} {gave_up:8} {most_reversals:12.2}");
        is_met &= worst <= target && gave_up == 0;
    }
    if is_met {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
