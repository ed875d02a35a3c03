//! The schema, in Markdown for people.

use std::fmt::Write;

use super::sites::alternatives;
use super::spaces;
use crate::content::schema::{Bounds, Field, Function, Kind, Omitted, Record};
use crate::content::{Extension, Role};

/// As a block of code. A designer's text cannot close it, since the fence is longer than any in that.
pub fn code(text: &str) -> String {
    let longest = text
        .split(|letter| letter != '`')
        .map(str::len)
        .max()
        .unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}ron\n{text}\n{fence}")
}

/// A designer's text, so that it shows as it is written.
pub fn plain(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        if "\\`*_[]<>|#!&~".contains(letter) {
            escaped.push('\\');
        }
        escaped.push(if letter.is_control() { ' ' } else { letter });
    }
    escaped
}

pub fn offered(fields: Vec<&'static Field>) -> impl Iterator<Item = &'static Field> {
    fields
        .into_iter()
        .filter(|field| !matches!(field.kind, Kind::Refused(_)))
}

/// `Name(required, optional?; named)`, as the manual writes it.
pub fn signature(variant: &Record) -> String {
    let mut by_position = Vec::new();
    let mut by_name = Vec::new();
    for field in offered(variant.fields()) {
        match (field.is_positional, field.default) {
            (true, Omitted::Required) => by_position.push(field.name.to_owned()),
            (true, _) => by_position.push(format!("{}?", field.name)),
            (false, _) => by_name.push(field.name),
        }
    }
    let name = variant.name;
    match (by_position.join(", "), by_name.join(", ")) {
        (first, rest) if !rest.is_empty() => format!("{name}({first}; {rest})"),
        (first, _) if !first.is_empty() => format!("{name}({first})"),
        _ => name.into(),
    }
}

pub fn variant(variant: &Record) -> String {
    let mut page = format!("{}\n\n{}\n", code(&signature(variant)), variant.help);
    for field in offered(variant.fields()) {
        _ = write!(page, "\n- `{}`: {}", field.name, field_help(field));
    }
    page
}

pub fn field(field: &Field) -> String {
    let heading = code(&format!("{}: {}", field.name, holds(field.kind)));
    match field.kind {
        Kind::Refused(why) => format!("This {why}."),
        _ => format!("{heading}\n\n{}", field_help(field)),
    }
}

pub fn field_help(field: &Field) -> String {
    format!("{} {}", field.help, default(field))
}

fn default(field: &Field) -> String {
    match field.default {
        Omitted::Required | Omitted::Described("required") => "Required.".into(),
        Omitted::Nothing => "Default: none.".into(),
        Omitted::Value(value) => format!("Default: `{value}`."),
        Omitted::Described(words) => format!("Default: {words}."),
    }
}

/// What may be written for a kind, in a few words.
pub fn holds(kind: Kind) -> String {
    let joined = |kinds: &[Kind], between| {
        Vec::from_iter(kinds.iter().map(|&kind| holds(kind))).join(between)
    };
    match kind {
        Kind::Flag => "true or false".into(),
        Kind::Plain(bounds) => format!("plain number{}", range(bounds)),
        Kind::Whole(least, u32::MAX) => format!("whole number from {least}"),
        Kind::Whole(least, most) => format!("whole number from {least} to {most}"),
        Kind::Number(bounds) => format!("number{}", range(bounds)),
        Kind::Probability => "number from 0 to 1".into(),
        Kind::Expression(of) => format!("expression that gives {of}"),
        Kind::AnyExpression => "expression".into(),
        Kind::Name(names) => spaces::of(names)
            .first()
            .map_or("name".into(), |space| spaces::noun(space)),
        Kind::Text => "text".into(),
        Kind::Word(words) => words.join(" | "),
        Kind::Fields(record) => record.name.into(),
        Kind::OneOf(family) if family.name == "choice" => family.names().join(" | "),
        Kind::OneOf(family) => family.name.into(),
        Kind::Generated(_) => joined(&alternatives(kind), " | "),
        Kind::Tuple(kinds) => format!("({})", joined(kinds, ", ")),
        Kind::OrNone(kind) => format!("{} | None", holds(*kind)),
        Kind::List(item) => format!("[{}]", holds(*item)),
        Kind::Map(key, value) => format!("{{{}: {}}}", holds(*key), holds(*value)),
        Kind::Either(kinds) => joined(kinds, " | "),
        Kind::Steps => "steps".into(),
        Kind::Branch => "a tree's node".into(),
        Kind::TagQuery => "tag query".into(),
        _ => "anything".into(),
    }
}

fn range(bounds: Bounds) -> String {
    let Bounds {
        least,
        most,
        excludes_least,
    } = bounds;
    // Higher bounds only keep arithmetic sound.
    match (least.is_finite(), most < 1e5) {
        (true, true) => format!(" from {least} to {most}"),
        (true, false) if excludes_least => format!(" above {least}"),
        (true, false) => format!(" from {least}"),
        (false, _) => String::new(),
    }
}

pub fn function_signature(function: &Function) -> String {
    let parameters = function.parameters.iter().map(|parameter| {
        let mark = if parameter.default.is_some() { "?" } else { "" };
        format!("{}{mark}", parameter.name)
    });
    let gives = function
        .gives
        .map_or_else(String::new, |of| format!(" -> {of:?}"));
    format!(
        "{}({}){gives}",
        function.name,
        Vec::from_iter(parameters).join(", ")
    )
}

pub fn extension_signature(extension: &Extension) -> String {
    let parameters = extension
        .parameters
        .iter()
        .map(|(name, of)| format!("{name}: {of:?}"));
    let call = format!(
        "{}({})",
        extension.name,
        Vec::from_iter(parameters).join(", ")
    );
    match extension.role {
        Role::Function(gives) => format!("{call} -> {gives:?}"),
        _ => call,
    }
}

pub fn extension(extension: &Extension) -> String {
    let help = match &*extension.help {
        "" => "One of the game's own extensions.".into(),
        help => plain(help),
    };
    format!("{}\n\n{help}", code(&extension_signature(extension)))
}
