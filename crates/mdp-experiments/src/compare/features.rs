//! How each kind of features is built.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::error::Error;
use std::time::Instant;

use mdp_core::learn::LearnError;
use mdp_core::{ActionId, FeatureTable, FiniteMdp, MdpBuilder, Policy, Seed, ShapeError};
use rand::RngExt;
use smdp_homomorphism::{Minimizer, Quotient};
use spectral_bases::{Eigensolver, Graph, Laplacian, Successor, Weights};
use value_mixtures::{FlatMixture, FragmentSearch, TrainingGoals};

use super::degeneracy::degeneracy;
use super::scaling::{Scaled, scaled};
use super::task::Task;
use super::{FeatureSet, Origin, Representation};

const SUCCESSOR_DISCOUNT: f64 = 0.95;
/// The random starts of the fragments, where gradient ascent fits them.
const RESTARTS: usize = 10;
/// An eigenvalue of the Laplacian below this is 0, and stands for a part of the graph by itself.
const ZERO_EIGENVALUE: f64 = 1e-12;

type Made<T> = Result<T, Box<dyn Error>>;

/// Where a run gets its features.
pub(super) enum Source {
    Nothing,
    Fixed(FeatureTable),
    /// Each seed draws its own, so that the control does not rest on one lucky draw.
    Noise {
        dimension: usize,
    },
}

impl Source {
    pub(super) fn features(
        &self,
        mdp: &FiniteMdp,
        seed: Seed,
    ) -> Result<Option<Cow<'_, FeatureTable>>, LearnError> {
        match *self {
            Self::Nothing => Ok(None),
            Self::Fixed(ref table) => Ok(Some(Cow::Borrowed(table))),
            Self::Noise { dimension } => match noise(mdp, dimension, seed) {
                Ok(table) => Ok(Some(Cow::Owned(table))),
                Err(_) => Err(LearnError::VectorSize { dimension }),
            },
        }
    }
}

/// Features that are ready for a learner.
pub(super) struct Built {
    pub(super) name: String,
    pub(super) source: Source,
    /// The model to learn on, if its actions had to be renamed.
    pub(super) recoded: Option<FiniteMdp>,
    pub(super) origin: Origin,
    pub(super) cautions: Vec<String>,
}

impl Built {
    pub(super) fn table() -> Self {
        Self::named(Representation::Table.name())
    }

    fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            source: Source::Nothing,
            recoded: None,
            origin: Origin::default(),
            cautions: Vec::new(),
        }
    }

    fn call_degenerate(&mut self, cause: &str) {
        self.cautions.push(format!("The features of {} are degenerate: {cause}.", self.name));
    }

    /// Features that are 0 everywhere leave the table alone. They would take a share of its step size
    /// and learn nothing with it, and the verdict would blame them for that.
    fn set_features(&mut self, features: FeatureTable, mdp: &FiniteMdp) {
        if let Some(cause) = degeneracy(&features, mdp) {
            self.call_degenerate(&cause);
        }
        let mut is_zero = true;
        for state in mdp.states() {
            features.row(state).for_each(|_, value| is_zero &= value == 0.0);
        }
        if !is_zero {
            self.source = Source::Fixed(features);
        }
    }
}

/// Builds features on the states that a run can reach.
pub(super) struct FeatureBuilder<'a> {
    pub(super) task: &'a Task,
    /// The same states, with moves that do not give the goal away.
    pub(super) goal_free: Option<FiniteMdp>,
    pub(super) dimension: usize,
    pub(super) seed: Seed,
}

impl FeatureBuilder<'_> {
    pub(super) fn build(&self, features: &FeatureSet) -> Made<Built> {
        let started = Instant::now();
        let mut built = Built::named(features.name());
        let knowledge = match features {
            FeatureSet::Built(kind) => {
                self.derive(*kind, &mut built)?;
                kind.knowledge(self.goal_free.is_some())
            }
            FeatureSet::Own { table, .. } => {
                self.adopt(table, &mut built)?;
                "whatever their maker knew"
            }
        };
        let dimension = match &built.source {
            Source::Nothing => 0,
            Source::Fixed(table) => table.dimension(),
            Source::Noise { dimension } => *dimension,
        };
        built.origin =
            Origin { dimension, knowledge, build_seconds: started.elapsed().as_secs_f64() };
        Ok(built)
    }

    fn adopt(&self, features: &FeatureTable, built: &mut Built) -> Made<()> {
        let Task { mdp, reachable, .. } = self.task;
        let Scaled { table, shortened } = scaled(features, mdp, |it| reachable.states[it.index()])?;
        if shortened > 0 {
            built.cautions.push(format!(
                "In {shortened} of the states, the features of {} are over twice their usual length, and were shortened to that.",
                built.name
            ));
        }
        built.set_features(table, mdp);
        Ok(())
    }

    fn derive(&self, kind: Representation, built: &mut Built) -> Made<()> {
        let mdp = &self.task.mdp;
        let dimension = self.dimension;
        let transitions = self.goal_free.as_ref().unwrap_or(mdp);
        let features = match kind {
            Representation::Fragments => fragments(transitions, dimension, self.seed)?,
            Representation::Laplacian => laplacian(transitions, dimension, built)?,
            Representation::Successor => {
                let successor = Successor::new(&Policy::uniform(transitions), SUCCESSOR_DISCOUNT)?;
                successor.low_rank(dimension)?.features()?
            }
            Representation::Table => return Ok(()),
            Representation::Quotient => return quotient(mdp, built),
            Representation::Constant => {
                built.source = Source::Fixed(FeatureTable::dense(1, vec![1.0; mdp.state_count()])?);
                return Ok(());
            }
            Representation::Random => {
                built.source = Source::Noise { dimension };
                return Ok(());
            }
        };
        built.set_features(scaled(&features, mdp, |state| state)?.table, mdp);
        Ok(())
    }
}

