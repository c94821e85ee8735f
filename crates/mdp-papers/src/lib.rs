#![doc = include_str!("../README.md")]

mod claims;
mod foster_dayan;
mod macglashan_desjardins;
mod osentoski_mahadevan;
mod paper;
mod rohanimanesh_et_al;
mod wolfe;
mod yao_et_al;

pub use paper::{Paper, ReproduceError, UnknownPaper};

/// Every paper that can be reproduced.
pub const PAPERS: &[Paper] = &[
    foster_dayan::PAPER,
    macglashan_desjardins::PAPER,
    osentoski_mahadevan::PAPER,
    rohanimanesh_et_al::PAPER,
    wolfe::PAPER,
    yao_et_al::PAPER,
];
