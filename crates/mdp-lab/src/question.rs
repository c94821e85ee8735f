//! The options that say what a value is, which `solve` and `evaluate` share.

use mdp_analysis::SolveSettings;

use crate::values::{ObjectiveName, positive, steps, unit_interval};

#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct QuestionOptions {
    /// What a reward one step later is worth, from 0 to 1 [default: 1]
    #[arg(long, value_name = "G", allow_negative_numbers = true, value_parser = unit_interval)]
    discount: Option<f64>,
    /// Count only the first N steps
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = steps)]
    horizon: Option<u32>,
    /// Give the probability of reaching a goal, within any --horizon; rewards play no part
    #[arg(long)]
    reach: bool,
    /// Give the long-run reward a step
    #[arg(long)]
    average: bool,
    /// Seek rewards, or avoid them as costs [default: max; a .tra or .drn file has none]
    #[arg(long, ignore_case = true)]
    objective: Option<ObjectiveName>,
    /// The largest error in any value [default: in each state 1e-6, or 1e-10 of its value if that is more]
    #[arg(long, value_name = "E", allow_negative_numbers = true, value_parser = positive)]
    tolerance: Option<f64>,
}

impl QuestionOptions {
    pub(crate) fn settings(&self) -> SolveSettings {
        let Self { discount, horizon, reach, average, objective, tolerance } = *self;
        let objective = objective.map(Into::into);
        SolveSettings { discount, objective, tolerance, horizon, reach, average }
    }
}
