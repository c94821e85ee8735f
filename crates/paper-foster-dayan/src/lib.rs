#![doc = include_str!("../README.md")]

mod contest;
mod elimination;
mod evaluation;
mod feudal;
mod fits;
mod flat_learning;
mod flat_structure;
mod goal_learning;
mod hierarchical_learning;
mod hierarchical_structure;
mod layout;
mod linear;
mod mazes;
mod measured;
mod one_barrier;
mod one_search;
mod scaling;
mod search;
mod settings;
mod succession;
mod taxi;
mod three_levels;
mod training;
mod value_spread;
mod world;

use mdp_experiments::paper::{Listed, Reproduction};

/// The paper, ready to be reproduced.
pub static PAPER: Reproduction = Reproduction {
    name: "foster-dayan",
    title: "Structure in the Space of Value Functions",
    citation: "David Foster and Peter Dayan, Machine Learning, 2002",
    prose: include_str!("../prose/paper.md"),
    settings: include_str!("../settings.toml"),
    quick_settings: include_str!("../quick.toml"),
    experiments: &[
        Listed::of::<mazes::Mazes>(),
        Listed::of::<one_barrier::OneBarrier>(),
        Listed::of::<flat_structure::FlatStructure>(),
        Listed::of::<scaling::Scaling>(),
        Listed::of::<flat_learning::FlatLearning>(),
        Listed::of::<value_spread::ValueSpread>(),
        Listed::of::<hierarchical_structure::HierarchicalStructure>(),
        Listed::of::<hierarchical_learning::HierarchicalLearning>(),
        Listed::of::<goal_learning::GoalLearning>(),
        Listed::of::<linear::Linear>(),
        Listed::of::<feudal::FeudalRival>(),
        Listed::of::<three_levels::ThreeLevels>(),
        Listed::of::<taxi::TaxiErrands>(),
    ],
};
