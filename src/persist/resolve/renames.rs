//! Follows the renames that a look-up by name cannot: of variables, and of two attributes into one.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use crate::base::ids::AttributeId;
use crate::base::names::{composed, same_name};
use crate::content::{Defs, Variable};
use crate::persist::v2;

/// Gives stored variables the names that they have now among `declared`. `owner` is the definition's label.
pub(in crate::persist) fn follow_variables<'s>(
    defs: &Defs,
    owner: &str,
    stored: &'s [v2::Variable],
    declared: &[Variable],
) -> Cow<'s, [v2::Variable]> {
    let own_renames = defs.renamed_variables.get(owner);
    let mut followed = Cow::Borrowed(stored);
    if own_renames.is_none() && defs.renamed_values.is_empty() {
        return followed;
    }
    let is_declared = |name: &str| declared.iter().any(|known| same_name(&known.name, name));
    for (index, v2::Variable(old, ..)) in stored.iter().enumerate() {
        if is_declared(old) {
            continue;
        }
        let own = own_renames.and_then(|renames| renames.get(&*composed(old)));
        let carried = defs.renamed_values.iter().filter(|(from, _)| from == old);
        let mut new_names = own.into_iter().chain(carried.map(|(_, to)| to));
        // One whose new name is taken keeps its old one, and so is reported as lost.
        let is_taken = |new: &str| followed.iter().any(|other| same_name(&other.0, new));
        if let Some(new) = new_names.find(|new| is_declared(new) && !is_taken(new)) {
            followed.to_mut()[index].0 = new.clone();
        }
    }
    followed
}

/// Finds a fight's stored attributes in some content.
pub(super) struct AttributeNames<'a> {
    defs: &'a Defs,
    /// Old names of attributes that the fight has under another name too.
    superseded: BTreeSet<&'a str>,
}

impl<'a> AttributeNames<'a> {
    pub fn new(defs: &'a Defs, fight: &'a v2::Fight) -> Self {
        let table = &defs.attributes;
        let mut superseded = BTreeSet::new();
        if table.ids().all(|id| table.old_names(id).is_empty()) {
            return Self { defs, superseded };
        }
        let own = fight.objects.iter().map(|object| &object.attributes);
        let lists = own.chain([&fight.attributes]);
        let stored: BTreeSet<&str> = lists.flat_map(BTreeMap::keys).map(String::as_str).collect();
        // Present names claim their attributes first.
        let mut stored = Vec::from_iter(stored);
        stored.sort_by_cached_key(|name| table.renamed_to(name).is_some());
        let mut claimed = BTreeSet::new();
        for name in stored {
            let is_second = table.find(name).is_some_and(|id| !claimed.insert(id));
            if is_second && table.renamed_to(name).is_some() {
                superseded.insert(name);
            }
        }
        Self { defs, superseded }
    }

    pub fn find(&self, stored: &str) -> Option<AttributeId> {
        let found = self.defs.attributes.find(stored);
        found.filter(|_| !self.superseded.contains(stored))
    }
}
