//! Approximation and learning on a Taxi whose tasks have far more states than features.

use mdp_core::rand::RngExt;
use mdp_core::{FeatureTable, Seed};
use mdp_domains::taxi::Taxi;
use mdp_experiments::Curves;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_list, check_range};
use mdp_report::{
    Axis, Chart, Claims, Estimate, Field, Figure, Findings, Rule, Series, Setting, Table, mean,
};
use spectral_bases::TaskGraphs;

use crate::bases::Method::{self, Directed, DoubledRbf, Recursive, WithoutChildren};
use crate::completion::Completions;
use crate::curves::{curves, steps_chart};
use crate::learning::Learning;
use crate::search::{SUBSTANTIALLY, Searched, chosen_settings, excess_ratio, search};
use crate::settings::{Figure7, MAX_STEP_SIZE, Settings};
use crate::world::World;

#[derive(Clone, Copy)]
struct Learner {
    id: &'static str,
    name: &'static str,
    style: usize,
    method: Method,
    /// Whether it has more features than in the paper.
    is_enlarged: bool,
}

const RECURSIVE: usize = 0;
const LEARNERS: [Learner; 5] = [
    Learner {
        id: "recursive",
        name: "Recursive bases",
        style: 0,
        method: Recursive,
        is_enlarged: true,
    },
    Learner {
        id: "directed",
        name: "Directed bases",
        style: 1,
        method: Directed,
        is_enlarged: true,
    },
    Learner { id: "rbf", name: "RBFs", style: 2, method: DoubledRbf, is_enlarged: true },
    Learner { id: "table", name: "Tables", style: 3, method: Method::Table, is_enlarged: false },
    Learner {
        id: "few",
        name: "Recursive, the paper's number",
        style: 5,
        method: Recursive,
        is_enlarged: false,
    },
];
const RANDOM_STYLE: usize = 4;
/// The places of navigate and of its parents in a pair of errors.
const NAVIGATE: usize = 0;
const PARENTS: usize = 1;

#[derive(Clone, Debug)]
pub(crate) struct LargeTaxi {
    states: usize,
    optimal_steps: f64,
    /// For each of [`LEARNERS`], each factor on its widths, and each search.
    outcomes: Vec<Vec<Vec<Outcome>>>,
    /// The errors of navigate and of its parents, by the number of navigate's eigenvectors that they have.
    with_eigenvectors: [Curves; 2],
    /// The same with random functions of the cell in their place.
    with_random: [Curves; 2],
}

/// One search, with features of its own.
#[derive(Clone, Debug)]
struct Outcome {
    /// `None` if no setting learned.
    searched: Option<Searched>,
    /// For each episode, the mean over the trials.
    steps: Vec<f64>,
    /// The number of navigate's features and their error, unless it keeps a table.
    navigate: Option<(usize, f64)>,
}

/// Figure 7's settings, with those that the large Taxi changes.
fn enlarged(settings: &Settings) -> Settings {
    let large = settings.large_taxi.clone();
    let fig7 = Figure7 {
        searches: large.searches,
        trials: large.trials,
        episodes: large.episodes,
        tuning_runs: large.tuning_runs,
        step_sizes: large.step_sizes,
        width_factors: large.width_factors,
        tuning_budget: settings.step_limit.into(),
        ..settings.fig7.clone()
    };
    Settings { fig7, ..settings.clone() }
}

impl Experiment for LargeTaxi {
    type Settings = Settings;

    const NAME: &str = "large_taxi";
    const PROSE: &str = include_str!("../prose/large_taxi.md");
    const COST: f64 = 50.0;

