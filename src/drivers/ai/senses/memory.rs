//! What an actor knows of others, and when it forgets them.

use super::{Stimulus, announce_change, report};
use crate::base::handles::ObjectId;
use crate::base::limits::{self, Limit};
use crate::base::time::Time;
use crate::content::SensesDef;
use crate::drivers::ai::schedule;
use crate::sim::Sim;
use crate::state::{AiTimer, Perception, Senses};

impl Senses {
    /// Where `other` is in the list, or else where it would go.
    fn search(&self, other: ObjectId) -> Result<usize, usize> {
        self.known
            .binary_search_by_key(&other, |known| known.object)
    }

    pub(in crate::drivers::ai) fn find(&self, other: ObjectId) -> Option<&Perception> {
        Some(&self.known[self.search(other).ok()?])
    }

    pub(super) fn sees(&self, other: ObjectId) -> bool {
        self.find(other).is_some_and(|known| known.is_seen)
    }
}

/// When `actor` will forget someone whom it senses now for the last time.
pub(super) fn forget_time(sim: &Sim<'_>, actor: ObjectId, def: &SensesDef) -> Time {
    match def.forget.as_ref().map(|age| sim.eval(actor).seconds(age)) {
        None | Some(Time::ZERO) => Time::MAX,
        Some(age) => sim.now() + age,
    }
}

/// Writes down what `actor`, which must have senses, now knows of someone.
pub(super) fn remember(sim: &mut Sim<'_>, actor: ObjectId, known: Perception) {
    let senses = &mut sim.state.ai.senses[actor];
    match senses.search(known.object) {
        Ok(index) => senses.known[index] = known,
        Err(_) => {
            make_room(sim, actor);
            let list = &mut sim.state.ai.senses[actor].known;
            let index = list.partition_point(|other| other.object < known.object);
            list.insert(index, known);
        }
    }
    let senses = &mut sim.state.ai.senses[actor];
    if known.forgotten < senses.next_forgetting {
        senses.next_forgetting = known.forgotten;
        schedule(sim, known.forgotten, AiTimer::Forget(actor));
    }
}

/// Leaves room for one more in an actor's memory.
fn make_room(sim: &mut Sim<'_>, actor: ObjectId) {
    let objects = &sim.state.objects;
    let list = &mut sim.state.ai.senses[actor].known;
    // Those who would be remembered for ever go without a word once nothing is left of them.
    // Looking for them only as the list doubles costs each newcomer a constant.
    if list.len().is_power_of_two() || list.len() >= limits::PERCEIVED {
        list.retain(|known| objects.get(known.object).is_some());
    }
    if list.len() < limits::PERCEIVED {
        return;
    }
    sim.out.last_limit = Some(Limit::Perceived);
    let stalest = (0..list.len()).min_by_key(|&index| (list[index].is_seen, list[index].sensed));
    let dropped = list.remove(stalest.unwrap_or_default());
    let tags = &sim.defs.builtin;
    if dropped.is_seen {
        report(sim, actor, Stimulus::about(&dropped, tags.lost));
    }
    report(sim, actor, Stimulus::about(&dropped, tags.forgotten));
}

/// An actor's `Forget` timer has come due.
pub(crate) fn forget_expired(sim: &mut Sim<'_>, actor: ObjectId) {
    let now = sim.now();
    // A timer is never cancelled, so this may be one that an earlier time has replaced.
    let senses = sim.state.ai.senses.get(actor);
    if senses.is_none_or(|senses| senses.next_forgetting != now) {
        return;
    }
    let mut has_forgotten = false;
    let mut next_time = Time::MAX;
    let mut index = 0;
    while let Some(&known) = sim.state.ai.senses[actor].known.get(index) {
        if known.forgotten <= now {
            sim.state.ai.senses[actor].known.remove(index);
            report(
                sim,
                actor,
                Stimulus::about(&known, sim.defs.builtin.forgotten),
            );
            has_forgotten = true;
        } else {
            next_time = next_time.min(known.forgotten);
            index += 1;
        }
    }
    sim.state.ai.senses[actor].next_forgetting = next_time;
    schedule(sim, next_time, AiTimer::Forget(actor));
    if has_forgotten {
        announce_change(sim, actor);
    }
}
