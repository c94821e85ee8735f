//! The main findings, asserted apart from the snapshots, which `--bless` can rewrite.

use mdp_experiments::Runner;
use mdp_experiments::paper::Plan;
use mdp_papers::Paper;
use mdp_report::{Scale, Verdict};

const VERDICTS: [(&str, Verdict); 16] = [
    ("proposition1", Verdict::Reproduced),
    ("learned_deviation_is_independent", Verdict::Reproduced),
    ("proposition3", Verdict::Reproduced),
    ("proposition4", Verdict::Reproduced),
    ("proposition5", Verdict::Reproduced),
    ("proposition5.any_laplacian", Verdict::NotReproduced),
    ("printed_pendulum_can_swing_up", Verdict::NotReproduced),
    ("table1.polynomials_fail", Verdict::Reproduced),
    ("table1.noisy_pvfs_fail", Verdict::Reproduced),
    ("fig1.pvfs_are_best", Verdict::Reproduced),
    ("fig1.unit_eigenvectors_are_best", Verdict::NotReproduced),
    ("polynomials_learn_at_some_rate", Verdict::Reproduced),
    ("independent_sets_converge_when_large", Verdict::NotReproduced),
    ("failing_sets_fail_when_small", Verdict::NotReproduced),
    ("swingable.can_swing_up", Verdict::Reproduced),
    ("swingable.is_learned", Verdict::NotReproduced),
];

#[test]
fn the_findings_hold_at_a_seed_that_has_no_snapshot() {
    let findings = crate::checked_findings("rohanimanesh-et-al");

    // Full torque holds the pendulum where gravity balances it.
    let error = std::f64::consts::PI - libm::asin(1.0 / 9.8);
    assert!((findings.metrics["cost.planned"] - (0.5 * error * error + 0.1)).abs() < 1e-6);
    // Three PVFs and two components give the critic rank 6 of 20.
    assert_eq!(findings.metrics["propositions.mixtures.dependent_critic_features"], 14.0);
    assert!(findings.metrics["table1.rbf.drifted"] > findings.metrics["table1.rbf.blew_up"]);
    assert!(findings.metrics["swing_up.balanced"] > 60.0);
    let cost = |name: &str| findings.metrics[&format!("fig1.{name}.mean_cost")];
    assert!(cost("equal_size.pvf") < cost("pvf") - 0.02, "PVFs learn once they are large enough");
    // The quick scale has too few runs to refute this one.
    let mixtures = findings.claim("dependent_sets_are_less_stable").unwrap();
    assert_ne!(mixtures.verdict(), Verdict::Reproduced);
    for (id, verdict) in VERDICTS {
        assert_eq!(findings.claim(id).unwrap().verdict(), verdict, "{id}");
    }
}

#[test]
fn a_mesh_too_coarse_for_the_best_policy_is_refused() {
    let settings =
        "experiments = ['limits']\npendulum.max_torque = 4\nlimits = { angle = 4, speed = 8 }";
    let plan = Plan::new(&Paper::named("rohanimanesh-et-al").unwrap(), Scale::Quick).unwrap();
    let refusal = plan.with_toml(settings).unwrap().run(1, Runner::silent()).unwrap_err();
    assert!(refusal.to_string().contains("raise limits.cells"), "{refusal}");
}
