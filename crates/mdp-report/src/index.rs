//! One page with the verdicts of several reports.

use std::fs;
use std::path::Path;

use maud::html;

use crate::{Report, StagedFiles, WriteError};

const TITLE: &str = "Verdicts of all reproductions";

impl Report {
    /// Writes `index.html` into `folder`: the verdicts of all the `reports`, with links to their pages,
    /// each of which is taken to lie in the subfolder named after its paper.
    ///
    /// # Errors
    /// If the folder or the file cannot be written.
    pub fn write_index(reports: &[Self], folder: &Path) -> Result<(), WriteError> {
        let mut files = StagedFiles::new(folder)?;
        files.write("index.html", |out| out.write_all(index(reports).as_bytes()))?;
        files.commit()
    }

    /// Removes the page that [`Self::write_index`] wrote into `folder`, once one of its reports has
    /// changed. Any other `index.html` stays.
    ///
    /// # Errors
    /// If the page cannot be removed.
    pub fn remove_index(folder: &Path) -> Result<(), WriteError> {
        let path = folder.join("index.html");
        let title = format!("<title>{TITLE}</title>");
        if fs::read_to_string(&path).is_ok_and(|page| page.contains(&title)) {
            fs::remove_file(&path).map_err(|cause| WriteError { path, cause })?;
        }
        Ok(())
    }
}

fn index(reports: &[Report]) -> String {
    let page = |report: &Report| format!("{}/report.html", report.paper);
    let body = html! {
        h1 { (TITLE) }
        (crate::html::how_to_read())
        @for report in reports {
            h2 { a href=(page(report)) { (report.title) } }
            p.quiet { (report.citation) ". Seed " (report.seed) ", at " (report.scale) " scale." }
            ul { @for sentence in report.summary() { li { (sentence) } } }
            (crate::html::count_table(&report.findings))
            details {
                summary { "Every verdict" }
                table { @for claim in &report.findings.claims { tr {
                    td { (crate::html::verdict(claim)) }
                    td { a href={ (page(report)) "#" (claim.id) } { (claim.source) } ". " (claim.statement) }
                } } }
            }
        }
    };
    crate::page::frame(TITLE, &body)
}
