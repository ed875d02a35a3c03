//! `--sweep actor.attribute=from..to:step`.

use std::str::FromStr;

const FORM: &str = "write `actor.attribute=from..to:step`, as in `boss.attack=0..20:5`";
const MAX_VALUES: usize = 1_000;

/// The values to give one attribute of one member of the cast.
#[derive(Clone, Debug)]
pub struct Sweep {
    pub actor: String,
    pub attribute: String,
    /// From `from` toward `to`, which is the last if a step lands on it.
    pub values: Vec<f64>,
}

impl FromStr for Sweep {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lacks = |part| format!("there is no `{part}`; {FORM}");
        let (subject, range) = text.rsplit_once('=').ok_or_else(|| lacks("="))?;
        let (actor, attribute) = subject.split_once('.').ok_or_else(|| lacks(".attribute"))?;
        let (range, step) = range.split_once(':').ok_or_else(|| lacks(":step"))?;
        let (from, to) = range.split_once("..").ok_or_else(|| lacks("from..to"))?;
        if to.starts_with('.') {
            return Err(format!(
                "`{range}` can be read in two ways; use two dots, and `0.5` for `.5`"
            ));
        }
        let from = number("start", from)?;
        let to = number("end", to)?;
        let step = number("step", step)?;
        if step <= 0.0 {
            return Err("the step must be above 0".into());
        }
        if to < from {
            return Err(format!("the range runs backward; write `{to}..{from}`"));
        }
        // 0.3 / 0.1 is a little under 3.
        let steps = ((to - from) / step + 1e-9).floor();
        if steps >= MAX_VALUES as f64 {
            return Err(format!(
                "that is more than {MAX_VALUES} values; take a larger step"
            ));
        }
        let values = (0..=steps as u32).map(|index| decimal_sum(from, f64::from(index) * step));
        let values: Vec<f64> = values.collect();
        if !values.is_sorted_by(|a, b| a < b) {
            return Err("the step is too small to change numbers of that size".into());
        }
        Ok(Self {
            actor: actor.trim().into(),
            attribute: attribute.trim().into(),
            values,
        })
    }
}

fn number(what: &str, text: &str) -> Result<f64, String> {
    let number = text
        .trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| format!("the {what}, `{text}`, is not a finite number"))
}

/// The sum as a person would write it in a file: 0.1 + 0.2 is 0.3, and -0.3 + 0.3 is 0.
fn decimal_sum(from: f64, offset: f64) -> f64 {
    let size = from.abs().max(offset).max(f64::MIN_POSITIVE);
    let places = (13.0 - libm::log10(size).floor()).max(0.0) as usize;
    let sum = from + offset;
    // Adding 0 turns -0 into 0.
    format!("{sum:.places$}").parse().unwrap_or(sum) + 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_the_decimals_that_were_meant() {
        let values = |range| format!("a.b={range}").parse::<Sweep>().unwrap().values;
        assert_eq!(
            values("-0.3..0.3:0.1"),
            [-0.3, -0.2, -0.1, 0.0, 0.1, 0.2, 0.3]
        );
        assert_eq!(values("0..10:4"), [0.0, 4.0, 8.0]);
        assert_eq!(values("5..5:1"), [5.0]);
    }
}
