//! Statistics, and what is written.

mod output;
mod statistics;
