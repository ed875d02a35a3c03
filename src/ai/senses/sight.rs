//! Sight: a look at intervals, through the scene's broad phase.

use glam::Vec3;

use crate::ai::LEAST_INTERVAL;
use crate::content::{SensesDef, SightDef};
use crate::events::{DebugColor, Figure};
use crate::handles::ThingId;
use crate::limits;
use crate::scene::{Channels, Pose, Shape};
use crate::sim::{Eval, Sim};
use crate::state::{AiTimer, Known};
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

impl Sim<'_> {
    pub(super) fn look_after(&mut self, me: ThingId, delay: Time) {
        let time = self.now() + delay;
        if let Some(senses) = self.state.ai.senses.get_mut(me) {
            senses.next_look = time;
            self.schedule_ai(time, AiTimer::Look(me));
        }
    }

    pub(in crate::ai) fn look_around(&mut self, me: ThingId) {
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
        let cone = Figure::Cone {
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
                    Target::hit(Some(thing), distance, position, Vec3::ZERO),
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
