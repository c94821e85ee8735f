//! The choice among a file's reward structures.

use crate::error::Quoted;
use crate::note::listed;
use crate::{ErrorKind, ReadError};

/// Which reward structure to read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rewards<'a> {
    /// The only one. Without any all rewards are 0, and a file with several is refused.
    #[default]
    Sole,
    /// The one of this name, or else of this number, from 1.
    Named(&'a str),
    /// None, so that all rewards are 0.
    Ignored,
}

/// The names in the `line` after `@reward_models`, if the brackets hold so many numbers.
///
/// Storm ends each name with a space, and one name may be empty. Editors strip such spaces.
pub(super) fn names(line: &str, count: usize) -> Result<Vec<&str>, ReadError> {
    let exact = Vec::from_iter(line.split_terminator(' '));
    let mut named = Vec::from_iter(line.split_ascii_whitespace());
    if count == named.len() + 1 {
        if exact.len() == count {
            return Ok(exact);
        }
        named.push("");
    }
    if count != named.len() {
        return Err(ReadError::malformed(format!(
            "the brackets hold {count} rewards, but @reward_models names {}",
            named.len()
        )));
    }
    Ok(named)
}

impl Rewards<'_> {
    /// The place of the chosen structure among the `names`.
    pub(super) fn place(self, names: &[&str]) -> Result<Option<usize>, ReadError> {
        let numbers = Vec::from_iter((1..=names.len()).map(|number| number.to_string()));
        let shown = names.iter().zip(&numbers);
        let shown =
            listed(shown.map(|(&name, number)| if name.is_empty() { number } else { name }));
        let refuse = |message: String| Err(ReadError::new(ErrorKind::RewardStructure, message));
        match (self, shown) {
            (Self::Ignored, _) | (Self::Sole, None) => Ok(None),
            (Self::Sole, Some(_)) if names.len() == 1 => Ok(Some(0)),
            (Self::Sole, Some(shown)) => {
                refuse(format!("there are several reward structures: {shown}"))
            }
            (Self::Named(wanted), shown) => {
                let by_name = names.iter().position(|&name| name == wanted);
                match by_name.or(numbers.iter().position(|number| number == wanted)) {
                    Some(place) => Ok(Some(place)),
                    None => refuse(format!(
                        "there is no reward structure {}; the file has {}",
                        Quoted(wanted),
                        shown.as_deref().unwrap_or("none")
                    )),
                }
            }
        }
    }
}
