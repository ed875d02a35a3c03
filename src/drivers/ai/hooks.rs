//! Registered AI extensions as trees and queries call them. The public traits are adapted to these.
//!
//! A tree task is a [`TaskHook`](crate::sim::TaskHook), as an ability's task is.

use glam::Vec3;

use crate::base::events::{DebugColor, Figure};
use crate::base::ids::KeyId;
use crate::base::target_data::Found;
use crate::content::expr::Value;
use crate::sim::Eval;
use crate::state::StateBytes;

/// Each hook is given where it stands, its index in the registry, and its arguments.
pub(crate) type DecoratorHook = Box<dyn Fn(&Eval<'_>, u16, &[Value]) -> bool + Send + Sync>;

/// The keys that a service wants written.
pub(crate) type KeyWrites = smallvec::SmallVec<[(KeyId, Value); 4]>;

/// Returns `None` when the service's state cannot be stored or read back.
pub(crate) type ServiceHook =
    Box<dyn Fn(&Eval<'_>, u16, &[Value], &mut StateBytes) -> Option<KeyWrites> + Send + Sync>;

/// Where a registered generator puts what it makes.
pub(crate) trait ItemSink {
    fn add(&mut self, item: Found);

    fn draw(&mut self, figure: Figure, color: DebugColor);
}

/// It is called for each center.
pub(crate) type GeneratorHook =
    Box<dyn Fn(&Eval<'_>, u16, &[Value], Vec3, &mut dyn ItemSink) + Send + Sync>;

/// Returns `None` to drop the item.
pub(crate) type TestHook =
    Box<dyn Fn(&Eval<'_>, u16, &[Value], Found, Option<Vec3>) -> Option<f64> + Send + Sync>;
