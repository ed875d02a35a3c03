//! What is kept only for speed agrees with what it is copied from.

use super::{CheckResult, require, who};
use crate::base::handles::Handle;
use crate::persist::Derived;
use crate::sim::Reader;
use crate::state::{Grid, HeaderFlags, Life, ObjectKind, SpaceIndex};

pub(super) fn check(reader: Reader<'_>) -> CheckResult {
    let state = reader.state;
    check_space(reader)?;
    for (id, object) in state.objects.iter() {
        let who = who(reader, id);
        let is_present = object.life != Life::Despawned;
        let agrees = state.header(id).is_some_and(|header| {
            (header.entity, header.life, header.team) == (object.entity, object.life, object.team)
                && header.flags.contains(HeaderFlags::of(object))
                && object
                    .modifiers
                    .iter()
                    .all(|modifier| header.may_modify(modifier.attribute))
        });
        require!(agrees, "the summary of {who} is out of date");
        let is_rebuilt = Derived::of(reader.defs, state, object) == Derived::held_by(object);
        require!(
            is_rebuilt,
            "a load would give {who} other tags, listeners or interceptors than it has"
        );
        require!(
            !is_present || state.id_of(object.entity) == Some(id),
            "{who} cannot be found by its entity"
        );
        require!(
            !object.is_in_motion() || state.index.moving.contains(id.slot()),
            "{who} should move, and is not listed to"
        );
        let is_zone = is_present && matches!(object.kind, ObjectKind::Zone(_));
        require!(
            is_zone == state.index.zones.contains(id.slot()),
            "the list of zones is wrong about {who}"
        );
        let catches = is_present && reader.defs.templates[object.template].catches_projectiles();
        require!(
            catches == state.index.catchers.contains(id.slot()),
            "the list of zones that find projectiles is wrong about {who}"
        );
    }
    Ok(())
}

fn check_space(reader: Reader<'_>) -> CheckResult {
    let kept = &reader.state.index.space;
    let fresh = SpaceIndex::of(reader.defs, reader.state);
    let grids = [
        (&kept.zones, &fresh.zones),
        (&kept.catchers, &fresh.catchers),
        (&kept.projectiles, &fresh.projectiles),
        (&kept.corpses, &fresh.corpses),
    ];
    require!(
        grids.iter().all(|(kept, fresh)| kept.len() == fresh.len()),
        "the index of places lists the wrong number of objects"
    );
    for (id, _) in reader.state.objects.iter() {
        let holds_it = |(kept, fresh): &(&Grid, &Grid)| match (kept.get(id), fresh.get(id)) {
            (Some(kept), Some(fresh)) => kept.center == fresh.center && fresh.radius <= kept.radius,
            (kept, fresh) => kept.is_none() && fresh.is_none(),
        };
        let agrees = grids.iter().all(holds_it)
            && kept.standing.contains(id.slot()) == fresh.standing.contains(id.slot())
            && kept.zones_of.of(id) == fresh.zones_of.of(id)
            && kept.living_spawns.of(id) == fresh.living_spawns.of(id);
        require!(agrees, "a load would index {} otherwise", who(reader, id));
    }
    Ok(())
}
