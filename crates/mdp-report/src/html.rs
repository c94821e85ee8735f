//! The report as one self-contained page.

use maud::{Markup, PreEscaped, html};

use crate::{Claim, Field, Figure, Findings, Report, Scale, Table, Verdict, significant};

impl Report {
    /// The page: verdicts first, then departures, figures and metrics. It loads nothing else.
    pub fn html(&self) -> String {
        let Findings { metrics, claims, deviations, untested, summary, figures, tables, setup } =
            &self.findings;
        let mut metric_table = Table::new(["Metric", "Value"]);
        metrics
            .iter()
            .for_each(|(name, &value)| metric_table.push([name.as_str().into(), value.into()]));

        let is_reproduction = !self.citation.is_empty();
        let body = html! {
            h1 { (self.title) }
            p.quiet {
                @if is_reproduction { (self.citation) ". Reproduced by mdp-lab" } @else { "Run" }
                " with seed " (self.seed) ", at " (self.scale) " scale."
                @if self.scale == Scale::Quick { " Fewer runs make wider intervals, so more claims stay inconclusive." }
            }
            @for caveat in self.caveats() { p { b { (caveat) } } }
            @if !claims.is_empty() {
                h2 { "Verdicts" }
                p {
                    @for verdict in Verdict::ALL {
                        span.verdict.(verdict) { (self.findings.count(verdict)) " " (verdict) } " "
                    }
                }
            }
            @for paragraph in summary { p { (paragraph) } }
            @if !claims.is_empty() { (claim_table(claims)) (how_to_read()) }
            @if !untested.is_empty() {
                h2 { "Untested" }
                ul { @for item in untested { li { b { (item.source) ". " } (item.statement) } } }
            }
            @if !deviations.is_empty() {
                h2 { @if is_reproduction { "Departures from the paper" } @else { "Notes" } }
                ul { @for deviation in deviations { li { (deviation) } } }
            }
            @if !figures.is_empty() { h2 { "Figures" } }
            @for item in figures { (figure(item)) }
            @if !tables.is_empty() { h2 { "Tables" } }
            @for (caption, contents) in tables { p { (caption) } (table(contents)) }
            @if !setup.toml.is_empty() {
                h2 { "Settings" }
                details { summary { "Every setting, as a file for --settings" } div.wide { pre { (setup.toml) } } }
            }
            h2 { "Metrics" }
            details { summary { "The " (metrics.len()) " figures in report.json" } (table(&metric_table)) }
        };
        let kind = if is_reproduction { ": a reproduction" } else { "" };
        crate::page::frame(&format!("{}{kind}", self.title), &body)
    }
}

fn claim_table(claims: &[Claim]) -> Markup {
    html! {
        div.wide { table {
            thead { tr { th { "Verdict" } th { "Source" } th { "Claim, and its test" } th { "Measured" } } }
            tbody { @for claim in claims {
                tr id=(claim.id) {
                    td { span.verdict.(claim.verdict()) { (claim.verdict()) } br; small { (claim.setting) } }
                    td.number { (claim.source) }
                    td { (claim.statement) br; small { (claim.quantity) " " span.number { (claim.rule) } } }
                    td.number {
                        (significant(claim.estimate.value, 4)) br;
                        small { @match claim.estimate.interval {
                            Some([low, high]) => { (significant(low, 4)) " to " (significant(high, 4)) }
                            None => "exact",
                        } }
                    }
                }
            } }
        } }
    }
}

pub(crate) fn how_to_read() -> Markup {
    html! {
        p.quiet {
            "Intervals are 95% over independent runs. A claim is " i { "reproduced" } " when its interval lies wholly on "
            "the claimed side, " i { "not-reproduced" } " when wholly on the other, and else " i { "inconclusive" } ". "
            "With each verdict stands its setting: " i { "as-printed" } "; " i { "reconstructed" } ", where we filled in "
            "what the paper leaves out; " i { "fitted" } ", where we chose something to match the paper, so that agreement "
            "is no evidence; or " i { "extension" } ", beyond the paper."
        }
    }
}

pub(crate) fn figure(figure: &Figure) -> Markup {
    html! {
        figure id=(figure.id) {
            (PreEscaped(&figure.svg))
            figcaption { b { (figure.title) ". " } (figure.caption) }
        }
    }
}

pub(crate) fn table(table: &Table) -> Markup {
    html! {
        div.wide { table {
            thead { tr { @for name in &table.header { th { (name) } } } }
            tbody { @for row in &table.rows {
                tr { @for field in row { @match field {
                    Field::Text(text) => td { (text) },
                    Field::Number(number) => td.number { (significant(*number, 6)) },
                    Field::Empty => td {},
                } } }
            } }
        } }
    }
}
