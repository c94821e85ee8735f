use dyna_lambda::{
    Dyna, Evaluator, Horizon, Lstd, PlanningDistribution, Schedule, Td, Transition, run_episode,
};
use mdp_core::FeatureVector::Dense;
use mdp_core::{ActionId, FeatureTable, MdpBuilder, Outcome, Seed, Simulator, Solver, StateId};
use nalgebra::{DMatrix, DVector};
use rand::RngExt;

use crate::{DISCOUNT, Problem, gap};

const HORIZONS: [Horizon; 5] = [
    Horizon::Steps(1),
    Horizon::Steps(2),
    Horizon::Steps(5),
    Horizon::Steps(40),
    Horizon::Infinite,
];

fn dense_row(features: &FeatureTable, state: StateId) -> DVector<f64> {
    let mut row = DVector::zeros(features.dimension());
    features.row(state).add_to(row.as_mut_slice(), 1.0);
    row
}

#[test]
fn the_recursive_inverse_equals_a_direct_one_after_100_000_updates() {
    for (dimension, constant) in [(3, None), (3, Some(0.01)), (19, None)] {
        let Problem { mdp, features, .. } = Problem::random(0, dimension);
        let recency = constant.map_or(Schedule::AVERAGE, Schedule::constant);
        let mut lstd = Lstd::new().discount(DISCOUNT).recency(recency).learner(dimension).unwrap();
        let (mut a, mut b) =
            (DMatrix::identity(dimension, dimension) * -0.1, DVector::zeros(dimension));
        let (mut state, mut rng) = (StateId(0), Seed::new(0).rng());
        for count in 1..=100_000 {
            let step = mdp.step(&state, ActionId(0), &mut rng).unwrap();
            lstd.observe(Transition::new(
                features.row(state),
                step.reward,
                features.row(step.next),
            ))
            .unwrap();
            let (here, there) = (dense_row(&features, state), dense_row(&features, step.next));
            let weight = constant.unwrap_or(1.0 / f64::from(count + 1));
            a.ger(weight, &here, &(there * DISCOUNT - &here), 1.0 - weight);
            b.axpy(weight * step.reward, &here, 1.0 - weight);
            state = step.next;
        }
        let inverse = a.try_inverse().unwrap();
        assert!(gap(lstd.inverse().flatten(), &inverse.transpose()) < 1e-9 * inverse.amax());
        assert!(gap(lstd.weights(), &(-inverse * b)) < 1e-9);
    }
}

/// Algorithm 1 as printed, with whole matrices and a direct inverse.
#[test]
fn dyna_k_follows_the_printed_algorithm() {
    let Problem { mdp, features, .. } = Problem::random(5, 18);
    let settings = Dyna::new(Horizon::Steps(3)).discount(DISCOUNT).lambda(0.7).planning_steps(0);
    let mut dyna = settings.learner(18, Seed::new(0)).unwrap();
    let (mut a, mut model) = (DMatrix::identity(18, 18) * -0.1, DMatrix::zeros(18, 18));
    let (mut b, mut weights) = (DVector::zeros(18), DVector::zeros(18));
    let (mut state, mut rng) = (StateId(0), Seed::new(0).rng());
    for count in (1..=300).map(f64::from) {
        let step = mdp.step(&state, ActionId(0), &mut rng).unwrap();
        let (here, there) = (dense_row(&features, state), dense_row(&features, step.next));
        let imagined = dense_row(&features, StateId(rng.random_range(0..72)));
        dyna.observe(Transition::new(Dense(here.as_slice()), step.reward, Dense(there.as_slice())))
            .unwrap();
        dyna.plan_from(Dense(imagined.as_slice())).unwrap();

        let difference = &there * DISCOUNT - &here;
        weights += &here * 0.1 * (step.reward + difference.dot(&weights));
        b += (&here * step.reward - &b) / (count + 1.0);
        a += (&here * difference.transpose() - &a) / (count + 1.0);
        let total = -a.clone().try_inverse().unwrap() * &b;
        model += (&there - &model * &here) * here.transpose() * (5.5 / (10.0 + count));
        let transitions = &model * (0.7 * DISCOUNT).powi(2) * DISCOUNT;
        let rewards = &total - transitions.transpose() * &total;
        let error = rewards.dot(&imagined) + weights.dot(&(transitions * &imagined - &imagined));
        weights += imagined * 0.1 * error;
        state = step.next;
    }
    assert!(gap(dyna.weights(), &weights) < 1e-9);
}

