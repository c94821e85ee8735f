use mdp_core::hierarchy::OptionSet;
use mdp_core::observe::Silent;
use mdp_core::{ActionId, FiniteMdp, Rng, Seed, StateId};
use rand::RngExt;
use smdp_homomorphism::{HomomorphismError, Planner, Smdp, SweepCounter};

use crate::{coarse_model, distance, model, open_grid, solver};

fn random_options(mdp: &FiniteMdp, rng: &mut Rng) -> OptionSet {
    let mut option = |name: usize| {
        let steps = mdp.states().filter_map(|state| {
            let actions = mdp.actions(state);
            let is_listed = !actions.is_empty() && rng.random_bool(0.7);
            is_listed.then(|| (state, actions[rng.random_range(0..actions.len())]))
        });
        (name.to_string(), steps.collect())
    };
    OptionSet::new(mdp, (0..3).map(&mut option)).unwrap()
}

/// Full synchronous sweeps, until one changes nothing by more than 10⁻⁶.
fn plain_sweeps(mdp: &FiniteMdp, discount: f64, start: f64) -> u64 {
    let mut values =
        Vec::from_iter(mdp.states().map(|it| if mdp.is_terminal(it) { 0.0 } else { start }));
    for sweep in 1.. {
        let backup = |state| {
            let q = mdp.choices(state).map(|choice| {
                choice
                    .outcomes()
                    .map(|o| o.probability * (o.reward + discount * values[o.next.index()]))
                    .sum()
            });
            q.reduce(f64::max).unwrap_or(0.0)
        };
        let next = Vec::from_iter(mdp.states().map(backup));
        if distance(&next, &values) <= 1e-6 {
            return sweep;
        }
        values = next;
    }
    unreachable!()
}

#[test]
fn sparse_models_are_the_planners_and_leave_the_optimum_as_it_is() {
    let rng = &mut Seed::new(13).rng();
    for discount in [0.0, 0.5, 0.95].repeat(100) {
        let mdp = coarse_model(rng);
        let options = random_options(&mdp, rng);
        let smdp = Smdp::new(&mdp, &options, discount, &Silent).unwrap();
        let [flat, with] = [&mdp, smdp.mdp()].map(|mdp| solver(discount).solve(mdp).unwrap());
        assert!(distance(flat.values(), &with.values()[..mdp.state_count()]) < 1e-9);

        for option in (0..options.len()).filter(|&it| !options.policy(it).is_empty()) {
            let task = Planner::new(discount)
                .plan_option(&mdp, &options.markov_option(option).unwrap())
                .unwrap();
            assert_eq!(task.block_count(), smdp.block_counts()[option]);
            for &(state, _) in options.policy(option) {
                let mut gaps = vec![0.0; mdp.state_count()];
                smdp.exits(option, state).for_each(|(exit, weight)| gaps[exit.index()] += weight);
                task.model().exits(state).for_each(|(exit, weight)| gaps[exit.index()] -= weight);
                gaps.push(
                    smdp.reward(option, state).unwrap() - task.model().reward(state).unwrap(),
                );
                assert!(gaps.iter().all(|gap| gap.abs() < 1e-10), "{gaps:?}");
            }
        }
    }
}

#[test]
fn without_a_discount_options_leave_the_optimum_too_unless_one_never_ends() {
    let (mdp, rng) = (open_grid(5, (4, 4)), &mut Seed::new(14).rng());
    let flat = solver(1.0).solve(&mdp).unwrap();
    for _ in 0..20 {
        let smdp = Smdp::new(&mdp, &random_options(&mdp, rng), 1.0, &Silent).unwrap();
        assert!(
            distance(flat.values(), &solver(1.0).solve(smdp.mdp()).unwrap().values()[..25]) < 1e-8
        );
    }
    let looping = model([vec![], vec![vec![(1, 1.0, -1.0)]]]);
    let options =
        OptionSet::new(&looping, [("wait".into(), vec![(StateId(1), ActionId(0))])]).unwrap();
    let endless = HomomorphismError::NeverEnds { task: "wait".into(), state: StateId(1) };
    assert_eq!(Smdp::new(&looping, &options, 1.0, &Silent), Err(endless));
}

#[test]
fn backing_up_only_what_can_rise_counts_the_sweeps_of_plain_iteration() {
    let rng = &mut Seed::new(15).rng();
    let count = |mdp: &FiniteMdp, discount, start| {
        SweepCounter::new(discount, start).count(mdp, &Silent).unwrap().map(|it| it.sweeps)
    };
    for _ in 0..100 {
        let mdp = coarse_model(rng);
        let plain = Some(plain_sweeps(&mdp, 0.9, 0.0));
        assert_eq!(count(&mdp, 0.9, 0.0), plain);
        let optimum = solver(0.9).solve(&mdp).unwrap();
        let ceiling = |state: StateId| optimum.values()[state.index()] + optimum.error_bound();
        let work = SweepCounter::new(0.9, 0.0).count_below(&mdp, ceiling, &Silent).unwrap();
        assert_eq!(work.map(|it| it.sweeps), plain);
    }
    let grid = open_grid(25, (8, 3));
    assert_eq!(count(&grid, 0.75, -4.0), Some(plain_sweeps(&grid, 0.75, -4.0)));
}
