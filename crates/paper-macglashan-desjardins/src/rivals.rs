//! Trained agents against planners without skills, on problems that none has seen.

use mdp_core::Seed;
use mdp_experiments::paper::{Context, Result, Section};
use mdp_report::{Claims, Estimate, Field, Findings, Rule, Setting, Table, mean};
use skill_bootstrap::{Agent, Bootstrap, Domain};

use crate::curriculum::{Named, Problem, Pupil};

use crate::settings::Settings;

/// One kind of test problem.
pub(crate) struct Contest<'a, D: Domain> {
    /// It names the seed, the metrics and the claims.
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
    primitives: Planner,
    tuned_primitives: Planner,
    skills: Planner,
    tuned_skills: Planner,
    /// The mean model calls that the agents spent on their curriculum.
    training_calls: f64,
}

/// A planner's weight on the heuristic, and its score in each run.
#[derive(Clone, Debug)]
struct Planner {
    weight: u32,
    scores: Vec<Score>,
}

impl Planner {
    fn column(&self, field: fn(&Score) -> f64) -> Vec<f64> {
        self.scores.iter().map(field).collect()
    }

    fn mean(&self, field: fn(&Score) -> f64) -> f64 {
        mean(&self.column(field))
    }

    fn over(&self, other: &Self, field: fn(&Score) -> f64) -> Result<Estimate> {
        Ok(Estimate::paired_ratio(&self.column(field), &other.column(field))?)
    }
}

/// A planner's means over the problems of one run.
#[derive(Clone, Copy, Debug, Default)]
struct Score {
    model_calls: f64,
    heuristic_calls: f64,
    expansions: f64,
    actions: f64,
    without_fall_back: f64,
    without_failed_skill: f64,
}

impl Score {
    fn all_calls(&self) -> f64 {
        self.model_calls + self.heuristic_calls
    }
}

type Column = (&'static str, fn(&Score) -> f64);

const COLUMNS: [Column; 6] = [
    ("Model calls", |score| score.model_calls),
    ("Heuristic calls", |score| score.heuristic_calls),
    ("Expansions", |score| score.expansions),
    ("Primitives executed", |score| score.actions),
    ("% with no fall-back", |score| score.without_fall_back),
    ("% with no failed skill", |score| score.without_failed_skill),
];

impl<D: Named> Contest<'_, D> {
    fn score(&self, agent: &Agent<D>, seed: Seed) -> Result<Score> {
        let problems = self.settings.contest.problems;
        let share = 1.0 / problems as f64;
        let mut score = Score::default();
        for seed in (0..problems).map(|number| seed.child("problem", number)) {
            let Problem { start, goal } = (self.draw)(seed);
            let execution = agent.execute(self.domain, &start, &goal, seed)?;
            let effort = execution.effort;
            score.model_calls += share * effort.model_calls as f64;
            score.heuristic_calls += share * effort.heuristic_calls as f64;
            score.expansions += share * effort.expansions as f64;
            score.actions += share * execution.actions.len() as f64;
            score.without_fall_back += share * 100.0 * f64::from(effort.fall_backs == 0);
            score.without_failed_skill += share * 100.0 * f64::from(effort.failed_skills == 0);
        }
        Ok(score)
    }

    /// Tests the `pupils`, one in each run, and planners without skills. That takes about this
    /// `share` of the experiment's time.
    pub(crate) fn hold(
        &self,
        context: Context,
        share: f64,
        pupils: &[&Pupil<D>],
    ) -> Result<Standings> {
        let Settings { skills, contest, .. } = self.settings;
        let seed = context.seed.child(self.id, 0);
        let context = context.share(share / 6.0);
        let score = |has_skills: bool, weight: u32, run: usize, seed: Seed| {
            let bootstrap: Bootstrap = skills.bootstrap().heuristic_weight(weight);
            let agent = if has_skills {
                pupils[run].agent.clone().with_settings(bootstrap)?
            } else {
                bootstrap.agent()?
            };
            self.score(&agent, seed)
        };
        let measure = |has_skills: bool, weight: u32| -> Result<Planner> {
            let scores =
                context.run_each(seed, &[weight], pupils.len(), |&weight, run, seed| {
                    score(has_skills, weight, run, seed)
                })?;
            Ok(Planner { weight, scores: scores.concat() })
        };
        let tuned = |has_skills: bool| -> Result<Planner> {
            let loss =
                |&weight: &u32, run, seed| Ok(score(has_skills, weight, run, seed)?.all_calls());
            measure(
                has_skills,
                context.tune(seed, &contest.weights, contest.tuning_runs, loss)?.best,
            )
        };
        Ok(Standings {
            id: self.id,
            name: self.name,
            primitives: measure(false, 1)?,
            tuned_primitives: tuned(false)?,
            skills: measure(true, 1)?,
            tuned_skills: tuned(true)?,
            training_calls: mean(&Vec::from_iter(pupils.iter().map(|pupil| pupil.cost()))),
        })
    }
}

