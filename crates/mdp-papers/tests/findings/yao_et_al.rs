//! The paper's orderings, asserted apart from the snapshots, which `--bless` can rewrite.

use mdp_report::{Estimate, Verdict};

const VERDICTS: [(&str, Verdict); 12] = [
    ("theorem1", Verdict::Reproduced),
    ("theorem2", Verdict::Reproduced),
    ("equation3", Verdict::Reproduced),
    ("iterated_model_vanishes", Verdict::Reproduced),
    ("fig2.dyna_beats_td", Verdict::Reproduced),
    ("fig2.gradient_dyna_is_a_little_slower", Verdict::Reproduced),
    ("fig2.multi_step_is_much_faster", Verdict::Reproduced),
    ("fig2.large_lead_lasts", Verdict::NotReproduced),
    ("fig4.close_at_small_lambda", Verdict::Reproduced),
    ("learned_model_approaches_the_exact_one", Verdict::Reproduced),
    ("tuned_97.beats_td", Verdict::Reproduced),
    ("planning_is_cheaper_by_a_factor_of_n", Verdict::Reproduced),
];

/// The quick scale has too few sets to settle these, so only the side of the estimate is asserted.
const SIDES: [(&str, Verdict); 10] = [
    ("recency.favours_recent_experience", Verdict::Reproduced),
    ("fig2.dyna_catches_up_with_lstd", Verdict::Reproduced),
    ("fig3.larger_steps_are_much_faster", Verdict::Reproduced),
    ("fig3.multi_step_is_generally_faster", Verdict::Reproduced),
    ("fig4.smaller_lambda_is_better", Verdict::Reproduced),
    ("fig4.multi_step_is_faster_at_large_lambda", Verdict::Reproduced),
    ("more_planning_is_faster", Verdict::Reproduced),
    ("tuned_13.beats_td_at_equal_arithmetic", Verdict::NotReproduced),
    ("control.beats_sarsa", Verdict::Reproduced),
    ("control.lstd_is_poor", Verdict::NotReproduced),
];

#[test]
fn the_findings_hold_at_a_seed_that_has_no_snapshot() {
    let findings = crate::checked_findings("yao-et-al");

    let fastest_first = ["lstd", "dyna_inf", "dyna_10", "dyna_1", "gradient_dyna", "td"];
    let errors = fastest_first.map(|method| findings.metrics[&format!("fig2.{method}.rmse_at_10")]);
    assert!(errors.is_sorted(), "{errors:?}");
    assert!((errors[5] - 9.08).abs() < 0.25, "the paper's TD(0) is at 9.08");
    assert!(findings.metrics["fig4.dyna_3.rmse_rise"] > 0.0);
    for (id, side) in SIDES {
        let claim = findings.claim(id).unwrap();
        assert_eq!(claim.rule.judge(Estimate::exact(claim.estimate.value)), side, "{id}");
    }
    for (id, verdict) in VERDICTS {
        assert_eq!(findings.claim(id).unwrap().verdict(), verdict, "{id}");
    }
}
