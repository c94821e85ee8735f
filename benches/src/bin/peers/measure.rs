//! Time and memory, for the workloads that need no peer.

use std::time::Instant;

use crate::Result;

/// The least of three timings of `work`, in seconds, with its last result.
pub(crate) fn best_of_three<T>(mut work: impl FnMut() -> Result<T>) -> Result<(f64, T)> {
    let mut once = || {
        let start = Instant::now();
        work().map(|result| (start.elapsed().as_secs_f64(), result))
    };
    let first = once()?.0;
    let second = once()?.0;
    let (third, result) = once()?;
    Ok((first.min(second).min(third), result))
}

/// The peak resident memory of this process in megabytes, or "unknown" outside Linux.
pub(crate) fn peak_megabytes() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    match line.and_then(|line| line.split_whitespace().next()?.parse::<f64>().ok()) {
        Some(kibibytes) => format!("{:.0}", kibibytes * 1024.0 / 1e6),
        None => "unknown".to_owned(),
    }
}