fn laplacian(transitions: &FiniteMdp, dimension: usize, built: &mut Built) -> Made<FeatureTable> {
    let graph = Graph::of_model_for(transitions, Weights::RandomWalk, Laplacian::Normalized)?;
    let spectrum = Eigensolver::new(dimension).laplacian(Laplacian::Normalized).solve(&graph)?;
    let parts = spectrum.values().iter().filter(|&&value| value < ZERO_EIGENVALUE).count();
    if parts > 1 {
        built.call_degenerate(&format!(
            "the graph falls into parts, and {parts} of the {dimension} only tell those apart"
        ));
    } else if let Some(repeats) = spectrum.split() {
        built.call_degenerate(&format!(
            "their last eigenvalue occurs {} times, so they hold an arbitrary part of its eigenspace",
            repeats.len()
        ));
    }
    Ok(spectrum.features()?)
}

fn quotient(mdp: &FiniteMdp, built: &mut Built) -> Made<()> {
    let quotient = Minimizer::new().minimize(mdp)?;
    if quotient.partition().block_count() == mdp.state_count() {
        let caution = "The quotient merges no states, so it adds nothing to the table.";
        built.cautions.push(caution.to_owned());
    } else {
        built.recoded = Some(recode(mdp, &quotient)?);
        built.source = Source::Fixed(quotient.partition().features()?);
    }
    Ok(())
}

/// Where the bottlenecks are in doubt, as in Taxi, borders drawn at them slow a learner down. The
/// paper's gradient ascent gives softer memberships there, which serve it better.
fn fragments(transitions: &FiniteMdp, dimension: usize, seed: Seed) -> Made<FeatureTable> {
    let goals = TrainingGoals::PER_FRAGMENT * dimension;
    let steps = TrainingGoals::spread(transitions, goals, seed)?.steps;
    let survey = FragmentSearch::new(steps.state_count()).survey(&steps, seed)?;
    let mut mixture = FlatMixture::new(dimension);
    // Goals that most states cannot reach show little of the walls between them.
    let infinite = steps.tasks().flatten().filter(|steps| steps.is_infinite()).count();
    let is_mostly_cut_off = 2 * infinite > steps.task_count() * steps.state_count();
    if is_mostly_cut_off || survey.count() == 1 || !survey.near_ties().is_empty() {
        mixture = mixture.restarts(RESTARTS);
    }
    Ok(mixture.fit(&steps, seed)?.features().clone())
}

/// The other features all span a constant, so the control has one too.
fn noise(mdp: &FiniteMdp, dimension: usize, seed: Seed) -> Result<FeatureTable, ShapeError> {
    let rng = &mut seed.rng();
    let entry = |at| if at % dimension == 0 { 1.0 } else { rng.random_range(-1.0..1.0) };
    let entries = (0..mdp.state_count() * dimension).map(entry).collect();
    Ok(scaled(&FeatureTable::dense(dimension, entries)?, mdp, |state| state)?.table)
}

/// `mdp` with its actions renamed, so that one name means one thing throughout a block. A learner
/// shares weights by name, and its table is indifferent to names.
fn recode(mdp: &FiniteMdp, quotient: &Quotient) -> Made<FiniteMdp> {
    let mut builder = MdpBuilder::new(mdp.state_count());
    let mut names = vec![BTreeMap::new(); quotient.partition().block_count()];
    for state in mdp.states() {
        let names = &mut names[quotient.partition().block_of(state)];
        let mut seen = BTreeMap::new();
        for (choice, (_, image)) in mdp.choices(state).zip(quotient.mapping().images(state)) {
            // Actions of one state that are alike still need names of their own.
            let repeat = *seen.entry(image).and_modify(|count| *count += 1).or_insert(0_u32);
            let unused = ActionId(names.len() as u32);
            let name = *names.entry((image, repeat)).or_insert(unused);
            builder.action(state, name, choice.outcomes())?;
        }
    }
    Ok(builder.build()?.with_starts(mdp.starts().iter().copied())?)
}