    fn check(settings: &Settings) -> Result<()> {
        let large = &settings.large_taxi;
        Learning::check(settings)?;
        check_range("large_taxi.scale", large.scale, 1..=8)?;
        let cells = 25 * large.scale * large.scale;
        check_range("large_taxi.bases", large.bases, settings.bases.navigate..=cells)?;
        check_range("large_taxi.episodes", large.episodes, settings.fig7.last + 1..=10_000)?;
        check_range("large_taxi.searches", large.searches, 2..=100)?;
        check_range("large_taxi.tuning_runs", large.tuning_runs, 1..=100)?;
        check_range("large_taxi.trials", large.trials, 1..=100)?;
        check_list("large_taxi.step_sizes", &large.step_sizes, 1e-6..=MAX_STEP_SIZE)?;
        Ok(check_list("large_taxi.width_factors", &large.width_factors, 0.1..=10.0)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let settings = &enlarged(settings);
        let fig7 = &settings.fig7;
        let world = &World::new(Taxi::scaled(settings.large_taxi.scale)?)?;
        let graphs = &world.graphs()?;
        let completions = Completions::of_navigate_and_parents(world)?;
        let seed = context.seed.child("large Taxi", 0);

        let most = settings.large_taxi.bases;
        let mut many = settings.clone();
        many.bases.navigate = most;
        many.bases.directed = most;
        let mut outcomes = Vec::new();
        for Learner { method, is_enlarged, .. } in LEARNERS {
            let settings = if is_enlarged { &many } else { settings };
            let factors = method.width_factors(fig7);
            let stage = context.share(0.9 / LEARNERS.len() as f64);
            outcomes.push(stage.run_each(seed, factors, fig7.searches, |&factor, _, seed| {
                let features =
                    method.features(settings, world, graphs, factor, seed.child("bases", 0))?;
                let mut navigate = None;
                if let Some(table) = features.first() {
                    let error = completions[NAVIGATE].errors_without(&features, 0)?[0];
                    navigate = Some((table.dimension(), error));
                }
                let searched = search(settings, context, world, &[features], factor, seed)?;
                let never = || vec![f64::from(settings.step_limit); fig7.episodes];
                let steps = searched.as_ref().map_or_else(never, |it| it.steps.clone());
                Ok(Outcome { searched, steps, navigate })
            })?);
        }

        let errors =
            |build: &(dyn Fn(Seed) -> Result<Vec<FeatureTable>> + Sync)| -> Result<[Curves; 2]> {
                let draws = context.run(seed.child("errors", 0), fig7.searches, |_, seed| {
                    let features = build(seed)?;
                    let [navigate, parents] =
                        completions.each_ref().map(|it| it.errors_without(&features, most));
                    Ok([navigate?, parents?])
                })?;
                let [navigate, parents] = [NAVIGATE, PARENTS].map(|tasks| {
                    let ascending =
                        draws.iter().map(|draw| draw[tasks].iter().rev().copied().collect());
                    Curves::new((0..=most).map(|count| count as f64), ascending.collect())
                });
                Ok([navigate?, parents?])
            };
        Ok(Self {
            states: world.taxi.state_count(),
            optimal_steps: world.optimal_steps()?,
            outcomes,
            with_eigenvectors: errors(&|seed| Recursive.features(&many, world, graphs, 1.0, seed))?,
            with_random: errors(&|seed| with_random_children(settings, world, graphs, seed))?,
        })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        let count = settings.bases.navigate as f64;
        let [navigate, parents] = &self.with_eigenvectors;
        let (with_children, with_random) =
            (parents.at(count)?, self.with_random[PARENTS].at(count)?);
        findings.metric("large_taxi.optimal_steps", self.optimal_steps);
        findings.metric("large_taxi.navigate.error", mean(&navigate.at(count)?));
        findings.metric("large_taxi.parents.error", mean(&with_children));
        findings.metric("large_taxi.parents.error_without_children", mean(&parents.at(0.0)?));
        findings.metric("large_taxi.parents.error_with_random", mean(&with_random));
        let scores = Vec::from_iter((0..LEARNERS.len()).map(|learner| self.scores(learner)));
        for (Learner { id, .. }, scores) in LEARNERS.into_iter().zip(&scores) {
            findings.metric(format!("large_taxi.{id}.mean_steps"), mean(scores));
        }

        Claims::new(findings, "Section 4", Setting::Reconstructed).add(
            "large_taxi.child_bases_approximate_better",
            "The bases of the tasks below give a better approximation.",
            "least-squares error of get's and put's completion functions with as many random functions \
             of the cell, over that with navigate's bases",
            Rule::Above(1.0),
            Estimate::paired_ratio(&with_random, &with_children)?,
        );
        let [recursive, _, _, table, few] = std::array::from_fn(|learner| &scores[learner]);
        let mut questions = Claims::new(findings, "Our question", Setting::Extension);
        for (id, count, scores) in [
            ("large_taxi.few_bases_beat_table", settings.bases.navigate, few),
            ("large_taxi.recursive_beats_table", settings.large_taxi.bases, recursive),
        ] {
            questions.add(
                id,
                &format!("On the large Taxi, do recursive bases with {count} for navigate learn substantially quicker than tables?"),
                "excess steps of tables over those of the bases",
                Rule::AtLeast(SUBSTANTIALLY),
                excess_ratio(table, scores, self.optimal_steps)?,
            );
        }
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        let settings = &enlarged(settings);
        let errors = |tasks: usize, title: &str, across: &str| -> Result<Chart> {
            // With no feature at all, navigate's error would dwarf the rest.
            let skipped = if tasks == NAVIGATE { 1 } else { 0 };
            let line = |name, style, curves: &Curves| -> Result<Series> {
                Ok(Series::line(name, style, curves.mean()?.into_iter().skip(skipped)))
            };
            let series = vec![
                line(Recursive.name(), LEARNERS[RECURSIVE].style, &self.with_eigenvectors[tasks])?,
                line("Random functions of the cell", RANDOM_STYLE, &self.with_random[tasks])?,
            ];
            let y = Axis::linear("Root mean square error, in steps").including(0.0);
            Ok(Chart { title: title.into(), x: Axis::linear(across).including(0.0), y, series })
        };
        let mut navigate = errors(NAVIGATE, "Error of navigate", "Features")?;
        let mut series = Vec::new();
        for (learner, Learner { name, style, method, .. }) in LEARNERS.into_iter().enumerate() {
            let runs = Vec::from_iter(self.tuned(learner).map(|outcome| &outcome.steps[..]));
            series.push(Series::line(name, style, curves(&settings.fig7, &runs)?.mean()?));
            if matches!(method, Directed | DoubledRbf) {
                let points =
                    self.outcomes[learner].iter().filter_map(|searches| searches[0].navigate);
                let points = points.map(|(count, error)| (count as f64, Estimate::exact(error)));
                navigate.series.push(Series::marks(name, style, points));
            }
        }
        let charts = [
            navigate,
            errors(PARENTS, "Error of get and put", "Features beside their own")?,
            steps_chart("Learning, each method tuned", &settings.fig7, series, self.optimal_steps),
        ];
        section.fill("states", self.states).figure(Figure::charts("large-taxi", &charts)?)?;

        let mut table = Table::new([
            "Learner",
            "Step of navigate",
            "Step of parents",
            "ε",
            "Factor on widths",
            "Steps an episode",
            "Excess steps over those of recursive bases",
        ]);
        for (learner, Learner { name, method, .. }) in LEARNERS.into_iter().enumerate() {
            let scores = self.scores(learner);
            let ratio = excess_ratio(&scores, &self.scores(RECURSIVE), self.optimal_steps)?;
            let searches = Vec::from_iter(self.tuned(learner).flat_map(|it| &it.searched));
            let mut row = vec![Field::from(name)];
            row.extend(chosen_settings(method, &searches));
            row.push(format!("{:.3}", Estimate::mean(&scores)?).into());
            row.push((learner != RECURSIVE).then(|| format!("{ratio:.3}")).into());
            table.push(row);
        }
        section.table("search", table)
    }
}

impl LargeTaxi {
    /// For each search, the outcome at the width that did best in tuning.
    fn tuned(&self, learner: usize) -> impl Iterator<Item = &Outcome> {
        let widths = &self.outcomes[learner];
        let loss =
            |outcome: &Outcome| outcome.searched.as_ref().map_or(f64::INFINITY, |it| it.loss);
        (0..widths[0].len()).filter_map(move |search| {
            widths
                .iter()
                .map(|searches| &searches[search])
                .min_by(|a, b| loss(a).total_cmp(&loss(b)))
        })
    }

