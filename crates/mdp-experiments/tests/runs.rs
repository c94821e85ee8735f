//! Seeded runs, tuning, curves and pictures.

use std::convert::Infallible;

use mdp_core::Seed;
use mdp_domains::maze::Maze;
use mdp_experiments::{Curves, Runner, TuningError, maze_grid};

#[test]
fn results_and_errors_do_not_depend_on_the_threads() {
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let runner = Runner::silent();
            let seeds = runner.run("", Seed::new(1), 50, |_, seed| Ok::<_, Infallible>(seed));
            let failure =
                runner.run("", Seed::new(1), 50, |job, _| if job < 7 { Ok(()) } else { Err(job) });
            (seeds, failure)
        })
    };
    assert_eq!(on(1), on(4));
    assert_eq!(on(4).1, Err(7));
}

#[test]
fn variants_share_seeds_with_each_other_but_not_with_tuning() {
    let (runner, seed) = (Runner::silent(), Seed::new(1));
    let seeds =
        runner.run_each("", seed, &[0, 1], 3, |_, _, seed| Ok::<_, Infallible>(seed)).unwrap();
    assert_eq!(seeds[0], seeds[1]);
    assert_ne!(seeds[0][0], seeds[0][1]);

    let loss = |&rate: &f64, _, seed| match rate {
        _ if seeds[0].contains(&seed) => Err("a reported seed"),
        9.0.. => Ok(f64::INFINITY),
        _ => Ok((rate - 2.0).abs()),
    };
    assert_eq!(runner.tune("", seed, &[9.0, 1.0, 2.5], 3, loss).unwrap().best, 2.5);
    assert_eq!(runner.tune("", seed, &[9.0], 3, loss), Err(TuningError::NoCandidate));
}

#[test]
fn curves_give_means_and_excess() {
    let base = Curves::new([10.0, 20.0], vec![vec![4.0, 2.0], vec![8.0, 2.0]]).unwrap();
    let slow = Curves::new([10.0, 20.0], vec![vec![6.0, 4.0], vec![12.0, 4.0]]).unwrap();
    assert_eq!(base.run_means(), [3.0, 5.0]);
    let excess = slow.percent_over(&base).unwrap();
    assert_eq!([excess[0].1.bounds(), excess[1].1.bounds()], [[50.0; 2], [100.0; 2]]);
    assert!(base.at(15.0).is_err() && Curves::new([1.0], vec![vec![]]).is_err());
}

#[test]
fn a_picture_has_the_inner_walls_of_its_maze() {
    let maze: Maze = "+--+--+\n|  |  |\n+  +--+\n|     |\n+--+--+".parse().unwrap();
    assert_eq!(maze_grid(&maze).walls, [[(0, 1), (1, 1)], [(1, 1), (1, 2)]]);
}

#[test]
fn stretches_average_the_episodes_since_the_last_checkpoint() {
    let runs = [[9.0, 4.0, 2.0], [7.0, 1.0, 1.0]];
    let curves = Curves::of_stretches(&[1, 3], &runs).unwrap();
    assert_eq!([curves.at(1.0).unwrap(), curves.at(3.0).unwrap()], [[9.0, 7.0], [3.0, 1.0]]);
    for ends in [&[1, 4][..], &[2, 2], &[]] {
        assert!(Curves::of_stretches(ends, &runs).is_err());
    }
}
