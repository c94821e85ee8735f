//! The values that arguments can take.

use mdp_core::solve::Objective;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum ObjectiveName {
    Max,
    Min,
}

impl From<ObjectiveName> for Objective {
    fn from(name: ObjectiveName) -> Self {
        match name {
            ObjectiveName::Max => Self::Max,
            ObjectiveName::Min => Self::Min,
        }
    }
}

/// Parses an argument that lies in [0, 1].
pub(crate) fn unit_interval(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|number| (0.0..=1.0).contains(number))
        .ok_or("give a number from 0 to 1, such as 0.9")
}

/// Parses an argument that counts something.
pub(crate) fn count(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|&count| count > 0).ok_or("give a whole number from 1, such as 10")
}

/// Parses a number of steps.
pub(crate) fn steps(text: &str) -> Result<u32, &'static str> {
    text.parse()
        .ok()
        .filter(|&steps| steps > 0)
        .ok_or("give a whole number from 1 to 4294967295, such as 100")
}

pub(crate) fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("give a number, such as -100")
}

pub(crate) fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&number: &f64| number > 0.0 && number.is_finite())
        .ok_or("give a positive number, such as 1e-6")
}

pub(crate) fn not_negative(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&number: &f64| number >= 0.0 && number.is_finite())
        .ok_or("give 0 or a positive number, such as 0.01")
}
