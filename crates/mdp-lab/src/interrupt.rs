//! Leaving no unfinished file behind when the command is stopped.

/// From now on, Ctrl-C and `kill` remove what is half written, and then end the process as usual.
#[cfg(unix)]
pub(crate) fn clean_up_on_signals() {
    use signal_hook::consts::{SIGINT, SIGTERM};

    static WATCHING: std::sync::Once = std::sync::Once::new();
    WATCHING.call_once(|| {
        // Without the handler, a signal still leaves the last results whole.
        let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) else {
            return;
        };
        std::thread::spawn(move || {
            if let Some(signal) = signals.forever().next() {
                mdp_report::StagedFiles::discard_all(|| {
                    // Dying of the signal itself tells a shell to stop its loop too.
                    let _ = signal_hook::low_level::emulate_default_handler(signal);
                });
            }
        });
    });
}

/// Elsewhere, only a stop in the middle of writing leaves a folder behind.
#[cfg(not(unix))]
pub(crate) fn clean_up_on_signals() {}
