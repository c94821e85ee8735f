//! The search for learning rates behind Figures 8, 11 and 12 and Section 6.

use actor_critic::softmax::Rates;
use mdp_core::learn::LearnError;
use mdp_experiments::paper::{Context, Result, Section};
use mdp_experiments::{Search, Trial, Tuned};
use mdp_report::{Field, Findings, Table, mean};

use crate::measured::Measured;
use crate::settings::Grid;

impl Grid {
    /// The rates with the fewest mean steps. `curve` gives that of one trial.
    pub(crate) fn search(
        &self,
        context: Context,
        runs: usize,
        curve: impl Fn(&Trial<Rates>) -> Result<Vec<f64>> + Sync,
    ) -> Result<Tuned<Rates>> {
        self.search_in_batches(context, Search::new(runs), |trials| {
            trials.iter().map(&curve).collect()
        })
    }

    /// As [`Self::search`], where `curves` gives those of several trials.
    pub(crate) fn search_in_batches(
        &self,
        context: Context,
        search: Search,
        curves: impl Fn(&[Trial<Rates>]) -> Vec<Result<Vec<f64>>> + Sync,
    ) -> Result<Tuned<Rates>> {
        let row = |&critic| self.actor.iter().map(move |&actor| Rates { critic, actor });
        let mut others = Vec::from_iter(self.critic.iter().flat_map(row));
        // The middle of the grid goes first, and shows when to give up on the others.
        let middle = self.critic.len() / 2 * self.actor.len() + (self.actor.len() - 1) / 2;
        let mut rounds = [vec![others.remove(middle)], others].into_iter();
        let losses = |trials: &[Trial<Rates>]| curves(trials).into_iter().map(loss).collect();
        let propose = |_: Option<&Rates>| rounds.next().unwrap_or_default();
        let mut tuned = context.search(search.drop_hopeless(), context.seed, propose, losses)?;
        tuned.losses[..=middle].rotate_left(1);
        Ok(tuned)
    }

    /// Adds the table of every candidate's loss for each of the `learners`.
    pub(crate) fn draw(&self, learners: &[TunedLearner], section: &mut Section) -> Result<()> {
        let columns = self.actor.iter().map(|rate| format!("η = {rate}"));
        let mut table =
            Table::new(["Learner".to_owned(), "ε".to_owned()].into_iter().chain(columns));
        for TunedLearner { search, measured } in learners {
            let name = measured.label.key.replace('_', " ");
            for (&critic, row) in self.critic.iter().zip(search.losses.chunks(self.actor.len())) {
                let losses = row.iter().map(|&loss| shown(loss));
                table.push([name.as_str().into(), critic.into()].into_iter().chain(losses));
            }
        }
        let best = learners.iter().map(|learner| (learner.measured.label.key, learner.search.best));
        section.fill("edges", self.edges(best)).table("search", table)
    }

    /// A sentence on which learners have their best rates on the edge of the grid.
    fn edges<'a>(&self, best: impl Iterator<Item = (&'a str, Rates)>) -> String {
        let is_end = |axis: &[f64], rate: f64| {
            axis.iter().all(|&other| other <= rate) || axis.iter().all(|&other| other >= rate)
        };
        let mut on_the_edge = Vec::new();
        for (key, Rates { critic, actor }) in best {
            if is_end(&self.critic, critic) || is_end(&self.actor, actor) {
                on_the_edge.push(format!("{} (ε = {critic}, η = {actor})", key.replace('_', " ")));
            }
        }
        if on_the_edge.is_empty() {
            return "Every learner's best rates lie inside the grid.".to_owned();
        }
        format!(
            "These best rates lie on the edge of the grid, so better ones may lie beyond it: {}.",
            on_the_edge.join(", ")
        )
    }
}

/// A search, and the curves of its best rates.
#[derive(Clone, Debug)]
pub(crate) struct TunedLearner {
    pub(crate) search: Tuned<Rates>,
    pub(crate) measured: Measured,
}

impl TunedLearner {
    /// Records the best rates and their mean steps, as metrics whose names begin with `prefix`.
    pub(crate) fn record(&self, prefix: &str, findings: &mut Findings) {
        let key = self.measured.label.key;
        findings.metric(format!("{prefix}.{key}.critic_rate"), self.search.best.critic);
        findings.metric(format!("{prefix}.{key}.actor_rate"), self.search.best.actor);
        self.measured.record(prefix, findings);
    }
}

fn shown(loss: f64) -> Field {
    if loss.is_finite() { ((loss * 10.0).round() / 10.0).into() } else { "ruled out".into() }
}

/// The mean steps of a tuning run. Divergence rules the rates out.
fn loss(curve: Result<Vec<f64>>) -> Result<f64> {
    match curve {
        Err(error) if matches!(error.downcast_ref(), Some(LearnError::Diverged { .. })) => {
            Ok(f64::INFINITY)
        }
        curve => Ok(mean(&curve?)),
    }
}

/// The `printed` rates, of which the first are the table's, scaled so that the table has `table`.
pub(crate) fn rescaled<const N: usize>(printed: [Rates; N], table: Rates) -> [Rates; N] {
    printed.map(|Rates { critic, actor }| Rates {
        critic: critic * (table.critic / printed[0].critic),
        actor: actor * (table.actor / printed[0].actor),
    })
}

#[cfg(test)]
mod tests {
    use mdp_core::Seed;

    use super::*;

    #[test]
    fn the_report_names_the_learners_whose_best_rates_are_on_the_edge() {
        let grid = Grid { critic: vec![0.3, 0.5, 0.9], actor: vec![0.1, 0.003, 3.0] };
        let optima = [("inner", 0.5, 0.1), ("high", 0.9, 0.1), ("low", 0.5, 0.003)];
        let best = optima.into_iter().map(|(key, critic, actor)| {
            let distance = |&Trial { variant: rates, .. }: &Trial<Rates>| {
                Ok(vec![(rates.critic - critic).abs() + (rates.actor - actor).abs()])
            };
            (key, grid.search(Context::silent(Seed::new(0)), 1, distance).unwrap().best)
        });
        let edges = grid.edges(best);
        assert!(
            edges.ends_with("it: high (ε = 0.9, η = 0.1), low (ε = 0.5, η = 0.003)."),
            "{edges}"
        );
    }
}
