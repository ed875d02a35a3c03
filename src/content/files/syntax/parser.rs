//! Builds the tree from tokens whose brackets are known to pair up, and so to nest within the limit.

mod items;

use super::tokens::{Kind, Token, character, is_wrong_quote};
use super::{Field, Node, Value, literals};
use crate::content::files::{Report, Span};

/// `reaches_end` is false when the tokens stop at a mistake that has been reported.
pub(super) fn document(
    report: &mut Report,
    file: u32,
    text: &str,
    tokens: &[Token],
    reaches_end: bool,
) -> Option<Node> {
    let mut parser = Parser {
        report,
        file,
        text,
        tokens,
        reaches_end,
        next: 0,
    };
    parser.skip_hash_comments();
    let first = parser.peek(0);
    if first.kind == Kind::End {
        parser.error(
            first,
            "the file is empty; a file with nothing to declare holds `()`",
        );
        return None;
    }
    if first.kind == Kind::Word && matches!(parser.peek(1).kind, Kind::Colon | Kind::Equals) {
        parser.error(first, "a file's fields go between `(` and `)`");
        let value = Value::Call {
            name: None,
            fields: parser.fields(),
        };
        return Some(parser.node(first, value));
    }
    let node = parser.value();
    let extra = parser.peek(0);
    if extra.kind != Kind::End && !matches!(node.value, Value::Broken) {
        let line = parser.report.line(Span {
            start: node.span.end - 1,
            ..node.span
        });
        parser.error(
            extra,
            format!("nothing may follow the file's value, which ends on line {line}"),
        );
    }
    let is_complete = extra.kind == Kind::End || parser.peek(1).kind == Kind::End;
    (is_complete && !matches!(node.value, Value::Broken)).then_some(node)
}

