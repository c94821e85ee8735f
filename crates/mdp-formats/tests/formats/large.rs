//! Files of many blocks read as small ones do, on any number of threads.

use std::fmt::Write as _;

use mdp_core::{ActionId, FiniteMdp, MdpBuilder, Outcome, Seed, StateId};
use mdp_formats::{Model, gymnasium, transition_list};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::round_trip::{prism_files, written};
use crate::{assert_refused, listing, prism};

const HEADER: &str = "state,action,next_state,probability,reward";
const STATES: u32 = 9000;

/// The result on one thread, which must be that on three.
fn on_any_threads<T: PartialEq + Send>(work: impl Fn() -> T + Sync) -> T {
    let [one, three] = [1, 3].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(&work)
    });
    assert!(one == three, "the threads changed the result");
    one
}

/// Every seventh state is terminal. Next states ascend within a choice, as a `.tra` file sorts them.
fn sample() -> FiniteMdp {
    let mut rng = Seed::new(0).rng();
    let mut builder = MdpBuilder::new(STATES as usize);
    for state in (0..STATES).filter(|state| state % 7 != 3) {
        for action in 0..rng.random_range(1..4) {
            let chance: f64 = rng.random_range(0.01..0.99);
            let reward = if rng.random() { 1.0 } else { rng.random_range(0.0..9.0) };
            let mut next = [(state + 1) % STATES, (state + rng.random_range(2..STATES)) % STATES];
            next.sort_unstable();
            let outcomes = next.into_iter().zip([chance, 1.0 - chance]);
            let outcomes = outcomes.map(|(next, p)| Outcome::new(StateId(next), p, reward));
            builder.action(StateId(state), ActionId(action), outcomes).unwrap();
        }
    }
    builder.build().unwrap()
}

/// The line that `write` makes of each transition, in order.
fn lines(mdp: &FiniteMdp, write: impl Fn(u32, u32, u32, f64, f64) -> String) -> Vec<String> {
    let mut lines = Vec::new();
    for (state, choice) in mdp.states().flat_map(|s| mdp.choices(s).map(move |c| (s, c))) {
        let line = |o: Outcome| write(state.0, choice.action.0, o.next.0, o.probability, o.reward);
        lines.extend(choice.outcomes().map(line));
    }
    lines
}

fn plain_lines(mdp: &FiniteMdp) -> Vec<String> {
    lines(mdp, |s, a, next, p, r| format!("{s},{a},{next},{p},{r}"))
}

fn read(header: &str, lines: &[String], end: &str) -> Result<Model, mdp_formats::ReadError> {
    let text = format!("{header}{end}{}", lines.join(end));
    on_any_threads(|| transition_list::read(text.as_bytes())).map(|(model, _)| model)
}

#[test]
fn a_table_is_its_model_whatever_its_line_ends_order_and_untidy_rows() {
    let mdp = sample();
    let mut lines = plain_lines(&mdp);
    for end in ["\n", "\r\n", "\r", "\n\n"] {
        assert!(read(HEADER, &lines, end).unwrap().table() == &mdp, "{end:?}");
    }
    lines.insert(20_000, "# a remark".to_owned());
    lines[9000] = lines[9000].replacen(',', ".0 , ", 1);
    assert!(read(HEADER, &lines, "\n").unwrap().table() == &mdp);
    lines.shuffle(&mut Seed::new(1).rng());
    assert!(listing(&read(HEADER, &lines, "\n").unwrap()) == listing(&Model::numbered(mdp)));
}

#[test]
fn names_keep_the_order_of_their_first_rows() {
    let mdp = sample();
    // Numbers with gaps, numbers that are far apart, texts, and a mixture.
    let spellings: [fn(u32) -> String; 4] = [
        |state| (2 * state).to_string(),
        |state| (5001 * state).to_string(),
        |state| format!("room, {state}"),
        |state| if state % 2 == 0 { state.to_string() } else { format!("é{state}") },
    ];
    for (index, name) in spellings.into_iter().enumerate() {
        let write = |s, a, next, p, r| format!("\"{}\",go{a},\"{}\",{p},{r}", name(s), name(next));
        let model = read(HEADER, &lines(&mdp, write), "\n").unwrap();
        let named = Model::new(
            mdp.clone(),
            (0..STATES).map(name).collect(),
            ["go0", "go1", "go2"].iter().collect(),
        );
        assert!(listing(&model) == listing(&named.unwrap()), "{index}");
        let in_order = mdp.states().filter(|&state| index < 2 || !mdp.is_terminal(state));
        assert!(
            in_order.zip(model.state_names().iter()).all(|(state, found)| name(state.0) == found)
        );
    }
}

