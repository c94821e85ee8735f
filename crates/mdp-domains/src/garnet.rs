//! Random models.

use mdp_core::{ActionId, FiniteMdp, MdpBuilder, ModelError, Outcome, Seed, StateId};
use rand::RngExt;

/// Why there is no Garnet of the size asked for.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum GarnetError {
    #[error("a Garnet needs at least one action, and from 1 to {states} successors")]
    Shape { states: usize },
    #[error(transparent)]
    Model(#[from] ModelError),
}

/// A Garnet: a random model in which every state offers every action, and no run ends.
///
/// Each action leads to this many different `successors`, drawn evenly and listed in ascending order.
/// Their probabilities are the gaps between even cuts of [0, 1]. The reward of an action is drawn
/// evenly from [0, 1), and is the same for all its outcomes.
///
/// ```
/// let mdp = mdp_domains::garnet(100, 4, 3, mdp_core::Seed::new(7))?;
/// assert_eq!(mdp.transition_count(), 100 * 4 * 3);
/// # Ok::<(), mdp_domains::GarnetError>(())
/// ```
///
/// # Errors
/// If a count is 0, there are more successors than states, or the model is too large.
pub fn garnet(
    states: usize,
    actions: usize,
    successors: usize,
    seed: Seed,
) -> Result<FiniteMdp, GarnetError> {
    if actions == 0 || !(1..=states).contains(&successors) {
        return Err(GarnetError::Shape { states });
    }
    let transitions = states.saturating_mul(actions).saturating_mul(successors);
    if transitions >= u32::MAX as usize {
        return Err(ModelError::TooLarge.into());
    }
    let mut builder = MdpBuilder::new(states);
    builder.reserve(states * actions, transitions);
    let mut rng = seed.rng();
    let (mut next, mut cuts) = (Vec::new(), Vec::new());
    let mut is_drawn = vec![false; states];
    for state in (0..states as u32).map(StateId) {
        for action in (0..actions as u32).map(ActionId) {
            // Floyd's sampling without replacement.
            for last in (states - successors) as u32..states as u32 {
                let drawn = rng.random_range(0..=last);
                let fresh = if is_drawn[drawn as usize] { last } else { drawn };
                is_drawn[fresh as usize] = true;
                next.push(StateId(fresh));
            }
            next.iter().for_each(|next| is_drawn[next.index()] = false);
            next.sort_unstable();

            cuts.clear();
            cuts.extend((1..successors).map(|_| rng.random::<f64>()).chain([0.0, 1.0]));
            cuts.sort_unstable_by(f64::total_cmp);
            let reward = rng.random();
            let gaps = cuts.windows(2).map(|pair| pair[1] - pair[0]);
            let outcomes = next.drain(..).zip(gaps).map(|(to, gap)| Outcome::new(to, gap, reward));
            builder.action(state, action, outcomes)?;
        }
    }
    Ok(builder.build()?)
}
