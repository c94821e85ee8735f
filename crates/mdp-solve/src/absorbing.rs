//! Expected totals in a Markov chain that ends.

use mdp_model::StateId;
use mdp_model::observe::{Observer, Silent};

use crate::SolveError;
use crate::graph::{AdjacencyList, Components, NONE};
use crate::linear::{Matrix, System, WeightRows};
use crate::meter::Meter;

/// How far the weights and the leak of a state may miss 1.
const SUM_TOLERANCE: f64 = 1e-9;
/// The most totals of a chain, which take 8 GB.
const MOST_TOTALS: usize = 500_000_000;

/// The equations xₛ = bₛ + Σₜ wₛₜ xₜ, for many right sides b at once.
///
/// The weights of a state and its leak, the chance that the run ends there, sum to 1. The leak is
/// given, not found by subtraction, so that the smallest keeps all its digits. Strongly connected
/// components are solved one at a time, each only for the columns that it can reach, and by
/// elimination without subtraction unless that fills in too much.
///
/// ```
/// use mdp_model::StateId;
/// use mdp_solve::AbsorbingChain;
///
/// // One state that stays with probability 0.75. Column 0 counts its steps.
/// let mut chain = AbsorbingChain::new();
/// chain.push([(StateId(0), 0.75)], 0.25, [(0, 1.0)]);
/// assert_eq!(chain.solve()?.of(StateId(0)), [(0, 4.0)]);
/// # Ok::<(), mdp_solve::SolveError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct AbsorbingChain {
    weights: WeightRows,
    leaks: Vec<f64>,
    right: WeightRows,
}

/// The solution of an [`AbsorbingChain`].
#[derive(Clone, Debug)]
pub struct Totals {
    /// In the order in which they were solved.
    rows: WeightRows,
    row_of: Vec<u32>,
}

impl Totals {
    /// The `(column, total)` pairs of `state` that are not 0, by ascending column.
    ///
    /// # Panics
    /// If the chain has no such state.
    pub fn of(&self, state: StateId) -> &[(u32, f64)] {
        self.rows.row(self.row_of[state.index()] as usize)
    }
}

impl AbsorbingChain {
    /// A chain without states.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the next state, with its right sides as `(column, b)` pairs. Repeated entries add up.
    pub fn push(
        &mut self,
        weights: impl IntoIterator<Item = (StateId, f64)>,
        leak: f64,
        right: impl IntoIterator<Item = (u32, f64)>,
    ) {
        let weights = weights.into_iter().map(|(state, weight)| (state.0, weight));
        self.weights.push_row(weights.filter(|entry| entry.1 != 0.0));
        self.leaks.push(leak);
        self.right.push_row(right.into_iter().filter(|entry| entry.1 != 0.0));
    }

    /// Solves for every column.
    ///
    /// # Errors
    /// If a row is not a distribution over the states, a run may never end, a total overflows or
    /// cannot be found, or there are over 5·10⁸ totals.
    pub fn solve(&self) -> Result<Totals, SolveError> {
        self.solve_observed(&Silent)
    }

    /// As [`Self::solve`], and tells `observer` of each pass over the states.
    ///
    /// # Errors
    /// Likewise, and if `observer` stops the work.
    pub fn solve_observed(&self, observer: &dyn Observer) -> Result<Totals, SolveError> {
        let count = self.leaks.len();
        let meter = &mut Meter::new(count, observer);
        let mut graph = AdjacencyList::new();
        for (state, &leak) in self.leaks.iter().enumerate() {
            let row = self.weights.row(state);
            let sum = row.iter().fold(leak, |sum, entry| sum + entry.1);
            let is_sound = |&(next, weight): &(u32, f64)| (next as usize) < count && weight > 0.0;
            if !(leak >= 0.0 && (sum - 1.0).abs() <= SUM_TOLERANCE && row.iter().all(is_sound)) {
                return Err(SolveError::ChainRow { state: StateId(state as u32) });
            }
            graph.push_row(row.iter().map(|entry| entry.0));
        }
        let mut totals = Totals { rows: WeightRows::new(), row_of: vec![NONE; count] };
        let mut solved = 0;
        for members in Components::new(&graph).iter() {
            (solved..).zip(members).for_each(|(row, &state)| totals.row_of[state as usize] = row);
            self.solve_component(members, solved, &mut totals, meter)?;
            solved += members.len() as u32;
        }
        let is_finite = totals.rows.entries().iter().all(|entry| entry.1.is_finite());
        if is_finite { Ok(totals) } else { Err(SolveError::Overflow) }
    }

    /// Appends the rows of the `members`, which start at `first`. All that they lead to is solved.
    fn solve_component(
        &self,
        members: &[u32],
        first: u32,
        totals: &mut Totals,
        meter: &mut Meter,
    ) -> Result<(), SolveError> {
        let mut matrix = Matrix::new(members.len());
        // As (column, member, b).
        let mut right = Vec::new();
        let mut total_leak = 0.0;
        for (member, &state) in members.iter().enumerate() {
            let mut leak = self.leaks[state as usize];
            right.extend(self.right.row(state as usize).iter().map(|&(key, b)| (key, member, b)));
            for &(next, weight) in self.weights.row(state as usize) {
                if let Some(inside) = totals.row_of[next as usize].checked_sub(first) {
                    matrix.add(inside, weight);
                } else {
                    leak += weight;
                    let known = totals.of(StateId(next)).iter();
                    right.extend(known.map(|&(column, x)| (column, member, weight * x)));
                }
            }
            matrix.end_row(leak);
            total_leak += leak;
        }
        if total_leak == 0.0 {
            let state = StateId(members.iter().copied().fold(NONE, u32::min));
            return Err(SolveError::Endless { state });
        }

        right.sort_by_key(|entry| entry.0);
        let columns = right.chunk_by(|a, b| a.0 == b.0);
        let added = members.len().saturating_mul(columns.clone().count());
        if added > MOST_TOTALS - totals.rows.entries().len() {
            return Err(SolveError::TooManyTotals);
        }
        if members.len() == 1 {
            let sum = |terms: &[(u32, usize, f64)]| terms.iter().map(|term| term.2).sum::<f64>();
            let row = columns.map(|terms| (terms[0].0, sum(terms) / total_leak));
            totals.rows.push_row(row.filter(|entry| entry.1 != 0.0));
            return Ok(());
        }
        let mut system = System::new(matrix.clone(), 0, meter)?;
        let mut solutions = Vec::new();
        for terms in columns {
            meter.count(members.len())?;
            let mut b = vec![0.0; members.len()];
            terms.iter().for_each(|&(_, member, term)| b[member] += term);
            let x = system.solve_fully(&matrix, &b, meter)?.ok_or(SolveError::Stiff)?;
            solutions.push((terms[0].0, x));
        }
        for member in 0..members.len() {
            let row = solutions.iter().map(|(column, x)| (*column, x[member]));
            totals.rows.push_row(row.filter(|entry| entry.1 != 0.0));
        }
        Ok(())
    }
}
