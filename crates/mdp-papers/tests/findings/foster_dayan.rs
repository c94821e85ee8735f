//! The paper's orderings, asserted apart from the snapshots, which `--bless` can rewrite.

use mdp_core::observe::{Event, Stopped};
use mdp_experiments::Runner;
use mdp_experiments::paper::Plan;
use mdp_papers::Paper;
use mdp_report::{Kind, Scale, Verdict};

const SLOWER_AND_FASTER: [(&str, &str); 23] = [
    ("fig8.conventional", "fig8.augmented"),
    ("fig8.random", "fig8.augmented"),
    ("fig8.augmented", "fig8_tuned.conventional"),
    ("fig8_tuned.conventional", "fig8_tuned.augmented"),
    ("fig8_tuned.conventional", "fig8_low_gain.augmented"),
    ("fig8_low_gain.conventional", "fig8_low_gain.augmented"),
    ("fig11.conventional", "fig11.random"),
    ("fig11.random", "fig11.one_goal"),
    ("fig11.one_goal", "fig11.two_goals"),
    ("fig11.two_goals", "fig11.four_goals"),
    ("fig11.flat", "fig11.all_goals"),
    ("fig11_tuned.conventional", "fig11_tuned.all_goals"),
    ("fig11_tuned.random", "fig11_tuned.all_goals"),
    ("fig12.conventional", "fig12_tuned.conventional"),
    ("fig12_tuned.conventional", "fig12_tuned.augmented"),
    ("linear.linear", "linear.standardised"),
    ("feudal.novice", "feudal.practised"),
    ("feudal.novice", "feudal.augmented"),
    ("feudal.q_table", "feudal.practised"),
    ("three_levels.conventional", "three_levels.three"),
    ("three_levels.random", "three_levels.three"),
    ("three_levels.flat", "three_levels.three"),
    ("taxi.conventional", "taxi.augmented"),
];

/// The paper's claims that are not reproduced at this scale. All its others must be.
const EXCEPTIONS: [(&str, Verdict); 4] = [
    ("feudal.augmented_is_as_fast", Verdict::Inconclusive),
    ("fig7.fewer_iterations", Verdict::Inconclusive),
    ("fig9.same_values_at_trial_40", Verdict::NotReproduced),
    ("linear.learns_no_faster", Verdict::Inconclusive),
];

#[test]
fn the_findings_hold_at_a_seed_that_has_no_snapshot() {
    let findings = crate::checked_findings("foster-dayan");

    let steps = |learner: &str| findings.metrics[&format!("{learner}.mean_steps")];
    for (slower, faster) in SLOWER_AND_FASTER {
        assert!(steps(slower) > steps(faster), "{slower} should take more steps than {faster}");
    }
    for claim in findings.claims.iter().filter(|claim| claim.kind() != Kind::Ours) {
        let exception = EXCEPTIONS.iter().find(|(id, _)| *id == claim.id);
        assert_eq!(
            claim.verdict(),
            exception.map_or(Verdict::Reproduced, |it| it.1),
            "{}",
            claim.id
        );
    }
    let against_the_best_constants = findings.claim("fig9.beats_lossy_aggregation").unwrap();
    assert_eq!(against_the_best_constants.verdict(), Verdict::NotReproduced);
    assert!((findings.metrics["naive_steps"] - 641.743).abs() < 1e-3);
    for number in 1..=12 {
        let mut figures = findings.figures.iter();
        assert!(
            figures.any(|figure| figure.id.starts_with(&format!("fig{number:02}"))),
            "no Figure {number}"
        );
    }
}

#[test]
fn mazes_without_walls_get_no_verdict_on_barriers() {
    let open = "................\n".repeat(16);
    let settings = format!(
        "experiments = ['mazes']\nlearning.time_out = 10\n\
         maze_a.maze = {open:?}\nmaze_b.maze = {open:?}\nmaze_c.maze = {open:?}"
    );
    let plan = Plan::new(&Paper::named("foster-dayan").unwrap(), Scale::Quick).unwrap();
    let report = plan.with_toml(&settings).unwrap().run(1, Runner::silent()).unwrap();
    assert!(report.findings.claim("naive_steps").is_some());
    assert!(report.findings.claim("fig2.walls_show_in_values").is_none());
}

#[test]
fn an_observer_can_stop_the_paper() {
    let early = |event: Event| match event {
        Event::Progress(progress) if progress.done > 0 => Err(Stopped),
        _ => Ok(()),
    };
    let paper = Paper::named("foster-dayan").unwrap();
    assert!(
        paper.reproduce(0, Scale::Full, Runner::new(&early)).unwrap_err().cause.is::<Stopped>()
    );
}
