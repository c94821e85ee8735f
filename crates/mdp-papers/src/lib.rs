#![doc = include_str!("../README.md")]

use std::ops::Deref;

pub use mdp_experiments::paper::{ReproduceError, Reproduction};

/// The name of every paper, which is also the name of its feature.
pub const NAMES: [&str; 6] = [
    "foster-dayan",
    "macglashan-desjardins",
    "osentoski-mahadevan",
    "rohanimanesh-et-al",
    "wolfe",
    "yao-et-al",
];

/// Every paper that can be reproduced: all of them, unless default features are off.
pub const PAPERS: &[Paper] = &[
    #[cfg(feature = "foster-dayan")]
    Paper(&paper_foster_dayan::PAPER),
    #[cfg(feature = "macglashan-desjardins")]
    Paper(&paper_macglashan_desjardins::PAPER),
    #[cfg(feature = "osentoski-mahadevan")]
    Paper(&paper_osentoski_mahadevan::PAPER),
    #[cfg(feature = "rohanimanesh-et-al")]
    Paper(&paper_rohanimanesh_et_al::PAPER),
    #[cfg(feature = "wolfe")]
    Paper(&paper_wolfe::PAPER),
    #[cfg(feature = "yao-et-al")]
    Paper(&paper_yao_et_al::PAPER),
];

/// One of [`PAPERS`]. It has all the fields and methods of its [`Reproduction`].
#[derive(Clone, Copy, Debug)]
pub struct Paper(&'static Reproduction);

/// No paper has this name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no paper {0:?}; choose from {names}", names = Vec::from_iter(PAPERS.iter().map(|paper| paper.name)).join(", "))]
pub struct UnknownPaper(pub String);

impl Paper {
    /// The paper called `name`, in any letter case.
    ///
    /// # Errors
    /// If there is none.
    pub fn named(name: &str) -> Result<Self, UnknownPaper> {
        let found = PAPERS.iter().find(|paper| paper.name.eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| UnknownPaper(name.to_owned()))
    }
}

impl Deref for Paper {
    type Target = Reproduction;

    fn deref(&self) -> &Reproduction {
        self.0
    }
}
