//! Intervals against tables and against their own promise, and the rule for verdicts.

use mdp_report::{Claim, Estimate, Rule, Setting, StatisticsError, Verdict, correlation};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

#[test]
fn a_corrected_interval_has_students_quantile_at_a_share_of_the_tail() {
    // Ten runs with a standard error of 1. Tables give t = 2.262 at 0.025, and 3.250 at 0.005.
    let runs = [[-3.0, 3.0]; 5].concat();
    for (comparisons, quantile) in [(1, 2.262), (5, 3.250)] {
        let [low, high] = Estimate::mean_among(&runs, comparisons).unwrap().bounds();
        assert!((high - quantile).abs() < 1e-3 && low == -high);
    }
}

#[test]
fn the_mean_has_students_interval() {
    // The standard error is 1/√2, and t(0.975, 4) is 2.776445.
    let [low, high] = Estimate::mean(&[1.0, 2.0, 3.0, 4.0, 5.0]).unwrap().bounds();
    assert!((low - 1.036_757).abs() < 1e-5 && (high - 4.963_243).abs() < 1e-5, "{low} {high}");
}

#[test]
fn the_median_has_the_sign_tests_interval() {
    for (size, ranks) in [(6, [1.0, 6.0]), (9, [2.0, 8.0]), (20, [6.0, 15.0]), (100, [40.0, 61.0])]
    {
        let runs: Vec<f64> = (1..=size).rev().map(f64::from).collect();
        let expected = Estimate { value: f64::from(size + 1) / 2.0, interval: Some(ranks) };
        assert_eq!(Estimate::median(&runs), Ok(expected));
    }
}

#[test]
fn intervals_cover_the_truth_95_times_in_100() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut sample = |size: usize, centre: f64, spread: f64| -> Vec<f64> {
        let bell = |_| centre + spread * ((0..4).map(|_| rng.random::<f64>()).sum::<f64>() - 2.0);
        (0..size).map(bell).collect()
    };
    let mut covered = [0; 3];
    for _ in 0..4000 {
        let (a, b, c) = (sample(12, 6.0, 3.0), sample(12, 4.0, 1.0), sample(30, 4.0, 0.2));
        let estimates = [
            (Estimate::paired_difference(&a, &b), 2.0),
            (Estimate::difference(&a, &c), 2.0),
            (Estimate::paired_ratio(&a, &b), 1.5),
        ];
        for (count, (estimate, truth)) in covered.iter_mut().zip(estimates) {
            let [low, high] = estimate.unwrap().bounds();
            *count += usize::from((low..=high).contains(&truth));
        }
    }
    assert!(covered.iter().all(|count| (3740..=3860).contains(count)), "{covered:?}");
}

#[test]
fn correlation_matches_a_worked_example() {
    assert!((correlation(&[1.0, 2.0, 3.0], &[1.0, 3.0, 2.0]).unwrap() - 0.5).abs() < 1e-12);
    assert_eq!(correlation(&[1.0, 2.0], &[3.0, 3.0]), Err(StatisticsError::Constant));
}

#[test]
fn bad_samples_are_errors() {
    assert_eq!(Estimate::mean(&[1.0]), Err(StatisticsError::TooFew { needed: 2, found: 1 }));
    assert_eq!(Estimate::mean(&[1.0, f64::NAN]), Err(StatisticsError::NotFinite));
    assert_eq!(Estimate::paired_ratio(&[1.0, 2.0], &[1.0, -1.0]), Err(StatisticsError::NotFinite));
    assert_eq!(Estimate::paired_difference(&[1.0], &[]), Err(StatisticsError::Unpaired(1, 0)));
}

#[test]
fn a_verdict_needs_the_whole_interval_on_one_side() {
    use Verdict::{Inconclusive, NotReproduced, Reproduced};
    for (rule, interval, expected) in [
        (Rule::Above(0.0), Some([1.0, 2.0]), Reproduced),
        (Rule::Above(0.0), Some([0.0, 2.0]), Inconclusive),
        (Rule::Above(1.0), None, NotReproduced),
        (Rule::AtLeast(1.0), None, Reproduced),
        (Rule::AtLeast(3.0), Some([0.0, 2.0]), NotReproduced),
        (Rule::Below(1.0), None, NotReproduced),
        (Rule::Below(3.0), Some([0.0, 2.0]), Reproduced),
        (Rule::AtMost(1.0), None, Reproduced),
        (Rule::AtMost(1.0), Some([0.0, 2.0]), Inconclusive),
        (Rule::Between(0.0, 2.0), Some([0.0, 2.0]), Reproduced),
        (Rule::Between(0.5, 1.5), Some([0.0, 2.0]), Inconclusive),
        (Rule::Between(3.0, 4.0), Some([0.0, 2.0]), NotReproduced),
        (Rule::Between(-2.0, -1.0), Some([0.0, 2.0]), NotReproduced),
    ] {
        let [id, source, statement, quantity] = Default::default();
        let estimate = Estimate { value: 1.0, interval };
        let claim =
            Claim { id, source, statement, setting: Setting::AsPrinted, quantity, rule, estimate };
        assert_eq!(claim.verdict(), expected, "{rule} on {interval:?}");
    }
}

#[test]
fn the_least_and_the_greatest_take_each_end_apart() {
    let within = |value, low, high| Estimate { value, interval: Some([low, high]) };
    let estimates = [within(3.0, 0.0, 6.0), within(2.0, 1.0, 4.0), Estimate::exact(5.0)];
    assert_eq!(Estimate::least(&estimates), Ok(within(2.0, 0.0, 4.0)));
    assert_eq!(Estimate::greatest(&estimates), Ok(within(5.0, 5.0, 6.0)));
    assert!(Estimate::least(&[]).is_err());
}

#[test]
fn a_nan_is_not_lost_among_other_estimates() {
    let [good, bad] = [1.0, f64::NAN].map(Estimate::exact);
    assert!(Estimate::least(&[good, bad]).is_err() && Estimate::greatest(&[bad, good]).is_err());
    assert!(good.spanning(&[bad]).value.is_nan());
}

#[test]
fn a_span_keeps_its_value_and_covers_every_interval() {
    let within = |value, low, high| Estimate { value, interval: Some([low, high]) };
    let own = within(3.0, 2.0, 4.0);
    assert_eq!(own.spanning(&[within(1.0, 0.0, 2.5), Estimate::exact(5.0)]), within(3.0, 0.0, 5.0));
    assert_eq!(own.spanning(&[Estimate::exact(3.5)]), own);
}

#[test]
fn a_proportion_has_wilsons_interval() {
    // Each end p solves |k/n − p| = z √(p(1 − p)/n).
    for end in Estimate::proportion(7, 20).unwrap().bounds() {
        assert!(((0.35 - end).abs() / (end * (1.0 - end) / 20.0).sqrt() - 1.959_964).abs() < 1e-6);
    }
    assert_eq!(Estimate::proportion(20, 20).unwrap().bounds()[1], 1.0);
    assert!(Estimate::proportion(0, 0).is_err() && Estimate::proportion(3, 2).is_err());
}

#[test]
fn a_ratio_of_positive_runs_has_no_negative_end() {
    let ratio = |numerator| Estimate::paired_ratio(numerator, &[1.0; 3]).unwrap().interval.unwrap();
    assert_eq!(ratio(&[0.1, 0.2, 9.0])[0], 0.0);
    assert!(ratio(&[-0.1, 0.2, 9.0])[0] < -5.0);
}
