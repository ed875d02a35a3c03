//! What an expression gives at each level.

use std::cell::Cell;

use glam::Vec3;

use super::help;
use crate::base::handles::ObjectId;
use crate::content::expr::{Env, Expr, Geometry, Property, Question, Type, Value, Word};
use crate::content::{Defs, compile_expression};

/// The most levels that a table shows.
const COLUMNS: usize = 12;
/// The levels shown of a formula, which has no last one.
const USUAL_LEVELS: [f64; 7] = [1.0, 2.0, 3.0, 4.0, 5.0, 10.0, 20.0];

/// A number that depends on nothing but the level, if on that.
pub struct ByLevel<'d> {
    expr: Expr,
    defs: &'d Defs,
}

impl<'d> ByLevel<'d> {
    /// `None` if the text has a mistake, or reads something that only a fight has.
    pub fn new(defs: &'d Defs, text: &str) -> Option<Self> {
        let (expr, of) = compile_expression(defs, text, false, &[]).ok()?;
        let number = Self { expr, defs };
        let is_known = |level| number.at(level).is_some();
        (of == Type::Number && number.levels().into_iter().all(is_known)).then_some(number)
    }

    pub fn constant(&self) -> Option<f64> {
        self.expr.constant()
    }

    fn at(&self, level: f64) -> Option<f64> {
        let env = OnlyLevel {
            defs: self.defs,
            level,
            lacked_something: Cell::new(false),
        };
        let number = self.expr.number(&env);
        (!env.lacked_something.get()).then_some(number)
    }

    /// The levels that its lists and curves have values for.
    fn levels(&self) -> Vec<f64> {
        let mut last: f64 = 0.0;
        let mut keys = Vec::new();
        self.expr.walk(&mut |part| match part {
            // The first argument is the level.
            Expr::Geometry(Geometry::ByLevel, values) => last = last.max(values.len() as f64 - 1.0),
            Expr::Ask(Question::Curve(curve), _) => {
                keys.extend(self.defs.curves[*curve].keys.iter().map(|key| key.0))
            }
            _ => {}
        });
        last = keys.iter().copied().fold(last, f64::max);
        if last == 0.0 {
            return USUAL_LEVELS.into();
        }
        let room = COLUMNS.saturating_sub(keys.len());
        let whole = (1..=room)
            .map(|level| level as f64)
            .take_while(|&level| level <= last);
        whole.chain(keys).chain([last]).collect()
    }
}

/// A table in Markdown, with a row for each number.
pub fn table(rows: &[(String, ByLevel)]) -> String {
    let mut levels: Vec<f64> = rows
        .iter()
        .flat_map(|(_, number)| number.levels())
        .collect();
    levels.sort_by(f64::total_cmp);
    levels.dedup();
    if levels.len() > COLUMNS {
        levels.drain(COLUMNS - 1..levels.len() - 1);
    }
    let line = |heading: &str, cell: &dyn Fn(f64) -> String| {
        let cells: String = levels
            .iter()
            .map(|&level| format!(" {} |", cell(level)))
            .collect();
        format!("| {heading} |{cells}\n")
    };
    let mut table = line("Level", &rounded) + &line("---", &|_| "--:".into());
    for (label, number) in rows {
        table += &line(&help::plain(label), &|level| {
            number.at(level).map_or("?".into(), rounded)
        });
    }
    table
}

/// To four decimal places.
pub fn rounded(number: f64) -> String {
    let shown: f64 = format!("{number:.4}").parse().unwrap_or(number);
    shown.to_string()
}

/// A world that has a level and curves, and notes when it is asked for anything else.
struct OnlyLevel<'d> {
    defs: &'d Defs,
    level: f64,
    lacked_something: Cell<bool>,
}

impl OnlyLevel<'_> {
    fn lack<T: Default>(&self) -> T {
        self.lacked_something.set(true);
        T::default()
    }
}

impl Env for OnlyLevel<'_> {
    fn word(&self, word: Word) -> Value {
        self.word_number(word).into()
    }

    fn word_number(&self, word: Word) -> f64 {
        if word == Word::Level {
            self.level
        } else {
            self.lack()
        }
    }

    fn word_object(&self, _: Word) -> Option<ObjectId> {
        self.lack()
    }

    fn property(&self, _: ObjectId, _: Property) -> Value {
        self.lack()
    }

    fn property_number(&self, _: ObjectId, _: Property) -> f64 {
        self.lack()
    }

    fn position(&self, _: ObjectId) -> Option<Vec3> {
        self.lack()
    }

    fn chance(&self, _: f64) -> bool {
        self.lack()
    }

    fn ask(&self, question: Question, arguments: &[Value]) -> Value {
        match (question, arguments) {
            (Question::Curve(curve), [level]) => self.defs.curves[curve].at(level.number()).into(),
            _ => self.lack(),
        }
    }
}
