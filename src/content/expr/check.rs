//! Syntax to a typed expression, with names resolved and constants folded.

mod calls;
mod formulas;
mod names;

use std::sync::Arc;

use self::formulas::Inside;
pub(crate) use self::formulas::{Formula, compile_formula};
use super::parse::{Form, Mistake, Syntax, parse};
use super::tree::{Expr, Geometry, NameKind, Operator, Question, Uses};
use super::value::Type;

/// The names that mean something where an expression stands.
pub(crate) trait Vocabulary {
    /// A variable, or an actor of a scenario's cast.
    fn variable(&mut self, name: &str) -> Option<(Expr, Type)>;

    fn find(&self, kind: NameKind, name: &str) -> Option<usize>;

    fn key_type(&self, key: usize) -> Type;

    /// A registered function: its index, what it takes and what it gives.
    fn function(&self, name: &str) -> Option<(u16, Vec<Type>, Type)>;

    /// A formula or a constant.
    fn formula(&self, name: &str) -> Option<Arc<Formula>>;

    fn formula_names(&self) -> Vec<String>;

    /// Counts values that a formula writes out. It is false once there are too many.
    fn expand(&mut self, size: usize) -> bool;

    /// A number from a data table. With no `row`, it is that of the definition being compiled.
    fn cell(&self, table: &str, row: Option<&str>, column: &str) -> Result<Expr, String>;

    /// What reads one of the `values` of abilities here.
    fn named_value(&mut self, name: &str, is_live: bool) -> Result<Expr, String>;

    /// Stores `expr` once, when the effect or spawn is made, and returns what reads it back.
    fn snapshot(&mut self, expr: Expr, of: Type) -> Result<Expr, String>;

    /// A "did you mean" among the names of `kind` and `others`.
    fn suggest(&self, name: &str, kind: Option<NameKind>, others: &[&str]) -> String;

    fn variable_names(&self) -> Vec<String>;

    fn custom_function_names(&self) -> Vec<String>;
}

type Checked = Result<(Expr, Type), Mistake>;

/// Compiles `text`, which may read only what `allowed` has, as `wanted` or as any type.
pub(crate) fn compile(
    text: &str,
    wanted: Option<Type>,
    allowed: Uses,
    names: &mut dyn Vocabulary,
) -> Checked {
    let syntax = parse(text)?;
    let mut checker = Checker {
        text,
        allowed,
        names,
        inside: Inside::default(),
    };
    match wanted {
        Some(wanted) => Ok((checker.expect(&syntax, wanted)?, wanted)),
        None => checker.check(&syntax),
    }
}

struct Checker<'a> {
    text: &'a str,
    allowed: Uses,
    names: &'a mut dyn Vocabulary,
    inside: Inside,
}

