//! The control that tells the size of features from their independence.

use actor_critic::Diagnosis;
use mdp_experiments::paper::{
    Context, Experiment, Result, Section, check_list, check_range, check_runs,
};
use mdp_report::{
    Axis, Chart, Claims, Estimate, Field, Figure, Findings, Rule, Series, Setting, Table,
    significant,
};

use crate::feature_sets::{IN_THE_PAPER, PAPER_RUNS, Set};
use crate::lab::Lab;
use crate::settings::{Settings, SizeSweep, check_rates};
use crate::trial::{self, Ending, Trial, percent, shown};

/// The percentage of runs that counts as "most".
const MOST: f64 = 50.0;
/// The least loss of converging runs, in points, that counts as "less stable".
const MARGIN: f64 = 10.0;
/// Each dependent set, with an independent one that spans the same functions.
const TWINS: [(Set, Set); 3] =
    [(Set::Mixtures, Set::Unmixed), (Set::Mixtures, Set::Rotated), (Set::RepeatedRbf, Set::Rbf)];
const ADDED: [Set; 4] = [Set::Mixtures, Set::Unmixed, Set::Rotated, Set::RepeatedRbf];

#[derive(Clone, Debug)]
pub(crate) struct Sizes {
    rows: Vec<Row>,
}

#[derive(Clone, Debug)]
struct Row {
    set: Set,
    diagnosis: Diagnosis,
    /// Each size with its trials, from the small to the large.
    trials: Vec<(f64, Vec<Trial>)>,
    /// The percent that converge at the three named sizes.
    small: Estimate,
    middle: Estimate,
    large: Estimate,
    /// For each run at the middle size, 100 if it converged and else 0.
    middle_runs: Vec<f64>,
}

impl Experiment for Sizes {
    type Settings = Settings;

    const NAME: &str = "sizes";
    const PROSE: &str = include_str!("../prose/sizes.md");
    const COST: f64 = 16.0;

    fn check(settings: &Settings) -> Result<()> {
        trial::check(settings)?;
        check_rates("learner.rates", settings.learner.rates)?;
        check_runs("sizes.runs", settings.sizes.runs)?;
        check_runs("sizes.twin_runs", settings.sizes.twin_runs)?;
        check_runs("sizes.other_runs", settings.sizes.other_runs)?;
        let SizeSweep { small, large, .. } = settings.sizes;
        check_range("sizes.small", small, 1e-9..=1e9)?;
        check_range("sizes.large", large, small..=1e9)?;
        check_range("sizes.middle", settings.sizes.middle, small..=large)?;
        check_range("the length of sizes.between", settings.sizes.between.len(), 1..=20)?;
        Ok(check_list("sizes.between", &settings.sizes.between, 1e-9..=1e9)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let lab = Lab::new(settings, context)?;
        // Unit features have no size to rescale.
        let of_paper = IN_THE_PAPER.map(|(set, _)| set).into_iter().filter(|&set| set != Set::Unit);
        let sets = Vec::from_iter(of_paper.chain(ADDED));
        // Each set has three stages.
        let context = context.branch("scale").share(1.0 / (3 * sets.len()) as f64);
        let rows = sets.into_iter().map(|set| Row::measure(context, &lab, set));
        Ok(Self { rows: rows.collect::<Result<_>>()? })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        let rows = &self.rows;
        let SizeSweep { small, middle, large, .. } = settings.sizes;
        for row in rows {
            let id = row.set.id();
            findings.metric(format!("size_{middle}.{id}.converged"), row.middle.value);
            findings.metric(format!("rescaled.{id}.converged"), row.small.value);
            findings.metric(format!("enlarged.{id}.converged"), row.large.value);
        }
        findings.metric("rescaled.worst.converged", self.worst_when_small()?);
        findings.metric("enlarged.best.converged", self.best_when_large()?);

        let of = |sets: &[Set], size: fn(&Row) -> Estimate| -> Vec<Estimate> {
            rows.iter().filter(|row| sets.contains(&row.set)).map(size).collect()
        };
        let failing = IN_THE_PAPER.into_iter().filter(|&(_, converged)| converged < PAPER_RUNS / 2);
        let failing = Vec::from_iter(failing.map(|(set, _)| set));

        Claims::new(findings, "Our question", Setting::Extension)
            .add(
                "independent_sets_converge_when_large",
                "Do PVFs or barycentric features still converge when they are made as large as the polynomials?",
                &format!("percent of runs that converge at a mean ‖ρ‖² of {large}, for the better of the two,"),
                Rule::Above(MOST),
                Estimate::greatest(&of(&[Set::Pvf, Set::Barycentric], |row| row.large))?,
            )
            .add(
                "failing_sets_fail_when_small",
                "Do RBFs, polynomials or strongly perturbed PVFs still fail when they are made small?",
                &format!("percent of runs that converge at a mean ‖ρ‖² of {small}, for the worst of them,"),
                Rule::Below(MOST),
                Estimate::least(&of(&failing, |row| row.small))?,
            );
        let runs_of =
            |set| rows.iter().find(|row| row.set == set).map_or(&[][..], |row| &row.middle_runs);
        let mut losses = Vec::new();
        for (dependent, twin) in TWINS {
            losses.push(Estimate::paired_difference(runs_of(twin), runs_of(dependent))?);
        }
        Claims::new(findings, "Our question", Setting::Extension).add(
            "dependent_sets_are_less_stable",
            "Is any dependent set less stable than an independent twin that spans the same functions?",
            &format!(
                "percent of runs that converge at a mean ‖ρ‖² of {middle}, twin less dependent set, for the worst of \
                 three pairs (the margin is ours)"
            ),
            Rule::AtLeast(MARGIN),
            Estimate::greatest(&losses)?,
        );
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        let SizeSweep { small, middle, large, .. } = settings.sizes;
        let at = |size| format!("Converged at {size}");
        let mut table = Table::new([
            "Features",
            "Number",
            "Rank",
            "Spans 1",
            "Condition",
            &at(small),
            &at(middle),
            &at(large),
        ]);
        for Row { set, diagnosis, small, middle, large, .. } in &self.rows {
            let row: [Field; 8] = [
                set.name(&settings.features).into(),
                format!("{} ({} active)", diagnosis.dimension, diagnosis.active).into(),
                diagnosis.rank.into(),
                if diagnosis.spans_constant { "yes" } else { "no" }.into(),
                significant(diagnosis.condition, 2).into(),
                shown(*small),
                shown(*middle),
                shown(*large),
            ];
            table.push(row);
        }
        section.fill("worst", format!("{:.0}", self.worst_when_small()?));
        section.fill("best", format!("{:.0}", self.best_when_large()?));
        section.table("table", table)?;
        section.figure(Figure::charts("scale", &charts(settings, &self.rows)?)?)
    }
}

impl Sizes {
    fn worst_when_small(&self) -> Result<f64> {
        Ok(Estimate::least(&Vec::from_iter(self.rows.iter().map(|row| row.small)))?.value)
    }

