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

mod errands;
mod hierarchy;
mod rules;
mod shift;
mod variants;

use mdp_core::{ActionId, FiniteMdp, MdpBuilder, ModelError, Outcome, StateId, StateSpace};

pub use shift::{Passenger, Shift, ShiftAction};
pub use variants::{Fuel, TaxiError};

use crate::maze::Maze;

/// What the driver can do, in Gymnasium's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "four moves, two things to do with the passenger, and fuel")]
pub enum TaxiAction {
    South,
    North,
    East,
    West,
    Pickup,
    Putdown,
    Refill,
}

impl TaxiAction {
    /// The actions of a taxi that needs no fuel, in the order of their ids.
    pub const ALL: [Self; 6] =
        [Self::South, Self::North, Self::East, Self::West, Self::Pickup, Self::Putdown];

    /// The id of this action in [`Taxi::mdp`].
    pub fn id(self) -> ActionId {
        ActionId(self as u32)
    }

    /// The name in lower case.
    pub fn name(self) -> &'static str {
        ["south", "north", "east", "west", "pickup", "putdown", "refill"][self as usize]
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
    /// Whether a fickle passenger has just boarded, and may yet change the destination.
    pub undecided: bool,
    /// The fuel in the tank, or 0 for a taxi that needs none.
    pub fuel: usize,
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
    /// Whether the run is over: the passenger was delivered, or the fuel ran out.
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
    starts_at_destination: bool,
    delivery_reward: f64,
    slip: f64,
    fickleness: f64,
    fuel: Option<Fuel>,
}

impl Taxi {
    /// The streets.
    pub fn map(&self) -> &Maze {
        &self.map
    }

    /// The cells at which rides start and end, as states of the map.
    pub fn landmarks(&self) -> &[StateId] {
        &self.landmarks
    }

    /// The actions, in the order of their ids: [`TaxiAction::ALL`], then any refill.
    pub fn actions(&self) -> impl Iterator<Item = TaxiAction> + use<> {
        TaxiAction::ALL.into_iter().chain(self.fuel.as_ref().map(|_| TaxiAction::Refill))
    }

    /// The variables of [`Self::states`]: `taxi`, `passenger` (the last value is aboard),
    /// `destination`, and where the variant has them, `undecided` and `fuel`.
    pub fn space(&self) -> StateSpace {
        let names = ["taxi", "passenger", "destination", "undecided", "fuel"];
        let variables = names.into_iter().zip(self.sizes());
        StateSpace::new(variables.filter(|&(_, size)| size > 1))
            .expect("the size is checked whenever it grows")
    }

    /// Every state in the order of its id, which is Gymnasium's.
    pub fn states(&self) -> impl Iterator<Item = TaxiState> + use<> {
        let sizes = self.sizes();
        (0..self.state_count()).map(move |id| decode(sizes, id))
    }

    /// The number of [`Self::states`].
    pub fn state_count(&self) -> usize {
        self.sizes().into_iter().fold(1, usize::saturating_mul)
    }

    /// The place of `state` among [`Self::states`].
    pub fn id(&self, state: TaxiState) -> StateId {
        let TaxiState { taxi, passenger, destination, undecided, fuel } = state;
        let passenger = passenger.unwrap_or(self.landmarks.len());
        let values = [taxi.index(), passenger, destination, undecided.into(), fuel];
        let digits = self.sizes().into_iter().zip(values);
        StateId(digits.fold(0, |id, (size, value)| id * size + value) as u32)
    }

    /// The state with this [`Self::id`], if it is one of [`Self::states`].
    pub fn state(&self, id: StateId) -> Option<TaxiState> {
        (id.index() < self.state_count()).then(|| decode(self.sizes(), id.index()))
    }

    /// The states in which the passenger waits, away from the destination in all but Dietterich's
    /// variants. They weigh the same.
    pub fn starts(&self) -> impl Iterator<Item = TaxiState> + use<> {
        let anywhere = self.starts_at_destination;
        let fuel = self.fuel.as_ref().map_or(0..=0, |fuel| fuel.start.clone());
        self.states().filter(move |state| {
            state.passenger.is_some_and(|at| anywhere || at != state.destination)
                && !state.undecided
                && fuel.contains(&state.fuel)
        })
    }

    /// The MDP of all [`Self::states`] and one more, the last, which is terminal and ends every run.
    ///
    /// # Errors
    /// If the model is too large.
    pub fn mdp(&self) -> Result<FiniteMdp, ModelError> {
        let end = StateId(self.state_count() as u32);
        let mut builder = MdpBuilder::new(self.state_count() + 1);
        for state in self.states() {
            for action in self.actions() {
                let outcomes = self.outcomes(state, action).into_iter().map(|outcome| {
                    let next = if outcome.done { end } else { self.id(outcome.next) };
                    Outcome::new(next, outcome.probability, outcome.reward)
                });
                builder.action(self.id(state), action.id(), outcomes)?;
            }
        }
        builder.build()?.with_starts(self.starts().map(|start| (self.id(start), 1.0)))
    }

    /// The number of values of each field of a [`TaxiState`].
    fn sizes(&self) -> [usize; 5] {
        let landmarks = self.landmarks.len();
        let levels = self.fuel.as_ref().map_or(1, |fuel| fuel.tank.saturating_add(1));
        let moods = if self.fickleness > 0.0 { 2 } else { 1 };
        [self.map.cells().len(), landmarks + 1, landmarks, moods, levels]
    }
}

fn decode(sizes: [usize; 5], mut id: usize) -> TaxiState {
    let mut values = sizes;
    for value in values.iter_mut().rev() {
        (id, *value) = (id / *value, id % *value);
    }
    let [taxi, passenger, destination, undecided, fuel] = values;
    TaxiState {
        taxi: StateId(taxi as u32),
        passenger: Some(passenger).filter(|&place| place < sizes[2]),
        destination,
        undecided: undecided == 1,
        fuel,
    }
}
