//! What a scenario expects, and the running count of how far the events bear it out.

use std::cmp::Ordering;

use glam::Vec3;

use super::plan::Quote;
use crate::base::names::{lookup_key, same_name};
use crate::base::time::Time;
use crate::tools::log::{Field, Record};

/// How far a number or a point may be from the one written.
pub(super) const TOLERANCE: f64 = 1e-4;

/// How many of the matching events' times a failed count lists.
const TIMES_SHOWN: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct Wanted {
    pub quote: Quote,
    pub test: Test,
}

#[derive(Clone, Debug)]
pub(super) enum Test {
    Nothing,
    Bool(bool),
    /// With both ends.
    Range(f64, f64),
    Near(Vec3, f64),
    Text(String),
    Containing(String),
    /// Any spawn of the definition of this name: one that is numbered, or one of these members.
    SpawnOf(String, Vec<String>),
    /// This tag, as its lookup key, or one beneath it.
    Tag(String),
    Exactly(Vec<Test>),
    Including(Vec<Test>),
}

impl Test {
    /// Whether a total is too low, right, or too high.
    fn side_of(&self, total: f64) -> Ordering {
        match *self {
            _ if self.holds(&total.into()) => Ordering::Equal,
            Self::Range(_, most) if total > most => Ordering::Greater,
            _ => Ordering::Less,
        }
    }

