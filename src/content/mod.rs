//! Reading and compiling content.

pub(crate) mod files;
