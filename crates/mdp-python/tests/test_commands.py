"""Each function against the command, and what all results and calls share."""

import json
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas
import pytest
from scipy import sparse

import mdp_lab
from mdp_lab import Model

ROOMS = "builtin:four-rooms"


def command(*arguments: object) -> subprocess.CompletedProcess[str]:
    program = Path(sys.executable).with_name("mdp-lab")
    return subprocess.run(
        [program, *map(str, arguments)], capture_output=True, text=True, check=False
    )


CALLS: dict[str, Callable[..., Any]] = {
    "solve --slip 0.2 --goal 1,1": lambda **it: mdp_lab.solve(ROOMS, slip=0.2, goal=(1, 1), **it),
    "evaluate --policy uniform --horizon 9": lambda **it: mdp_lab.evaluate(
        ROOMS, "uniform", horizon=9, **it
    ),
    "basis -k 4 --eigenoptions 2": lambda **it: mdp_lab.basis(ROOMS, 4, eigenoptions=2, **it),
    "minimize --no-recoding": lambda **it: mdp_lab.minimize(ROOMS, no_recoding=True, **it),
    "fragment --fragments 4 --seed 3": lambda **it: mdp_lab.fragment(ROOMS, 4, seed=3, **it),
    "options --from eigen": lambda **it: mdp_lab.options(ROOMS, "eigen", **it),
}


@pytest.mark.parametrize("line", CALLS)
def test_a_function_writes_the_files_of_its_command(line: str, tmp_path: Path) -> None:
    name, *options = line.split()
    assert command(name, ROOMS, *options, "--out", tmp_path / "theirs").returncode == 0
    result = CALLS[line](out=tmp_path / "ours")
    theirs, ours = (
        {path.name: path.read_bytes() for path in (tmp_path / side).iterdir()}
        for side in ("theirs", "ours")
    )
    assert ours == theirs
    drawn = {name: text.decode() for name, text in theirs.items() if name.endswith(".svg")}
    assert drawn and result.pictures == drawn


@pytest.mark.parametrize("line", CALLS)
def test_a_result_shows_itself_and_pickles(line: str) -> None:
    result = CALLS[line]()
    restored = pickle.loads(pickle.dumps(result))
    assert restored.to_frame().equals(result.to_frame()) and len(result.to_frame()) >= 104
    assert repr(restored) == repr(result) and "104 states" in repr(result)
    assert "<img" in restored._repr_html_()


def test_the_arrays_are_those_of_the_json(fixtures: Path) -> None:
    def printed(*arguments: object) -> Any:
        return json.loads(command(*arguments, "--json").stdout)

    machine = fixtures / "machine.csv"
    rows = printed("solve", machine, "--discount", 0.9, "--q-values")["states"]
    solution = mdp_lab.solve(machine, discount=0.9)
    for state, row in enumerate(rows):
        assert solution.values[state] == row["value"]
        assert solution.actions[solution.policy[state]] == row["action"]
        q = zip(solution.actions, solution.q[state], strict=True)
        assert {action: value for action, value in q if value > -np.inf} == row["q"]

    theirs, basis = (
        printed("basis", ROOMS, "--eigenoptions", 2),
        mdp_lab.basis(ROOMS, eigenoptions=2),
    )
    assert basis.eigenvalues.tolist() == theirs["eigenvalues"]
    names = np.array([*basis.actions, None])[basis.eigenoptions.T]
    assert names.tolist() == [option["actions"] for option in theirs["eigenoptions"]]


def test_a_hierarchy_is_a_file_or_its_text(fixtures: Path) -> None:
    tasks = fixtures / "taxi.toml"
    plans = [mdp_lab.plan("builtin:taxi", hierarchy=it) for it in (tasks, tasks.read_text())]
    optimum = mdp_lab.solve("builtin:taxi").start_value
    for plan in (*plans, pickle.loads(pickle.dumps(plans[0]))):
        assert plan.start_value == pytest.approx(optimum)
        assert len(plan.to_frame()) == len(plan.values)


def test_a_quotient_has_the_values_of_its_model() -> None:
    quotient = mdp_lab.minimize("builtin:taxi")
    small = mdp_lab.solve(pickle.loads(pickle.dumps(quotient.model)), discount=0.9)
    assert quotient.blocks < len(quotient.states)
    whole = mdp_lab.solve("builtin:taxi", discount=0.9)
    assert np.allclose(small.values[quotient.block_of], whole.values)


def test_a_saved_model_opens_and_arrays_point_here(tmp_path: Path) -> None:
    Model.from_arrays([[[0.5, 0.5], [0, 1]]], [3, 0], start=0).save(tmp_path / "m.mdpb")
    assert mdp_lab.solve(tmp_path / "m.mdpb").start_value == pytest.approx(6)
    np.save(tmp_path / "P.npy", np.eye(2))
    assert "from_arrays" in command("solve", tmp_path / "P.npy").stderr


