//! Has `cargo test` run the Rust code of the tutorial and of the page on learners.

#[cfg(doctest)]
#[doc = include_str!("../../docs/tutorial.md")]
struct Tutorial;

#[cfg(doctest)]
#[doc = include_str!("../../docs/learners.md")]
struct Learners;
