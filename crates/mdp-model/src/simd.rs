//! Run-time choice of vector instructions.
//!
//! Kernels have a fixed order of arithmetic, and are compiled once for each instruction set. The
//! choice therefore changes their speed and never their result.

use std::sync::OnceLock;

/// Vector types for any instruction set, for kernels that the compiler would not vectorise well.
pub use fearless_simd as portable;
use fearless_simd::{Level, dispatch};

/// The widest vector instructions that the processor has. With `MDP_LAB_SIMD=off` in the environment,
/// it is the build target's baseline.
#[inline]
pub fn level() -> Level {
    static LEVEL: OnceLock<Level> = OnceLock::new();
    *LEVEL.get_or_init(|| match std::env::var_os("MDP_LAB_SIMD") {
        Some(setting) if setting.eq_ignore_ascii_case("off") => Level::baseline(),
        _ => Level::new(),
    })
}

/// Runs `kernel`, which is made of plain loops, compiled for the [`level`].
///
/// Only inlined code gains: mark the closure, and all that it calls, `#[inline(always)]`.
#[inline]
pub fn vectorized<R>(kernel: impl FnOnce() -> R) -> R {
    dispatch!(level(), _simd => kernel())
}
