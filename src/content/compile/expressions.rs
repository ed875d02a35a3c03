//! Compiles numbers, conditions and other expressions where they stand.

use std::cell::Cell;
use std::sync::Arc;

use super::Compiler;
use super::advice;
use super::data::{self, OwnRows};
use super::names::Named;
use super::read::{Fields, Reader, unhandled, variant_name};
use super::variables::Scope;
use crate::base::ids::{
    AbilityId, AttributeId, CurveId, EffectId, Id, InputId, KeyId, TagId, TemplateId,
};
use crate::base::limits;
use crate::base::names::{lookup_key, same_name};
use crate::base::tags::TagQuery;
use crate::content::Role;
use crate::content::defs::Defs;
use crate::content::expr::{
    self, Expr, Formula, Mistake, NameKind, Operator, Property, Type, Uses, Vocabulary, Word,
};
use crate::content::files::{Node, Value, did_you_mean, span_in_text};
use crate::content::schema::{self, Bounds, Kind};

/// Compiles an expression from outside content. `actors` are its local variables, in order.
pub(crate) fn compile_expression(
    defs: &Defs,
    text: &str,
    has_self: bool,
    actors: &[&str],
) -> Result<(Expr, Type), Mistake> {
    let me = if has_self { Uses::ME } else { Uses::empty() };
    let mut scope = Scope::new(Uses::WORLD | Uses::GATE | me);
    for name in actors {
        scope.declare_local(name, Type::Actor, crate::content::defs::Start::Unset);
    }
    let mut names = Names {
        defs,
        hints_left: &Cell::new(8),
        scope: &mut scope,
        room: limits::FORMULA_VALUES,
        own_rows: &OwnRows::default(),
    };
    expr::compile(text, None, names.scope.allowed, &mut names)
}

struct Names<'a> {
    defs: &'a Defs,
    hints_left: &'a Cell<u32>,
    scope: &'a mut Scope,
    /// How many more values formulas may write out.
    room: usize,
    own_rows: &'a OwnRows,
}

macro_rules! for_kind {
    ($kind:expr, $id:ident => $body:expr) => {
        match $kind {
            NameKind::Tag => {
                type $id = TagId;
                $body
            }
            NameKind::Attribute => {
                type $id = AttributeId;
                $body
            }
            NameKind::Effect => {
                type $id = EffectId;
                $body
            }
            NameKind::Ability => {
                type $id = AbilityId;
                $body
            }
            NameKind::Input => {
                type $id = InputId;
                $body
            }
            NameKind::Template => {
                type $id = TemplateId;
                $body
            }
            NameKind::Key => {
                type $id = KeyId;
                $body
            }
            NameKind::Curve => {
                type $id = CurveId;
                $body
            }
        }
    };
}

impl Vocabulary for Names<'_> {
    fn variable(&mut self, name: &str) -> Option<(Expr, Type)> {
        self.scope.read(name)
    }

    fn find(&self, kind: NameKind, name: &str) -> Option<usize> {
        for_kind!(kind, I => I::find(self.defs, name).map(Id::index))
    }

    fn key_type(&self, key: usize) -> Type {
        self.defs.keys[KeyId::from_index(key)]
    }

    fn function(&self, name: &str) -> Option<(u16, Vec<Type>, Type)> {
        self.defs
            .registry
            .iter()
            .find_map(|(index, entry)| match entry.role {
                Role::Function(gives) if same_name(&entry.name, name) => Some((
                    index,
                    entry
                        .parameters
                        .iter()
                        .map(|parameter| parameter.1)
                        .collect(),
                    gives,
                )),
                _ => None,
            })
    }

    fn formula(&self, name: &str) -> Option<Arc<Formula>> {
        self.defs.formulas.get(&lookup_key(name)).cloned()
    }

    fn formula_names(&self) -> Vec<String> {
        // They are only for suggestions, of which a load makes few.
        let formulas = self
            .defs
            .formulas
            .values()
            .take_while(|_| self.hints_left.get() > 0);
        formulas.map(|formula| formula.name.clone()).collect()
    }

    fn expand(&mut self, size: usize) -> bool {
        self.room = self.room.saturating_sub(size);
        self.room > 0
    }

    fn cell(&self, table: &str, row: Option<&str>, column: &str) -> Result<Expr, String> {
        let suggest =
            |name: &str, known: &mut dyn Iterator<Item = &str>| match self.hints_left.get() {
                0 => String::new(),
                _ => self.suggest(name, None, &Vec::from_iter(known)),
            };
        data::cell(self.defs, table, row, column, self.own_rows, &suggest)
    }

    fn snapshot(&mut self, expr: Expr, of: Type) -> Result<Expr, String> {
        self.scope.snapshot(expr, of)
    }

    fn suggest(&self, name: &str, kind: Option<NameKind>, others: &[&str]) -> String {
        if let Some(reason) =
            kind.and_then(|kind| for_kind!(kind, I => I::why_unusable(self.defs, name)))
        {
            return format!("; {reason}");
        }
        if self
            .hints_left
            .replace(self.hints_left.get().saturating_sub(1))
            == 0
        {
            return String::new();
        }
        if kind == Some(NameKind::Effect) && self.defs.tags.find(name).is_some() {
            return format!(
                "; that is a tag, and `effect_count({name})` counts the effects that have it"
            );
        }
        let mut activation_only = self.scope.activation_only.iter();
        if kind == Some(NameKind::Attribute) && activation_only.any(|var| same_name(var, name)) {
            return "; only the ability's `steps` and `on_end` can read its `vars`, so put it in `memory`".into();
        }
        let mut known = others.to_vec();
        if let Some(kind) = kind {
            for_kind!(kind, I => known.extend(I::names(self.defs)));
        }
        did_you_mean(name, known)
    }

    fn variable_names(&self) -> Vec<String> {
        self.scope.names().map(str::to_owned).collect()
    }

    fn custom_function_names(&self) -> Vec<String> {
        let functions = self
            .defs
            .registry
            .iter()
            .filter(|(_, entry)| matches!(entry.role, Role::Function(_)));
        functions.map(|(_, entry)| entry.name.to_string()).collect()
    }
}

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

    /// Runs `compile` with the names of `scope`, and counts what formulas write out into `node`.
    pub(super) fn with_names<T>(
        &mut self,
        node: &Node,
        scope: &mut Scope,
        compile: impl FnOnce(&mut dyn Vocabulary) -> T,
    ) -> T {
        let room = self.expansion_left.min(limits::FORMULA_VALUES);
        let mut names = Names {
            defs: &self.defs,
            hints_left: &self.hints_left,
            scope,
            room,
            own_rows: &self.own_rows,
        };
        let compiled = compile(&mut names);
        let written = room - names.room;
        self.expand(node.span, written);
        compiled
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
