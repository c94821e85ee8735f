//! Taxi as one world with many goals.

use mdp_core::{FiniteMdp, MdpBuilder, ModelError, Outcome, StateId};

use super::{Taxi, TaxiState};

impl Taxi {
    /// The rides with no destination and no end, so that any state can be made a goal.
    ///
    /// A state is a cell and a place of the passenger, who can be put down at every landmark. Every
    /// action pays −1. Moves slip as in this taxi, but there is no fuel.
    ///
    /// # Errors
    /// If the model is too large.
    pub fn errands(&self) -> Result<FiniteMdp, ModelError> {
        let taxi =
            Self { unloads_at_any_landmark: true, fickleness: 0.0, fuel: None, ..self.clone() };
        let id = |state: TaxiState| self.errand_state(state.taxi, state.passenger);
        let mut builder = MdpBuilder::new(taxi.state_count() / taxi.landmarks.len());
        for state in taxi.states().filter(|state| state.destination == 0) {
            for action in taxi.actions() {
                let outcomes = taxi.outcomes(state, action).into_iter();
                let outcomes = outcomes.map(|it| Outcome::new(id(it.next), it.probability, -1.0));
                builder.action(id(state), action.id(), outcomes)?;
            }
        }
        builder.build()
    }

    /// The state of [`Self::errands`] with the taxi in a `cell` of the map, and the `passenger` at that
    /// landmark or else aboard.
    pub fn errand_state(&self, cell: StateId, passenger: Option<usize>) -> StateId {
        let aboard = self.landmarks.len();
        StateId((cell.index() * (aboard + 1) + passenger.unwrap_or(aboard).min(aboard)) as u32)
    }
}
