//! The rules that the project sets itself.

mod architecture;
mod readme;
