use mdp_formats::prism::Reader;
use mdp_formats::{Model, ReadError};

use crate::round_trip::prism_files;
use crate::{assert_refused, csv};

const TRA: &str = "3 3 4\n0 0 0 0.5\n0 0 1 0.5\n0 1 2 1\n1 0 2 1\n";
const LAB: &str = "0=\"init\" 1=\"done\"\n0: 0\n2: 1\n";

pub(crate) fn read<T: AsRef<[u8]>>(tra: T, lab: T, rewards: &[T]) -> Result<Model, ReadError> {
    let mut reader = Reader::new(tra.as_ref())?;
    reader.labels(lab.as_ref())?;
    rewards.iter().try_for_each(|text| reader.rewards(text.as_ref()))?;
    Ok(reader.finish()?.0)
}

#[test]
fn both_dialects_read_alike() {
    let prism = read(TRA, LAB, &["# State rewards\n3 1\n0 1\n", "3 3 1\n0 0 1 2.5\n"]).unwrap();
    let storm = read(
        "# Exported\r\nMDP\r\n1 0 2 1\r\n0 1 2 1 \r\n\r\n0\t0\t1\t1/2\r\n0 0 0 5e-1",
        "#DECLARATION\ninit done\n#END\n0 init\n2 done\n",
        &["mdp\n0 0 1 2.5", "0 1"],
    );
    assert_eq!(storm.unwrap(), prism);
    assert_eq!(prism.table().choice(0).rewards, [1.0, 3.5]);
    assert_eq!(prism.table().choice(3).next[0].0, 2, "a state with no rows loops");
}

#[test]
fn choices_that_share_a_label_stay_apart() {
    let model = read("3 3 3\n0 0 1 1 go\n0 1 2 1 go\n0 2 0 1\n", LAB, &[]).unwrap();
    assert!(model.action_names().iter().take(3).eq(["go", "go_1", "2"]));
}

#[test]
fn faults_are_refused_with_their_place() {
    for (tra, message) in [
        ("", "empty"),
        ("0 0 1 1\n", "line 1: this is not a header"),
        ("ctmc\n0 1 3\n", "discrete time"),
        ("# Transitions (CTMC)\n3 1\n0 1 1\n", "discrete time"),
        ("3 2\n0 1 3\n1 1 1\n", "If the numbers are rates"),
        ("3 2 2 2\n- - 0 - 0\n0 0 1 1 1 go\n", "line 1: this is a POMDP"),
        ("# Transitions (POMDP)\n3 2 2 2\n", "POMDP"),
        ("# Transitions (IMDP)\n3 1 1\n", "interval"),
        ("3 1 1\n0 0 1 [0.4,1] go\n", "is an interval"),
        ("3 1\n0 1 [0.4, 1] go\n", "is an interval"),
        ("mdp\n0 0 2 1\nmdp\n0 0 1 1\n", "line 3: this is a second header"),
        ("3 1 1\n0 0 2 1\n3 1 1\n0 0 1 1\n", "several models"),
        ("3 2\n0 1 1\n", "line 1: the header announces 2 transitions, but there are 1"),
        ("3 2 1\n0 0 1 1\n", "announces 2 choices"),
        ("3 1\n0 3 1\n", "line 2: there is no state 3"),
        ("3 1\n0 0 1 1\n", "that of a chain"),
        ("3 1\n0 1 0.5\n", "line 2: state \"0\", action \"0\": the probabilities sum to 0.5"),
        ("99999999999 1\n0 1 1\n", "over the limit"),
        ("40000000 1\n0 1 1\n", "line 1: this makes 40000000 states"),
        ("dtmc\n0 1 1\n1 39999999 1\n", "line 3: this makes 40000000 states"),
        ("3 99999999999 99999999999\n0 0 1 1\n", "announces 99999999999"),
    ] {
        assert_refused(read(tra, LAB, &[]), message);
    }
    for (lab, message) in [
        ("", "a file of labels starts"),
        ("#DECLARATION\ninit\n", "a file of labels starts"),
        ("0=\"init\"\n0: 1\n", "line 2: the label \"1\" is not declared"),
        ("0=\"init\"\n7: 0\n", "there is no state 7"),
        ("0=\"a\" 1=\"a\"\n", "declared twice"),
    ] {
        assert_refused(read(TRA, lab, &[]), message);
    }
    for (rewards, message) in [
        ("", "empty"),
        ("2 1\n0 1\n", "not the header of rewards for this model"),
        ("3 2\n0 1\n", "announces 2 rewards"),
        ("3 2\n0 1\n0 1\n", "line 3: state 0: this reward is given twice"),
        ("3 3 1\n0 1 1 5\n", "choice 1 has no transition to state 1"),
        ("3 3 2\n0 1 2 5\n1 0\n", "line 3: all rows must be"),
        ("3 1\n0 NaN\n", "not a finite number"),
    ] {
        assert_refused(read(TRA, LAB, &[rewards]), message);
    }
}

#[test]
fn each_parallel_step_of_a_chain_pays_its_own_reward() {
    let mean = |first: &str, second: &str, rewards: &str| {
        let tra = format!("dtmc\n0 2 {first}\n0 2 {second}\n");
        read(&*tra, LAB, &[rewards]).map(|model| model.table().choice(0).expected_reward())
    };
    assert_eq!(mean("0.5 ride", "0.5 walk", "0 2 6"), Ok(3.0));
    assert_eq!(mean("0.5", "0.5 walk", "0 2 6"), Ok(3.0));
    assert_eq!(mean("0.25 ride", "0.75 walk", "0 2 8\n0 2 4"), Ok(5.0));
    assert_eq!(mean("0.25 ride", "0.75 walk", "0 6"), Ok(6.0));
    assert_eq!(mean("0.25", "0.75", "0 2 6"), Ok(6.0), "with no labels it is one transition");
    assert_refused(mean("0.25 ride", "0.75 walk", "0 2 6"), "does not show which pays what");
    assert_refused(mean("0.5 ride", "0.5 walk", "0 2 1\n0 2 1\n0 2 1"), "2 labelled steps");
}

/// PRISM wants one reward on every transition of a choice, or on none, and it wants a start.
#[test]
fn written_files_follow_the_rules_of_prism() {
    let (model, _) = csv("0,a,1,0.25,8 / 0,a,2,0.75,0 / 0,b,1,0.5,-1 / 0,b,2,0.5,1").unwrap();
    let [_, lab, _, trew] = prism_files(&model).map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(trew, "3 4 2\n0 0 1 2\n0 0 2 2\n");
    assert_eq!(lab, "0=\"init\" 1=\"goal\"\n0: 0\n1: 1\n2: 1\n");
}
