//! Counts of the calls of a domain that `Effort` leaves out, and the source of a skill's effects.

use std::cell::Cell;

use skill_bootstrap::{Attributes, Effects, Term};

/// What a domain tells an agent, besides its model and its heuristic.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Advice {
    /// `Domain::assume`, a model of a skill's effects.
    Effect,
    /// `Domain::features` and `Domain::properties`, which say what matters to a skill.
    Hint,
    /// `Domain::holds`.
    Predicate,
}

/// The source of the skills' effects, by which a planner ranks skills.
#[derive(Clone, Debug)]
pub(crate) enum EffectModel {
    /// The effects that each agent has learned, which [`Pupil::view`](crate::curriculum::Pupil::view) puts here.
    Learned(Option<Effects>),
    /// The effects that we wrote.
    Written,
    None,
}

impl EffectModel {
    /// The answer to `Domain::assume`, where `written` gives ours.
    pub(crate) fn assume<D: Attributes>(
        &self,
        domain: &D,
        state: &D::State,
        atom: Term,
        written: fn(&D::State, Term) -> Option<D::State>,
    ) -> Option<D::State> {
        let assumed = match self {
            Self::Written => written(state, atom),
            Self::Learned(Some(effects)) => effects.predict(domain, state, atom),
            Self::Learned(None) | Self::None => return None,
        };
        Advice::Effect.count();
        assumed
    }
}

thread_local! {
    // Runs share their domain, but each stays on one thread.
    static CALLS: [Cell<u64>; 3] = const { [const { Cell::new(0) }; 3] };
}

impl Advice {
    /// Records one call.
    pub(crate) fn count(self) {
        CALLS.with(|calls| calls[self as usize].update(|calls| calls + 1));
    }
}

/// Counts the calls that this thread makes from its start on.
pub(crate) struct Tally([u64; 3]);

impl Tally {
    pub(crate) fn start() -> Self {
        Self(CALLS.with(|calls| calls.each_ref().map(Cell::get)))
    }

    pub(crate) fn calls(&self, advice: Advice) -> f64 {
        (Self::start().0[advice as usize] - self.0[advice as usize]) as f64
    }
}

#[cfg(test)]
mod tests {
    use mdp_domains::chimp::Room;
    use skill_bootstrap::Domain;

    use super::*;
    use crate::chimp_world::{WORLD, get_the_banana};
    use crate::curriculum::{Problem, World};

    #[test]
    fn a_tally_counts_only_what_is_told_after_its_start() {
        let Problem { start, goal } = get_the_banana(Room::classic(1));
        let told = WORLD.with_effect_model(EffectModel::Written);
        told.assume(&start, goal[0]);
        let tally = Tally::start();
        for world in [told, WORLD.with_effect_model(EffectModel::None)] {
            world.assume(&start, goal[0]);
            world.holds(&start, goal[0]);
            world.heuristic(&start, &goal);
        }
        let kinds = [Advice::Effect, Advice::Hint, Advice::Predicate];
        assert_eq!(kinds.map(|advice| tally.calls(advice)), [1.0, 0.0, 2.0]);
    }
}
