#![doc = include_str!("../README.md")]

mod claim;
mod claims;
mod figure;
mod files;
mod findings;
mod html;
mod index;
mod number;
mod page;
mod report;
#[cfg(feature = "snapshots")]
mod snapshots;
mod statistics;
mod summary;
mod table;
mod text;

pub use claim::{Claim, Kind, Rule, Setting, Verdict};
pub use claims::Claims;
pub use figure::{
    Axis, Categories, Chart, ColourScale, Diagram, Emphasis, Figure, FigureError, Forest, Grid,
    Map, Marker, Network, Series, Ticks,
};
pub use files::{StagedFiles, WriteError};
pub use findings::{Chapter, Findings, NanError, Setup, Untested};
pub use number::significant;
pub use page::Page;
pub use report::{Report, Scale};
#[cfg(feature = "snapshots")]
pub use snapshots::{SnapshotError, Snapshots};
pub use statistics::{Estimate, StatisticsError, correlation, mean};
pub use summary::Headline;
pub use table::{Field, Table};
pub use text::is_terminal_command;
