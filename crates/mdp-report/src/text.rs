//! Users' text, as it may be shown.

/// Whether a terminal would obey `c` and not show it. The ranges turn the direction of writing.
pub fn is_terminal_command(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
