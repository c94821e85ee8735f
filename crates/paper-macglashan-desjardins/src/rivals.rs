//! Trained agents against planners without skills, on problems that none has seen.

use mdp_core::Seed;
use mdp_experiments::paper::{Context, Result, Section, with_commas};
use mdp_report::{
    Axis, Chart, Claims, Estimate, Field, Figure, Findings, Rule, Series, Setting, Table, mean,
};
use skill_bootstrap::{Agent, Domain};

use crate::advice::{Advice, Tally};
use crate::curriculum::{Named, Problem, Pupil};
use crate::settings::Settings;

/// One kind of test problem.
pub(crate) struct Contest<'a, D: Domain> {
    /// It names the seed, the metrics, the claims and the figure.
    pub(crate) id: &'static str,
    /// Completes "for …".
    pub(crate) name: &'static str,
    pub(crate) settings: &'a Settings,
    pub(crate) domain: &'a D,
    /// Draws a problem.
    pub(crate) draw: &'a (dyn Fn(Seed) -> Problem<D::State> + Sync),
}

/// How each planner did in a [`Contest`].
#[derive(Clone, Debug)]
pub(crate) struct Standings {
    id: &'static str,
    name: &'static str,
    /// One for each weight. The first weight is 1, which without skills is A*.
    primitives: Vec<Planner>,
    skills: Vec<Planner>,
    /// Skills that are told less, at the weight that suits the others best.
    controls: Vec<(&'static str, Planner)>,
    /// The mean calls of both models that the agents spent on their curriculum.
    training_calls: f64,
}

/// A planner's weight on the heuristic, and its score in each run.
#[derive(Clone, Debug)]
struct Planner {
    weight: u32,
    scores: Vec<Score>,
}

type Measure = fn(&Score) -> f64;

impl Planner {
    fn column(&self, measure: Measure) -> Vec<f64> {
        self.scores.iter().map(measure).collect()
    }

    fn mean(&self, measure: Measure) -> f64 {
        mean(&self.column(measure))
    }

    fn over(&self, other: &Self, measure: Measure) -> Result<Estimate> {
        Ok(Estimate::paired_ratio(&self.column(measure), &other.column(measure))?)
    }
}

/// The first of the `planners` with the least `measure`.
fn cheapest(planners: &[Planner], measure: Measure) -> &Planner {
    let cheaper = |a: &&Planner, b: &&Planner| a.mean(measure).total_cmp(&b.mean(measure));
    planners.iter().min_by(cheaper).unwrap_or(&planners[0])
}

/// A planner's means over the problems of one run.
#[derive(Clone, Copy, Debug, Default)]
struct Score {
    model_calls: f64,
    effect_calls: f64,
    heuristic_calls: f64,
    hint_calls: f64,
    predicate_calls: f64,
    operators: f64,
    actions: f64,
    without_fall_back: f64,
    without_failed_skill: f64,
}

const MODEL_CALLS: Measure = |score| score.model_calls;
const ALL_CALLS: Measure = |score| {
    score.model_calls
        + score.effect_calls
        + score.heuristic_calls
        + score.hint_calls
        + score.predicate_calls
};

const ROWS: [(&str, Measure); 10] = [
    ("Calls of the primitives' model", MODEL_CALLS),
    ("Calls of the skills' written effects", |score| score.effect_calls),
    ("Calls of the heuristic", |score| score.heuristic_calls),
    ("Calls for features and properties", |score| score.hint_calls),
    ("Tests of predicates", |score| score.predicate_calls),
    ("All calls", ALL_CALLS),
    ("Steps in the plan", |score| score.operators),
    ("Primitives executed", |score| score.actions),
    ("% with no fall-back", |score| score.without_fall_back),
    ("% with no failed skill", |score| score.without_failed_skill),
];

impl<D: Named> Contest<'_, D> {
    fn score(&self, domain: &D, agent: &Agent<D>, seed: Seed) -> Result<Score> {
        let problems = self.settings.contest.problems;
        let share = 1.0 / problems as f64;
        let mut score = Score::default();
        for seed in (0..problems).map(|number| seed.child("problem", number)) {
            let Problem { start, goal } = (self.draw)(seed);
            let tally = Tally::start();
            let execution = agent.execute(domain, &start, &goal, seed)?;
            let effort = execution.effort;
            score.model_calls += share * effort.model_calls as f64;
            score.effect_calls += share * tally.calls(Advice::Effect);
            score.heuristic_calls += share * effort.heuristic_calls as f64;
            score.hint_calls += share * tally.calls(Advice::Hint);
            score.predicate_calls += share * tally.calls(Advice::Predicate);
            score.operators += share * execution.plan.operators.len() as f64;
            score.actions += share * execution.actions.len() as f64;
            score.without_fall_back += share * 100.0 * f64::from(effort.fall_backs == 0);
            score.without_failed_skill += share * 100.0 * f64::from(effort.failed_skills == 0);
        }
        Ok(score)
    }

