//! Every reader and writer, on clean, untidy and damaged files.
#![expect(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]

mod arrays;
mod damage;
mod drn;
mod gymnasium;
mod large;
mod log;
mod option_table;
mod policy;
mod prism;
mod round_trip;
mod spelling;
mod transition_list;
mod unavailable;
mod value_table;
mod variables;

use mdp_formats::{Model, Note, ReadError};

/// Every transition by its names, sorted, so that models compare whatever their order.
fn listing(model: &Model) -> Vec<(String, String, Option<String>, u64, u64)> {
    let (mdp, names) = (model.mdp().unwrap(), model.state_names());
    let mut listing = Vec::new();
    for (state, choice) in mdp.states().flat_map(|s| mdp.choices(s).map(move |c| (s, c))) {
        listing.extend(choice.outcomes().map(|o| {
            let next = (o.next.index() < names.len()).then(|| names[o.next.index()].to_owned());
            let action = model.action_names()[choice.action.index()].to_owned();
            (
                names[state.index()].to_owned(),
                action,
                next,
                o.probability.to_bits(),
                (o.reward + 0.0).to_bits(),
            )
        }));
    }
    listing.sort();
    listing
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, ReadError>, message: &str) {
    let error = result.expect_err(message).to_string();
    assert!(error.contains(message), "{error:?} lacks {message:?}");
}

#[track_caller]
fn assert_noted(notes: &[Note], message: &str) {
    assert!(
        notes.iter().any(|note| note.to_string().contains(message)),
        "{notes:?} lack {message:?}"
    );
}

/// Reads a transition list whose `rows` are parted by ` / `.
fn csv(rows: &str) -> Result<(Model, Vec<Note>), ReadError> {
    let text = format!("state,action,next_state,probability,reward\n{}", rows.replace(" / ", "\n"));
    mdp_formats::transition_list::read(text.as_bytes())
}
