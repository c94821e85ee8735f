//! The exact return of a greedy policy from the start.
//!
//! Backward induction would sweep every state at every step. A greedy policy keeps to few states and
//! soon ends, so following its distribution forward is far quicker.

use std::ops::Range;

use mdp_core::learn::LearnError;
use mdp_core::{Choice, FiniteMdp, Policy, StateId};

/// A node is dropped once its discounted probability is below this. No sum of doubles could feel it.
const NEGLIGIBLE: f64 = 1e-20;

/// A next node, and its probability.
pub(crate) type Move = (usize, f64);

/// A policy on a model as a Markov chain, one primitive step a move. A node is a state and whatever
/// else the policy remembers. Nodes index tables, so their numbers should leave few gaps.
pub(crate) trait Chain {
    /// The node in which a run from `state` begins.
    fn start(&mut self, state: StateId) -> usize;

    /// Gives the expected reward of a step from `node`, and adds each next node and its probability
    /// to `moves`. Moves that end the run are left out.
    fn step(&mut self, node: usize, moves: &mut Vec<Move>) -> Result<f64, LearnError>;
}

/// [`chain_return`] for the most probable actions of `policy`, with ties shared evenly.
pub(crate) fn greedy_return(
    policy: &Policy,
    discount: f64,
    limit: u32,
    floor: f64,
) -> Result<f64, LearnError> {
    chain_return(MostProbable(policy), policy.mdp(), discount, limit, floor)
}

/// The expected discounted reward of `limit` steps of a `chain` from the starts of `mdp`. Once it is
/// sure to be below `floor`, the result is only some number that is.
pub(crate) fn chain_return(
    mut chain: impl Chain,
    mdp: &FiniteMdp,
    discount: f64,
    limit: u32,
    floor: f64,
) -> Result<f64, LearnError> {
    let choices = (0..mdp.choice_count()).map(|index| mdp.choice(index));
    let best_reward = choices.map(Choice::expected_reward).fold(0.0, f64::max);
    let mut starts = mdp.starts().to_vec();
    if starts.is_empty() {
        let live = Vec::from_iter(mdp.states().filter(|&state| !mdp.is_terminal(state)));
        starts.extend(live.iter().map(|&state| (state, 1.0 / live.len() as f64)));
    }
    starts.retain(|&(state, _)| !mdp.is_terminal(state));
    let mut present = Vec::from_iter(starts.into_iter().map(|(state, p)| (chain.start(state), p)));
    let mut rows = Rows { chain, rows: Vec::new(), moves: Vec::new() };
    let (mut arriving, mut reached) = (Vec::new(), Vec::new());
    let mut total = 0.0;
    for steps_left in (0..limit).rev() {
        for (node, weight) in present.drain(..) {
            let (reward, moves) = rows.get(node)?;
            total += weight * reward;
            for &(next, probability) in moves {
                if next >= arriving.len() {
                    arriving.resize(next + 1, 0.0);
                }
                if arriving[next] == 0.0 {
                    reached.push(next);
                }
                arriving[next] += weight * probability;
            }
        }
        let mut running = 0.0;
        for node in reached.drain(..) {
            let weight = discount * std::mem::take(&mut arriving[node]);
            if weight > NEGLIGIBLE {
                present.push((node, weight));
                running += weight;
            }
        }
        if present.is_empty() || total + running * best_reward * f64::from(steps_left) < floor {
            break;
        }
    }
    Ok(total)
}

/// The rows of a chain, each built when it is first needed.
struct Rows<C> {
    chain: C,
    /// Each node's expected reward, and where its moves stand.
    rows: Vec<Option<(f64, Range<usize>)>>,
    moves: Vec<Move>,
}

impl<C: Chain> Rows<C> {
    fn get(&mut self, node: usize) -> Result<(f64, &[Move]), LearnError> {
        if let Some(Some((reward, range))) = self.rows.get(node) {
            return Ok((*reward, &self.moves[range.clone()]));
        }
        let first = self.moves.len();
        let mut own = Vec::new();
        let reward = self.chain.step(node, &mut own)?;
        // Actions that tie mostly share their next states, and merging those shortens every step.
        own.sort_by_key(|&(next, _)| next);
        let merged = own.chunk_by(|a, b| a.0 == b.0);
        self.moves.extend(merged.map(|same| (same[0].0, same.iter().map(|it| it.1).sum::<f64>())));
        self.rows.resize(self.rows.len().max(node + 1), None);
        self.rows[node] = Some((reward, first..self.moves.len()));
        Ok((reward, &self.moves[first..]))
    }
}

/// The chain of a policy's most probable actions. A node is a state.
struct MostProbable<'a>(&'a Policy<'a>);

impl Chain for MostProbable<'_> {
    fn start(&mut self, state: StateId) -> usize {
        state.index()
    }

    fn step(&mut self, node: usize, moves: &mut Vec<Move>) -> Result<f64, LearnError> {
        let state = StateId(node as u32);
        let mdp = self.0.mdp();
        let shares = self.0.probabilities(state);
        let most = shares.iter().copied().fold(0.0, f64::max);
        let ties = shares.iter().filter(|&&share| share == most).count() as f64;
        let mut reward = 0.0;
        for (choice, _) in mdp.choices(state).zip(shares).filter(|(_, share)| **share == most) {
            reward += choice.expected_reward() / ties;
            let onward = choice.outcomes().filter(|outcome| !mdp.is_terminal(outcome.next));
            moves.extend(onward.map(|outcome| (outcome.next.index(), outcome.probability / ties)));
        }
        Ok(reward)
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
            let found = |floor| greedy_return(&soft, discount, limit, floor).unwrap();
            assert!((found(f64::NEG_INFINITY) - exact).abs() < 1e-10);
            assert!((found(exact - 1e-6) - exact).abs() < 1e-10);
            assert!(found(exact + 1.0) < exact + 1.0);
        }
    }
}