    /// A planner for each of the `weights`, with the skills of each run's pupil or with none.
    fn measure(
        &self,
        context: Context,
        domain: &D,
        pupils: Option<&[&Pupil<D>]>,
        weights: &[u32],
    ) -> Result<Vec<Planner>> {
        let seed = context.seed.child(self.id, 0);
        let scores =
            context.run_each(seed, weights, self.settings.runs, |&weight, run, seed| {
                let bootstrap = self.settings.skills.bootstrap().heuristic_weight(weight);
                let agent = match pupils {
                    Some(pupils) => pupils[run].agent.clone().with_settings(bootstrap)?,
                    None => bootstrap.agent()?,
                };
                self.score(domain, &agent, seed)
            })?;
        Ok(weights.iter().zip(scores).map(|(&weight, scores)| Planner { weight, scores }).collect())
    }

    /// Adds to the `standings` how the `pupils` do in a `domain` that tells them less.
    pub(crate) fn add_control(
        &self,
        context: Context,
        standings: &mut Standings,
        name: &'static str,
        domain: &D,
        pupils: &[&Pupil<D>],
    ) -> Result<()> {
        let weight = cheapest(&standings.skills, ALL_CALLS).weight;
        let planner = self.measure(context, domain, Some(pupils), &[weight])?.remove(0);
        standings.controls.push((name, planner));
        Ok(())
    }

    /// Tests the `pupils`, one in each run, and planners without skills, at every weight. That takes
    /// about this `share` of the experiment's time.
    pub(crate) fn hold(
        &self,
        context: Context,
        share: f64,
        pupils: &[&Pupil<D>],
    ) -> Result<Standings> {
        let (context, weights) = (context.share(share / 3.0), &self.settings.contest.weights);
        let mut standings = Standings {
            id: self.id,
            name: self.name,
            primitives: self.measure(context, self.domain, None, weights)?,
            skills: self.measure(context, self.domain, Some(pupils), weights)?,
            controls: Vec::new(),
            training_calls: mean(&Vec::from_iter(pupils.iter().map(|pupil| pupil.cost()))),
        };
        let (name, domain) = ("Skills without written effects", self.domain.without_effects());
        self.add_control(context, &mut standings, name, &domain, pupils)?;
        Ok(standings)
    }
}

impl Standings {
    /// The steps of the shortest plan of primitives over those of the plan with skills.
    pub(crate) fn compaction(&self) -> Result<Estimate> {
        self.primitives[0].over(&self.skills[0], |score| score.operators)
    }

    /// The `measure` without skills over that with them, each side at its best weight. The interval
    /// comes from every pair of weights, so it does not rest on one lucky choice.
    fn saving(&self, measure: Measure) -> Result<Estimate> {
        let mut against_each_rival = Vec::new();
        for rival in &self.primitives {
            let ratios = self.skills.iter().map(|skills| rival.over(skills, measure));
            against_each_rival.push(Estimate::greatest(&ratios.collect::<Result<Vec<_>>>()?)?);
        }
        Ok(Estimate::least(&against_each_rival)?)
    }

