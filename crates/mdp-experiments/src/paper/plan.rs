//! Which of a paper's experiments to run, and with what settings.

use std::fmt;
use std::path::Path;

use mdp_core::Seed;
use mdp_core::observe::Stopped;
use mdp_report::{Findings, Report, Scale, Setup};
use rayon::prelude::*;
use serde_json::Value;
use toml_edit::{Array, DocumentMut};

use super::settings::{SettingsError, differences, is_same_name, overlay, parse, read, to_json};
use super::tally::Tally;
use super::{Context, Outline, ReproduceError, Reproduction, Result, Section};
use crate::Runner;

/// The key that lists the experiments to run. It is no setting, as it changes no number.
const EXPERIMENTS: &str = "experiments";

/// A paper, the experiments to run, and their settings. It displays as TOML that [`Plan::with_toml`] takes.
#[derive(Clone, Debug)]
pub struct Plan {
    paper: Reproduction,
    scale: Scale,
    /// The places of the experiments to run, in the paper's order.
    chosen: Vec<usize>,
    document: DocumentMut,
    settings: Value,
    defaults: Value,
}

impl Plan {
    /// All the experiments of `paper`, with its own settings at this `scale`.
    ///
    /// # Errors
    /// If the paper's own settings are faulty.
    pub fn new(paper: &Reproduction, scale: Scale) -> Result<Self, SettingsError> {
        let mut document = parse(paper.settings)?;
        let quick = parse(scale.pick("", paper.quick_settings))?;
        overlay(document.as_table_mut(), quick.as_table(), "", Path::new(""))?;
        let settings = to_json(document.as_table(), "")?;
        let chosen = Vec::from_iter(0..paper.experiments.outline().len());
        Ok(Self { paper: *paper, scale, chosen, document, defaults: settings.clone(), settings })
    }

    /// Keeps the experiments with these `names`.
    ///
    /// # Errors
    /// If there is no name, or the paper has no such experiment.
    pub fn only(mut self, names: &[impl AsRef<str>]) -> Result<Self, SettingsError> {
        let known =
            Vec::from_iter(self.paper.experiments.outline().iter().map(|listed| listed.name));
        self.chosen.clear();
        for name in names.iter().map(AsRef::as_ref) {
            let Some(index) = known.iter().position(|known| is_same_name(known, name.trim()))
            else {
                return Err(SettingsError::UnknownExperiment { name: name.to_owned(), known });
            };
            self.chosen.push(index);
        }
        if self.chosen.is_empty() {
            return Err(SettingsError::Invalid("no experiment is chosen".to_owned()));
        }
        self.chosen.sort_unstable();
        self.chosen.dedup();
        Ok(self)
    }

    /// Overrides the settings that the TOML `text` gives. A setting whose default is `builtin:NAME`
    /// also takes a drawing, or the path of a file from the current folder.
    ///
    /// # Errors
    /// If the text is not TOML, or it names a setting that the paper does not have.
    pub fn with_toml(self, text: &str) -> Result<Self, SettingsError> {
        self.changed_by(text, Path::new(""))
    }

    /// As [`Self::with_toml`] for the file at `path`. Paths in it start from its folder.
    ///
    /// # Errors
    /// As [`Self::with_toml`], or if the file cannot be read.
    pub fn with_file(self, path: &Path) -> Result<Self, SettingsError> {
        self.changed_by(&read(path)?, path.parent().unwrap_or(path))
    }

    fn changed_by(mut self, text: &str, folder: &Path) -> Result<Self, SettingsError> {
        let mut changes = parse(text)?;
        let key = changes
            .iter()
            .map(|(key, _)| key.to_owned())
            .find(|key| is_same_name(key, EXPERIMENTS));
        if let Some(listed) = key.and_then(|key| changes.remove(&key)) {
            let names: Option<Vec<&str>> =
                listed.as_array().and_then(|names| names.iter().map(|it| it.as_str()).collect());
            let wrong = || SettingsError::Invalid(format!("{EXPERIMENTS} must be a list of names"));
            self = self.only(&names.ok_or_else(wrong)?)?;
        }
        overlay(self.document.as_table_mut(), changes.as_table(), "", folder)?;
        self.settings = to_json(self.document.as_table(), "")?;
        Ok(self)
    }

