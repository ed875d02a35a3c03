//! Sight: a look at intervals, through the scene's broad phase.

use glam::Vec3;

use super::{forgets_at, note_sensed, report_sense, sees, senses_changed, store_known};
use crate::base::events::{DebugColor, Figure};
use crate::base::handles::ObjectId;
use crate::base::limits::{self, Limit};
use crate::base::scene::{Channels, Pose, Shape};
use crate::base::target_data::{Found, Target};
use crate::base::time::Time;
use crate::content::{SensesDef, SightDef};
use crate::drivers::ai::{LEAST_INTERVAL, schedule_ai, senses_def};
use crate::sim::{Eval, Sim};
use crate::state::{AiTimer, Perception};

/// Lets what is exactly on the edge of a view count as inside it.
const EDGE: f32 = 1e-6;

/// What can be seen from somewhere.
struct Field {
    eye: Pose,
    radius: f32,
    lose_radius: f32,
    half_angle: f32,
}

pub(super) fn schedule_look(sim: &mut Sim<'_>, me: ObjectId, delay: Time) {
    let time = sim.now() + delay;
    if let Some(senses) = sim.state.ai.senses.get_mut(me) {
        senses.next_look = time;
        schedule_ai(sim, time, AiTimer::Sight(me));
    }
}

pub(crate) fn look_around(sim: &mut Sim<'_>, me: ObjectId) {
    let now = sim.now();
    let Some(senses) = sim
        .state
        .ai
        .senses
        .get_mut(me)
        .filter(|senses| senses.next_look == now)
    else {
        return;
    };
    senses.next_look = Time::MAX;
    let Some(def) = senses_def(sim, me) else {
        return;
    };
    let mut seen = sim.cells.ranked.take();
    // After a reload it may have no sight left, and then loses whoever it saw.
    if let Some(sight) = &def.sight {
        let eval = sim.eval(me);
        let (interval, field) = (
            eval.seconds(&sight.every).max(LEAST_INTERVAL),
            Field::of(&eval, me, sight),
        );
        if let Some(field) = field {
            field.gather(&eval, me, def, sight, &mut seen);
            draw_field(sim, &field, !seen.is_empty(), interval);
        }
        schedule_look(sim, me, interval);
    }
    if seen.len() >= limits::PERCEIVED {
        sim.out.last_limit = Some(Limit::Perceived);
    }
    seen.sort_unstable_by_key(|entry| entry.1.actor());
    let has_lost = lose_all_but(sim, me, def, &seen);
    let mut has_found = false;
    for (object, position) in seen
        .iter()
        .filter_map(|(_, target)| Some((target.actor()?, target.point())))
    {
        if !note_sensed(sim, me, def, object, position, true) {
            has_found = true;
            report_sense(sim, me, sim.defs.builtin.seen, Some(object), position, 0.0);
        }
    }
    sim.cells.ranked.give(seen);
    if has_lost || has_found {
        senses_changed(sim, me);
    }
    sim.report_not_finite();
}

fn draw_field(sim: &mut Sim<'_>, field: &Field, has_seen: bool, lasts: Time) {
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
    sim.draw(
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
fn lose_all_but(sim: &mut Sim<'_>, me: ObjectId, def: &SensesDef, seen: &[(f64, Found)]) -> bool {
    let is_seen = |object| {
        seen.binary_search_by_key(&Some(object), |entry| entry.1.actor())
            .is_ok()
    };
    let (mut from, mut has_lost) = (0, false);
    while let Some(senses) = sim.state.ai.senses.get(me)
        && let Some(at) = (from..senses.known.len())
            .find(|&at| senses.known[at].is_seen && !is_seen(senses.known[at].object))
    {
        let lost = senses.known[at];
        // The dead are not looked for.
        let forgotten = if sim.state.is_alive(lost.object) {
            forgets_at(sim, me, def)
        } else {
            sim.now()
        };
        store_known(
            sim,
            me,
            Perception {
                is_seen: false,
                forgotten,
                ..lost
            },
        );
        report_sense(
            sim,
            me,
            sim.defs.builtin.lost,
            Some(lost.object),
            lost.position,
            0.0,
        );
        (from, has_lost) = (at + 1, true);
    }
    has_lost
}

impl Field {
    fn of(eval: &Eval<'_>, me: ObjectId, sight: &SightDef) -> Option<Self> {
        let radius = eval.length(&sight.radius);
        Some(Self {
            eye: eval.reader.pose(me)?,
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
        me: ObjectId,
        def: &SensesDef,
        sight: &SightDef,
        seen: &mut Vec<(f64, Found)>,
    ) {
        let (reader, eye) = (eval.reader, self.eye.position);
        let least_cosine = libm::cosf(self.half_angle.to_radians()) - EDGE;
        let mut near = reader.cells.objects.take();
        reader.overlap(
            Shape::Sphere {
                radius: self.lose_radius,
            },
            self.eye,
            Channels::ACTORS,
            &mut near,
        );
        for &object in near
            .iter()
            .filter(|&&object| object != me && def.teams.allows(reader.attitude(me, object)))
        {
            let Some(position) = reader.position(object) else {
                continue;
            };
            let (distance, level) = (position.distance(eye), reader.up.level(position - eye));
            if (distance <= self.radius || distance <= self.lose_radius && sees(reader, me, object))
                && level.dot(self.eye.facing) >= least_cosine * level.length()
                && eval.with_target(object).allows(&sight.condition)
            {
                seen.push((
                    distance.into(),
                    Target::hit(Some(object), distance, position, Vec3::ZERO),
                ));
            }
        }
        reader.cells.objects.give(near);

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
                    .is_some_and(|point| reader.is_clear(eye, point, Channels::SIGHT));
            room -= usize::from(is_seen);
            is_seen
        });
    }
}
