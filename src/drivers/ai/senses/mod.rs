//! What the senses share: a memory of who is where, and the events that they send.

mod hearing;
mod sight;

pub(crate) use hearing::make_noise;
pub(super) use hearing::sense_damage;
pub(super) use sight::look_around;

use glam::Vec3;
use smallvec::SmallVec;

use super::{schedule_ai, senses_def, tree};
use crate::base::handles::{Handle, ObjectId};
use crate::base::ids::TagId;
use crate::base::limits::{self, Limit};
use crate::base::target_data::Target;
use crate::base::time::Time;
use crate::content::SensesDef;
use crate::content::expr::Value;
use crate::sim::{Change, Reader, Sim};
use crate::state::{AiTimer, Payload, Perception, Senses, TreeMessage};

pub(crate) fn sees(reader: Reader<'_>, seer: ObjectId, seen: ObjectId) -> bool {
    reader
        .state
        .ai
        .senses
        .get(seer)
        .and_then(|senses| senses.find(seen))
        .is_some_and(|known| known.is_seen)
}

/// The living actors that `object` sees or remembers, oldest first.
pub(crate) fn known_to<'a>(
    reader: Reader<'a>,
    object: ObjectId,
) -> impl Iterator<Item = &'a Perception> {
    let known = reader
        .state
        .ai
        .senses
        .get(object)
        .into_iter()
        .flat_map(|senses| &senses.known);
    known.filter(move |known| reader.state.is_alive(known.object))
}

impl Senses {
    fn place(&self, object: ObjectId) -> Result<usize, usize> {
        self.known
            .binary_search_by_key(&object, |known| known.object)
    }

    fn find(&self, object: ObjectId) -> Option<&Perception> {
        self.known.get(self.place(object).ok()?)
    }
}

/// Gives an actor the senses of its template, and leaves alone any that it has.
pub(super) fn start_senses(sim: &mut Sim<'_>, me: ObjectId) {
    let Some(def) = senses_def(sim, me) else {
        return;
    };
    let idle = Senses {
        known: SmallVec::new(),
        next_look: Time::MAX,
        next_forgetting: Time::MAX,
    };
    sim.state.ai.senses.add(me, idle);
    let is_looking = sim
        .state
        .ai
        .senses
        .get(me)
        .is_some_and(|senses| senses.next_look != Time::MAX);
    if let Some(sight) = def.sight.as_ref().filter(|_| !is_looking) {
        // Multiples of the golden ratio spread any run of spawns evenly over the interval.
        let share = me.sequence().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48;
        let interval = sim.eval(me).seconds(&sight.every);
        sight::schedule_look(
            sim,
            me,
            Time::from_secs(interval.as_secs() * share as f64 / 65_536.0),
        );
    }
}

pub(super) fn stop_senses(sim: &mut Sim<'_>, me: ObjectId) {
    if sim.state.ai.senses.get(me).is_some() {
        sim.state.ai.senses.remove(me);
        sim.notify_watchers(me, Change::SENSES);
    }
}

fn forgets_at(sim: &Sim<'_>, me: ObjectId, def: &SensesDef) -> Time {
    match def.forget.as_ref().map(|age| sim.eval(me).seconds(age)) {
        None | Some(Time::ZERO) => Time::MAX,
        Some(age) => sim.now() + age,
    }
}

/// Records that `object` is sensed now, and returns whether it was in sight before.
fn note_sensed(
    sim: &mut Sim<'_>,
    me: ObjectId,
    def: &SensesDef,
    object: ObjectId,
    position: Option<Vec3>,
    by_sight: bool,
) -> bool {
    let was_seen = sees(sim.reader(), me, object);
    let is_seen = by_sight || was_seen;
    let forgotten = if is_seen {
        Time::MAX
    } else {
        forgets_at(sim, me, def)
    };
    store_known(
        sim,
        me,
        Perception {
            object,
            is_seen,
            position,
            sensed: sim.now(),
            forgotten,
        },
    );
    was_seen
}

