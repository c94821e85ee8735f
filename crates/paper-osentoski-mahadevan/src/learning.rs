//! Figure 7: how fast MAXQ learns with each representation.

use mdp_domains::taxi::Taxi;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_list, check_range};
use mdp_report::{Claims, Estimate, Field, Figure, Findings, Rule, Series, Setting, Table, mean};
use spectral_bases::TaskGraphs;

use crate::bases;
use crate::bases::Method::{
    self, Directed, DoubledRbf, Orthonormal, Rbf, Recursive, WithoutChildren,
};
use crate::curves::{curves, steps_chart};
use crate::search::{SUBSTANTIALLY, Searched, chosen_settings, excess_ratio, for_each_run, search};
use crate::settings::{Candidate, Figure7, MAX_EPISODES, MAX_STEP_SIZE, Settings, check_trials};
use crate::world::World;

#[derive(Clone, Debug)]
pub(crate) struct Learning {
    /// Of each of [`Method::ALL`].
    outcomes: Vec<Outcome>,
    optimal_steps: f64,
}

#[derive(Clone, Debug)]
struct Outcome {
    /// For each search, the result at the width that did best in tuning.
    tuned: Vec<Searched>,
    /// The searches at each factor on the widths. A method without widths has one.
    by_width: Vec<Vec<Searched>>,
    /// The steps of each trial with the customary setting. Only the paper's methods have any.
    customary: Vec<Vec<f64>>,
}

/// How many of [`Method::ALL`] are the paper's.
const OF_PAPER: usize = 4;

fn scores(searches: &[Searched]) -> Vec<f64> {
    searches.iter().map(|search| mean(&search.steps)).collect()
}

impl Experiment for Learning {
    type Settings = Settings;

    const NAME: &str = "fig7";
    const PROSE: &str = include_str!("../prose/fig7.md");
    const COST: f64 = 18.0;

    fn check(settings: &Settings) -> Result<()> {
        let fig7 = &settings.fig7;
        check_range("fig7.searches", fig7.searches, 2..=100)?;
        check_trials(settings, "fig7", fig7.trials, fig7.episodes)?;
        let trials = fig7.searches * fig7.trials;
        check_range("fig7.searches × fig7.trials", trials, 4..=MAX_EPISODES / fig7.episodes)?;
        check_range("fig7.last", fig7.last, 1..=fig7.episodes - 1)?;
        let customary = fig7.customary;
        check_range("fig7.customary.navigate_step", customary.navigate_step, 1e-6..=MAX_STEP_SIZE)?;
        check_range("fig7.customary.parent_step", customary.parent_step, 1e-6..=MAX_STEP_SIZE)?;
        check_range("fig7.customary.epsilon", customary.epsilon, 0.0..=1.0)?;
        check_list("fig7.step_sizes", &fig7.step_sizes, 1e-6..=MAX_STEP_SIZE)?;
        check_list("fig7.epsilons", &fig7.epsilons, 0.0..=1.0)?;
        check_range("fig7.tuning_runs", fig7.tuning_runs, 1..=100)?;
        check_list("fig7.width_factors", &fig7.width_factors, 0.1..=10.0)?;
        // The best policy takes 13 steps an episode.
        check_range("fig7.tuning_budget", fig7.tuning_budget, 14..=1_000_000)?;
        bases::check(settings)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let world = World::new(Taxi::classic())?;
        let graphs = world.graphs()?;
        let context = context.branch("learning");
        let mut outcomes = Vec::new();
        for method in Method::ALL {
            outcomes.push(tune_and_run(settings, context, &world, &graphs, method)?);
        }
        Ok(Self { outcomes, optimal_steps: world.optimal_steps()? })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        findings.metric("optimal_steps", self.optimal_steps);
        for (method, outcome) in Method::ALL.into_iter().zip(&self.outcomes) {
            let id = method.id();
            findings.metric(format!("fig7.{id}.mean_steps"), mean(&scores(&outcome.tuned)));
            findings.metric(
                format!("fig7.{id}.final_steps"),
                outcome.final_steps(&settings.fig7)?.value,
            );
            findings.metric(format!("fig7.{id}.diverged"), outcome.replaced() as f64);
            if !outcome.customary.is_empty() {
                findings.metric(format!("fig7.{id}.untuned_mean_steps"), outcome.untuned()?.value);
            }
        }
        self.claims(findings)
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        let fig7 = &settings.fig7;
        let chart = |title: &str, methods: &[Method], runs: fn(&Outcome) -> Vec<&[f64]>| {
            let mut series = Vec::new();
            for &method in methods {
                let curves = curves(fig7, &runs(&self.outcomes[method as usize]))?;
                series.push(Series::line(method.name(), method as usize, curves.mean()?));
            }
            Result::<_>::Ok(steps_chart(title, fig7, series, self.optimal_steps))
        };
        let of_paper = &Method::ALL[..OF_PAPER];
        let charts = [
            chart("Each method tuned", of_paper, Outcome::tuned_runs)?,
            chart(
                &format!("One setting for all: {}", describe(fig7.customary)),
                of_paper,
                Outcome::customary_runs,
            )?,
            chart(
                "Variants of the recursive bases, tuned",
                &[Recursive, WithoutChildren, Orthonormal],
                Outcome::tuned_runs,
            )?,
            chart("Twice the RBFs, tuned", &[Rbf, DoubledRbf], Outcome::tuned_runs)?,
        ];
        section.figure(Figure::charts("fig07", &charts)?)?;
        section.table("table", table(&self.outcomes, fig7)?)?;
        section.table("widths", self.widths_table(fig7)?)
    }
}

