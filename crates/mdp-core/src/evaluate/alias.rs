//! Walker's alias tables for the chains of many policies, so that a step is one look-up.

use super::EvaluationError;
use crate::{FiniteMdp, Policy};

/// The number of different draws.
const DRAWS: f64 = (1u64 << 32) as f64;
const SHIFT_BITS: u32 = 5;
pub(super) const MAX_COLUMNS: usize = 1 << (32 - SHIFT_BITS);

/// A state of one policy's chain: the position of its first column, and in the low bits the shift
/// that turns a 32-bit draw into one of its columns. A row has 2, 4, 8… columns.
pub(super) type Row = u32;

/// The most steps that a walk may take between two looks at it.
pub(super) const LONGEST_ROUND: u32 = 64;

/// Where every walk ends. The rows after it form a chain that an ended walk runs along, one a step,
/// so that no step needs to be counted or to ask whether the walk is over.
pub(super) const ENDED: Row = 31;
const CHAIN_LINK: Row = 2 << SHIFT_BITS;

/// For how many steps a walk in `row` has been over, if it is.
#[inline(always)]
pub(super) fn steps_since_end(row: Row) -> Option<u32> {
    (row / CHAIN_LINK <= LONGEST_ROUND).then_some(row / CHAIN_LINK)
}

/// The number of columns is a power of two, so that a mask can stand in for a bounds check.
pub(super) struct AliasTables {
    thresholds: Vec<u32>,
    /// For each column, where a draw leads that reaches its threshold, and where any other does.
    targets: Vec<[Row; 2]>,
    /// The row of every state of every policy.
    pub(super) starts: Vec<Row>,
}

/// What all policies of one model share: which columns each state has.
struct Layout {
    /// For each state that is not terminal, its row if the model's columns began at position 0.
    rows: Vec<Option<Row>>,
    /// For each column, the state that it stands for.
    next: Vec<u32>,
    /// For each outcome of the model, its choice, its column and its probability.
    outcomes: Vec<(u32, u32, f64)>,
}

impl Layout {
    fn new(mdp: &FiniteMdp) -> Result<Self, EvaluationError> {
        let mut rows = Vec::with_capacity(mdp.state_count());
        let (mut next, mut outcomes) = (Vec::new(), Vec::with_capacity(mdp.transition_count()));
        let mut last_column = vec![usize::MAX; mdp.state_count()];
        for state in mdp.states() {
            let first = next.len();
            for choice in mdp.choices(state) {
                for outcome in choice.outcomes() {
                    let column = &mut last_column[outcome.next.index()];
                    if !(first..next.len()).contains(column) {
                        *column = next.len();
                        next.push(outcome.next.0);
                    }
                    outcomes.push((choice.index as u32, *column as u32, outcome.probability));
                }
            }
            if next.len() == first {
                rows.push(None);
                continue;
            }
            let width = (next.len() - first).next_power_of_two().max(2);
            if first + width > MAX_COLUMNS {
                return Err(EvaluationError::TooLarge);
            }
            next.resize(first + width, next[first]);
            rows.push(Some((first as u32) << SHIFT_BITS | (32 - width.ilog2())));
        }
        Ok(Self { rows, next, outcomes })
    }
}

impl AliasTables {
    pub(super) fn new(policies: &[Policy]) -> Result<Self, EvaluationError> {
        let chain = (1..=LONGEST_ROUND + 1).flat_map(|link| [[ENDED + link * CHAIN_LINK; 2]; 2]);
        let mut tables =
            Self { thresholds: Vec::new(), targets: chain.collect(), starts: Vec::new() };
        for same_model in policies.chunk_by(|a, b| std::ptr::eq(a.mdp(), b.mdp())) {
            let layout = Layout::new(same_model[0].mdp())?;
            let size = layout
                .next
                .len()
                .saturating_mul(same_model.len())
                .saturating_add(tables.targets.len());
            if size > MAX_COLUMNS {
                return Err(EvaluationError::TooLarge);
            }
            tables.thresholds.resize(size.next_power_of_two(), 0);
            tables.targets.reserve(size.next_power_of_two() - tables.targets.len());
            same_model.iter().for_each(|policy| tables.add(&layout, policy));
        }
        tables.targets.resize(tables.thresholds.len(), [ENDED; 2]);
        Ok(tables)
    }

    /// Moves walks on by one step for each entry of `draws`, which has a uniform draw for each walk.
    ///
    /// The look-ups of different walks overlap in the processor. They stay out of the vectorised
    /// caller, where they would become gather instructions, which take twice as long.
    #[inline(never)]
    pub(super) fn advance<const WALKS: usize>(
        &self,
        mut rows: [Row; WALKS],
        draws: &[[u32; WALKS]],
    ) -> [Row; WALKS] {
        let mask = self.thresholds.len() - 1;
        let (thresholds, targets) = (&self.thresholds[..=mask], &self.targets[..=mask]);
        for draws in draws {
            for (row, &draw) in rows.iter_mut().zip(draws) {
                let column = ((*row >> SHIFT_BITS) + draw.wrapping_shr(*row)) as usize & mask;
                *row = targets[column][usize::from(draw < thresholds[column])];
            }
        }
        rows
    }

    fn add(&mut self, layout: &Layout, policy: &Policy) {
        let offset = (self.targets.len() as u32) << SHIFT_BITS;
        let first_start = self.starts.len();
        self.starts.extend(layout.rows.iter().map(|row| row.map_or(ENDED, |row| row + offset)));
        let starts = &self.starts[first_start..];
        self.targets.extend(layout.next.iter().map(|&next| [starts[next as usize]; 2]));

        let mut shares = vec![0.0; layout.next.len()];
        for &(choice, column, probability) in &layout.outcomes {
            shares[column as usize] += policy.by_choice()[choice as usize] * probability;
        }
        let first = (offset >> SHIFT_BITS) as usize;
        let (thresholds, targets) = (&mut self.thresholds[first..], &mut self.targets[first..]);
        let mut order = Vec::new();
        for row in layout.rows.iter().flatten() {
            let (start, width) = ((row >> SHIFT_BITS) as usize, 1 << (32 - row % 32));
            order.resize(order.len().max(width), 0);
            let columns = start..start + width;
            pair_up(
                &mut shares[columns.clone()],
                &mut thresholds[columns.clone()],
                &mut targets[columns],
                &mut order,
            );
        }
    }
}

/// Vose's method: each column with less than an even share is topped up from one with more.
#[inline(always)]
fn pair_up(
    shares: &mut [f64],
    thresholds: &mut [u32],
    targets: &mut [[Row; 2]],
    order: &mut [usize],
) {
    let (width, even) = (shares.len(), 1.0 / shares.len() as f64);
    // Poor columns gather at the front of `order`, and rich ones at the back.
    let (mut poor_end, mut rich_start) = (0, width);
    for (column, &share) in shares.iter().enumerate() {
        (order[poor_end], order[rich_start - 1]) = (column, column);
        poor_end += usize::from(share < even);
        rich_start -= usize::from(share >= even);
    }
    // A donor that turns poor is already next in line. What is left at the end is even, up to rounding.
    for turn in 0..width - 1 {
        if turn >= rich_start || rich_start == width {
            break;
        }
        let (poor, rich) = (order[turn], order[rich_start]);
        thresholds[poor] = ((poor as f64 * even + shares[poor]) * DRAWS + 0.5) as u32;
        targets[poor][0] = targets[rich][1];
        shares[rich] -= even - shares[poor];
        rich_start += usize::from(shares[rich] < even);
    }
}
