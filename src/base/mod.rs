//! The vocabulary that every layer shares. Nothing here knows about content or a running fight.

pub(crate) mod events;
pub(crate) mod fnv;
pub(crate) mod handles;
pub(crate) mod hints;
pub(crate) mod ids;
pub mod limits;
pub(crate) mod names;
pub(crate) mod scene;
pub(crate) mod shared;
pub(crate) mod tags;
pub(crate) mod target_data;
pub(crate) mod terrain;
pub(crate) mod time;
pub(crate) mod whole;