fn tune_and_run(
    settings: &Settings,
    context: Context,
    world: &World,
    graphs: &TaskGraphs,
    method: Method,
) -> Result<Outcome> {
    let fig7 = &settings.fig7;
    let factors = method.width_factors(fig7);
    // Five methods are searched once, and two at each width. Only whole searches move the progress bar.
    let stage =
        context.share(0.9 * factors.len() as f64 / (5 + 2 * fig7.width_factors.len()) as f64);
    let by_width = stage.run_each(context.seed, factors, fig7.searches, |&factor, _, seed| {
        let build = |seed| method.features(settings, world, graphs, factor, seed);
        let features = for_each_run(fig7, context, seed, build)?;
        let searched = search(settings, context, world, &features, factor, seed)?;
        Ok(searched.ok_or("no setting learns within fig7.tuning_budget")?)
    })?;
    let best_width = |index: usize| {
        let searches = by_width.iter().map(|searches| &searches[index]);
        searches.min_by(|a, b| a.loss.total_cmp(&b.loss)).cloned()
    };
    let tuned = (0..fig7.searches).filter_map(best_width).collect();

    let trials = if (method as usize) < OF_PAPER { fig7.searches * fig7.trials } else { 0 };
    let customary = context.run(context.seed.child("customary", 0), trials, |_, seed| {
        let features = method.features(settings, world, graphs, 1.0, seed.child("bases", 0))?;
        Ok(fig7.customary.run(settings, world, &features, u64::MAX, seed)?.steps)
    })?;
    Ok(Outcome { tuned, by_width, customary })
}

impl Outcome {
    fn tuned_runs(&self) -> Vec<&[f64]> {
        self.tuned.iter().map(|search| &search.steps[..]).collect()
    }

    fn customary_runs(&self) -> Vec<&[f64]> {
        self.customary.iter().map(Vec::as_slice).collect()
    }

    /// The mean steps of the last episodes of the tuned trials.
    fn final_steps(&self, fig7: &Figure7) -> Result<Estimate> {
        Ok(Estimate::mean(&curves(fig7, &self.tuned_runs())?.at(fig7.episodes as f64)?)?)
    }

    fn untuned(&self) -> Result<Estimate> {
        Ok(Estimate::mean(&Vec::from_iter(self.customary.iter().map(|steps| mean(steps))))?)
    }

    fn replaced(&self) -> usize {
        self.tuned.iter().map(|search| search.replaced).sum()
    }
}

fn describe(Candidate { navigate_step, parent_step, epsilon }: Candidate) -> String {
    if navigate_step == parent_step {
        format!("α = {navigate_step}, ε = {epsilon}")
    } else {
        format!("α = {navigate_step} and {parent_step}, ε = {epsilon}")
    }
}

fn table(outcomes: &[Outcome], fig7: &Figure7) -> Result<Table> {
    let mut table = Table::new([
        "Method",
        "Features of navigate, get, put",
        "Step of navigate",
        "Step of parents",
        "ε",
        "Factor on widths",
        "Steps an episode",
        &format!("In the last {}", fig7.last),
        "Diverged",
        &format!("Steps with {}", describe(fig7.customary)),
    ]);
    for (method, outcome) in Method::ALL.into_iter().zip(outcomes) {
        let dimensions = Vec::from_iter(outcome.tuned[0].dimensions.iter().map(usize::to_string));
        let untuned = if outcome.customary.is_empty() { None } else { Some(outcome.untuned()?) };
        let mut row: Vec<Field> = vec![method.name().into(), dimensions.join(", ").into()];
        row.extend(chosen_settings(method, &Vec::from_iter(&outcome.tuned)));
        let results: [Field; 4] = [
            format!("{:.3}", Estimate::mean(&scores(&outcome.tuned))?).into(),
            format!("{:.3}", outcome.final_steps(fig7)?).into(),
            outcome.replaced().into(),
            untuned.map(|steps| format!("{steps:.3}")).into(),
        ];
        row.extend(results);
        table.push(row);
    }
    Ok(table)
}

