//! The running state of trees and senses.

use serde::{Deserialize, Serialize};

use crate::handles::ThingId;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct AiState {}

/// At most 12 bytes of data, to keep a deadline small.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum AiTimer {
    Think(ThingId),
}
