//! The cost of one learning step on Foster and Dayan's maze C: alone, in a batch, in numba and in JAX.

use std::time::Instant;

use actor_critic::softmax::{ActorCritic, Rates};
use mdp_core::learn::lockstep::{Batch, PackedMdp, Trainee, UpdateRule};
use mdp_core::learn::{Episodic, Exploration, QLearning};
use mdp_core::{FeatureTable, FiniteMdp, Seed};
use mdp_domains::maze::{BuiltInMaze, Dynamics};
use rand::RngExt;

use crate::Result;
use crate::peer::{Inputs, Peer};

const FEATURES: [usize; 4] = [0, 4, 12, 64];
const RUNS: usize = 128;
const EPISODES: usize = 100;
const LIMIT: u32 = 5000;
const TURNS: usize = 3;
/// The generators differ, so the sides' mean steps may differ by so many standard errors.
const AGREEMENT: f64 = 4.5;

const TABLE_RATES: Rates = Rates { critic: 0.7, actor: 0.03 };
const FEATURE_RATES: Rates = Rates { critic: 0.05, actor: 0.001 };
const GAIN: f64 = 10.0;
const TABLE_STEP: f64 = 0.5;
const FEATURE_STEP: f64 = 0.05;
const EPSILON: f64 = 0.1;

/// What one side did in a turn.
struct Turn {
    nanoseconds_a_step: f64,
    /// The steps of each run's episodes together.
    runs: Vec<f64>,
}

pub(crate) fn run() -> Result {
    let maze = BuiltInMaze::FosterDayanC.maze().with_goals([(1, 1)])?;
    let mdp = maze.mdp(Dynamics::FosterDayan)?;
    let model = PackedMdp::new(&mdp)?;
    println!("lockstep: ns a step, and in brackets that time over the batch's");
    println!(
        "{:<12} {:>8} {:>15} {:>15} {:>15} {:>15}   steps an episode",
        "learner", "features", "batch", "alone", "numba", "JAX"
    );
    for count in FEATURES {
        let mut rng = Seed::new(0).rng();
        // A row sums to about ½, so that one step size suits any number of features.
        let entries = (0..mdp.state_count() * count).map(|_| rng.random::<f64>() / count as f64);
        let entries = Vec::from_iter(entries);
        let mut softmax = ActorCritic::tabular(TABLE_RATES).gain(GAIN);
        let mut q = QLearning::tabular(TABLE_STEP).exploration(Exploration::EpsilonGreedy(EPSILON));
        if count > 0 {
            let features = FeatureTable::dense(count, entries.clone())?;
            softmax = softmax.augment(features.clone(), FEATURE_RATES);
            q = q.augment(features, FEATURE_STEP);
        }
        compare(
            &format!("{:<12} {count:>8}", "actor-critic"),
            || inputs(&mdp, &entries, false),
            || in_batch(&model, |seed| Ok(softmax.trainee(&model, seed)?)),
            || alone(&mdp, || Ok(softmax.agent(&mdp)?)),
        )?;
        compare(
            &format!("{:<12} {count:>8}", "Q-learning"),
            || inputs(&mdp, &entries, true),
            || in_batch(&model, |seed| Ok(q.trainee(&model, seed)?)),
            || alone(&mdp, || Ok(q.agent(&mdp)?)),
        )?;
    }
    Ok(())
}

/// What `benches/peers/lockstep.py` reads.
fn inputs(mdp: &FiniteMdp, features: &[f64], is_q_learning: bool) -> Result<Inputs> {
    let outcomes = (0..mdp.choice_count()).flat_map(|index| mdp.choice(index).outcomes());
    let rates = [TABLE_RATES.critic, TABLE_RATES.actor, FEATURE_RATES.critic, FEATURE_RATES.actor];
    Inputs::new()?
        .model(mdp)?
        .floats("outcome_rewards", outcomes.map(|outcome| outcome.reward))?
        .floats("features", features.iter().copied())?
        .integers("plan", [is_q_learning.into(), RUNS as u32, EPISODES as u32, LIMIT])?
        .floats("actor_critic", rates.into_iter().chain([GAIN]))?
        .floats("q_learning", [TABLE_STEP, FEATURE_STEP, EPSILON])
}