    fn best_when_large(&self) -> Result<f64> {
        Ok(Estimate::greatest(&Vec::from_iter(self.rows.iter().map(|row| row.large)))?.value)
    }
}

impl Row {
    fn measure(context: Context, lab: &Lab, set: Set) -> Result<Self> {
        let sizes = &lab.settings.sizes;
        let run = |sizes: &[f64], runs| -> Result<Vec<(f64, Vec<Trial>)>> {
            let trials = trial::run_at_sizes(context, lab, set, sizes, runs)?;
            Ok(sizes.iter().copied().zip(trials).collect())
        };
        let is_twin = TWINS.iter().any(|&(dependent, twin)| set == dependent || set == twin);
        let ends = run(&[sizes.small, sizes.large], sizes.runs)?;
        let at_middle =
            run(&[sizes.middle], if is_twin { sizes.twin_runs } else { sizes.other_runs })?;
        let between = run(&sizes.between, sizes.other_runs)?;

        let small = percent(&ends[0].1, Ending::Converged)?;
        let large = percent(&ends[1].1, Ending::Converged)?;
        let middle = percent(&at_middle[0].1, Ending::Converged)?;
        let score = |trial: &Trial| 100.0 * f64::from(trial.ending == Ending::Converged);
        let middle_runs = at_middle[0].1.iter().map(score).collect();
        let mut trials = Vec::from_iter(ends.into_iter().chain(at_middle).chain(between));
        trials.sort_by(|a, b| a.0.total_cmp(&b.0));
        let diagnosis = Diagnosis::of(&set.features(lab, context.seed)?, &lab.nodes)?;
        Ok(Self { set, diagnosis, trials, small, middle, large, middle_runs })
    }
}

fn charts(settings: &Settings, rows: &[Row]) -> Result<Vec<Chart>> {
    // Rescaled, all the perturbed PVFs are nearly pure noise and behave alike, so one stands for them.
    let of_paper = [Set::Pvf, Set::Barycentric, Set::Rbf, Set::Polynomial, Set::Noise(1.0)];
    let panels = [
        ("The paper's sets", &of_paper[..], Ending::Converged, "converge"),
        ("The paper's sets", &of_paper, Ending::BlewUp, "blow up"),
        (
            "Mixtures and their twins",
            &[Set::Mixtures, Set::Unmixed, Set::Rotated],
            Ending::Converged,
            "converge",
        ),
        ("RBFs once and twice", &[Set::Rbf, Set::RepeatedRbf], Ending::Converged, "converge"),
    ];
    let mut charts = Vec::new();
    for (title, sets, ending, verb) in panels {
        let line = |row: &Row| {
            let points =
                row.trials.iter().map(|(size, trials)| Ok((*size, percent(trials, ending)?)));
            Ok(Series::line(
                row.set.name(&settings.features),
                row.set.style(),
                points.collect::<Result<Vec<_>>>()?,
            ))
        };
        charts.push(Chart {
            title: format!("{title}: runs that {verb}"),
            x: Axis::logarithmic("Mean ‖ρ‖² after rescaling"),
            y: Axis::linear("Percent of runs"),
            series: rows
                .iter()
                .filter(|row| sets.contains(&row.set))
                .map(line)
                .collect::<Result<_>>()?,
        });
    }
    Ok(charts)
}
