//! Hearing and the sense of damage, which are told of what happens and never look for it.

use glam::Vec3;

use super::{note_sensed, report_sense, sees, senses_changed};
use crate::base::handles::ObjectId;
use crate::base::ids::TagId;
use crate::base::scene::{Channels, MAX_EXTENT, Pose, Shape, is_sane};
use crate::content::SensesDef;
use crate::drivers::ai::senses_def;
use crate::sim::Sim;

/// Lets those hear who are within their range times `loudness`, through any wall.
pub(crate) fn make_noise(sim: &mut Sim<'_>, maker: Option<ObjectId>, at: Vec3, loudness: f32) {
    let reach = sim.defs.ai.earshot * loudness;
    if !is_sane(at) || !loudness.is_finite() || reach.is_nan() || reach <= 0.0 {
        return;
    }
    let mut listeners = sim.cells.objects.take();
    if reach <= MAX_EXTENT {
        sim.reader().overlap(
            Shape::Sphere { radius: reach },
            Pose::at(at),
            Channels::all(),
            &mut listeners,
        );
    } else {
        listeners.extend(sim.state.ai.senses.iter().map(|(object, _)| object));
        listeners.sort_unstable();
    }
    for &me in &listeners {
        let Some(def) = senses_def(sim, me).filter(|_| Some(me) != maker) else {
            continue;
        };
        let (reader, Some(range)) = (sim.reader(), &def.hearing) else {
            continue;
        };
        let is_near = |here: Vec3| here.distance(at) <= reader.eval(me).length(range) * loudness;
        if reader.position(me).is_some_and(is_near)
            && maker.is_none_or(|it| def.teams.allows(reader.attitude(me, it)))
        {
            sense(
                sim,
                me,
                def,
                sim.defs.builtin.heard,
                maker,
                Some(at),
                loudness.into(),
            );
        }
    }
    sim.cells.objects.give(listeners);
}

pub(crate) fn sense_damage(sim: &mut Sim<'_>, victim: ObjectId, attacker: ObjectId, amount: f64) {
    if let Some(def) = senses_def(sim, victim).filter(|_| attacker != victim) {
        let position = sim.reader().position(attacker);
        sense(
            sim,
            victim,
            def,
            sim.defs.builtin.hurt,
            Some(attacker),
            position,
            amount,
        );
    }
}

/// Something other than sight has reached `me`.
fn sense(
    sim: &mut Sim<'_>,
    me: ObjectId,
    def: &SensesDef,
    tag: TagId,
    who: Option<ObjectId>,
    at: Option<Vec3>,
    magnitude: f64,
) {
    if sim.state.ai.senses.get(me).is_none() {
        return;
    }
    report_sense(sim, me, tag, who, at, magnitude);
    if let Some(who) =
        who.filter(|&who| sim.reader().is_living_actor(who) && !sees(sim.reader(), me, who))
    {
        note_sensed(sim, me, def, who, at, false);
        senses_changed(sim, me);
    }
}
