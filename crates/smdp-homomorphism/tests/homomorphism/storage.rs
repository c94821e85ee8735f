use bincode::config::standard;
use bincode::serde::{decode_from_slice, encode_to_vec};
use mdp_core::Solver;
use mdp_domains::taxi::Taxi;
use serde::Serialize;
use serde::de::DeserializeOwned;
use smdp_homomorphism::{Krylov, Minimizer, Plan, Planner};

fn copy<T: Serialize + DeserializeOwned + PartialEq>(value: &T) -> T {
    let bytes = encode_to_vec(value, standard()).unwrap();
    let copy = decode_from_slice(&bytes, standard()).unwrap().0;
    assert!(*value == copy);
    copy
}

#[test]
fn a_stored_plan_gives_the_same_basis_and_a_stored_basis_the_same_solution() {
    let taxi = Taxi::noisy();
    let plan = Planner::new(0.95).plan(&taxi.mdp().unwrap(), &taxi.hierarchy()).unwrap();
    let basis = |plan: &Plan| {
        Krylov::stable().max_dimension(5).basis(&plan.root().value_recurrence().unwrap()).unwrap()
    };
    assert_eq!(copy(&basis(&copy(&plan))).solution(), basis(&plan).solution());
}

#[test]
fn a_stored_quotient_lifts_the_same_policy_and_keeps_its_bound() {
    let mdp = Taxi::noisy().mdp().unwrap();
    for (minimizer, is_exact) in
        [(Minimizer::new(), true), (Minimizer::new().approximate(0.5, 0.9), false)]
    {
        let quotient = minimizer.minimize(&mdp).unwrap();
        let stored = copy(&quotient);
        let [lifted, lifted_again] = [&quotient, &stored].map(|quotient| {
            let solution = Solver::new().discount(0.9).solve(quotient.mdp()).unwrap();
            quotient.lift_policy(solution.policy()).unwrap()
        });
        assert_eq!(lifted, lifted_again);
        assert_eq!(stored.loss_bound() == 0.0, is_exact);
        assert_eq!(copy(quotient.mapping()).check(&mdp).is_ok(), is_exact);
    }
}
