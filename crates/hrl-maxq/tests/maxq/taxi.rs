use hrl_maxq::{Agent, Control, Maxq};
use mdp_core::hierarchy::HierarchyError;
use mdp_core::learn::{Exploration, LearnError, Learner, Rollout};
use mdp_core::{FeatureTable, FiniteMdp, Seed, Simulated, Solver};
use mdp_domains::taxi::{Fuel, Taxi};

use crate::train;

fn mean_return(agent: &Agent, mdp: &FiniteMdp, control: Control, repeats: usize) -> f64 {
    let mut rng = Seed::new(1).rng();
    let starts = mdp.starts().iter().cycle().take(repeats * mdp.starts().len());
    let run =
        |&(start, p): &(_, f64)| p * agent.run(mdp, control, start, 500, &mut rng).unwrap().reward;
    starts.map(run).sum::<f64>() / repeats as f64
}

fn optimal_return(mdp: &FiniteMdp) -> f64 {
    let solution = Solver::new().solve(mdp).unwrap();
    mdp.starts().iter().map(|&(start, p)| p * solution.values()[start.index()]).sum()
}

#[test]
fn features_beside_the_tables_and_an_initial_value_change_the_path_but_not_the_end() {
    let taxi = Taxi::classic();
    let (mdp, hierarchy) = (taxi.mdp().unwrap(), taxi.hierarchy());
    let constant = FeatureTable::dense(1, vec![1.0; mdp.state_count()]).unwrap();
    let tables = Maxq::new(&hierarchy, 1.0).exploration(Exploration::EpsilonGreedy(0.3));
    let augmented = |share| tables.clone().augment("navigate", constant.clone(), share);
    let start = mdp.starts()[0].0;
    let value = |agent: &Agent| agent.value(&mdp, hierarchy.root(), &start).unwrap();
    let early = |settings: &Maxq| {
        let agent = train(settings, &mdp, 5, 200);
        Vec::from_iter(
            mdp.starts().iter().map(|it| agent.value(&mdp, hierarchy.root(), &it.0).unwrap()),
        )
    };
    assert_eq!(early(&augmented(0.0)), early(&tables));
    assert_ne!(early(&augmented(0.25)), early(&tables));
    assert!(matches!(augmented(1.5).agent(), Err(LearnError::Setting { .. })));

    // The root, get and navigate each have a completion value.
    let hopeful = augmented(0.25).initial_value(2.0);
    assert_eq!(value(&hopeful.agent().unwrap()), 6.0);
    assert_eq!(value(&hopeful.clone().initial_value_of("get", 0.0).agent().unwrap()), 4.0);
    let optimum = Solver::new().solve(&mdp).unwrap().values()[start.index()];
    assert!((value(&train(&hopeful, &mdp, 8000, 1000)) - optimum).abs() < 1e-6);
}

#[test]
fn tables_reach_the_exact_optimum() {
    let taxi = Taxi::classic();
    let (mdp, hierarchy) = (taxi.mdp().unwrap(), taxi.hierarchy());
    let optimum = Solver::new().solve(&mdp).unwrap();
    for (all_states, exploration) in
        [(false, Exploration::EpsilonGreedy(0.3)), (true, Exploration::Boltzmann(1.0))]
    {
        let settings = Maxq::new(&hierarchy, 1.0).all_states(all_states).exploration(exploration);
        let agent = train(&settings, &mdp, 8000, 1000);
        for (start, _) in mdp.starts() {
            let value = agent.value(&mdp, hierarchy.root(), start).unwrap();
            assert!((value - optimum.values()[start.index()]).abs() < 1e-6);
            assert_eq!(agent.decompose(&mdp, start).unwrap().total(), value);
        }
        let is_optimal = |control| (mean_return(&agent, &mdp, control, 1) - 7.93).abs() < 1e-9;
        assert!(is_optimal(Control::Hierarchical));
        if all_states {
            assert!(is_optimal(Control::Polling));
        }
    }
}

#[test]
fn polling_turns_round_when_the_fickle_passenger_does() {
    let taxi = Taxi::fickle().with_slip(0.0).unwrap();
    let (mdp, hierarchy) = (taxi.mdp().unwrap(), taxi.hierarchy());
    let agent = train(&Maxq::new(&hierarchy, 0.2).all_states(true), &mdp, 5000, 1000);
    let [hierarchical, polling] =
        [Control::Hierarchical, Control::Polling].map(|how| mean_return(&agent, &mdp, how, 20));
    assert!(polling > hierarchical + 0.5, "{polling} against {hierarchical}");
    assert!((polling - optimal_return(&mdp)).abs() < 0.5, "{polling}");
}

