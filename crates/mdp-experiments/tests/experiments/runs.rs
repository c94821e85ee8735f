//! Seeded runs, tuning, curves and pictures.

use std::convert::Infallible;
use std::sync::Mutex;

use mdp_core::learn::{LearnError, Learner, QLearning, Rollout};
use mdp_core::observe::{Event, Stopped};
use mdp_core::rand::RngExt;
use mdp_core::{Environment, EnvironmentError, Rng, Seed, Simulated, Step};
use mdp_domains::maze::{Dynamics, Maze};
use mdp_experiments::{
    Axis, Contender, Curves, Job, Lockstep, Method, Protocol, ProtocolError, Run, Runner, Search,
    Trial, TunedCurves, TuningError, maze_grid,
};

#[test]
fn results_and_errors_do_not_depend_on_the_threads() {
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let runner = Runner::silent();
            let seeds = runner.run("", Seed::new(1), 50, |_, seed| Ok::<_, Infallible>(seed));
            let failure =
                runner.run("", Seed::new(1), 50, |job, _| if job < 7 { Ok(()) } else { Err(job) });
            (seeds, failure)
        })
    };
    assert_eq!(on(1), on(4));
    assert_eq!(on(4).1, Err(7));
}

#[test]
fn variants_share_seeds_with_each_other_but_not_with_tuning() {
    let (runner, seed) = (Runner::silent(), Seed::new(1));
    let seeds = runner.run_each("", seed, &[0, 1], 3, |_, _, seed| Ok::<_, Stopped>(seed)).unwrap();
    assert_eq!(seeds[0], seeds[1]);
    assert_ne!(seeds[0][0], seeds[0][1]);

    let loss = |&rate: &f64, _, seed| {
        assert!(!seeds[0].contains(&seed), "a reported seed");
        Ok::<_, Stopped>(if rate >= 9.0 { f64::INFINITY } else { (rate - 2.0).abs() })
    };
    assert_eq!(runner.tune("", seed, &[9.0, 1.0, 2.5], 3, loss).unwrap().best, 2.5);
    assert_eq!(runner.tune("", seed, &[9.0], 3, loss), Err(TuningError::NoCandidate));
}

#[test]
fn no_job_begins_once_the_observer_asks_to_stop() {
    let after_three = |event: Event| match event {
        Event::Progress(progress) if progress.done >= 3 => Err(Stopped),
        _ => Ok(()),
    };
    let begun = Mutex::new(0);
    let job = |_: &(), _, _| {
        *begun.lock().unwrap() += 1;
        Ok(())
    };
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let run = || Runner::new(&after_three).run_each("", Seed::new(0), &[()], 100, job);
    assert_eq!(one_thread.install(run), Err(Stopped));
    assert_eq!(*begun.lock().unwrap(), 3);
}

#[test]
fn curves_give_means_and_excess() {
    let base = Curves::new([10.0, 20.0], vec![vec![4.0, 2.0], vec![8.0, 2.0]]).unwrap();
    let slow = Curves::new([10.0, 20.0], vec![vec![6.0, 4.0], vec![12.0, 4.0]]).unwrap();
    assert_eq!(base.run_means(), [3.0, 5.0]);
    let excess = slow.percent_over(&base).unwrap();
    assert_eq!([excess[0].1.bounds(), excess[1].1.bounds()], [[50.0; 2], [100.0; 2]]);
    assert!(base.at(15.0).is_err() && Curves::new([1.0], vec![vec![]]).is_err());
}

#[test]
fn a_picture_has_the_inner_walls_of_its_maze() {
    let maze: Maze = "+--+--+\n|  |  |\n+  +--+\n|     |\n+--+--+".parse().unwrap();
    assert_eq!(maze_grid(&maze).walls, [[(0, 1), (1, 1)], [(1, 1), (1, 2)]]);
}

#[test]
fn stretches_average_the_episodes_since_the_last_checkpoint() {
    let runs = [[9.0, 4.0, 2.0], [7.0, 1.0, 1.0]];
    let curves = Curves::of_stretches(&[1, 3], &runs).unwrap();
    assert_eq!([curves.at(1.0).unwrap(), curves.at(3.0).unwrap()], [[9.0, 7.0], [3.0, 1.0]]);
    for ends in [&[1, 4][..], &[2, 2], &[]] {
        assert!(Curves::of_stretches(ends, &runs).is_err());
    }
}

/// One step, which pays what the learner asks for plus noise of up to 1.
struct Wish;

