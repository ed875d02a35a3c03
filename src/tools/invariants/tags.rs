//! Tag counts equal what live owners grant.

use std::collections::{BTreeMap, BTreeSet};

use super::{CheckResult, require, who};
use crate::base::ids::TagId;
use crate::base::tags::Tags;
use crate::sim::Reader;
use crate::state::{Held, Life, Object, Status};

pub(super) fn check(reader: Reader<'_>) -> CheckResult {
    let defs = reader.defs;
    for (id, object) in reader.state.objects.iter() {
        let mut granted = BTreeMap::new();
        if object.life != Life::Despawned {
            grants(reader, object).for_each(|tag| *granted.entry(tag).or_insert(0) += 1);
        }
        let counted: BTreeMap<TagId, u32> = object.tags.iter().collect();
        for tag in granted.keys().chain(counted.keys()) {
            let [granted, counted] =
                [&granted, &counted].map(|counts| counts.get(tag).unwrap_or(&0));
            let who = who(reader, id);
            let tag = defs.tags.name(*tag);
            require!(
                granted == counted,
                "{who} counts `{tag}` {counted} times, and its owners grant it {granted}"
            );
        }
        if object.life == Life::Despawned {
            continue;
        }

        let implied: BTreeSet<TagId> =
            (granted.keys().flat_map(|&tag| defs.tag_tree.lineage(tag))).collect();
        let owned: Vec<TagId> = defs
            .tags
            .ids()
            .filter(|&tag| object.tags.has(tag))
            .collect();
        require!(
            implied.iter().eq(&owned),
            "{} matches other tags than its own and their parents",
            who(reader, id)
        );
        let shown = reader.world.get::<&Tags>(object.entity);
        require!(
            shown.is_ok_and(|shown| *shown == object.tags),
            "the `Tags` component of {} is out of date",
            who(reader, id)
        );
    }
    Ok(())
}

/// Each tag, once for each owner.
fn grants<'a>(reader: Reader<'a>, object: &'a Object) -> impl Iterator<Item = TagId> + 'a {
    let defs = reader.defs;
    let state = reader.state;
    let effects = object
        .effects
        .iter()
        .filter_map(|&effect| state.effects.get(effect));
    let of_effects = effects
        .filter(|effect| effect.status == Status::Active)
        .flat_map(|effect| &defs.effects[effect.def].grants);
    let runs = object.runs.iter().filter_map(|&run| state.runs.get(run));
    let of_runs = runs
        .flat_map(|run| &run.held)
        .filter_map(|held| match &held.what {
            Held::Tag(tag) => Some(tag),
            _ => None,
        });
    let of_death = (object.life == Life::Dead).then_some(&defs.builtin.dead);
    let own = defs.templates[object.template]
        .tags
        .iter()
        .chain(&object.loose_tags);
    own.chain(of_death)
        .chain(of_effects)
        .chain(of_runs)
        .copied()
}
