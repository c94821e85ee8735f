#![doc = include_str!("../README.md")]

mod balance;
mod costs;
mod equal_size;
mod feature_sets;
mod lab;
mod limits;
mod propositions;
mod rates;
mod settings;
mod sizes;
mod swing_up;
mod swingable;
mod table1;
mod trial;

use mdp_experiments::paper::{Listed, Reproduction};

/// The paper, ready to be reproduced.
pub static PAPER: Reproduction = Reproduction {
    name: "rohanimanesh-et-al",
    title: "Towards Feature Selection in Actor-Critic Algorithms",
    citation: "Khashayar Rohanimanesh, Nicholas Roy and Russ Tedrake, ICML/UAI/COLT Workshop on Abstraction in \
        Reinforcement Learning, 2009",
    prose: include_str!("../prose/paper.md"),
    settings: include_str!("../settings.toml"),
    quick_settings: include_str!("../quick.toml"),
    experiments: &[
        Listed::of::<propositions::Propositions>(),
        Listed::of::<limits::Limits>(),
        Listed::of::<table1::Table1>(),
        Listed::of::<equal_size::EqualSize>(),
        Listed::of::<rates::OtherRates>(),
        Listed::of::<sizes::Sizes>(),
        Listed::of::<swingable::Swingable>(),
        Listed::of::<swing_up::SwingUp>(),
    ],
};
