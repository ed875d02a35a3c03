//! Self-contained HTML pages: the replay of one fight, and the plots of many.

mod causes;
mod entity;
mod figure;
mod floors;
mod page;
mod pool;
mod recording;
mod spans;
mod track;

pub use page::{Destination, Page};
pub use recording::Recording;

/// The pages count time in whole milliseconds.
fn millis(time: crate::Time) -> i64 {
    (time.as_secs() * 1000.0).round() as i64
}
