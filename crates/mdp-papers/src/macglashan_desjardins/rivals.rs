//! Trained agents against planners without skills, on problems that none has seen.

use mdp_core::Seed;
use mdp_report::{Estimate, Field, Findings, Rule, Setting, Table, mean};
use skill_bootstrap::{Agent, Bootstrap, Domain};

use super::curriculum::{Named, Problem, Pupil};
use crate::claims::Claims;
use crate::paper::{Context, Result};

const PROBLEMS: usize = 20;
const WEIGHTS: [u32; 5] = [2, 3, 5, 10, 1000];

/// One kind of test problem.
pub(super) struct Contest<'a, D: Domain> {
    pub(super) id: &'a str,
    /// Completes "for …".
    pub(super) name: &'a str,
    pub(super) source: &'a str,
    pub(super) domain: &'a D,
    /// Draws a problem for this pupil.
    pub(super) draw: &'a (dyn Fn(Seed) -> Problem<D::State> + Sync),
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
    pub(super) fn hold(
        &self,
        context: Context,
        pupils: &[&Pupil<D>],
        findings: &mut Findings,
    ) -> Result<Estimate> {
        let Self { id, name, source, .. } = *self;
        let seed = context.seed.child(id, 0);
        let weighted = |weight| Bootstrap::new().heuristic_weight(weight).agent();
        let loss = |&weight: &u32, _, seed| {
            Result::<_>::Ok(self.score(&weighted(weight)?, seed)?.model_calls)
        };
        let weight =
            context.runner.tune(&format!("Tuning the rival for {name}"), seed, &WEIGHTS, 3, loss);
        let weight = weight.map_err(|error| error.to_string())?.best;

        let rivals = [weighted(1)?, weighted(weight)?];
        let scores = context.runner.run_each(
            &format!("Planning for {name}"),
            seed,
            &[0, 1, 2],
            pupils.len(),
            |&side, run, seed| self.score(rivals.get(side).unwrap_or(&pupils[run].agent), seed),
        )?;
        let column = |side: usize, field: fn(&Score) -> f64| -> Vec<f64> {
            scores[side].iter().map(field).collect()
        };
        let mut table = Table::new(["Planner"].into_iter().chain(COLUMNS.map(|(title, _)| title)));
        for (side, planner) in
            ["A*".into(), format!("A* with weight {weight}"), "With skills".into()]
                .into_iter()
                .enumerate()
        {
            table.push(
                [Field::from(planner)]
                    .into_iter()
                    .chain(COLUMNS.map(|(_, field)| mean(&column(side, field)).into())),
            );
        }

        let [exact, greedy, skilled] =
            [0, 1, 2].map(|side| column(side, |score| score.model_calls));
        let ratio = Estimate::paired_ratio(&exact, &skilled)?;
        let longer = Estimate::paired_ratio(
            &column(2, |score| score.actions),
            &column(0, |score| score.actions),
        )?;
        let training = mean(&pupils.iter().map(|pupil| pupil.cost()).collect::<Vec<_>>());
        for (metric, value) in [
            ("model_call_ratio", ratio.value),
            ("primitive.model_calls", mean(&exact)),
            ("weighted.model_calls", mean(&greedy)),
            ("skills.model_calls", mean(&skilled)),
            ("percent_longer", 100.0 * (longer.value - 1.0)),
            ("solved_without_fall_back", mean(&column(2, |score| score.without_fall_back))),
            ("solved_without_failed_skill", mean(&column(2, |score| score.without_failed_skill))),
            ("training.model_calls", training),
        ] {
            findings.metric(format!("{id}.{metric}"), value);
        }
        let mut payback = |rival: &str, calls: &[f64]| {
            let saving = mean(calls) - mean(&skilled);
            if saving <= 0.0 {
                return "never".to_owned();
            }
            let problems = (training / saving).ceil();
            findings.metric(format!("{id}.problems_to_pay_back_against_{rival}"), problems);
            format!("after {problems} of these problems")
        };
        let caption = format!(
            "Planning for {name}: means over {} runs of {PROBLEMS} unseen problems. Plans with skills run {:.3}% longer \
             than the shortest. The whole curriculum, solving and learning, cost {training:.0} model calls. Against A* \
             that is paid back {}, and against weighted A* {}.",
            pupils.len(),
            longer.map(|ratio| 100.0 * (ratio - 1.0)),
            payback("primitive", &exact),
            payback("weighted", &greedy),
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
            &format!("{id}.skills_beat_weighted_search"),
            &format!("For {name}, skills also beat a planner that merely gives up shortest plans."),
            "model calls of weighted A* over those with skills",
            Rule::Above(1.0),
            Estimate::paired_ratio(&greedy, &skilled)?,
        );
        Ok(ratio)
    }
}
