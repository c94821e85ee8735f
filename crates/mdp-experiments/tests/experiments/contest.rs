//! Contests among scripted contenders, whose right verdicts are known.

use std::collections::BTreeSet;
use std::sync::Mutex;

use mdp_core::learn::{Exploration, LearnError, QLearning};
use mdp_core::observe::Event;
use mdp_core::{FiniteMdp, Seed, Simulated};
use mdp_domains::maze::{Dynamics, Maze};
use mdp_experiments::compare::{CompareError, Compared, Contest, Effect, Entry, Oracle, Role};
use mdp_experiments::{Axis, Contender, Job, Lockstep, Protocol, Run, Runner};
use rand::RngExt;

type World<'m> = Simulated<'m, FiniteMdp>;

const EPISODES: usize = 100;
const ORACLE: Oracle = Oracle { optimal_return: 10.0, random_return: Some(0.0) };

/// It earns 0 until episode `learns_at` and `level` from then on, with a little noise. It loses the
/// square of the distance from its setting to 0.7.
struct Script {
    name: &'static str,
    learns_at: usize,
    level: f64,
    /// Each job's seed, and whether it is reported.
    jobs: Mutex<Vec<(Seed, bool)>>,
}

fn script(name: &'static str, learns_at: usize, level: f64) -> Script {
    Script { name, learns_at, level, jobs: Mutex::default() }
}

impl Contender<World<'_>> for Script {
    fn name(&self) -> &str {
        self.name
    }

    fn axes(&self) -> &[Axis] {
        const { &[Axis::linear("knob", 0.0, 1.0)] }
    }

    fn run_batch(&self, _: &Protocol<World>, jobs: &[Job]) -> Vec<Result<Run, LearnError>> {
        let play = |job: &Job| {
            self.jobs.lock().unwrap().push((job.seed, !job.checkpoints.is_empty()));
            if self.level.is_nan() {
                return Err(LearnError::Uncovered);
            }
            let (mut run, mut rng) = (Run::default(), job.seed.child(self.name, 0).rng());
            for episode in 0..EPISODES {
                let level = if episode < self.learns_at { 0.0 } else { self.level };
                let miss = (job.settings[0] - 0.7).powi(2);
                run.record(level - miss + rng.random_range(-0.1..0.1), 3);
            }
            Ok(run)
        };
        jobs.iter().map(play).collect()
    }
}

fn corridor() -> FiniteMdp {
    "S...G".parse::<Maze>().unwrap().mdp(Dynamics::Slip(0.0)).unwrap()
}

fn contest(
    field: &[(Role, &str, &Script)],
    oracle: Option<Oracle>,
    runner: Runner,
) -> Result<Compared, CompareError> {
    let mdp = corridor();
    let protocol = Protocol::new(|| Simulated::new(&mdp), EPISODES, 10).runs(6).candidates(12);
    let entries = field.iter().map(|&(role, kind, script)| Entry::new(role, script).kind(kind));
    let mut contest = Contest::new(&protocol, entries);
    if let Some(oracle) = oracle {
        contest = contest.oracle(oracle);
    }
    contest.run(Seed::new(0), runner)
}

#[test]
fn each_contender_is_held_against_the_controls_of_its_kind_and_named_for_what_it_did() {
    let field = [
        (Role::Baseline, "", &script("flat", 50, 10.0)),
        (Role::Contender, "a", &script("good", 10, 10.0)),
        (Role::Contender, "a", &script("hasty", 1, 9.0)),
        (Role::Contender, "a", &script("middling", 40, 10.0)),
        (Role::Contender, "b", &script("other", 40, 10.0)),
        (Role::Contender, "b", &script("slow", 70, 10.0)),
        (Role::Contender, "b", &script("broken", 0, f64::NAN)),
        (Role::Control, "a", &script("weak", 60, 10.0)),
        (Role::Control, "a", &script("strong", 30, 10.0)),
        (Role::Control, "b", &script("plain", 50, 10.0)),
    ];
    for oracle in [None, Some(ORACLE)] {
        let compared = contest(&field, oracle, Runner::silent()).unwrap();
        assert_eq!(
            compared.conclusion(),
            "These helped: good and other. These sped up learning, but ended worse than flat: hasty. \
             These beat flat, but not clearly the controls that know nothing: middling. \
             These slowed learning: slow. These could not be run: broken."
        );
        let [good, hasty, strong] =
            ["good", "hasty", "strong"].map(|it| compared.result(it).unwrap());
        assert_eq!(good.best_control.as_deref(), Some("strong"));
        assert!((good.over_control.unwrap().value - 2.0).abs() < 0.05);
        assert!(strong.over_table.unwrap().bounds()[0] > 1.0);
        assert_eq!(strong.effect(), Some(Effect::Unclear));
        assert!(good.runs.iter().all(|run| (run.settings[0] - 0.7).abs() < 0.2));
        assert_eq!(hasty.arrived_runs(), 0);
        // The latest ten episodes are all good from episode 20 on, and the next checkpoint is 22.
        let arrival = good.median_arrival().map(|it| (it.episodes, it.steps));
        assert_eq!(arrival, oracle.map(|_| (22, 66)));
        assert!(compared.html("x").unwrap().contains(&compared.conclusion()));
    }
}

