//! The `minimize` command.

mod answer;

use std::time::Instant;

use mdp_core::observe::Observer;
use smdp_homomorphism::{HomomorphismError, Minimizer};

use crate::memory::Needs;
use crate::model::choices;
use crate::{Failure, Loaded};
pub use answer::MinimizeAnswer;

const MEMORY: Needs = Needs { per_state: 150.0, per_choice: 10.0, per_transition: 10.0 };

/// The settings of [`minimize`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MinimizeSettings {
    /// Actions must match by name too, so that north in one state never stands for west in another.
    pub no_recoding: bool,
    /// Also merges rewards and probabilities that differ by up to this.
    pub epsilon: Option<f64>,
    /// The discount, below 1, at which the loss from `epsilon` is bounded.
    pub discount: Option<f64>,
}

/// Merges the states that are alike, into the smallest model that loses nothing.
///
/// # Errors
/// If a setting is out of range, the work does not fit in memory, or the loss has no bound.
pub fn minimize<'a>(
    loaded: &'a Loaded,
    settings: &MinimizeSettings,
    observer: &dyn Observer,
) -> Result<MinimizeAnswer<'a>, Failure> {
    let exact = Minimizer::new().recoding(!settings.no_recoding);
    let minimizer = match (settings.epsilon, settings.discount) {
        (None, _) => exact,
        (Some(epsilon @ 0.0..f64::INFINITY), Some(discount @ 0.0..1.0)) => {
            exact.approximate(epsilon, discount)
        }
        (Some(0.0..f64::INFINITY), _) => {
            return Err(Failure::input(
                "--epsilon needs a --discount below 1, since without one the loss has no bound",
            ));
        }
        (Some(_), _) => return Err(Failure::input("--epsilon must be 0 or a positive number")),
    };
    if !loaded.goals.is_empty() && loaded.model.end_states().len() > loaded.goals.len() {
        loaded.note(
            observer,
            "goals and other ends form one block, so the quotient keeps values, but not the \
             probability of reaching a goal",
        )?;
    } else if !loaded.model.labels().is_empty() && !loaded.has_goal() && loaded.maze.is_none() {
        let labels = choices(&loaded.model);
        loaded.note(
            observer,
            format_args!(
                "labels keep no states apart; give --goal LABEL for one that must ({labels})"
            ),
        )?;
    }

    let started = Instant::now();
    let mdp = loaded.mdp()?;
    MEMORY.require(&mdp, format_args!("{}: minimising it", loaded.name()))?;
    let quotient = minimizer.observer(observer).minimize(&mdp).map_err(|error| match error {
        HomomorphismError::Stopped(stopped) => stopped.into(),
        _ => loaded.fail(format_args!("the loss has no bound: {error}")),
    })?;
    let discount = settings.epsilon.and(settings.discount);
    Ok(MinimizeAnswer { loaded, discount, quotient, seconds: started.elapsed().as_secs_f64() })
}
