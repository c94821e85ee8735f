//! Dietterich's (2000) Taxi: fetch a passenger from one landmark and deliver them to another.
//!
//! ```
//! use mdp_core::Solver;
//! use mdp_domains::taxi::Taxi;
//!
//! let mdp = Taxi::classic().mdp()?;
//! let solution = Solver::new().solve(&mdp)?;
//! let mean: f64 = mdp.starts().iter().map(|&(start, p)| p * solution.values()[start.index()]).sum();
//! assert!((mean - 7.93).abs() < 1e-6);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use mdp_core::{ActionId, FiniteMdp, MdpBuilder, ModelError, Outcome, StateId};

use crate::maze::{Cell, Direction, Maze};

const CLASSIC_MAP: &str = "
+-+-+-+-+-+
|   |     |
+ + + + + +
|   |     |
+ + + + + +
|         |
+ + + + + +
| |   |   |
+ + + + + +
| |   |   |
+-+-+-+-+-+";
/// Red, green, yellow and blue.
const CLASSIC_LANDMARKS: [Cell; 4] = [(0, 0), (0, 4), (4, 0), (4, 3)];

const STEP_REWARD: f64 = -1.0;
const DELIVERY_REWARD: f64 = 20.0;
const MISTAKE_REWARD: f64 = -10.0;

/// What the driver can do, in Gymnasium's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "four moves, and two things to do with the passenger")]
pub enum TaxiAction {
    South,
    North,
    East,
    West,
    Pickup,
    Putdown,
}

impl TaxiAction {
    /// Every action, in the order of their ids.
    pub const ALL: [Self; 6] =
        [Self::South, Self::North, Self::East, Self::West, Self::Pickup, Self::Putdown];

    /// The id of this action in [`Taxi::mdp`].
    pub fn id(self) -> ActionId {
        ActionId(self as u32)
    }

    /// The name in lower case.
    pub fn name(self) -> &'static str {
        ["south", "north", "east", "west", "pickup", "putdown"][self as usize]
    }
}

/// Where everything is. Landmarks are given by their place in [`Taxi::landmarks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TaxiState {
    /// The taxi's cell, as a state of [`Taxi::map`].
    pub taxi: StateId,
    /// The landmark at which the passenger waits, or `None` in the taxi.
    pub passenger: Option<usize>,
    /// The landmark to which the passenger wants to go.
    pub destination: usize,
}

/// One possible result of an action.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TaxiOutcome {
    /// The state that follows.
    pub next: TaxiState,
    /// The chance of this result.
    pub probability: f64,
    /// What this result pays.
    pub reward: f64,
    /// Whether the passenger was delivered, which ends the run.
    pub done: bool,
}

/// A map with landmarks, and the rules of the ride.
///
/// A step pays −1, a delivery 20, and a wrong pickup or putdown −10 with nothing changed.
#[derive(Clone, Debug, PartialEq)]
pub struct Taxi {
    map: Maze,
    landmarks: Vec<StateId>,
    unloads_at_any_landmark: bool,
}

impl Taxi {
    /// The 5 × 5 map with four landmarks: 500 states.
    pub fn classic() -> Self {
        let map: Maze = CLASSIC_MAP.parse().expect("a test parses the map");
        let landmarks = CLASSIC_LANDMARKS.map(|cell| map.state(cell).expect("it is on the map"));
        Self { map, landmarks: landmarks.into(), unloads_at_any_landmark: false }
    }

    /// Gymnasium's Taxi, in which a putdown at a wrong landmark unloads the passenger for −1.
    pub fn gymnasium() -> Self {
        Self { unloads_at_any_landmark: true, ..Self::classic() }
    }

    /// The streets.
    pub fn map(&self) -> &Maze {
        &self.map
    }

    /// The cells at which rides start and end, as states of the map.
    pub fn landmarks(&self) -> &[StateId] {
        &self.landmarks
    }

    /// Every state in the order of its id, which is Gymnasium's.
    pub fn states(&self) -> impl Iterator<Item = TaxiState> + use<> {
        let landmarks = self.landmarks.len();
        (0..self.state_count()).map(move |id| TaxiState {
            taxi: StateId((id / landmarks / (landmarks + 1)) as u32),
            passenger: Some(id / landmarks % (landmarks + 1)).filter(|&place| place < landmarks),
            destination: id % landmarks,
        })
    }

    /// The number of [`Self::states`].
    pub fn state_count(&self) -> usize {
        self.map.cells().len() * (self.landmarks.len() + 1) * self.landmarks.len()
    }

    /// The place of `state` among [`Self::states`].
    pub fn id(&self, state: TaxiState) -> StateId {
        let landmarks = self.landmarks.len();
        let places = state.taxi.index() * (landmarks + 1) + state.passenger.unwrap_or(landmarks);
        StateId((places * landmarks + state.destination) as u32)
    }

    /// The states in which the passenger waits away from the destination. They weigh the same.
    pub fn starts(&self) -> impl Iterator<Item = TaxiState> + use<> {
        self.states().filter(|state| state.passenger.is_some_and(|at| at != state.destination))
    }

    /// What may follow `action` in `state`.
    pub fn outcomes(&self, state: TaxiState, action: TaxiAction) -> Vec<TaxiOutcome> {
        let here = self.landmarks.iter().position(|&landmark| landmark == state.taxi);
        let drive = |direction| {
            let taxi = self.map.neighbour(state.taxi, direction).unwrap_or(state.taxi);
            (TaxiState { taxi, ..state }, STEP_REWARD, false)
        };
        let (is_aboard, unloaded) =
            (state.passenger.is_none(), TaxiState { passenger: here, ..state });
        let (next, reward, done) = match action {
            TaxiAction::South => drive(Direction::South),
            TaxiAction::North => drive(Direction::North),
            TaxiAction::East => drive(Direction::East),
            TaxiAction::West => drive(Direction::West),
            TaxiAction::Pickup if !is_aboard && state.passenger == here => {
                (TaxiState { passenger: None, ..state }, STEP_REWARD, false)
            }
            TaxiAction::Putdown if is_aboard && here == Some(state.destination) => {
                (unloaded, DELIVERY_REWARD, true)
            }
            TaxiAction::Putdown if is_aboard && here.is_some() && self.unloads_at_any_landmark => {
                (unloaded, STEP_REWARD, false)
            }
            TaxiAction::Pickup | TaxiAction::Putdown => (state, MISTAKE_REWARD, false),
        };
        vec![TaxiOutcome { next, probability: 1.0, reward, done }]
    }

    /// The MDP of all [`Self::states`] and one more, the last, which is terminal and follows a delivery.
    ///
    /// # Errors
    /// If the model is too large.
    pub fn mdp(&self) -> Result<FiniteMdp, ModelError> {
        let delivered = StateId(self.state_count() as u32);
        let mut builder = MdpBuilder::new(self.state_count() + 1);
        for state in self.states() {
            for action in TaxiAction::ALL {
                let outcomes = self.outcomes(state, action).into_iter().map(|outcome| {
                    let next = if outcome.done { delivered } else { self.id(outcome.next) };
                    Outcome::new(next, outcome.probability, outcome.reward)
                });
                builder.action(self.id(state), action.id(), outcomes)?;
            }
        }
        builder.build()?.with_starts(self.starts().map(|start| (self.id(start), 1.0)))
    }
}