#[test]
fn planning_alone_reaches_the_td_fixed_point_for_every_k() {
    for seed in 0..4 {
        let problem = Problem::random(seed, 3);
        let exact = problem.exact();
        let values = Solver::new().discount(DISCOUNT).evaluate(&problem.policy()).unwrap();
        let best: Vec<f64> = problem
            .mdp
            .states()
            .map(|s| problem.features.row(s).dot(exact.fixed_point()))
            .collect();
        assert!(gap(&best, values.values()) > 0.5, "the features must not hold the true values");

        let rows = PlanningDistribution::rows(problem.features.clone(), exact.distribution());
        let mut methods = HORIZONS.map(Dyna::new).to_vec();
        methods.push(Dyna::gradient(Schedule::by_step(0.5, 40.0)));
        methods.push(Dyna::new(Horizon::Steps(2)).planning_distribution(rows.unwrap()));
        for method in methods {
            let method = method.discount(DISCOUNT).rate(Schedule::constant(0.0));
            let dyna = problem.feed(method.learner(3, Seed::new(1)).unwrap(), 150_000);
            let missed = gap(dyna.weights(), exact.fixed_point());
            assert!(missed < 0.03, "seed {seed}: {method:?} is off by {missed}");
        }
    }
}

#[test]
fn the_learned_one_step_model_approaches_the_exact_one() {
    let rate = Schedule::by_step(0.5, 60.0);
    for problem in [Problem::random(7, 3), Problem::boyan()] {
        let exact = problem.exact();
        for method in [Dyna::gradient(rate), Dyna::new(Horizon::Steps(4)).model_rate(rate)] {
            let errors = [1_000, 300_000].map(|steps| {
                let learner = method.clone().discount(problem.discount);
                let learner = learner.learner(problem.features.dimension(), Seed::new(0)).unwrap();
                let learned = problem.feed(learner, steps).one_step_model().unwrap();
                gap(learned.successors().flatten(), exact.one_step().successors().flatten())
                    .max(gap(learned.rewards(), exact.one_step().rewards()) / 3.0)
            });
            assert!(errors[1] < 0.012 && errors[1] < errors[0] / 4.0, "{method:?}: {errors:?}");
        }
    }
}

#[test]
fn without_planning_dyna_is_td_0() {
    let (problem, rate) = (Problem::boyan(), Schedule::by_episode(0.2, 30.0));
    let td = problem.feed(Td::new(rate).discount(0.9).learner(4).unwrap(), 2000);
    assert!(td.weights()[0] < -10.0);
    for method in HORIZONS.map(Dyna::new).into_iter().chain([Dyna::gradient(rate)]) {
        let method = method.rate(rate).discount(0.9).planning_steps(0);
        assert_eq!(
            problem.feed(method.learner(4, Seed::new(0)).unwrap(), 2000).weights(),
            td.weights()
        );
    }
}

#[test]
fn traces_move_the_solution_towards_the_regression_on_the_true_values() {
    let problem = Problem::random(8, 3);
    let (exact, solver) = (problem.exact(), Solver::new().discount(DISCOUNT));
    let values = solver.evaluate(&problem.policy()).unwrap();
    let (mut gram, mut side) = (DMatrix::zeros(3, 3), DVector::zeros(3));
    for (state, share) in problem.mdp.states().zip(exact.distribution()) {
        let row = dense_row(&problem.features, state);
        gram += &row * row.transpose() * *share;
        side += row * *share * values.values()[state.index()];
    }
    let regression = gram.try_inverse().unwrap() * side;
    assert!(gap(&regression, exact.fixed_point()) > 0.5);

    for (lambda, expected) in [(0.0, exact.fixed_point()), (1.0, regression.as_slice())] {
        let td = Td::new(Schedule::by_step(0.1, 200.0)).discount(DISCOUNT).lambda(lambda);
        assert!(gap(problem.feed(td.learner(3).unwrap(), 400_000).weights(), expected) < 0.08);
        let lstd = Lstd::new().discount(DISCOUNT).lambda(lambda);
        assert!(gap(problem.feed(lstd.learner(3).unwrap(), 400_000).weights(), expected) < 0.05);
    }
}

