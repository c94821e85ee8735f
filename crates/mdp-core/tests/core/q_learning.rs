use mdp_core::learn::lockstep::{Batch, PackedMdp};
use mdp_core::learn::{Episodic, Exploration, LearnError, QAgent, QLearning};
use mdp_core::{
    ActionId, FeatureTable, FiniteMdp, MdpBuilder, Outcome, Partition, Seed, Solver, StateId,
};

use crate::corridor;

fn train(settings: &QLearning, mdp: &FiniteMdp, limit: u32) -> Result<QAgent, LearnError> {
    let (mut agent, mut rng) = (settings.agent(mdp)?, Seed::new(0).rng());
    for _ in 0..2000 {
        agent.episode(mdp, limit, &mut rng)?;
    }
    Ok(agent)
}

#[test]
fn a_time_limit_does_not_bias_learning_at_any_scale_of_reward() {
    let constant = FeatureTable::dense(1, vec![1.0]).unwrap();
    for settings in [QLearning::tabular(0.5), QLearning::linear(constant, 0.5)] {
        for reward in [1.0, 1e20] {
            let mdp = bandit(&[reward]);
            let agent = train(&settings.clone().discount(0.9), &mdp, 5).unwrap();
            assert!((agent.values(&mdp).unwrap()[0] / reward - 10.0).abs() < 1e-9);
        }
    }
}

#[test]
fn both_kinds_of_exploration_learn_the_optimal_values() {
    let mdp = corridor(8);
    let optimum = Solver::new().solve(&mdp).unwrap();
    for exploration in [Exploration::EpsilonGreedy(0.5), Exploration::Boltzmann(2.0)] {
        let agent = train(&QLearning::tabular(0.5).exploration(exploration), &mdp, 100).unwrap();
        for (learned, exact) in agent.values(&mdp).unwrap().iter().zip(optimum.values()) {
            assert!((learned - exact).abs() < 1e-6);
        }
        assert_eq!(agent.policy(&mdp).unwrap().probabilities(StateId(3)), [0.0, 1.0]);
    }
}

#[test]
fn indicator_features_learn_exactly_as_a_table() {
    let mdp = corridor(8);
    let indicators = Partition::from_labels(0..8).features().unwrap();
    let values = |settings| train(&settings, &mdp, 3).unwrap().action_values(&mdp).unwrap();
    assert_eq!(values(QLearning::tabular(0.01)), values(QLearning::linear(indicators, 0.01)));
}

#[test]
fn in_lockstep_shared_features_learn_the_same_however_many_actions_are_numbered() {
    // A hub with 20 actions, each to a leaf that has one. Consecutive ids take a path of their own.
    let learn = |stride: u32| {
        let mut builder = MdpBuilder::new(21);
        for leaf in 1..=20 {
            let out = [Outcome::new(StateId(leaf), 1.0, -f64::from(leaf))];
            builder.action(StateId(0), ActionId(stride * leaf), out).unwrap();
            builder
                .action(StateId(leaf), ActionId(0), [Outcome::new(StateId(0), 1.0, 0.0)])
                .unwrap();
        }
        let mdp = builder.build().unwrap();
        let model = PackedMdp::new(&mdp).unwrap();
        let features = FeatureTable::dense(2, (0..42).map(|at| f64::from(at % 5) / 5.0).collect());
        let table = QLearning::tabular(0.2).discount(0.9);
        let holder = table.clone().augment(features.unwrap(), 0.3).trainee(&model, Seed::new(0));
        let mut trainee = holder.unwrap();
        if stride == 1 {
            trainee =
                table.trainee(&model, Seed::new(0)).unwrap().with_features_of(&trainee).unwrap();
        }
        let mut batch = Batch::new(&model, 50);
        batch.push(trainee, 10, ()).unwrap();
        batch.pop().unwrap().trainee.values(&model).unwrap()
    };
    assert_eq!(learn(1), learn(2));
}

/// One state, whose actions stay there and pay these `rewards`.
fn bandit(rewards: &[f64]) -> FiniteMdp {
    let mut builder = MdpBuilder::new(1);
    for (action, &reward) in (0..).map(ActionId).zip(rewards) {
        let stay = [Outcome::new(StateId(0), 1.0, reward)];
        builder.action(StateId(0), action, stay).expect("a valid action");
    }
    builder.build().expect("a valid model")
}

