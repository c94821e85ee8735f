use mdp_core::hierarchy::Abstraction;
use mdp_core::learn::{Episode, Episodic, Exploration, LearnError, Learner, QLearning, Rollout};
use mdp_core::rand::RngExt;
use mdp_core::{
    ActionId, Discrete, Environment, EnvironmentError, FeatureBuffer, FeatureTable, FeatureVector,
    Features, FiniteMdp, MdpBuilder, Outcome, Rng, Seed, Simulated, Solver, StateId, Step,
};

use crate::corridor;

/// A ring with noisy jumps, on which each state offers its own set of actions. State 0 is terminal.
fn ring() -> FiniteMdp {
    let mut builder = MdpBuilder::new(7);
    for state in 1..7 {
        for jump in (0..5).filter(|jump| (jump + state) % 3 != 0) {
            let to = |distance| StateId((state + distance) % 7);
            let outcomes =
                [Outcome::new(to(jump), 0.7, -f64::from(jump)), Outcome::new(to(1), 0.3, -1.0)];
            builder.action(StateId(state), ActionId(jump), outcomes).expect("a valid action");
        }
    }
    builder.build().expect("a valid model")
}

/// [`corridor`] with states and actions of its own, which pays `reward` for `fuel` steps.
struct Walk {
    cell: u32,
    reward: f64,
    fuel: u32,
}

const WALK: Walk = Walk { cell: 0, reward: -1.0, fuel: u32::MAX };

impl Environment for Walk {
    type State = u32;
    type Action = i32;

    fn reset(&mut self, rng: &mut Rng) -> Result<u32, EnvironmentError> {
        self.cell = rng.random_range(0..7);
        Ok(self.cell)
    }

    fn step(&mut self, by: i32, _: &mut Rng) -> Result<Step<u32>, EnvironmentError> {
        self.fuel = self.fuel.checked_sub(1).ok_or(EnvironmentError::Failed("no fuel".into()))?;
        self.cell = self.cell.saturating_add_signed(by);
        Ok(Step { next: self.cell, reward: self.reward, terminal: self.cell == 7 })
    }
}

impl Discrete<i32> for Walk {
    fn all_actions(&self) -> Vec<i32> {
        vec![-1, 1]
    }
}

fn cells(count: usize) -> Abstraction<u32> {
    Abstraction::new(count, |&cell| cell as usize)
}

fn train<E: Environment>(
    learner: &mut dyn Learner<E>,
    environment: &mut E,
    episodes: usize,
) -> Result<Vec<Episode>, LearnError> {
    let rng = &mut Seed::new(0).rng();
    (0..episodes).map(|_| Rollout::start(environment, 6, rng)?.train(learner, rng)).collect()
}

#[test]
fn the_general_q_learner_equals_the_fast_one_to_the_bit() {
    let mdp = ring();
    let mut rng = Seed::new(1).rng();
    let smooth = FeatureTable::dense(2, (0..14).map(|_| rng.random()).collect()).unwrap();
    for exploration in [Exploration::EpsilonGreedy(0.3), Exploration::Boltzmann(1.0)] {
        let fast = QLearning::tabular(0.3).augment(smooth.clone(), 0.05);
        let mut fast = fast.discount(0.9).exploration(exploration).agent(&mdp).unwrap();
        let table: Box<dyn Features<StateId>> = Box::new(Abstraction::identity(7));
        let general = QLearning::linear(table, 0.3).augment(Box::new(smooth.clone()), 0.05);
        let environment = &mut Simulated::new(&mdp);
        let mut general =
            general.discount(0.9).exploration(exploration).learner(environment).unwrap();

        let episodes = train(&mut fast, environment, 300).unwrap();
        assert!(episodes.iter().any(|it| it.finished) && episodes.iter().any(|it| !it.finished));
        assert_eq!(train(&mut general, environment, 300).unwrap(), episodes);
        let expected = fast.action_values(&mdp).unwrap();
        for state in mdp.states().skip(1) {
            let expected = mdp.choices(state).map(|it| (it.action, expected[it.index]));
            assert_eq!(general.action_values(environment, &state), Ok(expected.collect()));
        }
    }
}

