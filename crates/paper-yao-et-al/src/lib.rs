#![doc = include_str!("../README.md")]

mod control;
mod lambdas;
mod learned_models;
mod learning_curves;
mod methods;
mod planning_rates;
mod planning_steps;
mod recency;
mod settings;
mod sweeps;
mod theorems;
mod tuned;

use mdp_experiments::paper::{Listed, Reproduction};

/// The paper, ready to be reproduced.
pub static PAPER: Reproduction = Reproduction {
    name: "yao-et-al",
    title: "Dyna(k): A Multi-Step Dyna Planning",
    citation: "Hengshuai Yao, Rich Sutton, Shalabh Bhatnagar, Dongcui Diao and Csaba Szepesvári, \
        ICML/UAI/COLT Workshop on Abstraction in Reinforcement Learning, 2009",
    prose: include_str!("../prose/paper.md"),
    settings: include_str!("../settings.toml"),
    quick_settings: include_str!("../quick.toml"),
    experiments: &[
        Listed::of::<theorems::Theorems>(),
        Listed::of::<learning_curves::LearningCurves>(),
        Listed::of::<planning_rates::PlanningRates>(),
        Listed::of::<lambdas::Lambdas>(),
        Listed::of::<planning_steps::PlanningSteps>(),
        Listed::of::<learned_models::LearnedModels>(),
        Listed::of::<tuned::Comparison>(),
        Listed::of::<recency::Recency>(),
        Listed::of::<control::Control>(),
    ],
};
