//! The search for learning rates behind Figures 8, 11 and 12 and Section 6.

use actor_critic::softmax::Rates;
use mdp_experiments::Trial;
use mdp_experiments::paper::{Context, Result, Section};
use mdp_report::{Field, Findings, Table, mean};

use crate::measured::{Label, Measured};
use crate::one_search::OneSearch;
use crate::settings::{Budget, Grid, Learning};

/// One candidate: the table's rates, and by how much those of the features differ from their
/// printed proportion to them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Choice {
    table: Rates,
    factors: Rates,
}

/// The number of rounds that [`Grid::round`] has.
const ROUNDS: usize = 4;
const AS_PRINTED: Rates = Rates { critic: 1.0, actor: 1.0 };

impl Choice {
    /// The choice that leaves the `printed` rates as they are.
    pub(crate) fn of_printed(printed: &[Rates]) -> Self {
        Self { table: printed[0], factors: AS_PRINTED }
    }

    /// What becomes of the `printed` rates, of which the first are the table's.
    pub(crate) fn rates<const N: usize>(self, printed: [Rates; N]) -> [Rates; N] {
        let Self { table, factors } = self;
        let mut rates = printed.map(|Rates { critic, actor }| Rates {
            critic: critic * factors.critic * (table.critic / printed[0].critic),
            actor: actor * factors.actor * (table.actor / printed[0].actor),
        });
        rates[0] = table;
        rates
    }
}

/// A learner as a search sees it.
pub(crate) struct Entrant<F> {
    pub(crate) label: Label,
    pub(crate) has_features: bool,
    pub(crate) batch_size: usize,
    /// Gives the curve of each trial. It also gets the number of the search, and the stride of the goals.
    pub(crate) curves: F,
}

/// What independent searches chose for one learner. Each has one curve, the mean of its runs, so
/// that intervals cover the luck of tuning.
#[derive(Clone, Debug)]
pub(crate) struct TunedLearner {
    choices: Vec<Choice>,
    has_features: bool,
    /// How many of the choices lie at an edge of the grids.
    at_an_edge: usize,
    pub(crate) measured: Measured,
}

impl Grid {
    /// Tunes a learner as often as the `budget` says, and measures each winner on fresh seeds. The
    /// stages take this `share` of the experiment's time.
    pub(crate) fn tune(
        &self,
        context: Context,
        share: f64,
        budget: Budget,
        learning: Learning,
        entrant: Entrant<impl Fn(&[Trial<Choice>], usize, usize) -> Vec<Result<Vec<f64>>> + Sync>,
    ) -> Result<TunedLearner> {
        let Entrant { label, has_features, batch_size, curves } = entrant;
        // A search has two rounds for the table, two more for any features, and then measures its winner.
        let stages = budget.searches * (3 + 2 * usize::from(has_features));
        let context = context.share(share / stages as f64);
        let mut choices = Vec::new();
        let mut means = Vec::new();
        for number in 0..budget.searches {
            let search = OneSearch { context, budget, number, batch_size, curves: &curves };
            let round = |round, best: Option<&Choice>| {
                (round <= ROUNDS).then(|| self.round(round, best.filter(|_| has_features)))
            };
            let (choice, curve) = search.run(round).map_err(|error| label.blame(error))?;
            choices.push(choice);
            means.push(curve);
        }
        let at_an_edge = choices.iter().filter(|choice| self.has_at_an_edge(choice)).count();
        Ok(TunedLearner {
            choices,
            has_features,
            at_an_edge,
            measured: Measured::new(label, learning, means)?,
        })
    }

    fn has_at_an_edge(&self, Choice { table, factors }: &Choice) -> bool {
        is_end(&self.critic, table.critic)
            || is_end(&self.actor, table.actor)
            || is_end(&self.critic_factors, factors.critic)
            || is_end(&self.actor_factors, factors.actor)
    }

