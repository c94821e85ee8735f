//! Many independent learners on one finite model, advanced together.
//!
//! A learning step is one chain of dependent operations, so a lone learner leaves most of the
//! processor idle. A [`Batch`] gives each of [`LANES`] learners a lane of the vector registers, and a
//! lane that finishes takes the next in line.
//!
//! What a [`Trainee`] learns depends on its settings and its seed alone: not on its lane, its
//! neighbours or the instruction set. It follows the same rule as the learner that its settings
//! build for use alone, but in `f32` and with another generator, so the two agree in distribution and
//! not bit for bit.
//!
//! ```
//! use mdp_core::learn::QLearning;
//! use mdp_core::learn::lockstep::{Batch, PackedMdp};
//! use mdp_core::{ActionId, MdpBuilder, Outcome, Seed, StateId};
//!
//! // A loop that pays 1 for ever is worth 10.
//! let mut builder = MdpBuilder::new(1);
//! builder.action(StateId(0), ActionId(0), [Outcome::new(StateId(0), 1.0, 1.0)])?;
//! let mdp = builder.build()?;
//!
//! let model = PackedMdp::new(&mdp)?;
//! let mut batch = Batch::new(&model, 5);
//! for (run, step_size) in [0.3, 0.5, 0.9].into_iter().enumerate() {
//!     let settings = QLearning::tabular(step_size).discount(0.9);
//!     batch.push(settings.trainee(&model, Seed::new(0).child("run", run))?, 200, run)?;
//! }
//! while let Some(trained) = batch.pop() {
//!     assert_eq!(trained.scores?.len(), 200);
//!     assert!((trained.trainee.values(&model)?[0] - 10.0).abs() < 1e-3);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod dense;
mod features;
mod frozen;
mod lanes;
mod learners;
mod lessons;
mod model;
mod random;
mod seats;
mod trainee;

pub use batch::{Batch, Trained};
pub use lanes::{LANES, Lanes, PerLane, Positions};
pub use learners::{At, Learners, Move, UpdateRule};
pub use lessons::Score;
pub use model::PackedMdp;
pub use trainee::{StepSizes, Trainee, check_resolution};
