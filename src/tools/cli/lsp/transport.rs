//! Cuts the input into messages.
//!
//! lsp-server's own reader stops at the first malformed message, and allocates whatever length a
//! header claims. This one reports the message, and goes on at the next header.

use std::io::{self, BufRead, Read};

use lsp_server::Message;

use crate::base::limits;

/// Room for the largest file, with every character escaped.
const MESSAGE_BYTES: u64 = 8 * limits::FILE_BYTES as u64;
const LENGTH_HEADER: &str = "content-length:";

/// The next message, or why it could not be understood. `None` once the input has ended.
pub fn read(input: &mut impl BufRead) -> Option<Result<Message, String>> {
    let length = read_headers(input)?;
    let mut body = input.take(length);
    if length > MESSAGE_BYTES {
        // Such a length is more likely wrong than true, so the search for a header starts at once.
        return Some(Err(format!(
            "a message may be at most {MESSAGE_BYTES} bytes long"
        )));
    }
    let mut bytes = Vec::new();
    body.read_to_end(&mut bytes).ok()?;
    Some(serde_json::from_slice(&bytes).map_err(|error| format!("this is no message: {error}")))
}

/// Reads up to the empty line after a length, and returns that length.
fn read_headers(input: &mut impl BufRead) -> Option<u64> {
    let mut length = None;
    loop {
        let line = read_line(input).ok()??.to_ascii_lowercase();
        // What a broken message left behind may stand before the header, on the same line.
        if let Some((_, digits)) = line.rsplit_once(LENGTH_HEADER) {
            length = digits.trim().parse().ok();
        } else if line.trim().is_empty() && length.is_some() {
            return length;
        }
    }
}

fn read_line(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    let count = input.take(MESSAGE_BYTES).read_until(b'\n', &mut line)?;
    Ok((count > 0).then(|| String::from_utf8_lossy(&line).into_owned()))
}
