//! The maps and settings of Taxi.

use std::ops::RangeInclusive;

use super::Taxi;
use crate::maze::{Cell, Maze, MazeError};

const CLASSIC_SIDE: usize = 5;
/// The cells of the classic map that have a wall to the east.
const CLASSIC_WALLS: [Cell; 6] = [(0, 1), (1, 1), (3, 0), (4, 0), (3, 2), (4, 2)];
/// Red, green, yellow and blue.
const CLASSIC_LANDMARKS: [Cell; 4] = [(0, 0), (0, 4), (4, 0), (4, 3)];

const MAX_STATES: usize = 50_000_000;
const MAX_SCALE: usize = 300;

/// Why settings do not make a Taxi.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum TaxiError {
    #[error("a taxi needs at least two landmarks, each in a cell of its own")]
    Landmarks,
    #[error("the {name} must be a probability, not {value}")]
    Probability { name: &'static str, value: f64 },
    #[error("the tank must hold something, and the starting fuel must be a range that fits in it")]
    Fuel,
    #[error("the scale must be from 1 to {MAX_SCALE}, not {0}")]
    Scale(usize),
    #[error("a taxi has at most {MAX_STATES} states")]
    TooLarge,
    #[error(transparent)]
    Map(#[from] MazeError),
}

/// A tank that every move drains by one unit. A move on an empty tank pays −20 and ends the run. A
/// refill pays −1 at the station, and −10 with nothing changed elsewhere.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fuel {
    /// Where the tank can be filled.
    pub station: Cell,
    /// What a full tank holds.
    pub tank: usize,
    /// The amounts with which a run starts, all equally likely.
    pub start: RangeInclusive<usize>,
}

impl Fuel {
    /// For the classic map: a station at (3, 2), a tank of 14, and 5 to 12 units at the start.
    pub const CLASSIC: Self = Self { station: (3, 2), tank: 14, start: 5..=12 };
}

impl Taxi {
    /// The 5 × 5 map with four landmarks: 500 states.
    pub fn classic() -> Self {
        Self::scaled(1).expect("a test builds the classic map")
    }

    /// Gymnasium's Taxi, in which a putdown at a wrong landmark unloads the passenger for −1.
    pub fn gymnasium() -> Self {
        Self { unloads_at_any_landmark: true, ..Self::classic() }
    }

    /// The classic Taxi with a slip of 0.2.
    pub fn noisy() -> Self {
        Self { slip: 0.2, ..Self::classic() }
    }

    /// Dietterich's own rules: a delivery nets 19, and a passenger may wait at the destination.
    pub fn dietterich() -> Self {
        Self { delivery_reward: 19.0, starts_at_destination: true, ..Self::classic() }
    }

    /// Dietterich's fickle Taxi: his rules, a slip of 0.2 and a fickleness of 0.3.
    pub fn fickle() -> Self {
        Self { slip: 0.2, fickleness: 0.3, ..Self::dietterich() }
    }

    /// The classic rules on any `map`, with the four straight moves.
    ///
    /// # Errors
    /// Unless there are two or more `landmarks` on distinct floor cells, or with too many states.
    pub fn on_map(map: Maze, landmarks: impl IntoIterator<Item = Cell>) -> Result<Self, TaxiError> {
        let landmarks = landmarks.into_iter().map(|cell| map.state(cell));
        let taxi = Self {
            landmarks: landmarks.collect::<Result<_, _>>()?,
            map,
            unloads_at_any_landmark: false,
            starts_at_destination: false,
            delivery_reward: 20.0,
            slip: 0.0,
            fickleness: 0.0,
            fuel: None,
        };
        let distinct: std::collections::BTreeSet<_> = taxi.landmarks.iter().collect();
        if distinct.len() < taxi.landmarks.len().max(2) {
            return Err(TaxiError::Landmarks);
        }
        taxi.within_limit()
    }

    /// The classic map with each cell split into `scale` × `scale`. A landmark takes the corner of
    /// its old cell that is furthest from the middle.
    ///
    /// # Errors
    /// If the scale is 0 or huge.
    pub fn scaled(scale: usize) -> Result<Self, TaxiError> {
        if !(1..=MAX_SCALE).contains(&scale) {
            return Err(TaxiError::Scale(scale));
        }
        let side = CLASSIC_SIDE * scale;
        let line = |between: &str| format!("+{between}").repeat(side) + "+\n";
        let cells = |row: usize| {
            let cell = |column: usize| {
                let is_wall = column % scale == scale - 1
                    && CLASSIC_WALLS.contains(&(row / scale, column / scale));
                if is_wall || column == side - 1 { " |" } else { "  " }
            };
            format!("|{}\n", (0..side).map(cell).collect::<String>())
        };
        let rows = (0..side).map(cells).collect::<Vec<_>>().join(&line(" "));
        let outward = |at: usize| at * scale + if at > CLASSIC_SIDE / 2 { scale - 1 } else { 0 };
        let landmarks = CLASSIC_LANDMARKS.map(|(row, column)| (outward(row), outward(column)));
        Self::on_map([line("-"), rows, line("-")].concat().parse()?, landmarks)
    }

    /// Makes a move go sideways with probability `slip`: half of it to the left, half to the right.
    ///
    /// # Errors
    /// If that is not a probability.
    pub fn with_slip(self, slip: f64) -> Result<Self, TaxiError> {
        Ok(Self { slip: probability("slip", slip)?, ..self })
    }

    /// Makes the passenger pick another destination with probability `fickleness`, when the taxi
    /// first leaves the cell of the pickup.
    ///
    /// # Errors
    /// If that is not a probability, or with too many states.
    pub fn with_fickleness(self, fickleness: f64) -> Result<Self, TaxiError> {
        Self { fickleness: probability("fickleness", fickleness)?, ..self }.within_limit()
    }

    /// Makes the taxi need fuel.
    ///
    /// # Errors
    /// If the station is not on the map, the amounts do not fit the tank, or with too many states.
    pub fn with_fuel(self, fuel: Fuel) -> Result<Self, TaxiError> {
        self.map.state(fuel.station)?;
        if fuel.tank == 0 || fuel.start.is_empty() || *fuel.start.end() > fuel.tank {
            return Err(TaxiError::Fuel);
        }
        Self { fuel: Some(fuel), ..self }.within_limit()
    }

    fn within_limit(self) -> Result<Self, TaxiError> {
        if self.state_count() <= MAX_STATES { Ok(self) } else { Err(TaxiError::TooLarge) }
    }
}

fn probability(name: &'static str, value: f64) -> Result<f64, TaxiError> {
    if (0.0..=1.0).contains(&value) {
        Ok(value)
    } else {
        Err(TaxiError::Probability { name, value })
    }
}
