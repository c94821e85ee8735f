//! How each kind of features is built.

use std::collections::BTreeMap;
use std::error::Error;
use std::time::Instant;

use mdp_core::{ActionId, FeatureTable, FiniteMdp, MdpBuilder, Policy, Seed};
use rand::RngExt;
use smdp_homomorphism::{Minimizer, Quotient};
use spectral_bases::{Eigensolver, Graph, Successor};
use value_mixtures::{FlatMixture, FragmentSearch, TrainingGoals};

use super::{CompareError, Representation};

const SUCCESSOR_DISCOUNT: f64 = 0.95;
/// The random starts of the fragments, where gradient ascent fits them.
const RESTARTS: usize = 10;

type Made<T> = Result<T, Box<dyn Error>>;

pub(super) struct Built {
    pub(super) kind: Representation,
    /// The longest row of a state that is not terminal has norm 1.
    pub(super) features: Option<FeatureTable>,
    /// The model to learn on, if its actions had to be renamed.
    pub(super) recoded: Option<FiniteMdp>,
    pub(super) seconds: f64,
}

impl Built {
    pub(super) fn new(
        kind: Representation,
        mdp: &FiniteMdp,
        transitions: &FiniteMdp,
        dimension: usize,
        seed: Seed,
    ) -> Result<Self, CompareError> {
        let (started, mut recoded) = (Instant::now(), None);
        let mut build = || -> Made<_> {
            let features = match kind {
                Representation::Table => return Ok(None),
                Representation::Fragments => fragments(transitions, dimension, seed)?,
                Representation::Laplacian => {
                    Eigensolver::new(dimension).solve(&Graph::of_model(transitions)?)?.features()?
                }
                Representation::Successor => {
                    let successor =
                        Successor::new(&Policy::uniform(transitions), SUCCESSOR_DISCOUNT)?;
                    successor.low_rank(dimension)?.features()?
                }
                Representation::Quotient => {
                    let quotient = Minimizer::new().minimize(mdp)?;
                    if quotient.partition().block_count() == mdp.state_count() {
                        return Ok(None);
                    }
                    recoded = Some(recode(mdp, &quotient)?);
                    return Ok(Some(quotient.partition().features()?));
                }
                Representation::Random => noise(mdp.state_count(), dimension, seed)?,
            };
            Ok(Some(scaled(&features, mdp)?))
        };
        let failure = |cause: Box<dyn Error>| CompareError::Features {
            representation: kind,
            cause: cause.to_string(),
        };
        let features = build().map_err(failure)?;
        let seconds =
            if kind == Representation::Table { 0.0 } else { started.elapsed().as_secs_f64() };
        Ok(Self { kind, features, recoded, seconds })
    }

    pub(super) fn dimension(&self) -> usize {
        self.features.as_ref().map_or(0, FeatureTable::dimension)
    }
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
fn noise(states: usize, dimension: usize, seed: Seed) -> Made<FeatureTable> {
    let rng = &mut seed.rng();
    let entry = |at| if at % dimension == 0 { 1.0 } else { rng.random_range(-1.0..1.0) };
    Ok(FeatureTable::dense(dimension, (0..states * dimension).map(entry).collect())?)
}

/// No learner reads the row of a terminal state, so it must not set the scale.
fn scaled(features: &FeatureTable, mdp: &FiniteMdp) -> Made<FeatureTable> {
    let mut entries = vec![0.0; mdp.state_count() * features.dimension()];
    for (state, row) in mdp.states().zip(entries.chunks_exact_mut(features.dimension())) {
        features.row(state).add_to(row, f64::from(!mdp.is_terminal(state)));
    }
    Ok(FeatureTable::dense(features.dimension(), entries)?.with_unit_rows())
}

/// `mdp` with its actions renamed, so that one name means one thing throughout a block. A learner
/// shares weights by name, and its table is indifferent to names.
fn recode(mdp: &FiniteMdp, quotient: &Quotient) -> Made<FiniteMdp> {
    let mut builder = MdpBuilder::new(mdp.state_count());
    let mut names = vec![BTreeMap::new(); quotient.partition().block_count()];
    for state in mdp.states() {
        let (names, mut seen) = (&mut names[quotient.partition().block_of(state)], BTreeMap::new());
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
