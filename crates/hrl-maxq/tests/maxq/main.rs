//! MAXQ against exact values, and against the methods that it must reduce to.
#![expect(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]

mod small_models;
mod taxi;

use hrl_maxq::{Agent, Maxq};
use mdp_core::{FiniteMdp, Seed};

fn train(settings: &Maxq, mdp: &FiniteMdp, episodes: usize, limit: u32) -> Agent {
    let (mut agent, mut rng) = (settings.agent().unwrap(), Seed::new(0).rng());
    for _ in 0..episodes {
        agent.episode(mdp, limit, &mut rng).unwrap();
    }
    agent
}
