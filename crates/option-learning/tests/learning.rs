//! The learners against Q-learning and against the options' exact models.
#![expect(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]

use mdp_core::hierarchy::OptionSet;
use mdp_core::learn::{Episodic, Exploration, LearnError, QLearning};
use mdp_core::observe::Silent;
use mdp_core::rand::RngExt;
use mdp_core::{ActionId, FiniteMdp, MdpBuilder, Outcome, Rng, Seed, Solver, StateId};
use option_learning::{OptionLearning, Update};
use smdp_homomorphism::Smdp;

const UPDATES: [Update; 2] = [Update::IntraOption, Update::Smdp];
const LIVE: u32 = 6;

/// States offer different actions, and each action has so many `branches`. The last state is terminal.
fn random_model(branches: u32, rng: &mut Rng) -> FiniteMdp {
    let mut builder = MdpBuilder::new(LIVE as usize + 1);
    for state in 0..LIVE {
        let missing = rng.random_range(0..4);
        for action in (0..3).filter(|&action| action != missing) {
            let first = rng.random_range(0..=LIVE);
            let outcomes = Vec::from_iter((0..branches).map(|branch| {
                let next = StateId((first + 3 * branch) % (LIVE + 1));
                Outcome::new(next, 1.0 / f64::from(branches), rng.random_range(-1.0..1.0))
            }));
            builder.action(StateId(state), ActionId(action), outcomes).unwrap();
        }
    }
    builder.build().unwrap()
}

/// They overlap, and some loop for ever.
fn random_options(mdp: &FiniteMdp, rng: &mut Rng) -> OptionSet {
    let option = |number: u32| {
        let mut policy = Vec::new();
        for state in (0..LIVE).map(StateId) {
            let actions = mdp.actions(state);
            if rng.random::<f64>() < 0.7 {
                policy.push((state, actions[rng.random_range(0..actions.len() as u32) as usize]));
            }
        }
        (number.to_string(), policy)
    };
    OptionSet::new(mdp, (0..3).map(option)).unwrap()
}

#[test]
fn with_primitives_alone_both_are_q_learning_to_the_bit() {
    for case in 0..40 {
        let seed = Seed::new(case);
        let mdp = random_model(1 + case as u32 % 2, &mut seed.child("model", 0).rng());
        let none = OptionSet::new(&mdp, []).unwrap();
        let exploration =
            [Exploration::EpsilonGreedy(0.2), Exploration::Boltzmann(0.5)][case as usize / 20];
        let discount = [1.0, 0.9, 0.0][case as usize % 3];
        for update in UPDATES {
            let flat = QLearning::tabular(0.3).exploration(exploration).discount(discount);
            let mut flat = flat.initial_value(0.5).agent(&mdp).unwrap();
            let ours = OptionLearning::new(update, 0.3).exploration(exploration).discount(discount);
            let mut ours = ours.initial_value(0.5).agent(&mdp, &none).unwrap();
            let (mut flat_rng, mut our_rng) = (seed.rng(), seed.rng());
            for _ in 0..50 {
                assert_eq!(
                    ours.episode(&mdp, 20, &mut our_rng),
                    flat.episode(&mdp, 20, &mut flat_rng)
                );
            }
            assert_eq!(ours.table(), flat.action_values(&mdp).unwrap());
        }
    }
}

/// The largest gap between what is learned at random and the Q-values of the exact option models.
fn gap(update: Update, branches: u32, case: u64, episodes: u32) -> f64 {
    let (discount, rng) = (0.8, &mut Seed::new(case).rng());
    let mdp = random_model(branches, rng);
    let options = random_options(&mdp, rng);
    let settings = OptionLearning::new(update, 0.5).exploration(Exploration::EpsilonGreedy(1.0));
    let mut agent = settings.discount(discount).agent(&mdp, &options).unwrap();
    for episode in 1..=episodes {
        // So short a limit often cuts an option short.
        agent.episode(&mdp, 6, rng).unwrap();
        if branches > 1 {
            agent.decay_step_size(f64::from(episode + 200) / f64::from(episode + 201)).unwrap();
        }
    }
    let smdp = Smdp::new(&mdp, &options, discount, &Silent).unwrap();
    let solution = Solver::new().discount(discount).solve(smdp.mdp()).unwrap();
    let mut gap: f64 = 0.0;
    for state in mdp.states() {
        let exact = solution.q_values(smdp.mdp(), state).unwrap();
        assert_eq!(exact.len(), agent.q_values(state).len());
        for ((_, exact), learned) in exact.into_iter().zip(agent.q_values(state)) {
            assert!((exact - learned).is_finite());
            gap = gap.max((exact - learned).abs());
        }
    }
    gap
}

