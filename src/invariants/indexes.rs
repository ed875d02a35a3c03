//! What is kept only for speed agrees with what it is copied from.

use super::{Verdict, require, who};
use crate::handles::Handle;
use crate::persist::Derived;
use crate::sim::Look;
use crate::state::{Form, Life, Traits};

pub(super) fn check(look: Look<'_>) -> Verdict {
    let state = look.state;
    for (id, thing) in state.things.iter() {
        let (who, is_present) = (who(look, id), thing.life != Life::Gone);
        let lists = [
            (Traits::LISTENS, thing.listeners.is_empty()),
            (Traits::WATCHED, thing.watchers.is_empty()),
            (Traits::GUARDED, thing.guards.is_empty()),
        ];
        let agrees = state.glance(id).is_some_and(|glance| {
            (glance.entity, glance.life, glance.team) == (thing.entity.0, thing.life, thing.team)
                && lists
                    .iter()
                    .all(|&(bit, is_empty)| is_empty || glance.traits.contains(bit))
                && thing
                    .modifiers
                    .iter()
                    .all(|it| glance.may_modify(it.attribute))
        });
        require!(agrees, "the summary of {who} is out of date");
        let is_rebuilt = Derived::of(look.defs, state, thing) == Derived::held_by(thing);
        require!(
            is_rebuilt,
            "a load would give {who} other tags, listeners or interceptors than it has"
        );
        require!(
            !is_present || state.id_of(thing.entity.0) == Some(id),
            "{who} cannot be found by its entity"
        );
        require!(
            !thing.is_in_motion() || state.index.moving.contains(id.slot()),
            "{who} should move, and is not listed to"
        );
        let is_zone = is_present && matches!(thing.form, Form::Zone(_));
        require!(
            is_zone == state.index.zones.contains(id.slot()),
            "the list of zones is wrong about {who}"
        );
        let catches = is_present && look.defs.templates[thing.template].catches_projectiles();
        require!(
            catches == state.index.catchers.contains(id.slot()),
            "the list of zones that find projectiles is wrong about {who}"
        );
    }
    Ok(())
}
