//! A short way to state claims.

use crate::{Claim, Estimate, Findings, Rule, Setting};

/// The claims of one part of a paper.
#[derive(Debug)]
pub struct Claims<'a> {
    findings: &'a mut Findings,
    source: &'a str,
    setting: Setting,
}

impl<'a> Claims<'a> {
    /// Claims that stand at `source` in the paper, and are tested in this `setting`.
    pub fn new(findings: &'a mut Findings, source: &'a str, setting: Setting) -> Self {
        Self { findings, source, setting }
    }

    /// Records the paper's `statement`, which puts `quantity` on the side of `rule`.
    pub fn add(
        &mut self,
        id: &str,
        statement: &str,
        quantity: &str,
        rule: Rule,
        estimate: Estimate,
    ) -> &mut Self {
        self.findings.claims.push(Claim {
            id: id.to_owned(),
            source: self.source.to_owned(),
            statement: statement.to_owned(),
            setting: self.setting,
            quantity: quantity.to_owned(),
            rule,
            estimate,
        });
        self
    }

    /// Records the `value` that the paper itself gives for the quantity of the last claim.
    pub fn in_paper(&mut self, value: f64) -> &mut Self {
        if let Some(claim) = self.findings.claims.last() {
            self.findings.paper_values.insert(claim.id.clone(), value);
        }
        self
    }
}