    /// Records the metrics.
    pub(crate) fn record(&self, findings: &mut Findings) -> Result<()> {
        let (a_star, skills) = (&self.primitives[0], &self.skills[0]);
        let weighted = cheapest(&self.primitives, MODEL_CALLS);
        let length = skills.over(a_star, |score| score.actions)?.value;
        for (metric, value) in [
            ("model_call_ratio", a_star.over(skills, MODEL_CALLS)?.value),
            ("weighted.model_call_ratio", a_star.over(weighted, MODEL_CALLS)?.value),
            ("primitive.model_calls", a_star.mean(MODEL_CALLS)),
            ("skills.model_calls", skills.mean(MODEL_CALLS)),
            ("skills.effect_calls", skills.mean(|score| score.effect_calls)),
            ("percent_longer", 100.0 * (length - 1.0)),
            ("solved_without_fall_back", skills.mean(|score| score.without_fall_back)),
            ("solved_without_failed_skill", skills.mean(|score| score.without_failed_skill)),
            ("training.model_calls", self.training_calls),
        ] {
            findings.metric(format!("{}.{metric}", self.id), value);
        }
        Ok(())
    }

    /// Records the metrics, and asks whether skills save anything that a weight alone does not.
    pub(crate) fn judge(&self, findings: &mut Findings) -> Result<()> {
        let Self { id, name, .. } = self;
        Claims::new(findings, "Our question", Setting::Extension)
            .add(
                &format!("{id}.skills_cut_model_calls"),
                &format!("For {name}, do skills beat weighted search if only the primitives' model costs anything?"),
                "calls of that model, without skills over with them, each at its best weight,",
                Rule::Above(1.0),
                self.saving(MODEL_CALLS)?,
            )
            .add(
                &format!("{id}.skills_beat_weighted_search"),
                &format!("For {name}, do skills beat weighted search if all that they are told is counted?"),
                "all calls of the domain, without skills over with them, each at its best weight,",
                Rule::Above(1.0),
                self.saving(ALL_CALLS)?,
            );
        self.record(findings)
    }

    /// Calls against the weight, by both ways of counting.
    pub(crate) fn figure(&self) -> Result<Figure> {
        let mut charts = Vec::new();
        for (title, measure) in
            [("The primitives' model alone", MODEL_CALLS), ("All calls of the domain", ALL_CALLS)]
        {
            let mut series = Vec::new();
            for (label, style, planners) in
                [("Without skills", 1, &self.primitives), ("With skills", 0, &self.skills)]
            {
                let mut points = Vec::new();
                for planner in planners {
                    // Costs are skewed, and an interval on their logarithms stays above 0.
                    let logarithms = planner.column(measure).into_iter().map(libm::log);
                    let calls = Estimate::mean(&Vec::from_iter(logarithms))?.map(libm::exp);
                    points.push((f64::from(planner.weight), calls));
                }
                series.push(Series::line(label, style, points));
            }
            charts.push(Chart {
                title: title.into(),
                x: Axis::logarithmic("Weight of the heuristic"),
                y: Axis::logarithmic("Calls for a problem"),
                series,
            });
        }
        Ok(Figure::charts(format!("{}-search", self.id.replace('_', "-")), &charts)?)
    }

    /// Adds the table of scores, with the caption in the passage `contest`.
    pub(crate) fn tabulate(&self, section: &mut Section) -> Result<()> {
        let mut planners = vec![
            ("No skills", &self.primitives[0]),
            ("No skills", cheapest(&self.primitives, ALL_CALLS)),
            ("Skills", &self.skills[0]),
            ("Skills", cheapest(&self.skills, ALL_CALLS)),
        ];
        planners.extend(self.controls.iter().map(|(name, planner)| (*name, planner)));
        planners.dedup_by_key(|(name, planner)| (*name, planner.weight));
        let titles = planners.iter().map(|(name, it)| format!("{name}, weight {}", it.weight));
        let mut table = Table::new(["For a problem".to_owned()].into_iter().chain(titles));
        for (title, measure) in ROWS {
            let means = planners.iter().map(|(_, planner)| Field::from(planner.mean(measure)));
            table.push([title.into()].into_iter().chain(means));
        }
        section
            .fill("name", self.name)
            .fill("training", with_commas(100 * (self.training_calls / 100.0).round() as u64))
            .table("contest", table)
    }
}
