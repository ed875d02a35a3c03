//! Stands in for the module that version 2's types ask whether to leave a field out.

pub mod v2 {
    /// Here none is left out, so that a value can be written as postcard, with every choice in it.
    pub fn is_default<T>(_: &T) -> bool {
        false
    }
}
