//! When two computed numbers count as one, and sums that keep their digits.

use mdp_core::Choice;

/// Neighbours that differ by this part of their size, or less, differ only by rounding.
const GAP: f64 = 1e-11;
/// A chain of such neighbours may span no more than this part of its size.
const DRIFT: f64 = 1e-10;

/// How far apart the numbers of one group may lie: by rounding, and by `epsilon` more.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Closeness {
    pub(crate) epsilon: f64,
}

impl Closeness {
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

    /// Whether `a` and `b` may share a group.
    pub(crate) fn allows(self, a: f64, b: f64) -> bool {
        self.within(a, b, DRIFT)
    }

    /// Appends the size of each group of the ascending `numbers`.
    ///
    /// Being close is not transitive, and any grid parts some neighbours. So groups are cut at gaps.
    pub(crate) fn group(self, numbers: &[f64], sizes: &mut Vec<usize>) {
        numbers.chunk_by(|&a, &b| self.joins(a, b)).for_each(|chain| self.shorten(chain, sizes));
    }

    /// Cuts a chain that spans too much at the widest gap in its middle half.
    fn shorten(self, chain: &[f64], sizes: &mut Vec<usize>) {
        let (low, high) = (chain[0], chain[chain.len() - 1]);
        if self.allows(low, high) {
            return sizes.push(chain.len());
        }
        let (from, to) = (0.7499 * low + 0.2501 * high, 0.2501 * low + 0.7499 * high);
        let (mut cut, mut widest) = (1, 0.0);
        for at in (1..chain.len()).filter(|&at| chain[at] >= from && chain[at - 1] <= to) {
            // Rounding must not choose among equal gaps.
            if chain[at] - chain[at - 1] > 1.001 * widest {
                (cut, widest) = (at, chain[at] - chain[at - 1]);
            }
        }
        self.shorten(&chain[..cut], sizes);
        self.shorten(&chain[cut..], sizes);
    }
}

/// A sum whose error does not grow with the number of its terms (Knuth's two-sum).
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sum {
    rounded: f64,
    lost: f64,
}

impl Sum {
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
    let (mut sum, mut size) = (Sum::default(), 0.0);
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
pub(crate) struct Sums {
    /// Valid only where `entries` agrees.
    slots: Vec<u32>,
    entries: Vec<(u32, Sum)>,
}

impl Sums {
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
                self.entries.push((key, Sum::of(term)));
            }
        }
    }

    /// Takes the sums out, in the order of their first terms.
    #[inline]
    pub(crate) fn drain(&mut self) -> impl Iterator<Item = (u32, f64)> {
        self.entries.drain(..).map(|(key, sum)| (key, sum.total()))
    }
}
