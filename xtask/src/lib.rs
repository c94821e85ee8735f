//! Has `cargo test` run the Rust code of the manual.

#[cfg(doctest)]
#[doc = include_str!("../../docs/tutorial.md")]
struct Tutorial;

#[cfg(doctest)]
#[doc = include_str!("../../docs/learners.md")]
struct Learners;

#[cfg(doctest)]
#[doc = include_str!("../../docs/architecture.md")]
struct Architecture;
