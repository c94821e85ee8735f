//! The exact return of a greedy policy from the start.
//!
//! Backward induction would sweep every state at every step. A greedy policy keeps to few states and
//! soon ends, so following its distribution forward is far quicker.

use mdp_core::{Choice, Policy, StateId};

/// A state is dropped once its discounted probability is below this. No sum of doubles could feel it.
const NEGLIGIBLE: f64 = 1e-20;

/// The expected discounted reward of `limit` steps of the most probable actions of `policy`, with
/// ties shared evenly. Once it is sure to be below `floor`, the result is only some number that is.
pub(crate) fn greedy_return(policy: &Policy, discount: f64, limit: u32, floor: f64) -> f64 {
    let mdp = policy.mdp();
    let choices = (0..mdp.choice_count()).map(|index| mdp.choice(index));
    let best_reward = choices.map(Choice::expected_reward).fold(0.0, f64::max);
    let mut present = mdp.starts().to_vec();
    if present.is_empty() {
        let live = Vec::from_iter(mdp.states().filter(|&state| !mdp.is_terminal(state)));
        present.extend(live.iter().map(|&state| (state, 1.0 / live.len() as f64)));
    }
    let mut chain = GreedyChain::new(policy);
    let (mut arriving, mut reached) = (vec![0.0; mdp.state_count()], Vec::new());
    let mut total = 0.0;
    for steps_left in (0..limit).rev() {
        for (state, weight) in present.drain(..) {
            let (reward, moves) = chain.row(state);
            total += weight * reward;
            for &(next, probability) in moves {
                if arriving[next.index()] == 0.0 {
                    reached.push(next);
                }
                arriving[next.index()] += weight * probability;
            }
        }
        let mut running = 0.0;
        for state in reached.drain(..) {
            let weight = discount * std::mem::take(&mut arriving[state.index()]);
            if weight > NEGLIGIBLE {
                present.push((state, weight));
                running += weight;
            }
        }
        if present.is_empty() || total + running * best_reward * f64::from(steps_left) < floor {
            break;
        }
    }
    total
}

/// The Markov chain of the greedy policy. A state's row is built when it is first needed.
struct GreedyChain<'a> {
    policy: &'a Policy<'a>,
    /// Each state's expected reward, and where its moves stand.
    rows: Vec<Option<(f64, std::ops::Range<usize>)>>,
    /// Moves into a terminal state are left out.
    moves: Vec<(StateId, f64)>,
}

impl<'a> GreedyChain<'a> {
    fn new(policy: &'a Policy<'a>) -> Self {
        Self { policy, rows: vec![None; policy.mdp().state_count()], moves: Vec::new() }
    }

    fn row(&mut self, state: StateId) -> (f64, &[(StateId, f64)]) {
        let Self { policy, rows, moves } = self;
        let (reward, range) = rows[state.index()].get_or_insert_with(|| {
            let (mdp, shares) = (policy.mdp(), policy.probabilities(state));
            let most = shares.iter().copied().fold(0.0, f64::max);
            let ties = shares.iter().filter(|&&share| share == most).count() as f64;
            let (mut reward, first, mut own) = (0.0, moves.len(), Vec::new());
            for (choice, _) in mdp.choices(state).zip(shares).filter(|(_, share)| **share == most) {
                reward += choice.expected_reward() / ties;
                let onward = choice.outcomes().filter(|outcome| !mdp.is_terminal(outcome.next));
                own.extend(onward.map(|outcome| (outcome.next, outcome.probability / ties)));
            }
            // Actions that tie mostly share their next states, and merging those shortens every step.
            own.sort_by_key(|&(next, _)| next);
            let merged = own.chunk_by(|a, b| a.0 == b.0);
            moves.extend(merged.map(|same| (same[0].0, same.iter().map(|it| it.1).sum::<f64>())));
            (reward, first..moves.len())
        });
        (*reward, &moves[range.clone()])
    }
}

#[cfg(test)]
mod tests {
    use mdp_core::Seed;
    use mdp_core::evaluate::truncated_return;
    use mdp_domains::maze::{Dynamics, Maze};
    use rand::RngExt;

    use super::*;

    #[test]
    fn it_agrees_with_backward_induction_and_a_floor_keeps_the_side() {
        let maze = "S...\n.#..\n...G".parse::<Maze>().unwrap().mdp(Dynamics::Slip(0.2)).unwrap();
        let rng = &mut Seed::new(0).rng();
        for case in 0..60 {
            let mdp = maze.clone().map_rewards(|reward| reward + f64::from(case % 3)).unwrap();
            let (mut soft, mut hard) = (Vec::new(), Vec::new());
            for _ in 0..mdp.choice_count() / 4 {
                let best = [rng.random_range(0..4), rng.random_range(0..4)];
                let ties = if best[0] == best[1] { 1.0 } else { 2.0 };
                let row = [0, 1, 2, 3].map(|action| f64::from(best.contains(&action)) / ties);
                hard.extend(row);
                soft.extend(row.map(|share| 0.6 * share + 0.1));
            }
            let [soft, hard] = [soft, hard].map(|shares| Policy::new(&mdp, shares).unwrap());
            let (discount, limit) = ([1.0, 0.9][case as usize % 2], rng.random_range(1..80));
            let exact = truncated_return(&hard, discount, limit).unwrap()[0];
            let found = |floor| greedy_return(&soft, discount, limit, floor);
            assert!((found(f64::NEG_INFINITY) - exact).abs() < 1e-10);
            assert!((found(exact - 1e-6) - exact).abs() < 1e-10);
            assert!(found(exact + 1.0) < exact + 1.0);
        }
    }
}
