//! The results as a terminal shows them.

use std::fmt::{self, Display, Formatter};

use super::statistics::Rate;
use super::summary::{Batch, Summary, Swept};

const BAR_WIDTH: f64 = 30.0;

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self {
            batch,
            first_seed,
            draw_after,
            ..
        } = self;
        let runs = batch.runs;
        let name = &self.scenario;
        let last_seed = first_seed + (runs - 1);
        let fights = if runs == 1 { "fight" } else { "fights" };
        writeln!(
            f,
            "{name}: {runs} {fights}, seeds {first_seed} to {last_seed}\n"
        )?;
        write_results(f, batch)?;
        writeln!(
            f,
            "A fight still going at {draw_after} s is a draw: {} of {runs}.\n",
            batch.timeouts
        )?;
        write_lengths(f, batch)?;
        write_abilities(f, batch)?;
        self.sweep
            .as_ref()
            .map_or(Ok(()), |sweep| write_sweep(f, sweep))
    }
}

fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

fn interval(rate: Rate) -> String {
    format!("{:.1} to {}", rate.low * 100.0, percent(rate.high))
}

fn bar(share: f64) -> String {
    "█".repeat((share * BAR_WIDTH).ceil() as usize)
}

fn write_results(f: &mut Formatter<'_>, batch: &Batch) -> fmt::Result {
    let row = |name: &str, count: u64, rate: Rate, seed: &Option<String>| {
        let seed = seed.clone().unwrap_or_default();
        vec![
            name.into(),
            count.to_string(),
            percent(rate.rate),
            interval(rate),
            seed,
        ]
    };
    let teams = batch
        .wins
        .iter()
        .map(|(team, &wins)| row(team, wins, batch.win_rates[team], &batch.seeds.wins[team]));
    let draws = row("(draw)", batch.draws, batch.draw_rate, &batch.seeds.draw);
    write_table(
        f,
        1,
        &["winner", "fights", "rate", "95% interval", "a seed"],
        teams.chain([draws]),
    )
}

fn write_lengths(f: &mut Formatter<'_>, batch: &Batch) -> fmt::Result {
    let spread = &batch.length;
    let headings = [
        "length",
        "min",
        "5%",
        "25%",
        "median",
        "75%",
        "95%",
        "max",
        "mean",
        "deviation",
    ];
    let values = [
        spread.min,
        spread.p5,
        spread.p25,
        spread.median,
        spread.p75,
        spread.p95,
        spread.max,
        spread.mean,
        spread.deviation,
    ];
    let row = ["seconds".into()]
        .into_iter()
        .chain(values.map(|value| format!("{value:.1}")));
    write_table(f, 1, &headings, [row.collect()])?;
    writeln!(f)?;
    let most = spread
        .histogram
        .iter()
        .map(|bin| bin.count)
        .max()
        .unwrap_or(1);
    for bin in &spread.histogram {
        let range = format!("{} to {} s", bin.from, bin.to);
        let bar = bar(bin.count as f64 / most as f64);
        writeln!(f, "{range:>16} │{bar} {}", bin.count)?;
    }
    Ok(())
}

fn write_abilities(f: &mut Formatter<'_>, batch: &Batch) -> fmt::Result {
    if batch.abilities.is_empty() {
        return Ok(());
    }
    let each = |total: f64, among: u64| match total > 0.0 && among > 0 {
        true => format!("{:.2}", total / among as f64),
        false => "-".into(),
    };
    let rows = batch.abilities.iter().map(|row| {
        let effect = || format!("({})", row.effect.as_deref().unwrap_or("none"));
        vec![
            row.actor.clone().unwrap_or_else(|| "(nobody)".into()),
            row.ability.clone().unwrap_or_else(effect),
            each(row.uses as f64, batch.runs),
            each(row.hits as f64, batch.runs),
            each(row.damage, batch.runs),
            each(row.damage, row.uses),
            each(row.healing, batch.runs),
        ]
    });
    writeln!(f, "\nIn an average fight:")?;
    write_table(
        f,
        2,
        &[
            "actor", "ability", "uses", "hits", "damage", "per use", "healing",
        ],
        rows,
    )
}

fn write_sweep(f: &mut Formatter<'_>, sweep: &Swept) -> fmt::Result {
    let batches = || sweep.points.iter().map(|point| &point.batch);
    let teams: std::collections::BTreeSet<&str> = batches()
        .flat_map(|batch| batch.wins.keys())
        .map(String::as_str)
        .collect();
    let subject = format!("{}.{}", sweep.actor, sweep.attribute);
    let mut headings = vec![subject.as_str()];
    headings.extend(teams.iter().flat_map(|&team| [team, "95% interval"]));
    headings.extend(["draws", "median length"]);
    let rows = sweep.points.iter().map(|point| {
        let batch = &point.batch;
        let mut row = vec![point.value.to_string()];
        for &team in &teams {
            let rate = batch
                .win_rates
                .get(team)
                .copied()
                .unwrap_or(Rate::new(0, batch.runs));
            row.extend([percent(rate.rate), interval(rate)]);
        }
        row.extend([
            percent(batch.draw_rate.rate),
            format!("{:.1} s", batch.length.median),
        ]);
        row
    });
    writeln!(f, "\nWin rates over the same seeds:")?;
    write_table(f, 0, &headings, rows)
}

/// The first `names` columns are set to the left, and the rest to the right.
fn write_table(
    f: &mut Formatter<'_>,
    names: usize,
    headings: &[&str],
    rows: impl IntoIterator<Item = Vec<String>>,
) -> fmt::Result {
    let mut lines: Vec<Vec<String>> =
        vec![headings.iter().map(|&heading| heading.into()).collect()];
    lines.extend(rows);
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
    let widths: Vec<usize> = (0..headings.len()).filter_map(width).collect();
    for line in &lines {
        let cells = line
            .iter()
            .zip(&widths)
            .enumerate()
            .map(|(column, (cell, &width))| {
                let padding = " ".repeat(width - cell.chars().count());
                if column < names {
                    format!("{cell}{padding}")
                } else {
                    format!("{padding}{cell}")
                }
            });
        writeln!(f, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}
