//! Text in blocks of whole lines, which threads can work on at once.

use std::io::{self, Read};

use mdp_core::parallel;

use crate::pieces::batch_size;
use crate::{ErrorKind, ReadError, limits};

/// A block and what is made of it fit in a core's own cache.
const BLOCK_BYTES: usize = 1 << 16;

/// Whole lines, which end in LF, CR LF or CR. The last line of a text may have no end.
#[derive(Default)]
pub(crate) struct Block {
    pub(crate) text: String,
    /// The number of the first line, from 1.
    pub(crate) first_line: u64,
    /// About the number of lines.
    pub(crate) line_count: usize,
}

impl Block {
    /// Each line, with its end, and its number.
    pub(crate) fn lines(&self) -> impl Iterator<Item = (&str, u64)> {
        let mut rest = &self.text[..];
        let lines = std::iter::from_fn(move || {
            let (line, after) = rest.split_at(line_length(rest.as_bytes()));
            rest = after;
            (!line.is_empty()).then_some(line)
        });
        lines.zip(self.first_line..)
    }
}

/// The length of the first line of `text`, with its end.
pub(crate) fn line_length(text: &[u8]) -> usize {
    match memchr::memchr2(b'\n', b'\r', text) {
        Some(end) if text[end..].starts_with(b"\r\n") => end + 2,
        Some(end) => end + 1,
        None => text.len(),
    }
}

fn count_line_ends(text: &[u8]) -> usize {
    let feeds = memchr::memchr_iter(b'\n', text).count();
    let lone_returns =
        memchr::memchr_iter(b'\r', text).filter(|at| text.get(at + 1) != Some(&b'\n'));
    feeds + lone_returns.count()
}

/// Cuts a text into blocks. Where it cuts depends on the text alone.
pub(crate) struct Blocks<'a> {
    source: Box<dyn Read + 'a>,
    /// What was read beyond the last block.
    rest: Vec<u8>,
    next_line: u64,
    has_ended: bool,
    /// What is wrong after the last block. The lines before a fault are given first.
    fault: Option<ReadError>,
}

impl<'a> Blocks<'a> {
    pub(crate) fn new(source: impl Read + 'a) -> Self {
        Self {
            source: Box::new(source),
            rest: Vec::new(),
            next_line: 1,
            has_ended: false,
            fault: None,
        }
    }

    /// Replaces `block` by the next, and tells whether there is one.
    pub(crate) fn advance(&mut self, block: &mut Block) -> Result<bool, ReadError> {
        let mut bytes = std::mem::take(&mut block.text).into_bytes();
        if self.fault.is_none() {
            self.read_lines(&mut bytes);
        } else {
            bytes.clear();
        }
        let mut is_utf8 = true;
        block.text = String::from_utf8(bytes).unwrap_or_else(|error| {
            is_utf8 = false;
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let end = memchr::memrchr2(b'\n', b'\r', valid).map_or(0, |end| end + 1);
            String::from_utf8_lossy(&valid[..end]).into_owned()
        });
        block.first_line = self.next_line;
        block.line_count = count_line_ends(block.text.as_bytes());
        self.next_line += block.line_count as u64;
        if !is_utf8 {
            let message = "the text is not UTF-8; save the file as UTF-8";
            self.fault = Some(ReadError::new(ErrorKind::Encoding, message).at(self.next_line));
        }
        match &self.fault {
            Some(fault) if block.text.is_empty() => Err(fault.clone()),
            _ => Ok(!block.text.is_empty()),
        }
    }

    /// Replaces `bytes` by the next whole lines. There is at least one, unless the text ends or fails.
    fn read_lines(&mut self, bytes: &mut Vec<u8>) {
        // Old contents are overwritten, which spares zeroing them.
        let mut length = self.rest.len();
        bytes.resize(bytes.len().max(length), 0);
        bytes[..length].copy_from_slice(&self.rest);
        let mut searched = 0;
        let end = loop {
            bytes.resize(length + BLOCK_BYTES, 0);
            length += self.fill(&mut bytes[length..]);
            if self.has_ended {
                break length;
            }
            // A last CR may be half of a CR LF.
            let settled = length - usize::from(bytes[..length].ends_with(b"\r"));
            if let Some(end) = memchr::memrchr2(b'\n', b'\r', &bytes[searched..settled]) {
                break searched + end + 1;
            }
            if self.fault.is_some() {
                break 0;
            }
            if length > limits::LINE_BYTES {
                break length;
            }
            searched = settled;
        };
        self.rest.clear();
        self.rest.extend_from_slice(&bytes[end..length]);
        bytes.truncate(end);
        // Only the first line can be longer than one read.
        if line_length(bytes) > limits::LINE_BYTES {
            let fault = ReadError::too_large(limits::LINE_BYTES, "bytes in a line");
            self.fault = Some(fault.at(self.next_line));
            bytes.clear();
        }
    }

    /// Fills `buffer`, unless the text ends or fails first, and returns the number of bytes.
    fn fill(&mut self, buffer: &mut [u8]) -> usize {
        let mut filled = 0;
        while filled < buffer.len() && !self.has_ended && self.fault.is_none() {
            match self.source.read(&mut buffer[filled..]) {
                Ok(0) => self.has_ended = true,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => self.fault = Some(error.into()),
            }
        }
        filled
    }

    /// Gives `first` and every later block to `scan`, on any thread, and then with its result to
    /// `gather`, in order and on this thread. The error is the one that comes first in the text.
    pub(crate) fn scan_all<T: Send>(
        mut self,
        first: Block,
        scan: impl Fn(&Block) -> T + Sync,
        mut gather: impl FnMut(&Block, T) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        gather(&first, scan(&first))?;
        if self.has_ended && self.fault.is_none() {
            return Ok(());
        }
        let size = match parallel::threads() {
            // Each block then stays in the cache from reading to gathering.
            1 => 1,
            _ => batch_size(),
        };
        // While one batch is scanned, the other is gathered and then read anew.
        let mut to_scan: Vec<Block> = Vec::new();
        let mut to_gather: Vec<Block> = Vec::new();
        let mut results = Vec::new();
        loop {
            let earlier = std::mem::take(&mut results);
            parallel::alongside(
                || {
                    for (block, result) in to_gather.iter().zip(earlier) {
                        gather(block, result)?;
                    }
                    self.read_batch(&mut to_gather, size);
                    Ok::<(), ReadError>(())
                },
                || results = parallel::map(&to_scan, &scan),
            )?;
            std::mem::swap(&mut to_scan, &mut to_gather);
            if to_scan.is_empty() && to_gather.is_empty() {
                return self.fault.map_or(Ok(()), Err);
            }
        }
    }

    /// Reads up to `size` blocks into the room of the old ones. A fault stays for later.
    fn read_batch(&mut self, batch: &mut Vec<Block>, size: usize) {
        batch.resize_with(size, Block::default);
        let count = batch.iter_mut().position(|block| self.advance(block) != Ok(true));
        batch.truncate(count.unwrap_or(size));
    }
}
