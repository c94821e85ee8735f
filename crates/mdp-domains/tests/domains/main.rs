//! The test problems, and the dialects of mazes.
#![expect(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]

mod dialects;
mod garnet;
mod mountain_car;
mod pendulum;
mod taxi;
mod thin_walls;
