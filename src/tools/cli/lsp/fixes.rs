//! Quick fixes, for the findings that say what was meant.

use super::protocol::Diagnostic;
use super::text::{Edit, Text};
use crate::base::names::is_word_letter;

/// A title and an edit, if the message ends in "did you mean".
pub fn suggested(text: &Text, found: &Diagnostic) -> Option<(String, Edit)> {
    let (complaint, suggestion) = found.message.rsplit_once("did you mean `")?;
    let (meant, _) = suggestion.split_once("`?")?;
    let range = text.bytes(found.range);
    let marked = &text.source[range.clone()];
    // The message quotes the wrong name, perhaps among others, and the range may be a whole step.
    let quoted = complaint.split('`').skip(1).step_by(2);
    let written = quoted.filter_map(|name| Some((name, find_word(marked, name)?)));
    let (wrong, index) = written.min_by_key(|(name, _)| strsim::osa_distance(name, meant))?;
    let start = range.start + index;
    let edit = Edit {
        at: start..start + wrong.len(),
        text: meant.replace('\\', "\\\\").replace('"', "\\\""),
    };
    Some((format!("Change to `{meant}`"), edit))
}

fn find_word(text: &str, word: &str) -> Option<usize> {
    let stands_alone = |&start: &usize| {
        !text[..start].ends_with(is_word_letter)
            && !text[start + word.len()..].starts_with(is_word_letter)
    };
    let mut starts = text.match_indices(word).map(|(start, _)| start);
    starts.find(stands_alone).filter(|_| !word.is_empty())
}