#[test]
fn q_learning_in_a_stateful_environment_reaches_the_solvers_values() {
    let optimum = Solver::new().discount(0.9).solve(&corridor(8)).unwrap();
    let mut walk = WALK;
    // The terminal cell needs no features.
    let settings = QLearning::linear(cells(7), 0.5).discount(0.9).initial_value(3.0);
    let mut learner = settings.learner(&walk).unwrap();
    train(&mut learner, &mut walk, 2000).unwrap();
    for cell in 0..7 {
        let (action, value) = learner.action_values(&walk, &cell).unwrap()[1];
        assert_eq!(action, 1);
        assert!((value - optimum.values()[cell as usize]).abs() < 1e-6);
    }
}

/// Takes so many steps to the left, whatever the rollout says.
struct Stubborn(u32);

impl Learner<Walk> for Stubborn {
    fn learn_episode(&mut self, run: &mut Rollout<Walk>, rng: &mut Rng) -> Result<(), LearnError> {
        for _ in 0..self.0 {
            run.step(-1, rng)?;
        }
        Ok(())
    }
}

#[test]
fn a_rollout_keeps_the_limit_and_the_score() {
    let (mut walk, rng) = (WALK, &mut Seed::new(0).rng());
    let mut rollout = Rollout::start(&mut walk, 3, rng).unwrap().discount(0.5);
    let episode = rollout.train(&mut Stubborn(3), rng);
    assert_eq!(episode, Ok(Episode { steps: 3, reward: -3.0, finished: false }));
    assert_eq!(rollout.discounted_return(), -1.75);
    assert_eq!(train(&mut Stubborn(5), &mut walk, 1), Err(LearnError::Unfinished));
    assert_eq!(train(&mut Stubborn(7), &mut walk, 1), Err(EnvironmentError::NotRunning.into()));

    let mdp = corridor(3);
    let settings = QLearning::linear(Abstraction::identity(3), 0.5);
    let mut learner = settings.learner(&Simulated::new(&mdp)).unwrap();
    let episode = learner.episode_from(&mdp, StateId(2), 9, rng);
    assert_eq!(episode, Ok(Episode { steps: 0, reward: 0.0, finished: true }));
}

/// Declares one feature, and gives two.
struct Overlong;

impl Features<u32> for Overlong {
    fn dimension(&self) -> usize {
        1
    }

    fn vector<'a>(&'a self, _: &u32, _: &'a mut FeatureBuffer) -> FeatureVector<'a> {
        FeatureVector::Dense(&[1.0, 1.0])
    }
}

#[test]
fn faults_of_features_and_environments_are_told_from_divergence() {
    let fault = |features: &dyn Features<u32>, step_size, mut walk: Walk| {
        let mut learner = QLearning::linear(features, step_size).learner(&walk)?;
        train(&mut learner, &mut walk, 2000).map(drop)
    };
    assert_eq!(fault(&cells(3), 0.5, WALK), Err(LearnError::Uncovered));
    assert_eq!(fault(&Overlong, 0.5, WALK), Err(LearnError::VectorSize { dimension: 1 }));
    let failed = EnvironmentError::Failed("no fuel".into());
    assert_eq!(fault(&cells(7), 0.5, Walk { fuel: 9, ..WALK }), Err(failed.into()));
    let (reward, endless) = (f64::INFINITY, EnvironmentError::Reward(f64::INFINITY));
    assert_eq!(fault(&cells(7), 0.5, Walk { reward, ..WALK }), Err(endless.into()));
    assert!(matches!(fault(&cells(7), 5.0, WALK), Err(LearnError::Diverged { .. })));
    assert!(matches!(fault(&cells(7), -1.0, WALK), Err(LearnError::Setting { .. })));
    assert!(matches!(fault(&cells(usize::MAX), 0.5, WALK), Err(LearnError::Setting { .. })));
    let without_features = QLearning::tabular(0.5).learner(&Simulated::new(&ring()));
    assert!(matches!(without_features, Err(LearnError::Setting { .. })));
}
