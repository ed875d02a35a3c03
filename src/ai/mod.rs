//! Behavior trees, perception and environment queries.

mod carry;
mod hooks;
mod query;
mod senses;
mod tree;

pub(crate) use hooks::*;
pub(crate) use query::Asker;

use crate::content::{Defs, MindDef, SensesDef};
use crate::events::EndReason;
use crate::handles::ThingId;
use crate::sim::{AiWork, Look, Sim};
use crate::state::{Agent, AiTimer, News, Phase, State, Timer};
use crate::time::Time;

/// The shortest time between two runs of anything that repeats on a timer.
const LEAST_INTERVAL: Time = Time::from_millis(1);

impl Sim<'_> {
    pub fn ai_work(&mut self, work: AiWork) {
        match work {
            AiWork::Wake(thing) => self.wake_mind(thing),
            AiWork::RunEnded { thing, run, reason } => {
                let succeeded = matches!(reason, EndReason::Completed | EndReason::Released);
                self.tell(thing, News::RunEnded(run, succeeded));
            }
            AiWork::Hurt {
                victim,
                attacker,
                amount,
            } => self.feel(victim, attacker, amount),
        }
    }

    #[inline]
    pub fn ai_timer(&mut self, timer: AiTimer) {
        match timer {
            AiTimer::Frame(thing, token) => self.tell(thing, News::Due(token)),
            AiTimer::Recheck(thing) => self.tell(thing, News::Recheck),
            AiTimer::Look(thing) => self.look_around(thing),
            AiTimer::Forget(thing) => self.forget_the_old(thing),
        }
    }

    /// Something that the actor's tree watches may have changed.
    pub fn ai_recheck(&mut self, thing: ThingId) {
        self.tell(thing, News::Recheck);
    }

    pub fn ai_move_ended(&mut self, thing: ThingId, token: u32, arrived: bool) {
        self.tell(thing, News::Moved(token, arrived));
    }

    /// The actor died or is being despawned: its tree and senses stop. It must run no steps.
    pub fn ai_stop(&mut self, thing: ThingId) {
        self.tell(thing, News::Retire);
        self.stop_senses(thing);
    }

    /// Called once as each step begins, after its input, to resume what yielded.
    pub fn ai_resume(&mut self) {
        // As timers they come in their turn, and each starts a chain of its own.
        let now = self.state.now;
        for (thing, token) in self.state.ai.yielded.drain(..) {
            let timer = Timer::Ai(AiTimer::Frame(thing, token));
            self.state.timers.schedule(now, Phase::Think, timer);
        }
    }

    /// Starts whichever of its template's senses and tree a living actor lacks.
    fn wake_mind(&mut self, thing: ThingId) {
        if !self.look().is_living_actor(thing) {
            return;
        }
        self.start_senses(thing);
        let tree = self.look().mind(thing).and_then(|mind| mind.tree);
        if tree.is_some() && self.state.ai.agents.get(thing).is_none() {
            self.state.ai.agents.add(thing, Some(Box::default()));
            self.tell(thing, News::Switch(tree));
        }
    }
}

impl<'a> Look<'a> {
    /// Whether a timer is still expected, so that a purge must keep it.
    pub fn ai_expects(&self, time: Time, timer: AiTimer) -> bool {
        let ai = &self.state.ai;
        let agent_does = |thing, expect: &dyn Fn(&Agent) -> bool| {
            ai.agents
                .get(thing)
                .is_some_and(|agent| agent.as_deref().is_none_or(expect))
        };
        match timer {
            AiTimer::Frame(thing, token) => {
                agent_does(thing, &|agent| agent.with_token(token).is_some())
            }
            AiTimer::Recheck(thing) => agent_does(thing, &|agent| {
                agent.rests.iter().any(|rest| rest.1 == time)
            }),
            AiTimer::Look(thing) => ai
                .senses
                .get(thing)
                .is_some_and(|senses| senses.next_look == time),
            AiTimer::Forget(thing) => ai
                .senses
                .get(thing)
                .is_some_and(|senses| senses.next_forgetting == time),
        }
    }

    /// Names every thing that trees and senses refer to, so that its ghost is kept.
    pub fn ai_references(&self, mark: &mut impl FnMut(ThingId)) {
        // Observers only compare what they hold. The next look reports the loss of whoever is seen.
        let known = self
            .state
            .ai
            .senses
            .iter()
            .flat_map(|(_, senses)| &senses.known);
        known
            .filter(|known| known.is_seen || known.forgotten != Time::MAX)
            .for_each(|known| mark(known.thing));
    }

    pub fn agent(&self, thing: ThingId) -> Option<&'a Agent> {
        self.state.ai.agents.get(thing)?.as_deref()
    }

    fn mind(&self, thing: ThingId) -> Option<&'a MindDef> {
        mind_of(self.defs, self.state, thing)
    }
}

/// It borrows only the content, so the state may change while it is held.
fn mind_of<'d>(defs: &'d Defs, state: &State, thing: ThingId) -> Option<&'d MindDef> {
    Some(
        &defs
            .templates
            .get(state.things.get(thing)?.template)?
            .actor()?
            .mind,
    )
}

impl<'a> Sim<'a> {
    fn senses_def(&self, thing: ThingId) -> Option<&'a SensesDef> {
        mind_of(self.defs, self.state, thing)?.senses.as_ref()
    }

    fn schedule_ai(&mut self, time: Time, timer: AiTimer) {
        if time != Time::MAX {
            self.state
                .timers
                .schedule(time, Phase::Think, Timer::Ai(timer));
        }
    }
}
