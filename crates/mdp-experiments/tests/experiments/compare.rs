//! Comparisons whose right answer is known.

use mdp_core::{ActionId, FiniteMdp, MdpBuilder, Outcome, Seed, StateId};
use mdp_domains::maze::{Dynamics, Maze};
use mdp_domains::taxi::Taxi;
use mdp_experiments::compare::{
    CompareError, Compared, Comparison, Effect, Learner, Representation,
};
use mdp_experiments::{Runner, bootstrap_mean};
use rand::RngExt;

const LEARNERS: [Learner; 2] = [Learner::QLearning, Learner::ActorCritic];

fn maze(text: &str, slip: f64) -> FiniteMdp {
    text.parse::<Maze>().unwrap().mdp(Dynamics::Slip(slip)).unwrap()
}

fn run(comparison: &Comparison, mdp: &FiniteMdp, seed: u64) -> Compared {
    comparison.run(mdp, Seed::new(seed), Runner::silent()).unwrap()
}

#[test]
fn two_copies_of_the_table_differ_no_more_often_than_chance_allows() {
    let mdp = maze("S..\n.#.\n..G", 0.2);
    let twins = Comparison::new([Representation::Table; 2]).runs(5).episodes(12);
    let gaps = Vec::from_iter((0..300).map(|seed| run(&twins, &mdp, seed).results.remove(1)));
    assert!(gaps.iter().filter(|twin| twin.over_table.unwrap().value != 0.0).count() > 290);
    // At a true rate of 5%, more than 24 of 300 has a chance under 1%.
    let alarms = gaps.iter().filter(|twin| twin.effect() != Some(Effect::Unclear)).count();
    assert!((1..=24).contains(&alarms), "{alarms} false alarms");
}

#[test]
fn bootstrap_intervals_cover_the_mean_of_skewed_runs() {
    let rng = &mut Seed::new(0).rng();
    let mut covers = |_: &u32| {
        let runs = Vec::from_iter((0..10).map(|_| rng.random::<f64>().powi(2)));
        let [low, high] = bootstrap_mean(&runs, Seed::new(1)).unwrap().bounds();
        (low..=high).contains(&(1.0 / 3.0))
    };
    let covered = (0..1000).filter(&mut covers).count();
    assert!((925..=975).contains(&covered), "{covered}");
}

/// Each state becomes eight, whose actions are renamed, and each move lands in any of the copies.
fn blown_up(mdp: &FiniteMdp) -> FiniteMdp {
    let mut builder = MdpBuilder::new(8 * mdp.state_count());
    let copies = |state: StateId| (0..8).map(move |copy| StateId(8 * state.0 + copy));
    for (state, choice) in mdp.states().flat_map(|s| mdp.choices(s).map(move |c| (s, c))) {
        for copy in copies(state) {
            let spread = |o: Outcome| {
                copies(o.next).map(move |to| Outcome::new(to, o.probability / 8.0, o.reward))
            };
            let name = ActionId((choice.action.0 + copy.0) % 4);
            builder.action(copy, name, choice.outcomes().flat_map(spread)).unwrap();
        }
    }
    builder.build().unwrap()
}

#[test]
fn the_quotient_helps_where_states_are_copies_and_is_the_table_where_none_are() {
    let small = maze("...#\n.#..\n...G", 0.1);
    for learner in LEARNERS {
        let comparison = Comparison::new([Representation::Quotient]).learner(learner).episodes(150);
        let compared = run(&comparison, &blown_up(&small), 0);
        assert_eq!(compared.results[1].effect(), Some(Effect::Helped), "{learner}");
        assert_eq!(compared.conclusion(), "These helped, best first: quotient.");
    }
    let compared = run(&Comparison::new([Representation::Quotient]), &maze("S..G", 0.0), 0);
    assert_eq!(compared.results[0].mean_return, compared.results[1].mean_return);
    assert!(compared.conclusion().starts_with("No representation helped"));
}

#[test]
fn the_tuned_table_ends_near_the_optimum() {
    let rooms = "S..#...\n.......\n...#...\n#.###.#\n...#...\n.......\n...#..G";
    for (mdp, optimum) in [(maze(rooms, 0.0), -12.0), (Taxi::gymnasium().mdp().unwrap(), 7.93)] {
        let compared = run(&Comparison::new([]), &mdp, 1);
        assert!((compared.optimal_return - optimum).abs() < 1e-6);
        assert!((compared.results[0].final_return.value / optimum - 1.0).abs() < 0.05);
        assert_eq!(compared.cautions, [""; 0]);
    }
}

#[test]
fn returns_are_discounted_and_a_run_without_end_is_cut_where_little_is_left() {
    let mut builder = MdpBuilder::new(1);
    builder.action(StateId(0), ActionId(0), [Outcome::new(StateId(0), 1.0, 1.0)]).unwrap();
    let mdp = builder.build().unwrap();
    for learner in LEARNERS {
        let comparison = Comparison::new(Representation::ALL).learner(learner).runs(2);
        for result in run(&comparison.clone().discount(0.9), &mdp, 0).results {
            assert!((result.mean_return.value - 10.0).abs() < 0.011);
            assert!((result.final_return.value - result.mean_return.value).abs() < 1e-9);
        }
        assert_eq!(
            comparison.run(&mdp, Seed::new(0), Runner::silent()),
            Err(CompareError::Endless)
        );
    }
}

#[test]
fn a_step_limit_that_hides_losses_gets_a_caution() {
    let compared = run(&Comparison::new([]).step_limit(2), &maze("S.....G", 0.0), 0);
    assert!(compared.cautions[0].contains("step limit"), "{:?}", compared.cautions);
}

#[test]
fn settings_are_checked() {
    let (mdp, table) = (maze("S.G", 0.0), || Comparison::new([]));
    let other = table().goal_free(maze("..", 0.0));
    for bad in
        [table().runs(1), table().episodes(0), table().dimension(4), table().discount(2.0), other]
    {
        assert!(bad.run(&mdp, Seed::new(0), Runner::silent()).is_err(), "{bad:?}");
    }
    let over = mdp.with_starts([(StateId(2), 1.0)]).unwrap();
    assert_eq!(
        table().run(&over, Seed::new(0), Runner::silent()),
        Err(CompareError::NothingToLearn)
    );
}
