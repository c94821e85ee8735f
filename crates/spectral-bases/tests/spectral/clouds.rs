use std::collections::BTreeSet;
use std::f64::consts::TAU;

use mdp_core::continuous::PointCloud;
use mdp_core::{FeatureBuffer, Features, Rng, Seed, Simulator, Step, UnavailableAction};
use rand::RngExt;
use spectral_bases::{CloudBasis, Eigensolver, Laplacian, Rrt};

const POINTS: u32 = 600;

fn on_circle(turns: f64) -> [f64; 2] {
    [libm::cos(TAU * turns), libm::sin(TAU * turns)]
}

fn circle() -> PointCloud {
    PointCloud::new((0..POINTS).map(|at| on_circle(f64::from(at) / f64::from(POINTS)))).unwrap()
}

#[test]
fn a_circle_has_the_spectrum_of_a_circulant() {
    let graph = CloudBasis::new(1).neighbours(4).graph(&circle()).unwrap();
    let spectrum = Eigensolver::new(5).laplacian(Laplacian::Combinatorial).solve(&graph).unwrap();
    for (value, waves) in spectrum.values().iter().zip([0.0, 1.0, 1.0, 2.0, 2.0]) {
        let angle = TAU * waves / f64::from(POINTS);
        assert!(
            (value - (4.0 - 2.0 * libm::cos(angle) - 2.0 * libm::cos(2.0 * angle))).abs() < 1e-12
        );
    }
}

#[test]
fn unseen_states_of_a_circle_get_its_sine_and_cosine() {
    let features = CloudBasis::new(2).skip(1).neighbours(4).fit(circle()).unwrap();
    let at = |turns| {
        let mut values = [0.0; 2];
        features.vector(&on_circle(turns), &mut FeatureBuffer::default()).add_to(&mut values, 1.0);
        values
    };
    // Whatever the phase, the inner product of two states' features is the cosine between them.
    for turns in [0.0123, 0.3001, 0.777] {
        let product = at(turns)[0] * at(0.1)[0] + at(turns)[1] * at(0.1)[1];
        assert!((product * f64::from(POINTS) / 2.0 - libm::cos(TAU * (turns - 0.1))).abs() < 5e-3);
    }
    assert!(CloudBasis::new(600).skip(1).fit(circle()).is_err());
    assert!(CloudBasis::new(0).skip(1).fit(circle()).is_err());
    assert!(CloudBasis::new(2).neighbours(0).fit(circle()).is_err());
}

/// Moves in the plane, until it crosses x = 0.5.
struct Plane;

impl Simulator for Plane {
    type State = [f64; 2];
    type Action = [f64; 2];

    fn start(&self, _: &mut Rng) -> [f64; 2] {
        [0.0; 2]
    }

    fn step(
        &self,
        state: &[f64; 2],
        by: [f64; 2],
        _: &mut Rng,
    ) -> Result<Step<[f64; 2]>, UnavailableAction> {
        assert!(state[0] <= 0.5, "a terminal state was extended");
        let next = [state[0] + by[0], state[1] + by[1]];
        Ok(Step { next, reward: 0.0, terminal: next[0] > 0.5 })
    }
}

#[test]
fn a_tree_covers_more_than_a_walk_and_stops_at_terminal_states() {
    let mut rng = Seed::new(0).rng();
    let draw = |_: &[f64; 2], rng: &mut Rng| [(); 2].map(|()| rng.random_range(-0.02..0.02));
    let tree = Rrt::new([(-1.0, 1.0); 2]).grow(&Plane, 4000, draw, &mut rng).unwrap();
    assert!(tree.len() == 4000 && tree.iter().any(|state| state[0] > 0.5));

    let mut walk = vec![[0.0; 2]];
    for at in 1..4000 {
        let step = Plane.step(&walk[at - 1], draw(&walk[at - 1], &mut rng), &mut rng).unwrap();
        walk.push(if step.terminal { [0.0; 2] } else { step.next });
    }
    let cells = |states: &[[f64; 2]]| {
        states
            .iter()
            .map(|state| state.map(|x| (10.0 * x).floor() as i32))
            .collect::<BTreeSet<_>>()
            .len()
    };
    assert!(2 * cells(&tree) > 3 * cells(&walk), "{} against {}", cells(&tree), cells(&walk));
    assert!(Rrt::new([(0.0, 1.0)]).grow(&Plane, 2, draw, &mut rng).is_err());
}
