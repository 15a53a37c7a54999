# SPDX-License-Identifier: BSD-3-Clause

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from build import cache, step, trees
from build.cache import cached, digest, scratch_step, workspace
from build.step import BuildError

pytestmark = pytest.mark.usefixtures("empty_cache")
DEADLINE = 60


def writes(text):
    return lambda step: (step.out / "result").write_text(text)


def result(entry):
    return (entry / "result").read_text()


def test_an_entry_is_made_once_for_its_inputs():
    assert result(cached("thing", ["a"], writes("first"))) == "first"
    assert result(cached("thing", ["a"], writes("second"))) == "first"
    assert result(cached("thing", ["b"], writes("third"))) == "third"


def test_a_folder_counts_by_names_and_contents_alone(tmp_path):
    def key(folder, name, text):
        trees.write_if_changed(tmp_path / folder / name, text)
        return digest([tmp_path / folder])

    original = key("one", "a.c", "x")
    assert key("moved", "a.c", "x") == original
    assert key("moved", "__pycache__/a.pyc", "y") == original
    assert key("renamed", "b.c", "x") != original
    assert key("edited", "a.c", "y") != original
    assert digest(["ab", "c"]) != digest(["a", "bc"])
    with pytest.raises(BuildError, match="absent"):
        digest([tmp_path / "absent"])


def test_an_edit_during_the_build_is_not_cached_under_the_old_key(tmp_path):
    source = tmp_path / "source"
    source.write_text("old")

    def edit_then_build(step):
        source.write_text("new")
        writes("new")(step)

    assert result(cached("thing", [source], edit_then_build)) == "new"
    source.write_text("old")
    assert result(cached("thing", [source], writes("old"))) == "old"


def test_a_failure_names_its_cause_and_log_and_is_not_cached(empty_cache):
    script = "echo noise; echo 'a.c:3: error: no such thing'; seq 100; exit 2"
    with pytest.raises(BuildError) as error:
        cached("thing", [], lambda step: step.run(["sh", "-c", script]))
    (log,) = empty_cache.rglob("logs/*.log")
    assert "a.c:3: error: no such thing" in str(error.value)
    assert "noise" not in str(error.value)
    assert str(log) in str(error.value)
    assert "\nnoise\n" in log.read_text()
    assert result(cached("thing", [], writes("fixed"))) == "fixed"


def test_a_missing_program_points_to_setup():
    with pytest.raises(BuildError, match=r"no-such-program.*make setup"):
        cached("thing", [], lambda step: step.run(["no-such-program"]))


def test_an_unusable_cache_is_explained(empty_cache):
    empty_cache.write_text("a file is in the way")
    with pytest.raises(BuildError, match="Set CNA_CACHE"):
        cached("thing", [], writes(""))


def test_a_killed_build_leaves_no_entry_and_resumes_in_its_workspace():
    def prepare(folder):
        (folder / "progress").write_text("unpacked")

    def die_halfway(step):
        with workspace("tree", [], prepare) as folder:
            (folder / "progress").write_text("half built")
            (step.out / "debris").touch()
            os.kill(os.getpid(), signal.SIGKILL)

    def finish(step):
        with workspace("tree", [], prepare) as folder:
            writes((folder / "progress").read_text())(step)

    victim = multiprocessing.Process(target=cached, args=("thing", [], die_halfway))
    victim.start()
    victim.join()
    assert victim.exitcode == -signal.SIGKILL
    entry = cached("thing", [], finish)
    assert result(entry) == "half built"
    assert not (entry / "debris").exists()


def test_a_command_that_outlives_its_builder_keeps_the_lock(tmp_path, monkeypatch):
    waited = tmp_path / "waited"
    script = 'kill -KILL $0; until [ -e "$1" ]; do sleep 0.01; done'

    def orphan(step):
        step.run(["timeout", str(DEADLINE), "sh", "-c", script, os.getpid(), waited])

    victim = multiprocessing.Process(target=cached, args=("thing", [], orphan))
    victim.start()
    victim.join()
    monkeypatch.setattr(cache, "say", lambda text: "waiting" in text and waited.touch())
    cached("thing", [], writes(""))
    assert waited.exists()


def test_an_interrupted_preparation_starts_again_from_empty():
    def interrupted(folder):
        (folder / "debris").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), workspace("tree", [], interrupted):
        pass
    with workspace("tree", [], lambda folder: (folder / "whole").touch()) as folder:
        assert [path.name for path in folder.iterdir()] == ["whole"]


def test_a_second_builder_waits_and_takes_the_first_ones_result(monkeypatch):
    building, waiting = threading.Event(), threading.Event()
    monkeypatch.setattr(cache, "say", lambda text: "waiting" in text and waiting.set())

    def slow(step):
        building.set()
        assert waiting.wait(DEADLINE)
        writes("first")(step)

    with ThreadPoolExecutor() as pool:
        first = pool.submit(cached, "thing", [], slow)
        assert building.wait(DEADLINE)
        assert result(cached("thing", [], writes("second"))) == "first"
        assert result(first.result()) == "first"


def test_a_long_command_shows_its_latest_line(monkeypatch, tmp_path):
    seen = tmp_path / "seen"
    monkeypatch.setattr(step, "PROGRESS_SECONDS", 0.01)
    monkeypatch.setattr(step, "say", lambda text: "CC slow.o" in text and seen.touch())
    script = 'echo CC slow.o; until [ -e "$0" ]; do sleep 0.01; done'
    with scratch_step("thing") as running:
        running.run(["timeout", str(DEADLINE), "sh", "-c", script, seen])
    assert seen.exists()


def test_the_callers_make_variables_do_not_reach_a_build(monkeypatch):
    monkeypatch.setenv("MAKEFLAGS", "-- DEBUG=1")
    monkeypatch.setenv("CFLAGS", "-O0")
    with scratch_step("thing") as running:
        assert running.run(["sh", "-c", 'echo "[$MAKEFLAGS$CFLAGS]"']) == "[]\n"


def test_mirror_touches_only_what_changed(tmp_path):
    source, target = tmp_path / "source", tmp_path / "target"
    for name in ("same", "edited", "deleted"):
        trees.write_if_changed(source / name, "old")
    trees.mirror(source, target)
    for path in target.iterdir():
        os.utime(path, (1, 1))
    (source / "edited").write_text("new")
    (source / "deleted").unlink()

    trees.mirror(source, target)

    untouched = {path.name: path.stat().st_mtime == 1 for path in target.iterdir()}
    assert untouched == {"same": True, "edited": False}
    assert (target / "edited").read_text() == "new"
