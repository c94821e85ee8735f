//! Both rules in lockstep: against the same runs made one by one, and against the lone learners.

use actor_critic::softmax::{ActorCritic, GoalRates, Rates, SoftmaxRule};
use mdp_core::learn::lockstep::{
    Batch, Lanes, Learners, PackedMdp, Score, StepSizes, Trainee, UpdateRule,
};
use mdp_core::learn::{Episodic, Exploration, GROUP, LearnError, QLearning, Real};
use mdp_core::rand::RngExt;
use mdp_core::simd::portable::Simd;
use mdp_core::{ActionId, FeatureTable, FiniteMdp, MdpBuilder, Outcome, Rng, Seed, StateId};
use mdp_domains::maze::{Dynamics, Maze};

const STATES: u32 = 20;
const LIMIT: u32 = 15;

/// One terminal state, and others with uneven actions and outcomes. With `own_actions`, no two
/// states share an action, as in a file that names each after its target.
fn random_model(own_actions: bool, rng: &mut Rng) -> FiniteMdp {
    let mut builder = MdpBuilder::new(STATES as usize);
    for state in 0..STATES - 1 {
        let first = if own_actions { 7 * state } else { 0 };
        let always = rng.random_range(0..7);
        for action in 0..7 {
            if action == always || rng.random_bool(0.5) {
                let weights =
                    Vec::from_iter((0..rng.random_range(1..20)).map(|_| rng.random::<f64>()));
                let outcome = |weight: &f64| {
                    let next = StateId(rng.random_range(0..STATES));
                    let reward = rng.random_range(-1.0..0.0) + f64::from(action % 3) - 1.0;
                    Outcome::new(next, weight / weights.iter().sum::<f64>(), reward)
                };
                builder
                    .action(StateId(state), ActionId(first + action), weights.iter().map(outcome))
                    .unwrap();
            }
        }
    }
    builder.build().unwrap()
}

fn dense(dimension: usize, rng: &mut Rng) -> FeatureTable {
    let values = (0..STATES as usize * dimension).map(|_| rng.random_range(-0.2..0.6));
    FeatureTable::dense(dimension, values.collect()).unwrap()
}

/// Two of 50 features in each state.
fn sparse() -> FeatureTable {
    FeatureTable::sparse(50, (0..STATES).map(|state| [(state % 3, 0.8), (40 + state % 5, 0.5)]))
        .unwrap()
}

/// No features, dense ones, sparse ones, or several blocks of both.
fn blocks(kind: usize, rng: &mut Rng) -> Vec<FeatureTable> {
    match kind % 4 {
        0 => vec![],
        1 => vec![dense(1 + kind % 7, rng)],
        2 => vec![sparse()],
        _ => vec![dense(3, rng), sparse(), dense(6, rng)],
    }
}

fn actor_critic(kind: usize, rng: &mut Rng) -> ActorCritic {
    let mut settings =
        ActorCritic::tabular(Rates { critic: 0.3, actor: 0.1 }).gain(2.0).discount(0.9);
    for block in blocks(kind, rng) {
        settings = settings.augment(block, Rates { critic: 0.1, actor: 0.2 });
    }
    settings
}

fn q_learning(kind: usize, rng: &mut Rng) -> QLearning {
    let exploration = [Exploration::EpsilonGreedy(0.3), Exploration::Boltzmann(0.7)][kind / 4 % 2];
    let mut settings =
        QLearning::tabular(0.3).discount(0.9).initial_value(0.5).exploration(exploration);
    for block in blocks(kind, rng) {
        settings = settings.augment(block, 0.1);
    }
    settings
}

/// The scores of a trainee's episodes, and its values and policy afterwards.
type Learned = Result<(Vec<Score>, Vec<f64>, Vec<f64>), LearnError>;

