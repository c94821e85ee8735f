#![doc = include_str!("../README.md")]

mod bases;
mod commitment;
mod completion;
mod coverage;
mod curves;
mod fickle;
mod graphs;
mod large_taxi;
mod learning;
mod sampled;
mod scaling;
mod search;
mod settings;
mod trial;
mod world;

use mdp_experiments::paper::{Listed, Reproduction};

/// The paper, ready to be reproduced.
pub static PAPER: Reproduction = Reproduction {
    name: "osentoski-mahadevan",
    title: "Basis Function Construction for Hierarchical Reinforcement Learning",
    citation: "Sarah Osentoski and Sridhar Mahadevan, ICML/UAI/COLT Workshop on Abstraction in \
        Reinforcement Learning, 2009",
    prose: include_str!("../prose/paper.md"),
    settings: include_str!("../settings.toml"),
    quick_settings: include_str!("../quick.toml"),
    experiments: &[
        Listed::of::<graphs::Graphs>(),
        Listed::of::<learning::Learning>(),
        Listed::of::<sampled::Sampled>(),
        Listed::of::<scaling::Scaling>(),
        Listed::of::<large_taxi::LargeTaxi>(),
        Listed::of::<fickle::Fickle>(),
    ],
};
