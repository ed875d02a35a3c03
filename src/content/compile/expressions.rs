//! Compiles numbers, conditions and other expressions where they stand.

use super::Compiler;
use super::advice;
use super::read::{Fields, Reader, unhandled, variant_name};
use super::variables::Scope;
use crate::base::tags::TagQuery;
use crate::content::expr::{self, Expr, Mistake, Operator, Property, Type, Uses, Word};
use crate::content::files::{Node, Value, span_in_text};
use crate::content::schema::{self, Bounds, Kind};

impl Compiler<'_> {
    /// An expression of the type `wanted`, or of whichever it has.
    pub(super) fn typed(
        &mut self,
        node: &Node,
        wanted: Option<Type>,
        scope: &mut Scope,
    ) -> Option<(Expr, Type)> {
        let accepts = |of: Type| wanted.is_none_or(|wanted| wanted == of);
        match &node.value {
            Value::Number(number) if accepts(Type::Number) => {
                Some((Expr::Number(*number), Type::Number))
            }
            Value::Bool(flag) if accepts(Type::Bool) => {
                Some((Expr::Number(f64::from(*flag)), Type::Bool))
            }
            Value::Text(text) => {
                let allowed = scope.allowed;
                self.with_names(node, scope, |names| {
                    expr::compile(text, wanted, allowed, names)
                })
                .map_err(|mistakes| self.report_mistakes(node, mistakes, scope.unit))
                .ok()
                .inspect(|(expr, _)| self.note_tag_tests(expr, node.span))
                .inspect(|(expr, _)| scope.reads_result |= expr.uses().contains(Uses::RESULT))
            }
            Value::Call { name: Some(_), .. } if wanted == Some(Type::Bool) => {
                Some((query_on(Word::Me, self.tag_query(node)?), Type::Bool))
            }
            _ => {
                if let Some(advice) = advice::value_by_level(node).filter(|_| accepts(Type::Number))
                {
                    self.error(node.span, advice);
                    return None;
                }
                let what = wanted.map_or("a value".into(), |wanted| wanted.to_string());
                self.expected(node, &format!("{what}, or an expression in quotes"))
            }
        }
    }

    pub(super) fn report_mistakes(&mut self, node: &Node, mistakes: Mistake, unit: advice::Unit) {
        for mistake in mistakes.all() {
            let span = span_in_text(self.report, node.span, mistake.at.start, mistake.at.end);
            let message = match mistake.percent_sign {
                Some(sign) => unit.percent_sign_advice(sign.number),
                None => mistake.message,
            };
            self.error(span, message);
        }
    }

    /// An expression that is required or has a default, of the type and bounds that the schema
    /// gives it. After a mistake it is a stand-in.
    pub(super) fn expr(&mut self, fields: &Fields, name: &str, scope: &mut Scope) -> Expr {
        debug_assert!(fields.is_never_absent(name), "`{name}` needs a default");
        let expr = self.optional_expr(fields, name, scope);
        expr.unwrap_or(Expr::Nothing)
    }

    /// As [`Self::expr`], for a field that may be left out and have no value.
    pub(super) fn optional_expr(
        &mut self,
        fields: &Fields,
        name: &str,
        scope: &mut Scope,
    ) -> Option<Expr> {
        let node = fields.value(name)?;
        Some(match fields.kind(name) {
            Kind::Number(bounds) => self.number(&node, bounds, scope),
            Kind::Probability => self.probability(&node, scope),
            Kind::Expression(of) => self.expr_of(&node, of, scope),
            _ => {
                debug_assert!(false, "the schema gives `{name}` no type of expression");
                Expr::Nothing
            }
        })
    }

    /// A required field whose type is that of the variable or the key that it is for.
    pub(super) fn expr_as(
        &mut self,
        fields: &Fields,
        name: &str,
        wanted: Type,
        scope: &mut Scope,
    ) -> Expr {
        let node = fields.get(name);
        node.map_or(Expr::Nothing, |node| self.expr_of(node, wanted, scope))
    }

    pub(super) fn expr_of(&mut self, node: &Node, wanted: Type, scope: &mut Scope) -> Expr {
        let typed = self.typed(node, Some(wanted), scope);
        let expr = typed.map_or(Expr::Nothing, |(expr, _)| expr);
        self.note_condition(&expr, node.span);
        expr
    }

    /// The bounds can be checked now only if it is constant.
    pub(super) fn number(&mut self, node: &Node, bounds: Bounds, scope: &mut Scope) -> Expr {
        let expr = self.expr_of(node, Type::Number, scope);
        let Bounds { least, most, .. } = bounds;
        if let Some(number) = expr.constant() {
            let rule = match number {
                _ if bounds.excludes_least && number <= least => format!("above {least}"),
                _ if number < least => format!("at least {least}"),
                _ if number > most => format!("at most {most}"),
                _ => return expr,
            };
            self.error(node.span, format!("this must be {rule}, and is {number}"));
        }
        expr
    }

    /// A number that is held to its bounds as a plain one is, unless it can vary.
    pub(super) fn scalable(
        &mut self,
        fields: &Fields,
        name: &str,
        scope: &mut Scope,
    ) -> Option<Expr> {
        let node = fields.value(name)?;
        let (expr, _) = self.typed(&node, Some(Type::Number), scope)?;
        if let (Some(number), Kind::Number(bounds)) = (expr.constant(), fields.kind(name)) {
            let value = Value::Number(number);
            self.literal(
                &Node {
                    span: node.span,
                    value,
                },
                bounds,
            )?;
        }
        Some(expr)
    }

    fn probability(&mut self, node: &Node, scope: &mut Scope) -> Expr {
        let chance = self.number(node, Bounds::NOT_NEGATIVE, scope);
        if let Some(number) = chance.constant().filter(|&number| number > 1.0) {
            let percent = if number <= 100.0 { number } else { 25.0 };
            let share = advice::tidy(percent / 100.0);
            let message = format!("a chance is at most 1: write {percent}% as {share}");
            self.error(node.span, message);
        }
        chance
    }

    /// The `when` of something that looks at candidates, which it reads as `target`.
    pub(super) fn candidate_condition(
        &mut self,
        fields: &Fields,
        scope: &mut Scope,
    ) -> Option<Expr> {
        let node = fields.get("when")?;
        // A bare tag query is about the candidate, as nothing else would be of use here.
        if variant_name(node).is_some() {
            return Some(query_on(Word::Target, self.tag_query(node)?));
        }
        scope.with(Uses::TARGET, |scope| {
            self.optional_expr(fields, "when", scope)
        })
    }

    pub(super) fn value_type(&mut self, node: &Node) -> Type {
        let of = self.chosen(node, &schema::VALUE_TYPE);
        of.unwrap_or(Type::Number)
    }

    /// A tag, a list of tags (any of them), or `Any`, `All`, `NoneOf` or `Exact`.
    pub(super) fn tag_query(&mut self, node: &Node) -> Option<TagQuery> {
        match &node.value {
            Value::Text(_) => return self.id(node).map(TagQuery::Has),
            Value::List(_) => return Some(TagQuery::Any(self.tag_queries(Some(node)))),
            _ => {}
        }
        let (name, fields) = self.variant(node, &schema::TAG_QUERY)?;
        Some(match name {
            "Any" => TagQuery::Any(self.tag_queries(fields.get("of"))),
            "All" => TagQuery::All(self.tag_queries(fields.get("of"))),
            "NoneOf" => TagQuery::None(self.tag_queries(fields.get("of"))),
            "Exact" => TagQuery::Exact(self.id_in(&fields, "tag")?),
            _ => return unhandled(name),
        })
    }

    fn tag_queries(&mut self, list: Option<&Node>) -> Vec<TagQuery> {
        let parts = self.list(list).iter();
        parts.filter_map(|part| self.tag_query(part)).collect()
    }
}

/// A tag query as an expression about an actor.
fn query_on(actor: Word, query: TagQuery) -> Expr {
    // Halving keeps a long list from making a deep expression.
    fn join(actor: Word, operator: Operator, mut parts: Vec<TagQuery>) -> Expr {
        match parts.len() {
            0 => Expr::Number(f64::from(operator == Operator::And)),
            1 => query_on(actor, parts.remove(0)),
            count => {
                let right = parts.split_off(count / 2);
                Expr::binary(
                    operator,
                    join(actor, operator, parts),
                    join(actor, operator, right),
                )
            }
        }
    }
    match query {
        TagQuery::Has(tag) => Expr::Word(actor).of(Property::Has(tag)),
        TagQuery::Exact(tag) => Expr::Word(actor).of(Property::HasExact(tag)),
        TagQuery::Any(parts) => join(actor, Operator::Or, parts),
        TagQuery::All(parts) => join(actor, Operator::And, parts),
        TagQuery::None(parts) => Expr::Not(Box::new(join(actor, Operator::Or, parts))),
    }
}
