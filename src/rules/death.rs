//! Death and revival, which follow the vital attribute across zero, or a `Kill`.
//!
//! They take hold here, inside the change that caused them, so that the next hit already sees a
//! corpse. Ending abilities and removing effects is queued, and `drivers::lifecycle` does it.

use crate::base::events::EventKind;
use crate::base::handles::ObjectId;
use crate::base::ids::TagId;
use crate::content::Topic;
use crate::sim::{Change, Sim, Urgent};
use crate::state::{Life, Payload};

/// The vital attribute has run out. The actor dies, unless it `survives_depletion`.
#[cold]
pub(crate) fn on_depleted(sim: &mut Sim<'_>, actor: ObjectId, instigator: Option<ObjectId>) {
    let template = &sim.defs.templates[sim.state.objects[actor].template];
    let is_mortal = template.actor().is_some_and(|def| !def.survives_depletion);
    let has_died = is_mortal && set_life(sim, actor, Life::Dead);

    let depleted = EventKind::Depleted {
        instigator: instigator.and_then(|id| sim.state.entity_of(id)),
    };
    sim.emit(Some(actor), depleted);
    signal(sim, actor, sim.defs.builtin.depleted, actor, instigator);
    if has_died {
        announce_death(sim, actor, instigator);
    }
}

/// Kills a living actor, whatever its vital attribute and its template say. `empty_vital` runs once
/// it is dead, so that the events come in the order that a fatal hit gives.
#[cold]
pub(crate) fn kill(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    killer: Option<ObjectId>,
    empty_vital: impl FnOnce(&mut Sim<'_>),
) {
    if sim.reader().is_living_actor(actor) {
        set_life(sim, actor, Life::Dead);
        empty_vital(sim);
        announce_death(sim, actor, killer);
    }
}

/// The vital attribute has risen above zero. A dead actor comes back.
#[cold]
pub(crate) fn on_restored(sim: &mut Sim<'_>, actor: ObjectId, instigator: Option<ObjectId>) {
    if !set_life(sim, actor, Life::Alive) {
        return;
    }
    sim.notify_watchers(actor, Change::LIFE);
    sim.emit(Some(actor), EventKind::Revived {});
    sim.remove_tag(actor, sim.defs.builtin.dead);
    sim.queue_urgent(Urgent::Revive(actor));
    signal(sim, actor, sim.defs.builtin.revived, actor, instigator);
}

/// Returns whether that is a change.
fn set_life(sim: &mut Sim<'_>, actor: ObjectId, life: Life) -> bool {
    let before = std::mem::replace(&mut sim.state.objects[actor].life, life);
    debug_assert_ne!(before, Life::Despawned, "a ghost's attributes are frozen");
    sim.state.refresh_header(actor);
    sim.state.index_spawn(actor, life == Life::Alive);
    before != life
}

fn announce_death(sim: &mut Sim<'_>, victim: ObjectId, instigator: Option<ObjectId>) {
    sim.notify_watchers(victim, Change::LIFE);
    // A summon's kill is credited to whoever summoned it.
    let summoner = instigator.and_then(|id| sim.state.objects.get(id)?.credit);
    let killer = summoner.or(instigator);
    let died = EventKind::Died {
        killer: killer.and_then(|id| sim.state.entity_of(id)),
    };
    let key = sim.emit(Some(victim), died);

    let tags = &sim.defs.builtin;
    sim.with_cause(Some(key), |sim| {
        // Queued before the tag is added, so that abilities end for death and not by the tag's rule.
        sim.queue_urgent(Urgent::Die(victim));
        sim.add_tag(victim, tags.dead);
        signal(sim, victim, tags.died, victim, killer);
        let summoner = summoner.filter(|&id| Some(id) != instigator);
        for credited in [instigator, summoner].into_iter().flatten() {
            if credited != victim {
                signal(sim, credited, tags.killed, victim, instigator);
            }
        }
    });
}

/// Sends `listener` a built-in event about what `instigator` did to `target`.
fn signal(
    sim: &mut Sim<'_>,
    listener: ObjectId,
    event: TagId,
    target: ObjectId,
    instigator: Option<ObjectId>,
) {
    sim.signal(listener, Topic::Event(event), |_| Payload {
        instigator,
        target: Some(target),
        ..Payload::default()
    });
}
