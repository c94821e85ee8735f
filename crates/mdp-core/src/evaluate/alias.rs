//! Walker's alias tables for the chains of many policies, so that a step is one look-up.

use super::EvaluationError;
use crate::{FiniteMdp, Policy};

const SHIFT_BITS: u32 = 5;
pub(super) const MAX_COLUMNS: usize = 1 << (32 - SHIFT_BITS);

/// A state of one policy's chain: the position of its first column, and in the low bits the shift
/// that turns a 32-bit draw into one of its columns. A row has 2, 4, 8… columns.
pub(super) type Row = u32;

/// Where every walk ends: two columns at position 0, which lead back to it.
pub(super) const ENDED: Row = 31;

/// A draw below `threshold` leads to the first row, any other to the second.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Column {
    threshold: u32,
    rows: [Row; 2],
}

const ENDED_COLUMN: Column = Column { threshold: 0, rows: [ENDED; 2] };

pub(super) struct AliasTables {
    /// Its length is a power of two, so that a mask can stand in for a bounds check.
    columns: Vec<Column>,
    /// The row of every state of every policy.
    pub(super) starts: Vec<Row>,
}

/// What all policies of one model share: which columns each state has.
struct Layout<'a> {
    mdp: &'a FiniteMdp,
    /// For each state that is not terminal, its row if the model's columns began at position 0.
    rows: Vec<Option<Row>>,
    /// For each column, the state that it stands for.
    next: Vec<u32>,
    /// For each outcome of the model, its column within its state's row.
    column_of: Vec<u32>,
}

impl<'a> Layout<'a> {
    fn new(mdp: &'a FiniteMdp) -> Result<Self, EvaluationError> {
        let mut rows = Vec::with_capacity(mdp.state_count());
        let (mut next, mut column_of) = (Vec::new(), Vec::with_capacity(mdp.transition_count()));
        let mut last_column = vec![usize::MAX; mdp.state_count()];
        for state in mdp.states() {
            let first = next.len();
            for successor in mdp.choices(state).flat_map(|choice| choice.next) {
                let column = &mut last_column[successor.index()];
                if !(first..next.len()).contains(column) {
                    *column = next.len();
                    next.push(successor.0);
                }
                column_of.push((*column - first) as u32);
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
        Ok(Self { mdp, rows, next, column_of })
    }
}

impl AliasTables {
    pub(super) fn new(policies: &[Policy]) -> Result<Self, EvaluationError> {
        let mut tables = Self { columns: vec![ENDED_COLUMN; 2], starts: Vec::new() };
        for same_model in policies.chunk_by(|a, b| std::ptr::eq(a.mdp(), b.mdp())) {
            let layout = Layout::new(same_model[0].mdp())?;
            let size = tables.columns.len() + layout.next.len().saturating_mul(same_model.len());
            if size > MAX_COLUMNS {
                return Err(EvaluationError::TooLarge);
            }
            tables.columns.reserve(size.next_power_of_two() - tables.columns.len());
            same_model.iter().for_each(|policy| tables.add(&layout, policy));
        }
        tables.columns.resize(tables.columns.len().next_power_of_two(), ENDED_COLUMN);
        Ok(tables)
    }

    /// The function from a row and a uniform draw to the next row.
    #[inline(always)]
    pub(super) fn stepper(&self) -> impl Fn(Row, u32) -> Row {
        let mask = self.columns.len() - 1;
        let columns = &self.columns[..=mask];
        #[inline(always)]
        move |row, draw| {
            let column = &columns[((row >> SHIFT_BITS) + draw.wrapping_shr(row)) as usize & mask];
            column.rows[usize::from(draw >= column.threshold)]
        }
    }

    fn add(&mut self, layout: &Layout, policy: &Policy) {
        let offset = (self.columns.len() as u32) << SHIFT_BITS;
        let first_start = self.starts.len();
        self.starts.extend(layout.rows.iter().map(|row| row.map_or(ENDED, |row| row + offset)));
        let starts = &self.starts[first_start..];
        let own = |&next: &u32| Column { threshold: 0, rows: [starts[next as usize]; 2] };
        self.columns.extend(layout.next.iter().map(own));

        let (mut shares, mut order) = (Vec::new(), Vec::new());
        let mut column_of = layout.column_of.as_slice();
        for (state, &row) in layout.mdp.states().zip(starts).filter(|&(_, &row)| row != ENDED) {
            let width = 1 << (32 - row % 32);
            shares.clear();
            shares.resize(width, 0.0);
            for (choice, &chance) in layout.mdp.choices(state).zip(policy.probabilities(state)) {
                let columns;
                (columns, column_of) = column_of.split_at(choice.next.len());
                for (&column, probability) in columns.iter().zip(choice.probabilities) {
                    shares[column as usize] += chance * probability;
                }
            }
            order.resize(width, 0);
            pair_up(
                &mut self.columns[(row >> SHIFT_BITS) as usize..][..width],
                &mut shares,
                &mut order,
            );
        }
    }
}

/// Vose's method: each column with less than an even share is topped up from one with more.
fn pair_up(columns: &mut [Column], shares: &mut [f64], order: &mut [usize]) {
    let (width, even) = (columns.len(), 1.0 / columns.len() as f64);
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
        columns[poor].threshold =
            ((poor as f64 * even + shares[poor]) * 2f64.powi(32)).round_ties_even() as u32;
        columns[poor].rows[1] = columns[rich].rows[0];
        shares[rich] -= even - shares[poor];
        rich_start += usize::from(shares[rich] < even);
    }
}
