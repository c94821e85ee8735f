//! Each paper's findings, at a seed that has no snapshot.

#[cfg(feature = "foster-dayan")]
mod foster_dayan;
#[cfg(feature = "macglashan-desjardins")]
mod macglashan_desjardins;
#[cfg(feature = "osentoski-mahadevan")]
mod osentoski_mahadevan;
#[cfg(feature = "rohanimanesh-et-al")]
mod rohanimanesh_et_al;
#[cfg(feature = "wolfe")]
mod wolfe;
#[cfg(feature = "yao-et-al")]
mod yao_et_al;

/// The findings of the paper called `name` at the quick scale, checked for what every paper's must satisfy.
#[cfg(any(
    feature = "foster-dayan",
    feature = "macglashan-desjardins",
    feature = "osentoski-mahadevan",
    feature = "rohanimanesh-et-al",
    feature = "wolfe",
    feature = "yao-et-al"
))]
fn checked_findings(name: &str) -> mdp_report::Findings {
    use mdp_experiments::Runner;
    use mdp_report::{Estimate, Scale, Verdict};

    let paper = mdp_papers::Paper::named(name).expect("the paper is listed");
    let findings =
        paper.reproduce(1, Scale::Quick, Runner::silent()).expect("the paper runs").findings;

    for (id, &value) in &findings.paper_values {
        let rule = findings.claim(id).expect("a paper's value belongs to a claim").rule;
        let verdict = rule.judge(Estimate::exact(value));
        assert_eq!(verdict, Verdict::Reproduced, "the paper's own {value} fails the rule of {id}");
    }
    for (id, _) in findings.headlines.iter().flat_map(|headline| &headline.verdicts) {
        assert!(findings.claim(id).is_some(), "a headline rests on {id}, which is no claim");
    }
    let ids = std::collections::BTreeSet::from_iter(findings.claims.iter().map(|claim| &claim.id));
    assert_eq!(ids.len(), findings.claims.len(), "two claims have one id");
    if let Some(lead) = &findings.lead_figure {
        assert!(findings.figures.iter().any(|figure| figure.id == *lead), "no figure is {lead}");
    }
    findings
}
