#![doc = include_str!("../README.md")]

pub mod arrays;
mod assemble;
mod blocks;
mod cursor;
pub mod drn;
mod error;
mod format;
pub mod gymnasium;
mod lines;
pub mod log;
mod lookup;
mod model;
mod names;
mod note;
mod number;
pub mod option_table;
mod pieces;
pub mod policy;
pub mod prism;
mod record;
mod rows;
mod sheet;
mod spelling;
pub mod stored;
pub mod transition_list;
mod unavailable;
pub mod value_table;
pub mod variables;

pub use error::{ErrorKind, ReadError};
pub use format::Format;
pub use lines::read_text;
pub use model::{Label, Model};
pub use names::Names;
pub use note::Note;
pub use pieces::write_in_pieces;
pub use spelling::numeric_id;

/// The largest input that a reader takes.
pub mod limits {
    /// Bytes in a file.
    pub const FILE_BYTES: u64 = 64 << 30;
    /// Bytes in a line, or in a row of a transition list. JSON may be one line of any length.
    pub const LINE_BYTES: usize = 16 << 20;
    /// States in a model, and also its different actions.
    pub const STATES: usize = 50_000_000;
    /// Transitions in a model.
    pub const TRANSITIONS: usize = 500_000_000;
    /// States of a `.tra` file beyond two for each of its rows. No row can mention them all, so a
    /// larger count comes from a stray number.
    pub const UNMENTIONED_STATES: usize = 1_000_000;
}
