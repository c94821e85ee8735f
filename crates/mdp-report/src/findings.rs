//! What experiments produce.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;

use crate::{Claim, Figure, Headline, Table};

/// A statement of a paper that no experiment here tests.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Untested {
    /// Where the paper says so.
    pub source: String,
    /// What it says, in our words, and why it is untested.
    pub statement: String,
}

/// From its source and its statement.
impl From<(&str, &str)> for Untested {
    fn from((source, statement): (&str, &str)) -> Self {
        Self { source: source.into(), statement: statement.into() }
    }
}

/// What a paper's experiments produce.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Findings {
    /// What was run, and with what settings.
    #[serde(flatten)]
    pub setup: Setup,
    /// Named figures, for scripts and snapshots.
    pub metrics: BTreeMap<String, f64>,
    /// The paper's claims, in its order.
    pub claims: Vec<Claim>,
    /// By the id of a claim, the value that the paper itself gives for its quantity.
    pub paper_values: BTreeMap<String, f64>,
    /// Every departure from the paper.
    pub deviations: Vec<String>,
    /// What the paper says and we did not test.
    pub untested: Vec<Untested>,
    /// Paragraphs that introduce the report.
    #[serde(skip)]
    pub summary: Vec<String>,
    /// The pictures, in the paper's order.
    #[serde(skip)]
    pub figures: Vec<Figure>,
    /// Tables for the page, each after its caption.
    #[serde(skip)]
    pub tables: Vec<(String, Table)>,
    /// Sentences for the top of the page, each shown only if the verdicts bear it out.
    #[serde(skip)]
    pub headlines: Vec<Headline>,
    /// The id of the figure for the top of the page. The default is the first.
    #[serde(skip)]
    pub lead_figure: Option<String>,
    /// Which of all these belong to each experiment. [`Self::add_chapter`] makes them.
    #[serde(skip)]
    pub chapters: Vec<Chapter>,
}

/// One experiment's share of the [`Findings`], which the page shows together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Chapter {
    pub(crate) name: String,
    pub(crate) title: String,
    pub(crate) summary: Range<usize>,
    pub(crate) claims: Range<usize>,
    pub(crate) deviations: Range<usize>,
    pub(crate) figures: Range<usize>,
    pub(crate) tables: Range<usize>,
}

impl Chapter {
    /// A chapter of any claims, figures and tables from the end of this one up to these positions.
    fn results_after(&self, name: String, [claims, figures, tables]: [usize; 3]) -> Option<Self> {
        let claims = self.claims.end..claims;
        let figures = self.figures.end..figures;
        let tables = self.tables.end..tables;
        if claims.is_empty() && figures.is_empty() && tables.is_empty() {
            return None;
        }
        Some(Self { name, title: "Results".to_owned(), claims, figures, tables, ..Self::default() })
    }
}

/// A metric or a claim is NaN, which is a fault of the experiment and no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{name} is not a number")]
pub struct NanError {
    /// The name of the metric, or the id of the claim.
    pub name: String,
}

impl Findings {
    /// Records a metric.
    pub fn metric(&mut self, name: impl Into<String>, value: f64) {
        self.metrics.insert(name.into(), value);
    }

    /// Checks that every metric, and every figure of a claim, is a number.
    ///
    /// # Errors
    /// On the first NaN.
    pub fn check(&self) -> Result<(), NanError> {
        for (name, value) in &self.metrics {
            if value.is_nan() {
                return Err(NanError { name: name.clone() });
            }
        }
        for Claim { id, estimate, .. } in &self.claims {
            if estimate.value.is_nan() || estimate.bounds().iter().any(|end| end.is_nan()) {
                return Err(NanError { name: id.clone() });
            }
        }
        Ok(())
    }

    /// Adds the findings of one experiment, as a part of the page with this `title`.
    pub fn add_chapter(&mut self, name: &str, title: &str, chapter: Self) {
        fn append<T>(all: &mut Vec<T>, more: Vec<T>) -> Range<usize> {
            let start = all.len();
            all.extend(more);
            start..all.len()
        }

        self.metrics.extend(chapter.metrics);
        self.paper_values.extend(chapter.paper_values);
        self.untested.extend(chapter.untested);
        self.headlines.extend(chapter.headlines);
        self.chapters.push(Chapter {
            name: name.to_owned(),
            title: title.to_owned(),
            summary: append(&mut self.summary, chapter.summary),
            claims: append(&mut self.claims, chapter.claims),
            deviations: append(&mut self.deviations, chapter.deviations),
            figures: append(&mut self.figures, chapter.figures),
            tables: append(&mut self.tables, chapter.tables),
        });
    }

    /// The chapters, with one more for each run of results that were added outside them.
    pub(crate) fn chapters_with_the_rest(&self) -> Vec<Chapter> {
        let mut all = Vec::new();
        let mut previous = Chapter::default();
        for chapter in &self.chapters {
            let name = if all.is_empty() {
                "first".to_owned()
            } else {
                format!("before-{}", chapter.name)
            };
            let starts = [chapter.claims.start, chapter.figures.start, chapter.tables.start];
            all.extend(previous.results_after(name, starts));
            all.push(chapter.clone());
            previous = chapter.clone();
        }
        let ends = [self.claims.len(), self.figures.len(), self.tables.len()];
        all.extend(previous.results_after("last".to_owned(), ends));
        all
    }

    /// The claim called `id`.
    pub fn claim(&self, id: &str) -> Option<&Claim> {
        self.claims.iter().find(|claim| claim.id == id)
    }
}

/// What was run for a report, and with what settings.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Setup {
    /// The version of mdp-lab.
    pub version: &'static str,
    /// The names of the experiments that were run.
    pub experiments: Vec<String>,
    /// The names of the paper's other experiments.
    pub experiments_left_out: Vec<String>,
    /// The paths of the settings that are not the paper's own at this scale.
    pub changed_settings: Vec<String>,
    /// Every setting.
    pub settings: serde_json::Value,
    /// The same, as a file that runs it again.
    #[serde(skip)]
    pub toml: String,
    /// The command that makes the report again.
    pub command: String,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION"),
            experiments: Vec::new(),
            experiments_left_out: Vec::new(),
            changed_settings: Vec::new(),
            settings: serde_json::json!({}),
            toml: String::new(),
            command: String::new(),
        }
    }
}
