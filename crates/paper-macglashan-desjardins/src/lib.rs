#![doc = include_str!("../README.md")]

mod advice;
mod chimp;
mod chimp_world;
mod curriculum;
mod execution;
mod pictures;
mod questions;
mod rivals;
mod seeding;
mod settings;
mod taxi;
mod taxi_world;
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
        Listed::of::<seeding::Seeding>(),
        Listed::of::<transfer::Transfer>(),
        Listed::of::<execution::Execution>(),
        Listed::of::<chimp::ChimpSkills>(),
        Listed::of::<questions::Questions>(),
    ],
};
