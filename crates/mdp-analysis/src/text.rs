//! Names and counts in summaries and messages.

use mdp_report::is_terminal_command;

/// A count with its noun, such as "1 state" or "2 states".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A name on one short line of a terminal.
pub(crate) fn printable(name: &str) -> String {
    const WIDEST_NAME: usize = 40;
    let mut chars = name.chars().map(|c| if is_terminal_command(c) { '�' } else { c });
    let shown = String::from_iter(chars.by_ref().take(WIDEST_NAME));
    if chars.next().is_some() { shown + "…" } else { shown }
}

/// The first few `names`, in quotes.
pub(crate) fn some<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 12;
    let more = if names.len() > SHOWN { ", …" } else { "" };
    names.take(SHOWN).map(|name| format!("{name:?}")).collect::<Vec<_>>().join(", ") + more
}