    fn scores(&self, learner: usize) -> Vec<f64> {
        self.tuned(learner).map(|outcome| mean(&outcome.steps)).collect()
    }
}

/// The recursive features, with a constant and random functions of the cell for navigate's bases.
fn with_random_children(
    settings: &Settings,
    world: &World,
    graphs: &TaskGraphs,
    seed: Seed,
) -> Result<Vec<FeatureTable>> {
    let count = settings.large_taxi.bases;
    let rng = &mut seed.child("random", 0).rng();
    let mut of_cell = |_| {
        let random = (1..count).map(|_| rng.random_range(-1.0..1.0));
        Vec::from_iter([1.0].into_iter().chain(random))
    };
    let by_cell = Vec::from_iter(world.taxi.map().cells().iter().map(&mut of_cell));
    let mut tables = Vec::new();
    for (task, own) in
        WithoutChildren.features(settings, world, graphs, 1.0, seed)?.iter().enumerate()
    {
        let kept = if task == 0 { 0 } else { own.dimension() };
        let mut rows = Vec::new();
        for state in world.taxi.states() {
            if kept > 0 {
                own.row(world.taxi.id(state)).for_each(|_, value| rows.push(value));
            }
            rows.extend(&by_cell[state.taxi.index()]);
        }
        tables.push(FeatureTable::dense(kept + count, rows)?);
    }
    Ok(tables)
}
