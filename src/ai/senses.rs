//! Sight, hearing and the sense of damage, and the memory that they share.

use glam::Vec3;
use smallvec::SmallVec;

use super::LEAST_INTERVAL;
use crate::content::{SensesDef, SightDef};
use crate::events::{DebugColor, DebugFigure};
use crate::expr::Value;
use crate::handles::{Handle, ThingId};
use crate::ids::TagId;
use crate::limits;
use crate::scene::{Channels, MAX_EXTENT, Pose, Shape, is_sane};
use crate::sim::{Change, Eval, Look, Sim};
use crate::state::{AiTimer, Known, News, Payload, Senses};
use crate::target_data::{Found, Target};
use crate::time::Time;

/// Lets what is exactly on the edge of a view count as inside it.
const EDGE: f32 = 1e-6;

/// What can be seen from somewhere.
struct Field {
    eye: Pose,
    radius: f32,
    lose_radius: f32,
    half_angle: f32,
}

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

    fn look_after(&mut self, me: ThingId, delay: Time) {
        let time = self.now() + delay;
        if let Some(senses) = self.state.ai.senses.get_mut(me) {
            senses.next_look = time;
            self.schedule_ai(time, AiTimer::Look(me));
        }
    }

    pub(super) fn look_around(&mut self, me: ThingId) {
        let now = self.now();
        let Some(senses) = self
            .state
            .ai
            .senses
            .get_mut(me)
            .filter(|senses| senses.next_look == now)
        else {
            return;
        };
        senses.next_look = Time::MAX;
        let Some(def) = self.senses_def(me) else {
            return;
        };
        let mut seen = self.cells.ranked.take();
        // After a reload it may have no sight left, and then loses whoever it saw.
        if let Some(sight) = &def.sight {
            let eval = self.at(me);
            let (interval, field) = (
                eval.seconds(&sight.every).max(LEAST_INTERVAL),
                Field::of(&eval, me, sight),
            );
            if let Some(field) = field {
                field.gather(&eval, me, def, sight, &mut seen);
                self.draw_field(&field, !seen.is_empty(), interval);
            }
            self.look_after(me, interval);
        }
        seen.sort_unstable_by_key(|entry| entry.1.actor());
        let has_lost = self.lose_all_but(me, def, &seen);
        let mut has_found = false;
        for (thing, position) in seen
            .iter()
            .filter_map(|(_, target)| Some((target.actor()?, target.point())))
        {
            if !self.note_sensed(me, def, thing, position, true) {
                has_found = true;
                self.report_sense(me, self.defs.builtin.seen, Some(thing), position, 0.0);
            }
        }
        self.cells.ranked.give(seen);
        if has_lost || has_found {
            self.senses_changed(me);
        }
        self.report_not_finite();
    }

    fn draw_field(&mut self, field: &Field, has_seen: bool, lasts: Time) {
        let Field {
            eye,
            radius,
            half_angle,
            ..
        } = *field;
        let cone = DebugFigure::Cone {
            apex: eye.position,
            direction: eye.facing,
            range: radius,
            half_angle,
        };
        self.draw(
            cone,
            if has_seen {
                DebugColor::Green
            } else {
                DebugColor::Red
            },
            lasts,
        );
    }

    /// Returns whether anyone was lost. `seen` is sorted by actor.
    fn lose_all_but(&mut self, me: ThingId, def: &SensesDef, seen: &[(f64, Found)]) -> bool {
        let is_seen = |thing| {
            seen.binary_search_by_key(&Some(thing), |entry| entry.1.actor())
                .is_ok()
        };
        let (mut from, mut has_lost) = (0, false);
        while let Some(senses) = self.state.ai.senses.get(me)
            && let Some(at) = (from..senses.known.len())
                .find(|&at| senses.known[at].is_seen && !is_seen(senses.known[at].thing))
        {
            let lost = senses.known[at];
            // The dead are not looked for.
            let forgotten = if self.state.is_alive(lost.thing) {
                self.forgets_at(me, def)
            } else {
                self.now()
            };
            self.store_known(
                me,
                Known {
                    is_seen: false,
                    forgotten,
                    ..lost
                },
            );
            self.report_sense(
                me,
                self.defs.builtin.lost,
                Some(lost.thing),
                lost.position,
                0.0,
            );
            (from, has_lost) = (at + 1, true);
        }
        has_lost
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

    /// Lets those hear who are within their range times `loudness`, through any wall.
    pub fn make_noise(&mut self, maker: Option<ThingId>, at: Vec3, loudness: f32) {
        let reach = self.defs.ai.earshot * loudness;
        if !is_sane(at) || !loudness.is_finite() || reach.is_nan() || reach <= 0.0 {
            return;
        }
        let mut listeners = self.cells.things.take();
        if reach <= MAX_EXTENT {
            self.look().overlap(
                Shape::Sphere { radius: reach },
                Pose::at(at),
                Channels::all(),
                &mut listeners,
            );
        } else {
            listeners.extend(self.state.ai.senses.iter().map(|(thing, _)| thing));
            listeners.sort_unstable();
        }
        for &me in &listeners {
            let Some(def) = self.senses_def(me).filter(|_| Some(me) != maker) else {
                continue;
            };
            let (look, Some(range)) = (self.look(), &def.hearing) else {
                continue;
            };
            let is_near = |here: Vec3| here.distance(at) <= look.at(me).length(range) * loudness;
            if look.position(me).is_some_and(is_near)
                && maker.is_none_or(|it| def.teams.allows(look.attitude(me, it)))
            {
                self.sense(
                    me,
                    def,
                    self.defs.builtin.heard,
                    maker,
                    Some(at),
                    loudness.into(),
                );
            }
        }
        self.cells.things.give(listeners);
    }

    pub(super) fn feel(&mut self, victim: ThingId, attacker: ThingId, amount: f64) {
        if let Some(def) = self.senses_def(victim).filter(|_| attacker != victim) {
            let position = self.look().position(attacker);
            self.sense(
                victim,
                def,
                self.defs.builtin.hurt,
                Some(attacker),
                position,
                amount,
            );
        }
    }

    /// Something other than sight has reached `me`.
    fn sense(
        &mut self,
        me: ThingId,
        def: &SensesDef,
        tag: TagId,
        who: Option<ThingId>,
        at: Option<Vec3>,
        magnitude: f64,
    ) {
        if self.state.ai.senses.get(me).is_none() {
            return;
        }
        self.report_sense(me, tag, who, at, magnitude);
        if let Some(who) =
            who.filter(|&who| self.look().is_living_actor(who) && !self.look().sees(me, who))
        {
            self.note_sensed(me, def, who, at, false);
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
                let hit = Target::hit(who, point, offset.normalize_or_zero(), offset.length());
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

impl Field {
    fn of(eval: &Eval<'_>, me: ThingId, sight: &SightDef) -> Option<Self> {
        let radius = eval.length(&sight.radius);
        Some(Self {
            eye: eval.look.pose(me)?,
            radius,
            lose_radius: sight
                .lose_radius
                .as_ref()
                .map_or(radius, |lose| eval.length(lose).max(radius)),
            half_angle: eval.length(&sight.half_angle).min(180.0),
        })
    }

    /// Appends whom `me` sees, each as a hit at its position. The ray is the last test, as the dearest.
    fn gather(
        &self,
        eval: &Eval<'_>,
        me: ThingId,
        def: &SensesDef,
        sight: &SightDef,
        seen: &mut Vec<(f64, Found)>,
    ) {
        let (look, eye) = (eval.look, self.eye.position);
        let least_cosine = libm::cosf(self.half_angle.to_radians()) - EDGE;
        let mut near = look.cells.things.take();
        look.overlap(
            Shape::Sphere {
                radius: self.lose_radius,
            },
            self.eye,
            Channels::ACTORS,
            &mut near,
        );
        for &thing in near
            .iter()
            .filter(|&&thing| thing != me && def.teams.allows(look.attitude(me, thing)))
        {
            let Some(position) = look.position(thing) else {
                continue;
            };
            let (distance, level) = (position.distance(eye), look.up.level(position - eye));
            if (distance <= self.radius || distance <= self.lose_radius && look.sees(me, thing))
                && level.dot(self.eye.facing) >= least_cosine * level.length()
                && eval.with_target(thing).allows(&sight.condition)
            {
                seen.push((
                    distance.into(),
                    Target::hit(Some(thing), position, Vec3::ZERO, distance),
                ));
            }
        }
        look.cells.things.give(near);

        let mut room = sight
            .limit
            .as_ref()
            .map_or(usize::MAX, |limit| eval.count(limit) as usize)
            .min(limits::PERCEIVED);
        if seen.len() > room {
            seen.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.actor().cmp(&b.1.actor())));
        }
        seen.retain(|(_, target)| {
            let is_seen = room > 0
                && target
                    .point()
                    .is_some_and(|point| look.is_clear(eye, point, Channels::SIGHT));
            room -= usize::from(is_seen);
            is_seen
        });
    }
}