fn store_known(sim: &mut Sim<'_>, me: ObjectId, known: Perception) {
    if sim
        .state
        .ai
        .senses
        .get(me)
        .is_some_and(|senses| senses.place(known.object).is_err())
    {
        make_room_in_memory(sim, me);
    }
    let Some(senses) = sim.state.ai.senses.get_mut(me) else {
        return;
    };
    match senses.place(known.object) {
        Ok(at) => senses.known[at] = known,
        Err(at) => senses.known.insert(at, known),
    }
    if known.forgotten < senses.next_forgetting {
        senses.next_forgetting = known.forgotten;
        schedule_ai(sim, known.forgotten, AiTimer::Forget(me));
    }
}

fn make_room_in_memory(sim: &mut Sim<'_>, me: ObjectId) {
    let objects = &sim.state.objects;
    let Some(senses) = sim.state.ai.senses.get_mut(me) else {
        return;
    };
    // Those who would be remembered for ever go without a word once nothing is left of them.
    senses
        .known
        .retain(|known| objects.get(known.object).is_some());
    if senses.known.len() >= limits::PERCEIVED {
        sim.out.last_limit = Some(Limit::Perceived);
        let oldest = senses
            .known
            .iter()
            .enumerate()
            .min_by_key(|(_, known)| (known.is_seen, known.sensed));
        if let Some(gone) = oldest.map(|(at, _)| at).map(|at| senses.known.remove(at)) {
            if gone.is_seen {
                report_sense(
                    sim,
                    me,
                    sim.defs.builtin.lost,
                    Some(gone.object),
                    gone.position,
                    0.0,
                );
            }
            report_sense(
                sim,
                me,
                sim.defs.builtin.forgotten,
                Some(gone.object),
                gone.position,
                0.0,
            );
        }
    }
}

pub(super) fn forget_expired(sim: &mut Sim<'_>, me: ObjectId) {
    let now = sim.now();
    if sim
        .state
        .ai
        .senses
        .get(me)
        .is_none_or(|senses| senses.next_forgetting != now)
    {
        return;
    }
    let mut has_forgotten = false;
    while let Some(senses) = sim.state.ai.senses.get_mut(me) {
        let Some(at) = senses.known.iter().position(|known| known.forgotten <= now) else {
            let next = senses
                .known
                .iter()
                .map(|known| known.forgotten)
                .min()
                .unwrap_or(Time::MAX);
            senses.next_forgetting = next;
            schedule_ai(sim, next, AiTimer::Forget(me));
            break;
        };
        let gone = senses.known.remove(at);
        report_sense(
            sim,
            me,
            sim.defs.builtin.forgotten,
            Some(gone.object),
            gone.position,
            0.0,
        );
        has_forgotten = true;
    }
    if has_forgotten {
        senses_changed(sim, me);
    }
}

/// Sends a sense's event. Its one target is both the actor and where it was last sensed.
fn report_sense(
    sim: &mut Sim<'_>,
    me: ObjectId,
    tag: TagId,
    who: Option<ObjectId>,
    at: Option<Vec3>,
    magnitude: f64,
) {
    let targets = match (who, at) {
        (Some(_), Some(point)) => {
            let offset = sim
                .reader()
                .position(me)
                .map_or(Vec3::ZERO, |here| here - point);
            let hit = Target::hit(who, offset.length(), point, offset.normalize_or_zero());
            Value::List(sim.scratch.found.share([hit]))
        }
        (Some(_), None) => who.into(),
        (None, _) => at.into(),
    };
    sim.send(
        me,
        tag,
        Payload {
            instigator: who,
            target: who,
            magnitude,
            targets,
            ..Payload::default()
        },
    );
}

fn senses_changed(sim: &mut Sim<'_>, me: ObjectId) {
    sim.notify_watchers(me, Change::SENSES);
    tree::send_message(sim, me, TreeMessage::Sensed);
}
