//! Every way of writing a maze, clean and as people save it.

use std::f64::consts::SQRT_2;

use mdp_core::{Seed, Solver, StateId};
use mdp_domains::maze::{Direction, Dynamics, Maze, MazeError};
use rand::RngExt;

#[track_caller]
fn maze(text: &str) -> Maze {
    text.parse().unwrap_or_else(|error| panic!("{text:?}: {error}"))
}

fn moving_ai(rows: &[&str]) -> String {
    format!(
        "type octile\nheight {}\nwidth {}\nmap\n{}\n",
        rows.len(),
        rows[0].len(),
        rows.join("\n")
    )
}

#[test]
fn spellings_of_one_grid_agree() {
    for text in [
        "s-x\n-wg",
        "A #\n #G",
        "\u{feff}S.#\r\n.#G\r\n",
        "S.#\r.#G\r",
        "\n\nS.#  \n\n.#G\t\n\n",
        "    S.#\n    .#G\n",
        "\tS.#\n\t.#G\n",
        "2,3\nS.#\n.#G",
        "2, 3\n\n  S.#\n  .#G\n",
        "S . #\n. # G",
        "  s  -  x \n\n  -  w  g\n",
        "S\t.\t#\n.\t#\tG",
        "2 3\nS . #\n. # G",
        "201\n013",
        "2 0 1\n0 1 3\n",
        "My maze;;\n;;\n2;0;1\n0;1;3\n",
        "[[2, 0, 1],\n [0, 1, 3]]",
        "2.000e+00 0.000e+00 1.000e+00\n0.000e+00 1.000e+00 3.000e+00",
    ] {
        assert_eq!(maze(text), maze("S.#\n.#G"), "{text:?}");
    }
}

#[test]
fn spellings_of_a_lake_agree() {
    let lake = maze("S.H\n..G");
    assert_eq!((lake.pits(), lake.goals()), (&[StateId(2)][..], &[StateId(5)][..]));
    let drawn = "+--+--+--+\n|S     H |\n+  +  +  +\n|      G |\n+--+--+--+";
    for text in ["SFH\nFFG", "  sfh\n\n  ffg\n", "S F H\nF F G", "204\n003", "2,0,4\n0,0,3", drawn]
    {
        assert_eq!(maze(text), lake, "{text:?}");
    }
    let mdp = lake.clone().with_pit_reward(-7.0).unwrap().mdp(Dynamics::Slip(0.0)).unwrap();
    assert!(mdp.is_terminal(StateId(2)));
    assert_eq!(mdp.find_choice(StateId(1), Direction::East.action()).unwrap().rewards, [-7.0]);
    assert_eq!(mdp.transition_count(), lake.transition_count(Dynamics::Slip(0.0)));
    assert!(lake.with_pit_reward(f64::NAN).is_err());
}

#[test]
fn spaces_are_floor_even_where_an_editor_stripped_them() {
    assert_eq!(maze("S\n# #\n  G"), maze("S..\n#.#\n..G"));
    assert_eq!(maze(" S \n   \n G "), maze(".S.\n...\n.G."));
    assert_eq!(maze("3,3\nS #\n\n# G"), maze("S.#\n...\n#.G"));
    assert_eq!(maze("  #####\n  #S G#  \n\n  #####"), maze("#####\n#S.G#\n#####"));
}

#[test]
fn spaces_beside_dots_are_floor_where_the_rows_or_a_size_line_show_it() {
    assert_eq!(maze("S. #\n#..G"), maze("S..#\n#..G"));
    assert_eq!(maze("2,5\nS . #\n. # G"), maze("S...#\n..#.G"));
    assert_eq!(maze("2,5\n# # #\nS   G"), maze("#.#.#\nS...G"));
}

#[test]
fn a_drawing_may_have_a_title_an_indent_and_a_door() {
    let clean = maze("+--+--+\n|S |G |\n+  +  +\n|     |\n+--+--+");
    assert_eq!(maze("Hook\r\r  +--+--+\r  |s |g |\r  +  +  +\r  |\r  +--+--+\r"), clean);
}