    /// Checks that the chosen experiments can run with these settings. [`Self::run`] does so too.
    ///
    /// # Errors
    /// If a setting has the wrong type or is out of range.
    pub fn check(&self) -> Result<(), SettingsError> {
        let check = self.paper.experiments.check(&self.chosen, &self.settings);
        check.map_err(|error| SettingsError::Invalid(error.to_string()))
    }

    /// What will be run, as the report will state it.
    pub fn setup(&self) -> Setup {
        let outline = self.paper.experiments.outline();
        let mut setup = Setup::default();
        for (index, Outline { name, .. }) in outline.into_iter().enumerate() {
            if self.chosen.contains(&index) {
                setup.experiments.push(name.to_owned());
            } else {
                setup.experiments_left_out.push(name.to_owned());
            }
        }
        setup.changed_settings = differences(&self.settings, &self.defaults, "");
        setup.settings = self.settings.clone();
        setup.toml = self.to_string();
        setup
    }

    /// Runs the experiments. The same `seed` gives the same report.
    ///
    /// # Errors
    /// If a method fails where the experiment does not expect it to, or the observer stops the work.
    pub fn run(&self, seed: u64, runner: Runner) -> Result<Report, ReproduceError> {
        let Reproduction { name, title, citation, .. } = self.paper;
        let findings = self.findings(Seed::new(seed).child(name, 0), runner);
        let mut findings = findings.map_err(|cause| ReproduceError { paper: name, cause })?;
        findings.setup.command = self.command(seed, &findings.setup);
        let [paper, title, citation] = [name, title, citation].map(str::to_owned);
        Ok(Report { paper, title, citation, seed, scale: self.scale, findings })
    }

    fn command(&self, seed: u64, setup: &Setup) -> String {
        let mut command = format!("mdp-lab reproduce {} --seed {seed}", self.paper.name);
        command += self.scale.pick("", " --quick");
        if !setup.changed_settings.is_empty() {
            command += " --settings settings.toml";
        } else if !setup.experiments_left_out.is_empty() {
            command += &format!(" --only {}", setup.experiments.join(","));
        }
        command
    }

    fn findings(&self, seed: Seed, runner: Runner) -> Result<Findings> {
        self.check()?;
        let experiments = self.paper.experiments;
        let is_quick = self.scale == Scale::Quick;
        let outline = experiments.outline();
        let costs = self.chosen.iter().map(|&index| outline[index].cost).collect();
        let tally = Tally::new(runner.observer(), costs);
        let carry_out = |(place, &index): (usize, &usize)| {
            let mut section = Section::new(outline[index].prose, &self.settings);
            tally.begin(&section.title)?;
            let context = Context::new(seed, &tally, place);
            if let Err(cause) = experiments.carry_out(index, &self.settings, context, &mut section)
            {
                // There will be no report, so the other experiments need not finish.
                tally.stop();
                if cause.is::<Stopped>() {
                    return Err(cause);
                }
                return Err(format!("in {}, {cause}", outline[index].name).into());
            }
            tally.advance(place, 1.0)?;
            Ok((section.title.clone(), section.finish(is_quick)?))
        };
        // Experiments run side by side, so that no thread waits for the last job of a stage.
        let mut parts: Vec<Result<(String, Findings)>> =
            self.chosen.par_iter().with_max_len(1).enumerate().map(carry_out).collect();

        // The experiment that failed stopped the others, so its error comes before theirs.
        let is_failure =
            |part: &Result<_>| part.as_ref().is_err_and(|cause| !cause.is::<Stopped>());
        if let Some(first) = parts.iter().position(is_failure) {
            parts.swap_remove(first)?;
        }

        let mut findings = Section::new(self.paper.prose, &self.settings).finish(is_quick)?;
        for (part, &index) in parts.into_iter().zip(&self.chosen) {
            let (title, part) = part?;
            findings.add_chapter(outline[index].name, &title, part);
        }
        findings.setup = self.setup();
        findings.check()?;
        Ok(findings)
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outline = self.paper.experiments.outline();
        writeln!(f, "# The experiments of {}:", self.paper.name)?;
        let width = outline.iter().map(|listed| listed.name.len()).max().unwrap_or(0);
        for Outline { name, prose, .. } in &outline {
            writeln!(f, "#   {name:width$}  {}", Section::new(prose, &self.settings).title)?;
        }
        let chosen = Array::from_iter(self.chosen.iter().map(|&index| outline[index].name));
        write!(f, "{EXPERIMENTS} = {chosen}\n\n{}", self.document)
    }
}
