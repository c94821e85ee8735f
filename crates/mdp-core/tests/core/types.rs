//! Models, sampling, features and partitions.

use mdp_core::{
    ActionId, Columns, FeatureTable, FiniteMdp, MdpBuilder, ModelError, Outcome, Partition, Seed,
    ShapeError, Simulator, StateId, UnavailableAction, ValueSet,
};

const STATES: [StateId; 3] = [StateId(0), StateId(1), StateId(2)];

fn model(order: [(usize, u32); 3]) -> Result<FiniteMdp, ModelError> {
    let mut builder = MdpBuilder::new(3);
    for (state, action) in order {
        let outcomes = STATES.into_iter().zip([0.2, 0.3, 0.5]);
        builder.action(
            STATES[state],
            ActionId(action),
            outcomes.map(|(next, p)| Outcome::new(next, p, action.into())),
        )?;
    }
    builder.build()
}

fn frequencies(mut draw: impl FnMut() -> StateId) -> [f64; 3] {
    let mut counts = [0.0f64; 3];
    (0..100_000).for_each(|_| counts[draw().index()] += 1.0);
    counts.map(|count| (count / 1000.0).round() / 100.0)
}

#[test]
fn columns_are_checked_as_single_actions_are() {
    let columns = Columns {
        states: vec![STATES[1], STATES[0], STATES[0]],
        actions: [0, 1, 0].map(ActionId).to_vec(),
        first_outcome: vec![0, 3, 6, 9],
        next: STATES.repeat(3),
        probabilities: [0.2, 0.3, 0.5].repeat(3),
        rewards: [[0.0; 3], [1.0; 3], [0.0; 3]].concat(),
    };
    let build = |change: fn(&mut Columns)| {
        let mut columns = columns.clone();
        change(&mut columns);
        MdpBuilder::from_columns(3, columns)?.build()
    };
    assert_eq!(build(|_| ()).unwrap(), model([(0, 0), (0, 1), (1, 0)]).unwrap());
    assert_eq!(build(|it| it.first_outcome[1] = 7), Err(ModelError::Columns));
    assert_eq!(build(|it| it.rewards.truncate(8)), Err(ModelError::Columns));
    assert!(matches!(build(|it| it.next[4].0 = 3), Err(ModelError::UnknownState { .. })));
    assert!(matches!(build(|it| it.states[2].0 = 3), Err(ModelError::UnknownState { .. })));
    assert!(matches!(build(|it| it.rewards[8] = f64::NAN), Err(ModelError::Reward { .. })));
    assert!(matches!(build(|it| it.probabilities[0] = 0.0), Err(ModelError::Probability { .. })));
    assert!(matches!(
        build(|it| it.probabilities[0] = 0.3),
        Err(ModelError::ProbabilitySum { .. })
    ));
    assert!(matches!(build(|it| it.actions[1].0 = 0), Err(ModelError::RepeatedAction { .. })));
}

#[test]
fn the_order_of_building_does_not_matter() {
    let mdp = model([(1, 5), (0, 2), (1, 0)]).unwrap();
    assert_eq!(mdp, model([(0, 2), (1, 0), (1, 5)]).unwrap());
    assert_eq!((mdp.actions(STATES[1]), mdp.action_count()), (&[ActionId(0), ActionId(5)][..], 6));
    assert!(
        mdp.is_terminal(STATES[2]) && mdp.with_goals(&STATES[..1]).unwrap().is_terminal(STATES[0])
    );
}

