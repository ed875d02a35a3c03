//! What to write instead, for the slips that designers make most.

use crate::content::files::{Node, Value};
use crate::content::schema::Family;

/// What a number counts in, which decides how a percentage is written there.
#[derive(Clone, Copy, Default)]
pub(super) enum Unit {
    /// 1 is the whole, as in a chance.
    #[default]
    Share,
    /// 100 is the whole, as in `Percent`.
    Percent,
    /// It multiplies, as in `Multiply` and `Scale`.
    Factor,
    /// An attribute's own points, as in `Add`.
    Points,
}

impl Unit {
    /// `percent` is the number before the sign, if that is all there is.
    pub fn percent_sign_advice(self, percent: Option<f64>) -> String {
        let percent = percent.unwrap_or(20.0);
        let share = tidy(percent / 100.0);
        let changed = tidy(1.0 + share);
        let advice = match self {
            Self::Share => format!("write {percent}% as {share}"),
            Self::Percent => {
                format!("`Percent` counts in percent already, so write {percent}% as {percent}")
            }
            Self::Factor if percent < 0.0 => {
                format!(
                    "this is a factor, so for {}% less write {changed}",
                    -percent
                )
            }
            Self::Factor => format!(
                "this is a factor, so for {percent}% more write {changed}, and for {percent}% of it {share}"
            ),
            Self::Points => {
                format!("to change an attribute by {percent}%, use `Percent` with {percent}")
            }
        };
        format!("there is no percent sign: {advice}")
    }
}

/// Rounds away the noise of decimal arithmetic, so that 1 - 0.7 is shown as 0.3.
pub(super) fn tidy(number: f64) -> f64 {
    format!("{number:.12}").parse().unwrap_or(number)
}

/// For a variant that is written in quotes, as in `mode: "Toggle"`.
pub(super) fn unquote(node: &Node, family: &Family) -> Option<String> {
    let Value::Text(text) = &node.value else {
        return None;
    };
    let (word, rest) = text.split_at(text.find('(').unwrap_or(text.len()));
    let mut names = family.names().into_iter();
    let name = names.find(|name| name.eq_ignore_ascii_case(word.trim()))?;
    Some(format!("write `{name}{rest}` without quotes"))
}

/// For a list of numbers where one number belongs, as in `cooldown: [12, 10, 8]`.
pub(super) fn value_by_level(node: &Node) -> Option<String> {
    let Value::List(items) = &node.value else {
        return None;
    };
    let mut values = Vec::new();
    for item in items {
        let Value::Number(number) = item.value else {
            return None;
        };
        values.push(number.to_string());
    }
    (values.len() > 1).then(|| {
        format!(
            "a list is not a value for each level: write \"by_level({})\"",
            values.join(", ")
        )
    })
}
