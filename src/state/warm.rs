//! Brings what the next deadlines will need into the cache.
//!
//! In a crowd, each deadline would wait for memory several times in a row. Reads that do not depend on
//! one another overlap, so a batch of them costs little more than one. It changes nothing.

use std::hint::black_box;

use super::{AiTimer, Deadline, State, Timer};

impl State {
    #[inline(never)]
    pub fn warm(&self, deadlines: &[Deadline]) {
        let mut targets = [None; 16];
        for (deadline, target) in deadlines.iter().zip(&mut targets) {
            *target = match deadline.timer {
                Timer::EffectEnd(effect) | Timer::EffectPeriod(effect) => {
                    self.effects.get(effect).map(|it| {
                        black_box((it.status, it.ends, it.level));
                        it.target
                    })
                }
                Timer::Ai(AiTimer::Frame(object, _)) => Some(object),
                _ => None,
            };
        }
        for (deadline, &target) in deadlines.iter().zip(&targets) {
            let Some(id) = target else { continue };
            match deadline.timer {
                Timer::Ai(_) => {
                    black_box(
                        self.objects.get(id).map(|it| {
                            (it.level, it.blackboard.first().map(std::mem::discriminant))
                        }),
                    );
                    let agent = self.ai.agents.get(id).and_then(Option::as_ref);
                    black_box(agent.map(|it| {
                        (
                            it.frames.last().map(|it| it.node),
                            it.observers.len(),
                            it.undos.len(),
                            it.extensions.len(),
                        )
                    }));
                    black_box(self.header(id).is_some());
                }
                timer => {
                    black_box(self.header(id).is_some());
                    let row = self.attributes.row(id);
                    black_box((row.first().map(|it| it.base), row.last().map(|it| it.max)));
                    if let (Timer::EffectEnd(_), Some(object)) = (timer, self.objects.get(id)) {
                        black_box((
                            object.effects.len(),
                            object.modifiers.last().map(|it| it.effect),
                        ));
                    }
                }
            }
        }
    }
}
