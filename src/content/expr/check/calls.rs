//! Checks calls of functions.

use super::{Checked, Checker, both, geometry};
use crate::content::expr::parse::{Form, Mistake, Syntax};
use crate::content::expr::tree::{Expr, Geometry, Question, Uses, Word};
use crate::content::expr::value::Type;
use crate::content::schema::{Callee, FUNCTIONS, Function, Parameter, Takes};

/// A call's checked arguments.
#[derive(Default)]
struct Arguments {
    values: Vec<Expr>,
    /// The index of the definition that it names, if it takes a name.
    named: usize,
    labels: Vec<String>,
}

impl Checker<'_> {
    pub(super) fn call(&mut self, syntax: &Syntax, name: &str, arguments: &[Syntax]) -> Checked {
        // The game's own functions come first, so that a new built-in one cannot take their names.
        if let Some((index, takes, gives)) = self.names.function(name) {
            let parameter = |of| Parameter {
                name: "",
                takes: Takes::Value(of),
                default: None,
            };
            let parameters: Vec<_> = takes.into_iter().map(parameter).collect();
            let values = self.arguments(syntax, name, arguments, &parameters)?.values;
            return Ok((Expr::Ask(Question::Custom(index), values.into()), gives));
        }
        if let Some(formula) = self
            .names
            .formula(name)
            .filter(|formula| !formula.is_constant)
        {
            return self.formula(syntax, &formula, arguments);
        }
        let Some(function) = FUNCTIONS.iter().find(|function| function.name == name) else {
            return Err(self.unknown_function(syntax, name, arguments));
        };
        match (function.callee, arguments) {
            (Callee::If, [condition, yes, no]) => self.if_else(condition, yes, no),
            (Callee::Snapshot, [inner]) => self.snapshot(syntax, inner),
            (Callee::Sum, [list, each]) => self.sum(syntax, list, each),
            (Callee::Geometry(Geometry::IsSet), [only]) => self.is_set(only),
            _ => self.plain_call(syntax, function, arguments),
        }
    }

    fn plain_call(
        &mut self,
        syntax: &Syntax,
        function: &Function,
        arguments: &[Syntax],
    ) -> Checked {
        let mut parameters = function.parameters.to_vec();
        if let (Callee::Fold(_) | Callee::ByLevel, Some(&last)) =
            (function.callee, parameters.last())
        {
            parameters.resize(arguments.len().max(parameters.len()), last);
        }
        let arguments = self.arguments(syntax, function.name, arguments, &parameters)?;
        self.build_call(syntax, function, arguments)
    }

    /// Kept apart from checking the arguments, so that nested calls do not pile up its large frame.
    fn build_call(
        &mut self,
        syntax: &Syntax,
        function: &Function,
        arguments: Arguments,
    ) -> Checked {
        let Arguments {
            mut values,
            named,
            labels,
        } = arguments;
        let expr = match function.callee {
            Callee::Math(math) | Callee::Fold(math) => Expr::Math(math, values.into()),
            Callee::Geometry(geometry) => Expr::Geometry(geometry, values.into()),
            Callee::Ask(question) => Expr::Ask(question, values.into()),
            Callee::AskAbout(question) => Expr::Ask(question(named), values.into()),
            Callee::Of(property) => values.remove(0).of(property),
            Callee::Lookup(property) => values.remove(0).of(property(named)),
            Callee::OfAbility(fact) => match values[1] {
                Expr::Ask(Question::Ability(ability), _) => values.remove(0).of(fact.of(ability)),
                _ => Expr::Ask(Question::OfAbility(fact), values.into()),
            },
            Callee::Itself => values.remove(0),
            Callee::EventTest(word) => Expr::Word(word(named)),
            Callee::Cell => {
                let row = (labels.len() == 3).then(|| labels[1].as_str());
                let cell = self.names.cell(&labels[0], row, &labels[labels.len() - 1]);
                cell.map_err(|why| Mistake::new(&syntax.at, why))?
            }
            Callee::NamedValue { is_live } => {
                let value = self.names.named_value(&labels[0], is_live);
                value.map_err(|why| Mistake::new(&syntax.at, why))?
            }
            Callee::ByLevel => {
                values.insert(0, Expr::Word(Word::Level));
                Expr::Geometry(Geometry::ByLevel, values.into())
            }
            Callee::If | Callee::Snapshot | Callee::Sum => {
                debug_assert!(
                    false,
                    "these come here only with too many or too few arguments"
                );
                Expr::Nothing
            }
        };
        Ok((expr, function.gives.unwrap_or(Type::Number)))
    }

    /// `if`, which has the type of its first choice.
    fn if_else(&mut self, condition: &Syntax, yes: &Syntax, no: &Syntax) -> Checked {
        let condition = self.expect(condition, Type::Bool);
        let yes = self.check(yes);
        let no = match &yes {
            Ok((_, gives)) => self.expect(no, *gives),
            Err(_) => self.check(no).map(|(expr, _)| expr),
        };
        let ((condition, (yes, gives)), no) = both(both(condition, yes), no)?;
        Ok((Expr::If(Box::new([condition, yes, no])), gives))
    }

    /// `is_set`, which takes an ability as well as whatever stands for a list.
    fn is_set(&mut self, only: &Syntax) -> Checked {
        let value = match self.check(only)? {
            (ability, Type::Ability) => ability,
            other => self.convert(only, other, Type::Targets)?,
        };
        Ok((geometry(Geometry::IsSet, [value]), Type::Bool))
    }

    fn sum(&mut self, syntax: &Syntax, list: &Syntax, each: &Syntax) -> Checked {
        let list = self.expect(list, Type::Targets);
        let outside = self.allowed;
        self.allowed |= Uses::ITEM;
        let was_in_sum = std::mem::replace(&mut self.inside.is_in_sum, true);
        let each = self.expect(each, Type::Number);
        self.inside.is_in_sum = was_in_sum;
        self.allowed = outside;
        let (list, each) = both(list, each)?;
        // The work would multiply with each one, and `item` could mean either's entry.
        let mut is_nested = false;
        each.walk(&mut |part| is_nested |= matches!(part, Expr::Geometry(Geometry::Sum, _)));
        if is_nested {
            let message = "a `sum` cannot add up another `sum`; `Set` a variable to the inner one";
            return Err(Mistake::new(&syntax.at, message));
        }
        Ok((geometry(Geometry::Sum, [list, each]), Type::Number))
    }

    /// It is worked out as its owner is made, so what it may read does not depend on where it stands.
    fn snapshot(&mut self, syntax: &Syntax, inner: &Syntax) -> Checked {
        let at_creation = Uses::ME | Uses::SOURCE | Uses::TARGET | Uses::WORLD | Uses::RANDOM;
        let outside = std::mem::replace(&mut self.allowed, at_creation);
        let checked = self.check(inner);
        self.allowed = outside;
        let (inner, gives) = checked?;
        let stored = self.names.snapshot(inner, gives);
        Ok((stored.map_err(|why| Mistake::new(&syntax.at, why))?, gives))
    }

    fn arguments(
        &mut self,
        syntax: &Syntax,
        name: &str,
        arguments: &[Syntax],
        parameters: &[Parameter],
    ) -> Result<Arguments, Mistake> {
        let required = parameters
            .iter()
            .filter(|parameter| parameter.default.is_none());
        let uses_defaults = arguments.len() == required.count();
        if !uses_defaults && arguments.len() != parameters.len() {
            let mistake = Mistake::new(&syntax.at, usage(name, parameters, arguments.len()));
            if parameters
                .iter()
                .any(|parameter| matches!(parameter.takes, Takes::Label))
            {
                return Err(mistake);
            }
            return Err(self.with_argument_mistakes(mistake, arguments));
        }
        let mut checked = Arguments::default();
        let mut mistakes: Option<Mistake> = None;
        let mut given = arguments.iter();
        for parameter in parameters {
            if let Some(default) = parameter.default.filter(|_| uses_defaults) {
                checked.values.push(Expr::Word(default));
            } else if let Some(argument) = given.next()
                && let Err(mistake) = self.argument(argument, parameter.takes, &mut checked)
            {
                mistakes = Some(match mistakes {
                    Some(earlier) => earlier.and(mistake),
                    None => mistake,
                });
            }
        }
        mistakes.map_or(Ok(checked), Err)
    }

    fn argument(
        &mut self,
        syntax: &Syntax,
        takes: Takes,
        checked: &mut Arguments,
    ) -> Result<(), Mistake> {
        match takes {
            Takes::Value(wanted) => checked.values.push(self.expect(syntax, wanted)?),
            Takes::AnyValue => checked.values.push(self.check(syntax)?.0),
            Takes::Label => checked.labels.push(match syntax.form {
                Form::Quoted(label) => label.into(),
                _ => self.written(syntax).into(),
            }),
            Takes::Name(kind) => checked.named = self.name(kind, syntax)?,
        }
        Ok(())
    }

    fn unknown_function(&mut self, syntax: &Syntax, name: &str, arguments: &[Syntax]) -> Mistake {
        let custom = [
            self.names.custom_function_names(),
            self.names.formula_names(),
        ]
        .concat();
        let mut known: Vec<&str> = FUNCTIONS.iter().map(|function| function.name).collect();
        known.extend(custom.iter().map(String::as_str));
        let hint = match self.names.formula(name) {
            Some(_) => "; that is a constant, so write it with no brackets".into(),
            None => self.names.suggest(name, None, &known),
        };
        let at = syntax.at.start..syntax.at.start + name.len();
        let unknown = Mistake::new(&at, format!("unknown function `{name}`{hint}"));
        self.with_argument_mistakes(unknown, arguments)
    }

    /// Adds the mistakes in the arguments of a call that is itself one.
    fn with_argument_mistakes(&mut self, mut mistake: Mistake, arguments: &[Syntax]) -> Mistake {
        for argument in arguments {
            // The function that was meant may take a definition's name.
            let is_name = matches!(argument.form, Form::Quoted(_))
                || self.definition(self.written(argument)).is_some();
            if !is_name && let Err(inner) = self.check(argument) {
                mistake = mistake.and(inner);
            }
        }
        mistake
    }
}

/// The message for a call with too many arguments or too few.
fn usage(name: &str, parameters: &[Parameter], given: usize) -> String {
    let type_of = |parameter: &Parameter| match parameter.takes {
        Takes::Value(Type::Ability) => None,
        Takes::Value(of) => Some(of.to_string()),
        Takes::AnyValue | Takes::Label | Takes::Name(_) => None,
    };
    if let Some(types) = parameters.iter().map(type_of).collect::<Option<Vec<_>>>() {
        return format!(
            "`{name}` takes ({}), but is given {given}",
            types.join(", ")
        );
    }
    let names: Vec<&str> = parameters.iter().map(|parameter| parameter.name).collect();
    format!("write it as `{name}({})`", names.join(", "))
}
