//! The game's own steps, functions and other extensions, by name.

use std::any::Any;
use std::fmt;
use std::mem::discriminant;
use std::sync::Arc;

use crate::base::names::same_name;
use crate::content::expr::Type;

/// What a game adds to the content language, before loading.
///
/// Each extension has a name and typed parameters. Content gives the parameters expressions, by
/// name or in order: a step registered as `Knockback` with a `force` is written
/// `Knockback(force: "2 * level")`. Registering a name again replaces it, and a game's name comes
/// before a built-in one. See [`extend`](crate::extend) for an example.
///
/// Content may declare the signatures in its `extensions`, so that `hecs-gas check` and editors
/// work without the game's code. Loading fails if a declaration and the registry disagree.
#[derive(Clone, Default)]
pub struct Registry {
    entries: Vec<Extension>,
    trusts_declarations: bool,
}

/// Where in content an extension may be used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Step,
    Task,
    Function(Type),
    TargetActor,
    TreeTask,
    Decorator,
    Service,
    Generator,
    Test,
}

impl Role {
    /// The role that a variant of content's `extensions` declares. Only a function `gives` anything.
    pub fn declared_as(variant: &str, gives: Type) -> Option<Self> {
        Some(match variant {
            "Step" => Self::Step,
            "Task" => Self::Task,
            "Function" => Self::Function(gives),
            "TargetActor" => Self::TargetActor,
            "TreeTask" => Self::TreeTask,
            "Decorator" => Self::Decorator,
            "Service" => Self::Service,
            "Generator" => Self::Generator,
            "QueryTest" => Self::Test,
            _ => return None,
        })
    }
}

#[derive(Clone)]
pub(crate) struct Extension {
    pub role: Role,
    pub name: Arc<str>,
    pub parameters: Vec<(String, Type)>,
    /// What its declaration in content says about it, if anything.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub help: Arc<str>,
    /// The layer that runs it knows its type.
    code: Arc<dyn Any + Send + Sync>,
}

impl Extension {
    /// One that content can be checked against, and that cannot be run.
    pub fn without_code(
        role: Role,
        name: &str,
        parameters: Vec<(String, Type)>,
        help: &str,
    ) -> Self {
        Self {
            role,
            name: name.into(),
            parameters,
            help: help.into(),
            code: Arc::new(()),
        }
    }

    /// Whether the two have one name in one role, so that a registry can hold only one of them.
    pub fn is_rival_of(&self, other: &Self) -> bool {
        discriminant(&self.role) == discriminant(&other.role) && same_name(&self.name, &other.name)
    }

    /// Its signature, as an entry of content's `extensions`.
    pub fn declaration(&self) -> String {
        let variant = match self.role {
            Role::Step => "Step",
            Role::Task => "Task",
            Role::Function(_) => "Function",
            Role::TargetActor => "TargetActor",
            Role::TreeTask => "TreeTask",
            Role::Decorator => "Decorator",
            Role::Service => "Service",
            Role::Generator => "Generator",
            Role::Test => "QueryTest",
        };
        let name = &self.name;
        let parameters = self.parameters.iter();
        let parameters = Vec::from_iter(parameters.map(|(name, of)| format!("{name:?}: {of:?}")));
        let parameters = parameters.join(", ");
        match self.role {
            Role::Function(gives) => format!("{variant}({name:?}, {{{parameters}}}, {gives:?})"),
            _ => format!("{variant}({name:?}, {{{parameters}}})"),
        }
    }
}

impl Registry {
    /// A registry with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    pub(crate) fn add(
        mut self,
        role: Role,
        name: &str,
        parameters: &[(&str, Type)],
        code: impl Any + Send + Sync,
    ) -> Self {
        let added = Extension {
            role,
            name: name.into(),
            parameters: (parameters.iter().map(|&(name, of)| (name.to_owned(), of))).collect(),
            help: Arc::default(),
            code: Arc::new(code),
        };
        self.entries.retain(|entry| !entry.is_rival_of(&added));
        self.entries.push(added);
        self
    }

    /// An empty registry that takes content's declarations at their word. What is loaded with it
    /// can be checked, and must not be played.
    #[cfg(feature = "cli")]
    pub(crate) fn trusting_declarations() -> Self {
        Self {
            entries: Vec::new(),
            trusts_declarations: true,
        }
    }

    pub(crate) fn trusts_declarations(&self) -> bool {
        self.trusts_declarations
    }

    /// Gives a registered extension its declaration's help, or else adds the declaration as a
    /// stand-in. Registered extensions keep their places.
    pub(crate) fn declare(&mut self, declared: Extension) {
        let mut entries = self.entries.iter_mut();
        match entries.find(|entry| entry.is_rival_of(&declared)) {
            Some(registered) => registered.help = declared.help,
            None => self.entries.push(declared),
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (u16, &Extension)> {
        (0..=u16::MAX).zip(&self.entries)
    }

    pub(crate) fn find(&self, role: Role, name: &str) -> Option<(u16, &Extension)> {
        self.iter()
            .find(|(_, entry)| entry.role == role && same_name(&entry.name, name))
    }

    pub(crate) fn get(&self, index: u16) -> &Extension {
        &self.entries[usize::from(index)]
    }

    pub(crate) fn code<T: Any>(&self, index: u16) -> Option<&T> {
        self.get(index).code.downcast_ref()
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.entries.iter().map(|entry| &entry.name))
            .finish()
    }
}