#[test]
fn values_converge_to_those_of_the_exact_option_models() {
    for update in UPDATES {
        for case in 0..20 {
            let gap = gap(update, 1, case, 20_000);
            assert!(gap < 1e-5, "{update}, certain moves, case {case}: {gap}");
        }
        for case in 0..4 {
            let gap = gap(update, 2, case, 400_000);
            assert!(gap < 0.05, "{update}, uncertain moves, case {case}: {gap}");
        }
    }
}

/// Action 0 loops and action 1 ends the run, and both cost 1. The option loops for ever.
fn trap() -> (FiniteMdp, OptionSet) {
    let mut builder = MdpBuilder::new(2);
    for id in 0..2 {
        builder.action(StateId(0), ActionId(id), [Outcome::new(StateId(id), 1.0, -1.0)]).unwrap();
    }
    let mdp = builder.build().unwrap();
    let options = OptionSet::new(&mdp, [("stay".to_owned(), vec![(StateId(0), ActionId(0))])]);
    (mdp, options.unwrap())
}

#[test]
fn an_endless_option_is_given_up_without_a_discount() {
    let (mdp, options) = trap();
    for update in UPDATES {
        let settings = OptionLearning::new(update, 0.5).exploration(Exploration::GREEDY);
        let (mut agent, rng) = (settings.agent(&mdp, &options).unwrap(), &mut Seed::new(0).rng());
        let steps = Vec::from_iter((0..30).map(|_| agent.episode(&mdp, 50, rng).unwrap().steps));
        assert!(steps.contains(&50) || update == Update::IntraOption);
        assert_eq!(steps[20..], [1; 10]);
        let greedy = Vec::from_iter(agent.greedy_calls(StateId(0)).map(|call| call.action));
        assert_eq!(greedy, [ActionId(1)]);
    }
}

#[test]
fn a_resumed_table_far_above_the_rewards_is_unlearned_and_is_no_divergence() {
    let (mdp, options) = trap();
    for update in UPDATES {
        let settings =
            OptionLearning::new(update, 1.0).exploration(Exploration::EpsilonGreedy(1.0));
        let mut agent = settings.discount(0.5).resume(&mdp, &options, vec![1e15; 3]).unwrap();
        let rng = &mut Seed::new(0).rng();
        for _ in 0..500 {
            agent.episode(&mdp, 5, rng).unwrap();
        }
        // To loop once and then end, to end at once, and to loop for ever.
        for (learned, exact) in agent.table().iter().zip([-1.5, -1.0, -2.0]) {
            assert!((learned - exact).abs() < 1e-9, "{update}: {learned} for {exact}");
        }
    }
}

#[test]
fn bad_settings_other_models_and_divergence_are_errors() {
    let (mdp, options) = trap();
    let rng = &mut Seed::new(0).rng();
    let other = random_model(1, rng);
    let settings = OptionLearning::new(Update::IntraOption, 0.5);
    for bad in [settings.discount(1.5), settings.initial_value(f64::NAN)] {
        assert!(matches!(bad.agent(&mdp, &options), Err(LearnError::Setting { .. })));
    }
    assert_eq!(settings.agent(&other, &options).unwrap_err(), LearnError::OtherModel);
    let mut agent = settings.agent(&mdp, &options).unwrap();
    assert_eq!(agent.episode(&other, 5, rng), Err(LearnError::OtherModel));

    agent.episode(&mdp, 5, rng).unwrap();
    let resumed = settings.resume(&mdp, &options, agent.table().to_vec()).unwrap();
    assert_eq!(resumed.table(), agent.table());
    assert!(settings.resume(&mdp, &options, vec![0.0]).is_err());

    let wild = OptionLearning::new(Update::Smdp, 5.0).exploration(Exploration::EpsilonGreedy(1.0));
    let mut wild = wild.agent(&mdp, &options).unwrap();
    let fault = (0..1000).find_map(|_| wild.episode(&mdp, 5, rng).err());
    assert!(matches!(fault, Some(LearnError::Diverged { .. })));
}