impl Environment for Wish {
    type State = ();
    type Action = f64;

    fn reset(&mut self, _: &mut Rng) -> Result<(), EnvironmentError> {
        Ok(())
    }

    fn step(&mut self, wish: f64, rng: &mut Rng) -> Result<Step<()>, EnvironmentError> {
        Ok(Step { next: (), reward: wish + rng.random::<f64>(), terminal: true })
    }
}

/// Asks for its setting, and diverges if that is above 5.
struct Greedy(f64);

impl Learner<Wish> for Greedy {
    fn learn_episode(&mut self, run: &mut Rollout<Wish>, rng: &mut Rng) -> Result<(), LearnError> {
        run.step(self.0, rng)?;
        if self.0 > 5.0 { Err(LearnError::Diverged { step: 1 }) } else { Ok(()) }
    }
}

/// A contender that takes batches, and notes every job.
struct Batched {
    axes: Vec<Axis>,
    size: usize,
    batches: Mutex<Vec<Vec<Seed>>>,
}

impl Batched {
    fn new(axes: &[Axis], size: usize) -> Self {
        Self { axes: axes.to_vec(), size, batches: Mutex::default() }
    }
}

impl Contender<Wish> for Batched {
    fn name(&self) -> &str {
        "batched"
    }

    fn axes(&self) -> &[Axis] {
        &self.axes
    }

    fn batch_size(&self) -> usize {
        self.size
    }

    fn run_batch(&self, on: &Protocol<Wish>, jobs: &[Job]) -> Vec<Result<Run, LearnError>> {
        let seeds = jobs.iter().map(|job| job.seed).collect();
        self.batches.lock().expect("no job panics").push(seeds);
        jobs.iter().map(|job| on.train(job, |_, _| Ok(Box::new(Greedy(job.settings[0]))))).collect()
    }
}

const WISH: Axis = Axis::linear("wish", 0.0, 10.0);

fn wishes(contender: &dyn Contender<Wish>) -> Result<TunedCurves, ProtocolError> {
    let protocol = Protocol::new(|| Wish, 3, 1).candidates(40).tuning_runs(2).runs(5);
    protocol.run(contender, Seed::new(0), Runner::silent())
}

#[test]
fn tuning_finds_the_best_setting_that_does_not_diverge_in_batches_of_any_size() {
    let alone = wishes(&Method::new("batched", [WISH], |[wish], _, _| Ok(Greedy(wish)))).unwrap();
    // The 40 candidates lie a quarter apart, from 0.125 on.
    assert!(matches!(alone.settings[..], [("wish", best)] if (best - 4.875).abs() < 1e-12));
    assert!(alone.search.iter().all(|(at, score)| score.is_some() == (at[0] <= 5.0)));
    assert!(alone.curves.run_means().iter().all(|mean| (4.875..5.875).contains(mean)));
    for size in [0, 1, 3, 1000] {
        let contender = Batched::new(&[WISH], size);
        assert_eq!(wishes(&contender).unwrap(), alone);
        let largest = contender.batches.into_inner().unwrap().iter().map(Vec::len).max();
        assert_eq!(largest, Some(size.clamp(1, 80)));
    }
}

#[test]
fn contenders_get_equal_budgets_and_fresh_paired_seeds() {
    let other = Axis::logarithmic("other", 1e-4, 1.0);
    let [one, three] = [&[WISH][..], &[WISH, other, other]].map(|axes| {
        let contender = Batched::new(axes, 1000);
        (wishes(&contender).unwrap(), contender.batches.into_inner().unwrap())
    });
    assert_eq!(one.1, three.1);
    let [tuning, reported] = &one.1[..] else { panic!("each stage is one batch") };
    assert_eq!((tuning.len(), reported.len()), (80, 5));
    assert!(reported.iter().all(|seed| !tuning.contains(seed)));
    for decade in [1e-4..1e-3, 1e-3..1e-2, 1e-2..1e-1, 1e-1..1.0] {
        let inside = three.0.search.iter().filter(|(at, _)| decade.contains(&at[1])).count();
        assert_eq!(inside, 10, "{decade:?}");
    }
}

