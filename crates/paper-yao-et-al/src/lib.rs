#![doc = include_str!("../README.md")]

mod learning_curves;
mod methods;
mod sweeps;
mod theorems;
mod tuned;

use mdp_domains::BoyanChain;
use mdp_experiments::paper::{Context, Reproduction, Result};
use mdp_report::{Findings, Untested};

/// The paper, ready to be reproduced.
pub const PAPER: Reproduction = Reproduction {
    name: "yao-et-al",
    title: "Dyna(k): A Multi-Step Dyna Planning",
    citation: "Hengshuai Yao, Rich Sutton, Shalabh Bhatnagar, Dongcui Diao and Csaba Szepesvári, \
        ICML/UAI/COLT Workshop on Abstraction in Reinforcement Learning, 2009",
    experiments,
};

const SUMMARY: &str = "The paper gives linear Dyna a model that looks k steps ahead, and compares it with TD(0) and \
    LSTD on Boyan's chain of 13 states. That model is built from LSTD's solution, and with k = ∞ planning only pulls \
    the weights towards it, so we also compare the methods at equal arithmetic and with equal tuning. All methods see \
    the same trajectories, and every interval behind a comparison is paired. The margins are ours: \"much faster\" asks \
    that the slower method's root mean square error (RMSE) be at least 1.5 times the faster one's.";

/// The least ratio of errors that counts as "much faster".
const MUCH: f64 = 1.5;

const DEVIATIONS: [&str; 8] = [
    "Each episode ends with one more transition, from state 0 to the zero vector, which pays nothing. The paper does not \
     mention it, but without it A is singular and LSTD diverges.",
    "The paper assumes a discount below 1. Boyan's chain has none, so γ = 1 here.",
    "The text twice drops the minus sign of f∞ = −A⁻¹b. We follow Algorithm 1, which has it, and update f∞ by its \
     residual instead of keeping b; the two are equal but for rounding.",
    "The paper does not say how it counts. Here transitions and episodes both count from 1, and the RMSE of a run covers \
     all 13 states before runs are averaged.",
    "Figures 3 and 4 do not say after how many episodes they measure. We take 100, which comes close to their values, so \
     verdicts at that episode are marked as fitted.",
    "The paper says \"faster\" of whole curves. We judge at episodes 10, 100 and 1,000 as each claim states.",
    "The values marked as the paper's were read off its plots, to about two digits.",
    "The comparisons with equal tuning and at equal arithmetic, the chain of 97 states and the random chains are ours.",
];

const UNTESTED: [(&str, &str); 2] = [
    (
        "Section 5.1",
        "A planning step costs O(n) in Dyna(∞) and O(n²) in single-step Dyna. Reports hold no timings; \
         `cargo bench -p benches --bench dyna` measures both.",
    ),
    (
        "Section 7",
        "Dyna(k) converges with a constant planning step. The paper mentions a proof but gives none.",
    ),
];

fn experiments(context: Context) -> Result<Findings> {
    let mut findings = Findings {
        summary: vec![SUMMARY.to_owned()],
        deviations: DEVIATIONS.map(str::to_owned).into(),
        untested: UNTESTED.map(Untested::from).into(),
        ..Findings::default()
    };
    let chain = BoyanChain::new(4)?;
    theorems::exact_models(context, &chain, &mut findings)?;
    learning_curves::figure_2(context, &chain, &mut findings)?;
    sweeps::figure_3(context, &chain, &mut findings)?;
    sweeps::figure_4(context, &chain, &mut findings)?;
    sweeps::planning_steps(context, &chain, &mut findings)?;
    theorems::learned_models(context, &chain, &mut findings)?;
    tuned::comparison(context, &mut findings)?;
    Ok(findings)
}
