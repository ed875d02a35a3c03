//! What the senses share: a memory of who is where, and the events that they send.

mod hearing;
mod sight;

use glam::Vec3;
use smallvec::SmallVec;

use crate::content::SensesDef;
use crate::expr::Value;
use crate::handles::{Handle, ThingId};
use crate::ids::TagId;
use crate::limits;
use crate::sim::{Change, Look, Sim};
use crate::state::{AiTimer, Known, News, Payload, Senses};
use crate::target_data::Target;
use crate::time::Time;

impl<'a> Look<'a> {
    pub fn sees(&self, seer: ThingId, seen: ThingId) -> bool {
        self.state
            .ai
            .senses
            .get(seer)
            .and_then(|senses| senses.find(seen))
            .is_some_and(|known| known.is_seen)
    }

    /// The living actors that `thing` sees or remembers, oldest first.
    pub fn known_to(self, thing: ThingId) -> impl Iterator<Item = &'a Known> {
        let known = self
            .state
            .ai
            .senses
            .get(thing)
            .into_iter()
            .flat_map(|senses| &senses.known);
        known.filter(move |known| self.state.is_alive(known.thing))
    }
}

impl Senses {
    fn place(&self, thing: ThingId) -> Result<usize, usize> {
        self.known.binary_search_by_key(&thing, |known| known.thing)
    }

    fn find(&self, thing: ThingId) -> Option<&Known> {
        self.known.get(self.place(thing).ok()?)
    }
}

impl Sim<'_> {
    /// Gives an actor the senses of its template, and leaves alone any that it has.
    pub(super) fn start_senses(&mut self, me: ThingId) {
        let Some(def) = self.senses_def(me) else {
            return;
        };
        let idle = Senses {
            known: SmallVec::new(),
            next_look: Time::MAX,
            next_forgetting: Time::MAX,
        };
        self.state.ai.senses.add(me, idle);
        let is_looking = self
            .state
            .ai
            .senses
            .get(me)
            .is_some_and(|senses| senses.next_look != Time::MAX);
        if let Some(sight) = def.sight.as_ref().filter(|_| !is_looking) {
            // Multiples of the golden ratio spread any run of spawns evenly over the interval.
            let share = me.sequence().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48;
            let interval = self.at(me).seconds(&sight.every);
            self.look_after(
                me,
                Time::from_secs(interval.as_secs() * share as f64 / 65_536.0),
            );
        }
    }

    pub(super) fn stop_senses(&mut self, me: ThingId) {
        if self.state.ai.senses.get(me).is_some() {
            self.state.ai.senses.remove(me);
            self.touch(me, Change::SENSES);
        }
    }

    fn forgets_at(&self, me: ThingId, def: &SensesDef) -> Time {
        match def.forget.as_ref().map(|age| self.at(me).seconds(age)) {
            None | Some(Time::ZERO) => Time::MAX,
            Some(age) => self.now() + age,
        }
    }

    /// Records that `thing` is sensed now, and returns whether it was in sight before.
    fn note_sensed(
        &mut self,
        me: ThingId,
        def: &SensesDef,
        thing: ThingId,
        position: Option<Vec3>,
        by_sight: bool,
    ) -> bool {
        let was_seen = self.look().sees(me, thing);
        let is_seen = by_sight || was_seen;
        let forgotten = if is_seen {
            Time::MAX
        } else {
            self.forgets_at(me, def)
        };
        self.store_known(
            me,
            Known {
                thing,
                is_seen,
                position,
                sensed: self.now(),
                forgotten,
            },
        );
        was_seen
    }

    fn store_known(&mut self, me: ThingId, known: Known) {
        if self
            .state
            .ai
            .senses
            .get(me)
            .is_some_and(|senses| senses.place(known.thing).is_err())
        {
            self.make_room_in_memory(me);
        }
        let Some(senses) = self.state.ai.senses.get_mut(me) else {
            return;
        };
        match senses.place(known.thing) {
            Ok(at) => senses.known[at] = known,
            Err(at) => senses.known.insert(at, known),
        }
        if known.forgotten < senses.next_forgetting {
            senses.next_forgetting = known.forgotten;
            self.schedule_ai(known.forgotten, AiTimer::Forget(me));
        }
    }

    fn make_room_in_memory(&mut self, me: ThingId) {
        let things = &self.state.things;
        let Some(senses) = self.state.ai.senses.get_mut(me) else {
            return;
        };
        // Those who would be remembered for ever go without a word once nothing is left of them.
        senses
            .known
            .retain(|known| things.get(known.thing).is_some());
        if senses.known.len() >= limits::PERCEIVED {
            let oldest = senses
                .known
                .iter()
                .enumerate()
                .min_by_key(|(_, known)| (known.is_seen, known.sensed));
            if let Some(gone) = oldest.map(|(at, _)| at).map(|at| senses.known.remove(at)) {
                if gone.is_seen {
                    self.report_sense(
                        me,
                        self.defs.builtin.lost,
                        Some(gone.thing),
                        gone.position,
                        0.0,
                    );
                }
                self.report_sense(
                    me,
                    self.defs.builtin.forgotten,
                    Some(gone.thing),
                    gone.position,
                    0.0,
                );
            }
        }
    }

    pub(super) fn forget_the_old(&mut self, me: ThingId) {
        let now = self.now();
        if self
            .state
            .ai
            .senses
            .get(me)
            .is_none_or(|senses| senses.next_forgetting != now)
        {
            return;
        }
        let mut has_forgotten = false;
        while let Some(senses) = self.state.ai.senses.get_mut(me) {
            let Some(at) = senses.known.iter().position(|known| known.forgotten <= now) else {
                let next = senses
                    .known
                    .iter()
                    .map(|known| known.forgotten)
                    .min()
                    .unwrap_or(Time::MAX);
                senses.next_forgetting = next;
                self.schedule_ai(next, AiTimer::Forget(me));
                break;
            };
            let gone = senses.known.remove(at);
            self.report_sense(
                me,
                self.defs.builtin.forgotten,
                Some(gone.thing),
                gone.position,
                0.0,
            );
            has_forgotten = true;
        }
        if has_forgotten {
            self.senses_changed(me);
        }
    }

    /// Sends a sense's event. Its one target is both the actor and where it was last sensed.
    fn report_sense(
        &mut self,
        me: ThingId,
        tag: TagId,
        who: Option<ThingId>,
        at: Option<Vec3>,
        magnitude: f64,
    ) {
        let targets = match (who, at) {
            (Some(_), Some(point)) => {
                let offset = self
                    .look()
                    .position(me)
                    .map_or(Vec3::ZERO, |here| here - point);
                let hit = Target::hit(who, offset.length(), point, offset.normalize_or_zero());
                Value::List(self.scratch.found.share([hit]))
            }
            (Some(_), None) => who.into(),
            (None, _) => at.into(),
        };
        self.send(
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

    fn senses_changed(&mut self, me: ThingId) {
        self.touch(me, Change::SENSES);
        self.tell(me, News::Sensed);
    }
}
