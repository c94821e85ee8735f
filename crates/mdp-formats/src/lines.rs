//! Text, a line at a time.

use std::io::{self, Read};
use std::ops::Range;

use crate::blocks::{Block, Blocks, line_length};
use crate::{ErrorKind, ReadError, limits};

pub(crate) const BUFFER_BYTES: usize = 1 << 16;

/// A source that fails once it has given [`limits::FILE_BYTES`].
pub(crate) struct Limited<R>(io::Take<R>);

impl<R: Read> Limited<R> {
    pub(crate) fn new(source: R) -> Self {
        Self(source.take(limits::FILE_BYTES + 1))
    }
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.0.limit() == 0 {
            return Err(io::Error::other(ReadError::too_large(
                limits::FILE_BYTES,
                "bytes in a file",
            )));
        }
        self.0.read(buffer)
    }
}

/// The first bytes of the files in which people keep arrays and tables, and what to say of each.
const NOT_TEXT: [(&[u8], &str); 8] = [
    (
        b"PK\x03\x04",
        "a zip archive, such as NumPy's .npz or a workbook; write its transitions as a CSV file, or give arrays to mdp_lab.Model.from_arrays in Python",
    ),
    (
        b"\x93NUMPY",
        "a NumPy array (.npy); give arrays to mdp_lab.Model.from_arrays in Python, or write this one as text",
    ),
    (b"\x80\x04\x95", "a Python pickle; write its transitions as a CSV or JSON file"),
    (b"\x80\x05\x95", "a Python pickle; write its transitions as a CSV or JSON file"),
    (b"\x89HDF", "an HDF5 file; write its transitions as a CSV file"),
    (b"PAR1\x15", "a Parquet file; write it as a CSV file"),
    (b"\x1f\x8b", "a gzip file; unpack it"),
    (b"\x89MDPB", "a stored model; end its name in .mdpb"),
];

/// The bytes of a text after any byte-order mark.
pub(crate) fn text_bytes(mut source: impl Read) -> Result<impl Read, ReadError> {
    let mut head = Vec::new();
    source.by_ref().take(8).read_to_end(&mut head)?;
    if let Some((_, kind)) = NOT_TEXT.iter().find(|(magic, _)| head.starts_with(magic)) {
        return Err(ReadError::new(ErrorKind::Encoding, format!("this is not text, but {kind}")));
    }
    match head[..] {
        [0xef, 0xbb, 0xbf, ..] => drop(head.drain(..3)),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=255, 0, 1..=255, ..] | [0, 1..=255, 0, ..] => {
            let message = "the text is UTF-16; save the file as UTF-8";
            return Err(ReadError::new(ErrorKind::Encoding, message));
        }
        _ => {}
    }
    Ok(Limited::new(io::Cursor::new(head).chain(source)))
}

/// Lines that end in LF, CR LF or CR.
pub(crate) struct Lines<'a> {
    blocks: Blocks<'a>,
    block: Block,
    /// Where the current line is in the block.
    line: Range<usize>,
    number: u64,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(source: impl Read + 'a) -> Result<Self, ReadError> {
        let blocks = Blocks::new(text_bytes(source)?);
        Ok(Self { blocks, block: Block::default(), line: 0..0, number: 0 })
    }

    /// The current line, with its end.
    pub(crate) fn text(&self) -> &str {
        &self.block.text[self.line.clone()]
    }

    /// The number of the current line, from 1.
    pub(crate) fn number(&self) -> u64 {
        self.number
    }

    /// Moves to the next line, and tells whether there is one.
    pub(crate) fn advance(&mut self) -> Result<bool, ReadError> {
        if self.line.end == self.block.text.len() {
            self.line = 0..0;
            if !self.blocks.advance(&mut self.block)? {
                return Ok(false);
            }
        }
        let start = self.line.end;
        self.line = start..start + line_length(&self.block.text.as_bytes()[start..]);
        self.number += 1;
        Ok(true)
    }

    /// Takes the lines after the current one in blocks, as [`Blocks::scan_all`] does.
    pub(crate) fn scan_rest<T: Send>(
        self,
        scan: impl Fn(&Block) -> T + Sync,
        gather: impl FnMut(&Block, T) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let Self { blocks, mut block, line, number } = self;
        block.text.drain(..line.end);
        block.first_line = number + 1;
        blocks.scan_all(block, scan, gather)
    }
}

/// A whole text of at most `max_bytes`, for formats that are parsed elsewhere.
///
/// # Errors
/// If it cannot be read, is too long, or is not UTF-8.
pub fn read_text(source: impl Read, max_bytes: usize) -> Result<String, ReadError> {
    let mut lines = Lines::new(source)?;
    let mut text = String::new();
    while lines.advance()? {
        text.push_str(lines.text());
        if text.len() > max_bytes {
            return Err(ReadError::too_large(max_bytes, "bytes in a file of this kind"));
        }
    }
    Ok(text)
}