#[test]
fn rows_inside_quotes_are_text_however_long_they_go_on() {
    let mdp = sample();
    let mut lines = Vec::from_iter(plain_lines(&mdp).into_iter().map(|line| line + ","));
    let remark = format!("\"\n{}\"", lines[..9000].join("\n"));
    lines[5000].push_str(&remark);
    let header = format!("{HEADER},remark");
    assert!(read(&header, &lines, "\n").unwrap().table() == &mdp);
    lines[5000].pop();
    assert_refused(read(&header, &lines, "\n"), "line 5002: a quote opens here");
}

#[test]
fn the_first_fault_is_named_with_its_line() {
    let mut lines = plain_lines(&sample());
    lines.shuffle(&mut Seed::new(1).rng());
    lines.insert(25_000, "9999,0,0,0.5,0".to_owned());
    for (end, line) in [("\n", 25_002), ("\r\n", 25_002), ("\r\r\n", 50_003)] {
        assert_refused(read(HEADER, &lines, end), &format!("line {line}: state \"9999\""));
    }
    lines[24_000] = "1,0,0,1,x".to_owned();
    lines[22_000] = "1,0,0,y,1".to_owned();
    assert_refused(read(HEADER, &lines, "\n"), "line 22002: state \"1\"");

    let mut bytes = format!("{HEADER}\n{}", lines.join("\n")).into_bytes();
    let start_of = |row: usize| HEADER.len() + 1 + lines[..row].join("\n").len() + 1;
    for (row, message) in [(22_001, "line 22002: state"), (21_999, "line 22001: the text is not")] {
        bytes[start_of(row)] = 0xff;
        assert_refused(on_any_threads(|| transition_list::read(&bytes[..])), message);
    }
}

#[test]
fn a_doubtful_reward_is_settled_by_any_other_block() {
    let mut lines = Vec::from_iter((0..30_000).map(|state| format!("{state};0;0;1;2")));
    lines[20_000] = "20000;0;0;1;1.234".to_owned();
    let header = HEADER.replace(',', ";");
    assert_refused(read(&header, &lines, "\n"), "line 20002: the reward 1.234 is ambiguous");
    lines[3] = "3;0;0;1.0;2".to_owned();
    assert_eq!(read(&header, &lines, "\n").unwrap().table().choice(20_000).rewards, [1.234]);
}

#[test]
fn explicit_files_are_their_model_in_any_order() {
    let mdp = sample();
    let mut tra = lines(&mdp, |s, a, next, p, _| format!("{s} {a} {next} {p} go{a}"));
    let mut rewards = lines(&mdp, |s, a, next, _, r| format!("{s} {a} {next} {r}"));
    let read = |tra: &[String], rewards: &[String]| {
        let [tra, rewards] = [tra, rewards].map(|lines| format!("mdp\n{}", lines.join("\n")));
        on_any_threads(|| prism::read(&tra[..], "0=\"a\"", &[&rewards]))
    };
    let model = read(&tra, &rewards).unwrap();
    let ends = Vec::from_iter(mdp.states().filter(|&state| mdp.is_terminal(state)));
    assert!(ends.iter().all(|&end| model.table().choices(end).all(|only| only.next == [end])));
    assert!(model.action_names().iter().filter(|name| *name != "0").eq(["go0", "go1", "go2"]));
    let table = model.table().with_goals(&ends).unwrap();
    let (found, wanted) = (table.sparse_rows(), mdp.sparse_rows());
    assert!(found.first_choice == wanted.first_choice && found.next == wanted.next);
    assert!(found.probabilities == wanted.probabilities && found.rewards == wanted.rewards);

    let mut rng = Seed::new(2).rng();
    tra.shuffle(&mut rng);
    rewards.shuffle(&mut rng);
    assert!(read(&tra, &rewards).unwrap() == model);
    rewards.insert(20_000, rewards[7].clone());
    assert_refused(read(&tra, &rewards), "line 20002: state");
    tra.insert(15_000, "8 5 0 0.5".to_owned());
    assert_refused(read(&tra, &[]), "line 15002: state \"8\", action \"5\"");
}

#[test]
fn written_files_have_every_row_in_order() {
    let model = Model::numbered(sample());
    let mut wanted = format!("{HEADER}\n");
    plain_lines(model.table()).iter().for_each(|line| writeln!(wanted, "{line}").unwrap());
    assert!(
        on_any_threads(|| written(|out| transition_list::write(&model, out))) == wanted.as_bytes()
    );

    let json = on_any_threads(|| written(|out| gymnasium::write(&model, out)));
    assert!(gymnasium::read(&json[..]).unwrap().0.table() == model.table());
    let [tra, lab, _, trew] = on_any_threads(|| prism_files(&model));
    let copy = prism::read(&tra, &lab, &[&trew]).unwrap();
    assert!(
        copy.table().with_goals(&model.end_states()).unwrap().sparse_rows()
            == model.table().sparse_rows()
    );
}
