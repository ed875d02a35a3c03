//! Expression text to syntax.

use std::ops::Range;

use super::tree::Operator;
use crate::base::limits;

/// What is wrong with an expression, and at which of its bytes.
#[derive(Debug)]
pub(crate) struct Mistake {
    pub at: Range<usize>,
    pub message: String,
    /// Set if the mistake is a percent sign. What to write instead depends on the field.
    pub percent_sign: Option<PercentSign>,
    /// Those found further on in the same expression.
    later: Vec<Self>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PercentSign {
    /// The number before it, with its sign, if it follows one.
    pub number: Option<f64>,
}

impl Mistake {
    pub fn new(at: &Range<usize>, message: impl Into<String>) -> Self {
        Self {
            at: at.clone(),
            message: message.into(),
            percent_sign: None,
            later: Vec::new(),
        }
    }

    pub(super) fn and(mut self, other: Self) -> Self {
        self.later.extend(other.all());
        self
    }

    /// This one, and those found with it.
    pub fn all(mut self) -> impl Iterator<Item = Self> {
        let later = std::mem::take(&mut self.later);
        std::iter::once(self).chain(later)
    }
}

pub(super) struct Syntax<'t> {
    pub at: Range<usize>,
    pub form: Form<'t>,
    depth: usize,
}

