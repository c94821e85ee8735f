#![doc = include_str!("../README.md")]

mod claim;
mod claims;
mod figure;
mod files;
mod html;
mod index;
mod number;
mod page;
mod report;
#[cfg(feature = "snapshots")]
mod snapshots;
mod statistics;
mod table;
mod text;

pub use claim::{Claim, Rule, Setting, Verdict};
pub use claims::Claims;
pub use figure::{
    Axis, Chart, ColourScale, Diagram, Emphasis, Figure, FigureError, Grid, Map, Marker, Point,
    Series,
};
pub use files::{StagedFiles, WriteError};
pub use number::significant;
pub use page::Page;
pub use report::{Findings, NanError, Report, Scale, Setup, Untested};
#[cfg(feature = "snapshots")]
pub use snapshots::{SnapshotError, Snapshots};
pub use statistics::{Estimate, StatisticsError, correlation, mean};
pub use table::{Field, Table};
pub use text::is_terminal_command;
