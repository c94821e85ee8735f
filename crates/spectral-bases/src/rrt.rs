//! Sampling the reachable states with a rapidly exploring random tree (LaValle and Kuffner).

use mdp_core::continuous::{CloudError, PointCloud};
use mdp_core::{FeatureBuffer, Rng, Simulator};
use rand::RngExt;

use crate::SpectralError;

/// A larger tree would take several gigabytes.
const MAX_NODES: usize = 100_000_000;

/// The settings of a rapidly exploring random tree, which covers a space far faster than a random walk.
///
/// Each new node is one random action away from the node nearest to a random target.
#[derive(Clone, Debug, PartialEq)]
pub struct Rrt {
    targets: Vec<(f64, f64)>,
}

impl Rrt {
    /// A tree that draws its targets evenly from a box: the (low, high) of each coordinate.
    pub fn new(targets: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { targets: targets.into_iter().collect() }
    }

    /// Grows this many `nodes` from a start that the simulator draws. `draw_action` picks an action for a
    /// state. A terminal state is kept, and never extended.
    ///
    /// # Errors
    /// If the box is not finite or does not fit the states, a state is not finite, an action is not
    /// offered, or the tree would be huge.
    pub fn grow<M: Simulator<State: AsRef<[f64]>>>(
        &self,
        simulator: &M,
        nodes: usize,
        mut draw_action: impl FnMut(&M::State, &mut Rng) -> M::Action,
        rng: &mut Rng,
    ) -> Result<Vec<M::State>, SpectralError> {
        SpectralError::check_size("the tree", nodes, MAX_NODES)?;
        let mut states = vec![simulator.start(rng)];
        // The cloud holds the states that can be extended, and `extendable` their places in `states`.
        let mut cloud = PointCloud::new(&states)?;
        let mut extendable = vec![0];
        let mut target = Vec::new();
        let mut buffer = FeatureBuffer::default();
        while states.len() < nodes {
            target.clear();
            target.extend(
                self.targets.iter().map(|(low, high)| low + (high - low) * rng.random::<f64>()),
            );
            let nearest = cloud.nearest(&target, 1, &mut buffer).points.first();
            let nearest = *nearest.ok_or(CloudError::Point(cloud.dimension()))?;
            let from = &states[extendable[nearest as usize]];
            let step = simulator.step(from, draw_action(from, rng), rng)?;
            if !step.terminal {
                cloud.push(step.next.as_ref())?;
                extendable.push(states.len());
            }
            states.push(step.next);
        }
        states.truncate(nodes);
        Ok(states)
    }
}
