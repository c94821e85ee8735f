use std::collections::{BTreeMap, BTreeSet};

use mdp_core::{ActionId, Choice, FiniteMdp, Partition, Seed, StateId};
use smdp_homomorphism::{HomomorphismError, Mapping, Minimizer, Violation};

use crate::{blown_up, coarse_model, distance, model, open_grid, policy_values, shuffled, solver};

fn blocks(mdp: &FiniteMdp) -> Partition {
    Minimizer::new().minimize(mdp).unwrap().partition().clone()
}

/// The definition, applied until nothing changes, in whole tenths.
fn by_definition(mdp: &FiniteMdp, recoding: bool) -> Partition {
    let mut partition = Partition::from_labels(mdp.states().map(|_| 0));
    for _ in mdp.states() {
        let signature = |choice: Choice| {
            let mut tenths = BTreeMap::<usize, u32>::new();
            for outcome in choice.outcomes() {
                let mass = tenths.entry(partition.block_of(outcome.next)).or_default();
                *mass += (10.0 * outcome.probability).round() as u32;
            }
            ((!recoding).then_some(choice.action), choice.rewards[0] as u32, tenths)
        };
        let set = |state| mdp.choices(state).map(signature).collect::<BTreeSet<_>>();
        partition = Partition::from_labels(mdp.states().map(set));
    }
    partition
}

#[test]
fn the_blocks_are_those_of_the_definition() {
    let (rng, mut merged) = (&mut Seed::new(1).rng(), 0);
    for case in 0..4000 {
        let (mdp, recoding) = (coarse_model(rng), case % 2 == 0);
        let quotient = Minimizer::new().recoding(recoding).minimize(&mdp).unwrap();
        assert_eq!(quotient.partition(), &by_definition(&mdp, recoding), "{mdp:?}");
        assert_eq!(quotient.mapping().check(&mdp), Ok(()));
        merged += usize::from(quotient.mdp().state_count() < mdp.state_count());
    }
    assert!(merged > 1000, "only {merged} models could tell");
}

#[test]
fn a_blown_up_model_shrinks_back_and_loses_nothing() {
    let rng = &mut Seed::new(2).rng();
    for _ in 0..1000 {
        let small = Minimizer::new().minimize(&coarse_model(rng)).unwrap().mdp().clone();
        let (large, originals) = blown_up(&small, 0.0, rng);
        let quotient = Minimizer::new().minimize(&large).unwrap();
        assert_eq!(quotient.partition(), &Partition::from_labels(originals));
        assert_eq!(quotient.mdp().choice_count(), small.choice_count());

        let flat = solver(0.9).solve(&large).unwrap();
        let solution = solver(0.9).solve(quotient.mdp()).unwrap();
        let policy = quotient.lift_policy(solution.policy()).unwrap();
        assert!(distance(&quotient.lift_values(solution.values()).unwrap(), flat.values()) < 1e-10);
        assert!(distance(&policy_values(&large, &policy, 0.9), flat.values()) < 1e-10);
    }
}

#[test]
fn the_order_of_the_states_changes_nothing() {
    let rng = &mut Seed::new(3).rng();
    // Noise of 1e-11 puts many differences right at the limit of what counts as rounding.
    for (noise, epsilon) in [(0.0, 0.0), (3e-11, 0.0), (0.1, 0.03), (0.0, 0.1), (0.0, 0.3)] {
        for _ in 0..300 {
            let (mdp, _) = blown_up(&coarse_model(rng), noise, rng);
            let (other, places) = shuffled(&mdp, rng);
            let minimizer = Minimizer::new().approximate(epsilon, 0.5);
            let [ours, theirs] = [&mdp, &other].map(|mdp| minimizer.minimize(mdp).unwrap());
            let back = places.iter().map(|&place| theirs.partition().blocks()[place]);
            assert_eq!(ours.partition(), &Partition::from_labels(back), "{noise} {epsilon}");
        }
    }
}

#[test]
fn grids_fold_along_their_mirrors() {
    for side in [3, 9, 31] {
        assert_eq!(blocks(&open_grid(side, (0, 0))).block_count(), side * (side + 1) / 2);
        let centred = open_grid(side, (side / 2, side / 2));
        assert_eq!(blocks(&centred).block_count(), (side + 1) * (side + 3) / 8);
    }
}