#[test]
fn a_taxi_learns_to_refuel() {
    let taxi = Taxi::classic().with_fuel(Fuel::CLASSIC).unwrap();
    let (mdp, hierarchy) = (taxi.mdp().unwrap(), taxi.hierarchy());
    let agent =
        train(&Maxq::new(&hierarchy, 0.5).exploration(Exploration::GREEDY), &mdp, 50_000, 200);
    let first_job = |start| agent.decompose(&mdp, start).unwrap().terms[1].task.clone();
    assert!(mdp.starts().iter().any(|(start, _)| first_job(start) == "refuel"));
    let found = mean_return(&agent, &mdp, Control::Hierarchical, 1);
    assert!(found > optimal_return(&mdp) - 8.0, "{found} against {}", optimal_return(&mdp));
}

#[test]
fn indicator_features_learn_exactly_as_a_table() {
    let taxi = Taxi::noisy();
    let (mdp, hierarchy) = (taxi.mdp().unwrap(), taxi.hierarchy());
    let cells = taxi.space().project(["taxi"]).unwrap().features().unwrap();
    let tables = Maxq::new(&hierarchy, 0.3).discount(0.95);
    let linear = tables.clone().features_of("navigate", cells);
    assert_eq!(train(&tables, &mdp, 50, 500).weights(), train(&linear, &mdp, 50, 500).weights());
}

#[test]
fn faults_are_errors_that_name_their_cause() {
    let taxi = Taxi::classic();
    let (mdp, hierarchy) = (taxi.mdp().unwrap(), taxi.hierarchy());
    let error = |settings: Maxq| {
        let (mut agent, mut rng) = (settings.agent()?, Seed::new(0).rng());
        (0..300).try_for_each(|_| agent.episode(&mdp, 1000, &mut rng).map(drop))
    };
    let sound = || Maxq::new(&hierarchy, 0.5);
    let diverged = error(sound().step_size_of("navigate", 3.5));
    assert!(matches!(diverged, Err(LearnError::Diverged { .. })));
    let unknown = HierarchyError::UnknownTask("fly".to_owned());
    assert_eq!(error(sound().step_size_of("fly", 0.1)), Err(unknown.into()));
    let short = FeatureTable::dense(1, vec![1.0]).unwrap();
    assert_eq!(
        error(sound().features_of("get", short)),
        Err(HierarchyError::Uncovered("get".into()).into())
    );
    let frozen = sound().exploration_of("put", Exploration::Boltzmann(0.0));
    for settings in [sound().discount(2.0), Maxq::new(&hierarchy, f64::NAN), frozen] {
        assert!(matches!(error(settings), Err(LearnError::Setting { .. })));
    }
    let weights = sound().agent().unwrap().weights().clone();
    let other = Taxi::fickle().hierarchy();
    assert_eq!(Maxq::new(&other, 0.5).resume(weights).unwrap_err(), LearnError::OtherWeights);
    let larger = Taxi::classic().with_fuel(Fuel::CLASSIC).unwrap().hierarchy();
    let foreign = sound().agent().unwrap().value(&mdp, larger.root(), &mdp.starts()[0].0);
    assert_eq!(foreign, Err(HierarchyError::ForeignTask.into()));
}

#[cfg(feature = "serde")]
#[test]
fn an_agent_goes_on_from_weights_stored_with_serde() {
    let taxi = Taxi::noisy();
    let (mdp, hierarchy) = (taxi.mdp().unwrap(), taxi.hierarchy());
    let (settings, config) = (Maxq::new(&hierarchy, 0.3), bincode::config::standard());
    let agent = train(&settings, &mdp, 20, 500);
    let bytes = bincode::serde::encode_to_vec(agent.weights(), config).unwrap();
    let stored = bincode::serde::decode_from_slice(&bytes, config).unwrap().0;
    let [a, b] = [agent, settings.resume(stored).unwrap()].map(|mut agent| {
        agent.episode(&mdp, 500, &mut Seed::new(2).rng()).unwrap();
        agent.weights().clone()
    });
    assert_eq!(a, b);
}

#[test]
fn a_boxed_learner_that_outlives_its_hierarchy_learns_as_on_the_simulator() {
    let mdp = Taxi::noisy().mdp().unwrap();
    let agent = || Maxq::new(&Taxi::noisy().hierarchy(), 0.3).all_states(true).agent().unwrap();
    let mut direct = agent();
    let mut boxed: Box<dyn Learner<Simulated<FiniteMdp>>> = Box::new(agent());
    let [mut one, mut other] = [0, 0].map(|seed| Seed::new(seed).rng());
    let (mut environment, mut finished) = (Simulated::new(&mdp), 0);
    for _ in 0..200 {
        let mut rollout = Rollout::start(&mut environment, 100, &mut one).unwrap();
        let episode = rollout.train(&mut *boxed, &mut one).unwrap();
        assert_eq!(direct.episode(&mdp, 100, &mut other), Ok(episode));
        finished += usize::from(episode.finished);
    }
    assert!((1..200).contains(&finished), "episodes should both end and time out");
}
