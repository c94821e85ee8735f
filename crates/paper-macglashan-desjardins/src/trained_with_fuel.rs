//! Section 3.1 with its fuel: skills that are learned where the tank can run dry.

use mdp_core::Seed;
use mdp_domains::taxi::Taxi;
use mdp_experiments::Curves;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range};
use mdp_report::{Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting, mean};

use crate::curriculum::{Pupil, mean_over};
use crate::rivals::{Contest, Standings};
use crate::settings::{FuelTraining, MAX_PROBLEMS, MAX_RUNS, Settings};
use crate::taxi::{curriculum_seed, learn_drives_and_deliveries};
use crate::taxi_world::{FeatureKind, TaxiWorld};

/// Each way of training: its id, its name and its style.
const CONDITIONS: [(&str, &str, usize); 3] = [
    ("seeing", "Trained with fuel, and sees it", 0),
    ("blind", "Trained with fuel, but blind to it", 2),
    ("without", "Trained without fuel", 1),
];

#[derive(Clone, Debug)]
pub(crate) struct TrainedWithFuel {
    /// For each of [`CONDITIONS`], the percent of deliveries that Transport makes alone, by the fuel at
    /// the start.
    deliveries: Vec<Curves>,
    standings: Standings,
}

impl Experiment for TrainedWithFuel {
    type Settings = Settings;

    const NAME: &str = "trained-with-fuel";
    const PROSE: &str = include_str!("../prose/trained-with-fuel.md");
    const COST: f64 = 7.0;

    fn check(settings: &Settings) -> Result<()> {
        let FuelTraining { runs, ref contest, control_runs } = settings.trained_with_fuel;
        settings.skills.check()?;
        check_range("trained_with_fuel.runs", runs, 2..=MAX_RUNS)?;
        contest.check_with_a_star("trained_with_fuel.contest")?;
        check_range("trained_with_fuel.control_runs", control_runs, 2..=MAX_RUNS)?;
        check_range("taxi.problems", settings.taxi.problems, 1..=MAX_PROBLEMS)?;
        settings.taxi.fuel.check()
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let FuelTraining { runs, ref contest, control_runs } = settings.trained_with_fuel;
        let settings = &settings.with_counts(runs, contest);
        let fuel = &settings.taxi.fuel;
        let plain = TaxiWorld::new(fuel.taxi()?);
        let station = Some(plain.taxi.map().state(fuel.station)?);
        let blind = TaxiWorld { station, ..plain.clone() };
        let seeing = TaxiWorld { feature_kind: FeatureKind::Fuel, ..blind.clone() };
        // For each condition, the world of training and that of the test.
        let worlds =
            [(&seeing, &seeing), (&blind, &blind), (&TaxiWorld::new(Taxi::classic()), &plain)];
        let train = |&(training, test): &(&TaxiWorld, &TaxiWorld), _, seed: Seed| {
            let novice = Pupil::new(settings.skills.bootstrap())?;
            let pupil = learn_drives_and_deliveries(settings, training, novice, seed)?;
            let mut percents = Vec::new();
            for level in fuel.least..=fuel.most {
                let problems = test.every_delivery().filter(|it| it.start.fuel == level);
                percents.push(mean_over(problems, |it| test.skill_score(&pupil.agent, &it))?);
            }
            Ok((pupil, percents))
        };
        let seed = curriculum_seed(context);
        let context = context.share(0.45);
        let mut runs = context.run_each(seed, &worlds[..1], settings.runs, train)?;
        runs.extend(context.run_each(seed, &worlds[1..], control_runs, train)?);

        let mut deliveries = Vec::new();
        for runs in &runs {
            let levels = (fuel.least..=fuel.most).map(|level| level as f64);
            deliveries.push(Curves::new(levels, runs.iter().map(|run| run.1.clone()).collect())?);
        }
        let contest = Contest {
            id: "trained_with_fuel",
            name: "a delivery with fuel, after training with it",
            settings,
            domain: &seeing,
            draw: |world, seed| world.random_deliveries(1, seed),
        };
        let pupils = Vec::from_iter(runs[0].iter().map(|(pupil, _)| pupil));
        Ok(Self { deliveries, standings: contest.hold(context, 0.1, &pupils)? })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        let percents = Vec::from_iter(self.deliveries.iter().map(Curves::run_means));
        for ((id, ..), percents) in CONDITIONS.iter().zip(&percents) {
            findings.metric(format!("trained_with_fuel.{id}.transport_alone"), mean(percents));
        }
        Claims::new(findings, "Section 3.1", Setting::Extension)
            .add(
                "trained_with_fuel.transport_gains",
                "Does Transport deliver more often where fuel runs out, if it was trained there, sees the fuel and is told the station?",
                "percent of deliveries that it makes alone, trained with fuel minus trained without,",
                Rule::Above(0.0),
                Estimate::difference(&percents[0], &percents[2])?,
            )
            .add(
                "trained_with_fuel.gives_one_action",
                "Does a delivery with fuel then average about one action, as it does without fuel?",
                "mean steps in a plan, which must round to 1,",
                Rule::Below(1.5),
                self.standings.steps_with_skills()?,
            );
        self.standings.judge(findings)
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let mut series = Vec::new();
        for (&(_, name, style), curves) in CONDITIONS.iter().zip(&self.deliveries) {
            series.push(Series::line(name, style, curves.mean()?));
        }
        let chart = Chart {
            title: "Transport alone".into(),
            x: Axis::linear("Fuel at the start"),
            y: Axis::linear("% of deliveries made").including(0.0),
            series,
        };
        section.figure(Figure::charts("trained-with-fuel", &[chart])?)?;
        self.standings.tabulate(section)
    }
}
