"""Whatever happens to a writer, and whoever else writes, there is the old pair or the new one."""

import errno
import itertools
import os
import signal
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from saved import command, refusal, report, save

from minigraph import static
from minigraph.core.files import BadFile, write_whole
from minigraph.formats.loading import SavedModel
from minigraph.formats.saving import encode
from minigraph.nn.initializer import Constant

FEED = {"x": np.ones(1, "float32")}
OLD_ANSWER, NEW_ANSWER = 2 * 3, 50 + 1  # a mixed pair gives 50 * 3 or 2 + 1
MODEL = Path("out/m.json")
real_replace = os.replace


def weight(value):
    return static.create_parameter([1], "float32", attr="w", default_initializer=Constant(value))


def saved(path, function):
    with static.scope_guard(static.Scope()):
        return save(str(path), function, x=([1], "float32"))


def answer(model):
    with static.scope_guard(static.Scope()):
        program, _, fetches = static.load_inference_model(model, executor := static.Executor())
        return executor.run(program, FEED, fetches)[0].item()


def contents(folder="out"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.fixture(autouse=True)
def two_models(folder_with_models):
    for path in ("a/m.json", MODEL):
        saved(path, lambda x: x * weight(2) * 3)
    saved("b/m.json", lambda x: x * weight(50) + 1)
    saved("bare/m.json", lambda x: x + 50)


def encoded(source):
    return encode(SavedModel.at(Path(source)).load(), MODEL)


def failing_rename(number, error, is_made):
    calls = itertools.count()

    def replace(source, target):
        is_due = next(calls) == number
        if is_made or not is_due:
            real_replace(source, target)
        if is_due:
            raise error

    return replace


@pytest.mark.parametrize(("source", "renames"), [("b", 3), ("bare", 2)])
@pytest.mark.parametrize("has_hard_links", [True, False])
@pytest.mark.parametrize(
    ("error", "is_made"),
    [(KeyboardInterrupt, False), (KeyboardInterrupt, True), (OSError(errno.EIO, "I/O"), False)],
)
def test_ctrl_c_or_an_error_at_any_rename(
    source, renames, has_hard_links, error, is_made, monkeypatch
):
    def no_link(*args, **kwargs):
        raise PermissionError

    if not has_hard_links:
        monkeypatch.setattr(os, "link", no_link)
    before = contents()
    for number in range(renames):
        monkeypatch.setattr(os, "replace", failing_rename(number, error, is_made))
        assert command("convert", source, "-o", MODEL, "--force --no-verify").exit_code != 0
        if is_made and number == renames - 1:
            assert (answer(MODEL), contents().keys()) == (NEW_ANSWER, contents(source).keys())
        else:
            assert contents() == before


KILLED = """
import os, signal, sys
from pathlib import Path
from minigraph.formats.loading import SavedModel
from minigraph.formats.saving import encode

left, replace = int(sys.argv[2]), os.replace

def dying(source, target):
    global left
    if left:
        replace(source, target)
    if (left := left - 1) <= 0:
        os.kill(os.getpid(), signal.SIGKILL)

os.replace = dying
encode(SavedModel.at(Path(sys.argv[1])).load(), Path("out/m.json")).write()
"""


@pytest.mark.parametrize(
    ("source", "renames", "expected"),
    [
        *[("b", 0, OLD_ANSWER), ("b", 1, OLD_ANSWER), ("b", 2, NEW_ANSWER), ("b", 3, NEW_ANSWER)],
        *[("bare", 1, OLD_ANSWER), ("bare", 2, NEW_ANSWER)],
    ],
)
def test_a_kill_after_any_rename(source, renames, expected, monkeypatch):
    Path("out/m.pdiparams").chmod(0o600)
    done = subprocess.run([sys.executable, "-c", KILLED, source, str(renames)])
    assert done.returncode == -signal.SIGKILL
    assert answer("out") == expected
    assert report("inspect out")["has_weights"]
    own = contents("a" if expected == OLD_ANSWER else source).get("m.pdiparams")
    assert contents().get("m.pdiparams") in (own, None)  # all that Paddle would see

    saved("c/m.json", lambda x: x * weight(7) - 1)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "replace", failing_rename(0, KeyboardInterrupt, False))
        encoded("c").write()
    assert answer("out") == expected
    encoded("c").write()
    assert (answer("out"), sorted(contents())) == (6, ["m.json", "m.pdiparams"])
    assert own is None or stat.S_IMODE(os.stat("out/m.pdiparams").st_mode) == 0o600


def test_a_second_writer_waits_for_the_first(monkeypatch):
    second = threading.Thread(target=encoded("a").write)
    renamers = []

    def replace(source, target):
        real_replace(source, target)
        renamers.append(threading.current_thread())
        if len(renamers) == 1:
            second.start()
            second.join(0.3)  # its chance to come between; the test holds however long that is

    first = encoded("b")
    monkeypatch.setattr(os, "replace", replace)
    first.write()
    second.join()
    assert renamers == [threading.current_thread()] * 3 + [second] * 3
    assert (answer("out"), sorted(contents())) == (OLD_ANSWER, ["m.json", "m.pdiparams"])


WRITER = """
import sys
from pathlib import Path
from minigraph.formats.loading import SavedModel
from minigraph.formats.saving import encode

ready = encode(SavedModel.at(Path(sys.argv[1])).load(), Path("out/m.json"))
print(flush=True)
input()
for _ in range(40):
    ready.write()
"""


