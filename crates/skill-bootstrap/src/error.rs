//! Why a problem was not solved.

use crate::Effort;

/// Why an agent was not built, or has no answer to a problem.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum BootstrapError {
    #[error("the {name} must be {allowed}, not {value}")]
    Setting { name: &'static str, allowed: &'static str, value: f64 },
    #[error("{0} has more than four parameters")]
    Parameters(&'static str),
    #[error("atom {0} of the goal names a predicate or an object that the domain does not have")]
    Goal(usize),
    #[error("a plan takes action {0}, which the domain does not have")]
    Action(usize),
    #[error("no plan reaches the goal: all {} reachable states were tried", effort.expansions)]
    Unsolvable { effort: Effort },
    #[error("the search spent its budget of {budget} calls; raise it, or give a better heuristic")]
    BudgetSpent { budget: u64, effort: Effort },
    #[error("the world left the plan {replans} times, and the goal is still not reached")]
    TooManySurprises { replans: u32, effort: Effort },
    #[error("the agent has no skill for this type of goal")]
    NoSkill,
    #[error(
        "the agent or the macros are damaged, or belong to a domain with other actions or predicates"
    )]
    Damaged,
}
