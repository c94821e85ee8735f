//! The one search for learning rates behind Figures 8, 11 and 12 and Section 6.

use actor_critic::softmax::Rates;
use mdp_core::Seed;
use mdp_core::learn::LearnError;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Findings, Table, mean};

/// Every pair of a critic's and an actor's rate is tried.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    /// Whose rates these are.
    pub(crate) owner: &'static str,
    pub(crate) critic: &'static [f64],
    pub(crate) actor: &'static [f64],
}

const TABLE_GRID: Grid = Grid {
    owner: "the table's",
    critic: &[0.3, 0.5, 0.7, 0.9],
    actor: &[0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0],
};

impl Grid {
    fn candidates(self) -> Vec<Rates> {
        let row = |&critic| self.actor.iter().map(move |&actor| Rates::new(critic, actor));
        self.critic.iter().flat_map(row).collect()
    }

    fn has_on_its_edge(self, rates: Rates) -> bool {
        let is_end = |axis: &[f64], rate| [axis.first(), axis.last()].contains(&Some(&rate));
        is_end(self.critic, rates.critic) || is_end(self.actor, rates.actor)
    }
}

/// Tries one grid on each learner of an experiment, and keeps the losses for the report.
pub(crate) struct RateSearch<'a> {
    context: Context<'a>,
    source: String,
    metric_prefix: String,
    grid: Grid,
    runs: usize,
    losses: Table,
    on_the_edge: Vec<String>,
}

impl<'a> RateSearch<'a> {
    pub(crate) fn new(
        context: Context<'a>,
        source: String,
        metric_prefix: String,
        grid: Grid,
        runs: usize,
    ) -> Self {
        let header = ["Learner".to_owned(), "ε".to_owned()]
            .into_iter()
            .chain(grid.actor.iter().map(|rate| format!("η = {rate}")));
        let losses = Table::new(header);
        Self { context, source, metric_prefix, grid, runs, losses, on_the_edge: Vec::new() }
    }

    /// The search over the table's rates, which is the same for every figure.
    pub(crate) fn for_figure(context: Context<'a>, figure: u32, runs: usize) -> Self {
        Self::new(
            context,
            format!("Figure {figure}"),
            format!("fig{figure}_tuned"),
            TABLE_GRID,
            runs,
        )
    }

    /// The rates with the fewest mean steps. `curve` gets them, the run's index and its seed.
    pub(crate) fn best(
        &mut self,
        key: &str,
        curve: impl Fn(Rates, usize, Seed) -> Result<Vec<f64>> + Sync,
        findings: &mut Findings,
    ) -> Result<Rates> {
        let (Context { seed, runner, .. }, grid) = (self.context, self.grid);
        let stage = format!("{}, tuning: {key}", self.source);
        let tuned =
            runner.tune(&stage, seed, &grid.candidates(), self.runs, |&rates, run, seed| {
                loss(curve(rates, run, seed))
            })?;
        findings.metric(format!("{}.{key}.critic_rate", self.metric_prefix), tuned.best.critic);
        findings.metric(format!("{}.{key}.actor_rate", self.metric_prefix), tuned.best.actor);

        let name = key.replace('_', " ");
        for (&critic, row) in grid.critic.iter().zip(tuned.losses.chunks(grid.actor.len())) {
            let rounded = row.iter().map(|loss| match loss.is_finite() {
                true => ((loss * 10.0).round() / 10.0).into(),
                false => "diverges".into(),
            });
            self.losses.push([name.as_str().into(), critic.into()].into_iter().chain(rounded));
        }
        if grid.has_on_its_edge(tuned.best) {
            let Rates { critic, actor } = tuned.best;
            self.on_the_edge.push(format!("{name} (ε = {critic}, η = {actor})"));
        }
        Ok(tuned.best)
    }

    pub(crate) fn report(self, findings: &mut Findings) {
        let edges = match self.on_the_edge.as_slice() {
            [] => "Every learner's best rates lie inside the grid.".to_owned(),
            learners => format!(
                "These best rates lie on the edge of the grid, so better ones may lie beyond it: {}.",
                learners.join(", ")
            ),
        };
        let caption = format!(
            "The search behind {}'s tuned rates: mean steps on the tuning seeds, at gain 10, by {} rates. {edges}",
            self.source, self.grid.owner
        );
        findings.tables.push((caption, self.losses));
    }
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
    printed.map(|Rates { critic, actor }| {
        Rates::new(
            critic * (table.critic / printed[0].critic),
            actor * (table.actor / printed[0].actor),
        )
    })
}

#[cfg(test)]
mod tests {
    use mdp_experiments::Runner;
    use mdp_report::Scale;

    use super::*;

    #[test]
    fn the_report_names_the_learners_whose_best_rates_are_on_the_edge() {
        let context = Context { seed: Seed::new(0), scale: Scale::Quick, runner: Runner::silent() };
        let (mut search, mut findings) =
            (RateSearch::for_figure(context, 8, 1), Findings::default());
        for (key, critic, actor) in [("inner", 0.5, 0.1), ("high", 0.9, 0.1), ("low", 0.5, 0.003)] {
            let distance = |rates: Rates, _, _| {
                Ok(vec![(rates.critic - critic).abs() + (rates.actor - actor).abs()])
            };
            let best = search.best(key, distance, &mut findings).unwrap();
            assert_eq!((best.critic, best.actor), (critic, actor));
        }
        search.report(&mut findings);
        let caption = &findings.tables[0].0;
        assert!(
            caption.ends_with("it: high (ε = 0.9, η = 0.1), low (ε = 0.5, η = 0.003)."),
            "{caption}"
        );
    }
}
