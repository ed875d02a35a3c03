//! Syntax to a typed expression, with names resolved and constants folded.

mod calls;

use super::functions::{self, FIELDS, MEMBERS, WORDS};
use super::parse::{Form, Mistake, Syntax, parse};
use super::tree::{Expr, Geometry, NameKind, Operator, Property, Uses, Word};
use super::value::Type;
use crate::base::ids::Id;

/// The names that mean something where an expression stands.
pub(crate) trait Vocabulary {
    /// A variable, or an actor of a scenario's cast.
    fn variable(&mut self, name: &str) -> Option<(Expr, Type)>;

    fn find(&self, kind: NameKind, name: &str) -> Option<usize>;

    fn key_type(&self, key: usize) -> Type;

    /// A registered function: its index, what it takes and what it gives.
    fn function(&self, name: &str) -> Option<(u16, Vec<Type>, Type)>;

    /// Stores `expr` once, when the effect or spawn is made, and returns what reads it back.
    fn snapshot(&mut self, expr: Expr, of: Type) -> Result<Expr, String>;

    /// A "did you mean" among the names of `kind` and `others`.
    fn suggest(&self, name: &str, kind: Option<NameKind>, others: &[&str]) -> String;

    fn variable_names(&self) -> Vec<String>;

    fn custom_function_names(&self) -> Vec<String>;
}

const KINDS: [(NameKind, &str); 8] = [
    (NameKind::Ability, "an ability"),
    (NameKind::Effect, "an effect"),
    (NameKind::Template, "an actor, a projectile or a zone"),
    (NameKind::Attribute, "an attribute"),
    (NameKind::Tag, "a tag"),
    (NameKind::Key, "a key"),
    (NameKind::Curve, "a curve"),
    (NameKind::Input, "an input"),
];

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
}

