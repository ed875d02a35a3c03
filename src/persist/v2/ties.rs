//! What ties one object to another.

use super::{Handle, Name, Point};

records! {
    struct Attachment {
        rider: Handle,
        carrier: Handle,
        /// In the scene's axes. If it `turns`, as when the carrier faces +X.
        offset: Point,
        turns: bool,
        /// Whether the rider faces as the carrier does.
        faces: bool,
    }

    /// One number of a tally. Whoever it is about may be gone.
    struct TallyEntry {
        keeper: Handle,
        tally: Name,
        about: Handle,
        number: f64,
    }
}
