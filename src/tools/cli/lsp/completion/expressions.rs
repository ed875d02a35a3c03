//! What may be typed inside an expression.

use super::{Completer, Icon, Item};
use crate::base::names::lookup_key;
use crate::content::Role as ExtensionRole;
use crate::content::expr::is_word;
use crate::content::schema::{
    Callee, EVENT_FIELDS, FUNCTIONS, MEMBERS, RESULT_FIELDS, Term, WORDS,
};
use crate::tools::cli::lsp::terms::{self, Argument, Role};
use crate::tools::cli::lsp::text::Bytes;
use crate::tools::cli::lsp::{help, spaces};

/// The words that are part of the grammar, and so are not in the schema's list.
const KEYWORDS: [(&str, &str); 7] = [
    (
        "event",
        "What set these steps off, as in `event.instigator`.",
    ),
    ("hit", "The hit that is being dealt, as in `hit.amount`."),
    ("result", "What the last hit did, as in `result.dealt`."),
    ("key", "The blackboard, as in `key.enemy`."),
    ("and", "Whether both hold."),
    ("or", "Whether either holds."),
    ("not", "Whether it does not hold."),
];

impl Completer<'_> {
    /// Returns what is typed of the name under the cursor.
    pub(super) fn in_expression(&mut self) -> Option<Bytes> {
        let mut terms = terms::scan(self.source, self.site.node.label_bytes()).into_iter();
        let term = terms.find(|term| term.at.contains(&self.cursor.offset))?;
        match &term.role {
            Role::Word | Role::Function(_) => self.operands(),
            Role::Parameter(_) => self.names(spaces::PARAMETERS, self.site.owner(self.source)),
            Role::Name(argument) => self.argument(argument, &term.at),
            Role::Member(before) => match &self.source[before.clone()] {
                "event" | "hit" => [EVENT_FIELDS, RESULT_FIELDS]
                    .into_iter()
                    .for_each(|fields| self.built_in(fields)),
                "result" => self.built_in(RESULT_FIELDS),
                "key" => self.names("keys", None),
                _ => {
                    self.names("attributes", None);
                    self.built_in(MEMBERS);
                    self.items
                        .push(Item::new("key", Icon::Keyword, "", "Its blackboard."));
                }
            },
        }
        Some(term.at)
    }

    fn built_in<T>(&mut self, terms: &[Term<T>]) {
        let item =
            |term: &Term<T>| Item::new(term.name, Icon::Keyword, term.gives.to_string(), term.help);
        self.items.extend(terms.iter().map(item));
    }

    fn operands(&mut self) {
        self.names(spaces::VARIABLES, self.site.owner(self.source));
        for space in [spaces::MEMBERS, "attributes", "constants", "formulas"] {
            self.names(space, None);
        }
        self.built_in(WORDS);
        for extension in self.cursor.extensions() {
            if let ExtensionRole::Function(_) = extension.role {
                self.items.push(Item {
                    takes_arguments: true,
                    ..Item::of_extension(extension, Icon::Function)
                });
            }
        }
        self.items.extend(FUNCTIONS.iter().map(|function| Item {
            takes_arguments: true,
            ..Item::new(
                function.name,
                Icon::Function,
                help::function_signature(function),
                function.help,
            )
        }));
        self.items
            .extend(KEYWORDS.map(|(word, help)| Item::new(word, Icon::Keyword, "", help)));
    }

    fn argument(&mut self, argument: &Argument, at: &Bytes) {
        for space in argument
            .spaces()
            .into_iter()
            .filter(|&space| space != "redirects")
        {
            self.names(space, self.site.owner(self.source));
        }
        if let (Callee::Cell, 1..) = (argument.function.callee, argument.index) {
            self.cells(argument);
        }
        if argument.is_quoted {
            return;
        }
        for item in self
            .items
            .iter_mut()
            .filter(|item| !item.text.split('.').all(is_word))
        {
            item.text = format!("'{}'", item.text);
        }
        // `has(` may go on as `has(target, ..)`.
        if argument.may_be_value && !self.source[at.clone()].contains('.') {
            self.names(spaces::MEMBERS, None);
            let actors = WORDS.iter().filter(|word| word.gives == crate::Type::Actor);
            self.items.extend(
                actors.map(|word| Item::new(word.name, Icon::Keyword, "an actor", word.help)),
            );
        }
    }

    /// The rows or the columns of the data table that a call names first.
    fn cells(&mut self, argument: &Argument) {
        let name = lookup_key(&self.source[argument.first.clone()]);
        let Some(Some(table)) = self.compiled.last_whole().tables.get(&name) else {
            return;
        };
        let item = |name: &String, noun| Item::new(name, Icon::Name, noun, "");
        match argument.function.parameters[argument.index].name {
            "row" => self
                .items
                .extend(table.rows.values().map(|row| item(&row.name, "row"))),
            _ => self
                .items
                .extend(table.columns.values().map(|column| item(column, "column"))),
        }
    }
}
