#![doc = include_str!("../README.md")]

mod approximation;
mod equations;
mod krylov;
mod lemmas;
mod roll_outs;
mod sizes;
mod time_indexed;
mod two_rooms;
mod world;

use mdp_domains::taxi::Taxi;
use mdp_experiments::paper::{Context, Reproduction, Result};
use mdp_report::{Findings, Untested};

use world::World;

/// The paper, ready to be reproduced.
pub const PAPER: Reproduction = Reproduction {
    name: "wolfe",
    title: "Finding Equivalences Among Abstract Actions",
    citation: "Alicia Peregrin Wolfe, ICML/UAI/COLT Workshop on Abstraction in Reinforcement Learning, 2009",
    experiments,
};

const SUMMARY: [&str; 2] = [
    "The paper solves a hierarchy of options from its leaves up. Each task is summarised by where it ends and what it \
     pays, its parent merges the states that these summaries cannot tell apart, and a Krylov basis compresses the \
     summaries' own equations. The paper has no experiments, so we test its statements on problems of our choice.",
    "Exact merging needs exact symmetry, and it often compresses nothing. It merges no states of a random model, of a \
     grid whose goal lies off its mirrors, or of a grid estimated from samples. Under noise, recoding gains Taxi's \
     tasks nothing beyond dropping the variables that they ignore. The tables give every size.",
];

const DEVIATIONS: [&str; 9] = [
    "Every test problem is ours, at discount 0.95. Taxi has all 500 states and one terminal state, and in the noisy Taxi \
     a move slips to either side with probability 0.1. Grids slip with probability 0.2. Counts for a task leave out the \
     states in which it ends; counts for a whole grid or puzzle include the goal.",
    "Equations 3 and 5 and Section 4 read β in the state before a step, so an option can last no time, and equation 7 \
     then has many solutions. Here β is read in the state that a call reaches, and a parent cannot interrupt a child.",
    "Equations 5 and 6 multiply by γ a child's model that already holds the discount. Here it counts once. Equation 6 \
     uses the ancestor's reward with the child's β. Claims marked as-printed test the equations without these changes.",
    "An option MDP forgets where its option ends, so transition models are solved on ground states. Only policies are \
     found on quotients.",
    "The paper does not say how to find a homomorphism, or how to compare floating-point numbers. We find the coarsest \
     by partition refinement, and treat numbers as equal when they differ by at most 1e-11 of their size.",
    "A tie goes to the first of north, south, east and west, and to a primitive before navigate R, G, Y and B.",
    "Theorem 10.1 calls P a projection, but its proof needs a basis. Ours is orthonormal. A vector counts as dependent \
     when under 1e-10 of it is new, so every krylov_dimension is a numerical dimension, which can exceed the exact \
     rank. Within part of a basis, we take the solution with the least residual.",
    "Time-indexed models keep durations of up to 40 steps, and each call's expected reward, not its reward by duration.",
    "Errors below 1e-9 are reported as 0, so that no result depends on the last bits of a solver. Approximate quotients \
     are our extension; the paper only looks forward to them.",
];

const UNTESTED: [&str; 2] = [
    "Inaccurate summaries can also make an abstract model too small. The paper names no way of estimating them that would.",
    "The methods may carry over to MAXQ's recursively optimal case. The paper gives no formulation.",
];

fn experiments(context: Context) -> Result<Findings> {
    let mut findings = Findings {
        summary: SUMMARY.map(str::to_owned).into(),
        deviations: DEVIATIONS.map(str::to_owned).into(),
        untested: UNTESTED
            .map(|text| Untested { source: "Section 11".into(), statement: text.into() })
            .into(),
        ..Findings::default()
    };
    let quick = "This is the quick scale: there are fewer roll-outs and estimated models.";
    findings.deviations.extend(context.scale.pick(None, Some(quick.to_owned())));

    let plain = World::taxi("taxi", "Taxi", &Taxi::classic())?;
    let noisy = World::taxi("noisy_taxi", "Noisy Taxi", &Taxi::noisy())?;
    equations::as_printed(context, &noisy, &mut findings)?;
    lemmas::claims(context, &mut findings)?;
    sizes::of_taxis([&plain, &noisy], &mut findings)?;
    sizes::of_flat_models(context, &mut findings)?;
    krylov::claims([&plain, &noisy], &mut findings)?;
    time_indexed::claims([&plain, &noisy], &mut findings)?;
    two_rooms::claims(&mut findings)?;
    approximation::claims(context, &noisy, &mut findings)?;
    Ok(findings)
}
