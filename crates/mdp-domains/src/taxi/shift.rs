//! Taxi as a planning problem, with any number of passengers.

use mdp_core::{Rng, StateId};
use rand::RngExt;

use super::Taxi;
use super::rules::sideways;
use crate::maze::Direction;

/// One passenger of a [`Shift`]. Cells are states of [`Taxi::map`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Passenger {
    /// Where they stand, or `None` in the taxi.
    pub cell: Option<StateId>,
    /// Where they want to go.
    pub destination: StateId,
}

/// A taxi with one seat, and the passengers that it has to deliver.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shift {
    /// The taxi's cell.
    pub taxi: StateId,
    /// The fuel in the tank, or 0 for a taxi that needs none.
    pub fuel: usize,
    /// Those who wait, ride or have arrived.
    pub passengers: Vec<Passenger>,
}

/// What the driver can do in a [`Shift`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShiftAction {
    /// Move one cell.
    Drive(Direction),
    /// Take this passenger aboard, who must be waiting here, into an empty seat.
    Pickup(usize),
    /// Let this passenger out, at their destination only.
    Putdown(usize),
    /// Fill the tank, at the station.
    Refill,
}

impl Taxi {
    /// A taxi on a random cell, and passengers who each wait at one random landmark for another.
    pub fn random_shift(&self, passengers: usize, rng: &mut Rng) -> Shift {
        let mut below = |count: usize| rng.random_range(0..count as u32) as usize;
        let taxi = StateId(below(self.map.cells().len()) as u32);
        let fuel = self
            .fuel
            .as_ref()
            .map_or(0, |fuel| fuel.start.start() + below(fuel.start.clone().count()));
        let count = self.landmarks.len();
        let passenger = |_| {
            let from = below(count);
            let to = (from + 1 + below(count - 1)) % count;
            Passenger { cell: Some(self.landmarks[from]), destination: self.landmarks[to] }
        };
        Shift { taxi, fuel, passengers: (0..passengers).map(passenger).collect() }
    }

    /// The shift after `action` if nothing slips, or `None` if it cannot be taken.
    pub fn shift_after(&self, shift: &Shift, action: ShiftAction) -> Option<Shift> {
        let seated = |passenger: usize, cell| {
            let mut next = shift.clone();
            next.passengers[passenger].cell = cell;
            next
        };
        match action {
            ShiftAction::Drive(direction) => {
                let taxi = self.map.neighbour(shift.taxi, direction)?;
                let fuel = shift.fuel.checked_sub(self.fuel.is_some().into())?;
                Some(Shift { taxi, fuel, ..shift.clone() })
            }
            ShiftAction::Pickup(passenger) => {
                let Passenger { cell, destination } = *shift.passengers.get(passenger)?;
                let is_free = shift.passengers.iter().all(|other| other.cell.is_some());
                (is_free && cell == Some(shift.taxi) && destination != shift.taxi)
                    .then(|| seated(passenger, None))
            }
            ShiftAction::Putdown(passenger) => {
                let Passenger { cell, destination } = *shift.passengers.get(passenger)?;
                (cell.is_none() && destination == shift.taxi)
                    .then(|| seated(passenger, Some(destination)))
            }
            ShiftAction::Refill => {
                let fuel = self.fuel.as_ref()?.tank;
                (self.station() == Some(shift.taxi)).then(|| Shift { fuel, ..shift.clone() })
            }
        }
    }

    /// Draws the cell in which a move from `cell` ends, slips included.
    pub fn sample_move(&self, cell: StateId, aim: Direction, rng: &mut Rng) -> StateId {
        let sides = sideways(aim);
        let direction =
            if rng.random_bool(self.slip) { sides[usize::from(rng.random::<bool>())] } else { aim };
        self.map.neighbour(cell, direction).unwrap_or(cell)
    }
}
