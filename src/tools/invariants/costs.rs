//! Costs are paid whole or not at all.

use std::collections::BTreeMap;

use super::{CheckResult, is_close, require};
use crate::base::events::{Event, EventKind};
use crate::base::ids::{AbilityId, AttributeId};
use crate::content::{Defs, Operation};
use crate::sim::Reader;

/// After each commit, the next change of each attribute that it costs is the whole cost.
pub(super) fn check(reader: Reader<'_>, events: &[Event]) -> CheckResult {
    for (at, commit) in events.iter().enumerate() {
        let EventKind::AbilityCommitted { ability, .. } = commit.kind else {
            continue;
        };
        for (cost, due) in plain_costs(reader.defs, ability).unwrap_or_default() {
            let mut after = events[at..]
                .iter()
                .take_while(|event| event.time == commit.time);
            let paid = after.find_map(|event| match event.kind {
                EventKind::AttributeChanged {
                    attribute,
                    from,
                    to,
                } if (event.actor, attribute) == (commit.actor, cost) => Some((from, to)),
                _ => None,
            });
            let (from, to) = paid.unwrap_or_default();
            let ability = reader.defs.abilities.name(ability);
            let cost = reader.defs.attributes.name(cost);
            require!(
                is_close(from - due, to),
                "`{ability}` costs {due} `{cost}`, and paid {}",
                from - to
            );
        }
    }
    Ok(())
}

/// The costs whose payment can be read off events: constant amounts of a pool that nothing modifies.
fn plain_costs(defs: &Defs, ability: AbilityId) -> Option<BTreeMap<AttributeId, f64>> {
    let mut costs = BTreeMap::new();
    for cost in &defs.abilities[ability].costs {
        let mut modifiers = defs
            .effects
            .iter()
            .flat_map(|(_, effect)| &effect.modifiers);
        let def = &defs.attributes[cost.attribute];
        let is_plain = def.is_pool
            && !defs.abilities[ability].has_modifiable_cost
            && def.dependents.is_empty()
            && cost.operation == Operation::Add
            && modifiers.all(|modifier| modifier.attribute != cost.attribute);
        *costs.entry(cost.attribute).or_insert(0.0) -=
            cost.magnitude.constant().filter(|_| is_plain)?;
    }
    costs.retain(|_, due| *due != 0.0);
    Some(costs)
}
