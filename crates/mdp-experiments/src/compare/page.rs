//! A comparison as a page.

use mdp_report::{Estimate, Field, Page, Table, significant};

use super::{CompareError, Compared, Measured, Role};

impl Compared {
    /// One self-contained page about the model or the environment called `name`.
    ///
    /// # Errors
    /// If the figures cannot be drawn.
    pub fn html(&self, name: &str) -> Result<String, CompareError> {
        let mut page = Page::new(format!("What speeds up learning on {name}?"))
            .lead(&self.conclusion())
            .paragraphs(self.notes())
            .paragraphs([self.setting()])
            .heading("Speed of learning")
            .table(&self.effects())
            .paragraphs([self.meaning_of_helped()]);
        if let Some(differences) = self.differences()? {
            page = page.figure(&differences);
        }
        page = page
            .figure(&self.figure()?)
            .heading("Where learning ended")
            .table(&self.endings())
            .paragraphs([self.meaning_of_final()]);
        if self.results.iter().any(|result| !result.origin.knowledge.is_empty()) {
            page = page.heading("What each cost, and what it knew").table(&self.costs()).paragraphs([
                "What is built from the model knows what a learner has to find out by trial, and the returns do \
                 not charge for that. It is built once, so the intervals do not cover another fit.",
            ]);
        }
        Ok(page.heading("Tuning").paragraphs([self.tuning_method()]).table(&self.tunings()).html())
    }

    /// Why each contender was skipped, and then the cautions.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let skipped = self.skipped.iter();
        let skipped =
            skipped.map(|it| format!("The comparison leaves out {}: {}.", it.name, it.cause));
        skipped.chain(self.cautions.iter().cloned())
    }

    fn setting(&self) -> String {
        let Self { discount, runs, episodes, step_limit, .. } = self;
        let learner = self.learner.map(|it| format!(" of {it}")).unwrap_or_default();
        let mut text = format!(
            "Each row has {runs} runs{learner}, of {episodes} episodes of at most {step_limit} steps, at discount \
             {discount}."
        );
        if let Some(update) = self.option_update {
            text += &format!(
                " Options are learned by {update} updates, and a step is always one primitive action."
            );
        }
        if let Some(optimum) = self.optimal_return() {
            text += &format!(" The best return within that limit is {}.", significant(optimum, 5));
        }
        if let Some(random) = self.oracle.and_then(|oracle| oracle.random_return) {
            text += &format!(" Acting at random earns {}.", significant(random, 5));
        }
        text
    }

    fn meaning_of_helped(&self) -> String {
        let controls = match self.with_role(Role::Control).next() {
            Some(_) => " and every control of its kind. Controls know nothing of the task",
            None => ". No control was run",
        };
        format!(
            "The mean return covers the whole of learning, exploration included, and has a 95% interval over the \
             runs. A contender has helped only if it beats {}{controls}.",
            self.baseline_name()
        )
    }

    pub(super) fn meaning_of_intervals(&self) -> String {
        let text = "Differences pair the runs that share a seed, and have Student's 95% intervals";
        match self.with_role(Role::Contender).count() {
            0 | 1 => format!("{text}."),
            count => format!("{text}, widened by Bonferroni's correction for {count} contenders."),
        }
    }

    pub(super) fn meaning_of_near(&self) -> String {
        let Some(oracle) = self.oracle else { return String::new() };
        let measure = match self.is_exact {
            true => "the exact return of its greedy policy",
            false => "the mean return of its latest episodes",
        };
        let target = significant(oracle.target(), 4);
        format!("A run has come near the optimum once {measure} is at least {target}.")
    }

    fn meaning_of_final(&self) -> String {
        let measure = match self.is_exact {
            true => "that of the greedy policy after learning, computed exactly",
            false => "the mean over the last tenth of the episodes, and at least 10",
        };
        let mut text = format!("The final return is {measure}.");
        if self.oracle.is_some() {
            let near = self.meaning_of_near();
            text += &format!(
                " {near} Episodes and steps are those by which half of the runs had come that near."
            );
        }
        text
    }

    fn rows(&self, header: &[&str], row: impl Fn(&Measured) -> Vec<Field>) -> Table {
        let mut table = Table::new([""].iter().chain(header).copied());
        for result in &self.results {
            let fields = row(result).into_iter().take(header.len());
            table.push([result.name.as_str().into()].into_iter().chain(fields));
        }
        table
    }

    fn effects(&self) -> Table {
        let minus = format!("Minus {}", self.baseline_name());
        let header = ["Verdict", "Mean return", &minus, "Minus the best control", "That control"];
        let has_controls = self.results.iter().any(|result| result.best_control.is_some());
        self.rows(&header[..if has_controls { 5 } else { 3 }], |it| {
            let [mean, gain, lead] =
                [Some(it.mean_return), it.over_table, it.over_control].map(text);
            vec![self.verdict(it).into(), mean, gain, lead, it.best_control.as_deref().into()]
        })
    }

    fn endings(&self) -> Table {
        let minus = format!("Minus {}", self.baseline_name());
        let header =
            ["Final return", &minus, "Runs that came near the optimum", "Episodes", "Steps"];
        self.rows(&header[..if self.oracle.is_some() { 5 } else { 2 }], |it| {
            vec![
                text(Some(it.final_return)),
                text(it.final_over_table),
                format!("{} of {}", it.arrived_runs(), it.runs.len()).into(),
                it.median_arrival().map(|arrival| arrival.episodes).into(),
                it.median_arrival().map(|arrival| arrival.steps as f64).into(),
            ]
        })
    }

    fn costs(&self) -> Table {
        self.rows(
            &["Number", "Seconds to build", "Knowledge used"],
            |Measured { origin, .. }| {
                let seconds = format!("{:.3}", origin.build_seconds);
                vec![origin.dimension.into(), seconds.into(), origin.knowledge.into()]
            },
        )
    }

    fn tuning_method(&self) -> String {
        let mut ranges = Vec::new();
        for axis in self.results.iter().flat_map(|result| &result.axes) {
            let [low, high] = axis.range().map(|end| significant(end, 3));
            let range = format!("{} from {low} to {high}", axis.name());
            if !ranges.contains(&range) {
                ranges.push(range);
            }
        }
        if ranges.is_empty() {
            return "No contender has a setting to tune.".to_owned();
        }
        format!(
            "Every run first makes {} trials of its own, on a seed that no reported run uses, and keeps the settings \
             with the best mean return. So the intervals cover the luck of tuning too. The search narrows in rounds, \
             over {}. The table shows the median choices.",
            self.trials,
            ranges.join(", ")
        )
    }

    fn tunings(&self) -> Table {
        let names = self.setting_names();
        self.rows(&names, |result| {
            let median = |at: usize| {
                let mut chosen = Vec::from_iter(result.runs.iter().map(|run| run.settings[at]));
                chosen.sort_by(f64::total_cmp);
                chosen.get(chosen.len() / 2).map(|&median| significant(median, 2))
            };
            names.iter().map(|name| result.axis(name).and_then(median).into()).collect()
        })
    }
}

fn text(estimate: Option<Estimate>) -> Field {
    estimate.map(|estimate| format!("{estimate:.3}")).into()
}
