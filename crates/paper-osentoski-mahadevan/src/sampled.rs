//! Figure 3's own algorithm: learning with bases from the partial graphs of a random policy.

use mdp_core::{FeatureTable, Seed};
use mdp_domains::taxi::Taxi;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_list, check_range};
use mdp_report::{
    Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting, Table, mean,
};
use spectral_bases::TaskSamples;

use crate::bases::Method;
use crate::coverage::{Coverage, MOST_EPISODES, edge_counts};
use crate::curves::OPTIMUM_STYLE;
use crate::learning::Learning;
use crate::search::{SUBSTANTIALLY, excess_ratio, for_each_run, search};
use crate::settings::Settings;
use crate::world::World;

/// A score is the mean steps of an episode, over the trials of one search.
#[derive(Clone, Debug)]
pub(crate) struct Sampled {
    coverage: Coverage,
    optimal_steps: f64,
    /// The scores with tables, and with recursive bases from complete graphs.
    tables: Vec<f64>,
    complete: Vec<f64>,
    amounts: Vec<Amount>,
}

/// What so many episodes of samples gave, in each search.
#[derive(Clone, Debug)]
struct Amount {
    episodes: u32,
    scores: Vec<f64>,
    /// The means over the trials of the steps of sampling, and of the vertices of get's reduced graph.
    sampling_steps: Vec<f64>,
    vertices: Vec<f64>,
}

/// The bases of one run.
struct Sample {
    features: Vec<FeatureTable>,
    steps: f64,
    vertices: f64,
}

impl Experiment for Sampled {
    type Settings = Settings;

    const NAME: &str = "sampled";
    const PROSE: &str = include_str!("../prose/sampled.md");
    const COST: f64 = 22.0;

