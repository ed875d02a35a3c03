//! Tests that walk the schema, and so cover whatever is added to it.

mod fields;
mod manual;
mod names;
mod samples;
