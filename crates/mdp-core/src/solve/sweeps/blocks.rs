//! A copy of the model laid out for Gauss-Seidel updates, four actions at a time.

use super::{BATCH, fetch};
use crate::solve::problem::{Problem, larger};

const LANES: usize = 4;

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Column([f64; LANES]);

/// Actions of a state mostly share their successors, so each successor is loaded once for four.
///
/// A block is a column of rewards and then a column of weights for each successor. Self-loops are
/// solved in advance: each action stands for itself repeated until the state is left.
pub(crate) struct Blocks {
    /// Row `r` owns the columns `first[r]..first[r + 1]`.
    first: Vec<usize>,
    columns: Vec<Column>,
    /// The successor's row for a column of weights; the number of those for a column of rewards.
    links: Vec<u32>,
}

impl Blocks {
    /// Row `r` is the state `order[r]`, and `rows` is the inverse of `order`.
    pub(crate) fn new(problem: &Problem, order: &[u32], rows: &[u32]) -> Self {
        let Problem { mdp, discount, .. } = *problem;
        let mut first = Vec::with_capacity(order.len() + 1);
        let expected = (mdp.transition_count() + mdp.choice_count()) / LANES + order.len();
        let mut columns: Vec<Column> = Vec::with_capacity(expected);
        let mut links = Vec::with_capacity(expected);
        let mut column_of = vec![0; order.len()];
        first.push(0);
        let mut batch = Vec::with_capacity(BATCH);
        for (row, &state) in order.iter().enumerate() {
            if row % BATCH == 0 {
                let states = || order[row..].iter().take(BATCH).map(|&state| state as usize);
                batch.clear();
                batch.extend(states().map(|state| mdp.outcomes_of_state(state)));
                fetch(mdp, &batch);
                let reward = |state| problem.rewards.get(mdp.choices_of(state).start);
                std::hint::black_box(states().filter_map(reward).sum::<f64>());
            }
            let choices = mdp.choices_of(state as usize);
            for start in choices.clone().step_by(LANES) {
                let head = columns.len();
                columns.push(Column([f64::NEG_INFINITY; LANES]));
                links.push(0);
                for (lane, choice) in (start..choices.end).take(LANES).enumerate() {
                    let (mut moving, mut stays) = (0.0, false);
                    for (next, probability) in mdp.steps_of(choice) {
                        if next == state as usize {
                            stays = true;
                            continue;
                        }
                        if column_of[next] <= head {
                            column_of[next] = columns.len();
                            columns.push(Column([0.0; LANES]));
                            links.push(rows[next]);
                        }
                        columns[column_of[next]].0[lane] += discount * probability;
                        moving += probability;
                    }
                    let leaving = 1.0 - discount + discount * moving;
                    if leaving > 0.0 {
                        columns[head].0[lane] = problem.rewards[choice];
                        if stays {
                            columns[head..].iter_mut().for_each(|column| column.0[lane] /= leaving);
                        }
                    }
                }
                links[head] = (columns.len() - head - 1) as u32;
            }
            first.push(columns.len());
        }
        Self { first, columns, links }
    }

    /// The best look-ahead of `row`, or 0 if it is terminal.
    #[inline(always)]
    pub(super) fn best(&self, row: usize, values: &[f64]) -> f64 {
        let (mut head, end) = (self.first[row], self.first[row + 1]);
        if head == end {
            return 0.0;
        }
        let mut best = [f64::NEG_INFINITY; LANES];
        while head < end {
            let weights = head + 1..head + 1 + self.links[head] as usize;
            let mut sums = self.columns[head].0;
            head = weights.end;
            for (column, &next) in self.columns[weights.clone()].iter().zip(&self.links[weights]) {
                let value = values[next as usize];
                sums = std::array::from_fn(|lane| sums[lane] + column.0[lane] * value);
            }
            best = std::array::from_fn(|lane| larger(best[lane], sums[lane]));
        }
        larger(larger(best[0], best[2]), larger(best[1], best[3]))
    }
}
