//! Mountain car, by the rules of Sutton and Barto (2018), example 10.1.

use mdp_core::{ActionId, Discrete, Rng, Simulator, Step, UnavailableAction};
use rand::RngExt;

const ACTIONS: u32 = 3;
const THRUST: f64 = 0.001;
const GRAVITY: f64 = 0.0025;

/// A car in a valley, too weak to drive straight up to the goal on the right.
///
/// A state is `[position, speed]`, and starts at rest between −0.6 and −0.4. The actions 0, 1 and 2
/// push left, coast and push right. Every step pays −1.
///
/// ```
/// use mdp_core::{ActionId, Seed, Simulator};
/// use mdp_domains::MountainCar;
///
/// let step = MountainCar.step(&[0.49, 0.02], ActionId(2), &mut Seed::new(0).rng())?;
/// assert!(step.terminal);
/// # Ok::<(), mdp_core::UnavailableAction>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MountainCar;

impl MountainCar {
    /// The (low, high) of the position and of the speed. The highest position is the goal.
    pub const RANGES: [(f64, f64); 2] = [(-1.2, 0.5), (-0.07, 0.07)];
}

impl Simulator for MountainCar {
    type State = [f64; 2];
    type Action = ActionId;

    fn start(&self, rng: &mut Rng) -> [f64; 2] {
        [rng.random_range(-0.6..-0.4), 0.0]
    }

    fn offers(&self, _: &[f64; 2], action: &ActionId) -> bool {
        action.0 < ACTIONS
    }

    fn step(
        &self,
        state: &[f64; 2],
        action: ActionId,
        _: &mut Rng,
    ) -> Result<Step<[f64; 2]>, UnavailableAction> {
        if !self.offers(state, &action) {
            return Err(UnavailableAction);
        }
        let [(wall, goal), (slowest, fastest)] = Self::RANGES;
        let [position, speed] = *state;
        let push = THRUST * (f64::from(action.0) - 1.0) - GRAVITY * libm::cos(3.0 * position);
        let speed = (speed + push).clamp(slowest, fastest);
        let position = (position + speed).clamp(wall, goal);
        let speed = if position == wall { 0.0 } else { speed };
        Ok(Step { next: [position, speed], reward: -1.0, terminal: position == goal })
    }
}

impl Discrete<ActionId> for MountainCar {
    fn all_actions(&self) -> Vec<ActionId> {
        (0..ACTIONS).map(ActionId).collect()
    }
}
