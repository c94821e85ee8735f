//! The actor-critics and their features.
#![expect(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]

mod allocation;
mod diagnosis;
mod features;
mod gaussian;
mod lockstep;
mod softmax;
