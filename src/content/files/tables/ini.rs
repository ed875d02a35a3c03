//! Tag lists and redirects in Unreal's configuration files.

use std::collections::BTreeMap;

use super::{is_space, trim};
use crate::content::files::{Report, Span, did_you_mean};

const TAGS: &str = "GameplayTagList";
/// Tags that only their owners may edit in Unreal. Here they are tags like any other.
const RESTRICTED_TAGS: &str = "RestrictedGameplayTagList";
const REDIRECTS: &str = "GameplayTagRedirects";
const KEYS: [&str; 3] = [TAGS, RESTRICTED_TAGS, REDIRECTS];

type SyntaxError = (Span, String);

pub(crate) fn read_ini(
    report: &mut Report,
    file: u32,
    tags: &mut Vec<(String, Span)>,
    redirects: &mut Vec<(String, String, Span)>,
) {
    let text = report.text(file);
    if trim(&text).is_empty() {
        report.warn(Span::new(file, 0..0), "the file is empty");
    }
    let mut tag_array = Array::new(["Tag"]);
    let mut restricted_array = Array::new(["Tag"]);
    let mut redirect_array = Array::new(["OldTagName", "NewTagName"]);
    let mut end = 0;
    for rest in text.split_inclusive('\n') {
        end += rest.len();
        let mut line = Cursor { file, rest, end };
        let command = ['+', '.', '-', '!']
            .into_iter()
            .find(|&command| line.eat(command));
        let (key, span) = line.word();
        if key.is_empty() {
            continue;
        }
        if !report.count_values(1, span) {
            return;
        }
        let outcome = if key.eq_ignore_ascii_case(TAGS) {
            tag_array.apply(report, command, line)
        } else if key.eq_ignore_ascii_case(RESTRICTED_TAGS) {
            restricted_array.apply(report, command, line)
        } else if key.eq_ignore_ascii_case(REDIRECTS) {
            redirect_array.apply(report, command, line)
        } else {
            // A whole line has at least its `=` left.
            let is_cut_short =
                line.rest.is_empty() && KEYS.iter().any(|known| known.starts_with(key));
            let hint = did_you_mean(key, KEYS);
            if is_cut_short {
                report.warn(
                    span,
                    "the file ends within a key, so it may have been cut short",
                );
            } else if !hint.is_empty() {
                report.warn(span, format!("the key `{key}` is skipped{hint}"));
            }
            Ok(())
        };
        if let Err((span, message)) = outcome {
            report.error(span, message);
        }
    }
    let listed = tag_array.finish().chain(restricted_array.finish());
    tags.extend(listed.map(|([tag], span)| (tag, span)));
    redirects.extend(
        redirect_array
            .finish()
            .map(|([old, new], span)| (old, new, span)),
    );
}

/// The entries of one key, each with the `N` fields that matter.
struct Array<const N: usize> {
    fields: [&'static str; N],
    entries: BTreeMap<[String; N], Span>,
}

impl<const N: usize> Array<N> {
    fn new(fields: [&'static str; N]) -> Self {
        Self {
            fields,
            entries: BTreeMap::new(),
        }
    }

    /// `!` clears the array, `-` removes an entry, and anything else adds one unless it is there.
    fn apply(
        &mut self,
        report: &mut Report,
        command: Option<char>,
        mut line: Cursor,
    ) -> Result<(), SyntaxError> {
        if command == Some('!') {
            self.entries.clear();
            return Ok(());
        }
        let (entry, span) = self.entry(&mut line)?;
        if command != Some('-') {
            self.entries.entry(entry).or_insert(span);
        } else if self.entries.remove(&entry).is_none() {
            report.warn(
                span,
                "this line does nothing: `-` removes only what this file added above it",
            );
        }
        Ok(())
    }

    /// Reads `=(Tag="A.B",DevComment="")`. The span is that of the first field that matters.
    fn entry(&self, line: &mut Cursor) -> Result<([String; N], Span), SyntaxError> {
        if line.eat('[') {
            line.word();
            line.expect(']')?;
        }
        line.expect('=')?;
        let opening = line.here();
        line.expect('(')?;
        let mut found: [Option<(String, Span)>; N] = [const { None }; N];
        while !line.eat(')') {
            let (name, name_span) = line.word();
            if name.is_empty() {
                return Err(line.expected("a field or `)`"));
            }
            line.expect('=')?;
            match self
                .fields
                .iter()
                .position(|field| field.eq_ignore_ascii_case(name))
            {
                Some(index) if found[index].is_some() => {
                    return Err((name_span, format!("`{name}` is given twice")));
                }
                Some(index) => found[index] = Some(line.tag()?),
                None => line.skip_value()?,
            }
            if !line.eat(',') && !line.rest.starts_with(')') {
                return Err(line.expected("`,` or `)`"));
            }
        }
        line.skip_space();
        if !(line.rest.is_empty()
            || line.rest.starts_with([';', '#'])
            || line.rest.starts_with("//"))
        {
            return Err(line.expected("the end of the line"));
        }
        for (index, field) in found.iter().enumerate() {
            let span = match field {
                None => opening,
                // Only the first must name a tag: a redirect to nothing retires one.
                Some((name, span)) if index == 0 && name.is_empty() => *span,
                Some(_) => continue,
            };
            return Err((
                span,
                format!("`{}` is missing or empty", self.fields[index]),
            ));
        }
        let found = found.map(Option::unwrap_or_default);
        let span = found[0].1;
        Ok((found.map(|(name, _)| name), span))
    }

    /// The entries in the file's order.
    fn finish(self) -> impl Iterator<Item = ([String; N], Span)> {
        let mut entries: Vec<_> = self.entries.into_iter().collect();
        entries.sort_by_key(|(_, span)| *span);
        entries.into_iter()
    }
}

/// What is left of a line.
struct Cursor<'a> {
    file: u32,
    rest: &'a str,
    /// Where the line ends in the file.
    end: usize,
}

impl<'a> Cursor<'a> {
    fn skip_space(&mut self) {
        let margin = self.rest.trim_start_matches(is_space);
        if margin.is_empty() {
            // Stay on this line, so that a message about its end points at it.
            self.end -= self.rest.len();
        }
        self.rest = margin;
    }

