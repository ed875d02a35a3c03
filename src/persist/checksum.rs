//! One number for the whole of a fight.

use hecs::World;

use super::walk::{Leaf, Visitor, walk};
use crate::api::{Combat, Simulation, View};
use crate::base::scene::{Pose, Scene};
use crate::sim::Reader;

impl Leaf {
    /// Equal numbers have equal bits here: platforms differ in the sign that `max` gives a zero, and in their NaNs.
    #[inline]
    pub(super) fn bits(self) -> u64 {
        let of_number = |number: f64| {
            if number.is_nan() {
                u64::MAX
            } else {
                (number + 0.0).to_bits()
            }
        };
        match self {
            Self::Bool(flag) => flag.into(),
            Self::Whole(number) => number,
            Self::Single(number) => of_number(number.into()),
            Self::Double(number) => of_number(number),
            Self::Variant(index, _) => index.into(),
        }
    }
}

/// Takes a word at a time. Each round is a bijection, so one changed value always changes the sum.
struct Sum(u64);

impl Visitor for Sum {
    #[inline]
    fn leaf(&mut self, leaf: Leaf) {
        let mixed = (self.0 ^ leaf.bits()).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        self.0 = (mixed ^ mixed >> 32).wrapping_add(0x6A09_E667_F3BC_C909);
    }

    #[inline]
    fn begin_list(&mut self, len: usize) {
        self.leaf(Leaf::Whole(len as u64));
    }
}

/// By slot, where the scene has each actor.
pub(super) fn actor_poses(reader: Reader<'_>) -> impl Iterator<Item = Option<Pose>> + '_ {
    (0..reader.state.objects.slot_count()).map(move |slot| {
        let id = reader.state.objects.handle_at(slot)?;
        reader.state.actor(id).and_then(|_| reader.pose(id))
    })
}

impl View<'_> {
    /// A hash of all that decides the rest of the fight: the crate's state, and actors' poses.
    ///
    /// It is the same on every platform, and does not depend on entity ids or on the game's components.
    pub fn checksum(&self) -> u64 {
        let (reader, mut sum) = (self.reader(), Sum(0));
        walk(reader.state, &mut sum);
        actor_poses(reader).for_each(|pose| walk(&pose, &mut sum));
        sum.0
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
