#![doc = include_str!("../README.md")]

mod advice;
mod chimp;
mod chimp_world;
mod courses;
mod curriculum;
mod execution;
mod macros;
mod pictures;
mod questions;
mod raw_features;
mod rivals;
mod scores;
mod seeding;
mod settings;
mod taxi;
mod taxi_world;
mod trained_with_fuel;
mod transfer;
mod variants;

use mdp_experiments::paper::{Listed, Reproduction};

/// The paper, ready to be reproduced.
pub static PAPER: Reproduction = Reproduction {
    name: "macglashan-desjardins",
    title: "Hierarchical Skill Learning for High-Level Planning",
    citation: "James MacGlashan and Marie desJardins, ICML/UAI/COLT Workshop on Abstraction in Reinforcement \
        Learning, 2009",
    prose: include_str!("../prose/paper.md"),
    settings: include_str!("../settings.toml"),
    quick_settings: include_str!("../quick.toml"),
    experiments: &[
        Listed::of::<taxi::TaxiSkills>(),
        Listed::of::<trained_with_fuel::TrainedWithFuel>(),
        Listed::of::<seeding::Seeding>(),
        Listed::of::<transfer::Transfer>(),
        Listed::of::<execution::Execution>(),
        Listed::of::<chimp::ChimpSkills>(),
        Listed::of::<macros::MacroActions>(),
        Listed::of::<raw_features::RawFeatures>(),
        Listed::of::<questions::Questions>(),
    ],
};
