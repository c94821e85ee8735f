#![doc = include_str!("../README.md")]

mod claims;
mod foster_dayan;
mod paper;
mod yao_et_al;

pub use paper::{Paper, ReproduceError, UnknownPaper};

/// Every paper that can be reproduced.
pub const PAPERS: &[Paper] = &[foster_dayan::PAPER, yao_et_al::PAPER];
