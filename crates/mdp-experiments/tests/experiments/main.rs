//! Runs, tuning and comparisons.
#![expect(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]

mod compare;
mod contest;
mod runs;
