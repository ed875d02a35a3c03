//! Finds the name that a misspelt word was meant to be.

/// Names looked at for one word.
const NAMES: usize = 20_000;
/// Pairs of characters compared for one word: a millisecond or so.
const COMPARISONS: usize = 500_000;
/// Longer words get no suggestion.
const WORD_BYTES: usize = 200;

/// Nothing, or ``; did you mean `x`?`` to end a message with. Letter case is ignored, and of
/// names equally close the first in the alphabet wins.
pub(crate) fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    if word.is_empty() || word.len() > WORD_BYTES {
        return String::new();
    }
    let lower = word.to_lowercase();
    let length = word.chars().count();
    let tolerance = (length / 3).clamp(1, 3);
    let mut comparisons = 0;
    known
        .into_iter()
        .take(NAMES)
        .filter(|name| *name != word && name.len() <= WORD_BYTES)
        .filter(|name| name.chars().count().abs_diff(length) <= tolerance)
        .take_while(|_| {
            comparisons += length * length;
            comparisons <= COMPARISONS
        })
        .map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= tolerance && distance < length)
        .min()
        .map(|(_, name)| format!("; did you mean `{name}`?"))
        .unwrap_or_default()
}
