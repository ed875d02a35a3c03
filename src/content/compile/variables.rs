//! What an expression may read where it stands, and the variables that are declared there.

use std::sync::Arc;

use super::Compiler;
use super::advice::Unit;
use super::read::{Fields, Reader, peek};
use super::values::Carrier;
use crate::base::ids::{AbilityId, EffectId, TemplateId};
use crate::base::limits;
use crate::base::names::same_name;
use crate::content::defs::{InheritedVariable, Slot, Start, Variable};
use crate::content::expr::{Expr, Type, Uses, Word, is_reserved, is_word};
use crate::content::files::{Node, Span, Value};

/// What can be read wherever there is an actor.
pub(super) const ANYWHERE: Uses = Uses::ME.union(Uses::SOURCE).union(Uses::WORLD);

#[derive(Default)]
pub(super) struct Scope {
    pub allowed: Uses,
    /// Whether anything compiled since the last program ended reads `result`.
    pub reads_result: bool,
    /// Of the effect, grant or spawn.
    pub owned: Vec<Variable>,
    /// Of the program being compiled.
    pub locals: Vec<Variable>,
    /// Whether `snapshot` has somewhere to store its value.
    pub takes_snapshots: bool,
    /// The locals that a `Set` declared and that nothing has read, each with its place.
    pub unread: Vec<(u16, Span)>,
    /// The counter of the innermost loop.
    pub index: Option<u16>,
    /// While an ability's `on_end` is compiled, the names and types of its activation's variables.
    pub activation: Vec<(Arc<str>, Type)>,
    /// Those of them that it has read.
    pub inherited: Vec<InheritedVariable>,
    /// The names in an ability's `vars`, for advice where they are out of reach.
    pub activation_only: Vec<String>,
    /// The ability that is being compiled.
    pub ability: Option<AbilityId>,
    /// Its named values, each with what reads it.
    pub values: Vec<(Arc<str>, Expr)>,
    /// Whether only `value(..)` reads them, as in an effect that is the ability's cost.
    pub hides_values: bool,
    /// What the number being compiled counts in, for advice.
    pub unit: Unit,
}

impl Default for Uses {
    fn default() -> Self {
        Self::empty()
    }
}

impl Scope {
    pub fn new(allowed: Uses) -> Self {
        Self {
            allowed,
            ..Self::default()
        }
    }

    /// Of an effect or a spawn.
    pub fn of_owner(allowed: Uses, owned: Vec<Variable>) -> Self {
        Self {
            allowed,
            owned,
            takes_snapshots: true,
            ..Self::default()
        }
    }

    /// Compiles something that may also read `more`.
    pub fn with<T>(&mut self, more: Uses, compile: impl FnOnce(&mut Self) -> T) -> T {
        self.only(self.allowed | more, compile)
    }

    /// Compiles something that is worked out again at any time, and so cannot be random.
    pub fn live<T>(&mut self, compile: impl FnOnce(&mut Self) -> T) -> T {
        self.only(self.allowed - Uses::RANDOM, compile)
    }

    fn only<T>(&mut self, allowed: Uses, compile: impl FnOnce(&mut Self) -> T) -> T {
        let outside = std::mem::replace(&mut self.allowed, allowed);
        let compiled = compile(self);
        self.allowed = outside;
        compiled
    }

    pub fn counting_in<T>(&mut self, unit: Unit, compile: impl FnOnce(&mut Self) -> T) -> T {
        let outside = std::mem::replace(&mut self.unit, unit);
        let compiled = compile(self);
        self.unit = outside;
        compiled
    }

    pub fn find(&self, name: &str) -> Option<(Slot, Type)> {
        let among = |variables: &[Variable]| {
            (0..)
                .zip(variables)
                .find(|(_, variable)| same_name(&variable.name, name))
                .map(|(slot, variable)| (slot, variable.of))
        };
        let local = among(&self.locals).map(|(slot, of)| (Slot::Local(slot), of));
        local.or(among(&self.owned).map(|(slot, of)| (Slot::Owned(slot), of)))
    }

    pub fn read(&mut self, name: &str) -> Option<(Expr, Type)> {
        if let Some(value) = self.own_value(name).filter(|_| !self.hides_values) {
            return Some((value.clone(), Type::Number));
        }
        let counter = self
            .index
            .filter(|_| name == "index")
            .map(|slot| (Slot::Local(slot), Type::Number));
        Some(
            match self.find(name).or(counter).or_else(|| self.inherit(name))? {
                (Slot::Local(slot), of) => {
                    self.unread.retain(|unread| unread.0 != slot);
                    (Expr::Word(Word::Local(slot)), of)
                }
                (Slot::Owned(slot), of) => (Expr::Word(Word::Owned(slot)), of),
            },
        )
    }

