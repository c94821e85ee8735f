//! Trained agents against planners without skills, on problems that none has seen.

use mdp_core::Seed;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Claims, Estimate, Field, Findings, Rule, Setting, Table, mean};
use skill_bootstrap::{Agent, Bootstrap, Domain};

use crate::curriculum::{Named, Problem, Pupil};

const PROBLEMS: usize = 20;
const WEIGHTS: [u32; 6] = [1, 2, 3, 5, 10, 1000];
const TUNING_RUNS: usize = 3;

/// One kind of test problem.
pub(crate) struct Contest<'a, D: Domain> {
    pub(crate) id: &'a str,
    /// Completes "for …".
    pub(crate) name: &'a str,
    pub(crate) source: &'a str,
    /// The problems that the pupils have seen.
    pub(crate) training: &'a str,
    pub(crate) domain: &'a D,
    /// Draws a problem for this pupil.
    pub(crate) draw: &'a (dyn Fn(Seed) -> Problem<D::State> + Sync),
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
        let (mut score, share) = (Score::default(), 1.0 / PROBLEMS as f64);
        for seed in (0..PROBLEMS).map(|number| seed.child("problem", number)) {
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

    /// Reports the scores, and returns A*'s model calls over those of the `pupils`.
    pub(crate) fn hold(
        &self,
        context: Context,
        pupils: &[&Pupil<D>],
        findings: &mut Findings,
    ) -> Result<Estimate> {
        let Self { id, name, source, training: stages, .. } = *self;
        let seed = context.seed.child(id, 0);
        let planner = |has_skills: bool, weight, run: usize| {
            let settings = Bootstrap::new().heuristic_weight(weight);
            match has_skills {
                true => pupils[run].agent.clone().with_settings(settings),
                false => settings.agent(),
            }
        };
        let tuned = |has_skills| -> Result<u32> {
            let loss = |&weight: &u32, run, seed| {
                Result::<_>::Ok(self.score(&planner(has_skills, weight, run)?, seed)?.all_calls())
            };
            let tuned = context.runner.tune(
                &format!("Tuning for {name}"),
                seed,
                &WEIGHTS,
                TUNING_RUNS,
                loss,
            );
            Ok(tuned.map_err(|error| error.to_string())?.best)
        };
        let sides = [(false, 1), (false, tuned(false)?), (true, 1), (true, tuned(true)?)];
        let scores = context.runner.run_each(
            &format!("Planning for {name}"),
            seed,
            &sides,
            pupils.len(),
            |&(has_skills, weight), run, seed| self.score(&planner(has_skills, weight, run)?, seed),
        )?;
        let column = |side: usize, field: fn(&Score) -> f64| -> Vec<f64> {
            scores[side].iter().map(field).collect()
        };
        let mut table = Table::new(["Planner"].into_iter().chain(COLUMNS.map(|(title, _)| title)));
        for (side, (has_skills, weight)) in sides.into_iter().enumerate() {
            let planner = format!(
                "{}, weight {weight}{}",
                if has_skills { "Skills" } else { "Primitives" },
                ["", " (tuned)"][side % 2]
            );
            table.push(
                [Field::from(planner)]
                    .into_iter()
                    .chain(COLUMNS.map(|(_, field)| mean(&column(side, field)).into())),
            );
        }

        let [exact, skilled] = [0, 2].map(|side| column(side, |score| score.model_calls));
        let [exact_work, tuned_work, skilled_work, tuned_skilled_work] =
            [0, 1, 2, 3].map(|side| column(side, Score::all_calls));
        let ratio = Estimate::paired_ratio(&exact, &skilled)?;
        let longer = Estimate::paired_ratio(
            &column(2, |score| score.actions),
            &column(0, |score| score.actions),
        )?;
        let training = mean(&pupils.iter().map(|pupil| pupil.cost()).collect::<Vec<_>>());
        for (metric, value) in [
            ("model_call_ratio", ratio.value),
            ("primitive.model_calls", mean(&exact)),
            ("skills.model_calls", mean(&skilled)),
            ("percent_longer", 100.0 * (longer.value - 1.0)),
            ("solved_without_fall_back", mean(&column(2, |score| score.without_fall_back))),
            ("solved_without_failed_skill", mean(&column(2, |score| score.without_failed_skill))),
            ("training.model_calls", training),
        ] {
            findings.metric(format!("{id}.{metric}"), value);
        }
        let saving = mean(&exact) - mean(&skilled);
        let mut payback = "never".to_owned();
        if saving > 0.0 {
            let problems = (training / saving).ceil();
            findings.metric(format!("{id}.problems_to_pay_back"), problems);
            payback = format!("after {problems} of these problems");
        }
        let caption = format!(
            "Planning for {name}: means over {} runs of {PROBLEMS} unseen problems. At weight 1, plans with skills run \
             {:.3}% longer than the shortest. The agents had seen {stages}; solving and learning from those cost \
             {training:.0} model calls. Against A*, in model calls alone, that is paid back {payback}.",
            pupils.len(),
            longer.map(|ratio| 100.0 * (ratio - 1.0)),
        );
        findings.tables.push((caption, table));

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
            Estimate::paired_ratio(&exact_work, &skilled_work)?,
        ).add(
            &format!("{id}.skills_beat_weighted_search"),
            &format!("For {name}, skills also beat a planner that merely gives up shortest plans."),
            "calls of the model and the heuristic, without skills over with them, each at its tuned weight,",
            Rule::Above(1.0),
            Estimate::paired_ratio(&tuned_work, &tuned_skilled_work)?,
        );
        Ok(ratio)
    }
}
