//! The `reproduce` command.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use mdp_experiments::Runner;
use mdp_papers::{PAPERS, Paper};
use mdp_report::{Report, Scale, StagedFiles, Verdict};

use crate::terminal::Terminal;
use crate::{Failure, interrupt, note, print};

/// The arguments of `reproduce`.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Reproduce {
    /// The paper to reproduce
    #[arg(value_parser = selection(), ignore_case = true)]
    paper: Selection,
    /// Run the same experiments with fewer runs
    #[arg(long)]
    quick: bool,
    /// The seed behind every run
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Write each report into DIR/PAPER/ and, for `all`, their verdicts into DIR/index.html
    #[arg(long, value_name = "DIR", default_value = "reports")]
    out: PathBuf,
    /// Print report.json instead of the verdicts; for `all`, as {"reports": [...]}
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Debug)]
enum Selection {
    All,
    One(Paper),
}

fn selection() -> impl TypedValueParser<Value = Selection> {
    let names = PAPERS.iter().map(|paper| paper.name).chain(["all"]);
    PossibleValuesParser::new(names)
        .map(|name| Paper::named(&name).map_or(Selection::All, Selection::One))
}

impl Reproduce {
    /// Reproduces the chosen papers, writes their reports and prints their verdicts.
    ///
    /// # Errors
    /// If a folder cannot be written, or an experiment cannot be finished.
    pub fn run(&self) -> Result<Vec<Report>, Failure> {
        let papers = match &self.paper {
            Selection::All => PAPERS,
            Selection::One(paper) => std::slice::from_ref(paper),
        };
        // Find out now, not after minutes of work.
        for paper in papers {
            StagedFiles::new(&self.out.join(paper.name)).map_err(|error| {
                Failure::input(format!("{error}; choose another folder with --out"))
            })?;
        }

        let scale = if self.quick { Scale::Quick } else { Scale::Full };
        let mut reports = Vec::new();
        for paper in papers {
            let report = paper.reproduce(self.seed, scale, Runner::new(&Terminal::default()));
            let (report, folder) = (report.map_err(Failure::other)?, self.out.join(paper.name));
            interrupt::clean_up_on_signals();
            let earlier = fs::read(folder.join("report.json")).ok();
            report.write(&folder).map_err(Failure::other)?;
            if earlier != fs::read(folder.join("report.json")).ok() {
                Report::remove_index(&self.out).map_err(Failure::other)?;
            }
            if !self.json {
                print(|out| verdict_table(out, &report, &folder))?;
            }
            reports.push(report);
        }
        if matches!(self.paper, Selection::All) {
            Report::write_index(&reports, &self.out).map_err(Failure::other)?;
            note(format_args!("All verdicts: {}", self.out.join("index.html").display()));
        }
        if self.json {
            let answer = match self.paper {
                Selection::All => serde_json::json!({ "reports": reports }),
                Selection::One(_) => serde_json::json!(reports[0]),
            };
            print(|out| writeln!(out, "{answer:#}"))?;
        }
        Ok(reports)
    }
}

fn verdict_table(out: &mut dyn Write, report: &Report, folder: &Path) -> io::Result<()> {
    let Report { title, seed, scale, findings, .. } = report;
    let id_width = findings.claims.iter().map(|claim| claim.id.len()).max().unwrap_or(0);
    let rule_widths = findings.claims.iter().map(|claim| claim.rule.to_string().chars().count());
    let rule_width = rule_widths.fold("claimed".len(), usize::max);
    writeln!(out, "{title} (seed {seed}, {scale} scale)\n")?;
    writeln!(
        out,
        "{:14}  {:13}  {:id_width$}  {:rule_width$}  measured [95%]",
        "verdict", "setting", "claim", "claimed"
    )?;
    for claim in &findings.claims {
        let (verdict, setting, id) = (claim.verdict(), claim.setting, &claim.id);
        writeln!(
            out,
            "{verdict:14}  {setting:13}  {id:id_width$}  {:rule_width$}  {:.3}",
            claim.rule, claim.estimate
        )?;
    }
    let counts = Verdict::ALL.map(|verdict| format!("{} {verdict}", findings.count(verdict)));
    writeln!(out, "\n{}, {} untested", counts.join(", "), findings.untested.len())?;
    writeln!(out, "Report: {}\n", folder.join("report.html").display())
}
