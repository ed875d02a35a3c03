//! Expressions that the game or a scenario writes, outside content.

use std::fmt;
use std::ops::Range;

use hecs::Entity;

use super::{Content, Value, View, value};
use crate::content::compile_expression;
use crate::content::expr::{self, Expr, Type};
use crate::sim::Eval;

/// A compiled expression about some named actors, for tooltips, quests and tests.
///
/// ```
/// # use hecs_gas::{Content, Pose, Simulation, Value};
/// let content = Content::from_ron(r#"(attributes: { "armor": 25 }, actors: { "knight": () })"#)?;
/// let taken = content.expression("100 / (100 + wearer.armor)", &["wearer"])?;
///
/// let mut sim = Simulation::new(content, ());
/// let knight = sim.spawn("knight", Pose::default())?;
/// assert_eq!(sim.view().evaluate(&taken, &[knight]), Value::Number(0.8));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Expression {
    expr: Expr,
    of: Type,
    /// Which of the actors is `self`.
    me: Option<usize>,
    content: Content,
}

impl Expression {
    /// What it gives.
    pub fn value_type(&self) -> Type {
        self.of
    }
}

impl fmt::Debug for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Expression")
            .field("value_type", &self.of)
            .finish_non_exhaustive()
    }
}

/// What is wrong with an expression.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ExpressionError {
    message: String,
    at: Range<usize>,
}

impl ExpressionError {
    /// The bytes of the text that are at fault.
    pub fn at(&self) -> Range<usize> {
        self.at.clone()
    }
}

impl Content {
    /// Compiles an expression in which each of `actors` names an actor. It cannot be random.
    ///
    /// If one is called `self`, a bare attribute is that actor's.
    pub fn expression(&self, text: &str, actors: &[&str]) -> Result<Expression, ExpressionError> {
        let me = actors.iter().position(|&name| name == "self");
        match compile_expression(&self.defs, text, me.is_some(), actors) {
            Ok((expr, of)) => Ok(Expression {
                expr,
                of,
                me,
                content: self.clone(),
            }),
            Err(mistake) => Err(ExpressionError {
                message: mistake.message,
                at: mistake.at,
            }),
        }
    }
}

impl View<'_> {
    /// Works out an expression, with its actors in the order in which they were named.
    ///
    /// It is [`Value::None`] if the expression was compiled for other content, or reads what an
    /// online client is not told.
    pub fn evaluate(&self, expression: &Expression, actors: &[Entity]) -> Value {
        let reader = self.reader();
        let (theirs, ours) = (&*expression.content.defs, reader.defs);
        if !std::ptr::eq(theirs, ours)
            && (theirs.hash != ours.hash || theirs.registry.iter().next().is_some())
        {
            return Value::None;
        }
        let locals: Vec<expr::Value> = actors
            .iter()
            .map(|&actor| reader.state.id_of(actor).into())
            .collect();
        let me = expression.me.and_then(|me| locals.get(me)?.object());
        let eval = Eval {
            locals: &locals,
            ..me.map_or(reader.bare_eval(), |me| reader.eval(me))
        };
        if me.is_some_and(|me| reader.lacks_own_words(me, &expression.expr)) {
            return Value::None;
        }
        let value = reader.if_known(|| eval.value(&expression.expr));
        value.map_or(Value::None, |value| {
            value::to_public(reader, &value, expression.of)
        })
    }
}