impl Standings {
    /// The model calls of A* over those with skills.
    pub(crate) fn model_call_ratio(&self) -> Result<Estimate> {
        self.primitives.over(&self.skills, |score| score.model_calls)
    }

    /// By how much plans with skills are longer than the shortest.
    fn percent_longer(&self) -> Result<Estimate> {
        let ratio = self.skills.over(&self.primitives, |score| score.actions)?;
        Ok(ratio.map(|ratio| 100.0 * (ratio - 1.0)))
    }

    /// After how many problems the skills have saved what they cost, if they ever do.
    fn problems_to_pay_back(&self) -> Option<f64> {
        let saving = self.primitives.mean(|score| score.model_calls)
            - self.skills.mean(|score| score.model_calls);
        (saving > 0.0).then(|| (self.training_calls / saving).ceil())
    }

    /// `source` is where the paper expects the gain.
    pub(crate) fn judge(&self, source: &str, findings: &mut Findings) -> Result<()> {
        let Self { id, name, primitives, skills, .. } = self;
        let ratio = self.model_call_ratio()?;
        for (metric, value) in [
            ("model_call_ratio", ratio.value),
            ("primitive.model_calls", primitives.mean(|score| score.model_calls)),
            ("skills.model_calls", skills.mean(|score| score.model_calls)),
            ("percent_longer", self.percent_longer()?.value),
            ("solved_without_fall_back", skills.mean(|score| score.without_fall_back)),
            ("solved_without_failed_skill", skills.mean(|score| score.without_failed_skill)),
            ("training.model_calls", self.training_calls),
        ] {
            findings.metric(format!("{id}.{metric}"), value);
        }
        if let Some(problems) = self.problems_to_pay_back() {
            findings.metric(format!("{id}.problems_to_pay_back"), problems);
        }

        Claims::new(findings, source, Setting::Reconstructed).add(
            &format!("{id}.skills_cut_search"),
            &format!("Skills from easier problems cut the search for {name}."),
            "model calls of A* over those with skills",
            Rule::Above(1.0),
            ratio,
        );
        Claims::new(findings, "Our question", Setting::Extension).add(
            &format!("{id}.skills_cut_all_calls"),
            &format!("For {name}, skills cut the search even if the heuristic costs as much as the model."),
            "calls of the model and the heuristic, of A* over those with skills,",
            Rule::Above(1.0),
            primitives.over(skills, Score::all_calls)?,
        ).add(
            &format!("{id}.skills_beat_weighted_search"),
            &format!("For {name}, skills also beat a planner that merely gives up shortest plans."),
            "calls of the model and the heuristic, without skills over with them, each at its tuned weight,",
            Rule::Above(1.0),
            self.tuned_primitives.over(&self.tuned_skills, Score::all_calls)?,
        );
        Ok(())
    }

    /// Adds the table of scores, with the caption in the passage `contest`.
    pub(crate) fn draw(&self, section: &mut Section) -> Result<()> {
        let mut table = Table::new(["Planner"].into_iter().chain(COLUMNS.map(|(title, _)| title)));
        for (name, planner, note) in [
            ("Primitives", &self.primitives, ""),
            ("Primitives", &self.tuned_primitives, " (tuned)"),
            ("Skills", &self.skills, ""),
            ("Skills", &self.tuned_skills, " (tuned)"),
        ] {
            let mut row = vec![Field::from(format!("{name}, weight {}{note}", planner.weight))];
            row.extend(COLUMNS.map(|(_, field)| Field::from(planner.mean(field))));
            table.push(row);
        }
        let payback = match self.problems_to_pay_back() {
            Some(problems) => format!("after {problems} of these problems"),
            None => "never".to_owned(),
        };
        section
            .fill("name", self.name)
            .fill("longer", format!("{:.3}", self.percent_longer()?))
            .fill("training", format!("{:.0}", self.training_calls))
            .fill("payback", payback)
            .table("contest", table)
    }
}
