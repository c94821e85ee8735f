//! Python writes an infinite number as `Infinity`, which is not JSON.

use std::io::{self, Read};

use crate::lines::BUFFER_BYTES;

/// Each word and the string that stands for it, which is as long, so that columns stay true.
const WORDS: [(&[u8], &[u8]); 2] = [(b"-Infinity", b"\"-inf\"   "), (b"Infinity", b"\"inf\"   ")];

/// A source in which those words have become strings.
pub(super) struct Quoting<R> {
    source: R,
    chunk: io::Cursor<Vec<u8>>,
    is_in_string: bool,
    /// Whether the last chunk ended in a backslash that escapes the first byte of the next.
    is_escaped: bool,
}

impl<R: Read> Quoting<R> {
    pub(super) fn new(source: R) -> Self {
        Self { source, chunk: io::Cursor::default(), is_in_string: false, is_escaped: false }
    }

    /// Reads a chunk that does not end inside one of the words.
    fn refill(&mut self) -> io::Result<()> {
        self.chunk.set_position(0);
        let chunk = self.chunk.get_mut();
        chunk.clear();
        self.source.by_ref().take(BUFFER_BYTES as u64).read_to_end(chunk)?;
        for _ in 0..WORDS[0].0.len() {
            if chunk.last().is_some_and(|&last| last == b'-' || last.is_ascii_alphabetic()) {
                self.source.by_ref().take(1).read_to_end(chunk)?;
            }
        }

        // Most chunks have neither the word nor an escape, so only the number of quotes matters.
        if !self.is_escaped && memchr::memchr2(b'\\', b'I', chunk).is_none() {
            self.is_in_string ^= memchr::memchr_iter(b'"', chunk).count() % 2 == 1;
            return Ok(());
        }
        let mut from = usize::from(self.is_escaped);
        let next = |rest: &[u8]| memchr::memchr3(b'"', b'\\', b'I', rest);
        while let Some(found) = chunk.get(from..).and_then(next) {
            let mut at = from + found;
            from = at + 1;
            match chunk[at] {
                b'"' => self.is_in_string = !self.is_in_string,
                b'\\' => from += 1,
                _ if self.is_in_string => {}
                _ => {
                    at -= usize::from(chunk[..at].ends_with(b"-"));
                    let rest = &mut chunk[at..];
                    if let Some((_, text)) = WORDS.iter().find(|(word, _)| rest.starts_with(word)) {
                        rest[..text.len()].copy_from_slice(text);
                        from = at + text.len();
                    }
                }
            }
        }
        self.is_escaped = from > chunk.len();
        Ok(())
    }
}

impl<R: Read> Read for Quoting<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.position() == self.chunk.get_ref().len() as u64 {
            self.refill()?;
        }
        self.chunk.read(buffer)
    }
}