def test_writers_in_processes_and_threads_beside_a_reader():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = [subprocess.Popen([sys.executable, "-c", WRITER, each], **pipes) for each in "ab"]
    for process in processes:
        process.stdout.readline()
    answers = set()
    with ThreadPoolExecutor(4) as pool:
        jobs = [pool.submit(process.communicate, b"\n") for process in processes]
        jobs += [pool.submit(each.write) for each in [encoded("a"), encoded("b")] * 20]
        while not all(job.done() for job in jobs):
            try:
                answers.add(answer("out"))
            except BadFile as error:
                assert "replaced while being read" in str(error)
    assert [job.exception() for job in jobs if job.exception()] == []
    assert [process.returncode for process in processes] == [0, 0]
    assert answers | {answer("out")} <= {OLD_ANSWER, NEW_ANSWER}
    assert sorted(contents()) == ["m.json", "m.pdiparams"]


def test_a_reader_never_joins_the_old_graph_to_the_new_weights(monkeypatch):
    opened, new = SavedModel.at(MODEL), encoded("b")
    new.write()
    with pytest.raises(BadFile, match="replaced while being read"):
        opened.load()
    stale, at = [opened], SavedModel.at
    monkeypatch.setattr(SavedModel, "at", lambda *args: stale.pop() if stale else at(*args))
    assert answer(MODEL) == NEW_ANSWER


@pytest.mark.parametrize(
    "arguments",
    ["convert a -o late.json", "optimize a -o late.json", "run a --out late.json"],
)
def test_without_force_a_file_that_appears_meanwhile_is_spared(arguments, monkeypatch):
    def load(self, *args, load=SavedModel.load):
        Path("late.json").write_text("theirs")
        return load(self, *args)

    monkeypatch.setattr(SavedModel, "load", load)
    assert "late.json: it exists" in refusal(arguments)
    assert Path("late.json").read_text() == "theirs"


@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize(
    "write",
    [
        lambda: report("convert b -o linked/m.json --force"),
        lambda: saved("linked/m.json", lambda x: x * weight(50) + 1),
        lambda: write_whole({Path("linked", name): data for name, data in contents("b").items()}),
    ],
)
def test_a_cache_behind_links_keeps_its_content_and_the_mode_stays(link, write):
    Path("linked").mkdir()
    modes = {"m.json": 0o600, "m.pdiparams": 0o640}
    for name, mode in modes.items():
        Path("a", name).chmod(mode)
        link(Path("a", name).absolute(), Path("linked", name))
    before = contents("a")
    write()
    assert (contents("a"), answer("linked")) == (before, NEW_ANSWER)
    assert {p.name: stat.S_IMODE(p.stat().st_mode) for p in Path("linked").iterdir()} == modes


def test_a_new_file_gets_the_usual_mode():
    Path("usual").touch()
    assert MODEL.stat().st_mode == Path("usual").stat().st_mode


def test_several_files_are_all_written_or_none(monkeypatch):
    before = contents()
    monkeypatch.setattr(os, "replace", failing_rename(2, OSError(errno.EIO, "I/O"), False))
    with pytest.raises(BadFile, match="cannot write it: I/O"):
        write_whole(dict.fromkeys([MODEL, Path("out/new"), Path("out/m.pdiparams")], b"new"))
    assert contents() == before


def test_a_pipe_stays_one_and_needs_no_force():
    os.mkfifo("pipe.json")
    Path("link.json").symlink_to("pipe.json")
    reader = os.open("pipe.json", os.O_RDONLY | os.O_NONBLOCK)
    report("convert b -o link.json")
    assert os.read(reader, 2**16) == encoded("b").graph
    os.close(reader)
    assert Path("link.json").is_symlink() and Path("pipe.json").is_fifo()


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /proc")
def test_a_link_to_a_descriptor_continues_its_file():
    """As /dev/stdout is, when the shell has redirected it."""
    with open("log", "wb", buffering=0) as log:
        Path("stdout").symlink_to(f"/proc/self/fd/{log.fileno()}")
        log.write(b"before ")
        write_whole({Path("stdout"): b"ours"}, replace=False)
        log.write(b" after")
    assert Path("stdout").is_symlink() and Path("log").read_bytes() == b"before ours after"


@pytest.mark.parametrize("function", [lambda x: x * weight(20), lambda x: x + 1])
@pytest.mark.parametrize(("first", "second"), [(".json", ".pdmodel"), (".pdmodel", ".json")])
def test_saving_spares_the_other_ir_s_model(first, second, function):
    path = saved(f"both/m{first}", lambda x: x * weight(8))
    before = contents("both")
    with pytest.raises(ValueError, match=f"holds the weights of m{first}"):
        saved(f"both/m{second}", function)
    assert contents("both") == before
    assert (answer(saved(f"both/m{second}", lambda x: x + weight(8))), answer(path)) == (9, 8)


def test_saving_spares_a_model_with_a_file_for_each_parameter():
    saved("both/m.pdmodel", lambda x: x * weight(8))
    Path("both/m.pdiparams").rename("both/w")
    with pytest.raises(ValueError, match=r"would be taken for the weights of m\.pdmodel"):
        saved("both/m.json", lambda x: x * weight(80))
    assert answer("both/m.pdmodel") == 8


def test_settings_and_a_model_without_weights_are_no_obstacle_and_are_spared():
    saved("both/m.json", lambda x: x + 1)
    Path("both/n.json").write_text('{"size": 48}')
    for name, value in itertools.product("mn", (3, 4)):
        assert answer(saved(f"both/{name}.pdmodel", lambda x, v=value: x * weight(v))) == value
    assert answer("both/n") == 4
    with pytest.raises(ValueError, match="other JSON than a model's"):
        saved("both/n.json", lambda x: x * weight(4))
    assert Path("both/n.json").read_text() == '{"size": 48}'
