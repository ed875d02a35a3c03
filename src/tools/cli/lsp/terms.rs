//! Finds the names in an expression, even in one that is half typed.

use smallvec::smallvec;

use super::spaces::{self, Spaces};
use super::text::Bytes;
use crate::content::expr::{Type, is_reserved, is_word};
use crate::content::schema::{Callee, FUNCTIONS, Function, Takes};

/// A name in an expression. Its bytes are the file's, and leave out any quotes or `$`.
pub struct Term {
    pub at: Bytes,
    pub role: Role,
}

pub enum Role {
    Word,
    /// What follows a dot, and the bytes of the word before that.
    Member(Bytes),
    /// A function's name, and the bytes of the whole call.
    Function(Bytes),
    /// `$name`, and the spaces of the name that it stands for, if it stands for one.
    Parameter(Spaces),
    /// An argument that names something.
    Name(Argument),
}

pub struct Argument {
    pub function: &'static Function,
    /// The index of its parameter.
    pub index: usize,
    pub is_quoted: bool,
    /// Whether the call lacks an argument, so that this may yet become the one before the name.
    pub may_be_value: bool,
    /// The bytes of the call's first argument.
    pub first: Bytes,
}

impl Argument {
    pub fn spaces(&self) -> Spaces {
        match (
            self.function.parameters[self.index].takes,
            self.function.callee,
        ) {
            (Takes::Name(kind), _) => spaces::of_argument(kind),
            (Takes::Value(Type::Ability), _) => spaces::of_ability_value(),
            (_, Callee::NamedValue { .. }) => smallvec![spaces::VALUES],
            (_, Callee::Cell) if self.index == 0 => smallvec!["tables"],
            _ => Spaces::new(),
        }
    }
}

