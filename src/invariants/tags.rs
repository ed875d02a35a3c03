//! Tag counts equal what live owners grant.

use std::collections::{BTreeMap, BTreeSet};

use super::{Verdict, require, who};
use crate::ids::TagId;
use crate::sim::Look;
use crate::state::{Held, Life, Status, Thing};
use crate::tags::Tags;

pub(super) fn check(look: Look<'_>) -> Verdict {
    let defs = look.defs;
    for (id, thing) in look.state.things.iter() {
        let mut granted = BTreeMap::new();
        if thing.life != Life::Gone {
            grants(look, thing).for_each(|tag| *granted.entry(tag).or_insert(0) += 1);
        }
        let counted: BTreeMap<TagId, u32> = thing.tags.iter().collect();
        for tag in granted.keys().chain(counted.keys()) {
            let [granted, counted] = [&granted, &counted].map(|it| it.get(tag).unwrap_or(&0));
            let (who, tag) = (who(look, id), defs.tags.name(*tag));
            require!(
                granted == counted,
                "{who} counts `{tag}` {counted} times, and its owners grant it {granted}"
            );
        }
        if thing.life == Life::Gone {
            continue;
        }

        let implied: BTreeSet<TagId> =
            (granted.keys().flat_map(|&tag| defs.tag_tree.lineage(tag))).collect();
        let owned: Vec<TagId> = defs.tags.ids().filter(|&tag| thing.tags.has(tag)).collect();
        require!(
            implied.iter().eq(&owned),
            "{} matches other tags than its own and their parents",
            who(look, id)
        );
        let shown = look.world.get::<&Tags>(thing.entity.0);
        require!(
            shown.is_ok_and(|shown| *shown == thing.tags),
            "the `Tags` component of {} is out of date",
            who(look, id)
        );
    }
    Ok(())
}

/// Each tag, once for each owner.
fn grants<'a>(look: Look<'a>, thing: &'a Thing) -> impl Iterator<Item = TagId> + 'a {
    let (defs, state) = (look.defs, look.state);
    let effects = thing.effects.iter().filter_map(|&it| state.effects.get(it));
    let of_effects = effects
        .filter(|effect| effect.status == Status::Active)
        .flat_map(|effect| &defs.effects[effect.def].grants);
    let runs = thing.runs.iter().filter_map(|&it| state.runs.get(it));
    let of_runs = runs
        .flat_map(|run| &run.held)
        .filter_map(|held| match &held.what {
            Held::Tag(tag) => Some(tag),
            _ => None,
        });
    let of_death = (thing.life == Life::Dead).then_some(&defs.builtin.dead);
    let own = defs.templates[thing.template]
        .tags
        .iter()
        .chain(&thing.loose_tags);
    own.chain(of_death)
        .chain(of_effects)
        .chain(of_runs)
        .copied()
}
