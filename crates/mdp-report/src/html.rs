//! The report as one self-contained page.

use maud::{Markup, PreEscaped, html};

use crate::{
    Chapter, Claim, Field, Figure, Findings, Kind, Report, Scale, Table, Verdict, significant,
};

/// The significant digits of a report's tables. Few results repeat to more at another seed.
const DIGITS: usize = 3;

impl Report {
    /// The page: a summary and one figure, and then a section for each experiment. It loads nothing else.
    pub fn html(&self) -> String {
        let findings = &self.findings;
        let is_reproduction = !self.citation.is_empty();
        let chapters = findings.chapters_with_the_rest();
        let lead = findings.figures.iter().find(|it| Some(&it.id) == findings.lead_figure.as_ref());
        let lead = lead.or(findings.figures.first());
        let before_chapters = findings.chapters.first().map_or(usize::MAX, |it| it.summary.start);
        let introduction = part(&findings.summary, &(0..before_chapters));
        let has_about = !introduction.is_empty() || !findings.claims.is_empty();
        let general = Vec::from_iter(general_deviations(findings));

        let body = html! {
            h1 { (self.title) }
            p.quiet {
                @if is_reproduction { (self.citation) ". Reproduced by mdp-lab" } @else { "Run" }
                " with seed " (self.seed) ", at " (self.scale) " scale."
                @if self.scale == Scale::Quick { " Fewer runs make wider intervals, so more claims stay inconclusive." }
            }
            @for caveat in self.caveats() { p.caveat { (caveat) } }
            ul.summary { @for sentence in self.summary() { li { (sentence) } } }
            @if let Some(lead) = lead { (figure(lead)) }

            @if !findings.chapters.is_empty() {
                h2 { "Contents" }
                (contents(findings, &chapters, has_about))
            }
            @if has_about {
                h2 #about { "About this report" }
                @for paragraph in introduction { p { (paragraph) } }
                @if !findings.claims.is_empty() { (count_table(findings)) (how_to_read()) }
            }
            @for chapter in &chapters { (section(findings, chapter, lead)) }
            @if !general.is_empty() {
                h2 #departures { @if is_reproduction { "Departures in several experiments" } @else { "Notes" } }
                ul { @for deviation in general { li { (deviation) } } }
            }
            @if !findings.untested.is_empty() {
                h2 #untested { "Untested" }
                ul { @for item in &findings.untested { li { b { (item.source) ". " } (item.statement) } } }
            }
            (settings_and_metrics(findings))
        };
        let kind = if is_reproduction { ": a reproduction" } else { "" };
        crate::page::frame(&format!("{}{kind}", self.title), &body)
    }
}

/// Those that belong to no one experiment.
fn general_deviations(findings: &Findings) -> impl Iterator<Item = &String> {
    let is_general = |at: &usize| findings.chapters.iter().all(|it| !it.deviations.contains(at));
    (0..findings.deviations.len()).filter(is_general).map(|at| &findings.deviations[at])
}

fn contents(findings: &Findings, chapters: &[Chapter], has_about: bool) -> Markup {
    html! {
        ul.contents {
            @if has_about { li { a href="#about" { "About this report" } } }
            @for chapter in chapters { li {
                a href={ "#experiment-" (chapter.name) } { (chapter.title) }
                @let claims = part(&findings.claims, &chapter.claims);
                @for verdict in Verdict::ALL {
                    @let count = claims.iter().filter(|it| it.kind() == Kind::Paper && it.verdict() == verdict).count();
                    @if count > 0 { " " span.verdict.(verdict) { (count) " " (Kind::Paper.word(verdict)) } }
                }
            } }
            @if general_deviations(findings).next().is_some() { li { a href="#departures" { "Departures in several experiments" } } }
            @if !findings.untested.is_empty() { li { a href="#untested" { "Untested" } } }
            @if !findings.setup.command.is_empty() { li { a href="#settings" { "Settings, and how to remake this report" } } }
        }
    }
}

pub(crate) fn count_table(findings: &Findings) -> Markup {
    html! {
        table { @for kind in Kind::ALL {
            @let counts = findings.counts(kind);
            @if counts != [0; 3] { tr {
                th { (kind.title()) }
                td { @for (verdict, count) in Verdict::ALL.into_iter().zip(counts) {
                    @if count > 0 { span.verdict.(verdict).ours[kind == Kind::Ours] { (count) " " (kind.word(verdict)) } " " }
                } }
            } }
        } }
    }
}

