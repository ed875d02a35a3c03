//! Brings what the next deadlines will need into the cache.
//!
//! In a crowd, each deadline would wait for memory several times in a row. Reads that do not depend on
//! one another overlap, so a batch of them costs little more than one. It changes nothing.

use std::hint::black_box;

use super::{AiTimer, Deadline, State, Timer};
use crate::base::handles::ObjectId;

impl State {
    #[inline(never)]
    pub fn prefetch(&self, deadlines: &[Deadline]) {
        // Two passes, since the second reads depend on the first.
        let mut targets = [None; 16];
        for (deadline, target) in deadlines.iter().zip(&mut targets) {
            *target = self.prefetch_target(deadline.timer);
        }
        for (deadline, &target) in deadlines.iter().zip(&targets) {
            let Some(id) = target else { continue };
            black_box(self.header(id).is_some());
            match deadline.timer {
                Timer::Ai(_) => self.prefetch_agent(id),
                Timer::EffectEnd(_) => {
                    self.prefetch_attributes(id);
                    self.prefetch_effect_lists(id);
                }
                _ => self.prefetch_attributes(id),
            }
        }
    }

    /// The object that a timer is about, for the kinds that come in crowds.
    #[inline(always)]
    fn prefetch_target(&self, timer: Timer) -> Option<ObjectId> {
        match timer {
            Timer::EffectEnd(handle) | Timer::EffectPeriod(handle) => {
                let effect = self.effects.get(handle)?;
                black_box((effect.status, effect.ends, effect.level));
                Some(effect.target)
            }
            Timer::Ai(AiTimer::Frame(object, _)) => Some(object),
            _ => None,
        }
    }

    #[inline(always)]
    fn prefetch_agent(&self, id: ObjectId) {
        if let Some(object) = self.objects.get(id) {
            let first_key = object.blackboard.first().map(std::mem::discriminant);
            black_box((object.level, first_key));
        }
        if let Some(Some(agent)) = self.ai.agents.get(id) {
            let node = agent.frames.last().map(|frame| frame.node);
            black_box((node, agent.observers.len()));
            black_box((agent.undos.len(), agent.extensions.len()));
        }
    }

    #[inline(always)]
    fn prefetch_attributes(&self, id: ObjectId) {
        if let [first, .., last] = self.attributes.row(id) {
            black_box((first.base, last.max));
        }
    }

    #[inline(always)]
    fn prefetch_effect_lists(&self, id: ObjectId) {
        if let Some(object) = self.objects.get(id) {
            let newest = object.modifiers.last().map(|modifier| modifier.effect);
            black_box((object.effects.len(), newest));
        }
    }
}
