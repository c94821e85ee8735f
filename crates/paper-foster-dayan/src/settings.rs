//! The paper's settings, and ours where it is silent. `settings.toml` gives and explains their values.

use actor_critic::softmax::Rates;
use mdp_domains::maze::Cell;
use mdp_experiments::paper::{Result, check_list, check_range};
use serde::Deserialize;
use value_mixtures::{DeepMixture, FlatMixture, HierarchicalMixture};

/// The most runs or fits of one kind. The paper's largest count is 1,000.
pub(crate) const MAX_RUNS: usize = 100_000;
const MAX_FRAGMENTS: usize = 64;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    pub(crate) maze_a: MazeSettings,
    pub(crate) maze_b: MazeSettings,
    pub(crate) maze_c: MazeSettings,
    pub(crate) mixture: Mixture,
    pub(crate) learning: Learning,
    pub(crate) tuning: Grid,
    pub(crate) fig2: Figure2,
    pub(crate) fig6: Figure6,
    pub(crate) fig7: Figure7,
    pub(crate) fig8: Figure8,
    pub(crate) fig9: Figure9,
    pub(crate) fig10: Figure10,
    pub(crate) fig11: Figure11,
    pub(crate) fig12: Figure12,
    pub(crate) linear: Section6,
    pub(crate) contest: Axes,
    pub(crate) feudal: FeudalSettings,
    pub(crate) three_levels: ThreeLevelSettings,
    pub(crate) maze_d: MazeSettings,
    pub(crate) taxi: TaxiSettings,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct MazeSettings {
    pub(crate) maze: String,
    pub(crate) room_size: (usize, usize),
    pub(crate) fragments: usize,
    pub(crate) training_goals: Vec<Cell>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Mixture {
    pub(crate) fits: usize,
    variance: f64,
    pub(crate) iterations: usize,
    pub(crate) em_steps: usize,
    step_size: f64,
    pub(crate) children: usize,
    child_variance: f64,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Learning {
    pub(crate) trials: usize,
    pub(crate) checkpoint_every: usize,
    pub(crate) time_out: u32,
    pub(crate) gain: f64,
}

/// The rates that a search tries.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Grid {
    pub(crate) critic: Vec<f64>,
    pub(crate) actor: Vec<f64>,
    pub(crate) critic_factors: Vec<f64>,
    pub(crate) actor_factors: Vec<f64>,
}

/// What each tuned learner of an experiment gets.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Budget {
    pub(crate) searches: usize,
    pub(crate) runs: usize,
    pub(crate) goal_stride: usize,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Figure2 {
    pub(crate) goals_a: [Cell; 2],
    pub(crate) goals_b: [Cell; 2],
    pub(crate) goals_c: [Cell; 2],
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Figure6 {
    pub(crate) goals: Vec<Cell>,
    pub(crate) pairs: usize,
    pub(crate) near_moves: u32,
    pub(crate) far_moves: u32,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Figure7 {
    pub(crate) maze: String,
    pub(crate) goals: Vec<Cell>,
    pub(crate) step_sizes: Vec<f64>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Figure8 {
    pub(crate) runs: usize,
    pub(crate) low_gain: f64,
    pub(crate) tuned: Budget,
    pub(crate) conventional: Rates,
    pub(crate) augmented: FlatRates,
    pub(crate) random: FlatRates,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FlatRates {
    table: Rates,
    fragments: Rates,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Figure9 {
    pub(crate) runs: usize,
    pub(crate) pictured_goal: Cell,
    pub(crate) judged_goals: usize,
    pub(crate) trials: [usize; 4],
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Figure10 {
    pub(crate) goals_in_one_room: Vec<Cell>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Figure11 {
    pub(crate) runs: usize,
    pub(crate) goal_stride: usize,
    pub(crate) tuned: Budget,
    pub(crate) conventional: Rates,
    pub(crate) augmented: HierarchyRates,
    pub(crate) random: HierarchyRates,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HierarchyRates {
    table: Rates,
    lower: Rates,
    upper: Rates,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Figure12 {
    pub(crate) runs: usize,
    pub(crate) warm_up_goals: usize,
    pub(crate) tuned: Budget,
    pub(crate) conventional: Rates,
    pub(crate) augmented: Equation21Rates,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Equation21Rates {
    table: Rates,
    fragment_by_goal: Rates,
    state_by_fragment: Rates,
    fragment_by_fragment: Rates,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Section6 {
    pub(crate) tuned: Budget,
    pub(crate) rates: FlatRates,
}

/// The values that a contest tries for each setting.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Axes {
    pub(crate) critic: Vec<f64>,
    pub(crate) actor: Vec<f64>,
    pub(crate) feature_critic: Vec<f64>,
    pub(crate) feature_actor: Vec<f64>,
    pub(crate) step_size: Vec<f64>,
    pub(crate) feature_step_size: Vec<f64>,
    pub(crate) epsilon: Vec<f64>,
    pub(crate) initial_value: Vec<f64>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FeudalSettings {
    pub(crate) goals: usize,
    pub(crate) tuned: Budget,
    pub(crate) region_sides: Vec<usize>,
    pub(crate) patience: Vec<f64>,
    pub(crate) penalty: Vec<f64>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ThreeLevelSettings {
    pub(crate) goals: usize,
    pub(crate) tuned: Budget,
    pub(crate) children: [usize; 2],
    pub(crate) wing_size: (usize, usize),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TaxiSettings {
    pub(crate) goals: usize,
    pub(crate) tuned: Budget,
    pub(crate) slip: f64,
    pub(crate) fragments: usize,
}

impl Axes {
    pub(crate) fn check(&self) -> Result<()> {
        for (name, rates) in [
            ("critic", &self.critic),
            ("actor", &self.actor),
            ("feature_critic", &self.feature_critic),
            ("feature_actor", &self.feature_actor),
            ("step_size", &self.step_size),
            ("feature_step_size", &self.feature_step_size),
        ] {
            check_list(&format!("contest.{name}"), rates, 0.0..=MAX_RATE)?;
        }
        check_list("contest.epsilon", &self.epsilon, 0.0..=1.0)?;
        Ok(check_list("contest.initial_value", &self.initial_value, -1e6..=1e6)?)
    }
}

impl Mixture {
    pub(crate) fn flat(&self, fragments: usize) -> FlatMixture {
        FlatMixture::new(fragments)
            .variance(self.variance)
            .em_steps(self.em_steps)
            .iterations(self.iterations)
            .step_size(self.step_size)
            .restarts(1)
    }

    pub(crate) fn hierarchical(&self, fragments: usize) -> HierarchicalMixture {
        HierarchicalMixture::new(self.flat(fragments), self.children)
            .child_variance(self.child_variance)
    }

    /// Each level has the paper's share of the variance above it.
    pub(crate) fn deep(&self, fragments: usize, children: [usize; 2]) -> DeepMixture {
        DeepMixture::new(self.flat(fragments), children)
            .variance_share(self.child_variance / self.variance)
    }

    /// `maze` is the path of the table that gives the number of `fragments`.
    pub(crate) fn check(&self, maze: &str, fragments: usize) -> Result<()> {
        // The interval of a median needs six.
        check_range("mixture.fits", self.fits, 6..=1000)?;
        check_range("mixture.iterations", self.iterations, 2..=100_000)?;
        check_range("mixture.em_steps", self.em_steps, 1..=1000)?;
        check_range("mixture.children", self.children, 2..=8)?;
        check_range("mixture.variance", self.variance, 1e-6..=1e12)?;
        check_range("mixture.child_variance", self.child_variance, 1e-6..=1e12)?;
        check_range("mixture.step_size", self.step_size, 1e-6..=1e6)?;
        Ok(check_range(&format!("{maze}.fragments"), fragments, 2..=MAX_FRAGMENTS)?)
    }
}

impl Learning {
    pub(crate) fn check(self) -> Result<()> {
        check_range("learning.trials", self.trials, 5..=100_000)?;
        check_range("learning.checkpoint_every", self.checkpoint_every, 1..=self.trials)?;
        check_range("learning.time_out", self.time_out, 1..=1_000_000)?;
        check_gain("learning.gain", self.gain)
    }
}

impl Grid {
    pub(crate) fn check(&self) -> Result<()> {
        for (name, rates) in [
            ("critic", &self.critic),
            ("actor", &self.actor),
            ("critic_factors", &self.critic_factors),
            ("actor_factors", &self.actor_factors),
        ] {
            check_range(&format!("the length of tuning.{name}"), rates.len(), 2..=100)?;
            for &rate in rates {
                check_range(&format!("each of tuning.{name}"), rate, 0.0..=MAX_RATE)?;
            }
        }
        Ok(())
    }
}

impl Budget {
    /// Checks the one in the table at `path`.
    pub(crate) fn check(self, path: &str) -> Result<()> {
        check_range(&format!("{path}.tuned.searches"), self.searches, 2..=1000)?;
        check_range(&format!("{path}.tuned.runs"), self.runs, 1..=1000)?;
        Ok(check_range(&format!("{path}.tuned.goal_stride"), self.goal_stride, 1..=MAX_RUNS)?)
    }
}

impl FlatRates {
    /// The table's first.
    pub(crate) fn list(self) -> [Rates; 2] {
        [self.table, self.fragments]
    }
}

impl HierarchyRates {
    /// The table's first, and then from the lowest level up.
    pub(crate) fn list(self) -> [Rates; 3] {
        [self.table, self.lower, self.upper]
    }
}

impl Equation21Rates {
    /// SS, FS, SF and FF.
    pub(crate) fn list(self) -> [Rates; 4] {
        [self.table, self.fragment_by_goal, self.state_by_fragment, self.fragment_by_fragment]
    }
}

const MAX_RATE: f64 = 1000.0;

/// Checks one learner's `rates`. The first are the table's, which must not be 0, since tuning keeps
/// the others in proportion to them.
pub(crate) fn check_rates(path: &str, rates: &[Rates]) -> Result<()> {
    for (index, rates) in rates.iter().enumerate() {
        let (whose, least) = if index == 0 { ("the table's", 1e-6) } else { ("each", 0.0) };
        check_range(&format!("{whose} critic rate in {path}"), rates.critic, least..=MAX_RATE)?;
        check_range(&format!("{whose} actor rate in {path}"), rates.actor, least..=MAX_RATE)?;
    }
    Ok(())
}

pub(crate) fn check_gain(path: &str, gain: f64) -> Result<()> {
    Ok(check_range(path, gain, 1e-6..=1e6)?)
}
