//! An observer hears every iteration, changes no result, and can stop any fit.

use std::fmt::Debug;
use std::sync::Mutex;

use mdp_core::observe::{Event, EventLimit, Observer, Stopped};
use mdp_core::{Seed, StateId};
use mdp_domains::maze::Dynamics;
use value_mixtures::{
    FitError, FlatMixture, FragmentSearch, GoalSpread, HierarchicalMixture, LinearMixture,
};

use crate::{planes, rooms, steps};

/// The result of `fit`, after a check that it counted from 1 to its `total`.
pub(crate) fn counting_to<T>(total: u64, fit: impl FnOnce(&dyn Observer) -> T) -> T {
    let counts = Mutex::new(Vec::new());
    let result = fit(&|event: Event<'_>| {
        if let Event::Progress(progress) = event {
            counts.lock().unwrap().push((progress.done, progress.total));
        }
        Ok(())
    });
    assert_eq!(
        counts.into_inner().unwrap(),
        Vec::from_iter((1..=total).map(|done| (done, Some(total))))
    );
    result
}

#[track_caller]
fn stops_anywhere<T: Debug + PartialEq>(
    unobserved: T,
    fit: impl Fn(&dyn Observer) -> Result<T, FitError>,
) {
    let all = EventLimit::new(u64::MAX);
    assert_eq!(fit(&all).unwrap(), unobserved);
    let last = all.heard() - 1;
    for limit in [0, 1, last / 3, last / 2, last - 1, last].map(EventLimit::new) {
        assert_eq!(fit(&limit).unwrap_err(), FitError::Stopped(Stopped));
    }
}

#[test]
fn every_fit_counts_its_iterations_and_can_be_stopped() {
    let (values, places) = planes();
    let seed = Seed::new(0);
    let ascent = FlatMixture::new(2).iterations(3).restarts(2);
    for (flat, iterations) in [(FlatMixture::new(2), 8), (ascent, 6)] {
        stops_anywhere(flat.fit(&values, seed).unwrap(), |it| flat.observer(it).fit(&values, seed));
        let both = HierarchicalMixture::new(flat, 2);
        let fit = |it: &dyn Observer| both.observer(it).fit(&values, seed);
        counting_to(2 * iterations, fit).unwrap();
        stops_anywhere(both.fit(&values, seed).unwrap(), fit);
    }
    let linear = LinearMixture::new(ascent);
    let fit = |it: &dyn Observer| linear.observer(it).fit(&values, &places, seed);
    counting_to(12, fit).unwrap();
    stops_anywhere(linear.fit(&values, &places, seed).unwrap(), fit);

    let search = FragmentSearch::new(4);
    stops_anywhere(search.fit(&values, seed).unwrap(), |it| search.observer(it).fit(&values, seed));
    let mdp = rooms(9, 2).0.mdp(Dynamics::Slip(0.2)).unwrap();
    let spread = GoalSpread::new(6);
    stops_anywhere(spread.pick(&mdp, seed).unwrap(), |it| spread.observer(it).pick(&mdp, seed));
}

#[test]
fn the_history_holds_what_each_shorter_fit_ends_with() {
    let values = steps(&rooms(9, 2).0, 0.0, 8, 0);
    let mixture = |iterations| FlatMixture::new(4).iterations(iterations).restarts(1);
    let history = mixture(5).history(&values, Seed::new(3)).unwrap();
    assert_eq!(history.len(), 5);
    for (iterations, memberships) in (1..).zip(history) {
        let fit = mixture(iterations).fit(&values, Seed::new(3)).unwrap();
        let mut expected = Vec::new();
        for state in (0..values.state_count() as u32).map(StateId) {
            fit.features().row(state).for_each(|_, share| expected.push(share));
        }
        assert_eq!(memberships, expected);
    }
}
