//! Declares constants and formulas, and checks each once, whether or not it is used.

use std::sync::Arc;

use super::Compiler;
use super::advice::Unit;
use super::declare::Declared;
use super::read::Reader;
use super::variables::Scope;
use crate::base::limits;
use crate::base::names::{lookup_key, same_name};
use crate::content::Role;
use crate::content::expr::{self, Expr, Formula, Type, Uses, is_reserved, is_word};
use crate::content::files::{Node, Value};
use crate::content::schema;

impl<'a> Compiler<'a> {
    /// Returns each with the node of its expression, to be checked once every name is declared.
    pub(super) fn declare_formulas(&mut self) -> Vec<(Arc<Formula>, &'a Node)> {
        let mut formulas = Vec::new();
        for (section, is_constant) in [("constants", true), ("formulas", false)] {
            for declared in self.sections.map(section) {
                let name = declared.name;
                if let Some(why) = self.why_not_a_formula_name(name, is_constant) {
                    let what = if is_constant { "constant" } else { "formula" };
                    self.error(
                        declared.span,
                        format!("a {what} cannot be called `{name}`: {why}"),
                    );
                    continue;
                }
                let (formula, node) = self.formula(declared, is_constant);
                let formula = Arc::new(formula);
                self.defs
                    .formulas
                    .insert(lookup_key(name), Arc::clone(&formula));
                formulas.push((formula, node));
            }
        }
        formulas
    }

    fn why_not_a_formula_name(&self, name: &str, is_constant: bool) -> Option<&'static str> {
        let is_registered = self.registry.iter().any(|(_, entry)| {
            matches!(entry.role, Role::Function(_)) && same_name(&entry.name, name)
        });
        Some(match name {
            _ if !is_word(name) => "it must be one word",
            _ if is_reserved(name) => "expressions keep that word for themselves",
            _ if self.sections.find("attributes", name).is_some() => "an attribute has that name",
            _ if self.defs.formulas.contains_key(&lookup_key(name)) => "a constant has that name",
            _ if is_registered && !is_constant => "the game has a function of that name",
            _ => return None,
        })
    }

    fn formula(&mut self, declared: &Declared<'a>, is_constant: bool) -> (Formula, &'a Node) {
        let mut body = Some(declared.node);
        let mut parameters = Vec::new();
        if !is_constant && matches!(declared.node.value, Value::Call { name: None, .. }) {
            let fields = self.fields(declared.node, &schema::FORMULA);
            parameters = self.formula_parameters(fields.get("params"));
            body = fields.get("gives");
        }
        let text = body.and_then(|node| match &node.value {
            Value::Text(text) => Some(text.clone()),
            Value::Number(number) => Some(format!("{number:?}")),
            Value::Bool(flag) if !is_constant => Some(flag.to_string()),
            _ => self.expected(node, "a number, or an expression in quotes"),
        });
        let formula = Formula {
            name: declared.name.to_owned(),
            parameters,
            // After a mistake, a stand-in keeps its uses from being reported too.
            text: text.unwrap_or_else(|| "1".into()),
            is_constant,
        };
        (formula, body.unwrap_or(declared.node))
    }

    fn formula_parameters(&mut self, node: Option<&Node>) -> Vec<(String, Type)> {
        let mut parameters: Vec<(String, Type)> = Vec::new();
        for (node, of) in self.typed_parameters(node) {
            let Some(name) = self.text(node) else {
                continue;
            };
            if parameters.len() == limits::LIST_ENTRIES {
                let most = limits::LIST_ENTRIES;
                self.error(
                    node.span,
                    format!("a formula may have at most {most} parameters"),
                );
                break;
            }
            if !is_word(name) || is_reserved(name) {
                let why = "it must be one word, and not one that expressions keep for themselves";
                self.error(
                    node.span,
                    format!("a parameter cannot be called `{name}`: {why}"),
                );
            } else if parameters.iter().any(|(other, _)| same_name(other, name)) {
                self.error(node.span, format!("the parameter `{name}` is listed twice"));
            }
            parameters.push((name.to_owned(), of));
        }
        parameters
    }

    pub(super) fn check_formulas(&mut self, formulas: &[(Arc<Formula>, &Node)]) {
        for (formula, node) in formulas {
            // Which row is its own depends on where a formula is called.
            self.own_rows.may_lack_row = !formula.is_constant;
            let scope = &mut Scope::of_owner(Uses::all(), Vec::new());
            match self.with_names(node, scope, |names| expr::compile_formula(formula, names)) {
                Err(mistakes) => self.report_mistakes(node, mistakes, Unit::default()),
                Ok((expr, of))
                    if formula.is_constant && (of != Type::Number || expr.constant().is_none()) =>
                {
                    let message = format!(
                        "`{}` is not a number that is known at load, so it belongs in `formulas`",
                        formula.name
                    );
                    self.error(node.span, message);
                }
                Ok(_) => {}
            }
        }
        self.own_rows.may_lack_row = false;
    }

    /// Works out an expression that stands for a plain number.
    pub(super) fn plain_expression(&mut self, node: &Node, text: &str) -> Option<f64> {
        let scope = &mut Scope::of_owner(Uses::all(), Vec::new());
        let compiled = self.with_names(node, scope, |names| {
            expr::compile(text, Some(Type::Number), Uses::all(), names)
        });
        let why = match compiled {
            Ok((Expr::Number(number), _)) => return Some(number),
            Ok((expr, _)) if lacks_only_cells(&expr) => return None,
            Ok(_) => "this can change during a fight".into(),
            Err(mistake) => mistake.message,
        };
        let message = format!("expected a plain number, or an expression of constants: {why}");
        self.error(node.span, message);
        None
    }
}

/// Whether it would be constant, but for cells that a base leaves to those that extend it.
fn lacks_only_cells(expr: &Expr) -> bool {
    match expr {
        Expr::Word(_) | Expr::Of(..) | Expr::Geometry(..) | Expr::Ask(..) => false,
        _ => expr.children().iter().all(lacks_only_cells),
    }
}
