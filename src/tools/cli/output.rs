//! Writing to a reader that may go away.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Stdout, Write};
use std::path::Path;

/// Standard output. Once the reader has closed the pipe it drops what it is given, so that the
/// command still ends with its true status. Flush it to learn of any other error.
pub fn stdout() -> BufWriter<impl Write> {
    BufWriter::new(IgnoreBrokenPipe(Some(io::stdout())))
}

struct IgnoreBrokenPipe(Option<Stdout>);

impl IgnoreBrokenPipe {
    fn attempt<T>(
        &mut self,
        closed: T,
        act: impl FnOnce(&mut Stdout) -> io::Result<T>,
    ) -> io::Result<T> {
        match self.0.as_mut().map(act) {
            Some(Err(error)) if error.kind() == ErrorKind::BrokenPipe => self.0 = None,
            Some(result) => return result,
            None => {}
        }
        Ok(closed)
    }
}

impl Write for IgnoreBrokenPipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(bytes.len(), |out| out.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt((), Stdout::flush)
    }
}

/// A line on standard error. Unlike `eprintln!`, it does not panic when nobody is reading.
pub fn print_stderr(line: impl Display) {
    _ = writeln!(io::stderr(), "{line}");
}

/// As in `1 error` and `2 errors`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A path as one argument of a command that is to be pasted into a shell.
pub fn shell_argument(path: &Path) -> String {
    let mut text = path.display().to_string();
    if text.starts_with('-') {
        text.insert_str(0, "./");
    }
    let is_plain =
        |c: char| c.is_alphanumeric() || "_-./:".contains(c) || std::path::is_separator(c);
    if text.chars().all(is_plain) {
        text
    } else if cfg!(windows) {
        format!("\"{text}\"")
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