    /// Declares a copy of one of the activation's variables, when `on_end` first reads it. A name
    /// that `on_end` has set before then is its own, so this never changes what older content means.
    fn inherit(&mut self, name: &str) -> Option<(Slot, Type)> {
        let mut variables = (0..).zip(&self.activation);
        let (activation_slot, &(_, of)) =
            variables.find(|(_, (known, _))| same_name(known, name))?;
        let slot = self.declare_local(name, of, Start::Unset);
        self.inherited.push(InheritedVariable {
            slot,
            activation_slot,
        });
        Some((Slot::Local(slot), of))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.locals
            .iter()
            .chain(&self.owned)
            .map(|variable| &*variable.name)
            .chain(self.activation.iter().map(|(name, _)| &**name))
            .chain(self.values.iter().map(|(name, _)| &**name))
            .filter(|name| is_word(name))
    }

    pub fn declare_local(&mut self, name: &str, of: Type, start: Start) -> u16 {
        declare(&mut self.locals, name, of, start)
    }

    pub fn declare_owned(&mut self, name: &str, of: Type, start: Start) -> u16 {
        declare(&mut self.owned, name, of, start)
    }

    pub fn snapshot(&mut self, expr: Expr, of: Type) -> Result<Expr, String> {
        let mut reads_local = false;
        expr.walk(&mut |part| reads_local |= matches!(part, Expr::Word(Word::Local(_))));
        if !self.takes_snapshots || reads_local {
            return Err(
                "only an effect or a spawn takes snapshots, as it is made; here, `Set` a variable"
                    .into(),
            );
        }
        Ok(Expr::Word(Word::Owned(self.declare_owned(
            "(snapshot)",
            of,
            Start::From(expr),
        ))))
    }
}

/// One past the limit is kept, so that [`Compiler::check_variable_count`] sees it.
fn declare(variables: &mut Vec<Variable>, name: &str, of: Type, start: Start) -> u16 {
    variables.truncate(limits::LIST_ENTRIES);
    variables.push(Variable {
        name: name.into(),
        of,
        start,
    });
    (variables.len() - 1) as u16
}

