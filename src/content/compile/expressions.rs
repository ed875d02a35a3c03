//! Compiles numbers, conditions and other expressions where they stand.

use std::cell::Cell;

use super::Compiler;
use super::names::Named;
use super::read::{Fields, Reader, variant_name};
use super::variables::Scope;
use crate::base::ids::{
    AbilityId, AttributeId, CurveId, EffectId, Id, InputId, KeyId, TagId, TemplateId,
};
use crate::base::tags::TagQuery;
use crate::content::Role;
use crate::content::defs::{CustomCall, Defs};
use crate::content::expr::{
    self, Expr, Mistake, NameKind, Operator, Property, Type, Uses, Vocabulary, Word,
};
use crate::content::files::{Node, Value, did_you_mean, span_in_text};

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
    };
    expr::compile(text, None, names.scope.allowed, &mut names)
}

struct Names<'a> {
    defs: &'a Defs,
    hints_left: &'a Cell<u32>,
    scope: &'a mut Scope,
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
                Role::Function(gives) if *entry.name == *name => Some((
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
                let mut names = Names {
                    defs: &self.defs,
                    hints_left: &self.hints_left,
                    scope,
                };
                let compiled = expr::compile(text, wanted, allowed, &mut names);
                let report = |Mistake { at, message, .. }| {
                    self.error(
                        span_in_text(self.report, node.span, at.start, at.end),
                        message,
                    );
                };
                compiled.map_err(|it| it.all().for_each(report)).ok()
            }
            Value::Call { name: Some(_), .. } if wanted == Some(Type::Bool) => {
                Some((query_on(Word::Me, self.tag_query(node)?), Type::Bool))
            }
            _ => {
                let what = wanted.map_or("a value".into(), |wanted| wanted.to_string());
                self.expected(node, &format!("{what}, or an expression in quotes"))
            }
        }
    }

    /// `None` when the field is left out. After a mistake it is a stand-in.
    pub(super) fn expr(
        &mut self,
        node: Option<&Node>,
        wanted: Type,
        scope: &mut Scope,
    ) -> Option<Expr> {
        let typed = self.typed(node?, Some(wanted), scope);
        let expr = typed.map_or(Expr::Nothing, |typed| typed.0);
        self.note_condition(&expr, node?.span);
        Some(expr)
    }

    pub(super) fn number(&mut self, node: Option<&Node>, scope: &mut Scope) -> Option<Expr> {
        self.expr(node, Type::Number, scope)
    }

    /// A number that must not be below `least`, which can be checked now if it is constant.
    pub(super) fn at_least(
        &mut self,
        node: Option<&Node>,
        least: f64,
        scope: &mut Scope,
    ) -> Option<Expr> {
        let expr = self.number(node, scope)?;
        if let Some(number) = expr.constant().filter(|&number| number < least) {
            self.error(
                node?.span,
                format!("this must be at least {least}, and is {number}"),
            );
        }
        Some(expr)
    }

    /// A distance, a speed, a count or seconds.
    pub(super) fn amount(&mut self, node: Option<&Node>, scope: &mut Scope) -> Option<Expr> {
        self.at_least(node, 0.0, scope)
    }

    /// A condition: an expression, or a tag query of `self`.
    pub(super) fn condition(&mut self, node: Option<&Node>, scope: &mut Scope) -> Option<Expr> {
        self.expr(node, Type::Bool, scope)
    }

    pub(super) fn needed(
        &mut self,
        fields: &mut Fields,
        name: &'static str,
        wanted: Type,
        scope: &mut Scope,
    ) -> Expr {
        let node = self.need(fields, name);
        self.expr(node, wanted, scope).unwrap_or(Expr::Nothing)
    }

    pub(super) fn needed_amount(
        &mut self,
        fields: &mut Fields,
        name: &'static str,
        scope: &mut Scope,
    ) -> Expr {
        let node = self.need(fields, name);
        self.amount(node, scope).unwrap_or(Expr::Nothing)
    }

    pub(super) fn value_type(&mut self, node: &Node) -> Type {
        use Type::{Actor, Bool, Number, Point, Targets};
        let types = [
            ("Number", Number),
            ("Bool", Bool),
            ("Actor", Actor),
            ("Point", Point),
            ("Targets", Targets),
        ];
        self.choice(Some(node), &types).unwrap_or(Number)
    }

    /// A tag, a list of tags (any of them), or `Any`, `All`, `NoneOf` or `Exact`.
    pub(super) fn tag_query(&mut self, node: &Node) -> Option<TagQuery> {
        let parts = |compiler: &mut Self, list| -> Vec<TagQuery> {
            compiler
                .list(list)
                .iter()
                .filter_map(|part| compiler.tag_query(part))
                .collect()
        };
        match &node.value {
            Value::Text(_) => return self.id(node).map(TagQuery::Has),
            Value::List(_) => return Some(TagQuery::Any(parts(self, Some(node)))),
            _ => {}
        }
        let (name, mut fields) = self.variant(node, "a tag, a list of tags or a tag query");
        let query = match name {
            "Any" => Some(TagQuery::Any(parts(self, fields.arg("of")))),
            "All" => Some(TagQuery::All(parts(self, fields.arg("of")))),
            "NoneOf" => Some(TagQuery::None(parts(self, fields.arg("of")))),
            "Exact" => self.needed_id(&mut fields, "tag").map(TagQuery::Exact),
            _ => {
                return self.unknown_variant(node, "tag query", &["Any", "All", "NoneOf", "Exact"]);
            }
        };
        self.done(fields);
        query
    }

    /// `Name(..)` as a use of what the game registered for `role`, or `None` if it is not one.
    /// It takes the fields that are its parameters, or all of them if they are given in order.
    pub(super) fn custom(
        &mut self,
        role: Role,
        node: &Node,
        others: &[&str],
        scope: &mut Scope,
    ) -> Option<CustomCall> {
        let name = variant_name(node)?;
        let (index, extension) = self.defs.registry.find(role, name)?;
        let parameters = extension.parameters.clone();
        let given = self.variant(node, "").1.take_all();
        for (position, field) in given.iter().enumerate() {
            let known = || {
                parameters
                    .iter()
                    .map(|parameter| parameter.0.as_str())
                    .chain(others.iter().copied())
            };
            match &field.name {
                Some((field, span)) if !known().any(|known| known == field) => {
                    self.error(
                        *span,
                        format!(
                            "`{name}` has no field `{field}`{}",
                            did_you_mean(field, known())
                        ),
                    );
                }
                None if position == parameters.len() => {
                    self.error(field.node.span, format!("`{name}` takes {position} values"));
                }
                _ => {}
            }
        }
        let mut arguments = Vec::new();
        for (position, (parameter, of)) in parameters.iter().enumerate() {
            let unnamed = given
                .get(position)
                .filter(|field| field.name.is_none())
                .map(|field| &field.node);
            let argument = super::declare::peek(node, parameter).or(unnamed);
            if argument.is_none() {
                self.error(node.span, format!("`{name}` needs `{parameter}`"));
            }
            arguments.push(self.expr(argument, *of, scope).unwrap_or(Expr::Nothing));
        }
        Some(CustomCall { index, arguments })
    }

    /// Reports a variant that is neither built in nor registered for one of `roles`.
    pub(super) fn unknown<T>(
        &mut self,
        node: &Node,
        what: &str,
        built_in: &[&str],
        roles: &[Role],
    ) -> Option<T> {
        let registry = self.defs.registry.clone();
        let registered = registry
            .iter()
            .filter(|(_, entry)| roles.contains(&entry.role));
        let known: Vec<&str> = built_in
            .iter()
            .copied()
            .chain(registered.map(|(_, entry)| &*entry.name))
            .collect();
        self.unknown_variant(node, what, &known)
    }
}

/// A tag query as an expression about an actor.
pub(super) fn query_on(actor: Word, query: TagQuery) -> Expr {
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
