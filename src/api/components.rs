//! The components that a game can query. They are copies, as of the last step or edit.
//!
//! [`Team`], [`Owner`], [`Dead`] and [`Effects`] are kept only by a fight that was built with
//! [`filter_components`](crate::CombatBuilder::filter_components). All are `Clone` and `PartialEq`,
//! so hecs's `ChangeTracker` works with each.
//!
//! ```
//! use hecs_gas::components::{Dead, Team};
//! use hecs_gas::{Combat, Content, Hit, Pose, Simulation};
//!
//! let content = Content::starter();
//! let mut sim = Simulation::new(Combat::builder(content).filter_components(true).build(), ());
//! sim.spawn("hero", Pose::default())?;
//! let boss = sim.spawn("boss", Pose::default())?;
//! sim.edit().hit(boss, &Hit::damage(1e6))?;
//!
//! let living = sim.world.query_mut::<&Team>().without::<&Dead>();
//! assert_eq!(living.into_iter().len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[doc(no_inline)]
pub use crate::base::tags::Tags;
#[doc(no_inline)]
pub use crate::sim::components::{Abilities, Attributes, Combatant, Projectile, Zone};
pub use crate::sim::filter_components::{Dead, EffectEntry, Effects, Owner, Team};