fn train<R: UpdateRule>(
    model: &PackedMdp,
    trainees: &[Trainee<R>],
    stints: &[usize],
) -> Vec<Learned> {
    let mut batch = Batch::new(model, LIMIT);
    for (index, trainee) in trainees.iter().enumerate() {
        batch.push(trainee.clone(), stints[0], (index, 1, Vec::new())).unwrap();
    }
    let mut results = vec![Err(LearnError::Unfinished); trainees.len()];
    while let Some(trained) = batch.pop() {
        let (trainee, (index, next, mut all_scores)) = (trained.trainee, trained.tag);
        match trained.scores {
            Ok(scores) if next < stints.len() => {
                all_scores.extend(scores);
                batch.push(trainee, stints[next], (index, next + 1, all_scores)).unwrap();
            }
            scores => {
                results[index] = scores.and_then(|scores| {
                    let policy = trainee.policy(model)?.by_choice().to_vec();
                    Ok(([all_scores, scores].concat(), trainee.values(model)?, policy))
                });
            }
        }
    }
    results
}

fn assert_batches_do_not_matter<R: UpdateRule>(model: &PackedMdp, trainees: &[Trainee<R>]) {
    let alone = Vec::from_iter(trainees.chunks(1).flat_map(|one| train(model, one, &[300])));
    let diverged = alone.iter().filter(|it| matches!(it, Err(LearnError::Diverged { .. }))).count();
    assert_eq!((diverged, alone.iter().flatten().count()), (5, trainees.len() - 5));
    for size in [2, 3, 15, 16, 17, trainees.len()] {
        let batched = trainees.chunks(size).flat_map(|some| train(model, some, &[1, 0, 99, 200]));
        for (run, (batched, alone)) in batched.zip(&alone).enumerate() {
            assert_eq!(&batched, alone, "run {run} in batches of {size}");
        }
    }
}

#[test]
fn a_batch_equals_its_runs_made_one_by_one_and_a_lane_that_diverges_harms_no_other() {
    for own_actions in [false, true] {
        let rng = &mut Seed::new(0).rng();
        let mdp = random_model(own_actions, rng);
        let model = PackedMdp::new(&mdp).unwrap();
        let (mut critics, mut learners) = (Vec::new(), Vec::new());
        for run in 0..45 {
            let (mut critic, mut learner) = (actor_critic(run, rng), q_learning(run, rng));
            if run % 9 == 4 {
                critic = critic.augment(dense(5, rng), Rates { critic: 50.0, actor: 1e30 });
                learner = learner.augment(dense(5, rng), 50.0);
            }
            let (seed, goal) = (Seed::new(run as u64), StateId(run as u32 % STATES));
            critics.push(critic.trainee(&model, seed).unwrap().goal(goal, 1.0).unwrap());
            learners.push(learner.trainee(&model, seed).unwrap());
        }
        assert_batches_do_not_matter(&model, &critics);
        assert_batches_do_not_matter(&model, &learners);
    }
}

/// Checks that the two samples have the same mean in each column.
fn assert_same_means(a: &[Vec<f64>], b: &[Vec<f64>], case: &str) {
    let moments = |rows: &[Vec<f64>], at: usize| {
        let count = rows.len() as f64;
        let mean = rows.iter().map(|row| row[at]).sum::<f64>() / count;
        (mean, rows.iter().map(|row| (row[at] - mean).powi(2)).sum::<f64>() / count / count)
    };
    for at in 0..a[0].len() {
        let ((mean_a, variance_a), (mean_b, variance_b)) = (moments(a, at), moments(b, at));
        let allowed = 4.7 * (variance_a + variance_b).sqrt() + 1e-5;
        assert!(
            (mean_a - mean_b).abs() < allowed,
            "{case}, column {at}: {mean_a} against {mean_b}"
        );
    }
}

const RUNS: u64 = 1500;
const EPISODES: usize = 12;

/// For each run: the reward and the steps of every episode, and then the values and the policy.
fn in_lockstep<R: UpdateRule>(model: &PackedMdp, trainee: &Trainee<R>) -> Vec<Vec<f64>> {
    let trainees = Vec::from_iter((0..RUNS).map(|run| trainee.clone().seed(Seed::new(run))));
    let row = |learned: Learned| {
        let (scores, values, policy) = learned.unwrap();
        let episodes = scores.iter().flat_map(|it| [it.discounted_return, f64::from(it.steps)]);
        episodes.chain(values).chain(policy).collect()
    };
    train(model, &trainees, &[EPISODES]).into_iter().map(row).collect()
}

