//! The binary data of a glTF file. Every offset and length in it is checked before it is used.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::document::{Accessor, Document};
use super::item;
use crate::arena::level::model::unreadable;
use crate::arena::level::{LevelError, MAX_FILE_BYTES};

/// The JSON of a file, and the binary chunk if it is a GLB file that has one.
pub(super) fn split(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), LevelError> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes, None));
    }
    // A chunk is its length, its kind and its data. This gives the data, and what follows.
    fn chunk<'a>(bytes: &'a [u8], kind: &[u8; 4]) -> Option<(&'a [u8], &'a [u8])> {
        let (length, rest) = bytes.split_first_chunk()?;
        rest.strip_prefix(kind)?
            .split_at_checked(u32::from_le_bytes(*length) as usize)
    }
    let cut_short = |part| LevelError::damaged(part, "it is missing or cut short");
    let json = bytes.get(12..).and_then(|chunks| chunk(chunks, b"JSON"));
    let (json, rest) = json.ok_or_else(|| cut_short("the JSON chunk"))?;
    let has_binary = rest.get(4..8) == Some(b"BIN\0");
    let binary =
        has_binary.then(|| chunk(rest, b"BIN\0").ok_or_else(|| cut_short("the binary chunk")));
    Ok((json, binary.transpose()?.map(|(data, _)| data)))
}

/// Loads each buffer when it is first needed, so that those of textures and animations never are.
pub(super) struct Buffers<'a> {
    pub document: &'a Document,
    pub binary_chunk: Option<&'a [u8]>,
    pub read_file: &'a mut dyn FnMut(&str) -> io::Result<Vec<u8>>,
    pub loaded: BTreeMap<usize, Cow<'a, [u8]>>,
    /// Of the file and of the others that have been read.
    pub bytes_read: usize,
}

impl<'a> Buffers<'a> {
    /// The bytes of each element of an accessor, which are `size` long.
    pub fn elements(
        &mut self,
        index: usize,
        accessor: &Accessor,
        size: usize,
    ) -> Result<impl Iterator<Item = &[u8]> + use<'_>, LevelError> {
        let place = format!("accessor {index}");
        let (Some(view_index), None) = (accessor.buffer_view, accessor.sparse) else {
            return Err(LevelError::damaged(
                place,
                "sparse or compressed data is not read",
            ));
        };
        let view = item(
            &self.document.buffer_views,
            view_index,
            "buffer view",
            &place,
        )?;
        let view_place = format!("buffer view {view_index}");
        let buffer = self.buffer(view.buffer, &view_place)?;
        let data = buffer
            .get(view.byte_offset..)
            .and_then(|rest| rest.get(..view.byte_length));
        let past_buffer = format!("it runs past the end of buffer {}", view.buffer);
        let data = data.ok_or_else(|| LevelError::damaged(&view_place, past_buffer))?;
        let stride = view.byte_stride.unwrap_or(size);
        if stride < size {
            return Err(LevelError::damaged(
                view_place,
                "its stride is less than one element",
            ));
        }
        let data = data.get(accessor.byte_offset..).unwrap_or_default();
        let room = data
            .len()
            .checked_sub(size)
            .map_or(0, |rest| rest / stride + 1);
        if accessor.count > room {
            return Err(LevelError::damaged(
                place,
                format!("it runs past the end of {view_place}"),
            ));
        }
        Ok(data
            .chunks(stride)
            .take(accessor.count)
            .map(move |element| &element[..size]))
    }

    fn buffer(&mut self, index: usize, user: &str) -> Result<&[u8], LevelError> {
        if !self.loaded.contains_key(&index) {
            let buffer = item(&self.document.buffers, index, "buffer", user)?;
            let data = self.load(index, buffer.uri.as_deref())?;
            self.loaded.insert(index, data);
        }
        Ok(&self.loaded[&index])
    }

    fn load(&mut self, index: usize, uri: Option<&str>) -> Result<Cow<'a, [u8]>, LevelError> {
        let damaged = |problem: &str| LevelError::damaged(format!("buffer {index}"), problem);
        let Some(uri) = uri else {
            let chunk = self.binary_chunk.map(Cow::Borrowed);
            return chunk
                .ok_or_else(|| damaged("it has no `uri`, and the file has no binary chunk"));
        };
        if uri.starts_with("data:") {
            let text = uri
                .split_once(";base64,")
                .map(|(_, text)| text.trim_end_matches('='));
            let data = text.and_then(|text| STANDARD_NO_PAD.decode(text).ok());
            return data
                .map(Cow::Owned)
                .ok_or_else(|| damaged("its data is not base64"));
        }
        let path = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        if path.is_empty() || path.contains(':') || path.starts_with(['/', '\\']) {
            return Err(damaged(
                "its `uri` must be data, or a path relative to the file",
            ));
        }
        let data = (self.read_file)(&path).map_err(|error| unreadable(&path, &error))?;
        self.bytes_read += data.len();
        if self.bytes_read > MAX_FILE_BYTES {
            return Err(LevelError::FileTooLarge);
        }
        Ok(Cow::Owned(data))
    }
}
