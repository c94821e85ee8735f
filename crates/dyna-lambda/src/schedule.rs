//! Step sizes that fall with time.

use mdp_core::learn::LearnError;

use crate::DynaError;

/// A step size as a function of the number of the transition or the episode, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Schedule {
    first: f64,
    decay: Decay,
    floor: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Decay {
    Never,
    ByStep { delay: f64 },
    ByEpisode { delay: f64 },
}

impl Schedule {
    /// 1/(T + 1) at transition T. As a recency weight, it makes all transitions count the same.
    pub const AVERAGE: Self = Self::by_step(0.5, 1.0);

    /// Always `size`.
    pub const fn constant(size: f64) -> Self {
        Self { first: size, decay: Decay::Never, floor: 0.0 }
    }

    /// `first` × (`delay` + 1)/(`delay` + T) at transition T, counted over all episodes.
    pub const fn by_step(first: f64, delay: f64) -> Self {
        Self { first, decay: Decay::ByStep { delay }, floor: 0.0 }
    }

    /// `first` × (`delay` + 1)/(`delay` + E) throughout episode E.
    pub const fn by_episode(first: f64, delay: f64) -> Self {
        Self { first, decay: Decay::ByEpisode { delay }, floor: 0.0 }
    }

    /// The same, but never below `floor`, so that it keeps tracking a world that changes.
    #[must_use]
    pub const fn at_least(self, floor: f64) -> Self {
        Self { floor, ..self }
    }

    #[inline]
    pub(crate) fn at(self, clock: Clock) -> f64 {
        let fallen = |delay: f64, count: u64| self.first * (delay + 1.0) / (delay + count as f64);
        let size = match self.decay {
            Decay::Never => self.first,
            Decay::ByStep { delay } => fallen(delay, clock.step),
            Decay::ByEpisode { delay } => fallen(delay, clock.episode),
        };
        size.max(self.floor)
    }

    pub(crate) fn largest(self) -> f64 {
        self.first.max(self.floor)
    }

    pub(crate) fn check(self, name: &'static str) -> Result<(), DynaError> {
        let delay = match self.decay {
            Decay::Never => 0.0,
            Decay::ByStep { delay } | Decay::ByEpisode { delay } => delay,
        };
        let allowed = "made of numbers that are finite and not negative";
        for value in [self.first, self.floor, delay] {
            LearnError::check(name, allowed, value, value >= 0.0 && value.is_finite())?;
        }
        Ok(())
    }
}

/// The numbers of the coming transition and of its episode.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Clock {
    pub(crate) step: u64,
    episode: u64,
    in_episode: bool,
}

impl Clock {
    pub(crate) const START: Self = Self { step: 1, episode: 1, in_episode: false };

    #[inline]
    pub(crate) fn tick(&mut self) {
        self.step = self.step.saturating_add(1);
        self.in_episode = true;
    }

    /// Ending an episode twice counts it once.
    #[inline]
    pub(crate) fn end_episode(&mut self) {
        if self.in_episode {
            self.episode = self.episode.saturating_add(1);
            self.in_episode = false;
        }
    }
}
