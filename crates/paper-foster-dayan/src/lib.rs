#![doc = include_str!("../README.md")]

mod fits;
mod flat_learning;
mod flat_structure;
mod goal_learning;
mod hierarchical_learning;
mod hierarchical_structure;
mod linear;
mod mazes;
mod protocol;
mod scaling;
mod search;
mod settings;
mod value_spread;
mod world;

use mdp_domains::maze::BuiltInMaze;
use mdp_experiments::paper::{Context, Reproduction, Result};
use mdp_report::{Findings, Untested};

use world::World;

/// The paper, ready to be reproduced.
pub const PAPER: Reproduction = Reproduction {
    name: "foster-dayan",
    title: "Structure in the Space of Value Functions",
    citation: "David Foster and Peter Dayan, Machine Learning, 2002",
    experiments,
};

const SUMMARY: &str = "The paper fits mixtures to the optimal value functions of several goals, finds that the \
    components are the rooms of a maze, and gives them to an actor-critic as extra features. Its mazes were not \
    available, so every experiment here runs on a reconstruction. Fragmentations count as alike when their adjusted \
    Rand index (ARI) is at least 0.8; that is 1 for equal groupings and about 0 for unrelated ones.";

const DEVIATIONS: [&str; 16] = [
    "The paper's pictures were not available, so all mazes are reconstructions with its numbers of states and rooms. \
     Maze B was chosen to match its one absolute figure, the naive actor's 643 ± 8 steps; that figure does not \
     identify a layout. Mazes A and C are guesses, and so are all the goals that the paper marks only in pictures.",
    "The paper does not state how its mixtures start or how long they run. Here the logits start uniform in [0, 0.5), \
     and take 1,000 steps of size 1. Responsibilities are computed in the log domain. The levels start at the mean \
     value, not at 10, which changes nothing because any common start makes the first E step return the prior.",
    "The paper shows single fits and judges them by eye. Here each structure claim is a median over 20 independent \
     fits, each compared with a reference fit of its own, and the margins are ours. A picture shows the likeliest of \
     the 20, and Figures 8, 9 and 12 use the fit that Figure 5 shows.",
    "Figure 6 rests on one pair of goals. We add 60 random pairs that are near each other and 60 that are far apart.",
    "The paper does not say when a fit counts as learned. We ask when a tenth, and when a hundredth, of the states' \
     membership is left to move, and give each its own verdict.",
    "Equations 15 and 16 add the error δ to the actor's preference. As δ is an error in cost, that teaches the actor to \
     avoid the goal, so here it is subtracted.",
    "The softmax covers all four actions, and the chosen one gets the credit even if the agent slips. The goal is worth \
     0. A learning trial starts in any state but the goal. An evaluation starts once in every state, the goal included.",
    "Figure 8 is run again with a softmax gain of 0.1 for the printed 10, which suits the printed rates far better, and \
     with rates that we tuned at gain 10. Both tuned learners get the same grid of table rates, on seeds that no \
     reported run uses; the fragments' rates keep their printed ratio to the table's.",
    "Figures 11 and 12 are run again with rates from the same search, with 10 runs for each learner. To save time, \
     Figure 11's search takes two runs, each on a seventh of the goals, and leaves out the hierarchies from two and \
     four goals. Figure 12's takes one run, which learns every goal and measures a third of them.",
    "Bands are 95% intervals over runs, where the paper shows standard errors. Excess steps are ratios of means. A \
     learner's mean steps average all its checkpoints.",
    "Figure 9 rests on one goal, which the paper marks only in its picture. Our verdicts average 12 goals drawn at \
     random, each with 1,000 runs. The caption calls the height of the values irrelevant, so we compare their shape \
     by correlation, and their scale by the standard deviation over the states.",
    "The hierarchical features are the eight products of a parent's and a child's membership, and the four parents. \
     Figure 11 fits its fragments anew in every run, and every random fragmentation is drawn anew too.",
    "Equation 21 lacks two indices as printed. Here the FS weights also depend on the goal, and the SF weights on the \
     state. The four pairs of rates in Figure 12's caption are read as SS, FS, SF and FF.",
    "The paper gives no counts for Figure 12. Here it has 200 trials a goal and 50 runs, like Figure 8.",
    "The paper gives no settings for its linear fragments. Ours are planes over row and column on maze B, fitted like \
     the constant ones; each fit is the likelier of two, one of which holds its slopes at 0 for the first quarter. \
     The learner gets each membership, and its products with both coordinates, standardised within the fragment. \
     Its table has the rates (0.7, 0.03). Both kinds of fragments get the same grid, of critic rates from 0.003 to 1 \
     and actor rates from 0.0001 to 0.03, and three tuning runs that score the whole of learning. \
     A tuning run that averages over 1,000 steps on its first goal stops there, with that score.",
    "Optimal values are rounded to multiples of 1/4,096, so that no result depends on the last bits of a solver.",
];

const UNTESTED: [&str; 1] = [
    "Augmented representations give all the speed-up of feudal Q-learning in simple mazes. The paper mentions this as \
     a preliminary result and gives no settings.",
];

fn experiments(context: Context) -> Result<Findings> {
    let mut findings = Findings {
        summary: vec![SUMMARY.to_owned()],
        deviations: DEVIATIONS.map(str::to_owned).into(),
        untested: UNTESTED.map(|text| Untested::from(("Section 6", text))).into(),
        ..Findings::default()
    };
    findings.deviations.extend(context.scale.pick(None, Some("This is the quick scale: there are fewer fits, runs and goals than stated above. Each caption gives its own count.".to_owned())));

    let a = World::new(BuiltInMaze::FosterDayanA, |(_, column)| column / 6)?;
    let b = World::new(BuiltInMaze::FosterDayanB, |(_, column)| column / 7)?;
    let b_doubled = World::new(BuiltInMaze::FosterDayanBDoubled, |(_, column)| column / 14)?;
    let c = World::new(BuiltInMaze::FosterDayanC, |(row, column)| row / 8 * 2 + column / 8)?;

    mazes::figures_1_and_2(context, [&a, &b, &c], &mut findings)?;
    flat_structure::figure_3(context, &a, &mut findings)?;
    let fragments = flat_structure::figures_4_to_7(context, &b, &b_doubled, &mut findings)?;
    flat_learning::figure_8(context, &b, &fragments, &mut findings)?;
    value_spread::figure_9(context, &b, &fragments, &mut findings)?;
    hierarchical_structure::figure_10(context, &c, &mut findings)?;
    hierarchical_learning::figure_11(context, &c, &mut findings)?;
    goal_learning::figure_12(context, &b, &fragments, &mut findings)?;
    linear::section_6(context, &b, &fragments, &mut findings)?;
    Ok(findings)
}