impl Checker<'_> {
    fn expect(&mut self, syntax: &Syntax, wanted: Type) -> Result<Expr, Mistake> {
        if wanted == Type::Ability {
            return self.ability(syntax);
        }
        let checked = self.check(syntax)?;
        self.convert(syntax, checked, wanted)
    }

    fn convert(
        &self,
        syntax: &Syntax,
        (expr, found): (Expr, Type),
        wanted: Type,
    ) -> Result<Expr, Mistake> {
        if !found.fits(wanted) {
            let written = self.written(syntax);
            let message = format!("expected {wanted}, but `{written}` is {found}");
            return Err(Mistake::new(&syntax.at, message));
        }
        // Converting now means that a variable keeps the position, not the actor who had it.
        Ok(match wanted {
            Type::Point if found != wanted => geometry(Geometry::Position, [expr]),
            Type::Actor if found != wanted => geometry(Geometry::First, [expr]),
            _ => expr,
        })
    }

    fn written(&self, syntax: &Syntax) -> &str {
        self.text.get(syntax.at.clone()).unwrap_or_default()
    }

    fn check(&mut self, syntax: &Syntax) -> Checked {
        self.inside.depth += 1;
        let checked = self.check_form(syntax);
        self.inside.depth -= 1;
        checked
    }

    fn check_form(&mut self, syntax: &Syntax) -> Checked {
        let (expr, found) = match &syntax.form {
            Form::Number(number) => (Expr::Number(*number), Type::Number),
            Form::Word(word) => self.word(syntax, word)?,
            Form::Quoted(name) => {
                let mut message = "a quoted name can only be given to a function".to_owned();
                message += &match self.not_a_value(name, None) {
                    Some(advice) => format!("; {advice}"),
                    None => ", as in `has('A.B')`".into(),
                };
                return Err(Mistake::new(&syntax.at, message));
            }
            Form::Member(owner, member) => self.member(syntax, owner, member)?,
            Form::Call(name, arguments) => self.call(syntax, name, arguments)?,
            Form::Not(inner) => (
                Expr::Not(Box::new(self.expect(inner, Type::Bool)?)),
                Type::Bool,
            ),
            Form::Negate(inner) => match self.check(inner)? {
                (point, Type::Point) => (scale(point, Expr::Number(-1.0)), Type::Point),
                other => {
                    let number = self.convert(inner, other, Type::Number)?;
                    (
                        Expr::binary(Operator::Subtract, Expr::Number(0.0), number),
                        Type::Number,
                    )
                }
            },
            Form::Binary(operator, sides) => self.binary(*operator, sides)?,
        };
        self.check_allowed(syntax, &expr)?;
        let expr = expr.folded();
        if expr.constant().is_some_and(|number| !number.is_finite()) {
            let message = format!("`{}` is not a finite number", self.written(syntax));
            return Err(Mistake::new(&syntax.at, message));
        }
        Ok((expr, found))
    }

    /// Refuses what reads something that does not exist where the expression stands.
    fn check_allowed(&self, syntax: &Syntax, expr: &Expr) -> Result<(), Mistake> {
        // A bare attribute reads `self` without a word of its own that could be checked.
        let implied = match expr {
            Expr::Of(owner, _) => owner.own_uses(),
            Expr::Ask(Question::OfAbility(_), arguments) => arguments[0].own_uses(),
            _ => Uses::empty(),
        };
        let missing = (expr.own_uses() | implied) - self.allowed - Uses::VARIABLES;
        let why = match missing {
            _ if missing.is_empty() => return Ok(()),
            Uses::RANDOM => "this is worked out again at any time, so it cannot be random",
            Uses::GATE => "only trees, queries and scenarios may ask it",
            Uses::EVENT => "there is no event or hit",
            Uses::RESULT => "only steps have a result",
            Uses::STACKS => "only an effect has stacks",
            Uses::HELD => "only an ability's steps have a held input",
            Uses::ITEM => "only a query's tests have an item, and what a `sum` adds up",
            Uses::TARGET => "there is no target",
            Uses::SOURCE => "there is no source",
            Uses::AGE => "nothing has started yet",
            _ if missing.contains(Uses::ME) => "there is no `self`, so say whose it is",
            _ => "only the actor's own attributes, its level and curves may be read",
        };
        let message = format!("`{}` cannot be used here: {why}", self.written(syntax));
        Err(Mistake::new(&syntax.at, message))
    }

    fn binary(&mut self, operator: Operator, [left, right]: &[Syntax; 2]) -> Checked {
        use Operator::{Add, And, Divide, Equal, Multiply, Or, Power, Remainder, Subtract};
        let (first, second) = both(self.check(left), self.check(right))?;
        let (takes, gives) = match (operator, first.1, second.1) {
            (Add | Subtract, Type::Point | Type::Actor | Type::Targets, _) => {
                let first = self.convert(left, first, Type::Point)?;
                let point = self.convert(right, second, Type::Point)?;
                let sign = Expr::Number(if operator == Add { 1.0 } else { -1.0 });
                return Ok((
                    geometry(Geometry::Add, [first, scale(point, sign)]),
                    Type::Point,
                ));
            }
            (Multiply, Type::Point, Type::Number) => {
                return Ok((scale(first.0, second.0), Type::Point));
            }
            (Multiply, Type::Number, Type::Point) => {
                return Ok((scale(second.0, first.0), Type::Point));
            }
            (Divide, Type::Point, Type::Number) => {
                let share = Expr::binary(Divide, Expr::Number(1.0), second.0);
                return Ok((scale(first.0, share), Type::Point));
            }
            (Equal, like @ (Type::Actor | Type::Point | Type::Targets), _) => {
                let like = if like == Type::Point {
                    like
                } else {
                    Type::Actor
                };
                let sides = [
                    self.convert(left, first, like)?,
                    self.convert(right, second, like)?,
                ];
                return Ok((geometry(Geometry::Same, sides), Type::Bool));
            }
            (Equal, Type::Ability, _) => {
                let sides = [first.0, self.convert(right, second, Type::Ability)?];
                return Ok((geometry(Geometry::Same, sides), Type::Bool));
            }
            (And | Or, ..) | (Equal, Type::Bool, _) => (Type::Bool, Type::Bool),
            (Add | Subtract | Multiply | Divide | Remainder | Power, ..) => {
                (Type::Number, Type::Number)
            }
            _ => (Type::Number, Type::Bool),
        };
        let (first, second) = both(
            self.convert(left, first, takes),
            self.convert(right, second, takes),
        )?;
        Ok((Expr::binary(operator, first, second), gives))
    }
}

/// Keeps the mistakes of both, so that all of an expression's are reported at once.
fn both<A, B>(first: Result<A, Mistake>, second: Result<B, Mistake>) -> Result<(A, B), Mistake> {
    match (first, second) {
        (Err(first), Err(second)) => Err(first.and(second)),
        (first, second) => Ok((first?, second?)),
    }
}

fn geometry<const N: usize>(function: Geometry, arguments: [Expr; N]) -> Expr {
    Expr::Geometry(function, Box::new(arguments))
}

fn scale(point: Expr, factor: Expr) -> Expr {
    geometry(Geometry::Scale, [point, factor])
}
