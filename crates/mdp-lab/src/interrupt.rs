//! Leaving no unfinished file behind when the command is stopped.

/// From now on, Ctrl-C, `kill` and closing the terminal remove what is half written, and then end the process as usual.
#[cfg(unix)]
pub(crate) fn clean_up_on_signals() {
    use std::io::IsTerminal;

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    static WATCHING: std::sync::Once = std::sync::Once::new();
    WATCHING.call_once(|| {
        let mut stops = vec![SIGINT, SIGTERM];
        // `nohup` takes standard error off the terminal, and its command must outlive a hang-up.
        if std::io::stderr().is_terminal() {
            stops.push(SIGHUP);
        }
        // Without the handler, a signal still leaves the last results whole.
        let Ok(mut signals) = signal_hook::iterator::Signals::new(stops) else {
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
