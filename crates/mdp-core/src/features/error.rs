//! What can be wrong with computed features.

use super::MAX_FEATURES;
use crate::learn::LearnError;

/// Why settings do not make features.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum FeatureError {
    #[error("a state must have at least one coordinate")]
    NoCoordinates,
    #[error("axis {0} needs finite, ascending ends and a cell; a periodic axis needs two cells")]
    Axis(usize),
    #[error("there would be over {MAX_FEATURES} features")]
    TooMany,
    #[error("the features do not cover state {0} of the sample")]
    Uncovered(usize),
    #[error("the features are 0 or not finite over the sample, so no factor gives them that scale")]
    NoScale,
    #[error(transparent)]
    Setting(#[from] LearnError),
}
