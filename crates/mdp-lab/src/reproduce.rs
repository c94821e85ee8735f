//! The `reproduce` command.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use mdp_experiments::Runner;
use mdp_experiments::paper::{Plan, SettingsError};
use mdp_papers::{NAMES, PAPERS, Paper};
use mdp_report::{Claim, Kind, Report, Scale, StagedFiles, Verdict};

use crate::console::print_json;
use crate::terminal::Terminal;
use crate::{Failure, interrupt, note, print};

/// The arguments of `reproduce`.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Reproduce {
    /// The paper to reproduce
    #[arg(value_parser = PossibleValuesParser::new(NAMES.into_iter().chain([ALL])), ignore_case = true)]
    paper: String,
    /// Run this experiment and no other; it may be repeated, and --show-settings names them
    #[arg(long, value_name = "EXPERIMENT", value_delimiter = ',')]
    only: Vec<String>,
    /// Override any of the paper's settings with those in this TOML file
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// Print the experiments' names and all settings as TOML, and run nothing
    #[arg(long)]
    show_settings: bool,
    /// Run the same experiments with fewer runs
    #[arg(long)]
    quick: bool,
    /// The seed behind every run
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Write each report into DIR/PAPER/ and, for `all`, their verdicts into DIR/index.html
    #[arg(long, value_name = "DIR", default_value = "reports")]
    out: PathBuf,
    /// Print report.json instead of the summary; for `all`, as {"reports": [...]}
    #[arg(long)]
    json: bool,
}

const ALL: &str = "all";

impl Reproduce {
    /// Reproduces the chosen papers, writes their reports and prints their verdicts. With
    /// `--show-settings` it prints those instead, and gives no report.
    ///
    /// # Errors
    /// If a setting is wrong, a folder cannot be written, or an experiment cannot be finished.
    pub fn run(&self) -> Result<Vec<Report>, Failure> {
        let plans = self.plans()?;
        if self.show_settings {
            for (_, plan) in &plans {
                if self.json {
                    print_json(&plan.setup())?;
                } else {
                    print(|out| write!(out, "{plan}"))?;
                }
            }
            return Ok(Vec::new());
        }
        // Find out now, not after minutes of work.
        for (paper, _) in &plans {
            StagedFiles::new(&self.out.join(paper.name)).map_err(|error| {
                Failure::input(format!("{error}; choose another folder with --out"))
            })?;
        }

        let mut reports = Vec::new();
        for (paper, plan) in &plans {
            let report = plan.run(self.seed, Runner::new(&Terminal::default()));
            let report = report.map_err(Failure::other)?;
            let folder = self.out.join(paper.name);
            interrupt::clean_up_on_signals();
            write_report(&report, &folder)?;
            if !self.json {
                print(|out| {
                    summarise_report(out, &report)?;
                    writeln!(out, "\nReport: {}\n", folder.join("report.html").display())
                })?;
            }
            reports.push(report);
        }
        if self.is_all() {
            Report::write_index(&reports, &self.out).map_err(Failure::other)?;
            note(format_args!("All verdicts: {}", self.out.join("index.html").display()));
        }
        if self.json {
            let answer = if self.is_all() {
                serde_json::json!({ "reports": reports })
            } else {
                serde_json::json!(reports[0])
            };
            print(|out| writeln!(out, "{answer:#}"))?;
        }
        Ok(reports)
    }

    fn is_all(&self) -> bool {
        self.paper.eq_ignore_ascii_case(ALL)
    }

    fn plans(&self) -> Result<Vec<(Paper, Plan)>, Failure> {
        if !self.is_all() {
            let paper = Paper::named(&self.paper).map_err(Failure::input)?;
            return Ok(vec![(paper, self.plan(paper)?)]);
        }
        if !self.only.is_empty() || self.settings.is_some() || self.show_settings {
            return Err(Failure::input(
                "each paper has its own experiments and settings, so --only, --settings and \
                 --show-settings need one paper, not all",
            ));
        }
        PAPERS.iter().map(|&paper| Ok((paper, self.plan(paper)?))).collect()
    }

    fn plan(&self, paper: Paper) -> Result<Plan, Failure> {
        let scale = if self.quick { Scale::Quick } else { Scale::Full };
        plan_of(paper, scale, self.settings.as_deref(), &self.only)
    }
}

/// The checked plan of a `paper`, with a file of `settings` if there is one, and `only` the named
/// experiments if any are.
///
/// # Errors
/// If the file cannot be read, or a setting or a name is wrong.
pub fn plan_of(
    paper: Paper,
    scale: Scale,
    settings: Option<&Path>,
    only: &[String],
) -> Result<Plan, Failure> {
    let mut plan = Plan::new(&paper, scale).map_err(Failure::other)?;
    let in_file = |error: SettingsError| match (settings, &error) {
        (None, _) | (_, SettingsError::Unreadable { .. }) => Failure::input(error),
        (Some(path), _) => Failure::input(format!("{}: {error}", path.display())),
    };
    if let Some(path) = settings {
        plan = plan.with_file(path).map_err(in_file)?;
    }
    if !only.is_empty() {
        plan = plan.only(only).map_err(Failure::input)?;
    }
    plan.check().map_err(in_file)?;
    Ok(plan)
}

/// Writes a `report` into its `folder`, and removes an index beside that folder which it makes outdated.
///
/// # Errors
/// If a file cannot be written or removed.
pub fn write_report(report: &Report, folder: &Path) -> Result<(), Failure> {
    let earlier = fs::read(folder.join("report.json")).ok();
    report.write(folder).map_err(Failure::other)?;
    if let Some(all) = folder.parent()
        && earlier != fs::read(folder.join("report.json")).ok()
    {
        Report::remove_index(all).map_err(Failure::other)?;
    }
    Ok(())
}

/// Writes the summary of a `report`, and each claim that does not hold. The page has the rest.
///
/// # Errors
/// If `out` fails.
pub fn summarise_report(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let Report { title, seed, scale, findings, .. } = report;
    writeln!(out, "{title} (seed {seed}, {scale} scale)\n")?;
    for sentence in report.caveats().into_iter().chain(report.summary()) {
        writeln!(out, "{sentence}")?;
    }
    for kind in Kind::ALL {
        let counts = Verdict::ALL.into_iter().zip(findings.counts(kind)).filter(|it| it.1 > 0);
        let counts = Vec::from_iter(
            counts.map(|(verdict, count)| format!("{count} {}", kind.word(verdict))),
        );
        if !counts.is_empty() {
            writeln!(out, "\n{}: {}", kind.title(), counts.join(", "))?;
        }
        let has_failed =
            |claim: &&Claim| claim.kind() == kind && claim.verdict() != Verdict::Reproduced;
        for claim in findings.claims.iter().filter(has_failed) {
            let Claim { id, statement, rule, estimate, .. } = claim;
            let digits = claim.telling_digits();
            writeln!(out, "  {:14}  {statement}", kind.word(claim.verdict()))?;
            writeln!(out, "  {:14}  {id}: {estimate:.digits$}, against {rule}", "")?;
        }
    }
    Ok(())
}
