//! Thin-wall drawings and Foster and Dayan's dynamics.

use mdp_core::StateId;
use mdp_domains::maze::{BuiltInMaze, Direction, Dynamics, Maze};

const HOOK: &str = "+--+--+\n|S |G |\n+  +  +\n|     |\n+--+--+\n";

#[test]
fn built_in_mazes_have_their_sizes() {
    assert_eq!(BuiltInMaze::ALL.map(|maze| maze.maze().cells().len()), [96, 98, 392, 256, 104]);
}

#[test]
fn a_wall_blocks_both_ways() {
    let maze: Maze = HOOK.parse().unwrap();
    assert_eq!((maze.starts(), maze.goals()), (&[StateId(0)][..], &[StateId(1)][..]));
    assert_eq!(maze.neighbour(StateId(0), Direction::East), None);
    assert_eq!(maze.neighbour(StateId(1), Direction::West), None);
    assert_eq!(maze.neighbour(StateId(0), Direction::South), Some(StateId(2)));
}

#[test]
fn moves_follow_section_2() {
    let mdp = HOOK.parse::<Maze>().unwrap().mdp(Dynamics::FosterDayan).unwrap();
    let outcomes = |direction: Direction| -> Vec<_> {
        let choice = mdp.find_choice(StateId(3), direction.action()).unwrap();
        choice
            .outcomes()
            .map(|o| (o.next.0, (o.probability * 1e6).round() / 1e6, o.reward))
            .collect()
    };
    assert_eq!(outcomes(Direction::North), [(1, 0.9, 0.0), (2, 0.1, -1.0)]);
    assert_eq!(outcomes(Direction::East), [(1, 0.5, 0.0), (2, 0.5, -1.0)]);
    assert!(mdp.is_terminal(StateId(1)));
}

#[test]
fn a_malformed_drawing_is_refused_with_its_place() {
    for (text, message) in [
        ("", "no cells"),
        ("+--+\n|? |\n+--+", "line 2, column 2: found '?'"),
        ("+--+\n|  |  |\n+--+", "line 2 has 7 characters"),
        ("+--+--+\n|\n+--+", "line 3 has 4 characters"),
        ("+--+\n|  |", "line 2: the maze ends without its bottom wall"),
        ("+--+\n|  |\n+- +", "line 3, column 3"),
    ] {
        let error = text.parse::<Maze>().unwrap_err().to_string();
        assert!(error.contains(message), "{text:?} gave {error:?}");
    }
}
