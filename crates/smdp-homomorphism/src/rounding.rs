//! When two computed numbers count as one, and sums that keep their digits.

use mdp_core::Choice;

/// Neighbours that differ by this part of their size, or less, differ only by rounding.
const GAP: f64 = 1e-11;
/// A chain of such neighbours may span no more than this part of its size.
const DRIFT: f64 = 1e-10;

/// The weights of the two ends of a chain that give the ends of its middle half. They are a little
/// off the quarters, on which evenly spaced numbers would lie.
const INNER_WEIGHT: f64 = 0.2501;
const OUTER_WEIGHT: f64 = 0.7499;
/// A gap beats an earlier one only by this factor, so that rounding does not choose among equal gaps.
const CLEARLY_WIDER: f64 = 1.001;

/// How far apart the numbers of one group may lie: by rounding, and by `epsilon` more.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tolerance {
    pub(crate) epsilon: f64,
}

impl Tolerance {
    pub(crate) const ROUNDING: Self = Self { epsilon: 0.0 };

    #[inline]
    fn within(self, a: f64, b: f64, part: f64) -> bool {
        (a - b).abs() <= self.epsilon + part * a.abs().max(b.abs())
    }

    /// Whether `a` and `b` share a group whatever lies between them.
    #[inline]
    pub(crate) fn joins(self, a: f64, b: f64) -> bool {
        self.within(a, b, GAP)
    }

    /// The least size at which numbers that differ by `difference` differ only by rounding.
    pub(crate) fn least_that_hides(difference: f64) -> f64 {
        difference / GAP
    }

    /// Whether `a` and `b` may share a group.
    pub(crate) fn allows(self, a: f64, b: f64) -> bool {
        self.within(a, b, DRIFT)
    }

    /// Appends the size of each group of the ascending `numbers`.
    ///
    /// Being close is not transitive, and rounding to a grid would separate some close numbers. So
    /// groups are cut only at gaps.
    pub(crate) fn group(self, numbers: &[f64], sizes: &mut Vec<usize>) {
        numbers.chunk_by(|&a, &b| self.joins(a, b)).for_each(|chain| self.shorten(chain, sizes));
    }

    /// Cuts a chain that spans too much at the widest gap in its middle half.
    fn shorten(self, chain: &[f64], sizes: &mut Vec<usize>) {
        let (low, high) = (chain[0], chain[chain.len() - 1]);
        if self.allows(low, high) {
            return sizes.push(chain.len());
        }
        let from = OUTER_WEIGHT * low + INNER_WEIGHT * high;
        let to = INNER_WEIGHT * low + OUTER_WEIGHT * high;
        let mut cut = 1;
        let mut widest = 0.0;
        for at in (1..chain.len()).filter(|&at| chain[at] >= from && chain[at - 1] <= to) {
            if chain[at] - chain[at - 1] > CLEARLY_WIDER * widest {
                (cut, widest) = (at, chain[at] - chain[at - 1]);
            }
        }
        self.shorten(&chain[..cut], sizes);
        self.shorten(&chain[cut..], sizes);
    }
}

/// A sum whose error does not grow with the number of its terms (Knuth's two-sum).
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CompensatedSum {
    rounded: f64,
    lost: f64,
}

impl CompensatedSum {
    #[inline]
    pub(crate) fn of(term: f64) -> Self {
        Self { rounded: term, lost: 0.0 }
    }

    #[inline]
    pub(crate) fn add(&mut self, term: f64) {
        let sum = self.rounded + term;
        let taken = sum - self.rounded;
        self.lost += (self.rounded - (sum - taken)) + (term - taken);
        self.rounded = sum;
    }

    #[inline]
    pub(crate) fn total(self) -> f64 {
        self.rounded + self.lost
    }
}

/// The expected reward, which is 0 if gains and losses cancel to within their rounding.
#[inline]
pub(crate) fn expected_reward(choice: Choice) -> f64 {
    if choice.rewards.iter().all(|&reward| reward == choice.rewards[0]) {
        return choice.rewards[0] + 0.0;
    }
    let mut sum = CompensatedSum::default();
    let mut size = 0.0;
    for outcome in choice.outcomes() {
        // Halves cannot overflow, even where the probabilities sum to a little over 1.
        let term = 0.5 * outcome.probability * outcome.reward;
        sum.add(term);
        size += term.abs();
    }
    let cancels = sum.total().abs() <= 4.0 * f64::EPSILON * size;
    if cancels { 0.0 } else { (2.0 * sum.total()).clamp(f64::MIN, f64::MAX) }
}

/// Sums by key, for keys below a fixed count. Emptying it costs no more than filling it did.
#[derive(Debug)]
pub(crate) struct SparseAccumulator {
    /// Valid only where `entries` agrees.
    slots: Vec<u32>,
    entries: Vec<(u32, CompensatedSum)>,
}

impl SparseAccumulator {
    pub(crate) fn new(keys: usize) -> Self {
        Self { slots: vec![0; keys], entries: Vec::new() }
    }

    #[inline]
    pub(crate) fn add(&mut self, key: u32, term: f64) {
        let slot = &mut self.slots[key as usize];
        match self.entries.get_mut(*slot as usize) {
            Some((known, sum)) if *known == key => sum.add(term),
            _ => {
                *slot = self.entries.len() as u32;
                self.entries.push((key, CompensatedSum::of(term)));
            }
        }
    }

    /// Takes the sums out, in the order of their first terms.
    #[inline]
    pub(crate) fn drain(&mut self) -> impl Iterator<Item = (u32, f64)> {
        self.entries.drain(..).map(|(key, sum)| (key, sum.total()))
    }
}