#[test]
fn the_end_of_an_episode_clears_the_trace_and_advances_the_schedule() {
    let (first, second) = (Dense(&[1.0, 0.0]), Dense(&[0.0, 1.0]));
    let mut td = Td::new(Schedule::by_episode(0.5, 0.0)).lambda(0.5).learner(2).unwrap();
    td.observe(Transition::new(first, 0.0, second)).unwrap();
    td.observe(Transition::last(second, 8.0)).unwrap();
    assert_eq!(td.weights(), [2.0, 4.0]);
    td.cut_episode();
    td.observe(Transition::last(second, 8.0)).unwrap();
    assert_eq!(td.weights(), [2.0, 5.0]);
}

#[test]
fn a_time_limit_is_not_a_terminal_state() {
    let mut builder = MdpBuilder::new(1);
    builder.action(StateId(0), ActionId(0), [Outcome::new(StateId(0), 1.0, 1.0)]).unwrap();
    let (mdp, features) = (builder.build().unwrap(), FeatureTable::dense(1, vec![1.0]).unwrap());
    let (mut lstd, mut rng) = (Lstd::new().discount(0.9).learner(1).unwrap(), Seed::new(0).rng());
    for _ in 0..2000 {
        assert_eq!(run_episode(&mut lstd, &mdp, &features, |_, _| ActionId(0), 5, &mut rng), Ok(5));
    }
    assert!((lstd.weights()[0] - 10.0).abs() < 0.01);
}

#[test]
fn recency_weighting_follows_a_reward_that_changes() {
    let after_change = |recency| {
        let mut lstd = Lstd::new().recency(recency).learner(1).unwrap();
        for reward in [0.0, 1.0].into_iter().flat_map(|reward| [reward; 1000]) {
            lstd.observe(Transition::last(Dense(&[1.0]), reward)).unwrap();
        }
        lstd.weights()[0]
    };
    assert!((after_change(Schedule::AVERAGE) - 0.5).abs() < 1e-3);
    assert!((after_change(Schedule::AVERAGE.at_least(0.02)) - 1.0).abs() < 1e-6);
}

#[test]
fn sparse_and_dense_features_learn_the_same() {
    let sparse = Problem::boyan();
    let rows = sparse.mdp.states().flat_map(|s| dense_row(&sparse.features, s).as_slice().to_vec());
    let dense =
        Problem { features: FeatureTable::dense(4, rows.collect()).unwrap(), ..Problem::boyan() };
    let learner = Dyna::new(Horizon::Steps(3)).learner(4, Seed::new(0)).unwrap();
    let [sparse, dense] = [sparse, dense].map(|problem| problem.feed(learner.clone(), 500));
    assert_eq!(sparse.weights(), dense.weights());
    assert!(sparse.multiply_adds() < dense.multiply_adds());
}

#[test]
fn planning_draws_rows_by_their_weights() {
    let features = FeatureTable::dense(2, vec![1.0, 0.0, 0.0, 1.0]).unwrap();
    let planned = |weights: [f64; 2]| {
        let dyna = Dyna::new(Horizon::Infinite)
            .rate(Schedule::constant(0.0))
            .planning_rate(Schedule::constant(1e-7))
            .planning_steps(20_000)
            .planning_distribution(PlanningDistribution::rows(features.clone(), &weights).unwrap());
        let mut dyna = dyna.learner(2, Seed::new(0)).unwrap();
        dyna.observe(Transition::last(Dense(&[1.0, 1.0]), 1.0)).unwrap();
        dyna.weights()[0] / dyna.weights().iter().sum::<f64>()
    };
    assert_eq!([planned([0.0, 2.0]), planned([5.0, 0.0])], [0.0, 1.0]);
    assert!((planned([3.0, 1.0]) - 0.75).abs() < 0.01);
}

#[test]
fn a_step_allocates_nothing() {
    let problem = Problem::random(0, 20);
    let mut learners: Vec<Box<dyn Evaluator>> = vec![
        Box::new(Td::new(Schedule::constant(0.01)).lambda(0.5).learner(20).unwrap()),
        Box::new(Lstd::new().discount(0.9).lambda(0.5).learner(20).unwrap()),
    ];
    for dyna in HORIZONS.map(Dyna::new).into_iter().chain([Dyna::gradient(Schedule::AVERAGE)]) {
        learners.push(Box::new(dyna.discount(0.9).learner(20, Seed::new(0)).unwrap()));
    }
    let transition =
        Transition::new(problem.features.row(StateId(0)), 1.0, problem.features.row(StateId(1)));
    for learner in &mut learners {
        learner.observe(transition).unwrap();
        let counted = allocation_counter::measure(|| learner.observe(transition).unwrap());
        assert_eq!(counted.count_total, 0);
    }
}
