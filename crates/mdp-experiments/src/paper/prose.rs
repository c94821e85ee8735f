//! The words of a report, which are written in Markdown beside the code.

use std::collections::BTreeMap;

use mdp_report::{Figure, Findings, Headline, Table, Untested, Verdict};
use pulldown_cmark::{Event, HeadingLevel, Parser, TagEnd};
use serde_json::Value;

use super::Result;

/// An experiment's part of the report. Its figures and tables get their words from its Markdown:
///
/// ```markdown
/// # The title of the experiment
///
/// ## Headlines
/// - A sentence for the top of the report. (reproduced: a.claim, b.claim; not-reproduced: c.claim)
///
/// ## Lead figure
/// fig08
///
/// ## Summary
/// Paragraphs that introduce the paper or the experiment.
///
/// ## Departures
/// - One for each item.
///
/// ## Untested
/// - Section 6: What the paper says there, and why it is untested.
///
/// ## Quick scale
/// A departure that only the quick scale has.
///
/// ## fig08: Figure 8
/// The caption of the figure whose id is `fig08`. Bands are over {fig8.runs} runs.
/// ```
///
/// A headline is shown only if its claims have those verdicts. Every passage is optional. A name in
/// braces stands for what [`Section::fill`] gave it, or else for the setting at that path. Reports
/// hold plain text, so emphasis and other inline marks are dropped.
#[derive(Debug)]
pub struct Section<'a> {
    pub(super) findings: Findings,
    pub(super) title: String,
    passages: Vec<Passage>,
    settings: &'a Value,
    filled: BTreeMap<String, String>,
}

#[derive(Debug)]
struct Passage {
    name: String,
    /// What follows the colon in the heading.
    title: String,
    /// Its paragraphs, and the items of its lists.
    blocks: Vec<String>,
}

impl<'a> Section<'a> {
    pub(super) fn new(markdown: &str, settings: &'a Value) -> Self {
        let (mut title, mut passages, mut text) = (String::new(), Vec::new(), String::new());
        for event in Parser::new(markdown) {
            match event {
                Event::Text(words) | Event::Code(words) | Event::InlineHtml(words) => {
                    text.push_str(&words);
                }
                Event::SoftBreak | Event::HardBreak => text.push(' '),
                Event::End(TagEnd::Heading(HeadingLevel::H1)) => title = std::mem::take(&mut text),
                Event::End(TagEnd::Heading(_)) => {
                    let heading = std::mem::take(&mut text);
                    let (name, title) = heading.split_once(": ").unwrap_or((&heading, ""));
                    passages.push(Passage {
                        name: name.into(),
                        title: title.into(),
                        blocks: vec![],
                    });
                }
                Event::End(TagEnd::Paragraph | TagEnd::Item) if !text.is_empty() => {
                    let block = std::mem::take(&mut text);
                    if let Some(passage) = passages.last_mut() {
                        passage.blocks.push(block);
                    }
                }
                _ => {}
            }
        }
        Self { findings: Findings::default(), title, passages, settings, filled: BTreeMap::new() }
    }

    /// From now on, `{name}` in the prose stands for `value`.
    pub fn fill(&mut self, name: &str, value: impl ToString) -> &mut Self {
        self.filled.insert(name.to_owned(), value.to_string());
        self
    }

    /// Adds a `figure`, with the title and the caption of the passage that its id names.
    ///
    /// # Errors
    /// If there is no such passage, or a name in its braces stands for nothing.
    pub fn figure(&mut self, figure: Figure) -> Result<()> {
        let (title, caption) = self.caption(&figure.id)?;
        self.findings.figures.push(figure.captioned(title, caption));
        Ok(())
    }

    /// Adds a `table`, with the caption in the passage called `name`.
    ///
    /// # Errors
    /// As [`Self::figure`].
    pub fn table(&mut self, name: &str, table: Table) -> Result<()> {
        let (_, caption) = self.caption(name)?;
        self.findings.tables.push((caption, table));
        Ok(())
    }

    /// The findings, with the prose that belongs to no figure.
    pub(super) fn finish(mut self, is_quick: bool) -> Result<Findings> {
        self.findings.summary.extend(self.blocks("Summary")?);
        self.findings.deviations.extend(self.blocks("Departures")?);
        if is_quick {
            self.findings.deviations.extend(self.blocks("Quick scale")?);
        }
        for block in self.blocks("Headlines")? {
            let headline =
                headline(&block).ok_or_else(|| format!("no verdicts follow {block:?}"))?;
            self.findings.headlines.push(headline);
        }
        self.findings.lead_figure = self.blocks("Lead figure")?.pop();
        for block in self.blocks("Untested")? {
            let parts = block.split_once(": ").ok_or("an untested statement lacks its source")?;
            self.findings.untested.push(Untested::from(parts));
        }
        Ok(self.findings)
    }

    fn caption(&self, name: &str) -> Result<(String, String)> {
        let passage = self.passages.iter().find(|passage| passage.name == name);
        let passage = passage.ok_or_else(|| format!("the prose has no caption for {name}"))?;
        Ok((self.filled_in(&passage.title)?, self.blocks(name)?.join(" ")))
    }

    fn blocks(&self, name: &str) -> Result<Vec<String>> {
        let passages = self.passages.iter().filter(|passage| passage.name == name);
        passages.flat_map(|passage| &passage.blocks).map(|block| self.filled_in(block)).collect()
    }

    fn filled_in(&self, mut text: &str) -> Result<String> {
        let mut filled = String::new();
        while let Some((before, rest)) = text.split_once('{')
            && let Some((name, after)) = rest.split_once('}')
        {
            filled.push_str(before);
            if let Some(value) = self.filled.get(name) {
                filled.push_str(value);
            } else {
                let setting = self.settings.pointer(&format!("/{}", name.replace('.', "/")));
                filled
                    .push_str(&shown(setting.ok_or_else(|| format!("nothing fills {{{name}}}"))?));
            }
            text = after;
        }
        Ok(filled + text)
    }
}

fn headline(block: &str) -> Option<Headline> {
    let (text, conditions) = block.strip_suffix(')')?.rsplit_once(" (")?;
    let mut verdicts = Vec::new();
    for condition in conditions.split("; ") {
        let (word, ids) = condition.split_once(": ")?;
        let verdict = Verdict::ALL.into_iter().find(|verdict| verdict.to_string() == word)?;
        verdicts.extend(ids.split(", ").map(|id| (id.to_owned(), verdict)));
    }
    Some(Headline { text: text.to_owned(), verdicts })
}

/// A setting as a sentence has it: `5,000`, `0.1`, or `1, 2, 3`.
fn shown(setting: &Value) -> String {
    match setting {
        Value::String(text) => text.clone(),
        Value::Array(items) => Vec::from_iter(items.iter().map(shown)).join(", "),
        Value::Number(number) => match (number.as_u64(), number.as_f64()) {
            (Some(count), _) => with_commas(count),
            (None, Some(number)) if number != 0.0 && number.abs() < 1e-5 => format!("{number:e}"),
            (None, number) => number.unwrap_or_default().to_string(),
        },
        other => other.to_string(),
    }
}

/// A `count` as the prose shows it, such as `5,000`, for the words of a claim.
pub fn with_commas(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", with_commas(count / 1000), count % 1000),
    }
}
