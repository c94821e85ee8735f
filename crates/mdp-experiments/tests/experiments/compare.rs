//! Comparisons whose right answer is known.

use mdp_core::{ActionId, FeatureTable, FiniteMdp, MdpBuilder, Outcome, Seed, StateId};
use mdp_domains::maze::{Dynamics, Maze};
use mdp_domains::taxi::Taxi;
use mdp_experiments::compare::{
    CompareError, Compared, Comparison, Effect, FeatureSet, Learner, Measured, Representation, Role,
};
use mdp_experiments::{Runner, bootstrap_mean};
use rand::RngExt;

const ROOMS: &str = "S..#...\n.......\n...#...\n#.###.#\n...#...\n.......\n...#..G";
const LEARNERS: [Learner; 2] = [Learner::QLearning, Learner::ActorCritic];

fn maze(text: &str, slip: f64) -> FiniteMdp {
    text.parse::<Maze>().unwrap().mdp(Dynamics::Slip(slip)).unwrap()
}

fn run(comparison: &Comparison, mdp: &FiniteMdp, seed: u64) -> Compared {
    comparison.run(mdp, Seed::new(seed), Runner::silent()).unwrap()
}

/// A model whose rows are a state, an action, a next state, its probability and its reward.
fn model(states: usize, rows: &[(u32, u32, u32, f64, f64)]) -> FiniteMdp {
    let mut builder = MdpBuilder::new(states);
    for choice in rows.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let outcomes = choice.iter().map(|row| Outcome::new(StateId(row.2), row.3, row.4));
        builder.action(StateId(choice[0].0), ActionId(choice[0].1), outcomes).unwrap();
    }
    builder.build().unwrap().with_starts([(StateId(0), 1.0)]).unwrap()
}

fn own(name: &str, mdp: &FiniteMdp, row: impl Fn(usize) -> Vec<f64>) -> FeatureSet {
    let entries = (0..mdp.state_count()).flat_map(&row).collect();
    FeatureSet::own(name, FeatureTable::dense(row(0).len(), entries).unwrap())
}

fn has_caution(compared: &Compared, words: &str) -> bool {
    compared.cautions.iter().any(|caution| caution.contains(words))
}

/// At a true rate of one in twenty, more than 18 of 200 has a chance under 1%.
#[test]
fn where_nothing_can_help_helped_is_as_rare_as_chance_allows() {
    // Both actions are the same, so there is nothing to learn either.
    let moves = [[(1, 1.0), (2, 0.0)], [(3, 3.0), (0, 0.0)], [(0, 0.0), (3, -3.0)]];
    let mut rows = Vec::new();
    for (state, [a, b]) in (0..).zip(moves) {
        rows.extend(
            [(0, a), (0, b), (1, b), (1, a)].map(|(action, to)| (state, action, to.0, 0.5, to.1)),
        );
    }
    let no_choice = model(4, &rows);
    let bases = Comparison::new([Representation::Laplacian, Representation::Successor]);
    // Here the table learns, and its copies differ from it by chance alone.
    let corridor = maze("S.G", 0.2);
    let copies = Comparison::new([Representation::Table; 4]);
    for (comparison, mdp, learns) in [(bases, no_choice, false), (copies, corridor, true)] {
        let comparison = comparison.runs(5).episodes(8);
        let all = Vec::from_iter((0..200).map(|seed| run(&comparison, &mdp, seed)));
        let seeds_with = |sign: fn(&Measured) -> bool| {
            let shows = |it: &Measured| it.role == Role::Contender && sign(it);
            all.iter().filter(|compared| compared.results.iter().any(shows)).count()
        };
        let helped = seeds_with(|it| it.effect() == Some(Effect::Helped));
        // The intervals must hold by themselves, without the controls or the check for learning.
        let alarms = seeds_with(|it| {
            let [low, high] = it.over_table.unwrap().bounds();
            low > 0.0 || high < 0.0
        });
        assert!(helped <= 10 && (1..=18).contains(&alarms), "{helped} helped, {alarms} alarms");
        let judged = all.iter().filter(|it| it.has_learned).count();
        assert!(if learns { judged > 150 } else { judged == 0 }, "{judged} verdicts");
    }
}

#[test]
fn a_constant_of_ones_own_is_no_help_and_the_controls_always_run() {
    let mdp = maze(ROOMS, 0.0);
    for learner in LEARNERS {
        let comparison = Comparison::new([]).with(own("mine", &mdp, |_| vec![7.0]));
        let compared = run(&comparison.learner(learner).episodes(60), &mdp, 0);
        let names = Vec::from_iter(compared.results.iter().map(|it| it.name.as_str()));
        assert_eq!(names, ["table", "mine", "constant", "random"]);
        assert!(compared.has_learned && has_caution(&compared, "the same in every state"));
        assert!(compared.results.iter().all(|it| it.effect() != Some(Effect::Helped)));
        assert_eq!(compared.results[1].runs, compared.results[2].runs);
    }
}