struct Parser<'a> {
    report: &'a mut Report,
    file: u32,
    text: &'a str,
    tokens: &'a [Token],
    reaches_end: bool,
    next: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> Token {
        self.tokens
            .get(self.next + ahead)
            .copied()
            .unwrap_or_else(|| {
                let end = self.tokens.last().map_or(0, |last| last.end);
                Token {
                    kind: Kind::End,
                    start: end,
                    end,
                }
            })
    }

    fn take(&mut self) -> Token {
        let token = self.peek(0);
        self.next += usize::from(token.kind != Kind::End);
        token
    }

    fn previous(&self) -> Token {
        self.tokens[self.next.saturating_sub(1)]
    }

    fn source(&self, token: Token) -> &'a str {
        &self.text[token.bytes()]
    }

    fn span(&self, token: Token) -> Span {
        Span::new(self.file, token.bytes())
    }

    /// A node from `first` to the last token taken.
    fn node(&self, first: Token, value: Value) -> Node {
        let end = self.previous().end.max(first.start);
        Node {
            span: self.span(Token { end, ..first }),
            value,
        }
    }

    fn error(&mut self, token: Token, message: impl Into<String>) {
        if self.reaches_end || token.kind != Kind::End {
            self.report.error(self.span(token), message);
        }
    }

    fn broken(&mut self, token: Token, message: impl Into<String>) -> Value {
        self.error(token, message);
        Value::Broken
    }

    fn on_one_line(&self, left: Token, right: Token) -> bool {
        !self.text[left.end as usize..right.start as usize].contains('\n')
    }

    /// Skips to the comma or bracket that ends the current item.
    fn skip_item(&mut self) {
        let mut depth = 0;
        loop {
            match self.peek(0).kind {
                Kind::End => return,
                Kind::Comma | Kind::Close if depth == 0 => return,
                Kind::Open => depth += 1,
                Kind::Close => depth -= 1,
                _ => {}
            }
            self.take();
        }
    }

    fn skip_hash_comments(&mut self) {
        while self.source(self.peek(0)).starts_with('#') {
            let comment = self.take();
            self.error(comment, "a comment begins with `//`, not `#`");
        }
    }

    /// Reads the items up to a closing bracket, and takes that too.
    fn items<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Vec<T> {
        let mut items = Vec::new();
        loop {
            self.skip_hash_comments();
            match self.peek(0).kind {
                Kind::Close | Kind::End => break,
                Kind::Comma => {
                    self.error(self.peek(0), "an extra comma");
                    while self.peek(0).kind == Kind::Comma {
                        self.take();
                    }
                }
                _ => {
                    items.extend(item(self));
                    self.separator();
                }
            }
        }
        self.take();
        // Most calls have one field, for which a growing vector would reserve four.
        items.shrink_to_fit();
        items
    }

    fn separator(&mut self) {
        let last = self.previous();
        self.skip_hash_comments();
        let token = self.peek(0);
        match token.kind {
            Kind::Close | Kind::End => {}
            Kind::Comma => self.next += 1,
            Kind::Semicolon => {
                self.error(token, "expected a comma, found `;`");
                self.take();
            }
            // The value is missing, which has been reported.
            _ if matches!(last.kind, Kind::Colon | Kind::Equals) => {}
            kind if kind.starts_value() => self.error(last, "a comma is missing after this"),
            _ => {
                let found = self.source(token);
                let hint = match token.kind {
                    Kind::Colon => "; fields go in `( )`, and named entries in `{ }`",
                    _ => "",
                };
                self.error(token, format!("expected a comma, found `{found}`{hint}"));
                self.skip_item();
                self.next += usize::from(self.peek(0).kind == Kind::Comma);
            }
        }
    }

    fn at_operator(&self) -> bool {
        let token = self.peek(0);
        let source = self.source(token);
        let joined_sign = token.kind == Kind::Number
            && source.starts_with(['+', '-'])
            && self.previous().end == token.start;
        joined_sign
            || (token.kind == Kind::Other && source.starts_with(|c| "+-*/<>=!&|%^".contains(c)))
    }

    fn value(&mut self) -> Node {
        let first = self.peek(0);
        let mut node = if first.kind.starts_value() {
            self.take();
            self.operand(first)
        } else if self.at_operator() {
            self.node(first, Value::Broken)
        } else {
            let message = match self.source(first) {
                "" => "expected a value, found the end of the file".to_owned(),
                found => format!("expected a value, found `{found}`"),
            };
            self.error(first, message);
            self.skip_item();
            return self.node(first, Value::Broken);
        };
        if self.at_operator() {
            self.skip_item();
            node = self.node(first, Value::Broken);
            let message = "an expression goes in double quotes, as in \"12 + source.attack\"";
            self.report.error(node.span, message);
        }
        node
    }

    fn operand(&mut self, first: Token) -> Node {
        let source = self.source(first);
        let value = match (first.kind, source) {
            (Kind::Number, _) | (_, "inf" | "inff32" | "inff64" | "NaN" | "NaNf32" | "NaNf64") => {
                match literals::number(source) {
                    Ok(number) => Value::Number(number),
                    Err(message) => self.broken(first, message),
                }
            }
            (Kind::Text, _) => self.text(first),
            (_, "[") => Value::List(self.items(|parser| Some(parser.element()))),
            (_, "{") => Value::Map(self.items(Self::entry)),
            (_, "(") => Value::Call {
                name: None,
                fields: self.fields(),
            },
            (_, "true") => Value::Bool(true),
            (_, "false") => Value::Bool(false),
            _ if self.source(self.peek(0)) == "(" && self.opens_arguments(first) => {
                self.take();
                let mut fields = self.fields();
                match (source, fields.as_slice()) {
                    ("Some", [Field { name: None, .. }]) => return fields.remove(0).node,
                    // RON's `unwrap_variant_newtypes` prints `Some((a: 1))` as `Some(a: 1)`.
                    ("Some", _) => Value::Call { name: None, fields },
                    _ => Value::Call {
                        name: Some(self.name(first)),
                        fields,
                    },
                }
            }
            _ if source.contains('.') && !source.starts_with("r#") => {
                if !self.at_operator() {
                    self.error(
                        first,
                        format!("a name with dots needs double quotes: \"{source}\""),
                    );
                }
                Value::Text(source.to_owned())
            }
            _ => Value::Call {
                name: Some(self.name(first)),
                fields: Vec::new(),
            },
        };
        self.node(first, value)
    }

    fn opens_arguments(&self, name: Token) -> bool {
        !self.source(name).contains('.') || self.on_one_line(name, self.peek(0))
    }

    fn name(&self, word: Token) -> String {
        let source = self.source(word);
        source.strip_prefix("r#").unwrap_or(source).to_owned()
    }

    fn text(&mut self, token: Token) -> Value {
        let source = self.source(token);
        if character(source).is_some() {
            // RON's own form for a text of one character.
        } else if source.starts_with('\'') {
            self.error(token, "text goes in double quotes (\"), not single quotes");
        } else if source.starts_with(is_wrong_quote) {
            self.error(
                token,
                "text goes in straight double quotes (\"), not typographic quotes",
            );
        }
        literals::text(source)
            .map(Value::Text)
            .unwrap_or_else(|bytes| {
                let start = token.start + bytes.start as u32;
                let backslash = Token {
                    start,
                    end: start + 1,
                    ..token
                };
                self.broken(
                    backslash,
                    "unknown escape; a backslash itself is written `\\\\`",
                )
            })
    }
}
