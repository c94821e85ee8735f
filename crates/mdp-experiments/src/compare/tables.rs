//! A comparison as tables of numbers.

use mdp_report::{Estimate, Field, Table};

use super::{Compared, Measured};

impl Compared {
    /// A row for each result.
    pub fn table(&self) -> Table {
        let columns = "features dimension mean_return low high final_return over_table over_table_low \
                       over_table_high effect diverged_runs build_seconds knowledge role control \
                       over_control over_control_low over_control_high final_over_table \
                       final_over_table_low final_over_table_high near_optimal_share \
                       episodes_to_near_optimal steps_to_near_optimal";
        let mut table = Table::new(columns.split_whitespace());
        let parts = |estimate: Option<Estimate>| {
            let numbers = estimate.map(|it| [it.value, it.bounds()[0], it.bounds()[1]]);
            [0, 1, 2].map(|at| Field::from(numbers.map(|numbers| numbers[at])))
        };
        for it in &self.results {
            let mut row = vec![it.name.as_str().into(), it.origin.dimension.into()];
            row.extend(parts(Some(it.mean_return)));
            row.push(it.final_return.value.into());
            row.extend(parts(it.over_table));
            row.extend([
                it.effect().map(|effect| effect.to_string()).into(),
                it.diverged_runs().into(),
                it.origin.build_seconds.into(),
                it.origin.knowledge.into(),
                it.role.to_string().into(),
                it.best_control.as_deref().into(),
            ]);
            row.extend(parts(it.over_control));
            row.extend(parts(it.final_over_table));
            row.extend([
                self.oracle.map(|_| it.arrived_share()).into(),
                it.median_arrival().map(|arrival| arrival.episodes).into(),
                it.median_arrival().map(|arrival| arrival.steps as f64).into(),
            ]);
            table.push(row);
        }
        table
    }

    /// A row for each run, with the settings that its tuning chose.
    pub fn run_table(&self) -> Table {
        let columns = "features run mean_return final_return steps episodes_to_near_optimal \
                       steps_to_near_optimal diverged";
        let names = self.setting_names();
        let settings = names.iter().map(|name| name.replace(' ', "_"));
        let mut table = Table::new(columns.split_whitespace().map(str::to_owned).chain(settings));
        for result in &self.results {
            for (index, run) in result.runs.iter().enumerate() {
                let measures = [
                    result.name.as_str().into(),
                    index.into(),
                    run.mean_return.into(),
                    run.final_return.into(),
                    (run.steps as f64).into(),
                    run.arrival.map(|arrival| arrival.episodes).into(),
                    run.arrival.map(|arrival| arrival.steps as f64).into(),
                    usize::from(run.has_diverged).into(),
                ];
                let setting = |name| Field::from(result.axis(name).map(|at| run.settings[at]));
                table.push(measures.into_iter().chain(names.iter().copied().map(setting)));
            }
        }
        table
    }

    /// The names of all tuned settings, each once.
    pub(super) fn setting_names(&self) -> Vec<&'static str> {
        let mut names = Vec::new();
        for axis in self.results.iter().flat_map(|result| &result.axes) {
            if !names.contains(&axis.name()) {
                names.push(axis.name());
            }
        }
        names
    }
}

impl Measured {
    /// Where the setting called `name` stands among its axes.
    pub(super) fn axis(&self, name: &str) -> Option<usize> {
        self.axes.iter().position(|axis| axis.name() == name)
    }
}
