//! The paper's verdicts and sizes, asserted apart from the snapshots, which `--bless` can rewrite.

use mdp_experiments::Runner;
use mdp_experiments::paper::Plan;
use mdp_papers::Paper;
use mdp_report::{Scale, Verdict};

const NOT_REPRODUCED: [&str; 6] = [
    "algorithm2.finds_the_basis",
    "noisy_taxi.root_shrinks",
    "saving.in_every_task",
    "saving.taxi.in_planning",
    "section6.nested",
    "time_indexed.is_finer_on_taxi",
];

const SIZES: [(&str, u32); 9] = [
    ("taxi.get.blocks", 67),
    ("taxi.get.blocks_without_recoding", 92),
    ("taxi.root.blocks", 54),
    ("noisy_taxi.root.blocks", 475),
    ("grid12.blocks", 12 * 13 / 2),
    ("grid13_centre.blocks", 14 * 16 / 8),
    ("hanoi6.blocks", 186),
    // Exact arithmetic agrees, so here a Krylov basis really saves nothing.
    ("grid15_off_centre.root.krylov_dimension", 224),
    ("approximate.losses_above_the_bound", 0),
];

#[test]
fn the_findings_hold_at_a_seed_that_has_no_snapshot() {
    let findings = crate::checked_findings("wolfe");
    assert_eq!(findings.claims.len(), 25);
    for claim in &findings.claims {
        let fails = NOT_REPRODUCED.contains(&claim.id.as_str());
        let verdict = if fails { Verdict::NotReproduced } else { Verdict::Reproduced };
        assert_eq!(claim.verdict(), verdict, "{}", claim.id);
    }
    for (name, size) in SIZES {
        assert_eq!(findings.metrics[name], f64::from(size), "{name}");
    }
}

#[test]
fn roll_outs_end_where_a_heavy_discount_lets_the_policy_circle() {
    let settings = "experiments = ['lemmas']\ndiscount = 0.01\ntaxi.slip = 0\n\
        roll_outs.batch_size = 10\nlemmas = { navigate_gives_up = 1, get_gives_up = 0 }";
    let plan = Plan::new(&Paper::named("wolfe").unwrap(), Scale::Quick).unwrap();
    let report = plan.with_toml(settings).unwrap().run(1, Runner::silent()).unwrap();
    let claim = report.findings.claim("lemma6_3.rewards").unwrap();
    assert_eq!(claim.verdict(), Verdict::Reproduced);
}

#[test]
fn durations_that_cut_off_taxis_calls_are_refused() {
    let plan = Plan::new(&Paper::named("wolfe").unwrap(), Scale::Quick).unwrap();
    let plan = plan.with_toml("experiments = ['durations']\ndurations.longest = 3").unwrap();
    let refusal = plan.run(1, Runner::silent()).unwrap_err().to_string();
    assert!(refusal.contains("raise durations.longest"), "{refusal}");
}
