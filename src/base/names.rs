//! When two spellings are one name.
//!
//! An accented letter can be stored as one character or as a letter and a combining mark. The two
//! look alike, and which one a designer gets depends on the system and the editor. Names are kept
//! as they were written, and only compared in a normal form.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// What a definition's name is looked up by. It is the same in any letter case and either form of accent.
pub(crate) fn lookup_key(name: &str) -> String {
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    // Lowering a letter can let it combine with the mark after it, so composing comes last.
    // A capital sigma has two small forms, chosen by what follows it.
    name.to_lowercase().replace('ς', "σ").nfc().collect()
}

/// Sorts definitions into the order of their ids, and takes out each whose name is already there.
///
/// `on_repeat` is given the first of a name, and then the repeat.
pub(crate) fn sort_and_dedup<T>(
    items: &mut Vec<T>,
    name: impl Fn(&T) -> &str,
    mut on_repeat: impl FnMut(&T, &T),
) {
    items.sort_by_cached_key(|item| lookup_key(name(item)));
    items.dedup_by(|repeat, first| {
        let is_repeat = lookup_key(name(repeat)) == lookup_key(name(first));
        if is_repeat {
            on_repeat(first, repeat);
        }
        is_repeat
    });
    // Ids break ties in a fight, and replays rely on their following the names as they are written.
    items.sort_by_cached_key(|item| name(item).to_lowercase());
}

/// A name with its accents in one form. Letter case stays.
pub(crate) fn composed(name: &str) -> Cow<'_, str> {
    if name.is_ascii() {
        Cow::Borrowed(name)
    } else {
        Cow::Owned(name.nfc().collect())
    }
}

/// Whether two names differ at most in the form of their accents. Letter case counts.
pub(crate) fn same_name(left: &str, right: &str) -> bool {
    left == right || (!(left.is_ascii() && right.is_ascii()) && left.nfc().eq(right.nfc()))
}

/// A letter, a digit, an underscore, or an accent that is stored apart from its letter.
pub(crate) fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || is_combining_mark(letter)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn composed_and_decomposed_spellings_are_one_name() {
        for (composed, decomposed) in [
            ("Gel\u{E9}", "Gele\u{301}"),
            ("\u{130}z", "I\u{307}z"),
            ("\u{1EC7}", "e\u{302}\u{323}"),
            ("\u{B3C5}", "\u{1103}\u{1169}\u{11A8}"),
            ("\u{30AC}", "\u{30AB}\u{3099}"),
        ] {
            assert!(same_name(composed, decomposed));
            assert_eq!(lookup_key(composed), lookup_key(decomposed));
        }
        assert_eq!(lookup_key("GEL\u{C9}"), lookup_key("gele\u{301}"));
        assert!(!same_name("Gel\u{E9}", "gel\u{E9}"));
        assert_ne!(lookup_key("gel\u{E9}"), lookup_key("gele"));
    }
}
