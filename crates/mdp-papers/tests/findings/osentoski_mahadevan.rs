//! The paper's orderings, asserted apart from the snapshots, which `--bless` can rewrite.

use mdp_report::Verdict;

const VERDICTS: [(&str, Verdict); 14] = [
    ("fig6.nine_vertices", Verdict::Reproduced),
    ("fig7.recursive_beats_directed", Verdict::Reproduced),
    ("fig7.recursive_beats_table", Verdict::Reproduced),
    ("fig7.substantially_quicker", Verdict::Inconclusive),
    ("quicker_with_sampling_counted", Verdict::NotReproduced),
    ("sampled.beats_tables", Verdict::Reproduced),
    ("sampled.few_samples_suffice", Verdict::NotReproduced),
    ("large_taxi.child_bases_approximate_better", Verdict::Reproduced),
    ("large_taxi.recursive_beats_table", Verdict::Reproduced),
    ("reduction_shrinks_get", Verdict::Reproduced),
    ("doubling_rbfs_barely_helps", Verdict::Inconclusive),
    ("hierarchy_alone_speeds_learning", Verdict::NotReproduced),
    ("hierarchy_ends_ahead", Verdict::NotReproduced),
    ("hierarchy_speeds_learning", Verdict::Reproduced),
];

#[test]
fn the_findings_hold_at_a_seed_that_has_no_snapshot() {
    let findings = crate::checked_findings("osentoski-mahadevan");

    assert!((findings.metrics["optimal_steps"] - 13.07).abs() < 1e-5);
    assert_eq!(
        [findings.metrics["get.vertices"], findings.metrics["put.reduced_vertices"]],
        [101.0, 9.0]
    );
    for method in ["recursive", "directed", "rbf", "table"] {
        let last = findings.metrics[&format!("fig7.{method}.final_steps")];
        assert!((12.5..16.5).contains(&last), "{method} ends at {last} steps");
    }
    let [learned, best, optimum] = ["maxq.final", "best_hierarchical", "optimal"]
        .map(|name| findings.metrics[&format!("fickle.{name}_return")]);
    assert!(learned < best && best < optimum, "{learned}, {best}, {optimum}");
    for (id, verdict) in VERDICTS {
        assert_eq!(findings.claim(id).unwrap().verdict(), verdict, "{id}");
    }
}
