use dyna_lambda::{
    Dyna, DynaError, Evaluator, Horizon, Lstd, PlanningDistribution, Schedule, Td, Transition,
    run_episode,
};
use mdp_core::FeatureVector::{Dense, Sparse};
use mdp_core::learn::LearnError;
use mdp_core::{ActionId, FeatureTable, MdpBuilder, Outcome, Seed, StateId};

/// The first error when `transition` repeats, after which the weights must still be finite.
fn first_error(mut learner: impl Evaluator, transition: Transition) -> DynaError {
    let error = (0..100_000).find_map(|_| learner.observe(transition).err()).unwrap();
    assert!(learner.weights().iter().all(|weight| weight.is_finite()));
    error
}

#[test]
fn a_transition_that_makes_a_singular_is_refused_and_learning_goes_on() {
    // A starts at −1, and this transition has φd = +1.
    let (fatal, benign) =
        (Transition::new(Dense(&[1.0]), 1.0, Dense(&[2.0])), Transition::last(Dense(&[1.0]), 4.0));
    let mut lstd = Lstd::new().regularisation(1.0).learner(1).unwrap();
    assert_eq!(lstd.observe(fatal), Err(DynaError::Singular { step: 1 }));
    lstd.observe(benign).unwrap();
    assert_eq!(lstd.weights(), [2.0]);

    let fresh = Dyna::new(Horizon::Steps(2)).regularisation(1.0).learner(1, Seed::new(0)).unwrap();
    let (mut refused, mut spared) = (fresh.clone(), fresh);
    assert_eq!(refused.observe(fatal), Err(DynaError::Singular { step: 1 }));
    refused.observe(benign).unwrap();
    spared.observe(benign).unwrap();
    assert_eq!(refused, spared);
}

#[test]
fn forgetting_a_feature_is_reported_before_it_corrupts_the_solution() {
    let forgetful = Lstd::new().recency(Schedule::constant(0.1)).learner(2).unwrap();
    let first_only = Transition::last(Dense(&[1.0, 0.0]), 1.0);
    assert!(matches!(
        first_error(forgetful.clone(), first_only),
        DynaError::Overflow { feature: 1, .. }
    ));

    let mut lstd = forgetful;
    (0..500).try_for_each(|_| lstd.observe(first_only)).unwrap();
    let returning = Transition::last(Dense(&[0.3, 0.7]), 1.0);
    assert_eq!(lstd.observe(returning), Err(DynaError::Singular { step: 501 }));
}

#[test]
fn divergence_is_an_error() {
    let large = Transition::last(Dense(&[30.0]), 1.0);
    let diverged = |error| matches!(error, DynaError::Learn(LearnError::Diverged { step: 2.. }));
    assert!(diverged(first_error(Td::new(Schedule::constant(0.1)).learner(1).unwrap(), large)));

    let (calm, wild) = (Schedule::constant(1e-4), Schedule::constant(5.0));
    let looping = Transition::new(Dense(&[1.0]), 0.0, Dense(&[0.5]));
    for (dyna, transition) in [
        (Dyna::gradient(wild).rate(calm).planning_steps(0), large),
        (Dyna::new(Horizon::Steps(2)).model_rate(wild).planning_steps(0), looping),
        (Dyna::new(Horizon::Infinite).rate(calm).planning_rate(wild), large),
    ] {
        assert!(diverged(first_error(dyna.learner(1, Seed::new(0)).unwrap(), transition)));
    }
}

#[test]
fn malformed_transitions_are_refused() {
    let good = Dense(&[1.0, 0.0]);
    let shape = DynaError::Learn(LearnError::VectorSize { dimension: 2 });
    for (transition, error) in [
        (Transition::last(Dense(&[1.0]), 0.0), shape.clone()),
        (Transition::new(good, 0.0, Sparse { indices: &[2], values: &[1.0] }), shape.clone()),
        (Transition::last(Sparse { indices: &[0, 1], values: &[1.0] }, 0.0), shape),
        (Transition::last(good, f64::NAN), DynaError::NotFinite),
        (Transition::new(good, 0.0, Dense(&[0.0, f64::INFINITY])), DynaError::NotFinite),
    ] {
        assert_eq!(first_error(Td::new(Schedule::AVERAGE).learner(2).unwrap(), transition), error);
        assert_eq!(first_error(Lstd::new().learner(2).unwrap(), transition), error);
        let dyna = Dyna::new(Horizon::Steps(1)).learner(2, Seed::new(0)).unwrap();
        assert_eq!(first_error(dyna, transition), error);
    }
}

#[test]
fn settings_out_of_range_are_named() {
    let dyna = || Dyna::new(Horizon::Steps(2));
    let three = FeatureTable::dense(3, vec![1.0; 3]).unwrap();
    let rows = PlanningDistribution::rows(three.clone(), &[1.0]).unwrap();
    for (settings, dimension, word) in [
        (dyna(), 0, "number of features"),
        (dyna(), usize::MAX, "number of features"),
        (Dyna::new(Horizon::Steps(0)), 2, "horizon"),
        (dyna().discount(1.5), 2, "discount"),
        (dyna().lambda(f64::NAN), 2, "λ"),
        (dyna().rate(Schedule::by_step(0.1, -1.0)), 2, "rate"),
        (dyna().recency(Schedule::constant(1.0)), 2, "recency"),
        (dyna().regularisation(0.0), 2, "regularisation"),
        (dyna().planning_distribution(rows), 2, "does not fit"),
    ] {
        let error = settings.learner(dimension, Seed::new(0)).unwrap_err().to_string();
        assert!(error.contains(word), "{error}");
    }
    for weights in [&[0.0][..], &[-1.0], &[f64::NAN], &[1.0, 1.0]] {
        assert_eq!(
            PlanningDistribution::rows(three.clone(), weights),
            Err(DynaError::PlanningWeights)
        );
    }
}

#[test]
fn an_episode_refuses_a_short_feature_table_and_takes_no_step_from_a_terminal_start() {
    let mut builder = MdpBuilder::new(3);
    for (from, to) in [(0, 1), (1, 2)] {
        builder.action(StateId(from), ActionId(0), [Outcome::new(StateId(to), 1.0, 1.0)]).unwrap();
    }
    let mdp = builder.build().unwrap();
    let run = |start, rows| {
        let mdp = mdp.clone().with_starts([(StateId(start), 1.0)]).unwrap();
        let features = FeatureTable::dense(1, vec![1.0; rows]).unwrap();
        let mut td = Td::new(Schedule::AVERAGE).learner(1).unwrap();
        run_episode(&mut td, &mdp, &features, |_, _| ActionId(0), 9, &mut Seed::new(0).rng())
    };
    assert_eq!(
        [run(0, 1), run(0, 2), run(2, 2)],
        [Err(LearnError::Uncovered.into()), Ok(2), Ok(0)]
    );
}
