//! Tells the checker of expressions what each name means where it stands.

use std::cell::Cell;
use std::sync::Arc;

use super::Compiler;
use super::data::{self, OwnRows};
use super::names::Named;
use super::variables::Scope;
use crate::base::ids::{
    AbilityId, AttributeId, CurveId, EffectId, Id, InputId, KeyId, TagId, TallyId, TemplateId,
};
use crate::base::limits;
use crate::base::names::{lookup_key, same_name};
use crate::content::Role;
use crate::content::defs::Defs;
use crate::content::expr::{self, Expr, Formula, Mistake, NameKind, Type, Uses, Vocabulary};
use crate::content::files::{Node, did_you_mean};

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
            NameKind::Tally => {
                type $id = TallyId;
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

    fn named_value(&mut self, name: &str, is_live: bool) -> Result<Expr, String> {
        let Some(&id) = self.defs.value_names.get(&lookup_key(name)) else {
            let known = self.defs.value_names.keys().map(String::as_str);
            let hint = match self.hints_left.get() {
                0 => String::new(),
                _ => self.suggest(name, None, &Vec::from_iter(known)),
            };
            return Err(format!(
                "unknown value `{name}`: no ability has it in `values`{hint}"
            ));
        };
        self.scope.named_value(name, id, is_live)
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
}
