//! What follows each action.

use mdp_core::StateId;

use super::{Taxi, TaxiAction, TaxiOutcome, TaxiState};
use crate::maze::Direction::{self, East, North, South, West};

const STEP_REWARD: f64 = -1.0;
const MISTAKE_REWARD: f64 = -10.0;
const STRANDED_REWARD: f64 = -20.0;

/// The two directions in which a move towards `aim` may slip.
pub(super) fn sideways(aim: Direction) -> [Direction; 2] {
    if matches!(aim, North | South) { [East, West] } else { [North, South] }
}

impl Taxi {
    /// What may follow `action` in `state`.
    pub fn outcomes(&self, state: TaxiState, action: TaxiAction) -> Vec<TaxiOutcome> {
        let here = self.landmarks.iter().position(|&landmark| landmark == state.taxi);
        let is_aboard = state.passenger.is_none();
        let unloaded = TaxiState { passenger: here, undecided: false, ..state };
        let (next, reward, done) = match action {
            TaxiAction::South => return self.drive(state, South),
            TaxiAction::North => return self.drive(state, North),
            TaxiAction::East => return self.drive(state, East),
            TaxiAction::West => return self.drive(state, West),
            TaxiAction::Pickup if !is_aboard && state.passenger == here => {
                let undecided = self.fickleness > 0.0;
                (TaxiState { passenger: None, undecided, ..state }, STEP_REWARD, false)
            }
            TaxiAction::Putdown if is_aboard && here == Some(state.destination) => {
                (unloaded, self.delivery_reward, true)
            }
            TaxiAction::Putdown if is_aboard && here.is_some() && self.unloads_at_any_landmark => {
                (unloaded, STEP_REWARD, false)
            }
            TaxiAction::Refill if self.station() == Some(state.taxi) => {
                let fuel = self.fuel.as_ref().map_or(0, |fuel| fuel.tank);
                (TaxiState { fuel, ..state }, STEP_REWARD, false)
            }
            TaxiAction::Pickup | TaxiAction::Putdown | TaxiAction::Refill => {
                (state, MISTAKE_REWARD, false)
            }
        };
        vec![TaxiOutcome { next, probability: 1.0, reward, done }]
    }

    pub(super) fn station(&self) -> Option<StateId> {
        self.map.state(self.fuel.as_ref()?.station).ok()
    }

    fn drive(&self, state: TaxiState, aim: Direction) -> Vec<TaxiOutcome> {
        let Some(fuel) = state.fuel.checked_sub(self.fuel.is_some().into()) else {
            let reward = STRANDED_REWARD;
            return vec![TaxiOutcome { next: state, probability: 1.0, reward, done: true }];
        };
        let mut outcomes = Vec::new();
        let mut add = |next, probability| {
            if probability > 0.0 {
                outcomes.push(TaxiOutcome { next, probability, reward: STEP_REWARD, done: false });
            }
        };
        let slips = sideways(aim).map(|side| (side, self.slip / 2.0));
        for (direction, chance) in [(aim, 1.0 - self.slip)].into_iter().chain(slips) {
            let taxi = self.map.neighbour(state.taxi, direction).unwrap_or(state.taxi);
            let next = TaxiState { taxi, fuel, ..state };
            if !(state.undecided && state.passenger.is_none() && taxi != state.taxi) {
                add(next, chance);
                continue;
            }
            let each_other = self.fickleness / (self.landmarks.len() - 1) as f64;
            for destination in 0..self.landmarks.len() {
                let share = if destination == state.destination {
                    1.0 - self.fickleness
                } else {
                    each_other
                };
                add(TaxiState { destination, undecided: false, ..next }, chance * share);
            }
        }
        outcomes
    }
}
