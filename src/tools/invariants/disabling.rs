//! Which tags and effects keep an actor from acting, as opposed to marking a phase or a stance.

use std::collections::BTreeSet;

use crate::base::handles::ObjectId;
use crate::base::ids::{AbilityId, EffectId, TagId};
use crate::base::time::Time;
use crate::content::{Action, Among, Defs, Step, label};
use crate::sim::Reader;
use crate::state::{ActiveEffect, Status};

/// Whether a rule makes the tag disable its owner, or most of the actor's abilities are `blocked_by` it.
pub(super) fn disables(reader: Reader<'_>, actor: ObjectId, tag: TagId) -> bool {
    let (blocked, free) = abilities(reader, actor, tag);
    has_disabling_rule(reader.defs, tag) || blocked.len() > free.len()
}

/// The disabling tag that an effect grants with no end set.
pub(super) fn endless(reader: Reader<'_>, effect: &ActiveEffect) -> Option<TagId> {
    let defs = reader.defs;
    if effect.status != Status::Active || effect.ends != Time::MAX {
        return None;
    }
    defs.effects[effect.def]
        .grants
        .iter()
        .copied()
        .find(|&tag| {
            let (blocked, free) = abilities(reader, effect.target, tag);
            // An ability that blocks itself for good, such as a boss's rage, is meant to.
            let is_inflicted =
                || effect.source != Some(effect.target) && blocked.len() > free.len();
            let is_leaked =
                || (effect.origin.ability).is_some_and(|ability| removes(defs, ability, effect));
            has_disabling_rule(defs, tag)
                || (!blocked.is_empty()
                    && (is_inflicted() || is_leaked())
                    && !free.iter().any(|&ability| removes(defs, ability, effect)))
        })
}

/// The disabling tag of an effect that has an end, and applies itself again.
pub(super) fn renewed(reader: Reader<'_>, effect: &ActiveEffect) -> Option<TagId> {
    let mut grants = reader.defs.effects[effect.def].grants.iter().copied();
    let is_timed = effect.status == Status::Active && effect.ends != Time::MAX;
    let tag = grants.find(|&tag| is_timed && disables(reader, effect.target, tag));
    tag.filter(|_| leads_to_itself(reader.defs, effect.def))
}

fn has_disabling_rule(defs: &Defs, tag: TagId) -> bool {
    (defs.tag_rules.iter()).any(|rule| {
        defs.tag_tree.is_a(tag, rule.tag)
            && (rule.immobile || rule.uncontrolled || !rule.blocks.is_empty())
    })
}

/// The abilities that an actor chooses to use: those that are `blocked_by` a tag, and the rest.
/// Only its definition's count, since a flow grants anything to anybody.
fn abilities(reader: Reader<'_>, actor: ObjectId, tag: TagId) -> (Vec<AbilityId>, Vec<AbilityId>) {
    let defs = reader.defs;
    let def =
        (reader.state.actor(actor)).and_then(|object| defs.templates[object.template].actor());
    let own = def.into_iter().flat_map(|def| &def.abilities);
    let is_chosen = |&id: &AbilityId| {
        let def = &defs.abilities[id];
        def.input.is_some() || (!def.activates_on_grant && def.activated_by.is_empty())
    };
    let is_blocked = |&id: &AbilityId| {
        let blockers = &defs.abilities[id].own.blocked;
        defs.tag_tree.first_match(&[tag], blockers).is_some()
    };
    own.map(|grant| grant.ability)
        .filter(is_chosen)
        .partition(is_blocked)
}

/// Every instant step of the definition with this label.
fn actions<'d>(defs: &'d Defs, owner: &'d str) -> impl Iterator<Item = &'d Action> {
    let programs = defs
        .programs
        .iter()
        .filter(move |program| *program.label == *owner);
    programs
        .flat_map(|program| &program.nodes)
        .filter_map(|node| match &node.step {
            Step::Act(action) => Some(action),
            _ => None,
        })
}

fn removes(defs: &Defs, ability: AbilityId, effect: &ActiveEffect) -> bool {
    let owner = label("ability", defs.abilities.name(ability));
    actions(defs, &owner).any(|action| match action {
        Action::Remove { which, .. } => match &which.among {
            Among::Effect(named) => *named == effect.def,
            Among::Tagged(query) => effect.matches(defs, query),
            Among::Host => false,
        },
        Action::Apply(apply) => (defs.effects[apply.effect].removes.as_ref())
            .is_some_and(|query| effect.matches(defs, query)),
        _ => false,
    })
}

fn leads_to_itself(defs: &Defs, start: EffectId) -> bool {
    let mut pending = vec![start];
    let mut reached = BTreeSet::new();
    while let Some(effect) = pending.pop() {
        let def = &defs.effects[effect];
        let applied = actions(defs, &def.label).filter_map(|action| match action {
            Action::Apply(apply) => Some(apply.effect),
            _ => None,
        });
        let next = applied.chain(def.follow_ups.iter().copied());
        pending.extend(next.filter(|&effect| reached.insert(effect)));
    }
    reached.contains(&start)
}
