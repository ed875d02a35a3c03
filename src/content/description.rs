//! The text of tooltips: its placeholders, what they may name, and how their numbers are written.
//!
//! Loading checks a description with this, and the game fills one, or its own translation, with it.

use std::fmt::Write;
use std::ops::Range;

use super::defs::{Defs, Lifetime};
use super::expr::{Type, is_word};
use super::files::did_you_mean;
use crate::base::ids::{AbilityId, AttributeId, EffectId};
use crate::base::names::same_name;

/// The number that a placeholder stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Placeholder<'d> {
    /// An ability's named value, or an effect's variable.
    Named(&'d str),
    Level,
    Cost(AttributeId),
    /// By the cooldown's name.
    Cooldown(&'d str),
    Charges(&'d str),
    Range,
    Stacks,
    Duration,
    Remaining,
    Period,
}

/// The names that one definition's text may use. The first of a name counts.
pub(crate) type Placeholders<'d> = Vec<(String, Placeholder<'d>)>;

/// What is wrong with a text, and which of its bytes are at fault.
#[derive(Debug)]
pub(crate) struct TextMistake {
    pub message: String,
    pub at: Range<usize>,
}

pub(crate) fn ability_placeholders(defs: &Defs, ability: AbilityId) -> Placeholders<'_> {
    let Some(def) = defs.abilities.get(ability) else {
        return Vec::new();
    };
    // The content's own names come first, so that they win.
    let values = def.values.iter();
    let mut names: Placeholders = values
        .map(|value| (value.name.to_string(), Placeholder::Named(&value.name)))
        .collect();
    names.push(("level".into(), Placeholder::Level));
    if let Some(first) = def.costs.first() {
        names.push(("cost".into(), Placeholder::Cost(first.attribute)));
    }
    for cost in &def.costs {
        let name = defs.attributes.name(cost.attribute);
        names.push((format!("cost.{name}"), Placeholder::Cost(cost.attribute)));
    }
    if def
        .cast_target
        .as_ref()
        .is_some_and(|target| target.range.is_some())
    {
        names.push(("range".into(), Placeholder::Range));
    }
    for (index, cooldown) in def.cooldowns.iter().enumerate() {
        let name = defs.cooldowns.name(cooldown.id);
        if index == 0 {
            names.push(("cooldown".into(), Placeholder::Cooldown(name)));
            names.push(("charges".into(), Placeholder::Charges(name)));
        }
        names.push((format!("cooldown.{name}"), Placeholder::Cooldown(name)));
    }
    names
}

pub(crate) fn effect_placeholders(defs: &Defs, effect: EffectId) -> Placeholders<'_> {
    let Some(def) = defs.effects.get(effect) else {
        return Vec::new();
    };
    let variables = def.variables.iter();
    let mut names: Placeholders = variables
        .filter(|variable| variable.of == Type::Number && is_word(&variable.name))
        .map(|variable| {
            (
                variable.name.to_string(),
                Placeholder::Named(&variable.name),
            )
        })
        .collect();
    names.push(("level".into(), Placeholder::Level));
    names.push(("stacks".into(), Placeholder::Stacks));
    if matches!(def.lifetime, Lifetime::Timed(_)) {
        names.push(("duration".into(), Placeholder::Duration));
        names.push(("remaining".into(), Placeholder::Remaining));
    }
    if def.period.is_some() {
        names.push(("period".into(), Placeholder::Period));
    }
    names
}

/// Adds the names that its variables, costs and cooldowns once had, for the game's own texts,
/// which a patch does not rewrite. `owner` is the definition's label.
pub(crate) fn add_old_names<'d>(defs: &'d Defs, owner: &str, names: &mut Placeholders<'d>) {
    let mut old_names = Placeholders::new();
    for &(_, placeholder) in names.iter() {
        let olds: Vec<String> = match placeholder {
            Placeholder::Named(name) => {
                let renames = defs.renamed_variables.get(owner).into_iter().flatten();
                let own = renames.filter(|(_, new)| same_name(new, name));
                own.map(|(old, _)| old.clone()).collect()
            }
            Placeholder::Cost(attribute) => {
                let olds = defs.attributes.old_names(attribute).iter();
                olds.map(|old| format!("cost.{old}")).collect()
            }
            Placeholder::Cooldown(name) => {
                let cooldown = defs.cooldowns.find(name).into_iter();
                let olds = cooldown.flat_map(|id| defs.cooldowns.old_names(id));
                olds.map(|old| format!("cooldown.{old}")).collect()
            }
            _ => continue,
        };
        old_names.extend(olds.into_iter().map(|old| (old, placeholder)));
    }
    names.append(&mut old_names);
}