    fn offset(&self) -> usize {
        self.end - self.rest.len()
    }

    fn here(&mut self) -> Span {
        self.skip_space();
        Span::new(
            self.file,
            self.offset()..self.offset() + self.rest.len().min(1),
        )
    }

    fn take(&mut self, length: usize) -> (&'a str, Span) {
        let span = Span::new(self.file, self.offset()..self.offset() + length);
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        (taken, span)
    }

    fn take_until(&mut self, ends: impl Fn(char) -> bool) -> (&'a str, Span) {
        self.skip_space();
        self.take(
            self.rest
                .find(|c| ends(c) || c == '\n')
                .unwrap_or(self.rest.len()),
        )
    }

    fn word(&mut self) -> (&'a str, Span) {
        self.take_until(|c| !c.is_alphanumeric() && c != '_')
    }

    fn eat(&mut self, mark: char) -> bool {
        self.skip_space();
        let found = self.rest.starts_with(mark);
        if found {
            self.take(mark.len_utf8());
        }
        found
    }

    fn expect(&mut self, mark: char) -> Result<(), SyntaxError> {
        if self.eat(mark) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{mark}`")))
        }
    }

    fn expected(&mut self, what: &str) -> SyntaxError {
        let span = self.here();
        match self.rest.chars().next() {
            Some(found) => (span, format!("expected {what}, found `{found}`")),
            None => (span, format!("expected {what} before the end of the line")),
        }
    }

    /// A tag's name: in quotes, bare, or as `(TagName="A.B")`.
    fn tag(&mut self) -> Result<(String, Span), SyntaxError> {
        let is_wrapped = self.eat('(');
        if is_wrapped {
            self.word();
            self.expect('=')?;
        }
        let start = self.here();
        let (name, span) = if self.rest.starts_with('"') {
            self.quoted()?
        } else if self.rest.starts_with(['\'', '‘', '“', '”', '„']) {
            return Err((
                start,
                "a name goes in straight double quotes (\")".to_owned(),
            ));
        } else {
            let (name, span) = self.take_until(|c| matches!(c, ',' | ')' | '"'));
            (name.to_owned(), span)
        };
        if is_wrapped {
            self.expect(')')?;
        }
        Ok((trim(&name).to_owned(), span))
    }

    fn quoted(&mut self) -> Result<(String, Span), SyntaxError> {
        let mut text = String::new();
        let mut chars = self.rest.char_indices().skip(1);
        while let Some((at, c)) = chars.next() {
            match c {
                '"' => return Ok((text, self.take(at + 1).1)),
                '\\' => match chars.next().map(|(_, escaped)| escaped) {
                    Some(c @ ('"' | '\'' | '\\')) => text.push(c),
                    // Left as written, for the check of tag names to refuse.
                    other => text.extend(['\\'].into_iter().chain(other)),
                },
                _ => text.push(c),
            }
        }
        Err((
            self.here(),
            "this quote is not closed on its line".to_owned(),
        ))
    }

    /// Skips a value of any kind, such as `NSLOCTEXT("a", "b", "c")`.
    fn skip_value(&mut self) -> Result<(), SyntaxError> {
        let mut depth = 0;
        loop {
            self.take_until(|c| matches!(c, '"' | '(' | ')' | ','));
            match self.rest.chars().next() {
                Some('"') => {
                    self.quoted()?;
                    continue;
                }
                Some('(') => depth += 1,
                Some(')') if depth > 0 => depth -= 1,
                Some(',') if depth > 0 => {}
                _ => return Ok(()),
            }
            self.take(1);
        }
    }
}