impl Checker<'_> {
    fn expect(&mut self, syntax: &Syntax, wanted: Type) -> Result<Expr, Mistake> {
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
        let (expr, found) = match &syntax.form {
            Form::Number(number) => (Expr::Number(*number), Type::Number),
            Form::Word(word) => self.word(syntax, word)?,
            Form::Quoted(_) => {
                let message = "a quoted name can only be given to a function, as in `has('A.B')`";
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
        self.permit(syntax, &expr)?;
        let expr = expr.folded();
        if expr.constant().is_some_and(|number| !number.is_finite()) {
            let message = format!("`{}` is not a finite number", self.written(syntax));
            return Err(Mistake::new(&syntax.at, message));
        }
        Ok((expr, found))
    }

    fn permit(&self, syntax: &Syntax, expr: &Expr) -> Result<(), Mistake> {
        let implied = if let Expr::Of(owner, _) = expr {
            owner.own_uses()
        } else {
            Uses::empty()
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
            Uses::ITEM => "only a query's tests have an item",
            Uses::TARGET => "there is no target",
            Uses::SOURCE => "there is no source",
            Uses::AGE => "nothing has started yet",
            _ if missing.contains(Uses::ME) => "there is no `self`, so say whose it is",
            _ => "only the actor's own attributes, its level and curves may be read",
        };
        let message = format!("`{}` cannot be used here: {why}", self.written(syntax));
        Err(Mistake::new(&syntax.at, message))
    }

    fn word(&mut self, syntax: &Syntax, word: &str) -> Checked {
        match word {
            "true" | "false" => return Ok((Expr::Number(f64::from(word == "true")), Type::Bool)),
            "none" => return Ok((Expr::Nothing, Type::Actor)),
            "empty" => return Ok((Expr::Nothing, Type::Targets)),
            "event" | "hit" | "result" | "key" => {
                return Err(Mistake::new(
                    &syntax.at,
                    format!("`{word}` needs a dot and a name after it"),
                ));
            }
            _ => {}
        }
        if let Some(&(_, word, found)) = WORDS.iter().find(|known| known.0 == word) {
            return Ok((Expr::Word(word), found));
        }
        if let Some(variable) = self.names.variable(word) {
            return Ok(variable);
        }
        if let Some(id) = self.names.find(NameKind::Attribute, word) {
            return Ok((
                Expr::ME.of(Property::Attribute(Id::from_index(id))),
                Type::Number,
            ));
        }
        let hint = if self.names.find(NameKind::Key, word).is_some() {
            format!("; did you mean `key.{word}`?")
        } else {
            let variables = self.names.variable_names();
            let known = WORDS.iter().map(|known| known.0).chain(functions::KEYWORDS);
            let known: Vec<&str> = known.chain(variables.iter().map(String::as_str)).collect();
            self.other_kind(word) + &self.names.suggest(word, Some(NameKind::Attribute), &known)
        };
        Err(Mistake::new(
            &syntax.at,
            format!("unknown attribute or variable `{word}`{hint}"),
        ))
    }

    fn member(&mut self, syntax: &Syntax, owner: &Syntax, member: &str) -> Checked {
        let at = syntax.at.end.saturating_sub(member.len())..syntax.at.end;
        match &owner.form {
            Form::Word(word @ ("event" | "hit" | "result")) => {
                let is_result = *word == "result";
                let fields = &FIELDS[if is_result {
                    functions::FIRST_RESULT_FIELD
                } else {
                    0
                }..];
                let Some(&(_, field, found)) = fields.iter().find(|field| field.0 == member) else {
                    let known: Vec<&str> = fields.iter().map(|field| field.0).collect();
                    let hint = self.names.suggest(member, None, &known);
                    return Err(Mistake::new(
                        &at,
                        format!("`{word}` has no field `{member}`{hint}"),
                    ));
                };
                let word = if is_result {
                    Word::Result(field)
                } else {
                    Word::Event(field)
                };
                return Ok((Expr::Word(word), found));
            }
            Form::Word("key") => return self.key(Expr::ME, member, &at),
            Form::Member(actor, "key") => {
                let actor = self.expect(actor, Type::Actor)?;
                return self.key(actor, member, &at);
            }
            _ => {}
        }
        let checked = self.check(owner)?;
        let attribute = self.names.find(NameKind::Attribute, member);
        if let Some(id) = attribute.filter(|_| checked.1 != Type::Point) {
            let actor = self.convert(owner, checked, Type::Actor)?;
            return Ok((
                actor.of(Property::Attribute(Id::from_index(id))),
                Type::Number,
            ));
        }
        if let Some(axis) = ["x", "y", "z"].iter().position(|&axis| axis == member) {
            let point = self.convert(owner, checked, Type::Point)?;
            return Ok((geometry(Geometry::Coordinate(axis), [point]), Type::Number));
        }
        if member == "position" {
            return Ok((self.convert(owner, checked, Type::Point)?, Type::Point));
        }
        if let Some(&(_, property, found)) = MEMBERS.iter().find(|known| known.0 == member) {
            return Ok((
                self.convert(owner, checked, Type::Actor)?.of(property),
                found,
            ));
        }
        let known: Vec<&str> = MEMBERS
            .iter()
            .map(|known| known.0)
            .chain(["position"])
            .collect();
        let hint = self
            .names
            .suggest(member, Some(NameKind::Attribute), &known);
        Err(Mistake::new(
            &at,
            format!("unknown attribute `{member}`{hint}"),
        ))
    }

    fn key(&self, actor: Expr, name: &str, at: &std::ops::Range<usize>) -> Checked {
        let id = self.find(NameKind::Key, name, at)?;
        Ok((
            actor.of(Property::Key(Id::from_index(id))),
            self.names.key_type(id),
        ))
    }

    fn find(
        &self,
        kind: NameKind,
        name: &str,
        at: &std::ops::Range<usize>,
    ) -> Result<usize, Mistake> {
        self.names.find(kind, name).ok_or_else(|| {
            let hint = self.other_kind(name) + &self.names.suggest(name, Some(kind), &[]);
            let kind = format!("{kind:?}").to_lowercase();
            Mistake::new(at, format!("unknown {kind} `{name}`{hint}"))
        })
    }

    /// Nothing, or what a name that is not of the kind wanted is instead, to end a message with.
    fn other_kind(&self, name: &str) -> String {
        let mut kinds = KINDS.iter();
        let found = kinds.find(|&&(kind, _)| self.names.find(kind, name).is_some());
        found.map_or_else(String::new, |(_, kind)| format!("; `{name}` is {kind}"))
    }

    /// An argument that names a definition: quoted, or bare with its dots.
    fn name(&self, kind: NameKind, syntax: &Syntax) -> Result<usize, Mistake> {
        match syntax.form {
            Form::Quoted(name) => self.find(kind, name, &syntax.at),
            _ => self.find(kind, self.written(syntax), &syntax.at),
        }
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
