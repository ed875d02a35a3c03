//! The expression language: every number and condition in content.
//!
//! Text is parsed to syntax, checked against a [`Vocabulary`] into an [`Expr`], and evaluated
//! against an [`Env`].

mod check;
mod eval;
mod lists;
mod parse;
mod tree;
mod value;

pub(crate) use super::schema::reserved::is_reserved;
pub(crate) use check::{Formula, Vocabulary, compile, compile_formula};
pub(crate) use eval::Env;
pub(crate) use parse::{Mistake, is_word};
pub(crate) use tree::{
    AbilityFact, Expr, Field, Geometry, Math, NameKind, Operator, Property, Question, Uses,
    ValueName, Word,
};
pub use value::Type;
pub(crate) use value::Value;