    pub fn holds(&self, value: &Field) -> bool {
        let is_under = |text: &str, start: &str, mark| {
            text.strip_prefix(start)
                .is_some_and(|rest| rest.starts_with(mark))
        };
        match (self, value) {
            (Self::Nothing, Field::None) => true,
            (Self::Nothing, Field::List(items)) => items.is_empty(),
            (Self::Bool(wanted), Field::Bool(flag)) => wanted == flag,
            (Self::Range(least, most), _) => value
                .as_number()
                .is_some_and(|number| (*least..=*most).contains(&number)),
            (Self::Near(wanted, within), Field::Point(point)) => {
                f64::from(wanted.distance(*point)) <= *within
            }
            (Self::Text(wanted), Field::Text(text)) => same_name(wanted, text),
            (Self::Containing(part), Field::Text(text)) => text.contains(part),
            (Self::SpawnOf(template, members), Field::Text(name)) => {
                is_under(name, template, '#') || members.contains(name)
            }
            (Self::Tag(wanted), Field::Text(tag)) => {
                let tag = lookup_key(tag);
                tag == *wanted || is_under(&tag, wanted, '.')
            }
            (Self::Exactly(tests), Field::List(items)) => {
                tests.len() == items.len()
                    && tests.iter().zip(items).all(|(test, item)| test.holds(item))
            }
            (Self::Including(tests), Field::List(items)) => tests
                .iter()
                .all(|test| items.iter().any(|item| test.holds(item))),
            _ => false,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Pattern {
    pub quote: Quote,
    pub event: &'static str,
    pub since: Time,
    pub until: Time,
    pub fields: Vec<(&'static str, Test)>,
}

fn field(record: &Record, name: &str) -> Field {
    match name {
        "t" => record.time().as_secs().into(),
        _ => record.get(name).cloned().unwrap_or(Field::None),
    }
}

impl Pattern {
    pub fn matches(&self, record: &Record) -> bool {
        record.event() == self.event
            && (self.since..self.until).contains(&record.time())
            && (self.fields.iter()).all(|(name, test)| test.holds(&field(record, name)))
    }

    /// The record's time, and the fields that this pattern asks about.
    fn view_of(&self, record: &Record) -> String {
        let asked = self
            .fields
            .iter()
            .map(|&(name, _)| name)
            .filter(|&name| name != "t");
        let shown = std::iter::once("t").chain(asked);
        let shown = Field::Group(shown.map(|name| (name, field(record, name))).collect());
        format!("{shown:.6}: {record:#}")
    }
}

#[derive(Debug)]
pub(super) enum EventCheck {
    Count(Pattern, Wanted),
    Sum(Pattern, &'static str, Wanted),
    Each(Pattern, Vec<Pattern>),
    InOrder(Vec<Pattern>),
}

/// An expectation that did not hold.
#[derive(Clone, Debug)]
pub(super) struct Mismatch {
    pub line: usize,
    pub subject: String,
    pub expected: String,
    pub actual: String,
}

/// What one [`EventCheck`] has seen. It does not grow with the fight.
#[derive(Clone, Debug, Default)]
pub(super) struct Tally {
    count: usize,
    sum: f64,
    times: Vec<Time>,
    /// Of `Each`, the first row that differed. Of `InOrder`, the first near miss for the awaited one.
    mismatch: Option<Mismatch>,
    /// The serial number of the event that gave `mismatch`, or that last took a total across a bound.
    turning_point: Option<usize>,
    /// That of the last event that was counted.
    latest: Option<usize>,
}

impl EventCheck {
    /// Whether it looks at events of this name.
    pub fn concerns(&self, event: &str) -> bool {
        match self {
            Self::Count(of, _) | Self::Sum(of, ..) | Self::Each(of, _) => of.event == event,
            Self::InOrder(patterns) => patterns.iter().any(|pattern| pattern.event == event),
        }
    }

    /// Whether it speaks of this event, which is then no surprise.
    pub fn names(&self, record: &Record) -> bool {
        match self {
            Self::Count(of, _) | Self::Sum(of, ..) | Self::Each(of, _) => of.matches(record),
            Self::InOrder(patterns) => patterns.iter().any(|pattern| pattern.matches(record)),
        }
    }

    /// `serial` is how many events of any kind came before this one.
    pub fn observe(&self, tally: &mut Tally, record: &Record, serial: usize) {
        let standing = self.standing(tally);
        let is_counted = match self {
            Self::InOrder(all) => all
                .get(tally.count)
                .is_some_and(|pattern| pattern.matches(record)),
            _ => self.names(record),
        };
        match self {
            Self::Sum(_, name, _) if is_counted => {
                tally.sum += field(record, name).as_number().unwrap_or(0.0);
            }
            Self::Each(of, rows) if is_counted && tally.mismatch.is_none() => {
                let row = rows.get(tally.count);
                if !row.is_some_and(|row| row.matches(record)) {
                    let actual = row.unwrap_or(of).view_of(record);
                    tally.mismatch = Some(row_mismatch(of, row, tally.count, actual));
                }
            }
            Self::InOrder(_) if is_counted => tally.mismatch = None,
            Self::InOrder(all) if tally.mismatch.is_none() => {
                let awaited = all
                    .get(tally.count)
                    .filter(|pattern| pattern.event == record.event());
                tally.mismatch = awaited.map(|awaited| {
                    let actual =
                        format!("none; the next of its kind was {}", awaited.view_of(record));
                    order_mismatch(awaited, tally.count, actual)
                });
            }
            _ => {}
        }
        tally.count += usize::from(is_counted);
        if is_counted && tally.times.len() < TIMES_SHOWN {
            tally.times.push(record.time());
        }
        if is_counted {
            tally.latest = Some(serial);
        }
        if self.standing(tally) != standing {
            let is_amiss = self.standing(tally) != Ordering::Equal;
            tally.turning_point = is_amiss.then_some(serial);
        }
    }

    /// How the events so far compare with what is wanted. A mismatch counts as too much.
    fn standing(&self, tally: &Tally) -> Ordering {
        match self {
            Self::Count(_, wanted) => wanted.test.side_of(tally.count as f64),
            Self::Sum(_, _, wanted) => wanted.test.side_of(tally.sum),
            _ if tally.mismatch.is_some() => Ordering::Greater,
            _ => Ordering::Equal,
        }
    }

    /// What is amiss, now that every event has been seen.
    pub fn verdict(&self, tally: Tally) -> Option<Mismatch> {
        let compare = |subject: String, wanted: &Wanted, actual: f64| {
            (!wanted.test.holds(&actual.into())).then(|| Mismatch {
                line: wanted.quote.line,
                subject,
                expected: wanted.quote.text.clone(),
                actual: format!("{:.6}{}", Field::Number(actual), tally.when()),
            })
        };
        match self {
            Self::Count(of, wanted) => compare(
                format!("the count of {}", of.quote.text),
                wanted,
                tally.count as f64,
            ),
            Self::Sum(of, name, wanted) => compare(
                format!("the sum of `{name}` over {}", of.quote.text),
                wanted,
                tally.sum,
            ),
            Self::Each(of, rows) => tally.mismatch.or_else(|| {
                let row = rows.get(tally.count)?;
                Some(row_mismatch(
                    of,
                    Some(row),
                    tally.count,
                    "no more events".into(),
                ))
            }),
            Self::InOrder(all) => {
                let awaited = all.get(tally.count)?;
                tally
                    .mismatch
                    .or(Some(order_mismatch(awaited, tally.count, "none".into())))
            }
        }
    }
}

impl Tally {
    /// If the check fails, the event that broke it. Where events were lacking, it is the last that came.
    pub fn culprit(&self) -> Option<usize> {
        self.turning_point.or(self.latest)
    }

    fn when(&self) -> String {
        if self.times.is_empty() {
            return String::new();
        }
        let seconds = |time: &Time| format!("{:.3}", Field::Number(time.as_secs()));
        let times: Vec<_> = self.times.iter().map(seconds).collect();
        let more = if self.count > times.len() {
            " and later"
        } else {
            ""
        };
        format!(" (at {} s{more})", times.join(", "))
    }
}

fn row_mismatch(of: &Pattern, row: Option<&Pattern>, index: usize, actual: String) -> Mismatch {
    Mismatch {
        line: row.unwrap_or(of).quote.line,
        subject: format!("event {} of {}", index + 1, of.quote.text),
        expected: row.map_or("no more events".into(), |row| row.quote.text.clone()),
        actual,
    }
}

fn order_mismatch(awaited: &Pattern, index: usize, actual: String) -> Mismatch {
    Mismatch {
        line: awaited.quote.line,
        subject: format!("event {} in order", index + 1),
        expected: awaited.quote.text.clone(),
        actual,
    }
}