#[test]
fn faults_are_refused_with_their_place() {
    for (text, message) in [
        ("S..\n.?G", "line 2, column 2: found '?'"),
        ("S..\r.éG", "line 2, column 2: found 'é'"),
        ("S..\n+.G", "line 2, column 1: found '+'"),
        ("Rooms\nS.G", "no title"),
        ("S..\n.G", "line 2 has 2 cells where 3 belong"),
        ("S #\n\n# G", "line 2 is blank"),
        ("S . .\n. ? G", "line 2, column 3: found '?'"),
        ("S . .\n. G", "line 2 has 2 cells where 3 belong"),
        ("# # # # #\n# S   G #\n# # # # #", "line 1: its spaces may be floor"),
        ("S . .\n. .#\n. . G", "line 1: its spaces may be floor"),
        ("#######\n# S . #\n# . G #\n#######", "line 2: its spaces may be floor"),
        ("3,3\nS.G", "line 1 announces 3 rows, but 1 follow"),
        ("1,9000000\nS G", "line 2 has 3 cells"),
        ("1,99999999999\nS G", "at most"),
        ("2 0\n5 3", "line 2, column 1: found '5'"),
        ("2 0\n10 3", "line 2, column 1"),
        ("2,0,0\n0,,3", "line 2 has 2 cells"),
        ("###", "no cells"),
        ("type octile\nheight 2\nwidth 2\nmap\n..", "line 2 announces 2 rows"),
        ("type octile\nheight 1\nwidth 2\nmap\n.#", "line 5, column 2"),
        ("type octile\nheight 99999\nwidth 99999\nmap\n..", "at most"),
        ("type octile\nheight 1", "'width N'"),
    ] {
        let error = text.parse::<Maze>().unwrap_err().to_string();
        assert!(error.contains(message), "{text:?} gave {error:?}");
    }
}

#[test]
fn other_text_is_told_from_a_maze_with_a_wrong_cell() {
    for text in [
        "numStates 2\ntransition 0 0 0 2 0.5\n",
        "0.5 0.5\n0.25 0.75\n",
        "{\"P\": [[[[1, 0, 5, true]]]]}",
    ] {
        assert_eq!(text.parse::<Maze>(), Err(MazeError::OtherText), "{text}");
    }
    for text in ["Sooo\noLoL\noooG", "My first maze\nS..\n..G", "2 0 5\n0 5 3"] {
        assert!(matches!(text.parse::<Maze>(), Err(MazeError::Character { .. })), "{text}");
    }
}

#[test]
fn two_mazes_are_not_joined() {
    for one in ["S.#\n..G", "2 0\n1 3", "+-+-+\n|S G|\n+-+-+"] {
        let line = one.lines().count() + 2;
        assert_eq!(format!("{one}\n\n{one}").parse::<Maze>(), Err(MazeError::SecondMaze { line }));
    }
    assert_eq!(maze("S.#\n...\n\n#..\n..G").rows(), 4);
}

#[test]
fn transitions_are_counted_without_being_built() {
    let maze = maze("S..#\n.#.G\n..#.");
    for dynamics in [Dynamics::Slip(0.0), Dynamics::Slip(0.2), Dynamics::FosterDayan] {
        assert_eq!(maze.transition_count(dynamics), maze.mdp(dynamics).unwrap().transition_count());
    }
}

#[test]
fn moving_ai_maps_have_diagonals_that_cut_no_corner() {
    for (rows, length) in [(["GS", ".."], SQRT_2), ([".T", ".."], 2.0), (["..", "T."], 2.0)] {
        let map = maze(&moving_ai(&rows));
        assert!(map.starts().is_empty() && map.goals().is_empty());
        let mdp = map.with_goals([(1, 1)]).unwrap().mdp(Dynamics::Slip(0.0)).unwrap();
        let value = Solver::new().solve(&mdp).unwrap().values()[0];
        assert!((value + length).abs() < 1e-6, "{rows:?} gave {value}");
    }
}

#[test]
fn water_is_crossed_but_not_entered_from_land() {
    let map = maze(&moving_ai(&[".WW"]));
    assert_eq!(map.neighbour(StateId(0), Direction::East), None);
    assert_eq!(map.neighbour(StateId(1), Direction::East), Some(StateId(2)));
}

#[test]
fn damaged_text_never_panics() {
    let map = moving_ai(&["..T", "W.@"]);
    let samples = [
        "2,3\nS #\n.#G\n",
        "2 0 1\n0 1. 3\n",
        "+--+-+\n|S |G|\n+--+-+\n",
        " S \n\n# G",
        "S . #\n. # G",
        "SFFH\nFHFG",
        &map,
    ];
    let alphabet: Vec<char> = " \t\r\n+-|#.SGFH0149,;é\u{a0}\u{2003}".chars().collect();
    let mut rng = Seed::new(0).rng();
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(20_000, |rounds| rounds.parse().unwrap());
    let mut accepted = 0;
    for round in 0..rounds {
        let mut text: Vec<char> = samples[round % samples.len()].chars().collect();
        for _ in 0..rng.random_range(1..6) {
            let start = rng.random_range(0..=text.len());
            let end = text.len().min(start + rng.random_range(0..3));
            let fresh = alphabet[rng.random_range(0..alphabet.len())];
            text.splice(start..end, std::iter::repeat_n(fresh, rng.random_range(0..3)));
        }
        if let Ok(maze) = String::from_iter(text).parse::<Maze>() {
            assert_eq!(maze.mdp(Dynamics::Slip(0.1)).unwrap().state_count(), maze.cells().len());
            accepted += 1;
        }
    }
    assert!(accepted > rounds / 100);
}
