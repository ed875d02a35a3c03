//! Warns of actors that lack what their trees and abilities count on.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::ids::{AbilityId, Id, TagId};
use crate::base::names::lookup_key;
use crate::content::compile::{Compiler, numbered};
use crate::content::defs::{Behavior, Duty, SensesDef, Topic, TreeDef};
use crate::content::files::Span;

impl Compiler<'_> {
    pub(in crate::content::compile) fn warn_of_missing_abilities(&mut self) {
        let defs = &self.defs;
        let activations = &self.facts.activated_by_trees;
        let lent: BTreeSet<AbilityId> = defs
            .effects
            .iter()
            .flat_map(|(_, effect)| &effect.abilities)
            .map(|grant| grant.ability)
            .collect();
        // One tree may serve actors who each have only some of its abilities.
        let mut users = vec![(None, BTreeSet::new()); activations.len()];
        for (id, template) in defs.templates.iter() {
            if let Some((actor, tree)) = template
                .actor()
                .and_then(|actor| Some((actor, actor.mind.tree?)))
            {
                let (first, granted) = &mut users[tree.index()];
                first.get_or_insert(id);
                granted.extend(actor.abilities.iter().map(|grant| grant.ability));
            }
        }
        for (activated, (first, granted)) in activations.iter().zip(users) {
            let Some(actor) = first.map(|id| defs.templates.name(id)) else {
                continue;
            };
            for (ability, span) in activated
                .iter()
                .filter(|(ability, _)| !granted.contains(ability) && !lent.contains(ability))
            {
                let name = defs.abilities.name(*ability);
                self.report.warn(
                    *span,
                    format!("`{actor}` runs this tree, and no content grants it `{name}`"),
                );
            }
        }
    }

    pub(in crate::content::compile) fn warn_of_missing_senses(&mut self) {
        let defs = &self.defs;
        let bases = self.base_actors();
        let perceiving: Vec<bool> = defs
            .ai
            .trees
            .iter()
            .map(|(_, tree)| perceives(tree))
            .collect();
        let awaited = self.senses_awaited();
        for declared in self.sections.map("actors") {
            let def = (defs.templates.find(declared.name)).map(|id| &defs.templates[id]);
            let Some((def, actor)) = def.zip(def.and_then(|def| def.actor())) else {
                continue;
            };
            if bases.contains(&lookup_key(declared.name)) {
                continue;
            }
            let name = declared.name;
            let senses = actor.mind.senses.as_ref();
            if let Some(tree) = actor
                .mind
                .tree
                .filter(|tree| perceiving[tree.index()] && !has_any(senses))
            {
                let tree = defs.ai.trees.name(tree);
                let message = format!(
                    "`{name}` has no `senses`, so `Perceive` in the tree `{tree}` finds nobody"
                );
                self.report.warn(declared.span, message);
            }
            let own = def
                .triggers
                .iter()
                .filter_map(|trigger| match trigger.topic {
                    Topic::Event(tag) => Some((tag, None)),
                    _ => None,
                });
            let granted = actor.abilities.iter().flat_map(|grant| {
                let tags = awaited.get(&grant.ability).into_iter().flatten();
                tags.map(|&tag| (tag, Some(grant.ability)))
            });
            for (tag, ability) in own.chain(granted) {
                if let Some(sense) = self.lacking_sense(tag, senses) {
                    let event = defs.tags.name(tag);
                    let waiter = ability.map_or("its trigger".into(), |ability| {
                        format!("`{}`", defs.abilities.name(ability))
                    });
                    let message =
                        format!("`{name}` has no {sense}, so {waiter} waits in vain for `{event}`");
                    self.report.warn(declared.span, message);
                }
            }
        }
    }

    /// The events of the senses that each ability waits for, anywhere within it.
    fn senses_awaited(&self) -> BTreeMap<AbilityId, BTreeSet<TagId>> {
        let abilities: BTreeMap<Span, AbilityId> = numbered(self.sections.map("abilities"))
            .map(|(id, ability)| (ability.node.span, id))
            .collect();
        let mut awaited = BTreeMap::<_, BTreeSet<_>>::new();
        for &(tag, span) in &self.facts.awaited {
            if self.lacking_sense(tag, None).is_some()
                && let Some((whole, &ability)) = abilities.range(..span).next_back()
                && whole.holds(span)
            {
                awaited.entry(ability).or_default().insert(tag);
            }
        }
        awaited
    }

    /// What these senses would need to send an event, which nothing else sends.
    fn lacking_sense(&self, event: TagId, senses: Option<&SensesDef>) -> Option<&'static str> {
        let tags = &self.defs.builtin;
        let (needed, is_there) = if event == tags.seen || event == tags.lost {
            (
                "`sight` in its `senses`",
                senses.is_some_and(|senses| senses.sight.is_some()),
            )
        } else if event == tags.heard {
            (
                "`hearing` in its `senses`",
                senses.is_some_and(|senses| senses.hearing.is_some()),
            )
        } else if event == tags.hurt {
            (
                "`damage: true` in its `senses`",
                senses.is_some_and(|senses| senses.damage),
            )
        } else if self.defs.tag_tree.is_a(tags.forgotten, event) {
            ("`senses`", has_any(senses))
        } else {
            return None;
        };
        (!is_there && !self.facts.sent.contains(&event)).then_some(needed)
    }
}

fn has_any(senses: Option<&SensesDef>) -> bool {
    senses.is_some_and(|senses| senses.sight.is_some() || senses.hearing.is_some() || senses.damage)
}

fn perceives(tree: &TreeDef) -> bool {
    tree.nodes.iter().any(|node| {
        matches!(&node.behavior, Behavior::Service(service) if matches!(service.duty, Duty::Perceive(_)))
    })
}
