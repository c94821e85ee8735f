//! Run-time choice of vector instructions.
//!
//! Kernels are plain loops with a fixed order of arithmetic, compiled once for each instruction set.
//! The choice therefore changes their speed and never their result.

use std::sync::OnceLock;

use fearless_simd::{Level, dispatch};

/// Runs `kernel` compiled for the widest vector instructions that the processor has.
///
/// Only inlined code gains: mark the closure, and all that it calls, `#[inline(always)]`.
/// With `MDP_LAB_SIMD=off` in the environment, it uses only the build target's baseline.
#[inline]
pub fn vectorized<R>(kernel: impl FnOnce() -> R) -> R {
    static LEVEL: OnceLock<Level> = OnceLock::new();
    let level = *LEVEL.get_or_init(|| match std::env::var_os("MDP_LAB_SIMD") {
        Some(setting) if setting.eq_ignore_ascii_case("off") => Level::baseline(),
        _ => Level::new(),
    });
    dispatch!(level, _simd => kernel())
}
