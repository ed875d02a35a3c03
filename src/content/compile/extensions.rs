//! Finds a variant among what the game registered, and only then among the built-in ones.

use super::Compiler;
use super::read::{Fields, Reader, built_in_variant, check_named, peek};
use super::variables::Scope;
use crate::base::names::same_name;
use crate::content::Role;
use crate::content::defs::CustomCall;
use crate::content::expr::Expr;
use crate::content::files::{Field, Node, Value, did_you_mean};
use crate::content::schema::Family;
use crate::content::schema::reserved::is_shared_with_parameters;

pub(super) enum Variant<'n> {
    BuiltIn(&'static str),
    Custom(Role, CustomUse<'n>),
}

/// A use of one of the game's extensions, whose arguments are still to be compiled.
pub(super) struct CustomUse<'n> {
    index: u16,
    /// One for each parameter. `None` has been reported.
    arguments: Vec<Option<&'n Node>>,
}

impl Compiler<'_> {
    /// `Name` or `Name(..)` in a family that games can add to. A game's name comes first, so that
    /// a later built-in variant cannot take it.
    pub(super) fn extensible_variant<'n>(
        &mut self,
        node: &'n Node,
        family: &Family,
    ) -> Option<(Variant<'n>, Fields<'n>)> {
        let registry = self.registry;
        if let Value::Call {
            name: Some(name),
            fields: written,
        } = &node.value
        {
            for &(role, record) in family.extensions {
                if let Some((index, _)) = registry.find(role, name) {
                    let mut fields = Fields::defaults(record, node.span);
                    fields.what = format!("`{name}`");
                    fields.layers.push(written);
                    let used = self.custom_use(index, node, written, &mut fields);
                    return Some((Variant::Custom(role, used), fields));
                }
            }
        }
        let is_here = |role| family.extensions.iter().any(|entry| entry.0 == role);
        let registered: Vec<&str> = (registry.iter())
            .filter(|(_, extension)| is_here(extension.role))
            .map(|(_, extension)| &*extension.name)
            .collect();
        let (name, fields) = built_in_variant(self, node, family, &registered)?;
        Some((Variant::BuiltIn(name), fields))
    }

    fn custom_use<'n>(
        &mut self,
        index: u16,
        node: &'n Node,
        written: &'n [Field],
        fields: &mut Fields,
    ) -> CustomUse<'n> {
        let extension = self.registry.get(index);
        let parameters = extension.parameters.iter().map(|(name, _)| name.as_str());
        let is_parameter = |name: &str| {
            parameters
                .clone()
                .any(|parameter| same_name(parameter, name))
        };
        fields.shadowed = (fields.declared.iter().map(|field| field.name))
            .filter(|name| is_parameter(name) && !is_shared_with_parameters(extension.role, name))
            .collect();

        let what = &fields.what;
        for (position, field) in written.iter().enumerate() {
            match &field.name {
                Some((name, _)) if is_parameter(name) => {}
                Some((name, span)) if fields.declares(name) => {
                    check_named(self, fields, name, *span, &field.node);
                }
                Some((name, span)) => {
                    let mut known: Vec<&str> = fields.names().collect();
                    known.extend(parameters.clone());
                    let hint = did_you_mean(name, known);
                    self.error(*span, format!("{what} has no field `{name}`{hint}"));
                }
                None if position == parameters.len() => {
                    self.error(field.node.span, format!("{what} takes {position} values"));
                }
                None => {}
            }
        }

        let mut arguments = Vec::new();
        for (position, parameter) in parameters.enumerate() {
            let unnamed = written.get(position).filter(|field| field.name.is_none());
            let argument = peek(node, parameter).or(unnamed.map(|field| &field.node));
            if argument.is_none() {
                self.error(node.span, format!("{what} needs `{parameter}`"));
            }
            arguments.push(argument);
        }
        CustomUse { index, arguments }
    }

    pub(super) fn custom_call(&mut self, used: CustomUse, scope: &mut Scope) -> CustomCall {
        let parameters = &self.registry.get(used.index).parameters;
        let mut arguments = Vec::new();
        for (argument, &(_, of)) in used.arguments.into_iter().zip(parameters) {
            arguments.push(argument.map_or(Expr::Nothing, |node| self.expr_of(node, of, scope)));
        }
        CustomCall {
            index: used.index,
            arguments,
        }
    }
}
