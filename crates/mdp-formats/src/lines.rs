//! Text, a line at a time.

use std::io::{self, BufRead, BufReader, Read};

use crate::{ErrorKind, ReadError, limits};

pub(crate) const BUFFER_BYTES: usize = 1 << 16;

fn not_utf8() -> ReadError {
    ReadError::new(ErrorKind::Encoding, "the text is not UTF-8; save the file as UTF-8")
}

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
        "a zip archive, such as NumPy's .npz or a workbook; write its transitions as a CSV file",
    ),
    (b"\x93NUMPY", "a NumPy array (.npy); write it as text, with numpy.savetxt or as a CSV file"),
    (b"\x80\x04\x95", "a Python pickle; write its transitions as a CSV or JSON file"),
    (b"\x80\x05\x95", "a Python pickle; write its transitions as a CSV or JSON file"),
    (b"\x89HDF", "an HDF5 file; write its transitions as a CSV file"),
    (b"PAR1\x15", "a Parquet file; write it as a CSV file"),
    (b"\x1f\x8b", "a gzip file; unpack it"),
    (b"\x89MDPB", "a stored model; end its name in .mdpb"),
];

/// The bytes of a text after any byte-order mark.
pub(crate) fn text_bytes(mut source: impl Read) -> Result<BufReader<impl Read>, ReadError> {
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
    Ok(BufReader::with_capacity(BUFFER_BYTES, Limited::new(io::Cursor::new(head).chain(source))))
}

/// Lines that end in LF, CR LF or CR.
pub(crate) struct Lines<'a> {
    source: Box<dyn BufRead + 'a>,
    line: String,
    number: u64,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(source: impl Read + 'a) -> Result<Self, ReadError> {
        Ok(Self { source: Box::new(text_bytes(source)?), line: String::new(), number: 0 })
    }

    /// The current line, with its end.
    pub(crate) fn text(&self) -> &str {
        &self.line
    }

    /// The number of the current line, from 1.
    pub(crate) fn number(&self) -> u64 {
        self.number
    }

    /// Moves to the next line, and tells whether there is one.
    pub(crate) fn advance(&mut self) -> Result<bool, ReadError> {
        let mut line = std::mem::take(&mut self.line).into_bytes();
        line.clear();
        loop {
            let buffer = self.source.fill_buf()?;
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let taken = end.map_or(buffer.len(), |end| end + 1);
            line.extend_from_slice(&buffer[..taken]);
            self.source.consume(taken);
            if line.len() > limits::LINE_BYTES {
                return Err(
                    ReadError::too_large(limits::LINE_BYTES, "bytes in a line").at(self.number + 1)
                );
            }
            if end.is_some() || taken == 0 {
                break;
            }
        }
        if line.last() == Some(&b'\r') && self.source.fill_buf()?.first() == Some(&b'\n') {
            self.source.consume(1);
            line.push(b'\n');
        }
        self.number += u64::from(!line.is_empty());
        self.line = String::from_utf8(line).map_err(|_| not_utf8().at(self.number))?;
        Ok(!self.line.is_empty())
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
