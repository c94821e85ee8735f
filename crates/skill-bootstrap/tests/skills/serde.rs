use bincode::config::standard;
use bincode::serde::{decode_from_slice, encode_to_vec};
use mdp_core::Seed;
use skill_bootstrap::{Agent, Bootstrap};

use crate::world::problem;
use crate::{Rigged, trained};

#[test]
fn a_stored_agent_goes_on_planning_and_learning_the_same() {
    let mut agent = trained(Bootstrap::new(), 0);
    let bytes = encode_to_vec(&agent, standard()).unwrap();
    let (mut restored, _): (Agent<Rigged>, _) = decode_from_slice(&bytes, standard()).unwrap();
    for seed in (0..20).map(Seed::new) {
        let (start, goal) = problem(9, &mut seed.rng());
        let [ours, theirs] = [&mut agent, &mut restored]
            .map(|agent| agent.solve(&Rigged::default(), &start, &goal, seed));
        assert_eq!(ours.unwrap(), theirs.unwrap());
    }
    assert_eq!(agent, restored);
}

#[test]
fn a_stored_skill_that_calls_itself_or_an_unknown_action_is_refused() {
    let stored = serde_json::to_value(trained(Bootstrap::new(), 0)).unwrap();
    assert!(serde_json::from_value::<Agent<Rigged>>(stored.clone()).is_ok());
    let own = stored["skills"][0]["goal_type"][0].as_u64().unwrap();
    for (is_skill, symbol) in [(true, own), (false, 7)] {
        let mut damaged = stored.clone();
        let roles = vec![0; own as usize + 1];
        damaged["skills"][0]["choices"][0] =
            serde_json::json!({"is_skill": is_skill, "symbol": symbol, "roles": roles});
        assert!(
            serde_json::from_value::<Agent<Rigged>>(damaged)
                .unwrap_err()
                .to_string()
                .contains("damaged")
        );
    }
}