#[test]
fn features_that_are_all_zero_learn_exactly_as_the_table_does() {
    let mdp = maze(ROOMS, 0.0);
    let comparison = Comparison::new([]).with(own("zero", &mdp, |_| vec![0.0]));
    let compared = run(&comparison.runs(3).episodes(60), &mdp, 0);
    assert!(has_caution(&compared, "they are 0 in every state"));
    assert_eq!(compared.results[1].runs, compared.results[0].runs);
    assert_eq!(compared.results[1].effect(), Some(Effect::Unclear));
}

#[test]
fn walled_off_cells_change_nothing() {
    let [plain, walled] = [ROOMS.to_owned(), format!(".#.##..\n#######\n{ROOMS}")].map(|text| {
        let open = maze(&text.replace('G', "."), 0.1);
        let comparison = Comparison::new(Representation::ALL).goal_free(open).runs(5).episodes(40);
        run(&comparison, &maze(&text, 0.1), 0)
    });
    assert!(plain.conclusion().starts_with("These helped"), "{}", plain.conclusion());
    assert_eq!(plain.conclusion(), walled.conclusion());
    assert_eq!(plain.run_table(), walled.run_table());
}

#[test]
fn no_single_state_sets_the_size_of_features() {
    let mdp = maze(ROOMS, 0.0);
    let place = |state: usize| vec![1.0, state as f64 / 40.0];
    let spiked = |size: f64| move |state| if state == 20 { vec![size, size] } else { place(state) };
    let comparison = Comparison::new([])
        .with(own("plain", &mdp, place))
        .with(own("spiked", &mdp, spiked(1024.0)))
        .with(own("more spiked", &mdp, spiked(2_f64.powi(600))))
        .with(own("twice", &mdp, |state| [place(state), place(state)].concat()));
    let compared = run(&comparison.episodes(40), &mdp, 0);
    let [plain, spiked, more] = [1, 2, 3].map(|at| compared.results[at].mean_return);
    assert_eq!(spiked, more);
    let table = compared.results[0].mean_return.value;
    assert!(spiked.value - table > 0.5 * (plain.value - table), "{table} {plain} {spiked}");
    assert!(has_caution(&compared, "In 1 of the states, the features of spiked"));
    assert!(has_caution(&compared, "twice are degenerate: only 2 of the 4"));
    assert!(!has_caution(&compared, "plain"));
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

/// Each state becomes eight, whose actions may be renamed, and each move lands in any of the copies.
fn blown_up(mdp: &FiniteMdp, renames: bool) -> FiniteMdp {
    let mut builder = MdpBuilder::new(8 * mdp.state_count());
    let copies = |state: StateId| (0..8).map(move |copy| StateId(8 * state.0 + copy));
    for (state, choice) in mdp.states().flat_map(|s| mdp.choices(s).map(move |c| (s, c))) {
        for copy in copies(state) {
            let spread = |o: Outcome| {
                copies(o.next).map(move |to| Outcome::new(to, o.probability / 8.0, o.reward))
            };
            let name = ActionId((choice.action.0 + copy.0 * u32::from(renames)) % 4);
            builder.action(copy, name, choice.outcomes().flat_map(spread)).unwrap();
        }
    }
    builder.build().unwrap()
}

#[test]
fn true_blocks_of_ones_own_help_where_states_are_copies_and_shuffled_ones_do_not() {
    let mdp = blown_up(&maze("...#\n.#..\n...G", 0.1), false);
    let one_hot = |block: usize| Vec::from_iter((0..10).map(|at| f64::from(at == block)));
    let comparison = Comparison::new([])
        .with(own("blocks", &mdp, |state| one_hot(state / 8)))
        .with(own("shuffled", &mdp, |state| one_hot(state % 10)));
    let compared = run(&comparison.episodes(150), &mdp, 0);
    assert_eq!(compared.results[1].effect(), Some(Effect::Helped));
    assert_ne!(compared.results[2].effect(), Some(Effect::Helped));
}

#[test]
fn the_quotient_helps_where_states_are_copies_and_is_the_table_where_none_are() {
    let small = maze("...#\n.#..\n...G", 0.1);
    for learner in LEARNERS {
        let comparison = Comparison::new([Representation::Quotient]).learner(learner).episodes(150);
        let compared = run(&comparison, &blown_up(&small, true), 0);
        assert_eq!(compared.results[1].effect(), Some(Effect::Helped), "{learner}");
        assert_eq!(compared.conclusion(), "These helped: quotient.");
    }
    let compared = run(&Comparison::new([Representation::Quotient]), &maze("S..G", 0.0), 0);
    assert_eq!(compared.results[0].mean_return, compared.results[1].mean_return);
    assert!(compared.conclusion().starts_with("Nothing clearly helped"));
}

#[test]
fn the_tuned_table_ends_near_the_optimum() {
    let piloted = Comparison::new([]).runs(2).dimension(1);
    let long = piloted.clone().episodes(3200);
    let taxi = Taxi::gymnasium().mdp().unwrap();
    for (comparison, mdp, optimum) in [(piloted, maze(ROOMS, 0.0), -12.0), (long, taxi, 7.93)] {
        let compared = run(&comparison, &mdp, 1);
        assert!((compared.optimal_return().unwrap() - optimum).abs() < 1e-6);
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
fn the_optimum_is_the_best_that_the_step_limit_allows() {
    let retry = model(2, &[(0, 0, 1, 0.5, 1.0), (0, 0, 0, 0.5, 0.0)]);
    for (mdp, optimum, caution) in
        [(retry, 0.75, "cuts off gains"), (maze("S.....G", 0.0), -2.0, "cuts off losses")]
    {
        let compared = run(&Comparison::new([]).step_limit(2).runs(2).episodes(50), &mdp, 0);
        assert!((compared.optimal_return().unwrap() - optimum).abs() < 1e-9);
        assert!(has_caution(&compared, caution), "{:?}", compared.cautions);
    }
}

#[test]
fn the_default_step_limit_does_not_let_idling_pay() {
    let steps = |s: u32| [(s, 0, s.saturating_sub(1), 1.0, -1.0), (s, 1, 9.min(s + 1), 1.0, -1.0)];
    let toll = Vec::from_iter((0..10).flat_map(steps).chain([(9, 2, 10, 1.0, -500.0)]));
    let compared = run(&Comparison::new([]).runs(2), &model(11, &toll), 0);
    assert!((compared.optimal_return().unwrap() + 509.0).abs() < 1e-6);
    assert_eq!((compared.step_limit, compared.results[0].final_return.value), (800, -509.0));

    // A loan that is taken at the last step is never repaid, whatever the limit.
    let loan =
        [(0, 0, 0, 1.0, 0.0), (0, 1, 1, 1.0, 5.0), (0, 2, 2, 1.0, 1.0), (1, 0, 2, 1.0, -9.0)];
    let compared = run(&Comparison::new([]).runs(2).episodes(5), &model(3, &loan), 0);
    assert!(compared.step_limit == 200 && has_caution(&compared, "cuts off losses"));
}

#[test]
fn there_is_no_verdict_where_nothing_learned() {
    // A lock: only one sequence of 40 actions pays, and any slip ends the episode.
    let rng = &mut Seed::new(0).rng();
    let mut rows = Vec::new();
    for state in 0..40 {
        let right = rng.random_range(0..2);
        rows.push((state, right, state + 1, 1.0, f64::from(state == 39)));
        rows.push((state, 1 - right, 40, 1.0, 0.0));
    }
    let comparison = Comparison::new([Representation::Laplacian]);
    let compared = run(&comparison.runs(3).episodes(10), &model(41, &rows), 0);
    assert!(compared.conclusion().starts_with("No verdict: nothing"), "{}", compared.conclusion());
}

#[test]
fn a_representation_that_cannot_be_built_is_skipped() {
    // One state leads to all, so the successor representation's matrix would have over 10⁸ entries.
    let leaves = 10_001;
    let spread = (1..=leaves).map(|leaf| (0, 0, leaf, 1.0 / f64::from(leaves), 1.0));
    let fan = model(leaves as usize + 1, &Vec::from_iter(spread.chain([(0, 1, 1, 1.0, 0.0)])));
    let comparison = Comparison::new([Representation::Successor, Representation::Quotient]);
    let compared = run(&comparison.runs(2).episodes(5).dimension(1), &fan, 0);
    assert!(compared.result("successor").is_none() && compared.result("quotient").is_some());
    assert!(compared.skipped[0].cause.contains("two steps"), "{:?}", compared.skipped);
    assert!(compared.conclusion().ends_with("These could not be run: successor."));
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
    let one = |name| own(name, &mdp, |_| vec![1.0]);
    for bad in [
        table().with(one("")),
        table().with(one("Random")),
        table().with(one("a\u{1b}")),
        table().with(one("a")).with(one("a")),
        table().with(own("short", &maze("..", 0.0), |_| vec![1.0])),
        table().with(own("wide", &mdp, |_| vec![1.0; 1025])),
    ] {
        assert!(bad.run(&mdp, Seed::new(0), Runner::silent()).is_err());
    }
    let over = mdp.with_starts([(StateId(2), 1.0)]).unwrap();
    assert_eq!(
        table().run(&over, Seed::new(0), Runner::silent()),
        Err(CompareError::NothingToLearn)
    );
}
