//! Learning curves of several independent runs.

use mdp_report::{Estimate, StatisticsError, mean};

/// Why measurements do not form learning curves.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum CurvesError {
    #[error("every run needs one measurement at each of the same checkpoints, and at least one")]
    Checkpoints,
    #[error("nothing was measured at {0}")]
    NoCheckpoint(String),
    #[error(transparent)]
    Statistics(#[from] StatisticsError),
}

/// One measurement for each run and checkpoint.
#[derive(Clone, Debug, PartialEq)]
pub struct Curves {
    checkpoints: Vec<f64>,
    runs: Vec<Vec<f64>>,
}

impl Curves {
    /// Takes the times of the checkpoints, such as trial numbers, and each run's measurements.
    ///
    /// # Errors
    /// If there is no checkpoint, or a run lacks one.
    pub fn new(
        checkpoints: impl IntoIterator<Item = f64>,
        runs: Vec<Vec<f64>>,
    ) -> Result<Self, CurvesError> {
        let checkpoints: Vec<f64> = checkpoints.into_iter().collect();
        if checkpoints.is_empty() || runs.iter().any(|run| run.len() != checkpoints.len()) {
            return Err(CurvesError::Checkpoints);
        }
        Ok(Self { checkpoints, runs })
    }

    /// Takes each run's measurement in every episode, and averages it over stretches of episodes. Each
    /// of the `ends` is the number of a stretch's last episode, from 1, and becomes a checkpoint.
    ///
    /// # Errors
    /// If there is no stretch, the ends do not ascend, or a run stops before the last.
    pub fn of_stretches(ends: &[usize], runs: &[impl AsRef<[f64]>]) -> Result<Self, CurvesError> {
        let means = |run: &[f64]| {
            let stretches = [0].iter().chain(ends).zip(ends);
            let stretches =
                stretches.map(|(&start, &end)| run.get(start..end).filter(|_| start < end));
            stretches.map(|stretch| stretch.map(mean)).collect::<Option<Vec<_>>>()
        };
        let runs = runs.iter().map(|run| means(run.as_ref())).collect::<Option<_>>();
        Self::new(ends.iter().map(|&end| end as f64), runs.ok_or(CurvesError::Checkpoints)?)
    }

    /// Each run's measurement at the given `time`.
    ///
    /// # Errors
    /// If that is not the time of a checkpoint.
    pub fn at(&self, time: f64) -> Result<Vec<f64>, CurvesError> {
        let index = self.checkpoints.iter().position(|&checkpoint| checkpoint == time);
        Ok(self.column(index.ok_or_else(|| CurvesError::NoCheckpoint(time.to_string()))?))
    }

    /// Each run's mean over all checkpoints: its score for the whole of learning.
    pub fn run_means(&self) -> Vec<f64> {
        self.runs.iter().map(|run| mean(run)).collect()
    }

    /// The mean over runs at each checkpoint, with its interval.
    ///
    /// # Errors
    /// With fewer than two runs, or a measurement that is not finite.
    pub fn mean(&self) -> Result<Vec<(f64, Estimate)>, CurvesError> {
        self.estimates(|index| Estimate::mean(&self.column(index)))
    }

    /// By how many percent the mean exceeds that of `baseline` at each checkpoint. Runs are paired
    /// by position.
    ///
    /// # Errors
    /// As [`Self::mean`], or if the checkpoints or the numbers of runs differ.
    pub fn percent_over(&self, baseline: &Self) -> Result<Vec<(f64, Estimate)>, CurvesError> {
        if self.checkpoints != baseline.checkpoints {
            return Err(CurvesError::Checkpoints);
        }
        self.estimates(|index| {
            let ratio = Estimate::paired_ratio(&self.column(index), &baseline.column(index))?;
            Ok(ratio.map(|ratio| 100.0 * (ratio - 1.0)))
        })
    }

    /// By how much the mean exceeds that of `baseline` at each checkpoint. Runs are paired by position.
    ///
    /// # Errors
    /// As [`Self::percent_over`].
    pub fn minus(&self, baseline: &Self) -> Result<Vec<(f64, Estimate)>, CurvesError> {
        if self.checkpoints != baseline.checkpoints {
            return Err(CurvesError::Checkpoints);
        }
        self.estimates(|at| Estimate::paired_difference(&self.column(at), &baseline.column(at)))
    }

    fn column(&self, index: usize) -> Vec<f64> {
        self.runs.iter().map(|run| run[index]).collect()
    }

    fn estimates(
        &self,
        estimate: impl Fn(usize) -> Result<Estimate, StatisticsError>,
    ) -> Result<Vec<(f64, Estimate)>, CurvesError> {
        self.checkpoints
            .iter()
            .enumerate()
            .map(|(index, &time)| Ok((time, estimate(index)?)))
            .collect()
    }
}
