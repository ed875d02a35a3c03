//! Checks calls of functions.

use super::{Checked, Checker, KINDS, both};
use crate::base::ids::Id;
use crate::content::expr::functions::{self, Callee, EVENT_TESTS, FUNCTIONS, LOOKUPS};
use crate::content::expr::parse::{Form, Mistake, Syntax};
use crate::content::expr::tree::{Expr, Math, NameKind, Question, Uses, Word};
use crate::content::expr::value::Type;

impl Checker<'_> {
    pub(super) fn call(&mut self, syntax: &Syntax, name: &str, arguments: &[Syntax]) -> Checked {
        let wrong =
            |usage: &str| Mistake::new(&syntax.at, format!("write it as `{name}({usage})`"));
        // The game's own functions come first, so that a new built-in one cannot take their names.
        if let Some((index, takes, gives)) = self.names.function(name) {
            let arguments = self.arguments(syntax, name, arguments, &takes)?;
            return Ok((Expr::Ask(Question::Custom(index), arguments.into()), gives));
        }
        if let Some(&(_, kind, property, gives)) = LOOKUPS.iter().find(|known| known.0 == name) {
            let (actor, named) = match arguments {
                [named] => (Ok(Expr::ME), named),
                [actor, named] => (self.expect(actor, Type::Actor), named),
                _ => return Err(wrong("actor, name")),
            };
            let (actor, named) = both(actor, self.name(kind, named))?;
            return Ok((actor.of(property(named)), gives));
        }
        if let Some((_, word)) = EVENT_TESTS.iter().find(|known| known.0 == name) {
            let [tag] = arguments else {
                return Err(wrong("tag"));
            };
            return Ok((
                Expr::Word(word(Id::from_index(self.name(NameKind::Tag, tag)?))),
                Type::Bool,
            ));
        }
        match (name, arguments) {
            ("if", [condition, yes, no]) => {
                let (condition, yes) = (self.expect(condition, Type::Bool), self.check(yes));
                let no = match &yes {
                    Ok((_, gives)) => self.expect(no, *gives),
                    Err(_) => self.check(no).map(|checked| checked.0),
                };
                let ((condition, (yes, gives)), no) = both(both(condition, yes), no)?;
                Ok((Expr::If(Box::new([condition, yes, no])), gives))
            }
            ("if", _) => Err(wrong("condition, then, otherwise")),
            ("curve", [curve, level @ ..]) if level.len() <= 1 => {
                let curve = self.name(NameKind::Curve, curve);
                let level = level.first().map(|level| self.expect(level, Type::Number));
                let (curve, level) = both(curve, level.unwrap_or(Ok(Expr::Word(Word::Level))))?;
                let curve = Question::Curve(Id::from_index(curve));
                Ok((Expr::Ask(curve, Box::new([level])), Type::Number))
            }
            ("curve", _) => Err(wrong("name, level")),
            ("snapshot", [inner]) => {
                let at_creation =
                    Uses::ME | Uses::SOURCE | Uses::TARGET | Uses::WORLD | Uses::RANDOM;
                let outside = std::mem::replace(&mut self.allowed, at_creation);
                let checked = self.check(inner);
                self.allowed = outside;
                let (inner, gives) = checked?;
                let stored = self.names.snapshot(inner, gives);
                Ok((stored.map_err(|why| Mistake::new(&syntax.at, why))?, gives))
            }
            ("snapshot", _) => Err(wrong("expression")),
            _ => self.plain_call(syntax, name, arguments),
        }
    }

    fn plain_call(&mut self, syntax: &Syntax, name: &str, arguments: &[Syntax]) -> Checked {
        let Some(&(_, callee, takes, gives)) = FUNCTIONS.iter().find(|known| known.0 == name)
        else {
            let custom = self.names.custom_function_names();
            let mut known: Vec<&str> = functions::function_names().collect();
            known.extend(custom.iter().map(String::as_str));
            let hint = self.names.suggest(name, None, &known);
            let at = syntax.at.start..syntax.at.start + name.len();
            let unknown = Mistake::new(&at, format!("unknown function `{name}`{hint}"));
            return Err(self.look_inside(unknown, arguments));
        };
        let takes = match callee {
            Callee::Math(Math::Min | Math::Max) => &vec![Type::Number; arguments.len().max(2)],
            _ => takes,
        };
        let mut arguments = self.arguments(syntax, name, arguments, takes)?;
        let expr = match callee {
            Callee::Math(math) => Expr::Math(math, arguments.into()),
            Callee::Geometry(function) => Expr::Geometry(function, arguments.into()),
            Callee::Ask(question) => Expr::Ask(question, arguments.into()),
            Callee::Of(property) => arguments.remove(0).of(property),
        };
        Ok((expr, gives))
    }

    fn arguments(
        &mut self,
        syntax: &Syntax,
        name: &str,
        arguments: &[Syntax],
        takes: &[Type],
    ) -> Result<Vec<Expr>, Mistake> {
        if arguments.len() != takes.len() {
            let wanted: Vec<String> = takes.iter().map(Type::to_string).collect();
            let (wanted, given) = (wanted.join(", "), arguments.len());
            let message = format!("`{name}` takes ({wanted}), but is given {given}");
            return Err(self.look_inside(Mistake::new(&syntax.at, message), arguments));
        }
        let mut all = Ok(Vec::new());
        for (argument, &wanted) in arguments.iter().zip(takes) {
            all = both(all, self.expect(argument, wanted)).map(|(mut all, next)| {
                all.push(next);
                all
            });
        }
        all
    }

    /// Adds the mistakes in the arguments of a call that is itself one.
    fn look_inside(&mut self, mut mistake: Mistake, arguments: &[Syntax]) -> Mistake {
        for argument in arguments {
            // The function that was meant may take a definition's name.
            let written = self.written(argument);
            let is_name = matches!(argument.form, Form::Quoted(_))
                || (KINDS.iter()).any(|&(kind, _)| self.names.find(kind, written).is_some());
            if !is_name && let Err(inner) = self.check(argument) {
                mistake = mistake.and(inner);
            }
        }
        mistake
    }
}
