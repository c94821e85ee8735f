//! A comparison as a page, a figure and a table.

use mdp_report::{Axis, Chart, Estimate, Field, Figure, Page, Series, Table, significant};

use super::learner::{ACTOR_RATES, EPSILONS, STEP_SIZES};
use super::search::TRIALS;
use super::{CompareError, Compared, Learner, Measured, Representation, Tuning};

const OPTIMUM_STYLE: usize = 7;

impl Compared {
    /// One self-contained page about the model called `name`.
    ///
    /// # Errors
    /// If the curves cannot be drawn.
    pub fn html(&self, name: &str) -> Result<String, CompareError> {
        let Self { learner, discount, runs, episodes, step_limit, .. } = self;
        let setting = format!(
            "{runs} runs of {learner} with each representation beside its table, each of {episodes} episodes of at \
             most {step_limit} steps, at discount {discount}. The optimal return is {}.",
            significant(self.optimal_return, 5)
        );
        let page = Page::new(format!("Which representation helps on {name}?"))
            .lead(&self.conclusion())
            .paragraphs(&self.cautions)
            .paragraphs([setting])
            .table(&self.effects())
            .paragraphs([
                "The mean return covers the whole of learning, exploration included. The final return is that of the \
                 greedy policy after learning, computed exactly. Brackets hold 95% bootstrap intervals over the runs, \
                 widened to hold Student's. Differences pair the runs that share a seed. Each verdict stands alone, \
                 so about one in twenty that should be unclear is not.",
            ])
            .heading("Learning curves")
            .figure(&self.figure()?)
            .heading("What each representation cost, and what it knew")
            .table(&self.costs())
            .paragraphs([
                "Features built from the model know what the learner has to find out by trial, and the returns do not \
                 charge for that. They are built once, so the intervals do not cover another fit of the fragments.",
            ])
            .heading("Tuning")
            .paragraphs([self.tuning_method()])
            .table(&self.tunings());
        Ok(page.html())
    }

    /// The learning curves, and their differences from the table's.
    ///
    /// # Errors
    /// If they cannot be drawn.
    pub fn figure(&self) -> Result<Figure, CompareError> {
        let table = self.results.iter().find(|result| result.over_table.is_none());
        let mut panels = [(); 4].map(|()| Vec::new());
        for result in &self.results {
            let kind = result.representation;
            let style = Representation::ALL.iter().position(|&other| other == kind).unwrap_or(0);
            let mut curves = vec![result.curves.mean()?];
            if let Some(table) = table.filter(|_| result.over_table.is_some()) {
                curves.push(result.curves.minus(&table.curves)?);
            }
            for (pair, curve) in panels.chunks_exact_mut(2).zip(curves) {
                pair[1].push(Series::line(kind.name(), style, curve[curve.len() / 2..].to_vec()));
                pair[0].push(Series::line(kind.name(), style, curve));
            }
        }
        let chart = |(index, mut series): (usize, Vec<Series>)| {
            let (title, label, name, level) = match index / 2 {
                0 => ("Return", "return of an episode", "optimum", self.optimal_return),
                _ => ("Gain over the table", "return minus the table's", "no gain", 0.0),
            };
            let (part, from) =
                if index % 2 == 0 { ("", 0) } else { (": second half", self.episodes / 2) };
            let ends = [from, self.episodes].map(|end| (end as f64, Estimate::exact(level)));
            series.push(Series::line(name, OPTIMUM_STYLE, ends));
            let (x, y) = (Axis::linear("episodes"), Axis::linear(label));
            Chart { title: format!("{title}{part}"), x, y, series }
        };
        let drawn = panels.into_iter().enumerate().filter(|(_, series)| !series.is_empty());
        Ok(Figure::charts("curves", &Vec::from_iter(drawn.map(chart)))?.captioned(
            "Learning curves",
            "Each point is the mean of the episodes since the last. Bands are Student's 95% intervals over the runs.",
        ))
    }

    /// A row of numbers for each representation.
    pub fn table(&self) -> Table {
        let columns = "features dimension mean_return low high final_return over_table over_table_low \
                       over_table_high effect diverged_runs build_seconds knowledge";
        let mut table = Table::new(columns.split_whitespace());
        let parts = |estimate: Option<Estimate>| {
            let numbers = estimate.map(|it| [it.value, it.bounds()[0], it.bounds()[1]]);
            [0, 1, 2].map(|at| Field::from(numbers.map(|numbers| numbers[at])))
        };
        for it in &self.results {
            let row = [it.representation.name().into(), it.dimension.into()].into_iter();
            let row = row.chain(parts(Some(it.mean_return))).chain([it.final_return.value.into()]);
            table.push(row.chain(parts(it.over_table)).chain([
                it.effect().map(|effect| effect.to_string()).into(),
                it.diverged_runs.into(),
                it.build_seconds.into(),
                it.knowledge.into(),
            ]));
        }
        table
    }

    fn rows<const N: usize>(
        &self,
        header: [&str; N],
        row: impl Fn(&Measured) -> [Field; N],
    ) -> Table {
        let mut table = Table::new(["Features"].into_iter().chain(header));
        for result in &self.results {
            table.push([result.representation.name().into()].into_iter().chain(row(result)));
        }
        table
    }

    fn effects(&self) -> Table {
        let text = |estimate: Option<Estimate>| Field::from(estimate.map(|it| format!("{it:.3}")));
        self.rows(
            ["Verdict", "Mean return", "Minus the table's", "Minus random's", "Final return"],
            |it| {
                let verdict =
                    it.effect().map_or("baseline".to_owned(), |effect| effect.to_string());
                let [mean, last] = [it.mean_return, it.final_return].map(Some).map(text);
                [verdict.into(), mean, text(it.over_table), text(it.over_random), last]
            },
        )
    }

    fn costs(&self) -> Table {
        self.rows(["Number", "Seconds to build", "Knowledge used"], |it| {
            [it.dimension.into(), significant(it.build_seconds, 2).into(), it.knowledge.into()]
        })
    }

    fn policy_rate(&self) -> (&'static str, [f64; 2]) {
        match self.learner {
            Learner::QLearning => ("ε", EPSILONS),
            Learner::ActorCritic => ("Actor's rate × mean reward size", ACTOR_RATES),
        }
    }

    fn tuning_method(&self) -> String {
        let ((name, [low, high]), [least, most]) = (self.policy_rate(), STEP_SIZES);
        format!(
            "Every run first makes {TRIALS} trials of its own, on a seed that no reported run uses, and keeps the \
             settings with the best mean return. So the intervals cover the luck of tuning too. The search narrows in \
             three rounds, over the step size ({least} to {most}), {} ({low} to {high}) and the features' share of \
             each update (1% to 99%). The table shows the median choices.",
            name.to_lowercase()
        )
    }

    fn tunings(&self) -> Table {
        self.rows(["Step size", self.policy_rate().0, "Features' share"], |result| {
            let settings: [fn(&Tuning) -> f64; 3] =
                [|it| it.step_size, |it| it.policy_rate, |it| it.feature_share];
            settings.map(|setting| {
                let mut chosen = Vec::from_iter(result.tunings.iter().map(setting));
                chosen.sort_by(f64::total_cmp);
                chosen.get(chosen.len() / 2).map(|&median| significant(median, 2)).into()
            })
        })
    }
}
