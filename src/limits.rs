//! Limits on content, set well above real use. Past one, loading stops with an error that names it.

/// The size of one content file, in bytes.
pub const FILE_BYTES: usize = 8 << 20;

/// The size of all the files of one load, in bytes.
pub const CONTENT_BYTES: usize = 64 << 20;

/// The files of one load.
pub const FILES: usize = 10_000;

/// The entries of any kind, content or not, in the folders that one load searches.
pub const FOLDER_ENTRIES: usize = 200_000;

/// How deep brackets may nest in a file.
pub const NESTING: usize = 64;

/// The values in all the files of one load: each number, text, list, map, step and table cell is one.
pub const VALUES: usize = 2_000_000;

/// The errors that one load lists, and likewise the warnings. A last one says that more were left out.
pub const DIAGNOSTICS: usize = 1_000;
