//! Finds the name that a misspelt word was meant to be.

use crate::base::names::lookup_key;

/// Names looked at for one word.
const NAMES: usize = 20_000;
/// Pairs of characters compared for one word: a millisecond or so.
const COMPARISONS: usize = 500_000;
/// Longer words get no suggestion.
const WORD_BYTES: usize = 200;

/// Nothing, or ``; did you mean `x`?`` to end a message with.
pub(crate) fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    closest(word, known).map_or_else(String::new, |name| format!("; did you mean `{name}`?"))
}

/// Letter case is ignored, and of names equally close the first in the alphabet wins.
pub(crate) fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if word.is_empty() || word.len() > WORD_BYTES {
        return None;
    }
    let lower = lookup_key(word);
    let length = word.chars().count();
    let tolerance = (length / 3).clamp(1, 3);
    let mut comparisons = 0;
    let known = known.into_iter().take(NAMES);
    let known: Vec<&str> = known
        .filter(|name| *name != word && name.len() <= WORD_BYTES)
        .collect();
    let misspelt = (known.iter().copied())
        .filter(|name| name.chars().count().abs_diff(length) <= tolerance)
        .take_while(|_| {
            comparisons += length * length;
            comparisons <= COMPARISONS
        })
        .map(|name| (strsim::osa_distance(&lower, &lookup_key(name)), name))
        .filter(|&(distance, _)| distance <= tolerance && distance < length)
        .min();
    // `Stunned` for `State.Stunned`.
    let ends_in_word = |name: &&str| {
        name.rsplit_once('.')
            .is_some_and(|(_, last)| lookup_key(last) == lower)
    };
    misspelt
        .map(|(_, name)| name)
        .or_else(|| known.into_iter().filter(ends_in_word).min())
}
