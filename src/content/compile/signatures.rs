//! Holds the signatures that content declares in `extensions` to what the game has registered.

use super::declare::Sections;
use super::read::{Reader, unhandled};
use crate::base::limits;
use crate::base::names::same_name;
use crate::content::expr::{Type, is_word};
use crate::content::files::{Node, Report, Span, did_you_mean};
use crate::content::registry::{Extension, Registry, Role};
use crate::content::schema::{DECLARATION, VALUE_TYPE};

/// The registry to compile with: the game's, with the declarations' help, and with a stand-in for
/// each declared extension that it lacks. A stand-in is an error unless the registry
/// [trusts declarations](Registry::trusting_declarations), and then it keeps the extension's uses
/// from being reported too.
pub(super) fn verify(sections: &Sections, registry: &Registry, report: &mut Report) -> Registry {
    let mut complete = registry.clone();
    let nodes = sections.list("extensions");
    if let Some(extra) = nodes.get(limits::LIST_ENTRIES) {
        let most = limits::LIST_ENTRIES;
        report.error(
            extra.span,
            format!("there may be at most {most} extensions"),
        );
        return complete;
    }
    let mut earlier: Vec<(Extension, Span)> = Vec::new();
    for node in nodes {
        let Some((declared, span)) = read(node, report) else {
            continue;
        };
        let name = &declared.name;
        if let Some((_, first)) = earlier
            .iter()
            .find(|(other, _)| other.is_rival_of(&declared))
        {
            let first = report.place(*first);
            report.error(span, format!("`{name}` is already declared at {first}"));
            continue;
        }
        if let Some(mistake) = mistake_in(&declared, registry) {
            report.error(span, mistake);
        }
        complete.declare(declared.clone());
        earlier.push((declared, span));
    }
    complete
}

/// A declaration, and the place of its name.
fn read(node: &Node, report: &mut Report) -> Option<(Extension, Span)> {
    let (variant, fields) = report.variant(node, &DECLARATION)?;
    let gives = match variant {
        "Function" => report.choice(&fields, "gives", &VALUE_TYPE),
        _ => Type::Number,
    };
    let role = Role::declared_as(variant, gives).or_else(|| unhandled(variant))?;
    let mut parameters = Vec::new();
    for (name, key, of) in report.entries(fields.get("params")) {
        if parameters.len() == limits::LIST_ENTRIES {
            let most = limits::LIST_ENTRIES;
            report.error(key.span, format!("there may be at most {most} parameters"));
            break;
        }
        let of = report.chosen(of, &VALUE_TYPE).unwrap_or(Type::Number);
        parameters.push((name.to_owned(), of));
    }
    let help = fields
        .get("help")
        .and_then(|node| Reader::text(report, node));
    let name_node = fields.get("name")?;
    let name = Reader::text(report, name_node)?;
    if !is_word(name) {
        report.error(name_node.span, "an extension's name must be one word");
        return None;
    }
    let declared = Extension::without_code(role, name, parameters, help.unwrap_or_default());
    Some((declared, name_node.span))
}

fn mistake_in(declared: &Extension, registry: &Registry) -> Option<String> {
    let name = &declared.name;
    let registered = || registry.iter().map(|(_, extension)| extension);
    let rival = registered().find(|other| other.is_rival_of(declared));
    let namesake = rival.or_else(|| registered().find(|other| same_name(&other.name, name)));
    match namesake {
        Some(registered) if has_same_signature(registered, declared) => None,
        Some(registered) => Some(format!(
            "`{name}` is not declared as the game registers it, which is `{}`",
            registered.declaration()
        )),
        None if registry.trusts_declarations() => None,
        None if registered().next().is_none() => Some(format!(
            "`{name}` is declared, but this program has no extensions; only `check` and `lsp` \
             work without the game's code, so use the game's own program or `Registry`"
        )),
        None => {
            let hint = did_you_mean(name, registered().map(|other| &*other.name));
            Some(format!(
                "`{name}` is declared, but the game has not registered it{hint}"
            ))
        }
    }
}

/// The order of parameters matters, since content may give them by position.
fn has_same_signature(a: &Extension, b: &Extension) -> bool {
    let mut pairs = a.parameters.iter().zip(&b.parameters);
    a.role == b.role
        && a.parameters.len() == b.parameters.len()
        && pairs.all(|(a, b)| same_name(&a.0, &b.0) && a.1 == b.1)
}
