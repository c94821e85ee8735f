//! Writing DRN as Storm does.

use std::io::{self, BufWriter, Write};

use mdp_core::CompressedRows;

use crate::number::{push_float, push_integer};
use crate::prism::{choice_count, for_each_line, is_identifier, labels_of};
use crate::{Model, write_in_pieces};

/// Writes `model`, with the labels and the loops of a [`.tra` file](crate::prism::Part), and one
/// reward structure, `reward`.
///
/// # Errors
/// If `out` fails.
pub fn write(model: &Model, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    let mdp = model.mdp().map_err(io::Error::other)?;
    let (states, choices) = (mdp.state_count(), choice_count(&mdp));
    writeln!(out, "@type: MDP\n@value_type: double\n@parameters\n\n@reward_models\nreward")?;
    writeln!(out, "@nr_states\n{states}\n@nr_choices\n{choices}\n@model")?;

    let labels = labels_of(model, &mdp);
    let word =
        |name: &str| if is_identifier(name) { format!(" {name}") } else { format!(" \"{name}\"") };
    let words = Vec::from_iter(labels.iter().map(|label| word(&label.name)));
    let marks = labels.iter().zip(&words);
    let marks =
        marks.flat_map(|(label, word)| label.states.iter().map(move |state| (state.0, &word[..])));
    let marks = CompressedRows::from_pairs(states, marks);
    let is_kept = Vec::from_iter(model.actions.iter().map(is_identifier));

    write_in_pieces(&mut out, states, mdp.transition_count() + choices + states, |piece, text| {
        let mut above = None;
        for_each_line(&mdp, piece, |line| {
            let is_new_choice =
                above.replace((line.state, line.choice)) != Some((line.state, line.choice));
            if is_new_choice && line.choice == 0 {
                text.extend_from_slice(b"state ");
                push_integer(text, line.state.0);
                text.extend_from_slice(b" [0]");
                marks.row(line.state.index()).iter().for_each(|word| text.extend(word.bytes()));
                text.push(b'\n');
            }
            if is_new_choice {
                text.extend_from_slice(b"\taction ");
                match line.action.filter(|action| is_kept[action.index()]) {
                    Some(action) => text.extend(model.actions[action.index()].bytes()),
                    None => push_integer(text, line.choice),
                }
                text.extend_from_slice(b" [");
                push_float(text, line.outcome.reward);
                text.extend_from_slice(b"]\n");
            }
            text.extend_from_slice(b"\t\t");
            push_integer(text, line.outcome.next.0);
            text.extend_from_slice(b" : ");
            push_float(text, line.outcome.probability);
            text.push(b'\n');
        });
        Ok(())
    })?;
    out.flush()
}