/// As [`in_lockstep`], where `read` gives the values and the policy.
fn one_by_one<A: Episodic + Clone>(
    mdp: &FiniteMdp,
    agent: &A,
    read: impl Fn(&A) -> [Vec<f64>; 2],
) -> Vec<Vec<f64>> {
    let run = |run| {
        let (mut agent, rng, mut row) =
            (agent.clone(), &mut Seed::new(RUNS + run).rng(), Vec::new());
        for _ in 0..EPISODES {
            let episode = agent.episode(mdp, LIMIT, rng).unwrap();
            row.extend([episode.reward, f64::from(episode.steps)]);
        }
        [row, read(&agent).concat()].concat()
    };
    (0..RUNS).map(run).collect()
}

#[test]
fn trainees_learn_what_lone_agents_do_on_average() {
    for kind in 0..8 {
        let rng = &mut Seed::new(kind as u64).rng();
        let mut mdp = random_model(kind == 3 || kind == 4, rng);
        if kind % 2 == 1 {
            mdp = mdp.with_starts([(StateId(2), 0.7), (StateId(STATES - 1), 0.3)]).unwrap();
        }
        let model = PackedMdp::new(&mdp).unwrap();

        let settings = actor_critic(kind, rng);
        let lone = one_by_one(&mdp, &settings.agent(&mdp).unwrap(), |agent| {
            [agent.values(&mdp).unwrap(), agent.policy(&mdp).unwrap().by_choice().to_vec()]
        });
        let trainee = settings.trainee(&model, Seed::new(0)).unwrap();
        assert_same_means(&lone, &in_lockstep(&model, &trainee), &format!("actor-critic {kind}"));

        let settings = q_learning(kind, rng);
        let lone = one_by_one(&mdp, &settings.agent(&mdp).unwrap(), |agent| {
            [agent.values(&mdp).unwrap(), agent.policy(&mdp).unwrap().by_choice().to_vec()]
        });
        let trainee = settings.trainee(&model, Seed::new(0)).unwrap();
        assert_same_means(&lone, &in_lockstep(&model, &trainee), &format!("Q-learning {kind}"));
    }
}

/// The goal agent sums equation 21's four terms at every step, on a model for each goal.
#[test]
fn a_goal_trainee_learns_what_a_goal_agent_does_on_average() {
    let maze: Maze = ".....\n.....\n.....\n.....".parse().unwrap();
    let goals = [3, 17, 8, 3].map(StateId);
    let task = |goal: StateId| maze.clone().with_goals([maze.cells()[goal.index()]]).unwrap();
    let tasks = goals.map(|goal| task(goal).mdp(Dynamics::FosterDayan).unwrap());
    let open = maze.mdp(Dynamics::FosterDayan).unwrap();
    let model = PackedMdp::new(&open).unwrap();

    let rng = &mut Seed::new(0).rng();
    let (settings, fragments) = (actor_critic(1, rng), dense(3, rng));
    let rates = GoalRates {
        fragment_by_goal: Rates { critic: 0.05, actor: 0.02 },
        state_by_fragment: Rates { critic: 0.6, actor: 0.9 },
        fragment_by_fragment: Rates { critic: 0.3, actor: 0.1 },
    };
    let (mut lone, mut together) = (Vec::new(), Vec::new());
    for run in 0..RUNS {
        let mut agent = settings.goal_agent(&tasks[0], fragments.clone(), rates).unwrap();
        let mut learner = settings.goal_trainee(&model, fragments.clone(), rates).unwrap();
        let (mut of_agent, mut of_trainee) = (Vec::new(), Vec::new());
        for (turn, (&goal, mdp)) in goals.iter().zip(&tasks).enumerate() {
            let agent = agent.pursue(goal, mdp).unwrap();
            for _ in 0..5 {
                agent.episode(mdp, LIMIT, rng).unwrap();
            }
            of_agent.extend(agent.values(mdp).unwrap());
            of_agent.extend(agent.policy(mdp).unwrap().probabilities(StateId(7)));

            let mut batch = Batch::<SoftmaxRule, _>::new(&model, LIMIT);
            let seed = Seed::new(run).child("goal", turn);
            batch.push(learner.pursue(goal, 0.0, seed).unwrap(), 5, ()).unwrap();
            let trainee = batch.pop().unwrap().trainee;
            of_trainee.extend(trainee.values(&model).unwrap());
            of_trainee.extend(trainee.policy(&model).unwrap().probabilities(StateId(7)));
            learner.absorb(goal, trainee).unwrap();
        }
        lone.push(of_agent);
        together.push(of_trainee);
    }
    assert_same_means(&lone, &together, "goals");
}

