//! A self-contained page of text, tables and figures.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::{Figure, Table};

/// A page in the style of a report. All text is escaped, and it loads nothing else.
#[derive(Clone, Debug)]
pub struct Page {
    title: String,
    parts: Vec<Markup>,
}

impl Page {
    /// A page that holds only its heading.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), parts: Vec::new() }
    }

    /// Starts a section.
    #[must_use]
    pub fn heading(self, text: &str) -> Self {
        self.with(html! { h2 { (text) } })
    }

    /// Adds a paragraph in bold, for the page's conclusion.
    #[must_use]
    pub fn lead(self, text: &str) -> Self {
        self.with(html! { p { b { (text) } } })
    }

    /// Adds a paragraph for each of the `texts`.
    #[must_use]
    pub fn paragraphs(self, texts: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.with(html! { @for text in texts { p { (text.as_ref()) } } })
    }

    /// Adds a table.
    #[must_use]
    pub fn table(self, table: &Table) -> Self {
        self.with(crate::html::table(table, 6))
    }

    /// Adds a figure with its caption.
    #[must_use]
    pub fn figure(self, figure: &Figure) -> Self {
        self.with(crate::html::figure(figure))
    }

    /// The whole page.
    pub fn html(&self) -> String {
        frame(&self.title, &html! { h1 { (self.title) } @for part in &self.parts { (part) } })
    }

    fn with(mut self, part: Markup) -> Self {
        self.parts.push(part);
        self
    }
}

pub(crate) fn frame(title: &str, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body { (body) }
        }
    };
    page.into_string()
}
