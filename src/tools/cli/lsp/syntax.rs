//! Parses RON as it is being typed.
//!
//! The compiler's parser gives up a file whose brackets or quotes do not match, which is most files
//! while someone is typing. This one reports nothing, and always makes a tree.

mod tokens;

use std::borrow::Cow;

use self::tokens::{Bracket, Kind, Token, are_brackets_matched, scan};
use super::text::Bytes;
use crate::base::limits;
use crate::content::files::unquote;

pub struct Node {
    pub at: Bytes,
    pub form: Form,
}

pub enum Form {
    /// Text, with the bytes between its quotes.
    Text(Bytes),
    Number,
    /// `Name`, `Name(..)` or `(..)`. A name that is left out is empty.
    Call {
        name: Bytes,
        entries: Vec<Entry>,
    },
    List(Vec<Entry>),
    Map(Vec<Entry>),
}

/// `key: value`, or a value alone, or a key whose value is still to be typed.
pub struct Entry {
    pub key: Option<Node>,
    pub value: Option<Node>,
}

impl Node {
    pub fn entries(&self) -> &[Entry] {
        match &self.form {
            Form::Call { entries, .. } | Form::List(entries) | Form::Map(entries) => entries,
            Form::Text(_) | Form::Number => &[],
        }
    }

    /// The values of its entries.
    pub fn values(&self) -> impl Iterator<Item = &Self> {
        self.entries()
            .iter()
            .filter_map(|entry| entry.value.as_ref())
    }

    /// The bytes of a call's name, or those between a text's quotes.
    pub fn label_bytes(&self) -> Bytes {
        match &self.form {
            Form::Text(bytes) | Form::Call { name: bytes, .. } => bytes.clone(),
            _ => self.at.start..self.at.start,
        }
    }

    /// A call's name or a text's value. It is empty for anything else.
    pub fn label<'s>(&self, source: &'s str) -> Cow<'s, str> {
        let written = &source[self.label_bytes()];
        if self.is_text()
            && written.contains('\\')
            && self.label_bytes().end < self.at.end
            && let Ok(value) = unquote(&source[self.at.clone()])
        {
            return value.into();
        }
        written.into()
    }

    pub fn is_text(&self) -> bool {
        matches!(self.form, Form::Text(_))
    }

    /// Whether it is a name with no brackets.
    pub fn is_word(&self) -> bool {
        matches!(&self.form, Form::Call { name, .. } if *name == self.at)
    }

    /// The value of the entry that has this key.
    pub fn get(&self, source: &str, key: &str) -> Option<&Self> {
        let is_this = |entry: &&Entry| {
            entry
                .key
                .as_ref()
                .is_some_and(|own| own.label(source) == key)
        };
        self.entries().iter().find(is_this)?.value.as_ref()
    }
}

impl Entry {
    pub fn at(&self) -> Bytes {
        let first = self.key.as_ref().or(self.value.as_ref());
        let last = self.value.as_ref().or(self.key.as_ref());
        first.map_or(0, |node| node.at.start)..last.map_or(0, |node| node.at.end)
    }
}

/// The file's first value. `None` if it has none.
pub fn parse(source: &str) -> Option<Node> {
    let tokens = scan(source);
    let mut parser = Parser {
        goes_by_indent: !are_brackets_matched(&tokens),
        tokens,
        next: 0,
        open: Vec::new(),
    };
    // A stray word above the file's brackets must not hide them.
    let first_bracket = parser
        .tokens
        .iter()
        .position(|token| token.kind == Kind::Open(Bracket::Round));
    parser.next = first_bracket.unwrap_or(0);
    parser.value()
}

struct Parser {
    tokens: Vec<Token>,
    next: usize,
    /// The brackets around the next token, the outermost first.
    open: Vec<Bracket>,
    /// Whether some bracket is unmatched, so that indentation is the better guide to where one ends.
    goes_by_indent: bool,
}

impl Parser {
    fn kind(&self, ahead: usize) -> Option<&Kind> {
        self.tokens.get(self.next + ahead).map(|token| &token.kind)
    }

