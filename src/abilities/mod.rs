//! Who has which abilities, and the gate that decides whether one may start.

mod cooldowns;
mod costs;
mod gate;
mod grants;
