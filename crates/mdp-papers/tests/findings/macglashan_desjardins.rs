//! The findings, asserted apart from the snapshots so that `--bless` cannot hide a regression.

use mdp_experiments::Runner;
use mdp_experiments::paper::Plan;
use mdp_papers::Paper;
use mdp_report::{Scale, Verdict};

const REPRODUCED: [&str; 6] = [
    "taxi.transport_gives_one_action",
    "taxi.hierarchy_arises",
    "three_passengers.skills_cut_search",
    "transfer",
    "noise",
    "action_values",
];

#[test]
fn the_findings_hold_at_a_seed_that_has_no_snapshot() {
    let paper = Paper::named("macglashan-desjardins").unwrap();
    let findings = paper.reproduce(1, Scale::Quick, Runner::silent()).unwrap().findings;

    assert!((findings.metrics["taxi.primitive.plan_length"] - 13.07).abs() < 1e-9);
    assert_eq!(findings.metrics["chimp.primitive.plan_length"], 25.0);
    assert!(findings.metrics["three_passengers.model_call_ratio"] > 4.0);
    assert!(findings.metrics["taxi.drive_to.plan_length"] < 4.5);
    assert!(findings.metrics["chimp.model_call_ratio"] > 4.0);
    for id in REPRODUCED {
        assert_eq!(findings.claim(id).unwrap().verdict(), Verdict::Reproduced, "{id}");
    }
}

#[test]
fn fuel_that_cannot_reach_the_station_is_refused() {
    let plan = Plan::new(&Paper::named("macglashan-desjardins").unwrap(), Scale::Quick).unwrap();
    plan.check().unwrap();
    // Three corners of the map are five moves from the station.
    let error = plan.with_toml("taxi.fuel.least = 4").unwrap().check().unwrap_err();
    assert_eq!(error.to_string(), "taxi.fuel.least must be from 5 to 12, not 4");
}
