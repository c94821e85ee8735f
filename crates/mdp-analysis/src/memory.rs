//! Refusing work that cannot fit in memory, before it starts.

use std::fmt::Display;

use mdp_core::FiniteMdp;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use crate::Failure;

/// Any machine has this much to spare, so smaller work does not pay for asking.
const ALWAYS_FITS: f64 = 64e6;

/// The remedy where no setting would save memory.
pub(crate) const REMEDY: &str = "use a smaller model, or a machine with more memory";

/// Refuses `work` unless this process can get `bytes` more memory. The `remedy` says what to change.
///
/// `bytes` is a double, so that a product of sizes cannot overflow.
pub(crate) fn require(bytes: f64, work: impl Display, remedy: &str) -> Result<(), Failure> {
    if bytes <= ALWAYS_FITS || (bytes <= installed() && can_allocate(bytes)) {
        return Ok(());
    }
    Err(Failure::input(format!(
        "{work} needs about {} of memory, which is more than this process can have; {remedy}",
        in_units(bytes)
    )))
}

/// The bytes that some work holds beside its model, from measured peaks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Needs {
    pub(crate) per_state: f64,
    pub(crate) per_choice: f64,
    pub(crate) per_transition: f64,
}

impl Needs {
    /// The needs of `count` such jobs at once.
    pub(crate) fn times(self, count: usize) -> Self {
        Self {
            per_state: self.per_state * count as f64,
            per_choice: self.per_choice * count as f64,
            per_transition: self.per_transition * count as f64,
        }
    }

    /// Refuses `work` on `mdp` unless there is room for it.
    pub(crate) fn require(self, mdp: &FiniteMdp, work: impl Display) -> Result<(), Failure> {
        let bytes = self.per_state * mdp.state_count() as f64
            + self.per_choice * mdp.choice_count() as f64
            + self.per_transition * mdp.transition_count() as f64;
        require(bytes, work, REMEDY)
    }
}

/// The memory of the machine, or of the container if that is less.
fn installed() -> f64 {
    let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::everything());
    let Ok(system) = System::new_with_specifics(memory) else { return f64::INFINITY };
    let ram = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
    (ram + system.total_swap()) as f64
}

/// Finds limits such as `ulimit -v`. The block is never touched, so it costs no real memory.
fn can_allocate(bytes: f64) -> bool {
    let mut block = Vec::<u8>::new();
    let granted = block.try_reserve_exact(bytes as usize).is_ok();
    std::hint::black_box(&block);
    granted
}

fn in_units(bytes: f64) -> String {
    if bytes < 1e9 { format!("{:.0} MB", bytes / 1e6) } else { format!("{:.1} GB", bytes / 1e9) }
}