/// Writes `text` out, with what `number_of` gives for each placeholder, or `?` where it gives none.
pub(crate) fn fill<'d>(
    text: &str,
    names: &Placeholders<'d>,
    number_of: impl Fn(Placeholder<'d>) -> Option<f64>,
) -> Result<String, TextMistake> {
    let mut filled = String::with_capacity(text.len());
    let mut done = 0;
    while let Some(offset) = text[done..].find(['{', '}']) {
        let start = done + offset;
        filled.push_str(&text[done..start]);
        let rest = &text[start..];
        if rest.starts_with("{{") || rest.starts_with("}}") {
            filled.push_str(&rest[..1]);
            done = start + 2;
            continue;
        }
        let Some(length) = rest.find('}').filter(|_| rest.starts_with('{')) else {
            let brace = &rest[..1];
            return Err(TextMistake {
                message: format!(
                    "this `{brace}` has no partner; to show one, write `{brace}{brace}`"
                ),
                at: start..start + 1,
            });
        };
        done = start + length + 1;
        let at = start..done;
        let (placeholder, style) = read_placeholder(&rest[1..length], names)
            .map_err(|message| TextMistake { message, at })?;
        match number_of(placeholder) {
            Some(number) => style.write(number, &mut filled),
            None => filled.push('?'),
        }
    }
    filled.push_str(&text[done..]);
    Ok(filled)
}

/// Reads what is between the braces: `name` or `name:style`.
fn read_placeholder<'d>(
    inside: &str,
    names: &Placeholders<'d>,
) -> Result<(Placeholder<'d>, Style), String> {
    let (name, style) = inside.split_once(':').unwrap_or((inside, ""));
    let name = name.trim();
    let Some(&(_, placeholder)) = names.iter().find(|(known, _)| same_name(known, name)) else {
        let known = Vec::from_iter(names.iter().map(|(known, _)| known.as_str()));
        let mut hint = did_you_mean(name, known.iter().copied());
        if hint.is_empty() && !known.is_empty() {
            hint = format!("; it can use {}", known.join(", "));
        }
        return Err(format!("there is no placeholder `{name}`{hint}"));
    };
    let style = Style::read(style.trim()).ok_or_else(|| {
        format!("`{style}` is no way to write a number; after the colon put one digit of decimals, `%`, or both")
    })?;
    Ok((placeholder, style))
}

/// How a number is written.
struct Style {
    /// Without a count there are up to two, and no trailing zeros.
    decimals: Option<usize>,
    /// 0.25 is written `25%`.
    is_percentage: bool,
}

impl Style {
    fn read(text: &str) -> Option<Self> {
        let digits = text.strip_suffix('%');
        let decimals = match digits.unwrap_or(text).as_bytes() {
            [] => None,
            [digit @ b'0'..=b'9'] => Some(usize::from(digit - b'0')),
            _ => return None,
        };
        Some(Self {
            decimals,
            is_percentage: digits.is_some(),
        })
    }

    fn write(&self, number: f64, out: &mut String) {
        let number = if self.is_percentage {
            number * 100.0
        } else {
            number
        };
        // Halves go away from zero, as players expect, and adding zero clears the sign of -0.
        let scale = f64::from(10u32.pow(self.decimals.unwrap_or(2) as u32));
        let rounded = (number * scale).round() / scale + 0.0;
        let shown = if rounded.is_finite() { rounded } else { number };
        // Writing to a string cannot fail.
        _ = match self.decimals {
            Some(decimals) => write!(out, "{shown:.decimals$}"),
            None => write!(out, "{shown}"),
        };
        if self.is_percentage {
            out.push('%');
        }
    }
}
