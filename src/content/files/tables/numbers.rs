//! Numbers as spreadsheets write them, with either decimal mark and with grouped thousands.

/// What a table's separator and its other cells say about `1.234` and `1,234`.
#[derive(Clone, Copy)]
pub(super) struct Notation {
    decimal: Option<char>,
}

impl Notation {
    /// Cells that can be read only one way decide. If there are none, `usual` does.
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>, usual: Option<char>) -> Self {
        let mut point = false;
        let mut comma = false;
        for number in cells
            .filter_map(read)
            .filter(|number| !number.may_be_thousands)
        {
            point |= number.decimal == Some('.');
            comma |= number.decimal == Some(',');
        }
        let decimal = match (point, comma) {
            (false, false) => usual,
            (true, false) => Some('.'),
            (false, true) => Some(','),
            (true, true) => None,
        };
        Self { decimal }
    }

    pub fn number(self, text: &str) -> Result<f64, String> {
        match read(text) {
            Some(number) if number.may_be_thousands && number.decimal != self.decimal => {
                let whole = text.replace(|c| matches!(to_ascii(c), '.' | ','), "");
                Err(format!(
                    "`{text}` is ambiguous, since its mark may set off thousands or decimals; \
                     write `{whole}` for thousands or `{text}0` for decimals"
                ))
            }
            Some(number) if number.value.is_finite() => Ok(number.value),
            Some(_) => Err(format!("`{text}` is not a finite number")),
            None if text.ends_with('%') => Err(format!(
                "`{text}` is not a number; write a fraction, such as 0.25 for 25%"
            )),
            None => Err(format!("`{text}` is not a number")),
        }
    }
}

pub(super) fn is_number(text: &str) -> bool {
    read(text).is_some()
}

/// The value of a cell that is a whole number and nothing else, as levels nearly always are.
pub(super) fn whole(text: &str) -> Option<f64> {
    let value = read(text)?.value;
    (value >= 0.0 && value.fract() == 0.0).then_some(value)
}

struct Number {
    value: f64,
    decimal: Option<char>,
    /// Whether what was taken for the decimal mark could as well set off thousands.
    may_be_thousands: bool,
}

fn read(text: &str) -> Option<Number> {
    let text: String = text.chars().map(to_ascii).collect();
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let sign = if text.starts_with('-') { "-" } else { "" };
    let (digits, exponent) = unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    // The last mark is the decimal one, unless it occurs twice.
    let last_mark = digits.chars().rfind(|c| matches!(c, '.' | ','));
    let decimal = last_mark.filter(|&mark| digits.matches(mark).count() == 1);
    let (whole, fraction) = decimal
        .and_then(|mark| digits.split_once(mark))
        .unwrap_or((digits, ""));
    if !is_digits(fraction) || !(is_digits(whole) || is_grouped(whole)) {
        return None;
    }
    let ungrouped = whole.replace(|c: char| !c.is_ascii_digit(), "");
    let value: f64 = format!("{sign}{ungrouped}.{fraction}{exponent}")
        .parse()
        .ok()?;
    Some(Number {
        // Adding zero turns -0 into 0, so that the two are one level.
        value: value + 0.0,
        decimal,
        may_be_thousands: exponent.is_empty() && is_first_group(whole) && fraction.len() == 3,
    })
}

/// Undoes the typographic minus, and the wide forms that East Asian keyboards type.
fn to_ascii(c: char) -> char {
    const WIDE_OFFSET: u32 = '０' as u32 - '0' as u32;
    match c {
        '−' => '-',
        '＋'..='９' => char::from_u32(u32::from(c) - WIDE_OFFSET).unwrap_or(c),
        _ => c,
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_first_group(text: &str) -> bool {
    (1..=3).contains(&text.len()) && is_digits(text) && !text.starts_with('0')
}

/// Whether this is digits in threes, with one kind of mark between them.
fn is_grouped(whole: &str) -> bool {
    const MARKS: [char; 8] = ['.', ',', '\'', '’', ' ', '\u{A0}', '\u{2009}', '\u{202F}'];
    whole
        .chars()
        .find(|c| MARKS.contains(c))
        .is_some_and(|mark| {
            let mut groups = whole.split(mark);
            groups.next().is_some_and(is_first_group)
                && groups.all(|group| group.len() == 3 && is_digits(group))
        })
}