#[test]
fn an_experiment_names_what_stopped_it() {
    let on = |axis| wishes(&Batched::new(&[axis], 1));
    assert_eq!(on(Axis::linear("wish", 6.0, 9.0)), Err(ProtocolError::AllDiverged));
    for axis in [
        Axis::linear("wish", 2.0, 1.0),
        Axis::linear("wish", f64::NAN, 1.0),
        Axis::logarithmic("wish", 0.0, 1.0),
    ] {
        let error = on(axis).unwrap_err();
        assert!(matches!(error, ProtocolError::Learn(LearnError::Setting { name: "wish", .. })));
    }
    let broken = Method::new("broken", [], |[], _, _| Ok(Greedy(f64::NEG_INFINITY)));
    let fault = LearnError::from(EnvironmentError::Reward(f64::NEG_INFINITY));
    assert_eq!(wishes(&broken), Err(fault.into()));
}

#[test]
fn a_contender_in_lockstep_learns_as_one_that_runs_alone() {
    let mdp = "S....\n.##..\n....G".parse::<Maze>().unwrap().mdp(Dynamics::Slip(0.2)).unwrap();
    let axes = [Axis::logarithmic("step size", 0.001, 0.5)];
    let settings = |[step_size]: [f64; 1]| QLearning::tabular(step_size).discount(0.95);
    let alone = Method::new("alone", axes, |at, _, _| settings(at).agent(&mdp));
    let together =
        Lockstep::new("together", axes, |at, model, seed| settings(at).trainee(model, seed));
    let protocol = Protocol::new(|| Simulated::new(&mdp), 30, 40).discount(0.95).candidates(3);
    let protocol = protocol.tuning_runs(50).runs(2000);
    let alone = protocol.run(&alone, Seed::new(0), Runner::silent()).unwrap();
    let together = protocol.run(&together, Seed::new(0), Runner::silent()).unwrap();
    assert_eq!(alone.settings, together.settings);
    for (episode, difference) in together.curves.minus(&alone.curves).unwrap() {
        let [low, high] = difference.bounds();
        assert!(difference.value.abs() < high - low && high - low < 0.6, "{episode}: {difference}");
    }
}

#[test]
fn screening_halves_the_field_and_falls_back_on_the_rest_if_all_the_finalists_fail() {
    // A candidate is its loss, and those below `fragile` diverge in the last run.
    let search = |search: Search, fragile: f64| {
        let met = Mutex::new(Vec::new());
        let loss = |trial: &Trial<f64>| {
            met.lock().unwrap().push((*trial.variant, trial.run, trial.seed));
            let diverges = trial.run == 5 && *trial.variant < fragile;
            Ok::<_, Stopped>(if diverges { f64::INFINITY } else { *trial.variant })
        };
        let mut round = Vec::from_iter((0..20).rev().map(f64::from));
        let propose = |_: Option<&f64>| std::mem::take(&mut round);
        let losses = |trials: &[Trial<f64>]| trials.iter().map(loss).collect();
        let tuned = search.run(Runner::silent(), "", Seed::new(0), propose, losses);
        (tuned.map(|tuned| tuned.best), met.into_inner().unwrap())
    };
    let (_, screened) = search(Search::new(6).screen(), 0.0);
    let in_run = |run| screened.iter().filter(|trial| trial.1 == run).count();
    assert_eq!([0, 1, 2, 3, 4, 5].map(in_run), [20, 10, 5, 5, 4, 4]);
    for fragile in [0.0, 2.0, 9.0, 20.0] {
        let (expected, all) = search(Search::new(6), fragile);
        let (best, some) = search(Search::new(6).screen().batch_size(3), fragile);
        assert_eq!(best, expected);
        assert!(some.len() <= all.len() && some.iter().all(|trial| all.contains(trial)));
    }
}

#[test]
fn a_search_tells_each_run_when_it_is_hopeless_and_rules_it_out_either_way() {
    let mut rounds = [vec![4.0], vec![7.0, 5.0, 3.0], vec![5.0]].into_iter();
    let bounds = Mutex::new(Vec::new());
    let losses = |trials: &[Trial<f64>]| {
        bounds.lock().unwrap().extend(trials.iter().map(|trial| trial.hopeless));
        trials.iter().map(|trial| Ok::<_, Stopped>(*trial.variant)).collect()
    };
    let propose = |_: Option<&f64>| rounds.next().unwrap_or_default();
    let search = Search::new(1).drop_hopeless();
    let tuned = search.run(Runner::silent(), "", Seed::new(0), propose, losses).unwrap();
    assert_eq!(
        (tuned.best, tuned.losses),
        (3.0, vec![4.0, f64::INFINITY, 5.0, 3.0, f64::INFINITY])
    );
    assert_eq!(*bounds.lock().unwrap(), [f64::INFINITY, 6.0, 6.0, 6.0, 4.5]);
}