def test_policies_in_every_form(fixtures: Path) -> None:
    model = mdp_lab.load(fixtures / "machine.csv")
    best = mdp_lab.solve(model, discount=0.9)
    named = dict(best.to_frame()["action"])
    for policy in (best, best.policy, named, np.eye(len(model.actions))[best.policy]):
        assert np.allclose(mdp_lab.evaluate(model, policy, discount=0.9).values, best.values)
    for bad, words in [([0, 0], "shape"), ([0, 0, 0], "offers only"), ([0, 0, 9], "from 0 to")]:
        with pytest.raises(ValueError, match=words):
            mdp_lab.evaluate(model, bad, discount=0.9)


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"discount": 2}, "discount"),
        ({"discount": np.nan}, "discount"),
        ({"discount": "high"}, "discount cannot be"),
        ({"horizon": -1}, "horizon cannot be"),
        ({"horizon": 3, "average": True}, "`average`"),
        ({"objective": "best"}, "max"),
        ({"goal": (99, 99)}, "`goal`"),
        ({"goal": np.arange(104) == 5}, "no mask"),
        ({"start": np.eye(104)[5]}, "no mask or weights"),
        ({"threads": 0}, "threads"),
    ],
)
def test_bad_keywords_are_refused_by_name(keywords: dict[str, Any], words: str) -> None:
    with pytest.raises(ValueError, match=words):
        mdp_lab.solve(ROOMS, **keywords)


def test_a_note_is_a_warning_at_the_callers_line(fixtures: Path) -> None:
    with pytest.warns(mdp_lab.Note, match="estimated from a log") as notes:
        mdp_lab.load(fixtures / "machine-log.csv", format="log")
    assert notes[0].filename == __file__


@pytest.mark.parametrize("size", [2, 5000])
def test_ctrl_c_stops_a_long_call_that_has_released_the_gil(size: int) -> None:
    # The increments of a cycle never settle, so this horizon would take hours.
    cycle = sparse.eye_array(size, k=1) + sparse.eye_array(size, k=1 - size)
    model = Model.from_arrays([cycle], np.arange(size))
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        mdp_lab.solve(model, horizon=4_000_000_000)


def taxi_value(discount: float) -> float | None:
    return mdp_lab.solve("builtin:taxi", discount=discount).start_value


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_gets_threads_of_its_own() -> None:
    here = [taxi_value(0.9), taxi_value(0.95)]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(taxi_value, [0.9, 0.95]).get(timeout=120) == here


def test_reproduce_gives_the_report_of_the_command(tmp_path: Path) -> None:
    report = mdp_lab.reproduce("wolfe", quick=True)
    assert command("reproduce", "wolfe", "--quick", "--out", tmp_path).returncode == 0
    assert report.details == json.loads((tmp_path / "wolfe" / "report.json").read_text())
    assert "verdict" in pickle.loads(pickle.dumps(report)).to_frame()
    assert "wolfe" in mdp_lab.list()["papers"]
    with pytest.raises(ValueError, match="wolfe"):
        mdp_lab.reproduce("wolf")


def test_a_pickled_model_keeps_its_goal_its_seed_and_its_forbidden_actions() -> None:
    coin = Model.from_arrays([[[0, 0.25, 0.75], [0, 1, 0], [0, 0, 1]]], [0, 0, 0], start=0)
    restored = pickle.loads(pickle.dumps(mdp_lab.load(coin, goal=1)))
    assert mdp_lab.solve(restored, reach=True).start_value == pytest.approx(0.25)

    seeded = mdp_lab.load(mdp_lab.minimize(ROOMS).model, seed=5)
    copies = (seeded, pickle.loads(pickle.dumps(seeded)))
    first, second = (mdp_lab.compare(it, features="table", runs=2).results for it in copies)
    assert first == second

    costs = pickle.loads(pickle.dumps(Model.from_arrays([[[1]], [[1]]], [[1, np.inf]])))
    with pytest.raises(ValueError, match="infinitely good"):
        mdp_lab.solve(costs, discount=0.5)


def test_a_frame_names_variables() -> None:
    line = Model.from_arrays([np.eye(3, k=1)], [-1, -1, 0])
    variables = pandas.DataFrame({"depth": [30, 20, 10]})
    assert "depth" in mdp_lab.solve(line, variables=variables).pictures["values.svg"]


def test_children_share_out_their_parents_on_every_level() -> None:
    found = mdp_lab.fragment(ROOMS, 2, children=[2, 3])
    (leaves,) = found.deeper_memberships
    assert found.child_membership is not None and found.child_membership.shape == (104, 4)
    assert np.allclose(leaves.reshape(104, 2, 6).sum(axis=2), found.membership, atol=1e-3)
