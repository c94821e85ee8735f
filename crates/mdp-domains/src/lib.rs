#![doc = include_str!("../README.md")]

mod boyan;
pub mod chimp;
mod garnet;
mod hanoi;
pub mod maze;
mod mountain_car;
mod pendulum;
pub mod taxi;

pub use boyan::{BoyanChain, BoyanError};
pub use garnet::{GarnetError, garnet};
pub use hanoi::hanoi;
pub use mountain_car::MountainCar;
pub use pendulum::{Pendulum, PendulumError, PendulumSettings};
