//! The three costs of reproducing Foster and Dayan: evaluating, learning and fitting.

use std::hint::black_box;
use std::time::Instant;

use actor_critic::softmax::{ActorCritic, Rates};
use criterion::{Criterion, Throughput};
use mdp_core::learn::Episodic;
use mdp_core::{FiniteMdp, Policy, Seed, Solver, ValueSet, evaluate};
use mdp_domains::maze::{BuiltInMaze, Dynamics};
use value_mixtures::{FlatMixture, HierarchicalMixture};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const TIME_OUT: u32 = 5000;

/// One maze, some of its goals, and its conventional and augmented learner with the paper's rates.
struct Workload {
    name: &'static str,
    values: ValueSet,
    tasks: Vec<FiniteMdp>,
    learners: [(&'static str, ActorCritic); 2],
}

impl Workload {
    fn new(name: &'static str, layout: BuiltInMaze) -> Result<Self> {
        let maze = layout.maze();
        let mdp = maze.mdp(Dynamics::FosterDayan)?;
        let values = Solver::new().solve_goals(&mdp, &mdp.states().collect::<Vec<_>>())?;
        let task = |&goal| maze.clone().with_goals([goal])?.mdp(Dynamics::FosterDayan);
        let tasks =
            maze.cells().iter().step_by(9).map(task).collect::<std::result::Result<_, _>>()?;
        let fragments = paper_mixture().fit(&values, Seed::new(0))?;
        let augmented = ActorCritic::tabular(Rates::new(0.742, 2.97))
            .augment(fragments.features().clone(), Rates::new(0.085, 0.0065));
        let conventional = ActorCritic::tabular(Rates::new(0.875, 3.5));
        let learners =
            [("conventional", conventional.gain(10.0)), ("augmented", augmented.gain(10.0))];
        Ok(Self { name, values, tasks, learners })
    }

    /// For each goal, the policy after every tenth of 200 trials; and the learning steps taken.
    fn learn(&self, learner: &ActorCritic) -> Result<(Vec<Vec<Policy<'_>>>, u64)> {
        let (mut runs, mut steps, mut rng) = (Vec::new(), 0, Seed::new(0).rng());
        for mdp in &self.tasks {
            let (mut agent, mut policies) = (learner.agent(mdp)?, Vec::new());
            for trial in 1..=200 {
                steps += u64::from(agent.episode(mdp, TIME_OUT, &mut rng)?.steps);
                if trial % 10 == 0 {
                    policies.push(agent.policy(mdp)?);
                }
            }
            runs.push(policies);
        }
        Ok((runs, steps))
    }
}

fn paper_mixture() -> FlatMixture {
    FlatMixture::new(4).variance(10.0).iterations(1000).restarts(1)
}

type Walker = fn(&[Policy], Seed) -> u64;

fn vectorised(policies: &[Policy], seed: Seed) -> u64 {
    let walks = evaluate::sampled_steps(policies, TIME_OUT, seed).expect("the policies are small");
    walks.iter().flatten().map(|&steps| u64::from(steps)).sum()
}

const WALKERS: [(&str, Walker); 3] = [
    ("vectorised", vectorised),
    ("scalar", scalar::with_chacha),
    ("scalar-xoshiro", scalar::with_xoshiro),
];

fn walk_all(walker: Walker, runs: &[Vec<Policy>]) -> u64 {
    runs.iter().enumerate().map(|(run, policies)| walker(policies, Seed::new(run as u64))).sum()
}

/// Criterion times one function after another. The ratios come from turns that alternate, so that
/// drift hits all sides alike.
#[expect(clippy::print_stdout, reason = "the ratios are this benchmark's result")]
fn print_ratios(runs: &[Vec<Policy>]) {
    let exact: f64 =
        runs.iter().flatten().flat_map(|policy| evaluate::truncated_steps(policy, TIME_OUT)).sum();
    let mut best = [f64::INFINITY; WALKERS.len()];
    for _ in 0..15 {
        for ((name, walker), best) in WALKERS.into_iter().zip(&mut best) {
            let start = Instant::now();
            let steps = walk_all(walker, runs) as f64;
            *best = best.min(start.elapsed().as_secs_f64() * 1e9 / steps);
            assert!(
                (steps / exact - 1.0).abs() < 0.02,
                "{name} took {steps} steps, but {exact} are expected"
            );
        }
    }
    for ((name, _), time) in WALKERS.into_iter().zip(best) {
        println!(
            "evaluate, {name:14} {time:5.2} ns a step, set-up included: {:.1}× the vectorised time",
            time / best[0]
        );
    }
}

fn main() -> Result<()> {
    let workloads = [
        Workload::new("maze-b", BuiltInMaze::FosterDayanB)?,
        Workload::new("maze-c", BuiltInMaze::FosterDayanC)?,
    ];
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();

    let (mut frozen, mut group) = (Vec::new(), criterion.benchmark_group("learn"));
    for workload in &workloads {
        for (name, learner) in &workload.learners {
            let (runs, steps) = workload.learn(learner)?;
            frozen.extend(runs);
            group.throughput(Throughput::Elements(steps));
            group.bench_function(format!("{}/{name}", workload.name), |b| {
                b.iter(|| workload.learn(learner))
            });
        }
    }
    group.finish();

    let mut group = criterion.benchmark_group("fit");
    let values = &workloads[1].values;
    group.bench_function("maze-c/flat", |b| {
        b.iter(|| paper_mixture().fit(black_box(values), Seed::new(0)))
    });
    let hierarchy = HierarchicalMixture::new(paper_mixture(), 2);
    group.bench_function("maze-c/hierarchical", |b| {
        b.iter(|| hierarchy.fit(black_box(values), Seed::new(0)))
    });
    group.finish();

    let mut group = criterion.benchmark_group("evaluate");
    for (name, walker) in WALKERS {
        group.throughput(Throughput::Elements(walk_all(walker, &frozen)));
        group.bench_function(name, |b| b.iter(|| walk_all(walker, black_box(&frozen))));
    }
    group.finish();

    print_ratios(&frozen);
    criterion.final_summary();
    Ok(())
}
