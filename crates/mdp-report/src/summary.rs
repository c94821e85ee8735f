//! What a report says first: how many claims hold, and which.

use crate::{Claim, Findings, Kind, Report, Verdict};

/// The most sentences that open a report.
const MOST_SENTENCES: usize = 5;

/// A plain sentence on what was found, which stands only as long as the verdicts behind it do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Headline {
    /// The sentence.
    pub text: String,
    /// The id of each claim that it rests on, with the verdict that it needs.
    pub verdicts: Vec<(String, Verdict)>,
}

impl Findings {
    /// How many claims of this `kind` have each of [`Verdict::ALL`].
    pub fn counts(&self, kind: Kind) -> [usize; 3] {
        let of_kind = || self.claims.iter().filter(|claim| claim.kind() == kind);
        Verdict::ALL.map(|verdict| of_kind().filter(|claim| claim.verdict() == verdict).count())
    }

    /// The headlines that the verdicts bear out.
    fn standing_headlines(&self) -> impl Iterator<Item = &Headline> {
        let agrees = |(id, verdict): &(String, Verdict)| {
            self.claim(id).map(Claim::verdict) == Some(*verdict)
        };
        self.headlines.iter().filter(move |headline| headline.verdicts.iter().all(agrees))
    }
}

impl Report {
    /// Up to five sentences on what holds and what does not, all of which follow from the verdicts.
    pub fn summary(&self) -> Vec<String> {
        let findings = &self.findings;
        let mut sentences = Vec::new();
        let [held, failed, open] = findings.counts(Kind::Paper);
        let total = held + failed + open;
        if total > 0 {
            let whose = if self.citation.is_empty() { "Claims" } else { "The paper's own claims" };
            sentences.push(match (failed, open) {
                (0, 0) => format!("{whose}: {held} of {total} reproduced."),
                (_, 0) => format!("{whose}: {held} of {total} reproduced, and {failed} not."),
                (0, _) => {
                    format!("{whose}: {held} of {total} reproduced, and {open} inconclusive.")
                }
                _ => format!(
                    "{whose}: {held} of {total} reproduced, {failed} not, and {open} inconclusive."
                ),
            });
        }
        // Headlines were written for the usual settings, and may quote them, so a changed run shows none.
        let mut headlines = Vec::from_iter(findings.standing_headlines());
        if !findings.setup.changed_settings.is_empty() {
            headlines.clear();
        }
        sentences.extend(headlines.iter().map(|headline| headline.text.clone()));

        // A failure must not go unmentioned because no headline foresaw it.
        let is_told =
            |claim: &Claim| headlines.iter().flat_map(|it| &it.verdicts).any(|it| it.0 == claim.id);
        let mut untold = findings.claims.iter().filter(|claim| {
            claim.kind() == Kind::Paper
                && claim.verdict() == Verdict::NotReproduced
                && !is_told(claim)
        });
        if let Some(claim) = untold.next() {
            sentences.truncate(MOST_SENTENCES - 1);
            let others = match untold.count() {
                0 => String::new(),
                more => format!(" (and {more} more)"),
            };
            sentences.push(format!("Not reproduced{others}: {}", claim.statement));
        }
        sentences.truncate(MOST_SENTENCES);
        sentences
    }
}