fn in_batch<R: UpdateRule>(
    model: &PackedMdp,
    trainee: impl Fn(Seed) -> Result<Trainee<R>>,
) -> Result<Vec<f64>> {
    let (mut batch, mut runs) = (Batch::new(model, LIMIT), Vec::new());
    for run in 0..RUNS {
        batch.push(trainee(Seed::new(0).child("run", run))?, EPISODES, ())?;
    }
    while let Some(trained) = batch.pop() {
        runs.push(trained.scores?.iter().map(|score| f64::from(score.steps)).sum());
    }
    Ok(runs)
}

fn alone<L: Episodic>(mdp: &FiniteMdp, agent: impl Fn() -> Result<L>) -> Result<Vec<f64>> {
    let mut runs = vec![0.0; RUNS];
    for (run, steps) in runs.iter_mut().enumerate() {
        let (mut agent, mut rng) = (agent()?, Seed::new(1).child("run", run).rng());
        for _ in 0..EPISODES {
            *steps += f64::from(agent.episode(mdp, LIMIT, &mut rng)?.steps);
        }
    }
    Ok(runs)
}

/// Prints the best turn of each side, and fails unless all learn like the batch.
fn compare(
    title: &str,
    inputs: impl Fn() -> Result<Inputs>,
    in_batch: impl Fn() -> Result<Vec<f64>>,
    alone: impl Fn() -> Result<Vec<f64>>,
) -> Result {
    let mut numba = Peer::start("lockstep_numba", inputs()?)?;
    let mut jax = Peer::start("lockstep_jax", inputs()?)?;
    let (mut best, mut means) = ([f64::INFINITY; 4], [0.0; 4]);
    for _ in 0..TURNS {
        let turns = [ours(&in_batch)?, ours(&alone)?, theirs(&mut numba)?, theirs(&mut jax)?];
        let (expected, its_error) = mean_and_error(&turns[0].runs);
        for (side, turn) in turns.iter().enumerate() {
            let (mean, error) = mean_and_error(&turn.runs);
            best[side] = best[side].min(turn.nanoseconds_a_step);
            means[side] = mean / EPISODES as f64;
            let agrees = (mean - expected).abs() <= AGREEMENT * error.hypot(its_error);
            if !agrees {
                let name = ["the batch", "the lone agent", "numba", "JAX"][side];
                return Err(format!(
                    "{title}: a run takes {mean:.0} steps in {name}, and {expected:.0} in the batch"
                )
                .into());
            }
        }
    }
    let times = best.map(|time| format!("{:>15}", format!("{time:.1} ({:.1}×)", time / best[0])));
    println!("{title} {}   {means:.1?}", times.join(" "));
    Ok(())
}

fn ours(learn: impl Fn() -> Result<Vec<f64>>) -> Result<Turn> {
    let start = Instant::now();
    let runs = learn()?;
    let nanoseconds_a_step = start.elapsed().as_secs_f64() * 1e9 / runs.iter().sum::<f64>();
    Ok(Turn { nanoseconds_a_step, runs })
}

/// A peer's answer ends with all the steps that it took, since JAX's runs go on until the last is done.
fn theirs(peer: &mut Peer) -> Result<Turn> {
    let seconds = peer.solve()?;
    let mut runs = peer.answer()?;
    let steps = runs.pop().ok_or("the peer's answer is empty")?;
    Ok(Turn { nanoseconds_a_step: seconds * 1e9 / steps, runs })
}

/// The mean and its standard error.
fn mean_and_error(runs: &[f64]) -> (f64, f64) {
    let count = runs.len() as f64;
    let mean = runs.iter().sum::<f64>() / count;
    let squares: f64 = runs.iter().map(|steps| (steps - mean) * (steps - mean)).sum();
    (mean, (squares / (count - 1.0) / count).sqrt())
}
