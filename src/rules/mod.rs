//! What a change does. A rule never runs steps or trees: it queues work for the drivers.

pub(crate) mod abilities;
pub(crate) mod attributes;
pub(crate) mod death;
pub(crate) mod effects;
pub(crate) mod hits;
pub(crate) mod movement;
pub(crate) mod spawns;
pub(crate) mod targeting;
pub(crate) mod teams;
