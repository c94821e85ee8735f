//! Propositions 1 to 5, by the numerical rank of the actor's and the critic's features.

use actor_critic::Diagnosis;
use actor_critic::gaussian::{Deviation, GaussianPolicy};
use mdp_core::math::normal_pair;
use mdp_core::{FeatureBuffer, FeatureTable, Features, Seed, StateId};
use mdp_experiments::paper::{Context, Experiment, Result, Section};
use mdp_report::{Claims, Estimate, Field, Findings, Rule, Setting, Table};
use spectral_bases::{CloudBasis, Laplacian};

use crate::feature_sets::{Set, mesh};
use crate::lab::{Lab, State};
use crate::settings::Settings;

/// The components of an action. With one, the proof of Proposition 1 would have little to do.
const COMPONENTS: usize = 2;
/// There are more actions than blocks of weights, so that one state can show the blocks independent.
const ACTIONS_A_STATE: usize = 5;

const LEARNED: Deviation = Deviation::Learned { least: 0.0, greatest: 1.0 };

#[derive(Clone, Debug)]
struct Ranks {
    name: String,
    actor: Diagnosis,
    critic: Diagnosis,
}

/// How many of the features depend on the others.
fn dependent(found: &Diagnosis) -> usize {
    found.dimension - found.rank
}

/// The same, with the constant as one more feature.
fn dependent_with_constant(found: &Diagnosis) -> usize {
    dependent(found) + usize::from(found.spans_constant)
}

#[derive(Clone, Debug)]
pub(crate) struct Propositions {
    /// Of unit features, barycentric ones, PVFs, PVFs with a learned deviation, and mixtures.
    ranks: Vec<Ranks>,
    /// The largest entry of the normalized Laplacian's first eigenvector, over the least.
    spread: f64,
}

impl Experiment for Propositions {
    type Settings = Settings;

    const NAME: &str = "propositions";
    const PROSE: &str = include_str!("../prose/propositions.md");
    const COST: f64 = 0.31;

    fn check(settings: &Settings) -> Result<()> {
        Lab::check(settings)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let lab = Lab::new(settings, context)?;
        let fixed = Deviation::Fixed(settings.learner.deviation);
        let cases = [
            (Set::Unit, fixed),
            (Set::Barycentric, fixed),
            (Set::Pvf, fixed),
            (Set::Pvf, LEARNED),
            (Set::Mixtures, fixed),
        ];
        let ranks = context.share(0.5).run(
            context.seed.child("propositions", 0),
            cases.len(),
            |at, seed| {
                let (set, deviation) = cases[at];
                measure(&lab, set, deviation, seed)
            },
        )?;

        let first = CloudBasis::new(1)
            .laplacian(Laplacian::Normalized)
            .fit(lab.cloud.clone())?
            .table()
            .column(0);
        let spread = first.iter().copied().fold(0.0, f64::max)
            / first.iter().copied().fold(f64::INFINITY, f64::min);
        Ok(Self { ranks, spread })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        let [unit, barycentric, pvf, learned, mixtures] = &self.ranks[..] else {
            return Err("there are five cases".into());
        };
        findings.metric(
            "propositions.mixtures.dependent_critic_features",
            dependent(&mixtures.critic) as f64,
        );
        let of_critics = |ranks: &[&Ranks], count: fn(&Diagnosis) -> usize| {
            ranks.iter().map(|r| count(&r.critic)).sum()
        };
        let with_constant = "dependent ones among the critic's features and the constant";
        for (id, source, statement, quantity, count) in [
            (
                "proposition1",
                "Proposition 1",
                "Independent features of the actor give independent features of the critic.",
                "dependent ones among the critic's features, for unit, barycentric and PVF actors,",
                of_critics(&[unit, barycentric, pvf], dependent),
            ),
            (
                "proposition2.without_its_premise",
                "Our question",
                "Does Proposition 2 hold even for barycentric features, which sum to the constant?",
                with_constant,
                dependent_with_constant(&barycentric.critic),
            ),
            (
                "learned_deviation_is_independent",
                "Section 3",
                "The eligibilities of a learned deviation are independent of those of the mean.",
                with_constant,
                dependent_with_constant(&learned.critic),
            ),
            (
                "proposition3",
                "Propositions 2 and 3",
                "Fewer unit features than nodes give a critic that is independent of the constant.",
                with_constant,
                dependent_with_constant(&unit.critic),
            ),
            (
                "proposition4",
                "Proposition 4",
                "Barycentric features are independent.",
                "dependent ones among them",
                dependent(&barycentric.actor),
            ),
            (
                "proposition5",
                "Propositions 2 and 5",
                "PVFs give a critic that is independent of the constant.",
                with_constant,
                dependent_with_constant(&pvf.critic),
            ),
        ] {
            let setting =
                if source == "Our question" { Setting::Extension } else { Setting::Reconstructed };
            Claims::new(findings, source, setting).add(
                id,
                statement,
                quantity,
                Rule::AtMost(0.0),
                Estimate::exact(count as f64),
            );
        }

        Claims::new(findings, "Proposition 5", Setting::Extension).add(
            "proposition5.any_laplacian",
            "Is the constant also an eigenvector of the normalized Laplacian, as the proof would need?",
            "largest entry over the least of that eigenvector, for the normalized Laplacian,",
            Rule::AtMost(1.001),
            Estimate::exact(self.spread),
        );
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let mut table = Table::new([
            "Actor's features",
            "Number",
            "Rank",
            "Spans 1",
            "Critic's features",
            "Rank",
            "Spans 1",
        ]);
        for Ranks { name, actor, critic } in &self.ranks {
            let fields = |found: &Diagnosis| -> [Field; 3] {
                [
                    found.dimension.into(),
                    found.rank.into(),
                    if found.spans_constant { "yes" } else { "no" }.into(),
                ]
            };
            table.push(
                [name.as_str().into()].into_iter().chain(fields(actor)).chain(fields(critic)),
            );
        }
        section.table("table", table)
    }
}

fn measure(lab: &Lab, set: Set, deviation: Deviation, seed: Seed) -> Result<Ranks> {
    // The tree never reaches most of the mesh, so that gets its own points, and one inside each cell.
    let over_mesh = |point: Vec<f64>| [[point[0], point[1]], [point[0] + 0.1, point[1] + 0.13]];
    let states: Vec<State> = if set == Set::Barycentric {
        mesh(&lab.settings.features)?.points().flat_map(over_mesh).collect()
    } else {
        lab.nodes.clone()
    };
    let features = set.features(lab, seed)?;
    let mut rng = seed.rng();
    let count = GaussianPolicy::<COMPONENTS>::weight_count(features.dimension(), deviation);
    let weights = (0..count).map(|_| normal_pair(&mut rng)[0]).collect();
    let policy = GaussianPolicy::<COMPONENTS>::new(features.dimension(), deviation, weights)?;

    let (mut rows, mut buffer) = (Vec::new(), FeatureBuffer::default());
    for state in &states {
        let here = features.vector(state, &mut buffer);
        for _ in 0..ACTIONS_A_STATE {
            rows.extend(policy.eligibility(here, policy.sample(here, &mut rng)?)?);
        }
    }
    let critic = FeatureTable::dense(count, rows)?;
    let pairs: Vec<StateId> = (0..critic.state_count() as u32).map(StateId).collect();
    let name = set.name(&lab.settings.features)
        + if deviation == LEARNED { ", learned deviation" } else { "" };
    Ok(Ranks {
        name,
        actor: Diagnosis::of(&features, &states)?,
        critic: Diagnosis::of(&critic, &pairs)?,
    })
}