#[test]
fn an_invalid_model_is_refused() {
    let (state, action) = (STATES[1], ActionId(0));
    assert_eq!(model([(1, 0), (0, 0), (1, 0)]), Err(ModelError::RepeatedAction { state, action }));
    assert_eq!(MdpBuilder::new(0).build(), Err(ModelError::NoStates));
    for (outcome, message) in [
        (Outcome::new(StateId(2), 1.0, 0.0), "no state 2"),
        (Outcome::new(state, 0.5, 0.0), "sum to 0.5"),
        (Outcome::new(state, -1.0, 0.0), "-1 is not a probability"),
        (Outcome::new(state, 1.0, f64::NAN), "NaN is not finite"),
    ] {
        let error = MdpBuilder::new(2).action(state, action, [outcome]).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn samples_follow_the_models_probabilities() {
    let (mdp, rng) = (model([(0, 2), (1, 0), (1, 5)]).unwrap(), &mut Seed::new(0).rng());
    assert_eq!(
        frequencies(|| mdp.step(&STATES[1], ActionId(5), rng).unwrap().next),
        [0.2, 0.3, 0.5]
    );
    assert_eq!(mdp.step(&STATES[0], ActionId(0), rng), Err(UnavailableAction));
    assert_eq!(frequencies(|| mdp.start(rng)), [0.5, 0.5, 0.0]);
    let mdp = mdp.with_starts([(STATES[2], 1.0), (STATES[0], 1.0), (STATES[2], 2.0)]).unwrap();
    assert_eq!(frequencies(|| mdp.start(rng)), [0.25, 0.0, 0.75]);
    assert_eq!(mdp.with_starts([(STATES[1], 0.0)]), Err(ModelError::ZeroStartWeights));
}

#[test]
fn seeds_differ_by_number_name_index_and_depth() {
    let root = Seed::new(0);
    let child = root.child("a", 0);
    let seeds = [
        root,
        Seed::new(1),
        child,
        root.child("a", 1),
        root.child("\0a", 0),
        root.child("", 0),
        child.child("a", 0),
    ];
    assert!(seeds.iter().enumerate().all(|(at, seed)| !seeds[..at].contains(seed)));
}

#[test]
fn sparse_and_dense_features_agree() {
    let dense = FeatureTable::dense(3, vec![0.0, 2.0, 0.0, 1.0, 0.0, -1.0]).unwrap();
    let sparse = FeatureTable::sparse(3, [vec![(1, 2.0)], vec![(0, 1.0), (2, -1.0)]]).unwrap();
    for table in [dense, sparse] {
        let mut weights = [1.0, 10.0, 100.0];
        assert_eq!(table.row(STATES[1]).dot(&weights), -99.0);
        table.row(STATES[0]).add_to(&mut weights, 0.5);
        assert_eq!((weights, table.column(2)), ([1.0, 11.0, 100.0], vec![0.0, -1.0]));
    }
}

#[test]
fn malformed_tables_are_refused() {
    assert_eq!(
        FeatureTable::dense(2, vec![1.0; 3]),
        Err(ShapeError::Ragged { width: 2, found: 3 })
    );
    assert_eq!(
        FeatureTable::sparse(2, [[(2, 1.0)]]),
        Err(ShapeError::Column { row: 0, column: 2, width: 2 })
    );
    assert_eq!(
        ValueSet::from_tasks([&[1.0][..], &[]]),
        Err(ShapeError::Length { expected: 1, found: 0 })
    );
    assert!(ValueSet::new(1, vec![f64::NAN]).is_err());
}

#[cfg(feature = "serde")]
#[test]
fn decoding_checks_a_table_again() {
    assert!(
        serde_json::from_str::<FeatureTable>(r#"{"Dense": {"dimension": 1, "values": [1]}}"#)
            .is_ok()
    );
    assert!(
        serde_json::from_str::<FeatureTable>(r#"{"Dense": {"dimension": 2, "values": [1]}}"#)
            .is_err()
    );
}

#[test]
fn the_adjusted_rand_index_matches_counting_pairs() {
    use rand::RngExt;
    let rng = &mut Seed::new(3).rng();
    for _ in 0..50 {
        let a: Vec<u32> = (0..25).map(|_| rng.random_range(0..4)).collect();
        let b: Vec<u32> = a.iter().map(|label| label + rng.random_range(0..2)).collect();
        let mut pairs = [[0.0; 2]; 2];
        for (i, j) in (0..25).flat_map(|i| (0..i).map(move |j| (i, j))) {
            pairs[usize::from(a[i] == a[j])][usize::from(b[i] == b[j])] += 1.0;
        }
        let [[neither, only_b], [only_a, both]] = pairs;
        let expected = 2.0 * (both * neither - only_a * only_b)
            / ((both + only_a) * (only_a + neither) + (both + only_b) * (only_b + neither));
        let found: f64 = Partition::from(a).adjusted_rand_index(&Partition::from(b)).unwrap();
        assert!((found - expected).abs() < 1e-12);
    }
}

#[test]
fn a_partition_lifts_and_scores() {
    let partition = Partition::from_labels("bbaab".chars());
    assert_eq!(partition.lift(&[7, 9]), Ok(vec![7, 7, 9, 9, 7]));
    assert_eq!(partition.purity(&Partition::from_labels([0, 0, 0, 0, 1])), Ok(0.8));
    assert_eq!(partition.features().unwrap().column(1), [0.0, 0.0, 1.0, 1.0, 0.0]);
}
