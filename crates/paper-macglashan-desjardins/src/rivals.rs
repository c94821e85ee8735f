//! Trained agents against planners without skills, on problems that none has seen.

use mdp_core::Seed;
use mdp_experiments::paper::{Context, Result, Section};
use mdp_report::{Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting, mean};
use skill_bootstrap::Domain;

use crate::advice::{EffectModel, Tally};
use crate::curriculum::{Problem, Pupil, World};
use crate::scores::{
    self, ALL_CALLS, MODEL_CALLS, Measure, Planner, STEPS, Score, Solved, cheapest,
};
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
    pub(crate) draw: fn(&D, Seed) -> Problem<D::State>,
}

/// How each planner did in a [`Contest`].
#[derive(Clone, Debug)]
pub(crate) struct Standings {
    id: &'static str,
    name: &'static str,
    /// One for each weight. The first weight is 1, which without skills is A*.
    primitives: Vec<Planner>,
    skills: Vec<Planner>,
    /// Skills with less help from the domain, at the weight that is best for `skills`.
    controls: Vec<(&'static str, Planner)>,
    /// The mean calls of both models that the agents spent on their curriculum.
    training_calls: f64,
}

impl<D: World> Contest<'_, D> {
    /// The score of `solve` on the problems of the run that has this `seed`.
    pub(crate) fn score_by(
        &self,
        seed: Seed,
        solve: impl Fn(&Problem<D::State>, Seed) -> Result<Solved>,
    ) -> Result<Score> {
        let problems = self.settings.contest.problems;
        let mut score = Score::default();
        for seed in (0..problems).map(|number| seed.child("problem", number)) {
            let problem = (self.draw)(self.domain, seed);
            let tally = Tally::start();
            score.add(1.0 / problems as f64, solve(&problem, seed)?, &tally);
        }
        Ok(score)
    }

    /// A planner for each of the `weights`. `score` gets the weight, the run and its seed.
    pub(crate) fn measure_by(
        &self,
        context: Context,
        weights: &[u32],
        score: impl Fn(u32, usize, Seed) -> Result<Score> + Sync,
    ) -> Result<Vec<Planner>> {
        let seed = context.seed.child(self.id, 0);
        let scores =
            context.run_each(seed, weights, self.settings.runs, |&weight, run, seed| {
                score(weight, run, seed)
            })?;
        Ok(weights.iter().zip(scores).map(|(&weight, scores)| Planner { weight, scores }).collect())
    }

    /// A planner for each of the `weights`, with the skills of each run's pupil or with none.
    pub(crate) fn measure(
        &self,
        context: Context,
        domain: &D,
        pupils: Option<&[&Pupil<D>]>,
        weights: &[u32],
    ) -> Result<Vec<Planner>> {
        self.measure_by(context, weights, |weight, run, seed| {
            let bootstrap = self.settings.skills.bootstrap().heuristic_weight(weight);
            let (agent, domain) = match pupils.map(|pupils| pupils[run]) {
                Some(pupil) => (pupil.agent.clone().with_settings(bootstrap)?, pupil.view(domain)),
                None => (bootstrap.agent()?, domain.clone()),
            };
            self.score_by(seed, |Problem { start, goal }, seed| {
                let done = agent.execute(&domain, start, goal, seed)?;
                let steps = done.plan.operators.len();
                Ok(Solved { effort: done.effort, steps, actions: done.actions.len() })
            })
        })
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
        let context = context.share(share / 3.0);
        let weights = &self.settings.contest.weights;
        let mut standings = Standings {
            id: self.id,
            name: self.name,
            primitives: self.measure(context, self.domain, None, weights)?,
            skills: self.measure(context, self.domain, Some(pupils), weights)?,
            controls: Vec::new(),
            training_calls: mean(&Vec::from_iter(pupils.iter().map(|pupil| pupil.cost()))),
        };
        let domain = self.domain.with_effect_model(EffectModel::None);
        self.add_control(context, &mut standings, "Skills without effects", &domain, pupils)?;
        Ok(standings)
    }
}

impl Standings {
    /// The steps of the shortest plan of primitives over those of the plan with skills.
    pub(crate) fn compaction(&self) -> Result<Estimate> {
        self.primitives[0].over(&self.skills[0], STEPS)
    }

    /// The steps in a plan with skills, at weight 1.
    pub(crate) fn steps_with_skills(&self) -> Result<Estimate> {
        self.skills[0].estimate(STEPS)
    }

    /// The `measure` without skills over that with them, each side at its best weight.
    fn saving(&self, measure: Measure) -> Result<Estimate> {
        scores::saving(&self.primitives, &self.skills, measure)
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
                    points.push((f64::from(planner.weight), planner.geometric_mean(measure)?));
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
        section
            .fill("name", self.name)
            .fill("training", scores::rounded(self.training_calls))
            .table("contest", scores::table(&planners))
    }
}
