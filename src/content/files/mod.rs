//! Finds, decodes and parses content files, keeping the place of everything for messages.

#[cfg(feature = "level")]
mod beside;
mod diagnostics;
mod gather;
mod printed;
mod report;
mod sources;
mod store;
mod suggest;
mod syntax;
mod tables;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod text;

#[cfg(feature = "level")]
pub(crate) use beside::read_beside;
pub use diagnostics::{ContentError, Diagnostic, Outline, Severity};
pub(crate) use gather::{Files, gather, gather_for};
pub(crate) use printed::simplify;
pub(crate) use report::{Report, Span};
pub(crate) use sources::Origin;
pub use sources::Sources;
pub(crate) use suggest::{closest, did_you_mean};
#[cfg(any(test, feature = "testkit"))]
pub(crate) use syntax::quote;
pub(crate) use syntax::{Field, MIXED_FIELDS, Node, Value, parse, span_in_text};
pub(crate) use tables::{CurveRow, DataTable};
pub(crate) use text::decode;
#[cfg(feature = "cli")]
pub(crate) use {
    gather::{is_clutter, is_content_name},
    sources::Buffers,
    syntax::unquote,
};
