//! Confidence intervals, and the spread of fight lengths.

use std::collections::BTreeMap;

use serde::Serialize;

use super::tally::Fights;

/// 95% of a normal distribution lies within this many deviations of its mean.
const Z: f64 = 1.959_963_984_540_054;
const MAX_BINS: u64 = 24;

/// A share of the fights, with Wilson's 95% interval, which is sound near 0 and 1 too.
#[derive(Clone, Copy, Serialize)]
pub struct Rate {
    pub rate: f64,
    pub low: f64,
    pub high: f64,
}

impl Rate {
    pub fn new(count: u64, runs: u64) -> Self {
        let n = runs as f64;
        let rate = count as f64 / runs as f64;
        let center = rate + Z * Z / (2.0 * n);
        let reach = Z * (rate * (1.0 - rate) / n + Z * Z / (4.0 * n * n)).sqrt();
        let scale = 1.0 + Z * Z / n;
        Self {
            rate,
            low: if count == 0 {
                0.0
            } else {
                (center - reach) / scale
            },
            high: if count == runs {
                1.0
            } else {
                (center + reach) / scale
            },
        }
    }
}

/// In seconds. A percentile is the length of the fight at that rank.
#[derive(Serialize)]
pub struct Spread {
    pub mean: f64,
    pub deviation: f64,
    pub min: f64,
    pub p5: f64,
    pub p25: f64,
    pub median: f64,
    pub p75: f64,
    pub p95: f64,
    pub max: f64,
    pub histogram: Vec<Bin>,
}

/// The fights that lasted `from` or more, and less than `to`.
#[derive(Serialize)]
pub struct Bin {
    pub from: f64,
    pub to: f64,
    pub count: u64,
}

fn seconds(milliseconds: u64) -> f64 {
    milliseconds as f64 / 1000.0
}

impl Spread {
    pub fn new(lengths: &BTreeMap<u64, Fights>, runs: u64) -> Self {
        let counts = || {
            lengths
                .iter()
                .map(|(&length, fights)| (length, fights.count))
        };
        let total: u128 = counts()
            .map(|(length, count)| u128::from(length) * u128::from(count))
            .sum();
        let mean = total as f64 / runs as f64 / 1000.0;
        let squares = counts().map(|(length, count)| {
            (seconds(length) - mean) * (seconds(length) - mean) * count as f64
        });
        let percentile = |percent: u64| {
            let rank = (runs * percent).div_ceil(100);
            let mut seen = 0;
            let found = counts().find(|&(_, count)| {
                seen += count;
                seen >= rank
            });
            found.map_or(0, |(length, _)| length)
        };

        let min = percentile(0);
        let max = percentile(100);
        let widths = (0..18).flat_map(|power| [1, 2, 5].map(|factor| factor * 10_u64.pow(power)));
        let width = widths
            .skip_while(|&width| width < 100)
            .find(|width| max / width - min / width < MAX_BINS)
            .unwrap_or(u64::MAX);
        let histogram = (min / width..=max / width).map(|bin| {
            let from = bin * width;
            let to = (bin + 1) * width;
            let count = lengths
                .range(from..to)
                .map(|(_, fights)| fights.count)
                .sum();
            Bin {
                from: seconds(from),
                to: seconds(to),
                count,
            }
        });
        let [p5, p25, median, p75, p95] =
            [5, 25, 50, 75, 95].map(|percent| seconds(percentile(percent)));
        Self {
            mean,
            deviation: (squares.sum::<f64>() / runs as f64).sqrt(),
            min: seconds(min),
            p5,
            p25,
            median,
            p75,
            p95,
            max: seconds(max),
            histogram: histogram.collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_are_wilsons() {
        let ends = |count, runs| {
            let Rate { low, high, .. } = Rate::new(count, runs);
            [low, high].map(|end| (end * 1e4).round() / 1e4)
        };
        assert_eq!(ends(50, 100), [0.4038, 0.5962]);
        assert_eq!(ends(0, 10), [0.0, 0.2775]);
        assert_eq!(ends(10, 10), [0.7225, 1.0]);
    }

    #[test]
    fn percentiles_go_by_rank_and_every_fight_is_in_one_bin() {
        let lengths = (1..=100)
            .map(|second| (second * 1000, Fights::one(0)))
            .collect();
        let spread = Spread::new(&lengths, 100);
        assert_eq!(
            [spread.min, spread.p5, spread.median, spread.p95, spread.max],
            [1.0, 5.0, 50.0, 95.0, 100.0]
        );
        assert_eq!(
            (spread.mean, (spread.deviation * 100.0).round()),
            (50.5, 2887.0)
        );
        assert_eq!(
            spread.histogram.iter().map(|bin| bin.count).sum::<u64>(),
            100
        );
    }
}
