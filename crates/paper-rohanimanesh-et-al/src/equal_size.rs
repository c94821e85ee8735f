//! Figure 1 again, with every set at the size of the barycentric features.

use actor_critic::Diagnosis;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_runs};
use mdp_report::{Claims, Estimate, Figure, Findings, Rule, Setting};

use crate::costs::{Costs, PERTURBED};
use crate::feature_sets::{Set, mesh};
use crate::lab::Lab;
use crate::settings::{Settings, check_rates};
use crate::trial::{self, Trial};

const SETS: [Set; 3] = [Set::Pvf, Set::Barycentric, PERTURBED];

#[derive(Clone, Debug)]
pub(crate) struct EqualSize {
    size: f64,
    untrained_cost: f64,
    /// Of each of [`SETS`].
    trials: Vec<Vec<Trial>>,
}

impl EqualSize {
    fn costs<'a>(&'a self, settings: &'a Settings) -> Result<Costs<'a>> {
        let trials = SETS.into_iter().zip(self.trials.iter().map(Vec::as_slice));
        Costs::new(settings, &Vec::from_iter(trials))
    }
}

impl Experiment for EqualSize {
    type Settings = Settings;

    const NAME: &str = "equal-size";
    const PROSE: &str = include_str!("../prose/equal-size.md");
    const COST: f64 = 1.3;

    fn check(settings: &Settings) -> Result<()> {
        trial::check(settings)?;
        check_rates("learner.rates", settings.learner.rates)?;
        Ok(check_runs("equal_size.runs", settings.equal_size.runs)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let lab = Lab::new(settings, context)?;
        let size = Diagnosis::of(&mesh(&settings.features)?, &lab.untrained_states)?.mean_square;
        let context = context.branch("equal size").share(1.0 / SETS.len() as f64);
        let runs = settings.equal_size.runs;
        let mut trials = Vec::new();
        for set in SETS {
            trials.extend(trial::run_at_sizes(context, &lab, set, &[size], runs)?);
        }
        Ok(Self { size, untrained_cost: lab.untrained_cost, trials })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        let costs = self.costs(settings)?;
        costs.record("fig1.equal_size", findings);
        let order = [
            costs.lead(Set::Pvf, &[Set::Barycentric])?,
            costs.lead(Set::Barycentric, &[PERTURBED])?,
        ];
        let final_costs = costs.scores(Set::Pvf, |run| settings.trial.final_cost(run));
        Claims::new(findings, "Figure 1", Setting::Fitted).add(
            "fig1.pvfs_are_best",
            "At one size, PVFs perform best and barycentric features come next (unit features have no size to match).",
            "mean cost at equal size, the lesser of the leads of PVFs over barycentric features and of those over perturbed PVFs",
            Rule::Above(0.0),
            Estimate::least(&order)?,
        );
        Claims::new(findings, "Section 6", Setting::Fitted).add(
            "pvfs_lower_the_cost",
            "With PVFs, rescaled by us, the learner lowers the cost.",
            &format!(
                "the untrained policy's cost less that of the last {} steps, at equal size,",
                settings.trial.judged_text()
            ),
            Rule::Above(0.0),
            Estimate::mean(&final_costs)?.map(|cost| self.untrained_cost - cost),
        );
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        let costs = self.costs(settings)?;
        section.fill("size", format!("{:.2}", self.size));
        for set in [Set::Pvf, Set::Barycentric] {
            section.fill(&set.id(), format!("{:.3}", costs.mean_cost(set)));
        }
        let chart = costs.chart("Sets of one size", &SETS, self.untrained_cost)?;
        section.figure(Figure::charts("fig01_equal_size", &[chart])?)
    }
}
