import json
from contextlib import nullcontext
from itertools import count

import pytest

import exactpoly as ep
from exactpoly.polytopes import checkpoints
from exactpoly.polytopes.limits import Limits
from exactpoly.running import display
from tests.certificates import verified
from tests.polyhedra import cube, cut_polytope

CODE = "extended-hamming-8"


@pytest.fixture
def stop_after(monkeypatch):
    """Let the limits be looked at so many times, and raise the next time."""

    def arrange(looks, error=ep.TimeLimitError):
        clock = count()

        def check(self, size=0):
            if next(clock) == looks:
                raise error("stopped")

        monkeypatch.setattr(Limits, "check", check)
        return clock

    return arrange


@pytest.mark.parametrize("options", [{"symmetry": False}, {}, {"orbits": True}])
def test_whenever_a_run_stops_its_entries_are_true(stop_after, options):
    polytope, sizes = ep.fundamental_polytope(CODE), set()
    expected = set(map(str, ep.vertices(polytope).vertices))
    for looks in range(0, 330, 23):
        stop_after(looks)
        try:
            listing = ep.vertices(polytope, **options)
        except ep.TimeLimitError:
            continue
        stop_after(-1)
        found = list(map(str, listing.vertices))
        assert (
            len(set(found)) == len(found) == listing.counts["vertices"] and set(found) <= expected
        )
        assert listing.standing == "incomplete" or len(found) == len(expected)
        sizes.add(len(found))
    assert min(sizes) < len(expected)


def test_a_memory_limit_keeps_what_was_found(cli, tmp_path):
    arguments = "vertices", "random-3-4-12-1", "--cone", "--no-symmetry", "--memory-limit", "0.5"
    run = cli(*arguments, "--format", "json", "--certificate", tmp_path / "proof.json")
    assert (run.json["standing"], run.json["stopped"]) == ("incomplete", "memory limit")
    assert run.json["rays"] and "memory limit" in run.err
    assert "is not verified" in cli("check", tmp_path / "proof.json").out
    assert cli(*arguments, "--output", tmp_path / "part.ext").status == 0
    assert (tmp_path / "part.ext").read_text().startswith("* Stopped")
    assert cli(*arguments[:-1], "0").status == 2


def test_an_interrupt_is_kept_only_on_request(stop_after, cli):
    stop_after(200, KeyboardInterrupt)
    with pytest.raises(KeyboardInterrupt):
        ep.vertices(ep.fundamental_polytope(CODE), symmetry=False)
    stop_after(200, KeyboardInterrupt)
    answer = cli("vertices", CODE, "--no-symmetry", "--format", "json").json
    assert (answer["standing"], answer["stopped"]) == ("incomplete", "interrupt")


def test_a_property_never_holds_a_partial_list(stop_after):
    polytope = ep.Polyhedron(cut_polytope(6).description)
    stop_after(25)
    with pytest.raises(ep.TimeLimitError):
        len(polytope.facets)
    assert len(polytope.facets) == 368


@pytest.mark.parametrize("code_path", ["numpy"], indirect=True)  # kernels need no recursion here
def test_a_run_resumes_wherever_it_was_stopped(stop_after, eager, code_path, tmp_path):
    polytope, path = ep.fundamental_polytope("hamming-7-4"), tmp_path / "run.json"
    clock = stop_after(-1)
    expected = ep.vertices(polytope, orbits=True, checkpoint=path).to_dict()
    whole, depths, resumed = next(clock), set(), []
    for looks in range(whole - 1, whole // 4, -(whole // 10)):
        path.unlink()
        stop_after(looks)
        partial = ep.vertices(polytope, orbits=True, checkpoint=path)
        assert partial.standing == "incomplete" and "not verified" in verified(partial)
        depths.add(len(json.loads(path.read_text())["cones"]))
        clock = stop_after(-1)
        assert ep.vertices(polytope, orbits=True, checkpoint=path).to_dict() == expected
        resumed.append(next(clock))
    assert max(depths) > 1 and min(resumed) < whole * 2 / 3
    assert [file.name for file in tmp_path.iterdir()] == ["run.json"]


def test_a_checkpoint_is_written_during_the_run(monkeypatch, tmp_path):
    monkeypatch.setattr(checkpoints, "_INTERVAL", -1)
    writes = []
    monkeypatch.setattr(checkpoints, "write_text", lambda path, text: writes.append(text))
    ep.vertices(cube(5), checkpoint=tmp_path / "run.json")
    assert len(writes) > 2


def test_a_foreign_or_damaged_checkpoint_is_refused_and_left_alone(cli, tmp_path):
    path = tmp_path / "run.json"
    assert cli("vertices", "hamming-7-4", "--checkpoint", path).status == 0
    good = path.read_text()
    for text, message in (
        (good, "another problem"),
        (good.replace("1", "2"), "damaged"),
        ("x", "not"),
    ):
        path.write_text(text)
        run = cli("vertices", "pg-2-2", "--checkpoint", path)
        assert (run.status, message in run.err, path.read_text()) == (2, True, text)


@pytest.mark.parametrize(
    "options",
    [{"engine": "lrs"}, {"orbits": True, "symmetry": False}, {"checkpoint": "x", "engine": "cdd"}],
)
def test_contradictory_options_are_refused(options):
    with pytest.raises(ep.InputError):
        ep.vertices(cube(2), **options)


def test_progress_is_reported():
    steps = {}

    def show(description, total):
        return nullcontext(steps.setdefault(description, []).append)

    token = display.set(show)
    for symmetry in False, True:
        ep.vertices(cube(12), symmetry=symmetry)
    display.reset(token)
    assert len(steps) == 2 and all(steps.values())
