//! Behavior trees, perception and environment queries.

use glam::Vec3;

use crate::expr::Value;
use crate::handles::ThingId;
use crate::ids::QueryId;
use crate::sim::{AiWork, Look, Place, Sim};
use crate::state::AiTimer;
use crate::time::Time;

impl Sim<'_> {
    pub fn ai_work(&mut self, _work: AiWork) {}

    pub fn ai_timer(&mut self, _timer: AiTimer) {}

    /// Something that the actor's tree watches may have changed.
    pub fn ai_recheck(&mut self, _thing: ThingId) {}

    pub fn ai_move_ended(&mut self, _thing: ThingId, _token: u32, _arrived: bool) {}

    /// The actor died or is being despawned: its tree and senses stop. It must run no steps.
    pub fn ai_stop(&mut self, _thing: ThingId) {}

    /// Called once as each step begins, after its input, to resume what yielded.
    pub fn ai_resume(&mut self) {}

    pub fn make_noise(&mut self, _maker: Option<ThingId>, _at: Vec3, _loudness: f32) {}

    /// The query's result, for the `Query` step.
    pub fn query_targets(&mut self, _query: QueryId, _querier: Place) -> Value {
        Value::None
    }
}

impl Look<'_> {
    pub fn sees(&self, _seer: ThingId, _seen: ThingId) -> bool {
        false
    }

    /// Whether a timer is still expected, so that a purge must keep it.
    pub fn ai_expects(&self, _time: Time, _timer: AiTimer) -> bool {
        true
    }

    /// Names every thing that trees and senses refer to, so that its ghost is kept.
    pub fn ai_references(&self, _mark: &mut impl FnMut(ThingId)) {}
}
