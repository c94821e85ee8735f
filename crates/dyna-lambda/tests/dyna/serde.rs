use bincode::config::standard;
use bincode::serde::{decode_from_slice, encode_to_vec};
use dyna_lambda::{Dyna, DynaLearner, Evaluator, Horizon, Lstd, Schedule, Td};
use mdp_core::Seed;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Problem;

fn copy<T: Serialize + DeserializeOwned>(value: &T) -> T {
    decode_from_slice(&encode_to_vec(value, standard()).unwrap(), standard()).unwrap().0
}

fn goes_on_the_same(learner: impl Evaluator + Serialize + DeserializeOwned) {
    let problem = Problem::boyan();
    let learner = problem.feed(learner, 95);
    let restored = copy(&learner);
    assert_eq!(problem.feed(restored, 200).weights(), problem.feed(learner, 200).weights());
}

#[test]
fn learners_and_models_survive_a_round_trip() {
    goes_on_the_same(Td::new(Schedule::AVERAGE).lambda(0.5).learner(4).unwrap());
    goes_on_the_same(Lstd::new().lambda(0.5).learner(4).unwrap());
    goes_on_the_same(Dyna::new(Horizon::Steps(3)).learner(4, Seed::new(0)).unwrap());
    goes_on_the_same(Dyna::gradient(Schedule::AVERAGE).learner(4, Seed::new(0)).unwrap());
    let model = Problem::boyan().exact().iterated(3);
    assert_eq!(copy(&model), model);
}

#[test]
fn a_stored_learner_whose_parts_differ_in_size_is_refused() {
    let dyna = Dyna::new(Horizon::Steps(3)).learner(2, Seed::new(0)).unwrap();
    let text = serde_json::to_string(&dyna).unwrap();
    assert_eq!(serde_json::from_str::<DynaLearner>(&text).unwrap(), dyna);
    let damaged = text.replace(r#""weights":[0.0,0.0]"#, r#""weights":[0.0]"#);
    let error = serde_json::from_str::<DynaLearner>(&damaged).unwrap_err();
    assert!(error.to_string().contains("do not fit"));
}
