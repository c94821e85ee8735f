//! The findings, asserted apart from the snapshots, which `--bless` can rewrite.

use mdp_experiments::paper::Plan;
use mdp_papers::Paper;
use mdp_report::{Scale, Verdict};

const VERDICTS: [(&str, Verdict); 9] = [
    ("taxi.drive_to_gives_four_actions", Verdict::Reproduced),
    ("taxi.transport_gives_one_action", Verdict::Reproduced),
    ("taxi.hierarchy_arises", Verdict::Reproduced),
    ("chimp.much_more_compact", Verdict::Reproduced),
    ("three_passengers.skills_beat_weighted_search", Verdict::NotReproduced),
    ("chimp.skills_beat_weighted_search", Verdict::NotReproduced),
    ("noisy_delivery.skills_cut_model_calls", Verdict::Reproduced),
    ("macros.one_skill_stands_for_many", Verdict::Reproduced),
    ("raw_features.three_passengers.learned_effects_come_close", Verdict::Reproduced),
];

/// Pairs of metrics of which the first is several times the second by construction, unless our
/// code is broken.
const FAR_APART: [[&str; 2]; 3] = [
    ["transfer.shared_features.success", "transfer.table.success"],
    ["noise.primitive.replans", "noise.skills.replans"],
    ["action_values.look_ahead.model_calls", "action_values.q.model_calls"],
];

#[test]
fn the_findings_hold_at_a_seed_that_has_no_snapshot() {
    let findings = crate::checked_findings("macglashan-desjardins");

    assert!((findings.metrics["taxi.primitive.plan_length"] - 13.07).abs() < 1e-9);
    assert_eq!(findings.metrics["chimp.primitive.plan_length"], 25.0);
    assert!(findings.metrics["three_passengers.model_call_ratio"] > 4.0);
    // A weight alone gets a large saving over A*, which must not be credited to skills.
    assert!(findings.metrics["chimp.weighted.model_call_ratio"] > 10.0);
    assert!(findings.metrics["chimp.skills.effect_calls"] > 0.0);
    assert!(findings.metrics["noisy_delivery.percent_longer"] < 50.0);
    let delivered = |id: &str| findings.metrics[&format!("trained_with_fuel.{id}.transport_alone")];
    assert!(delivered("seeing") > delivered("blind").max(delivered("without")) + 20.0);
    for (id, verdict) in VERDICTS {
        assert_eq!(findings.claim(id).unwrap().verdict(), verdict, "{id}");
    }
    for id in ["three_passengers.skills_cut_model_calls", "chimp.skills_cut_model_calls"] {
        assert!(findings.claim(id).unwrap().estimate.value > 1.0, "{id}");
    }
    for [more, less] in FAR_APART {
        assert!(findings.metrics[more] > 4.0 * findings.metrics[less], "{more}");
    }
}

#[test]
fn weights_that_leave_out_a_star_are_refused() {
    let plan = Plan::new(&Paper::named("macglashan-desjardins").unwrap(), Scale::Quick).unwrap();
    let error = plan.with_toml("contest.weights = [2, 3]").unwrap().check().unwrap_err();
    assert!(error.to_string().starts_with("the first of contest.weights must be"), "{error}");
}

#[test]
fn fuel_that_cannot_reach_the_station_is_refused() {
    let plan = Plan::new(&Paper::named("macglashan-desjardins").unwrap(), Scale::Quick).unwrap();
    plan.check().unwrap();
    // Three corners of the map are five moves from the station.
    let error = plan.with_toml("taxi.fuel.least = 4").unwrap().check().unwrap_err();
    assert_eq!(error.to_string(), "taxi.fuel.least must be from 5 to 12, not 4");
}