#[test]
fn all_get_the_same_trials_on_seeds_that_no_reported_run_has_and_progress_counts_them() {
    let scripts = [script("a", 50, 10.0), script("b", 10, 10.0)];
    let field = [(Role::Baseline, "", &scripts[0]), (Role::Contender, "", &scripts[1])];
    let counts = Mutex::new(BTreeSet::new());
    let observer = |event: Event<'_>| {
        if let Event::Progress(progress) = event {
            counts.lock().unwrap().insert((progress.total, progress.done));
        }
        Ok(())
    };
    contest(&field, Some(ORACLE), Runner::new(&observer)).unwrap();
    let all = 2 * 6 * 13;
    assert!(counts.into_inner().unwrap().into_iter().eq((0..=all).map(|done| (Some(all), done))));
    let [a, b] = scripts.map(|script| script.jobs.into_inner().unwrap());
    for &(seed, is_reported) in &a {
        let uses = |jobs: &[(Seed, bool)]| jobs.iter().filter(|job| job.0 == seed).count();
        assert_eq!([uses(&a), uses(&b)], [if is_reported { 1 } else { 12 }; 2]);
    }
}

#[test]
fn there_is_no_verdict_without_learning_a_baseline_or_a_control() {
    let (idle, lucky) = (script("idle", EPISODES, 0.0), script("lucky", 0, 0.05));
    let field = [(Role::Baseline, "", &idle), (Role::Contender, "", &lucky)];
    let compared = contest(&field, Some(ORACLE), Runner::silent()).unwrap();
    assert!(compared.results[1].over_table.unwrap().bounds()[0] > 0.0);
    assert_eq!(compared.results[1].effect(), Some(Effect::Unclear));
    assert!(compared.conclusion().starts_with("No verdict"));

    let broken = script("broken", 0, f64::NAN);
    let failed = contest(&[field[0], (Role::Control, "", &broken)], None, Runner::silent());
    assert!(matches!(failed, Err(CompareError::Yardstick { .. })));
    assert!(matches!(
        contest(&field[1..], None, Runner::silent()),
        Err(CompareError::Count { .. })
    ));
}

#[test]
fn near_the_optimum_is_not_widened_by_a_huge_penalty_or_a_constant_reward() {
    for (optimal_return, random, target) in
        [(-20.0, -200.0, -21.0), (-20.0, -1e11, -21.0), (1000.0, 980.0, 999.0), (0.0, -200.0, -0.1)]
    {
        let found = Oracle { optimal_return, random_return: Some(random) }.target();
        assert!((found - target).abs() < 0.002, "{found} for {target}");
    }
}

#[test]
fn a_run_in_lockstep_is_the_same_however_often_it_is_evaluated() {
    let mdp = corridor();
    let wanderer = Lockstep::new("wanderer", [], |[], model, seed| {
        QLearning::tabular(0.5).exploration(Exploration::EpsilonGreedy(0.5)).trainee(model, seed)
    });
    let protocol = Protocol::new(|| Simulated::new(&mdp), 60, 30);
    let plain = Job::new(&[], Seed::new(0));
    let (mut watched, every) = (plain, Vec::from_iter(1..=60));
    (watched.checkpoints, watched.target) = (&every, -4.0);
    let runs = wanderer.run_batch(&protocol, &[plain, watched]);
    let [Ok(plain), Ok(watched)] = &runs[..] else { panic!("{runs:?}") };
    assert_eq!(plain.returns, watched.returns);
    assert_eq!((plain.final_return, watched.final_return), (None, Some(-4.0)));
    assert!((2..60).contains(&watched.near_optimal_after.unwrap()));
}
