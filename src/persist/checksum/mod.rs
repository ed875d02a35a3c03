//! One number for the whole of a fight.
//!
//! `gameplay` shows a [`Visitor`] every value that counts. The checksum is one visitor, and the
//! search for a difference is another, so the two cannot disagree.

mod difference;
mod gameplay;
mod visit;

use glam::Vec3;
use hecs::World;

pub use self::difference::Difference;
use self::visit::{Leaf, Visitor};
use crate::api::{Combat, Simulation, View};
use crate::base::scene::Scene;

/// Replays record it. Raise it if a release gives another checksum for the same fight.
pub(super) const CHECKSUM_VERSION: u32 = 2;

/// Takes a word at a time. Each round is a bijection, so one changed value always changes the sum.
///
/// Words go to two lanes in turn, so that one's multiplication need not wait for the other's.
struct Sum([u64; 2]);

impl Sum {
    #[inline(always)]
    fn add(&mut self, word: u64) {
        let [next, other] = self.0;
        self.0 = [other, mix(next, word)];
    }

    fn finish(self) -> u64 {
        let [first, second] = self.0;
        mix(mix(0, first), second)
    }
}

#[inline(always)]
fn mix(lane: u64, word: u64) -> u64 {
    (lane ^ word)
        .wrapping_mul(0x9E37_79B9_7F4A_7C15)
        .rotate_left(29)
}

impl Visitor for Sum {
    const SKIPS_DEFAULTS: bool = true;

    #[inline(always)]
    fn leaf(&mut self, leaf: Leaf) {
        self.add(leaf.bits());
    }

    #[inline(always)]
    fn point(&mut self, point: Vec3) {
        let [x, y, z] = point.to_array().map(|axis| Leaf::Single(axis).bits());
        self.add(x << 32 | y);
        self.add(z);
    }
}

impl View<'_> {
    /// A hash of the state that decides the rest of the fight, with actors' poses. It allocates nothing.
    ///
    /// It is the same on every platform, and does not depend on entity ids or on the game's components.
    pub fn checksum(&self) -> u64 {
        // From zero, a run of zeros would leave no trace.
        let mut sum = Sum([0x6A09_E667_F3BC_C909, 0xBB67_AE85_84CA_A73B]);
        gameplay::visit(self.reader(), &mut sum);
        sum.finish()
    }
}

impl Combat {
    /// As [`View::checksum`].
    pub fn checksum(&self, world: &World, scene: &dyn Scene) -> u64 {
        self.view(world, scene).checksum()
    }
}

impl<S: Scene> Simulation<S> {
    /// As [`View::checksum`].
    pub fn checksum(&self) -> u64 {
        self.view().checksum()
    }
}
