//! Resolves a quoted name to the id of its definition.

use super::Compiler;
use super::read::{Fields, Reader};
use crate::base::ids::{
    AbilityId, AttributeId, CooldownId, CurveId, EffectId, Id, InputId, KeyId, MontageId, QueryId,
    TagId, TallyId, TeamId, TemplateId, TreeId,
};
use crate::content::defs::Defs;
use crate::content::files::{Node, Span, did_you_mean};

/// An id that can be looked up by name.
pub(crate) trait Named: Id {
    fn find(defs: &Defs, name: &str) -> Option<Self>;

    fn names(defs: &Defs) -> impl Iterator<Item = &str>;

    fn name(self, defs: &Defs) -> &str;

    /// Why a name that files mention finds nothing, as for a retired tag.
    fn why_unusable<'d>(defs: &'d Defs, name: &str) -> Option<&'d str>;

    /// Nothing, or what a name that is not of this kind is instead, to end a message with.
    fn other_kind(defs: &Defs, name: &str) -> String {
        fn is<I: Named>(defs: &Defs, name: &str) -> Option<&'static str> {
            I::find(defs, name).map(|_| I::KIND)
        }
        let kinds = [
            is::<AbilityId>,
            is::<EffectId>,
            is::<TemplateId>,
            is::<AttributeId>,
            is::<TagId>,
            is::<MontageId>,
            is::<TreeId>,
            is::<QueryId>,
            is::<KeyId>,
            is::<CurveId>,
            is::<InputId>,
            is::<TeamId>,
            is::<TallyId>,
        ];
        let kind = kinds.iter().find_map(|is| is(defs, name));
        kind.map_or_else(String::new, |kind| {
            let article = if kind.starts_with(['a', 'e', 'i']) {
                "an"
            } else {
                "a"
            };
            format!("; `{name}` is {article} {kind}")
        })
    }
}

macro_rules! named {
    ($($id:ident => $($table:ident).+,)*) => {$(
        impl Named for $id {
            fn find(defs: &Defs, name: &str) -> Option<Self> {
                defs.$($table).+.find(name)
            }

            fn names(defs: &Defs) -> impl Iterator<Item = &str> {
                defs.$($table).+.names()
            }

            fn why_unusable<'d>(defs: &'d Defs, name: &str) -> Option<&'d str> {
                defs.$($table).+.why_unusable(name)
            }

            fn name(self, defs: &Defs) -> &str {
                defs.$($table).+.name(self)
            }
        }
    )*};
}

named! {
    TagId => tags,
    AttributeId => attributes,
    EffectId => effects,
    AbilityId => abilities,
    InputId => inputs,
    TeamId => teams,
    MontageId => montages,
    TemplateId => templates,
    KeyId => keys,
    TallyId => tallies,
    CurveId => curves,
    CooldownId => cooldowns,
    TreeId => ai.trees,
    QueryId => ai.queries,
}

impl Compiler<'_> {
    pub(super) fn id<I: Named>(&mut self, node: &Node) -> Option<I> {
        let name = self.text(node)?;
        self.id_named(name, node.span)
    }

    pub(super) fn id_named<I: Named>(&mut self, name: &str, span: Span) -> Option<I> {
        let id = I::find(&self.defs, name);
        if id.is_none() {
            let hint = match I::why_unusable(&self.defs, name) {
                Some(reason) => format!("; {reason}"),
                None => I::other_kind(&self.defs, name) + &self.hint(name, I::names(&self.defs)),
            };
            if I::KIND == TagId::KIND {
                self.facts.unknown_tags.insert(name.to_owned());
            }
            self.error(span, format!("unknown {} `{name}`{hint}", I::KIND));
        }
        id
    }

    pub(super) fn optional_id<I: Named>(&mut self, node: Option<&Node>) -> Option<I> {
        self.id(node?)
    }

    /// The definition that a field names. `None` if it is left out or a mistake.
    pub(super) fn id_in<I: Named>(&mut self, fields: &Fields, name: &str) -> Option<I> {
        self.optional_id(fields.get(name))
    }

    /// One name, or a list of them.
    pub(super) fn ids<I: Named>(&mut self, node: Option<&Node>) -> Vec<I> {
        self.list(node)
            .iter()
            .filter_map(|node| self.id(node))
            .collect()
    }

    pub(super) fn hint<'k>(&self, name: &str, known: impl IntoIterator<Item = &'k str>) -> String {
        let left = self
            .hints_left
            .replace(self.hints_left.get().saturating_sub(1));
        if left > 0 {
            did_you_mean(name, known)
        } else {
            String::new()
        }
    }
}
