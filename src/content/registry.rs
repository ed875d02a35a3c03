//! The game's own steps, functions and other extensions, by name.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use crate::base::names::same_name;
use crate::content::expr::Type;

/// What a game adds to the content language, before loading.
///
/// Each extension has a name and typed parameters. Content gives the parameters expressions, by
/// name or in order: a step registered as `Knockback` with a `force` is written
/// `Knockback(force: "2 * level")`. Registering a name again replaces it, and a game's name comes
/// before a built-in one. See [`extend`](crate::extend) for an example.
#[derive(Clone, Default)]
pub struct Registry {
    entries: Vec<Extension>,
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

#[derive(Clone)]
pub(crate) struct Extension {
    pub role: Role,
    pub name: Arc<str>,
    pub parameters: Vec<(String, Type)>,
    /// The layer that runs it knows its type.
    code: Arc<dyn Any + Send + Sync>,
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
        let same_role =
            |other: &Role| std::mem::discriminant(other) == std::mem::discriminant(&role);
        self.entries
            .retain(|entry| !(same_role(&entry.role) && same_name(&entry.name, name)));
        self.entries.push(Extension {
            role,
            name: name.into(),
            parameters: (parameters.iter().map(|&(name, of)| (name.to_owned(), of))).collect(),
            code: Arc::new(code),
        });
        self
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