    fn check(settings: &Settings) -> Result<()> {
        let sampled = &settings.sampled;
        Learning::check(settings)?;
        check_range("sampled.searches", sampled.searches, 2..=100)?;
        check_list("sampled.episodes", &sampled.episodes, 1..=MOST_EPISODES)?;
        if !sampled.episodes.contains(&sampled.few_episodes) {
            return Err("sampled.few_episodes must be one of sampled.episodes".into());
        }
        check_range("sampled.coverage_runs", sampled.coverage_runs, 2..=1000)?;
        Ok(check_range("sampled.episodes_shown", sampled.episodes_shown, 1..=MOST_EPISODES / 2)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let Settings { fig7, sampled, .. } = settings;
        let world = &World::new(Taxi::classic())?;
        let graphs = world.graphs()?;
        let seed = context.seed.child("sampled", 0);
        let stage = context.share(0.9 / (2 + sampled.episodes.len()) as f64);
        let score = |features: &[Vec<FeatureTable>], seed| -> Result<f64> {
            let budget = fig7.tuning_budget as f64;
            let searched = search(settings, context, world, features, 1.0, seed)?;
            Ok(searched.map_or(budget, |searched| mean(&searched.steps).min(budget)))
        };
        let without_samples = |method: Method| {
            stage.run(seed, sampled.searches, |_, seed| {
                let build = |seed| method.features(settings, world, &graphs, 1.0, seed);
                score(&for_each_run(fig7, context, seed, build)?, seed)
            })
        };

        let mut amounts = Vec::new();
        for &episodes in &sampled.episodes {
            let searches = stage.run(seed, sampled.searches, |_, seed| {
                let build = |seed| Sample::new(settings, world, episodes, seed);
                let samples = for_each_run(fig7, context, seed, build)?;
                let of_trials = |figure: fn(&Sample) -> f64| {
                    mean(&Vec::from_iter(samples[fig7.tuning_runs..].iter().map(figure)))
                };
                let (steps, vertices) = (of_trials(|it| it.steps), of_trials(|it| it.vertices));
                let features = Vec::from_iter(samples.into_iter().map(|sample| sample.features));
                Ok((score(&features, seed)?, steps, vertices))
            })?;
            let (scores, sampling_steps, vertices) = searches.into_iter().collect();
            amounts.push(Amount { episodes, scores, sampling_steps, vertices });
        }
        Ok(Self {
            coverage: Coverage::run(settings, context.branch("sampling"), world)?,
            optimal_steps: world.optimal_steps()?,
            tables: without_samples(Method::Table)?,
            complete: without_samples(Method::Recursive)?,
            amounts,
        })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        self.coverage.record(findings)?;
        findings.metric("sampled.table.mean_steps", mean(&self.tables));
        findings.metric("sampled.complete.mean_steps", mean(&self.complete));
        for Amount { episodes, scores, vertices, .. } in &self.amounts {
            findings.metric(format!("sampled.episodes_{episodes}.mean_steps"), mean(scores));
            findings.metric(format!("sampled.episodes_{episodes}.get_vertices"), mean(vertices));
        }

        let mut amounts = self.amounts.iter();
        let few = amounts.find(|amount| amount.episodes == settings.sampled.few_episodes);
        let (few, most) = few.zip(self.amounts.last()).ok_or("an amount was not sampled")?;
        let ratio =
            |slower: &[f64], faster: &[f64]| excess_ratio(slower, faster, self.optimal_steps);
        let gains = self.amounts.iter().map(|amount| self.net_gain(settings, amount));
        let mut questions = Claims::new(findings, "Our question", Setting::Extension);
        for (id, amount) in [("sampled.beats_tables", most), ("sampled.few_samples_suffice", few)] {
            questions.add(
                id,
                &format!(
                    "Do bases from {} episodes of samples learn substantially quicker than tables?",
                    amount.episodes
                ),
                "excess steps of tables over those of the sampled bases",
                Rule::AtLeast(SUBSTANTIALLY),
                ratio(&self.tables, &amount.scores)?,
            );
        }
        questions
            .add(
                "sampled.as_quick_as_complete",
                &format!("Are bases from {} episodes of samples about as quick as those from complete graphs?", most.episodes),
                "excess steps of the sampled bases over those from complete graphs",
                Rule::Below(SUBSTANTIALLY),
                ratio(&most.scores, &self.complete)?,
            )
            .add(
                "quicker_with_sampling_counted",
                "Do recursive bases still learn quicker than tables when the samples for their graphs are counted?",
                "steps of tables over those of sampling and then learning, at the best amount of sampling,",
                Rule::Above(1.0),
                Estimate::greatest(&gains.collect::<Result<Vec<_>>>()?)?,
            );
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        let across = |name, style, at: &dyn Fn(&Amount) -> Result<Estimate>| -> Result<Series> {
            let points =
                self.amounts.iter().map(|amount| Ok((f64::from(amount.episodes), at(amount)?)));
            Ok(Series::line(name, style, points.collect::<Result<Vec<_>>>()?))
        };
        // A score lies between the optimum and the budget, and so its interval does too.
        let score = |scores: &[f64]| -> Result<Estimate> {
            let most = settings.fig7.tuning_budget as f64;
            Ok(Estimate::mean(scores)?.map(|steps| steps.clamp(self.optimal_steps.min(most), most)))
        };
        let learning = Chart {
            title: "Learning with sampled bases".into(),
            x: Axis::logarithmic("Episodes sampled"),
            y: Axis::logarithmic("Steps an episode"),
            series: vec![
                across("Sampled graphs", 1, &|amount| score(&amount.scores))?,
                across("Complete graphs", Method::Recursive as usize, &|_| score(&self.complete))?,
                across("Tables", Method::Table as usize, &|_| score(&self.tables))?,
                across("Optimum", OPTIMUM_STYLE, &|_| Ok(Estimate::exact(self.optimal_steps)))?,
            ],
        };
        section.figure(Figure::charts("sampling", &[learning, self.coverage.chart()?])?)?;

        let mut table = Table::new([
            "Episodes sampled",
            "Steps of sampling",
            "Vertices of get's reduced graph",
            "Steps an episode of learning",
            "Steps of tables over those of sampling and learning",
        ]);
        for amount in &self.amounts {
            table.push([
                f64::from(amount.episodes).into(),
                mean(&amount.sampling_steps).round().into(),
                format!("{:.1}", mean(&amount.vertices)).into(),
                format!("{:.3}", score(&amount.scores)?).into(),
                format!("{:.2}", self.net_gain(settings, amount)?).into(),
            ]);
        }
        section.table("amounts", table)
    }
}

impl Sampled {
    /// The steps of a trial with tables, over those of sampling and then a trial.
    fn net_gain(&self, settings: &Settings, amount: &Amount) -> Result<Estimate> {
        let episodes = settings.fig7.episodes as f64;
        let searches = amount.scores.iter().zip(&amount.sampling_steps);
        let totals = Vec::from_iter(searches.map(|(score, sampling)| score + sampling / episodes));
        Ok(Estimate::paired_ratio(&self.tables, &totals)?)
    }
}

impl Sample {
    /// Figure 3, with a uniformly random policy for so many `episodes`.
    fn new(settings: &Settings, world: &World, episodes: u32, seed: Seed) -> Result<Self> {
        let mut samples = TaskSamples::new(&world.hierarchy, &world.mdp);
        let (mut rng, mut steps) = (seed.child("samples", 0).rng(), 0.0);
        for done in 1..=MOST_EPISODES {
            steps += f64::from(samples.explore(settings.step_limit, &mut rng)?.steps);
            // A task without an edge has no bases.
            if done >= episodes && !edge_counts(world, &samples.graphs()?)?.contains(&0.0) {
                break;
            }
        }
        let graphs = samples.graphs()?;
        let features = Method::Recursive.features(settings, world, &graphs, 1.0, seed)?;
        let [_, reduced] = world.whole_and_reduced(&graphs, "get")?;
        Ok(Self { features, steps, vertices: reduced.vertex_count() as f64 })
    }
}