#[test]
fn a_long_chain_and_a_state_with_an_action_for_each_link() {
    let count = 200_000;
    let step = |next| vec![(next, 1.0, -1.0)];
    let chain = (0..count).map(|s| Vec::from_iter((s > 0).then(|| step(s - 1))));
    let hub: Vec<_> = (0..count).map(step).collect();
    assert_eq!(blocks(&model(chain.chain([hub.clone(), hub]))).block_count(), count + 1);
}

#[test]
fn rounding_merges_and_real_differences_split() {
    // States 0 and 1 are compared. State 2 is terminal, and 3 to 7 loop and pay 5.
    let are_alike = |first: &[_], second: &[_]| {
        let rest = (3..8).map(|state| vec![vec![(state, 1.0, 5.0)]]);
        let own = [vec![first.to_vec()], vec![second.to_vec()], vec![]];
        let partition = blocks(&model(own.into_iter().chain(rest)));
        partition.blocks()[0] == partition.blocks()[1]
    };
    let pays = |reward| [(2, 1.0, reward)];
    let risks = |chance: f64| [(2, 1.0 - chance, 0.0), (3, chance, 0.0)];
    assert!(are_alike(&pays(0.1 + 0.2), &pays(0.3)));
    assert!(are_alike(&pays(-0.0), &[(2, 0.1, 3.0), (2, 0.3, -1.0), (2, 0.6, 0.0)]));
    assert!(are_alike(
        &risks(0.1),
        &[vec![(3, 1e-7, 0.0); 1_000_000], vec![(2, 0.9, 0.0)]].concat()
    ));
    assert!(!are_alike(&pays(1.0), &pays(1.0 + 1e-9)));
    assert!(!are_alike(&pays(1e-200), &pays(2e-200)));
    assert!(!are_alike(&pays(f64::MAX), &pays(f64::MIN)));
    // The rare state is in the largest block, whose mass refinement would only infer.
    assert!(!are_alike(&risks(1e-20), &risks(0.0)));
    assert!(!are_alike(&risks(1e-20), &risks(2e-20)));
    // No chance is tiny, and the masses into the other block are close enough to hide the difference.
    assert!(!are_alike(&risks(0.01), &risks(0.01 + 5e-12)));
}

#[test]
fn a_chain_of_close_rewards_does_not_drift() {
    let reward = |state: usize| 1.0 + 5e-12 * state as f64;
    let mdp = model((0..10_000).map(|state| vec![vec![(state, 1.0, reward(state))]]));
    let quotient = Minimizer::new().minimize(&mdp).unwrap();
    assert_eq!(quotient.mapping().check(&mdp), Ok(()));
    assert!((400..2500).contains(&quotient.partition().block_count()));
}

#[test]
fn the_checker_names_the_first_violation() {
    let go = |next, reward| vec![(next, 1.0, reward)];
    let mdp = model([
        vec![go(4, 1.0), go(0, 0.0)],
        vec![go(1, 0.0), go(4, 1.0)],
        vec![go(4, 1.0), go(4, 0.0)],
        vec![go(4, 1.0)],
        vec![],
    ]);
    let check = |labels: [u32; 5], swaps: bool| {
        let image = |s: StateId, a: ActionId| ActionId(a.0 ^ u32::from(swaps && s.0 == 1));
        Mapping::new(&mdp, Partition::from_labels(labels), image).unwrap().check(&mdp)
    };
    let message = |labels, swaps| check(labels, swaps).unwrap_err().to_string();
    assert_eq!(check([0, 0, 1, 2, 3], true), Ok(()));
    assert_eq!(
        message([0, 0, 0, 0, 1], false),
        "state 1, action 0 pays 0, but state 0, action 0 has the same image and pays 1"
    );
    assert!(
        message([0, 0, 0, 0, 1], true)
            .starts_with("state 2, action 1 enters block 1 with probability 1")
    );
    assert!(message([0, 0, 1, 0, 2], true).starts_with("states 3 and 0 share a block, but only 0"));
    assert!(message([0, 1, 2, 3, 3], true).starts_with("states 4 and 3"));

    let quotient = Minimizer::new().minimize(&mdp).unwrap();
    assert_eq!(quotient.mapping().check(&open_grid(2, (0, 0))), Err(Violation::OtherModel));
    let wrong = quotient.lift_policy(&[Some(ActionId(9)); 4]);
    assert_eq!(wrong, Err(HomomorphismError::AbstractAction { block: 0, action: ActionId(9) }));
}
