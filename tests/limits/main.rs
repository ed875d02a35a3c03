//! Past each limit there is a clear refusal, and nothing that a game passes in does harm.

mod content;
#[cfg(feature = "arena")]
mod coordinates;
mod fights;
mod memory;
mod nonsense;
mod support;
mod which;
