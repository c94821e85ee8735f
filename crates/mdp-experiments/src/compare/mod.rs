//! What speeds up learning?
//!
//! A [`Comparison`] gives one learner on a finite model a table alone, or a table plus each kind of
//! features, and beside those it can try options and a hierarchy. A [`Contest`] does the same for any
//! contenders in any environment. Every run tunes its own settings with the same budget and then
//! learns on a fresh seed, so intervals cover the luck of tuning.
//! A contender has helped only if it beats the baseline and the controls, which know nothing.
//!
//! ```
//! use mdp_core::Seed;
//! use mdp_domains::maze::{Dynamics, Maze};
//! use mdp_experiments::Runner;
//! use mdp_experiments::compare::{Comparison, Representation};
//!
//! let mdp = "S...\n....\n...G".parse::<Maze>()?.mdp(Dynamics::Slip(0.0))?;
//! let comparison = Comparison::new([Representation::Laplacian]).runs(4);
//! let compared = comparison.run(&mdp, Seed::new(0), Runner::silent())?;
//! assert_eq!(compared.results[0].final_return.value, -5.0);
//! println!("{}", compared.conclusion());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod comparison;
mod conclusion;
mod contest;
mod degeneracy;
mod design;
mod error;
mod features;
mod figures;
mod judge;
mod learner;
mod meter;
mod oracle;
mod own_learner;
mod page;
mod pilot;
mod reachable;
mod representation;
mod results;
mod scaling;
mod search;
mod tables;
mod task;
mod temporal;

pub use comparison::Comparison;
pub use contest::{Contest, Entry};
pub use error::CompareError;
pub use learner::Learner;
pub use option_learning::Update as OptionUpdate;
pub use oracle::Oracle;
pub use own_learner::{OwnAgent, OwnLearner};
pub use representation::{FeatureSet, Representation};
pub use results::{Arrival, Compared, Effect, Measured, MeasuredRun, Origin, Role, Skipped};
pub use temporal::NamedOptions;
