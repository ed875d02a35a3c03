//! Hearing and the sense of damage, which are told of what happens and never look for it.

use glam::Vec3;

use super::{Stimulus, announce_change, memory, report};
use crate::base::handles::ObjectId;
use crate::base::scene::{Channels, MAX_EXTENT, Pose, Shape, is_sane};
use crate::content::SensesDef;
use crate::drivers::ai::senses_def;
use crate::sim::Sim;
use crate::state::Perception;

/// Lets those hear who are within their range times `loudness`, through any wall.
pub(crate) fn make_noise(sim: &mut Sim<'_>, maker: Option<ObjectId>, at: Vec3, loudness: f32) {
    // The farthest that any kind of actor could hear it from.
    let reach = sim.defs.ai.earshot * loudness;
    if !is_sane(at) || !loudness.is_finite() || reach.is_nan() || reach <= 0.0 {
        return;
    }
    let mut listeners = sim.read_scratch.objects.take();
    if reach <= MAX_EXTENT {
        let sphere = Shape::Sphere { radius: reach };
        sim.reader()
            .overlap(sphere, Pose::at(at), Channels::all(), &mut listeners);
    } else {
        listeners.extend(sim.state.ai.senses.iter().map(|(actor, _)| actor));
        listeners.sort_unstable();
    }
    let noise = Stimulus {
        tag: sim.defs.builtin.heard,
        source: maker,
        position: Some(at),
        magnitude: loudness.into(),
    };
    for &listener in listeners
        .iter()
        .filter(|&&listener| Some(listener) != maker)
    {
        let reader = sim.reader();
        if let Some(def) = senses_def(sim, listener)
            && let Some(range) = &def.hearing
            && let Some(position) = reader.position(listener)
            && position.distance(at) <= reader.eval(listener).length(range) * loudness
            && maker.is_none_or(|maker| def.teams.allows(reader.attitude(listener, maker)))
        {
            receive(sim, listener, def, noise);
        }
    }
    sim.read_scratch.objects.give(listeners);
}

pub(crate) fn sense_damage(sim: &mut Sim<'_>, victim: ObjectId, attacker: ObjectId, amount: f64) {
    if let Some(def) = senses_def(sim, victim)
        && attacker != victim
    {
        let damage = Stimulus {
            tag: sim.defs.builtin.hurt,
            source: Some(attacker),
            position: sim.reader().position(attacker),
            magnitude: amount,
        };
        receive(sim, victim, def, damage);
    }
}

/// Something other than sight has reached `actor`.
fn receive(sim: &mut Sim<'_>, actor: ObjectId, def: &SensesDef, stimulus: Stimulus) {
    // The dead have no senses, and nor has one that was spawned in this very instant.
    if sim.state.ai.senses.get(actor).is_none() {
        return;
    }
    report(sim, actor, stimulus);
    // Of someone in sight, it already knows better.
    if let Some(source) = stimulus.source
        && sim.reader().is_living_actor(source)
        && !sim.state.ai.senses[actor].sees(source)
    {
        let known = Perception {
            object: source,
            is_seen: false,
            position: stimulus.position,
            sensed: sim.now(),
            forgotten: memory::forget_time(sim, actor, def),
        };
        memory::remember(sim, actor, known);
        announce_change(sim, actor);
    }
}