impl Term {
    /// The spaces in which the game's own names for it are looked for, in the compiler's order.
    pub fn spaces(&self, source: &str) -> Spaces {
        match &self.role {
            Role::Word if is_reserved(&source[self.at.clone()]) => Spaces::new(),
            Role::Word => smallvec![
                spaces::MEMBERS,
                spaces::VARIABLES,
                "attributes",
                "constants",
                "formulas"
            ],
            Role::Member(before) => match &source[before.clone()] {
                "event" | "hit" | "result" => Spaces::new(),
                "key" => smallvec!["keys"],
                _ => smallvec!["attributes"],
            },
            Role::Function(_) => smallvec!["extensions", "formulas"],
            Role::Parameter(_) => smallvec![spaces::PARAMETERS],
            Role::Name(argument) => argument.spaces(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Word,
    Quoted,
    Parameter,
    Number,
    Mark(char),
}

struct Token {
    kind: Kind,
    at: Bytes,
}

/// A bracket that is open, and where each of its arguments starts among the tokens.
struct OpenCall {
    /// The index of its function's token, unless the bracket only groups.
    name: Option<usize>,
    starts: Vec<usize>,
}

/// The terms of the expression at these bytes of a file, in order.
pub fn scan(source: &str, expression: Bytes) -> Vec<Term> {
    let tokens = tokens(source, expression.clone());
    let mut terms: Vec<Option<Term>> = (0..tokens.len())
        .map(|index| plain_term(&tokens, index))
        .collect();
    let mut open: Vec<OpenCall> = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            Kind::Mark('(') => open.push(OpenCall {
                name: index
                    .checked_sub(1)
                    .filter(|&before| tokens[before].kind == Kind::Word),
                starts: vec![index + 1],
            }),
            Kind::Mark(',') => open
                .last_mut()
                .into_iter()
                .for_each(|call| call.starts.push(index + 1)),
            Kind::Mark(')') => {
                if let Some(call) = open.pop() {
                    close(source, &tokens, call, (index, token.at.end), &mut terms);
                }
            }
            _ => {}
        }
    }
    while let Some(call) = open.pop() {
        close(
            source,
            &tokens,
            call,
            (tokens.len(), expression.end),
            &mut terms,
        );
    }
    terms.into_iter().flatten().collect()
}

fn tokens(source: &str, expression: Bytes) -> Vec<Token> {
    let is_in_word =
        |letter: char| letter.is_ascii_digit() || is_word(letter.encode_utf8(&mut [0; 4]));
    let mut tokens = Vec::new();
    let mut start = expression.start;
    while let Some(first) = source[start..expression.end].chars().next() {
        let after = start + first.len_utf8();
        let rest = &source[after..expression.end];
        let end_of =
            |is_end: &dyn Fn(char) -> bool| after + rest.find(is_end).unwrap_or(rest.len());
        let word_end = || end_of(&|letter| !is_in_word(letter));
        let (kind, at) = match first {
            '\'' | '"' => (
                Kind::Quoted,
                after..end_of(&|letter| letter == first || letter == '\\'),
            ),
            '$' => (Kind::Parameter, after..word_end()),
            '0'..='9' => (Kind::Number, start..word_end()),
            _ if is_in_word(first) => (Kind::Word, start..word_end()),
            _ => (Kind::Mark(first), start..after),
        };
        start = at.end;
        if kind == Kind::Quoted {
            let rest = &source[start..expression.end];
            let closing = rest.strip_prefix('\\').unwrap_or(rest);
            start += rest.len() - closing.strip_prefix(first).unwrap_or(closing).len();
        }
        // `\n` and `\t` are white space too, as is a backslash that joins two lines.
        if first == '\\' && rest.starts_with(['n', 'r', 't']) {
            start += 1;
        }
        if !first.is_whitespace() && first != '\\' {
            tokens.push(Token { kind, at });
        }
    }
    tokens
}

/// What a token is, going by its neighbours alone.
fn plain_term(tokens: &[Token], index: usize) -> Option<Term> {
    let before = |count| index.checked_sub(count).map(|index| &tokens[index]);
    let role = match (tokens[index].kind, before(2), before(1)) {
        (Kind::Parameter, ..) => Role::Parameter(Spaces::new()),
        (Kind::Word, Some(owner), Some(dot)) if dot.kind == Kind::Mark('.') => {
            Role::Member(owner.at.clone())
        }
        (Kind::Word, ..) => Role::Word,
        _ => return None,
    };
    let at = tokens[index].at.clone();
    Some(Term { at, role })
}

/// Marks a call's function, and those of its arguments that are names. `end` is the index of its
/// closing bracket and the offset after it.
fn close(
    source: &str,
    tokens: &[Token],
    call: OpenCall,
    end: (usize, usize),
    terms: &mut [Option<Term>],
) {
    let Some(name) = call.name else { return };
    let at = tokens[name].at.clone();
    let written = &source[at.clone()];
    if matches!(written, "and" | "or" | "not") {
        return;
    }
    let role = Role::Function(at.start..end.1);
    terms[name] = Some(Term { at, role });
    let Some(function) = FUNCTIONS.iter().find(|function| function.name == written) else {
        return;
    };
    let is_short = call.starts.len() < function.parameters.len();
    let left_out = function
        .parameters
        .iter()
        .position(|parameter| is_short && parameter.default.is_some());
    let mut first = 0..0;
    for (position, &start) in call.starts.iter().enumerate() {
        let stop = call.starts.get(position + 1).map_or(end.0, |next| next - 1);
        let argument = &tokens[start..stop];
        let is_shifted = left_out.is_some_and(|left_out| position >= left_out);
        let index = position + usize::from(is_shifted);
        let takes = function
            .parameters
            .get(index)
            .map(|parameter| parameter.takes);
        let is_name = |at: &Bytes| match takes {
            Some(Takes::Name(_) | Takes::Label) => true,
            Some(Takes::Value(Type::Ability)) => !spaces::is_computed_ability(&source[at.clone()]),
            _ => false,
        };
        let Some(at) = name_in(argument).filter(is_name) else {
            continue;
        };
        if position == 0 {
            first = at.clone();
        }
        let named = Argument {
            function,
            index,
            is_quoted: argument[0].kind == Kind::Quoted,
            may_be_value: is_shifted,
            first: first.clone(),
        };
        let is_parameter = argument[0].kind == Kind::Parameter;
        let term = if is_parameter || source[at.clone()].starts_with('$') {
            let at = at.start + usize::from(!is_parameter)..at.end;
            Term {
                at,
                role: Role::Parameter(named.spaces()),
            }
        } else {
            Term {
                at,
                role: Role::Name(named),
            }
        };
        terms[start..stop].fill_with(|| None);
        terms[start] = Some(term);
    }
}

/// The bytes of an argument that is one name: in quotes, a parameter, or words with dots between.
fn name_in(argument: &[Token]) -> Option<Bytes> {
    let (first, last) = (argument.first()?, argument.last()?);
    let is_dotted =
        |token: &Token| matches!(token.kind, Kind::Word | Kind::Number | Kind::Mark('.'));
    let is_name = match argument {
        [only] => matches!(only.kind, Kind::Word | Kind::Quoted | Kind::Parameter),
        _ => {
            argument.iter().all(is_dotted)
                && argument
                    .windows(2)
                    .all(|pair| pair[0].at.end == pair[1].at.start)
        }
    };
    is_name.then_some(first.at.start..last.at.end)
}
