//! The paper's orderings, asserted apart from the snapshots so that `--bless` cannot hide a regression.

use mdp_experiments::Runner;
use mdp_papers::Paper;
use mdp_report::{Scale, Verdict};

const VERDICTS: [(&str, Verdict); 9] = [
    ("theorem1", Verdict::Reproduced),
    ("theorem2", Verdict::Reproduced),
    ("equation3", Verdict::Reproduced),
    ("fig2.dyna_beats_td_at_10", Verdict::Reproduced),
    ("fig2.multi_step_is_much_faster_at_10", Verdict::Reproduced),
    ("fig2.multi_step_is_much_faster_at_1000", Verdict::NotReproduced),
    ("more_planning_is_faster_at_10", Verdict::Reproduced),
    ("learned_transitions_approach_the_exact_ones", Verdict::Reproduced),
    ("tuned_97.beats_td", Verdict::Reproduced),
];

#[test]
fn the_findings_hold_at_a_seed_that_has_no_snapshot() {
    let report = Paper::named("yao-et-al").unwrap().reproduce(1, Scale::Quick, Runner::silent());
    let findings = report.unwrap().findings;

    let fastest_first = ["lstd", "dyna_inf", "dyna_10", "dyna_1", "gradient_dyna", "td"];
    let errors = fastest_first.map(|method| findings.metrics[&format!("fig2.{method}.rmse_at_10")]);
    assert!(errors.is_sorted(), "{errors:?}");
    assert!((errors[5] - 9.08).abs() < 0.25, "the paper's TD(0) is at 9.08");
    assert!(findings.metrics["fig4.dyna_3.rmse_rise"] > 0.0);
    // The quick scale has too few runs for a verdict, so only the side is asserted.
    assert!(findings.claim("tuned_13.beats_td_at_equal_arithmetic").unwrap().estimate.value < 1.0);
    for (id, verdict) in VERDICTS {
        assert_eq!(findings.claim(id).unwrap().verdict(), verdict, "{id}");
    }
}