pub(super) enum Form<'t> {
    Number(f64),
    Word(&'t str),
    Quoted(&'t str),
    Member(Box<Syntax<'t>>, &'t str),
    Call(&'t str, Vec<Syntax<'t>>),
    Negate(Box<Syntax<'t>>),
    Not(Box<Syntax<'t>>),
    Binary(Operator, Box<[Syntax<'t>; 2]>),
}

/// Each spelling, its operator and how tightly it binds. Longer spellings come first.
const OPERATORS: [(&str, Operator, u8); 16] = [
    ("or", Operator::Or, 1),
    ("||", Operator::Or, 1),
    ("and", Operator::And, 2),
    ("&&", Operator::And, 2),
    ("==", Operator::Equal, 4),
    ("!=", Operator::Equal, 4),
    ("<=", Operator::AtMost, 4),
    (">=", Operator::AtLeast, 4),
    ("<", Operator::Less, 4),
    (">", Operator::Greater, 4),
    ("+", Operator::Add, 5),
    ("-", Operator::Subtract, 5),
    ("*", Operator::Multiply, 6),
    ("/", Operator::Divide, 6),
    ("%", Operator::Remainder, 6),
    ("^", Operator::Power, 8),
];
const NOT_BINDS: u8 = 3;
const NEGATE_BINDS: u8 = 7;

fn is_word_char(letter: char) -> bool {
    // Beyond ASCII, anything that is not a space or a typographic operator: many scripts spell
    // words with marks that are not alphanumeric.
    let is_other_script =
        !letter.is_ascii() && !letter.is_whitespace() && !"×÷−–≤≥≠‘’“”".contains(letter);
    letter.is_ascii_alphanumeric() || letter == '_' || is_other_script
}

/// Whether `name` can stand in an expression as one word.
pub(crate) fn is_word(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_word_char)
}

pub(super) fn parse(text: &str) -> Result<Syntax<'_>, Mistake> {
    if text.len() > limits::EXPRESSION_BYTES {
        let most = limits::EXPRESSION_BYTES;
        return Err(Mistake::new(
            &(0..1),
            format!("an expression may be at most {most} bytes long"),
        ));
    }
    let mut parser = Parser {
        text,
        at: 0,
        open: 0,
    };
    let syntax = parser.expression(0)?;
    match parser.rest() {
        "" => Ok(syntax),
        rest if rest.starts_with('=') => Err(parser.mistake("write `==` to compare")),
        rest if rest.starts_with(',') => {
            Err(parser.mistake("a decimal number is written with a point"))
        }
        _ => Err(parser.mistake("expected an operator or the end of the expression")),
    }
}

struct Parser<'t> {
    text: &'t str,
    at: usize,
    /// How many calls of `expression` are under way.
    open: usize,
}

impl<'t> Parser<'t> {
    /// What is left, from the next character that is not a space.
    fn rest(&mut self) -> &'t str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    fn mistake(&mut self, message: &str) -> Mistake {
        let width = self.rest().chars().next().map_or(0, char::len_utf8);
        Mistake::new(&(self.at..self.at + width), message)
    }

    fn too_deep(&mut self) -> Mistake {
        let most = limits::EXPRESSION_DEPTH;
        self.mistake(&format!("an expression may nest at most {most} deep"))
    }

    fn sees(&mut self, token: &str) -> bool {
        let after = self.rest().strip_prefix(token);
        after.is_some_and(|after| {
            !(token.starts_with(is_word_char) && after.starts_with(is_word_char))
        })
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.sees(token);
        self.at += if found { token.len() } else { 0 };
        found
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'t str {
        let rest = &self.text[self.at..];
        let taken = &rest[..rest.find(|letter| !wanted(letter)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    fn node(&mut self, start: usize, form: Form<'t>) -> Result<Syntax<'t>, Mistake> {
        let below = match &form {
            Form::Number(_) | Form::Word(_) | Form::Quoted(_) => 0,
            Form::Member(child, _) | Form::Negate(child) | Form::Not(child) => child.depth,
            Form::Call(_, children) => children.iter().map(|child| child.depth).max().unwrap_or(0),
            Form::Binary(_, children) => children[0].depth.max(children[1].depth),
        };
        if below >= limits::EXPRESSION_DEPTH {
            let most = limits::EXPRESSION_DEPTH;
            return Err(match form {
                Form::Binary(..) => self.mistake(&format!(
                    "an expression may have at most {most} terms in a row or inside one another; \
                     group a long row with brackets, as in `(a + b) + (c + d)`"
                )),
                _ => self.too_deep(),
            });
        }
        Ok(Syntax {
            at: start..self.text[..self.at].trim_end().len(),
            form,
            depth: below + 1,
        })
    }

    /// Parses operators that bind more tightly than `above`.
    fn expression(&mut self, above: u8) -> Result<Syntax<'t>, Mistake> {
        self.open += 1;
        if self.open > limits::EXPRESSION_DEPTH {
            return Err(self.too_deep());
        }
        self.rest();
        let start = self.at;
        let mut left = self.operand(start)?;
        while let Some(&(token, operator, binds)) =
            (OPERATORS.iter()).find(|&&(token, _, binds)| binds > above && self.sees(token))
        {
            self.eat(token);
            // Powers group to the right.
            let right = self.expression(binds - u8::from(operator == Operator::Power))?;
            left = self.node(start, Form::Binary(operator, Box::new([left, right])))?;
            if token == "!=" {
                left = self.node(start, Form::Not(Box::new(left)))?;
            }
        }
        self.open -= 1;
        Ok(left)
    }

    fn operand(&mut self, start: usize) -> Result<Syntax<'t>, Mistake> {
        if self.eat("not") || self.eat("!") {
            let inner = Box::new(self.expression(NOT_BINDS)?);
            return self.node(start, Form::Not(inner));
        }
        if self.eat("-") {
            let inner = Box::new(self.expression(NEGATE_BINDS)?);
            return self.node(start, Form::Negate(inner));
        }
        let mut syntax = self.atom(start)?;
        while self.eat(".") {
            let member = self.take_while(is_word_char);
            if member.is_empty() {
                return Err(self.mistake("expected a name after the dot"));
            }
            syntax = self.node(start, Form::Member(Box::new(syntax), member))?;
        }
        Ok(syntax)
    }

    fn atom(&mut self, start: usize) -> Result<Syntax<'t>, Mistake> {
        if self.eat("(") {
            let inner = self.expression(0)?;
            self.close()?;
            return Ok(inner);
        }
        let form = match self.rest().chars().next() {
            Some(quote @ ('\'' | '"')) => {
                self.at += 1;
                let quoted = self.take_while(|letter| letter != quote);
                if self.at == self.text.len() {
                    return Err(Mistake::new(
                        &(start..start + 1),
                        "this quote is never closed",
                    ));
                }
                self.at += 1;
                Form::Quoted(quoted)
            }
            Some('0'..='9' | '.') => Form::Number(self.number(start)?),
            Some(first) if is_word_char(first) => {
                let word = self.take_while(is_word_char);
                if self.eat("(") {
                    Form::Call(word, self.arguments()?)
                } else {
                    Form::Word(word)
                }
            }
            // The sign was taken for a remainder, which now has no right side.
            _ if self.text[..self.at].trim_end().ends_with('%') => return Err(self.percent_sign()),
            _ => return Err(self.mistake("expected a number, a name or `(`")),
        };
        self.node(start, form)
    }

    fn percent_sign(&self) -> Mistake {
        let sign = self.text[..self.at].trim_end().len() - 1;
        let before = self.text[..sign].trim_end();
        let digits =
            before.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
        // A minus is the number's own only at the start: elsewhere it may subtract.
        let start = if digits.trim() == "-" {
            0
        } else {
            digits.len()
        };
        let number = before[start..].replace(' ', "").parse().ok();
        Mistake {
            percent_sign: Some(PercentSign { number }),
            ..Mistake::new(
                &(sign..sign + 1),
                "there is no percent sign: write 20% as 0.2",
            )
        }
    }

    fn number(&mut self, start: usize) -> Result<f64, Mistake> {
        let digits = self.take_while(|letter| letter.is_ascii_alphanumeric() || letter == '.');
        if digits.ends_with(['e', 'E']) && self.text[self.at..].starts_with(['-', '+']) {
            self.at += 1;
            self.take_while(|letter| letter.is_ascii_digit());
        }
        let written = &self.text[start..self.at];
        let number = written
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite());
        number
            .ok_or_else(|| Mistake::new(&(start..self.at), format!("`{written}` is not a number")))
    }

    fn arguments(&mut self) -> Result<Vec<Syntax<'t>>, Mistake> {
        let mut arguments = Vec::new();
        while !self.sees(")") {
            arguments.push(self.expression(0)?);
            if !self.eat(",") {
                break;
            }
        }
        self.close()?;
        Ok(arguments)
    }

    fn close(&mut self) -> Result<(), Mistake> {
        if self.eat(")") {
            Ok(())
        } else {
            Err(self.mistake("expected `)`"))
        }
    }
}
