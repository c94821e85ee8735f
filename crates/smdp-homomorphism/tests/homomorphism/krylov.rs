use mdp_core::{ActionId, SolveError, StateId};
use smdp_homomorphism::{HomomorphismError, Krylov, Planner, Recurrence};

use crate::options::nested;
use crate::{distance, model, open_grid, policy_values, solver};

#[test]
fn a_basis_holds_an_options_value_rewards_and_exits() {
    let (mdp, hierarchy) = nested();
    let plan = Planner::new(0.9).plan(&mdp, &hierarchy).unwrap();
    let (task, root) = (plan.task(hierarchy.find("roam").unwrap()).unwrap(), hierarchy.root());
    let check = |recurrence: Result<Recurrence, HomomorphismError>,
                 exact: &dyn Fn(StateId) -> Option<f64>| {
        let exact = Vec::from_iter((0..17).map(|state| exact(StateId(state)).unwrap_or(0.0)));
        let basis = Krylov::stable().basis(&recurrence.unwrap()).unwrap();
        assert!(distance(&basis.solution(), &exact) < 1e-9 && basis.residual() < 1e-9);
    };
    check(task.value_recurrence(), &|state| task.value(state));
    check(task.reward_recurrence(None), &|state| task.model().reward(state));
    check(task.reward_recurrence(Some(root)), &|state| task.model().reward_for(root, state));
    for exit in mdp.states() {
        let mass = |state| task.model().exits(state).find(|found| found.0 == exit);
        check(task.exit_recurrence(exit), &|state| Some(mass(state)?.1));
    }
    let below = hierarchy.find("drift").unwrap();
    assert_eq!(task.reward_recurrence(Some(below)), Err(HomomorphismError::NotAnAncestor));
}

#[test]
fn a_path_needs_one_vector_for_each_step() {
    let mdp = model((0..7).map(|s| Vec::from_iter((s > 0).then(|| vec![(s - 1, 1.0, -1e200)]))));
    let recurrence = Recurrence::of_policy(&mdp, &[Some(ActionId(0)); 7], 1.0).unwrap();
    for krylov in [Krylov::stable(), Krylov::as_printed()] {
        let basis = krylov.basis(&recurrence).unwrap();
        assert_eq!(basis.dimension(), 6);
        assert!((basis.solution()[6] / -6e200 - 1.0).abs() < 1e-12);
        assert!(krylov.max_dimension(3).basis(&recurrence).unwrap().residual() > 0.1);
    }
}

#[test]
fn raw_powers_lose_rank_and_arnoldi_does_not() {
    let mdp = open_grid(15, (3, 9));
    let policy = solver(0.95).solve(&mdp).unwrap().policy().to_vec();
    let exact = policy_values(&mdp, &policy, 0.95);
    let recurrence = Recurrence::of_policy(&mdp, &policy, 0.95).unwrap();
    let [stable, printed] =
        [Krylov::stable(), Krylov::as_printed()].map(|k| k.basis(&recurrence).unwrap());
    assert!(distance(&stable.solution(), &exact) < 1e-10);
    assert!(printed.dimension() < stable.dimension() / 2);
    for (i, a) in stable.vectors().iter().enumerate() {
        for (j, b) in stable.vectors().iter().enumerate() {
            let dot: f64 = a.iter().zip(b).map(|(a, b)| a * b).sum();
            assert!((dot - f64::from(i == j)).abs() < 1e-12);
        }
    }
}

#[test]
fn a_policy_must_act_everywhere_and_end() {
    let (mdp, state) = (model([vec![vec![(0, 1.0, 1.0)]]]), StateId(0));
    assert_eq!(Recurrence::of_policy(&mdp, &[None], 0.9), Err(HomomorphismError::Policy(state)));
    let endless = Recurrence::of_policy(&mdp, &[Some(ActionId(0))], 1.0);
    assert_eq!(endless, Err(SolveError::Endless { state }.into()));
}