    /// Takes nothing unless a value starts here.
    fn value(&mut self) -> Option<Node> {
        let Token { kind, at, .. } = self.tokens.get(self.next)?;
        let at = at.clone();
        let form = match kind.clone() {
            Kind::Close(_) | Kind::Comma | Kind::Colon => return None,
            Kind::Open(bracket) => return Some(self.brackets(bracket, at.start..at.start)),
            Kind::Text(inside) => Form::Text(inside),
            Kind::Number => Form::Number,
            Kind::Word => Form::Call {
                name: at.clone(),
                entries: Vec::new(),
            },
        };
        self.next += 1;
        // Brackets on a later line are more likely the next entry of a list.
        let opens_call =
            |token: &Token| token.kind == Kind::Open(Bracket::Round) && !token.starts_line;
        if matches!(form, Form::Call { .. }) && self.tokens.get(self.next).is_some_and(opens_call) {
            return Some(self.brackets(Bracket::Round, at));
        }
        Some(Node { at, form })
    }

    fn brackets(&mut self, bracket: Bracket, name: Bytes) -> Node {
        let indent = self.tokens[self.next].indent;
        self.next += 1;
        // Entries that start on the bracket's own line go on further in than that line.
        let is_block = self
            .tokens
            .get(self.next)
            .is_some_and(|first| first.starts_line);
        let key_indent = indent + usize::from(!is_block);
        let mut entries = Vec::new();
        // Deeper than this the compiler refuses the file, and recursion could overflow the stack.
        if self.open.len() < 2 * limits::NESTING {
            self.open.push(bracket);
            while !self.is_outdented(indent, key_indent) && self.entry(bracket, &mut entries) {}
            self.open.pop();
        }
        let at = name.start..self.tokens[self.next - 1].at.end;
        let form = match bracket {
            Bracket::Round => Form::Call { name, entries },
            Bracket::Square => Form::List(entries),
            Bracket::Curly => Form::Map(entries),
        };
        Node { at, form }
    }

    /// Reads an entry or passes a stray mark. False once the brackets have ended, closed or not.
    fn entry(&mut self, bracket: Bracket, entries: &mut Vec<Entry>) -> bool {
        match self.kind(0) {
            None => return false,
            Some(&Kind::Close(closed)) if closed == bracket => {
                // A file has one value, so a bracket that would end it early is one too many.
                let is_early = self.open.len() == 1 && self.kind(1).is_some();
                self.next += 1;
                return is_early;
            }
            Some(Kind::Close(closed)) if self.open.contains(closed) => return false,
            _ if self.is_at_outer_key(bracket) => return false,
            _ => {}
        }
        let Some(first) = self.value() else {
            self.next += 1;
            return true;
        };
        if self.kind(0) != Some(&Kind::Colon) {
            entries.push(Entry {
                key: None,
                value: Some(first),
            });
            return true;
        }
        self.next += 1;
        let is_at_next_key = self.kind(1) == Some(&Kind::Colon);
        let value = if is_at_next_key { None } else { self.value() };
        entries.push(Entry {
            key: Some(first),
            value,
        });
        true
    }

    /// Whether the next line has left brackets that were opened on a line with this indent,
    /// and whose keys have at least `key_indent`.
    fn is_outdented(&self, indent: usize, key_indent: usize) -> bool {
        // Some files are not indented at all.
        let is_guide = |token: &&Token| self.goes_by_indent && indent > 0 && token.starts_line;
        let next = self.tokens.get(self.next).filter(is_guide);
        next.is_some_and(|token| match token.kind {
            Kind::Close(_) => token.indent < indent,
            _ => token.indent < key_indent && self.kind(1) == Some(&Kind::Colon),
        })
    }

    /// Whether the next key can only belong to outer brackets, so that these were never closed.
    fn is_at_outer_key(&self, bracket: Bracket) -> bool {
        if self.kind(1) != Some(&Kind::Colon) {
            return false;
        }
        let home = match self.kind(0) {
            Some(Kind::Word) => Bracket::Round,
            Some(Kind::Text(_)) => Bracket::Curly,
            _ => return false,
        };
        home != bracket && self.open.contains(&home)
    }
}
