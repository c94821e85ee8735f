#![doc = include_str!("../README.md")]

use std::ops::Deref;

pub use mdp_experiments::paper::{ReproduceError, Reproduction};

/// Every paper that can be reproduced.
pub const PAPERS: &[Paper] = &[
    Paper(paper_foster_dayan::PAPER),
    Paper(paper_macglashan_desjardins::PAPER),
    Paper(paper_osentoski_mahadevan::PAPER),
    Paper(paper_rohanimanesh_et_al::PAPER),
    Paper(paper_wolfe::PAPER),
    Paper(paper_yao_et_al::PAPER),
];

/// One of [`PAPERS`]. It has all the fields and methods of its [`Reproduction`].
#[derive(Clone, Copy, Debug)]
pub struct Paper(Reproduction);

/// No paper has this name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no paper {0:?}; choose from {names}", names = PAPERS.iter().map(|paper| paper.name).collect::<Vec<_>>().join(", "))]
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
        &self.0
    }
}
