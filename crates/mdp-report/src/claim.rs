//! Claims of a paper, and the one rule that judges them.

use std::fmt;

use serde::Serialize;

use crate::Estimate;

/// A statement of a paper, with the measurement that tests it.
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    /// A stable name, unique in its report.
    pub id: String,
    /// Where the paper says so, such as "Figure 8".
    pub source: String,
    /// What the paper says, in our words.
    pub statement: String,
    /// How close the experiment is to the paper's.
    pub setting: Setting,
    /// What was measured.
    pub quantity: String,
    /// Where the quantity lies if the statement is true.
    pub rule: Rule,
    /// The measurement.
    pub estimate: Estimate,
}

/// The side on which a claim puts its quantity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Rule {
    /// Strictly more than this.
    Above(f64),
    /// This or more.
    AtLeast(f64),
    /// Strictly less than this.
    Below(f64),
    /// This or less.
    AtMost(f64),
    /// From the first number to the second: the margin of a claim that two things are alike.
    Between(f64, f64),
}

/// What the measurement says of a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The interval lies wholly on the claimed side.
    Reproduced,
    /// The interval lies wholly on the other side.
    NotReproduced,
    /// The interval reaches both sides.
    Inconclusive,
}

/// How close an experiment is to the paper's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// The paper gives all that matters.
    AsPrinted,
    /// Something that the paper leaves out was filled in.
    Reconstructed,
    /// Something was chosen to match the paper, so agreement is no evidence.
    Fitted,
    /// The statement is a question of ours, and not the paper's.
    Extension,
}

/// Whose statement a claim is. Counts keep the kinds apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The paper's own.
    Paper,
    /// The paper's, on a setting that was chosen to match it.
    Fitted,
    /// A question of ours, which the authors never claimed.
    Ours,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 3] = [Self::Paper, Self::Fitted, Self::Ours];

    /// A heading for the claims of this kind.
    pub fn title(self) -> &'static str {
        match self {
            Self::Paper => "The paper's claims",
            Self::Fitted => "Claims on a fitted setting",
            Self::Ours => "Our questions",
        }
    }

    /// How a `verdict` reads for this kind.
    pub fn word(self, verdict: Verdict) -> &'static str {
        match (self, verdict) {
            (Self::Ours, Verdict::Reproduced) => "yes",
            (Self::Ours, Verdict::NotReproduced) => "no",
            (Self::Ours, Verdict::Inconclusive) => "unclear",
            (_, Verdict::Reproduced) => "reproduced",
            (_, Verdict::NotReproduced) => "not reproduced",
            (_, Verdict::Inconclusive) => "inconclusive",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Paper => "paper",
            Self::Fitted => "fitted",
            Self::Ours => "ours",
        })
    }
}

impl Claim {
    /// Whose statement it is, which follows from its setting.
    pub fn kind(&self) -> Kind {
        match self.setting {
            Setting::AsPrinted | Setting::Reconstructed => Kind::Paper,
            Setting::Fitted => Kind::Fitted,
            Setting::Extension => Kind::Ours,
        }
    }

    /// The significant digits to show: three, or more if rounding would seem to change the verdict.
    pub fn telling_digits(&self) -> usize {
        let tells = |&digits: &usize| {
            let round = |value: f64| crate::significant(value, digits).parse().unwrap_or(value);
            self.rule.judge(self.estimate.map(round)) == self.verdict()
        };
        (3..17).find(tells).unwrap_or(17)
    }

    /// The verdict, which follows from the estimate and the rule alone.
    pub fn verdict(&self) -> Verdict {
        self.rule.judge(self.estimate)
    }
}

impl Rule {
    /// What `estimate` says of a claim with this rule.
    pub fn judge(self, estimate: Estimate) -> Verdict {
        let [low, high] = estimate.bounds();
        let (holds, fails) = match self {
            Rule::Above(limit) => (low > limit, high <= limit),
            Rule::AtLeast(limit) => (low >= limit, high < limit),
            Rule::Below(limit) => (high < limit, low >= limit),
            Rule::AtMost(limit) => (high <= limit, low > limit),
            Rule::Between(from, to) => (from <= low && high <= to, high < from || low > to),
        };
        match (holds, fails) {
            (true, _) => Verdict::Reproduced,
            (_, true) => Verdict::NotReproduced,
            _ => Verdict::Inconclusive,
        }
    }
}

impl Serialize for Claim {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeStruct;

        let mut fields = serializer.serialize_struct("Claim", 9)?;
        fields.serialize_field("id", &self.id)?;
        fields.serialize_field("source", &self.source)?;
        fields.serialize_field("statement", &self.statement)?;
        fields.serialize_field("rule", &format!("{} {}", self.quantity, self.rule))?;
        fields.serialize_field("kind", &self.kind().to_string())?;
        fields.serialize_field("setting", &self.setting.to_string())?;
        fields.serialize_field("measured", &self.estimate.value)?;
        fields.serialize_field("interval", &self.estimate.interval)?;
        fields.serialize_field("verdict", &self.verdict().to_string())?;
        fields.end()
    }
}

impl Verdict {
    /// Every verdict.
    pub const ALL: [Self; 3] = [Self::Reproduced, Self::NotReproduced, Self::Inconclusive];
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = |limit| crate::significant(limit, 6);
        f.pad(&match *self {
            Self::Above(limit) => format!("> {}", text(limit)),
            Self::AtLeast(limit) => format!("≥ {}", text(limit)),
            Self::Below(limit) => format!("< {}", text(limit)),
            Self::AtMost(limit) => format!("≤ {}", text(limit)),
            Self::Between(from, to) => format!("in [{}, {}]", text(from), text(to)),
        })
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Reproduced => "reproduced",
            Self::NotReproduced => "not-reproduced",
            Self::Inconclusive => "inconclusive",
        })
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::AsPrinted => "as-printed",
            Self::Reconstructed => "reconstructed",
            Self::Fitted => "fitted",
            Self::Extension => "extension",
        })
    }
}
