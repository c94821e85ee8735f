//! Any contenders in any environment, against a baseline and controls.

use std::fmt;

use mdp_core::learn::LearnError;
use mdp_core::{Environment, Seed};

use super::judge::{Entrant, judge};
use super::meter::Meter;
use super::search::Trainer;
use super::{CompareError, Compared, Oracle, Origin, Role, Skipped};
use crate::{Contender, Protocol, ProtocolError, Runner};

/// A contender, and its part in a [`Contest`].
pub struct Entry<'a, E> {
    contender: &'a dyn Contender<E>,
    role: Role,
    kind: &'a str,
    origin: Origin,
}

impl<'a, E: Environment> Entry<'a, E> {
    /// An entry of the kind `""`, of which nothing more is known.
    pub fn new(role: Role, contender: &'a dyn Contender<E>) -> Self {
        Self { contender, role, kind: "", origin: Origin::default() }
    }

    pub(super) fn name(&self) -> &'a str {
        self.contender.name()
    }

    /// Sets its kind, such as `"features"`. A contender must beat the controls of its own kind.
    #[must_use]
    pub fn kind(self, kind: &'a str) -> Self {
        Self { kind, ..self }
    }

    /// Sets what the results say of its making.
    #[must_use]
    pub fn origin(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }
}

impl<E: Environment> fmt::Debug for Entry<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut entry = f.debug_struct("Entry");
        entry.field("name", &self.contender.name()).field("role", &self.role);
        entry.field("kind", &self.kind).finish_non_exhaustive()
    }
}

/// Tunes and measures any contenders alike, and says which beat the baseline and their controls.
///
/// Each of the protocol's [runs](Protocol::runs) tries its [candidates](Protocol::candidates) on one
/// seed of its own, and then learns with the best on another. [`Protocol::tuning_runs`] plays no part.
#[derive(Debug)]
pub struct Contest<'a, E: Environment> {
    protocol: &'a Protocol<'a, E>,
    entries: Vec<Entry<'a, E>>,
    oracle: Option<Oracle>,
}

impl<'a, E: Environment> Contest<'a, E> {
    /// A contest among `entries`, of which one is the baseline. They share their seeds, except that a
    /// name that comes again gets seeds of its own, which shows what chance alone does.
    pub fn new(
        protocol: &'a Protocol<'a, E>,
        entries: impl IntoIterator<Item = Entry<'a, E>>,
    ) -> Self {
        Self { protocol, entries: Vec::from_iter(entries), oracle: None }
    }

    /// Gives the exact optimum. The results then say when runs came near it, and tuning gives up
    /// hopeless trials early.
    #[must_use]
    pub fn oracle(self, oracle: Oracle) -> Self {
        Self { oracle: Some(oracle), ..self }
    }

    /// Runs the contest. A contender that fails is [skipped](Compared::skipped), and the rest go on.
    ///
    /// # Errors
    /// On a setting out of range, or if the baseline or a control fails.
    pub fn run(&self, seed: Seed, runner: Runner) -> Result<Compared, CompareError> {
        self.check()?;
        let Self { protocol, entries, oracle } = self;
        let meter = Meter::new(runner, "Tuning and learning", protocol, entries.len());
        let trainer = Trainer::new(protocol, *oracle, &meter);
        let outcomes = Runner::silent().run("", seed, entries.len(), |index, _| {
            let contender = entries[index].contender;
            let namesakes = entries[..index].iter().map(|earlier| earlier.contender.name());
            let copy = namesakes.filter(|&name| name == contender.name()).count();
            match trainer.tune_and_learn(contender, seed.child("copy", copy)) {
                Err(ProtocolError::Stopped(stopped)) => Err(stopped),
                outcome => Ok(outcome),
            }
        })?;

        let (mut entrants, mut skipped) = (Vec::new(), Vec::new());
        for (Entry { contender, role, kind, origin }, outcome) in entries.iter().zip(outcomes) {
            let name = contender.name();
            match outcome {
                Ok(runs) => {
                    let axes = contender.axes();
                    entrants.push(Entrant { name, role: *role, kind, origin, axes, runs });
                }
                Err(cause) if *role == Role::Contender => {
                    skipped.push(Skipped { name: name.to_owned(), cause: cause.to_string() });
                }
                Err(cause) => return Err(CompareError::yardstick(name, cause)),
            }
        }
        let mut compared = Compared::of(protocol, *oracle, skipped);
        judge(&mut compared, &entrants, seed.child("bootstrap", 0))?;
        Ok(compared)
    }

    fn check(&self) -> Result<(), CompareError> {
        self.protocol.check()?;
        let baselines = self.entries.iter().filter(|entry| entry.role == Role::Baseline).count();
        CompareError::check_count("baselines", baselines, [1, 1])?;
        if let Some(Oracle { optimal_return, random_return }) = self.oracle {
            for value in [optimal_return].into_iter().chain(random_return) {
                LearnError::check_finite("oracle's return", value)?;
            }
        }
        let mut axes = self.entries.iter().flat_map(|entry| entry.contender.axes());
        Ok(axes.try_for_each(|axis| axis.check())?)
    }
}