fn section(findings: &Findings, chapter: &Chapter, lead: Option<&Figure>) -> Markup {
    let deviations = part(&findings.deviations, &chapter.deviations);
    html! {
        h2 id={ "experiment-" (chapter.name) } { (chapter.title) }
        @for paragraph in part(&findings.summary, &chapter.summary) { p { (paragraph) } }
        @for item in part(&findings.figures, &chapter.figures) {
            @if lead.is_some_and(|lead| std::ptr::eq(lead, item)) {
                p { a href={ "#" (item.id) } { (item.title) } " is at the top of the page." }
            } @else { (figure(item)) }
        }
        @for kind in Kind::ALL {
            @let claims = Vec::from_iter(part(&findings.claims, &chapter.claims).iter().filter(|it| it.kind() == kind));
            @if !claims.is_empty() {
                h3 { (kind.title()) }
                @for item in claims { (claim(item, findings.paper_values.get(&item.id).copied())) }
            }
        }
        @if !deviations.is_empty() {
            h3 { "Departures" }
            ul { @for deviation in deviations { li { (deviation) } } }
        }
        @for (caption, contents) in part(&findings.tables, &chapter.tables) {
            p.caption { (caption) }
            (table(contents, DIGITS))
        }
    }
}

/// A caller may have removed items since their chapter was made.
fn part<'a, T>(items: &'a [T], range: &std::ops::Range<usize>) -> &'a [T] {
    items.get(range.start..range.end.min(items.len())).unwrap_or_default()
}

pub(crate) fn verdict(claim: &Claim) -> Markup {
    let (kind, verdict) = (claim.kind(), claim.verdict());
    html! { span.verdict.(verdict).ours[kind == Kind::Ours] { (kind.word(verdict)) } }
}

fn claim(claim: &Claim, in_paper: Option<f64>) -> Markup {
    let digits = claim.telling_digits();
    html! {
        div.claim id=(claim.id) {
            div { (verdict(claim)) }
            div {
                (claim.statement) br;
                small { (claim.source) ", " (claim.setting) ". Test: " (claim.quantity) " " span.number { (claim.rule) } }
            }
            div.measured {
                (significant(claim.estimate.value, digits)) " "
                small { @match claim.estimate.interval {
                    Some([low, high]) => { (significant(low, digits)) " to " (significant(high, digits)) }
                    None => "exact",
                } }
                @if let Some(value) = in_paper { " " small { "the paper: " (significant(value, DIGITS)) } }
            }
        }
    }
}

fn settings_and_metrics(Findings { setup, metrics, .. }: &Findings) -> Markup {
    let mut metric_table = Table::new(["Metric", "Value"]);
    for (name, &value) in metrics {
        metric_table.push([name.as_str().into(), value.into()]);
    }
    html! {
        @if !setup.command.is_empty() {
            h2 #settings { "Settings, and how to remake this report" }
            p { "With mdp-lab " (setup.version) ", this command gives the same numbers:" }
            pre { (setup.command) }
            p { @if setup.changed_settings.is_empty() { "Its settings are these." } @else { "Save these settings as settings.toml first." } }
            pre { (setup.toml) }
        }
        @if !metrics.is_empty() {
            details { summary { "The " (metrics.len()) " metrics in report.json" } (table(&metric_table, DIGITS + 1)) }
        }
    }
}

pub(crate) fn how_to_read() -> Markup {
    html! {
        p.quiet {
            "Intervals are 95% over independent runs. A claim is " i { "reproduced" } " when its interval lies wholly on "
            "the claimed side, " i { "not reproduced" } " when wholly on the other, and else " i { "inconclusive" } ". "
            "It is tested " i { "as printed" } ", or " i { "reconstructed" } " where we filled in what the paper leaves out. "
            "Where we " i { "fitted" } " something to match the paper, agreement is no evidence. Our own questions are "
            "not the authors' claims, and the same rule answers them with " i { "yes" } ", " i { "no" } " or " i { "unclear" } "."
        }
    }
}

pub(crate) fn figure(figure: &Figure) -> Markup {
    html! {
        figure id=(figure.id) {
            @if let Some(narrow) = &figure.narrow_svg {
                div.on-wide-screens { (PreEscaped(&figure.svg)) }
                div.on-narrow-screens { (PreEscaped(narrow)) }
            } @else { (PreEscaped(&figure.svg)) }
            figcaption { b { (figure.title) ". " } (figure.caption) }
        }
    }
}

pub(crate) fn table(table: &Table, digits: usize) -> Markup {
    html! {
        div.wide { table {
            thead { tr { @for name in &table.header { th { (name) } } } }
            tbody { @for row in &table.rows {
                tr { @for field in row { @match field {
                    Field::Text(text) => td { (text) },
                    Field::Number(number) => td.number { (significant(*number, digits)) },
                    Field::Empty => td {},
                } } }
            } }
        } }
    }
}