#[test]
fn what_cannot_learn_in_lockstep_is_refused() {
    let single = |reward| {
        let mut builder = MdpBuilder::new(1);
        builder.action(StateId(0), ActionId(0), [Outcome::new(StateId(0), 1.0, reward)]).unwrap();
        builder.build().unwrap()
    };
    for reward in [1e30, -1e-40] {
        assert!(matches!(PackedMdp::new(&single(reward)), Err(LearnError::Setting { .. })));
    }
    let (mdp, other) = (single(1.0), random_model(false, &mut Seed::new(0).rng()));
    let (model, other) = (PackedMdp::new(&mdp).unwrap(), PackedMdp::new(&other).unwrap());
    let trainee = QLearning::tabular(0.1).trainee(&model, Seed::new(0)).unwrap();
    assert_eq!(Batch::new(&other, 9).push(trainee.clone(), 1, ()), Err(LearnError::OtherModel));
    assert!(trainee.clone().goal(StateId(1), 0.0).is_err());
    assert!(trainee.clone().goal(StateId(0), f64::NAN).is_err());
    let too_many_rows = QLearning::linear(sparse(), 0.1).trainee(&model, Seed::new(0));
    assert!(matches!(too_many_rows, Err(LearnError::FeatureRows { .. })));

    assert!(
        Trainee::<SoftmaxRule>::policies(
            Vec::new(),
            &PackedMdp::new(&random_model(true, &mut Seed::new(0).rng())).unwrap()
        )
        .is_ok()
    );

    // Steps that `f32` would lose are refused, and the smallest that pass come within 1% of the value.
    let with_step = |size| QLearning::tabular(size).discount(0.999).trainee(&model, Seed::new(0));
    assert!(matches!(with_step(0.001), Err(LearnError::Setting { .. })));
    let mut batch = Batch::new(&model, 1_500_000);
    batch.push(with_step(0.0061).unwrap(), 1, ()).unwrap();
    assert!((batch.pop().unwrap().trainee.values(&model).unwrap()[0] - 1000.0).abs() < 10.0);

    // Where the goal is the only start, every episode is over at once.
    let learned = train(&model, &[trainee.goal(StateId(0), 0.0).unwrap()], &[3]).remove(0).unwrap();
    assert!(
        learned.0.len() == 3 && learned.0.iter().all(|score| score.finished && score.steps == 0)
    );
}

/// A rule that takes the action at `POSITION`, or none if that is 9.
#[derive(Clone)]
struct Stubborn<const POSITION: u32>;

impl<const POSITION: u32> UpdateRule for Stubborn<POSITION> {
    fn step<S: Simd>(learners: &mut Learners<S, Self>) -> Lanes<S> {
        let zero = learners.uniform().constant(0.0);
        if POSITION != 9 {
            learners.take(zero.first_position() + POSITION);
        }
        zero
    }

    fn frozen_odds<S: Simd>(_: &mut [[Lanes<S>; GROUP]], [any, ..]: [Lanes<S>; 3]) -> Lanes<S> {
        any
    }

    fn value<S: Simd>(learners: &mut Learners<S, Self>) -> Lanes<S> {
        learners.uniform()
    }
}

#[test]
fn a_rule_of_ones_own_fails_if_it_takes_no_real_action() {
    fn learns<const POSITION: u32>() -> bool {
        let mut builder = MdpBuilder::new(1);
        builder.action(StateId(0), ActionId(0), [Outcome::new(StateId(0), 1.0, 1.0)]).unwrap();
        let mdp = builder.build().unwrap();
        let model = PackedMdp::new(&mdp).unwrap();
        let steps = StepSizes { state: 0.0, action: 0.0 };
        let trainee =
            Trainee::<Stubborn<POSITION>>::new(&model, steps, &[], 0.0, [0.0; 3], Seed::new(0));
        let mut batch = Batch::new(&model, 5);
        batch.push(trainee.unwrap(), 2, ()).unwrap();
        batch.pop().unwrap().scores.is_ok()
    }
    assert_eq!([learns::<0>(), learns::<2>(), learns::<9>()], [true, false, false]);
}