#[test]
fn in_lockstep_neighbours_each_explore_in_their_own_way() {
    const STEPS: u32 = 20_000;
    let mdp = bandit(&[0.0, 1.0]);
    let model = PackedMdp::new(&mdp).unwrap();
    let mut batch = Batch::new(&model, STEPS);
    // Once each action has been tried, its value is its reward. The tag is the chance of the better one.
    for (exploration, chance) in [
        (Exploration::EpsilonGreedy(0.5), 0.75),
        (Exploration::Boltzmann(0.5), 1.0 / (1.0 + libm::exp(-2.0))),
        (Exploration::Boltzmann(2.0), 1.0 / (1.0 + libm::exp(-0.5))),
    ] {
        let settings = QLearning::tabular(1.0).discount(0.0).exploration(exploration);
        batch.push(settings.trainee(&model, Seed::new(0)).unwrap(), 1, chance).unwrap();
    }
    for _ in 0..3 {
        let trained = batch.pop().unwrap();
        let share = trained.scores.unwrap()[0].discounted_return / f64::from(STEPS);
        assert!((share - trained.tag).abs() < 0.015, "{share} for {}", trained.tag);
    }
}

#[test]
fn in_lockstep_a_trainee_that_changes_lanes_keeps_its_discounting_and_its_scale() {
    // Every step along the line pays 1. Each trainee leaves at its goal, and the last takes its lane.
    let mut builder = MdpBuilder::new(10);
    for state in 0..9 {
        let onward = [Outcome::new(StateId(state + 1), 1.0, 1.0)];
        builder.action(StateId(state), ActionId(0), onward).unwrap();
    }
    let mdp = builder.build().unwrap().with_starts([(StateId(0), 1.0)]).unwrap();
    let model = PackedMdp::new(&mdp).unwrap();
    let trainee = QLearning::tabular(0.5).trainee(&model, Seed::new(0)).unwrap();
    let mut batch = Batch::new(&model, 20).discount(0.5);
    // The error that the largest prize causes would be divergence for any other trainee.
    for (steps, prize) in [(2, 3.0), (5, 7.0), (7, f64::from(1e15_f32))] {
        let last_weight = 1.0 / f64::from(1 << (steps - 1));
        let truth = 2.0 * (1.0 - last_weight) + last_weight * prize;
        batch.push(trainee.clone().goal(StateId(steps), prize).unwrap(), 2, truth).unwrap();
    }
    for _ in 0..3 {
        let trained = batch.pop().unwrap();
        let returns = trained.scores.unwrap().into_iter().map(|score| score.discounted_return);
        assert_eq!(Vec::from_iter(returns), [trained.tag; 2]);
    }
}

#[test]
fn actions_are_drawn_with_their_stated_chances() {
    let values = [1.0, 0.0, 1.0];
    let low = 1.0 / (1.0 + 2.0 * libm::exp(2.0));
    for (exploration, low) in [
        (Exploration::GREEDY, 0.0),
        (Exploration::EpsilonGreedy(0.3), 0.1),
        (Exploration::Boltzmann(0.5), low),
    ] {
        let (mut shares, mut rng) = ([0.0; 3], Seed::new(0).rng());
        (0..100_000).for_each(|_| shares[exploration.choose(&values, &mut rng)] += 1e-5);
        for (share, expected) in shares.into_iter().zip([(1.0 - low) / 2.0, low, (1.0 - low) / 2.0])
        {
            assert!((share - expected).abs() < 0.006, "{exploration:?}: {shares:?}");
        }
    }
}

#[test]
fn divergence_and_bad_settings_are_errors() {
    let mdp = bandit(&[1.0]);
    let diverged = train(&QLearning::tabular(2.01).discount(0.0), &mdp, 5);
    assert!(matches!(diverged, Err(LearnError::Diverged { .. })));
    for settings in [
        QLearning::tabular(-1.0),
        QLearning::tabular(0.1).discount(1.5),
        QLearning::tabular(0.1).initial_value(f64::NAN),
        QLearning::tabular(0.1).exploration(Exploration::Boltzmann(0.0)),
        QLearning::linear(FeatureTable::dense(1, vec![1.0; 2]).unwrap(), 0.1),
    ] {
        assert!(settings.agent(&mdp).is_err());
    }
    let agent = QLearning::tabular(0.1).agent(&mdp).unwrap();
    assert_eq!(agent.values(&corridor(3)), Err(LearnError::OtherModel));

    let [here, there] = [0, 1].map(|goal| corridor(5).with_goals(&[StateId(goal)]).unwrap());
    assert_eq!(here.choice_count(), there.choice_count());
    let agent = QLearning::tabular(0.1).agent(&here).unwrap();
    assert_eq!(agent.values(&there), Err(LearnError::OtherModel));
    assert!(agent.values(&here.map_rewards(|reward| 2.0 * reward).unwrap()).is_ok());
}

#[cfg(feature = "serde")]
#[test]
fn an_agent_survives_serde() {
    let (mdp, config) = (corridor(4), bincode::config::standard());
    let features = FeatureTable::dense(1, vec![0.1, 0.2, 0.3, 0.4]).unwrap();
    let agent = train(&QLearning::tabular(0.1).augment(features, 0.1), &mdp, 9).unwrap();
    let bytes = bincode::serde::encode_to_vec(&agent, config).unwrap();
    assert_eq!(bincode::serde::decode_from_slice::<QAgent, _>(&bytes, config).unwrap().0, agent);
}
