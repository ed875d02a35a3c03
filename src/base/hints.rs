//! Tells the compiler which branches are rare.

/// Marks the branch that calls it as rarely taken, so that the usual one is laid out and inlined first.
#[cold]
#[inline(always)]
pub(crate) fn rare() {}
