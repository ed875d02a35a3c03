//! Reading and compiling content.