impl Learning {
    fn tuned(&self, method: Method) -> &[Searched] {
        &self.outcomes[method as usize].tuned
    }

    fn excess_ratio(&self, slower: &[Searched], faster: &[Searched]) -> Result<Estimate> {
        excess_ratio(&scores(slower), &scores(faster), self.optimal_steps)
    }

    fn widths_table(&self, fig7: &Figure7) -> Result<Table> {
        let mut table = Table::new([
            "Factor on widths",
            "Steps of RBFs",
            "Excess steps of RBFs over those of recursive bases",
            "Excess steps of RBFs over those of doubled RBFs",
        ]);
        let [plain, doubled] = [Rbf, DoubledRbf].map(|it| &self.outcomes[it as usize].by_width);
        for ((&factor, plain), doubled) in fig7.width_factors.iter().zip(plain).zip(doubled) {
            table.push([
                factor.into(),
                format!("{:.3}", Estimate::mean(&scores(plain))?).into(),
                format!("{:.3}", self.excess_ratio(plain, self.tuned(Recursive))?).into(),
                format!("{:.3}", self.excess_ratio(plain, doubled)?).into(),
            ]);
        }
        Ok(table)
    }

    /// The lead of recursive bases over their best rival. The paper's widths are unknown, so the
    /// interval spans the leads at all of ours.
    fn lead_at_any_width(&self) -> Result<Estimate> {
        let over = |rival| self.excess_ratio(rival, self.tuned(Recursive));
        let (directed, table) = (over(self.tuned(Directed))?, over(self.tuned(Method::Table))?);
        let tuned = Estimate::least(&[directed, table, over(self.tuned(Rbf))?])?;
        let mut leads = Vec::new();
        for rbf in &self.outcomes[Rbf as usize].by_width {
            leads.push(Estimate::least(&[directed, table, over(rbf)?])?);
        }
        Ok(tuned.spanning(&leads))
    }

    /// The gain from doubling the RBFs, with an interval that spans all widths too.
    fn doubling_at_any_width(&self) -> Result<Estimate> {
        let tuned = self.excess_ratio(self.tuned(Rbf), self.tuned(DoubledRbf))?;
        let [plain, doubled] = [Rbf, DoubledRbf].map(|it| &self.outcomes[it as usize].by_width);
        let mut gains = Vec::new();
        for (plain, doubled) in plain.iter().zip(doubled) {
            gains.push(self.excess_ratio(plain, doubled)?);
        }
        Ok(tuned.spanning(&gains))
    }

    fn claims(&self, findings: &mut Findings) -> Result<()> {
        let ratio = |slower, faster| self.excess_ratio(self.tuned(slower), self.tuned(faster));
        Claims::new(findings, "Section 5", Setting::Reconstructed).add(
            "fig7.substantially_quicker",
            "The approach enables hierarchical learning to be substantially quicker.",
            "excess steps of the best of the three rivals over those of recursive bases, with an interval that spans all widths of the RBFs,",
            Rule::AtLeast(SUBSTANTIALLY),
            self.lead_at_any_width()?,
        );
        Claims::new(findings, "Section 4", Setting::Reconstructed).add(
            "doubling_rbfs_barely_helps",
            "Doubling the number of RBFs does not improve learning greatly.",
            "excess steps of RBFs over those of doubled RBFs, with an interval that spans all widths,",
            Rule::Below(SUBSTANTIALLY),
            self.doubling_at_any_width()?,
        );
        let mut questions = Claims::new(findings, "Our question", Setting::Extension);
        for (rival, name) in [
            (Directed, "eigenvectors of the unreduced directed graphs"),
            (Rbf, "RBFs of a tuned width"),
            (Method::Table, "tables"),
        ] {
            questions.add(
                &format!("fig7.recursive_beats_{}", rival.id()),
                &format!("Do recursive bases learn substantially quicker than {name}?"),
                "excess steps of the rival over those of recursive bases",
                Rule::AtLeast(SUBSTANTIALLY),
                ratio(rival, Recursive)?,
            );
        }
        questions
            .add(
                "child_bases_help",
                "Does appending the bases of the tasks below make learning quicker?",
                "excess steps without child bases over those with them",
                Rule::Above(1.0),
                ratio(WithoutChildren, Recursive)?,
            )
            .add(
                "orthonormal_bases_do_no_harm",
                "Is learning about as quick when the joined bases are made orthonormal?",
                "excess steps of orthonormal bases over those of the bases as joined",
                Rule::Below(SUBSTANTIALLY),
                ratio(Orthonormal, Recursive)?,
            );
        Ok(())
    }
}
