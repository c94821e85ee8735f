//! Has `cargo test` run the Rust code of the tutorial.

#[cfg(doctest)]
#[doc = include_str!("../../docs/tutorial.md")]
struct Tutorial;
