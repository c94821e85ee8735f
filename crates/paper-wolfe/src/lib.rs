#![doc = include_str!("../README.md")]

mod approximation;
mod equations;
mod flat_sizes;
mod krylov;
mod lemmas;
mod margins;
mod roll_outs;
mod saving;
mod settings;
mod sizes;
mod taxi_sizes;
mod time_indexed;
mod two_rooms;
mod work;
mod world;

use mdp_experiments::paper::{Listed, Reproduction};

/// The paper, ready to be reproduced.
pub static PAPER: Reproduction = Reproduction {
    name: "wolfe",
    title: "Finding Equivalences Among Abstract Actions",
    citation: "Alicia Peregrin Wolfe, ICML/UAI/COLT Workshop on Abstraction in Reinforcement Learning, 2009",
    prose: include_str!("../prose/paper.md"),
    settings: include_str!("../settings.toml"),
    quick_settings: include_str!("../quick.toml"),
    experiments: &[
        Listed::of::<equations::Equations>(),
        Listed::of::<lemmas::Lemmas>(),
        Listed::of::<taxi_sizes::TaxiSizes>(),
        Listed::of::<saving::Saving>(),
        Listed::of::<flat_sizes::FlatSizes>(),
        Listed::of::<krylov::KrylovBases>(),
        Listed::of::<time_indexed::TimeIndexed>(),
        Listed::of::<two_rooms::TwoRooms>(),
        Listed::of::<approximation::Approximation>(),
    ],
};
