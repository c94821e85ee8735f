//! Scanning plain lines, as programs write them, in one pass.
//!
//! A scanner never refuses a file. At anything unusual it gives `None`, and the whole block is then
//! read line by line, by the code that knows every dialect and every message.

/// A place in a block of lines.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    #[inline(always)]
    pub(crate) fn is_at_end(&self) -> bool {
        self.at >= self.text.len()
    }

    /// The next byte. The end of the text reads as the end of a line.
    #[inline(always)]
    pub(crate) fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(b'\n')
    }

    /// Passes `byte`, if it comes next.
    #[inline(always)]
    pub(crate) fn skip(&mut self, byte: u8) -> bool {
        let is_next = self.text.as_bytes().get(self.at) == Some(&byte);
        if is_next {
            self.at += 1;
        }
        is_next
    }

    /// Passes the end of a line, if it comes next.
    #[inline(always)]
    pub(crate) fn skip_line_end(&mut self) -> bool {
        if self.skip(b'\r') {
            self.skip(b'\n');
            return true;
        }
        self.skip(b'\n') || self.is_at_end()
    }

    /// The text before the next `end`, which is ASCII, or before the next tab, line end or lower byte.
    #[inline(always)]
    pub(crate) fn until(&mut self, end: u8) -> Option<&'a str> {
        const ONES: u64 = u64::from_le_bytes([1; 8]);
        // The top bit of the first byte that is below `limit`. Later bytes may be marked wrongly.
        let below =
            |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word & (ONES << 7);
        let start = self.at;
        while let Some(&bytes) = self.rest().first_chunk() {
            let word = u64::from_le_bytes(bytes);
            let marks = below(word, b'\r' + 1) | below(word ^ (ONES * u64::from(end)), 1);
            if marks != 0 {
                self.at += marks.trailing_zeros() as usize / 8;
                return self.text.get(start..self.at);
            }
            self.at += 8;
        }
        while self.peek() != end && self.peek() > b'\r' {
            self.at += 1;
        }
        self.text.get(start..self.at)
    }

    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    /// A whole number of up to eight digits, with no sign and no leading zero.
    #[inline(always)]
    pub(crate) fn whole_number(&mut self) -> Option<u32> {
        const MOST_DIGITS: usize = 8;
        let start = self.at;
        let mut number = u32::from(self.digit()?);
        if number == 0 {
            return Some(0);
        }
        while let Some(digit) = self.digit() {
            number = number.wrapping_mul(10).wrapping_add(digit.into());
        }
        (self.at - start <= MOST_DIGITS).then_some(number)
    }

    #[inline(always)]
    fn digit(&mut self) -> Option<u8> {
        let digit = self.text.as_bytes().get(self.at)?.wrapping_sub(b'0');
        if digit > 9 {
            return None;
        }
        self.at += 1;
        Some(digit)
    }

    /// A number as `str::parse` reads it, if it is finite, and its text. `above` is the last number of
    /// its column, and becomes this one.
    #[inline(always)]
    pub(crate) fn decimal(&mut self, above: &mut Decimal) -> Option<(f64, &'a [u8])> {
        let rest = self.rest();
        let window = rest.first_chunk().map(words);
        if !window.is_some_and(|window| above.starts(window)) {
            let (number, length): (f64, _) = fast_float2::parse_partial(rest).ok()?;
            if !number.is_finite() {
                return None;
            }
            *above = Decimal::new(number, length, window);
        }
        self.at += above.length;
        Some((above.number, rest.get(..above.length)?))
    }
}

/// Enough for the shortest text of nearly any double, and the byte that ends it.
const WINDOW_BYTES: usize = 24;
type Window = [u64; WINDOW_BYTES / 8];

#[inline(always)]
fn words(bytes: &[u8; WINDOW_BYTES]) -> Window {
    std::array::from_fn(|at| u64::from_le_bytes(bytes.as_chunks().0[at]))
}

/// A number and how it was written. A model's rows often repeat the probability or the reward above
/// them, and comparing the text takes a fraction of the time of parsing it.
pub(crate) struct Decimal {
    number: f64,
    length: usize,
    /// The text with the byte that ended it, and the bits of the window that they fill.
    text: Window,
    mask: Window,
}

impl Decimal {
    /// Matches no text, as before the first row.
    pub(crate) const NONE: Self = Self { number: 0.0, length: 0, text: [1; 3], mask: [0; 3] };

    #[inline(always)]
    fn new(number: f64, length: usize, window: Option<Window>) -> Self {
        /// A window of set bits, and then one of clear bits.
        const RAMP: &[u8] = [[u8::MAX; WINDOW_BYTES], [0; WINDOW_BYTES]].as_flattened();
        let mask =
            WINDOW_BYTES.checked_sub(length + 1).and_then(|unused| RAMP[unused..].first_chunk());
        match window.zip(mask.map(words)) {
            Some((window, mask)) => {
                Self { number, length, text: std::array::from_fn(|at| window[at] & mask[at]), mask }
            }
            None => Self { number, length, ..Self::NONE },
        }
    }

    #[inline(always)]
    fn starts(&self, window: Window) -> bool {
        (0..window.len()).fold(0, |bits, at| bits | ((window[at] & self.mask[at]) ^ self.text[at]))
            == 0
    }
}
