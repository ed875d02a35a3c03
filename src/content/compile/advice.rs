//! What to write instead, for the slips that designers make most.

use super::read::Fields;
use crate::content::files::{Field, MIXED_FIELDS, Node, Report, Value};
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

/// The most of a line that is shown on each side of the fields that are mended.
const MARGIN_BYTES: usize = 120;

/// For values by position that are followed by named ones, as in `Damage(10, tags: "Fire")`.
pub(super) fn mend_mixed_fields(report: &mut Report, fields: &Fields, written: &[Field]) {
    let unnamed = written
        .iter()
        .take_while(|field| field.name.is_none())
        .count();
    if unnamed == 0 || unnamed == written.len() {
        return;
    }
    let Some(line) = mended_line(report, fields, written, unnamed) else {
        return;
    };
    let mut places = written
        .iter()
        .filter_map(|field| Some(field.name.as_ref()?.1));
    let Some(first) = places.next() else { return };
    if report.withdraw(first, MIXED_FIELDS) {
        report.error(first, format!("{MIXED_FIELDS}, as in `{line}`"));
        // One mend serves for all of them.
        for place in places {
            report.withdraw(place, MIXED_FIELDS);
        }
    }
}

/// The text with names before its first `unnamed` fields. `None` if that would not mend it.
fn mended_line(
    report: &Report,
    fields: &Fields,
    written: &[Field],
    unnamed: usize,
) -> Option<String> {
    let named = written[unnamed].name.as_ref()?.1;
    let text = report.text(named.file);
    let first = written[0].node.span.start as usize;
    let before = text.get(text.ceil_char_boundary(first.saturating_sub(MARGIN_BYTES))..first)?;
    let mut line = before.rsplit('\n').next()?.to_owned();
    let mut copied = first;
    for (index, field) in written[..unnamed].iter().enumerate() {
        let name = fields
            .declared
            .get(index)
            .filter(|known| known.is_positional)?
            .name;
        let is_given = |other: &Field| other.name.as_ref().is_some_and(|given| given.0 == name);
        // A fragment's argument has its place elsewhere.
        if !fields.span.holds(field.node.span) || written.iter().any(is_given) {
            return None;
        }
        let start = field.node.span.start as usize;
        line += text.get(copied..start)?;
        if line.ends_with("Some(") {
            return None;
        }
        line += &format!("{name}: ");
        copied = start;
    }
    let end = named.end as usize;
    line += text.get(copied..end)?;
    let after = text.get(end..text.floor_char_boundary(end + MARGIN_BYTES))?;
    line += after.lines().next().unwrap_or_default();
    Some(Vec::from_iter(line.lines().map(str::trim)).join(" "))
}