impl Compiler<'_> {
    /// Compiles the `params` and `vars` of effects and spawns first, since others give them values.
    pub(super) fn declare_variables(&mut self) {
        let sections = self.sections;
        for (id, effect) in super::numbered::<EffectId>(sections.map("effects")) {
            self.defs.effects[id].variables =
                self.in_definition(effect, |compiler| compiler.owner_variables(&[effect.node]));
        }
        for kind in ["actors", "projectiles", "zones"] {
            for template in sections.map(kind) {
                let line = if kind == "actors" {
                    self.ancestry(kind, "actor", template)
                } else {
                    vec![template.node]
                };
                let variables =
                    self.in_definition(template, |compiler| compiler.owner_variables(&line));
                if let Some(id) = self.defs.templates.find(template.name) {
                    self.defs.templates[id].variables = variables;
                }
            }
        }
    }

    fn owner_variables(&mut self, definitions: &[&Node]) -> Vec<Variable> {
        let mut scope = Scope::of_owner(ANYWHERE | Uses::TARGET | Uses::RANDOM, Vec::new());
        definitions
            .iter()
            .for_each(|definition| self.declare_owned(definition, &mut scope));
        scope.owned
    }

    /// A list of names of numbers, or a map from name to type.
    pub(super) fn typed_parameters<'n>(&mut self, node: Option<&'n Node>) -> Vec<(&'n Node, Type)> {
        match node {
            map @ Some(Node {
                value: Value::Map(_),
                ..
            }) => self
                .entries(map)
                .into_iter()
                .map(|(_, name, of)| (name, self.value_type(of)))
                .collect(),
            list => self
                .list(list)
                .iter()
                .map(|name| (name, Type::Number))
                .collect(),
        }
    }

    fn declare_owned(&mut self, definition: &Node, scope: &mut Scope) {
        for (name, of) in self.typed_parameters(peek(definition, "params")) {
            if let Some(name) = self.variable_name(name, scope) {
                scope.declare_owned(name, of, Start::Required);
            }
        }
        self.variables(peek(definition, "vars"), scope, Scope::declare_owned);
    }

    /// Declares `{"name": first value, ..}` in order, so that each may read those before it.
    pub(super) fn variables(
        &mut self,
        node: Option<&Node>,
        scope: &mut Scope,
        declare: fn(&mut Scope, &str, Type, Start) -> u16,
    ) {
        for (_, name, value) in self.entries(node) {
            let (start, of) = self
                .typed(value, None, scope)
                .unwrap_or((Expr::Nothing, Type::Number));
            if let Some(name) = self.variable_name(name, scope) {
                declare(scope, name, of, Start::From(start));
            }
        }
    }

    pub(super) fn variable_name<'n>(&mut self, node: &'n Node, scope: &Scope) -> Option<&'n str> {
        let name = self.text(node)?;
        let why = match name {
            _ if !is_word(name) => "it must be one word",
            _ if is_reserved(name) => "expressions keep that word for themselves",
            _ if self.defs.attributes.find(name).is_some() => "an attribute has that name",
            _ if scope.find(name).is_some() => "another variable has that name",
            _ if scope.own_value(name).is_some() => "the ability has a value of that name",
            _ => return Some(name),
        };
        self.error(
            node.span,
            format!("a variable cannot be called `{name}`: {why}"),
        );
        None
    }

    pub(super) fn check_variable_count(&mut self, variables: &[Variable], span: Span) {
        if variables.len() > limits::LIST_ENTRIES {
            self.error(
                span,
                format!(
                    "a definition may have at most {} variables",
                    limits::LIST_ENTRIES
                ),
            );
        }
    }

    /// The `with` of a step or a rule that applies an effect.
    pub(super) fn effect_arguments(
        &mut self,
        effect: EffectId,
        fields: &Fields,
        scope: &mut Scope,
    ) -> Vec<(u16, Expr)> {
        self.note_carrier(Carrier::Effect(effect), fields.span, scope);
        let name = self.defs.effects.shared_name(effect);
        let variables = self.defs.effects[effect].variables.clone();
        self.arguments(&name, &variables, fields, scope)
    }

    /// The `with` of a `Spawn`.
    pub(super) fn spawn_arguments(
        &mut self,
        template: TemplateId,
        fields: &Fields,
        scope: &mut Scope,
    ) -> Vec<(u16, Expr)> {
        self.note_carrier(Carrier::Spawn(template), fields.span, scope);
        let name = self.defs.templates.shared_name(template);
        let variables = self.defs.templates[template].variables.clone();
        self.arguments(&name, &variables, fields, scope)
    }

    /// Compiles `with: {"name": value, ..}`, which must leave none of `owner`'s `params` out.
    fn arguments(
        &mut self,
        owner: &str,
        variables: &[Variable],
        fields: &Fields,
        scope: &mut Scope,
    ) -> Vec<(u16, Expr)> {
        let mut given = Vec::new();
        for (name, key, value) in self.entries(fields.get("with")) {
            match (0..)
                .zip(variables)
                .find(|(_, variable)| same_name(&variable.name, name) && is_word(name))
            {
                Some((slot, variable)) => {
                    given.push((slot, self.expr_of(value, variable.of, scope)))
                }
                None => {
                    let hint = self.hint(name, variables.iter().map(|variable| &*variable.name));
                    self.error(
                        key.span,
                        format!("`{owner}` has no parameter or variable `{name}`{hint}"),
                    );
                }
            }
        }
        for (slot, variable) in (0..).zip(variables) {
            if matches!(variable.start, Start::Required)
                && !given.iter().any(|given| given.0 == slot)
            {
                let name = &variable.name;
                self.error(
                    fields.span,
                    format!(
                        "`{owner}` needs a value for `{name}`, given as `with: {{\"{name}\": ..}}`"
                    ),
                );
            }
        }
        given
    }

    /// Effects that are applied with no values, so that they may have no `params`.
    pub(super) fn plain_effects(&mut self, node: Option<&Node>) -> Vec<EffectId> {
        let mut effects = Vec::new();
        for node in self.list(node) {
            let Some(effect) = self.id::<EffectId>(node) else {
                continue;
            };
            let variables = &self.defs.effects[effect].variables;
            if let Some(needed) = variables
                .iter()
                .find(|variable| matches!(variable.start, Start::Required))
            {
                let message = format!(
                    "this effect needs a value for `{}`, which only an `Apply` step or rule can give, in `with`",
                    needed.name
                );
                self.error(node.span, message);
            }
            effects.push(effect);
        }
        effects
    }

    /// Effects that something holds and later lets go of.
    pub(super) fn held_effects(&mut self, node: Option<&Node>) -> Vec<EffectId> {
        let effects = self.plain_effects(node);
        self.facts.held.extend(
            node.into_iter()
                .flat_map(|node| effects.iter().map(|&effect| (effect, node.span))),
        );
        effects
    }
}
