//! Recognising a model whose steps may lead anywhere. No order of its states is better than another.

use std::collections::BTreeSet;

use super::sample;
use crate::rows::{RowIndexing as _, Rows};

/// Each search collects this many times √n states, so two random samples would share its square.
const BREADTH: usize = 4;

/// Whether the states near two others look like random samples: each search seldom meets a state twice,
/// and the two share about as many as chance would give. On a grid or in layers they share none, and
/// where runs flow together they share most.
pub(super) fn mixes_at_once(rows: Rows) -> bool {
    let size = BREADTH * rows.state_count().isqrt();
    let mut surroundings = sample(rows.state_count(), 2).map(|start| near(rows, start, size));
    let (Some(Some(first)), Some(Some(second))) = (surroundings.next(), surroundings.next()) else {
        return false;
    };
    let expected = BREADTH * BREADTH;
    (expected / 4..=expected * 4).contains(&first.intersection(&second).count())
}

/// The first `size` states of a breadth-first search, unless it ends or over a fifth of its steps find nothing new.
fn near(rows: Rows, start: usize, size: usize) -> Option<BTreeSet<usize>> {
    let mut found = BTreeSet::from([start]);
    let mut queue = vec![start];
    let mut steps = 0;
    for place in 0..size {
        for next in rows.next_of_state(*queue.get(place)?) {
            steps += 1;
            if found.insert(next.index()) {
                queue.push(next.index());
            }
            if found.len() == size {
                return (4 * steps <= 5 * size).then_some(found);
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use mdp_model::{ActionId, MdpBuilder, Outcome, Rng, Seed, StateId};
    use rand::RngExt as _;

    use super::*;

    const COUNT: u32 = 20_000;

    /// Each state has six steps, drawn by `next`.
    fn mixes(next: impl Fn(u32, &mut Rng) -> u32) -> bool {
        let mut rng = Seed::new(0).rng();
        let mut builder = MdpBuilder::new(COUNT as usize);
        for state in 0..COUNT {
            for action in (0..6).map(ActionId) {
                let step = Outcome::new(StateId(next(state, &mut rng) % COUNT), 1.0, 0.0);
                builder.action(StateId(state), action, [step]).unwrap();
            }
        }
        mixes_at_once(builder.build().unwrap().rows())
    }

    #[test]
    fn only_steps_that_lead_anywhere_mix_at_once() {
        assert!(mixes(|_, rng| rng.random_range(0..COUNT)));
        assert!(!mixes(|state, rng| state + rng.random_range(0..20)), "a band");
        assert!(!mixes(|state, rng| rng.random_range(0..=state)), "a flow to state 0");
        assert!(!mixes(|state, rng| state % 10 + 10 * rng.random_range(0..COUNT)), "ten worlds");
    }
}
