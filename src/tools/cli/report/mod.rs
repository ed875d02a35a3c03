//! The pages that `--report` writes: what a scenario adds to a recording, and where the file goes.

mod destination;
mod replay;

pub use crate::tools::report::page::Page;
pub use destination::Destination;
pub use replay::{Replay, page_of_cases};