    /// The middle of the table's grid, which shows when to give up on the rest; that rest; and the
    /// factors on the features' two rates, each at the `best` so far.
    fn round(&self, round: usize, best: Option<&Choice>) -> Vec<Choice> {
        let pairs = |critic: &[f64], actor: &[f64]| {
            let row = |&critic| actor.iter().map(move |&actor| Rates { critic, actor });
            Vec::from_iter(critic.iter().flat_map(row))
        };
        let middle = Rates {
            critic: self.critic[self.critic.len() / 2],
            actor: self.actor[(self.actor.len() - 1) / 2],
        };
        let plain = |table| Choice { table, factors: AS_PRINTED };
        match (round, best) {
            (1, _) => vec![plain(middle)],
            (2, _) => pairs(&self.critic, &self.actor)
                .into_iter()
                .filter(|&it| it != middle)
                .map(plain)
                .collect(),
            (3, Some(&best)) => {
                let with = |&critic| Choice { factors: Rates { critic, ..best.factors }, ..best };
                let mut choices = Vec::from_iter(self.critic_factors.iter().map(with));
                // The table and the features correct the same error, so faster features may pay
                // only beside a slower table. Varying one rate at a time would miss that.
                for &critic in self.critic.iter().filter(|&&critic| critic < best.table.critic) {
                    let table = Rates { critic, ..best.table };
                    for factor in self.critic_factors.iter().filter(|&&factor| factor > 1.0) {
                        choices.push(Choice { table, ..with(factor) });
                    }
                }
                choices
            }
            (4, Some(&best)) => {
                let with = |&actor| Choice { factors: Rates { actor, ..best.factors }, ..best };
                self.actor_factors.iter().map(with).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl TunedLearner {
    /// Records the mean steps and the table's mean rates, as metrics whose names begin with `prefix`.
    pub(crate) fn record(&self, prefix: &str, findings: &mut Findings) {
        let key = self.measured.label.key;
        let tables = || self.choices.iter().map(|choice| choice.table);
        findings.metric(
            format!("{prefix}.{key}.critic_rate"),
            mean(&Vec::from_iter(tables().map(|it| it.critic))),
        );
        findings.metric(
            format!("{prefix}.{key}.actor_rate"),
            mean(&Vec::from_iter(tables().map(|it| it.actor))),
        );
        self.measured.record(prefix, findings);
    }
}

/// Adds the table of the rates that the searches chose for each of the `learners`.
pub(crate) fn draw_choices(learners: &[TunedLearner], section: &mut Section) -> Result<()> {
    let mut table = Table::new([
        "Learner",
        "ε",
        "η",
        "Factor on ε′",
        "Factor on η′",
        "At an edge",
        "Mean steps",
    ]);
    for TunedLearner { choices, has_features, at_an_edge, measured } in learners {
        let range = |rate: fn(&Choice) -> f64| Field::from(span(choices.iter().map(rate)));
        let factor = |rate| if *has_features { range(rate) } else { Field::Empty };
        table.push([
            measured.label.key.replace('_', " ").into(),
            range(|choice| choice.table.critic),
            range(|choice| choice.table.actor),
            factor(|choice| choice.factors.critic),
            factor(|choice| choice.factors.actor),
            (*at_an_edge).into(),
            mean(&measured.curves.run_means()).into(),
        ]);
    }
    section.table("search", table)
}

/// The least and the greatest of some `values`, in words.
pub(crate) fn span(values: impl Iterator<Item = f64> + Clone) -> String {
    let least = values.clone().fold(f64::INFINITY, f64::min);
    let most = values.fold(f64::NEG_INFINITY, f64::max);
    if least == most { least.to_string() } else { format!("{least} to {most}") }
}

fn is_end(axis: &[f64], value: f64) -> bool {
    axis.iter().all(|&other| other <= value) || axis.iter().all(|&other| other >= value)
}

#[cfg(test)]
mod tests {
    use mdp_core::Seed;

    use super::*;

    /// The mean steps at the rates that each of two searches chose, where `steps` is the curve.
    fn tuned_steps(grid: &Grid, steps: impl Fn(&Choice) -> f64 + Sync) -> Vec<f64> {
        let curves = |trials: &[Trial<Choice>], _, _| {
            trials.iter().map(|trial| Ok(vec![steps(trial.variant)])).collect()
        };
        let entrant =
            Entrant { label: Label::new("", "", 0), has_features: true, batch_size: 1, curves };
        let learning = Learning { trials: 1, checkpoint_every: 1, time_out: 1, gain: 1.0 };
        let budget = Budget { searches: 2, runs: 1, goal_stride: 1 };
        let tuned = grid.tune(Context::silent(Seed::new(0)), 1.0, budget, learning, entrant);
        tuned.unwrap().measured.curves.run_means()
    }

    #[test]
    fn a_search_trades_the_tables_rate_for_the_features() {
        let grid = Grid {
            critic: vec![0.3, 0.5, 0.7],
            actor: vec![0.03, 0.1],
            critic_factors: vec![0.1, 10.0],
            actor_factors: vec![0.1, 10.0],
        };
        // From a table at 0.7, a change of either rate alone is for the worse.
        let steps = |choice: &Choice| match (choice.table.critic, choice.factors.critic) {
            (0.3, 10.0) => 20.0,
            (0.7, 1.0) => 24.0,
            _ => 28.0,
        };
        assert_eq!(tuned_steps(&grid, steps), [20.0; 2]);
    }

    #[test]
    fn a_search_finds_the_tables_rates_and_then_the_features() {
        let grid = Grid {
            critic: vec![0.3, 0.5, 0.9],
            actor: vec![0.003, 0.1, 3.0],
            critic_factors: vec![0.1, 1.0],
            actor_factors: vec![1.0, 10.0],
        };
        let printed = [Rates { critic: 0.6, actor: 2.0 }, Rates { critic: 0.2, actor: 0.02 }];
        // The best has the table at (0.9, 3), and so the features at (0.3, 0.03) before their factors.
        let steps = |choice: &Choice| {
            let [table, features] = choice.rates(printed);
            let misses = [
                table.critic - 0.9,
                table.actor - 3.0,
                features.critic - 0.03,
                features.actor - 0.3,
            ];
            100.0 + misses.iter().map(|miss| miss.abs()).sum::<f64>()
        };
        assert!(tuned_steps(&grid, steps).iter().all(|steps| (steps - 100.0).abs() < 1e-9));
    }
}
