//! Tells the compiler which branches are rare.
//!
//! A short way through the rules is a row of tests. Left alone, the compiler takes each to fail half
//! the time, and so thinks the end of the row too rare to inline.

#[cold]
#[inline(always)]
pub(crate) fn rare() {}

/// For `?`: `Some` if the condition holds, as it nearly always does. Join its parts with `&`,
/// since each `&&` is a branch of its own.
#[inline(always)]
pub(crate) fn usually(holds: bool) -> Option<()> {
    if holds {
        Some(())
    } else {
        rare();
        None
    }
}

/// Runs the full way where a short one did not apply.
#[cold]
#[inline(never)]
pub(crate) fn otherwise<T>(full_way: impl FnOnce() -> T) -> T {
    full_way()
}
