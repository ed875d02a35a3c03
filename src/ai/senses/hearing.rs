//! Hearing and the sense of damage, which are told of what happens and never look for it.

use glam::Vec3;

use crate::content::SensesDef;
use crate::handles::ThingId;
use crate::ids::TagId;
use crate::scene::{Channels, MAX_EXTENT, Pose, Shape, is_sane};
use crate::sim::Sim;

impl Sim<'_> {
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

    pub(in crate::ai) fn feel(&mut self, victim: ThingId, attacker: ThingId, amount: f64) {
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
}
