//! The results with names: the object that `--json` prints, and that the text and the plots show.

use std::collections::BTreeMap;

use crate::tools::scenario::Scenario;
use serde::Serialize;

use super::statistics::{Rate, Spread};
use super::sweep::Sweep;
use super::tally::{DamageSource, Fights, Tally, Who};

#[derive(Serialize)]
pub struct Summary {
    pub scenario: String,
    pub case: Option<String>,
    pub first_seed: u64,
    /// In seconds.
    pub draw_after: f64,
    /// The scenario as it is written, with or without a sweep.
    #[serde(flatten)]
    pub batch: Batch,
    pub sweep: Option<Swept>,
}

#[derive(Serialize)]
pub struct Swept {
    pub actor: String,
    pub attribute: String,
    pub points: Vec<Point>,
}

impl Swept {
    /// There is a batch for each of the sweep's values, in order.
    pub fn new(sweep: Sweep, batches: Vec<Batch>) -> Self {
        debug_assert_eq!(sweep.values.len(), batches.len());
        let pairs = sweep.values.into_iter().zip(batches);
        Self {
            actor: sweep.actor,
            attribute: sweep.attribute,
            points: pairs.map(|(value, batch)| Point { value, batch }).collect(),
        }
    }
}

#[derive(Serialize)]
pub struct Point {
    pub value: f64,
    #[serde(flatten)]
    pub batch: Batch,
}

/// Every seed, played once.
#[derive(Serialize)]
pub struct Batch {
    pub runs: u64,
    pub wins: BTreeMap<String, u64>,
    pub draws: u64,
    pub timeouts: u64,
    pub faults: u64,
    pub win_rates: BTreeMap<String, Rate>,
    pub draw_rate: Rate,
    pub length: Spread,
    pub abilities: Vec<Row>,
    pub seeds: Seeds,
}

/// Totals over all the fights, so that those of a split job add up.
#[derive(Serialize)]
pub struct Row {
    pub actor: Option<String>,
    pub ability: Option<String>,
    pub effect: Option<String>,
    pub uses: u64,
    pub hits: u64,
    pub damage: f64,
    pub healing: f64,
}

/// The lowest seed of each kind of fight. They are text, since many readers of JSON round large numbers.
#[derive(Serialize)]
pub struct Seeds {
    pub wins: BTreeMap<String, Option<String>>,
    pub draw: Option<String>,
    pub fault: Option<String>,
    pub shortest: Option<String>,
    pub longest: Option<String>,
}

fn seed_of(fights: &Fights) -> Option<String> {
    (fights.count > 0).then(|| fights.seed.to_string())
}

impl Batch {
    pub fn new(scenario: &Scenario, tally: &Tally) -> Self {
        let content = scenario.content();
        let mut teams: BTreeMap<&str, Fights> =
            scenario.teams().map(|team| (team, Fights::NONE)).collect();
        teams.extend(
            tally
                .results
                .iter()
                .filter_map(|(&team, &fights)| Some((content.name(team?), fights))),
        );
        let draws = tally.results.get(&None).copied().unwrap_or_default();
        let runs = tally.results.values().map(|fights| fights.count).sum();
        Self {
            runs,
            wins: by_team(&teams, |fights| fights.count),
            draws: draws.count,
            timeouts: tally.timeouts,
            faults: tally.faulty.count,
            win_rates: by_team(&teams, |fights| Rate::new(fights.count, runs)),
            draw_rate: Rate::new(draws.count, runs),
            length: Spread::new(&tally.lengths, runs),
            abilities: rows(scenario, tally),
            seeds: Seeds {
                wins: by_team(&teams, seed_of),
                draw: seed_of(&draws),
                fault: seed_of(&tally.faulty),
                shortest: tally.lengths.values().next().and_then(seed_of),
                longest: tally.lengths.values().next_back().and_then(seed_of),
            },
        }
    }
}

fn by_team<T>(teams: &BTreeMap<&str, Fights>, read: impl Fn(&Fights) -> T) -> BTreeMap<String, T> {
    teams
        .iter()
        .map(|(&team, fights)| (team.to_owned(), read(fights)))
        .collect()
}

/// By actor, and then with the most damage first.
fn rows(scenario: &Scenario, tally: &Tally) -> Vec<Row> {
    let content = scenario.content();
    let mut usage: Vec<_> = tally.usage.iter().collect();
    usage.sort_by_key(|&(&(who, _), usage)| (who, std::cmp::Reverse(usage.damage)));
    let rows = usage.into_iter().map(|(&(who, source), usage)| {
        let (ability, effect) = match source {
            DamageSource::Ability(ability) => (Some(content.name(ability).to_owned()), None),
            DamageSource::Effect(effect) => (None, Some(content.name(effect).to_owned())),
            DamageSource::Other => (None, None),
        };
        Row {
            actor: match who {
                Who::Member(place) => scenario.cast().nth(place).map(str::to_owned),
                Who::Spawn(template) => Some(format!("{}#*", content.name(template))),
                Who::Nobody => None,
            },
            ability,
            effect,
            uses: usage.uses,
            hits: usage.hits,
            damage: usage.damage.get(),
            healing: usage.healing.get(),
        }
    });
    rows.collect()
}
