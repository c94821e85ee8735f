//! DRN, the text in which Storm and PRISM export a whole model, for MDPs and for chains.
//!
//! ```
//! use mdp_formats::drn::{self, Rewards};
//!
//! let text = "@type: MDP\n@reward_models\ntime fuel\n@nr_states\n2\n@model\n\
//!     state 0 [1, 0] init\naction go [0, 7]\n1 : 1\nstate 1 [0, 0] done\n";
//! let (model, _notes) = drn::read(text.as_bytes(), Rewards::Named("fuel"))?;
//! assert_eq!(model.table().choice(0).expected_reward(), 7.0);
//! assert_eq!(model.labels()[1].name, "done");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod body;
mod header;
mod structures;
mod write;

use std::io::Read;

use body::Body;
use header::Header;
pub use structures::Rewards;
pub use write::write;

use crate::lines::Lines;
use crate::{Model, Note, ReadError};

/// Reads a model with the chosen `rewards`. It is solved by the rules of a `.tra` file.
///
/// States are named by their numbers, and those labelled `init` are the starts. A step pays the
/// reward of its state plus that of its action.
///
/// # Errors
/// If the text is not the DRN of an MDP or of a chain in discrete time, or the choice of rewards
/// does not suit it.
pub fn read(source: impl Read, rewards: Rewards<'_>) -> Result<(Model, Vec<Note>), ReadError> {
    let mut lines = Lines::new(source)?;
    let header = Header::read(&mut lines).map_err(|error| error.at(lines.number()))?;
    let mut body = Body::new(&header, rewards);
    while lines.advance()? {
        body.add(lines.text(), lines.number()).map_err(|error| error.at(lines.number()))?;
    }
    body.finish()
}

/// The `line` before any comment. Two slashes inside the quotes of a label are text.
fn without_comment(line: &str) -> &str {
    let is_outside_quotes = |at: &usize| line[..*at].matches('"').count().is_multiple_of(2);
    let slashes = line.match_indices("//").map(|(at, _)| at);
    // Each try counts quotes from the start of the line, so without a limit the time would be quadratic.
    const MOST_TRIES: usize = 64;
    slashes.take(MOST_TRIES).find(is_outside_quotes).map_or(line, |at| &line[..at])
}
