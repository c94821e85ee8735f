//! Models from arrays, against the same rows in a file.

use mdp_core::{ActionId, Columns, StateId};
use mdp_formats::arrays;

use crate::{assert_refused, csv, listing};

type Choice<'a> = (u32, u32, &'a [(u32, f64, f64)]);

fn columns(choices: &[Choice]) -> Columns {
    let mut columns = arrays::room_for(0, 0).unwrap();
    for &(state, action, outcomes) in choices {
        columns.states.push(StateId(state));
        columns.actions.push(ActionId(action));
        columns.next.extend(outcomes.iter().map(|it| StateId(it.0)));
        columns.probabilities.extend(outcomes.iter().map(|it| it.1));
        columns.rewards.extend(outcomes.iter().map(|it| it.2));
        columns.first_outcome.push(columns.next.len() as u32);
    }
    columns
}

#[test]
fn arrays_give_the_model_of_their_file() {
    let wanted = listing(&csv("0,0,0,0.25,1 / 0,0,1,0.75,2 / 1,1,0,1,3").unwrap().0);
    let first: Choice = (0, 0, &[(0, 0.25, 1.0), (1, 0.75, 2.0)]);
    let second: Choice = (1, 1, &[(0, 1.0, 3.0)]);
    let forbidden: Choice = (0, 1, &[(0, 9.0, f64::NEG_INFINITY)]);
    let padded: Choice = (1, 1, &[(0, 1.0, 3.0), (1, 0.0, f64::NAN)]);
    for choices in
        [&[first, second][..], &[second, first], &[first, forbidden, (1, 0, &[]), padded]]
    {
        assert_eq!(listing(&arrays::read(2, 2, columns(choices)).unwrap().0), wanted);
    }
}

#[test]
fn faults_name_their_choice() {
    let read = |choices: &[Choice]| arrays::read(2, 1, columns(choices));
    let stay: Choice = (1, 0, &[(1, 1.0, 0.0)]);
    assert_refused(read(&[stay, stay]), "state 1, action 0: it has two rows");
    assert_refused(read(&[(0, 1, stay.2)]), "there are 2 states and 1 actions");
    assert_refused(read(&[(0, 0, &[(2, 1.0, 0.0)])]), "there is no next state 2");
    assert_refused(read(&[(0, 0, &[(1, f64::NAN, 0.0)])]), "the probability of state 1 is NaN");
    assert_refused(read(&[(0, 0, &[(1, 0.5, 0.0)])]), "sum to 0.5");
    assert!(arrays::read(2, 1, Columns { rewards: Vec::new(), ..columns(&[stay]) }).is_err());
    assert!(arrays::read(0, 0, columns(&[])).is_err());
}
