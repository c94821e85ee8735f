//! The shape of one experiment of a paper.

use std::fmt::Debug;

use mdp_report::Findings;
use serde::de::DeserializeOwned;

use super::{Context, Result, Section};

/// The results of one experiment, as plain data, and how they are made, judged and drawn.
pub trait Experiment: Clone + Debug + 'static {
    /// Those of the whole paper, as its TOML gives them.
    type Settings: DeserializeOwned + Debug + 'static;

    /// What `--only` calls it.
    const NAME: &'static str;
    /// Its title, departures and captions, in the Markdown that [`Section`] describes.
    const PROSE: &'static str;
    /// About how long it runs beside the paper's other experiments. It only paces the progress bar.
    const COST: f64;

    /// Refuses, before any work is done, the settings that this experiment cannot run with.
    ///
    /// # Errors
    /// With a message that names the setting.
    fn check(settings: &Self::Settings) -> Result<()>;

    /// Makes the results. It takes nothing from another experiment, so it gives the same alone.
    ///
    /// # Errors
    /// If a method fails where the experiment does not expect it to.
    fn run(settings: &Self::Settings, context: Context) -> Result<Self>;

    /// Records the metrics and the claims.
    ///
    /// # Errors
    /// If the results are too few for a statistic.
    fn judge(&self, settings: &Self::Settings, findings: &mut Findings) -> Result<()>;

    /// Puts the figures and tables in the `section`.
    ///
    /// # Errors
    /// If the results cannot be drawn.
    fn draw(&self, settings: &Self::Settings, section: &mut Section) -> Result<()>;
}

/// The constants of an [`Experiment`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Outline {
    /// [`Experiment::NAME`].
    pub name: &'static str,
    /// [`Experiment::PROSE`].
    pub prose: &'static str,
    /// [`Experiment::COST`].
    pub cost: f64,
}

/// An [`Experiment`] in the list of a paper whose settings are `S`.
#[derive(Debug)]
pub struct Listed<S> {
    pub(super) outline: Outline,
    pub(super) check: fn(&S) -> Result<()>,
    pub(super) carry_out: fn(&S, Context, &mut Section) -> Result<()>,
}

impl<S> Listed<S> {
    /// Lists `E`.
    pub const fn of<E: Experiment<Settings = S>>() -> Self {
        let outline = Outline { name: E::NAME, prose: E::PROSE, cost: E::COST };
        Self { outline, check: E::check, carry_out: carry_out::<E> }
    }
}

fn carry_out<E: Experiment>(
    settings: &E::Settings,
    context: Context,
    section: &mut Section,
) -> Result<()> {
    let results = E::run(settings, context)?;
    results.judge(settings, &mut section.findings)?;
    results.draw(settings, section)
}
