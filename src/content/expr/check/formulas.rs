//! Writes out constants and formulas where they are used, so that they cost nothing in a fight.

use std::sync::Arc;

use super::{Checked, Checker, Vocabulary};
use crate::base::limits;
use crate::base::names::same_name;
use crate::content::expr::parse::{Mistake, Syntax, parse};
use crate::content::expr::tree::{Expr, Geometry, Uses, Word};
use crate::content::expr::value::Type;

/// How deep an expression may nest with its formulas written out.
const DEPTH: usize = 2 * limits::EXPRESSION_DEPTH;

/// A named expression. A constant is one with no parameters, whose value is known at load.
#[derive(Debug)]
pub(crate) struct Formula {
    pub name: String,
    pub parameters: Vec<(String, Type)>,
    pub text: String,
    pub is_constant: bool,
}

/// What surrounds the part of an expression that is being checked.
#[derive(Default)]
pub(super) struct Inside {
    /// The formulas that are being written out, the outermost first.
    pub formulas: Vec<Arc<Formula>>,
    /// One for each parameter of the innermost.
    arguments: Vec<Argument>,
    /// How many calls of `check` are under way, in all of them.
    pub depth: usize,
    /// Whether this is in what a `sum` of the innermost adds up.
    pub is_in_sum: bool,
}

struct Argument {
    expr: Expr,
    is_read: bool,
}

/// Checks a formula by itself, with stand-ins for its arguments.
pub(crate) fn compile_formula(formula: &Arc<Formula>, names: &mut dyn Vocabulary) -> Checked {
    let mut checker = Checker {
        text: "",
        allowed: Uses::all(),
        names,
        inside: Inside::default(),
    };
    checker.write_out(formula, vec![Expr::Nothing; formula.parameters.len()])
}

impl Checker<'_> {
    pub(super) fn formula(
        &mut self,
        syntax: &Syntax,
        formula: &Arc<Formula>,
        arguments: &[Syntax],
    ) -> Checked {
        let name = &formula.name;
        let mistake = |message: String| Mistake::new(&syntax.at, message);
        if arguments.len() != formula.parameters.len() {
            let names: Vec<&str> = formula.parameters.iter().map(|(name, _)| &**name).collect();
            return Err(mistake(format!(
                "write it as `{name}({})`",
                names.join(", ")
            )));
        }
        let outer = &self.inside.formulas;
        if let Some(start) = outer.iter().position(|outer| Arc::ptr_eq(outer, formula)) {
            let cycle: Vec<&str> = outer[start..].iter().map(|outer| &*outer.name).collect();
            let cycle = cycle.join(" -> ");
            return Err(mistake(format!(
                "`{name}` depends on itself: {cycle} -> {name}"
            )));
        }
        let too_deep = || {
            mistake(format!(
                "with `{name}` written out, this nests more than {DEPTH} deep"
            ))
        };
        if self.inside.depth > DEPTH {
            return Err(too_deep());
        }
        let mut values = Vec::new();
        for (argument, &(_, of)) in arguments.iter().zip(&formula.parameters) {
            values.push(self.expect(argument, of)?);
        }
        self.count(syntax, 1 + formula.text.len() / 4)?;
        // A place in the formula's text means nothing in this one, so the call gets the blame.
        let is_outermost = self.inside.formulas.len() <= 1;
        let (expr, gives) = self.write_out(formula, values).map_err(|inner| {
            if is_outermost {
                mistake(format!("in `{name}`: {}", inner.message))
            } else {
                mistake(inner.message)
            }
        })?;
        if depth(&expr) > DEPTH {
            return Err(too_deep());
        }
        Ok((expr, gives))
    }

    fn write_out(&mut self, formula: &Arc<Formula>, arguments: Vec<Expr>) -> Checked {
        let mut formulas = self.inside.formulas.clone();
        formulas.push(Arc::clone(formula));
        let unread = |expr| Argument {
            expr,
            is_read: false,
        };
        let mut checker = Checker {
            text: &formula.text,
            allowed: self.allowed,
            names: &mut *self.names,
            inside: Inside {
                formulas,
                arguments: arguments.into_iter().map(unread).collect(),
                depth: self.inside.depth,
                is_in_sum: false,
            },
        };
        checker.check(&parse(&formula.text)?)
    }

    /// The argument that `word` stands for, if it is a parameter of the formula being written out.
    pub(super) fn parameter(&mut self, syntax: &Syntax, word: &str) -> Option<Checked> {
        let parameters = &self.inside.formulas.last()?.parameters;
        let index = parameters
            .iter()
            .position(|(name, _)| same_name(name, word))?;
        let of = parameters[index].1;
        let argument = &mut self.inside.arguments[index];
        let is_repeated = std::mem::replace(&mut argument.is_read, true) || self.inside.is_in_sum;
        let expr = argument.expr.clone();
        let uses = expr.uses() - Uses::VARIABLES - Uses::ITEM;
        let has_same_item = self.allowed.contains(Uses::ITEM) && !self.inside.is_in_sum;
        let why = if is_repeated && uses.contains(Uses::RANDOM) {
            "is read more than once, and would roll each time; roll into a variable first"
        } else if !self.allowed.contains(uses) || (reads_item(&expr) && !has_same_item) {
            "is read in a `snapshot` or a `sum`, where what is given for it has no meaning"
        } else {
            let mut size = 0;
            expr.walk(&mut |_| size += 1);
            return Some(self.count(syntax, size).map(|()| (expr, of)));
        };
        Some(Err(Mistake::new(&syntax.at, format!("`{word}` {why}"))))
    }

    fn count(&mut self, syntax: &Syntax, size: usize) -> Result<(), Mistake> {
        if self.names.expand(size) {
            return Ok(());
        }
        let message = format!(
            "formulas expand to more than {} values in this expression, or {} in all",
            limits::FORMULA_VALUES,
            limits::EXPANSION
        );
        Err(Mistake::new(&syntax.at, message))
    }
}

fn depth(expr: &Expr) -> usize {
    1 + expr.children().iter().map(depth).max().unwrap_or(0)
}

/// Whether it reads an `item` other than that of a `sum` of its own.
fn reads_item(expr: &Expr) -> bool {
    match expr {
        Expr::Word(Word::Item) => true,
        Expr::Geometry(Geometry::Sum, parts) => reads_item(&parts[0]),
        _ => expr.children().iter().any(reads_item),
    }
}
