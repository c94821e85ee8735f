#![doc = include_str!("../README.md")]

mod bases;
mod commitment;
mod fickle;
mod graphs;
mod learning;
mod sampling;
mod scaling;
mod trial;
mod world;

use mdp_domains::taxi::Taxi;
use mdp_experiments::paper::{Context, Reproduction, Result};
use mdp_report::{Findings, Untested};

use world::World;

/// The paper, ready to be reproduced.
pub const PAPER: Reproduction = Reproduction {
    name: "osentoski-mahadevan",
    title: "Basis Function Construction for Hierarchical Reinforcement Learning",
    citation: "Sarah Osentoski and Sridhar Mahadevan, ICML/UAI/COLT Workshop on Abstraction in \
        Reinforcement Learning, 2009",
    experiments,
};

const SUMMARY: &str = "The paper gives each task of a MAXQ hierarchy the lowest Laplacian eigenvectors of its own \
    reduced graph, followed by those of its children, and compares that on Taxi with eigenvectors of the unreduced \
    graphs, with radial basis functions (RBFs) and with tables. It prints no learning settings, so every method gets \
    the best of one search, on seeds of its own. A method's score is its mean steps an episode over the whole of \
    learning. The margins are ours: \"substantially\" and \"greatly\" ask for a ratio of scores of 1.1.";

/// The least ratio of scores that counts as "substantially" or "greatly".
const SUBSTANTIALLY: f64 = 1.1;

const DEVIATIONS: [&str; 11] = [
    "We had the paper's text without the picture of Figure 7, so its ranking is inferred from section 5, and stands as our question. \
     The axes, the 300 \
     episodes and their limit of 1,000 steps are ours. There is no discount, weights start at 0, and ties are broken \
     at random.",
    "The printed update leaves out pseudo-rewards, the end of a task and the values of primitives. We use \
     Dietterich's MAXQ-Q, with one update for each call. Each primitive keeps a table over what it can pay, with step \
     size 1.",
    "The graph of get reduces to Figure 6 only if a navigate that is already at its target counts as a loop and a \
     failed pickup does not. We chose that reading to match, so that verdict is marked as fitted.",
    "The paper gives no edge weights. Ours are 1. Navigate keeps a loop for each blocked move; get and put drop their \
     loops after the reduction.",
    "Figure 3 builds graphs from samples. Figure 7 here uses the complete graphs of the model, and the cost of sampling \
     them is reported apart.",
    "The unreduced graphs are not strongly connected, so the walk behind the directed Laplacian teleports with \
     probability 0.01, and always from the terminal vertex.",
    "The paper's counts cut through repeated eigenvalues: that of put's 7 bases, and those of the 10 directed bases of \
     get and put. Each trial draws its own basis within them.",
    "Weights are separate for each child, and in navigate for each target. Each task's features are scaled so that the \
     longest row has norm 1.",
    "The paper gives the RBFs' numbers but not their widths. Navigate has a 4 × 4 grid with σ = 0.7 cells; get and put \
     have the corners and the middle for each landmark, with σ = 2; each has a constant 0.1. The doubled sets are grids \
     of 6 × 6 and 3 × 3, with widths that shrink with the spacing. The search does not cover widths.",
    "A trial whose weights diverge counts the limit of 1,000 steps for each episode that it has left.",
    "The runs without child bases, with orthonormal bases and with one shared setting, the fickle Taxi and the larger \
     domains are ours.",
];

const UNTESTED: [(&str, &str); 4] = [
    (
        "Section 4",
        "The bases of the tasks below give a better approximation. We measure how fast the agent learns with them, \
         and not the error of its values.",
    ),
    (
        "Section 3.1.2",
        "The reduction saves time in the eigensolver. Reports hold no timings; `cargo xtask peers reduction` \
         measures it on the maps of the scaling figure.",
    ),
    (
        "Section 2.3",
        "The approach extends to hierarchies of options. The paper has no experiment on it.",
    ),
    (
        "Section 5",
        "The reduced graph lets a subtask be transferred to new problems. The paper has no experiment on it.",
    ),
];

fn experiments(context: Context) -> Result<Findings> {
    let mut findings = Findings {
        summary: vec![SUMMARY.to_owned()],
        deviations: DEVIATIONS.map(str::to_owned).into(),
        untested: UNTESTED.map(Untested::from).into(),
        ..Findings::default()
    };
    let part = |name| Context { seed: context.seed.child(name, 0), ..context };
    let world = World::new(Taxi::classic())?;
    graphs::figures(&world, &mut findings)?;
    let totals = learning::figure_7(part("learning"), &world, &mut findings)?;
    sampling::cost(part("sampling"), &world, &totals, &mut findings)?;
    scaling::larger_domains(part("scaling"), &mut findings)?;
    fickle::comparison(part("fickle"), &mut findings)?;
    Ok(findings)
}
