"""`minigraph.peers`, with this interpreter as the peer."""

import ast
import os
import signal
import sys
from functools import partial
from pathlib import Path

import ml_dtypes
import numpy as np
import peer_jobs as jobs
import pytest

from minigraph.peers import Crashed, Hung, Peer, PeerError, Raised, Returned, worker


@pytest.fixture(scope="module", params=[False, True], ids=["started", "forked"])
def peer(request):
    with Peer(sys.executable, forks=request.param) as shared:
        yield shared


@pytest.mark.parametrize(
    "array",
    [
        np.array(1.5, np.float32),
        np.array([np.nan, -0.0, np.inf], np.float16),
        np.zeros((0, 3), np.int8),
        np.array([1 + 2j], np.complex64),
        np.array([[True], [False]]),
        np.arange(12).reshape(3, 4).T[::2],
        np.arange(3, dtype=">u2"),
        np.arange(1_000_000.0),
    ],
    ids=lambda array: f"{array.dtype}{list(array.shape)}",
)
def test_an_array_keeps_every_bit(peer, array):
    back = peer.call(jobs.echo, array)
    assert type(back) is np.ndarray and back.flags.writeable
    assert (back.dtype, back.shape, back.tobytes()) == (array.dtype, array.shape, array.tobytes())


def test_other_values_keep_their_types(peer):
    value = {"a": [None, True, 2**70, 0.1, 1j, b"\0", "é"], (1,): {Path("p")}, "n": np.float64(2)}
    assert repr(peer.call(jobs.echo, value=value)) == repr(value)


def test_a_job_may_be_given_another(peer):
    assert peer.run(jobs.call, partial(jobs.echo, value=3)) == Returned(3)


def test_no_message_names_a_module_that_another_version_may_lack():
    message = worker.encode([np.ones(2), np.float32(1), Path("p")])
    assert b"numpy" not in message and b"pathlib" not in message


def test_the_worker_is_written_for_an_older_python():
    ast.parse(Path(worker.__file__).read_text(), feature_version=(3, 8))


@pytest.mark.parametrize(
    "value", [object(), lambda: 0, np.array([None]), np.ones(1, ml_dtypes.bfloat16)]
)
def test_an_argument_that_cannot_be_sent_is_refused(peer, value):
    with pytest.raises(TypeError, match=r"cannot pass between|not a top-level function"):
        peer.run(jobs.echo, value)


def test_an_error_leaves_the_worker_warm(peer):
    pid = peer.call(jobs.surroundings)[0]
    error = peer.run(jobs.fail, "lost")
    assert isinstance(error, Raised) and str(error) == "KeyError: 'lost'"
    assert str(peer.run(jobs.unsendable)) == "TypeError: a module cannot pass between interpreters"
    with pytest.raises(PeerError, match=r"(?s)KeyError: 'lost'.*in fail"):
        peer.call(jobs.fail, "lost")
    assert peer.call(jobs.surroundings)[0] == pid


def test_noise_stays_out_of_the_replies(peer):
    assert [peer.call(jobs.noisy, n) for n in range(3)] == [(n, "") for n in range(3)]


def test_a_crash_costs_one_job_and_shows_its_own_output(peer):
    peer.call(jobs.noisy, 0)
    assert peer.run(jobs.die, "last words") == Crashed(-signal.SIGKILL, "last words\n")
    tail = peer.run(jobs.die, "x" * 10_000 + "end").output
    assert tail.endswith("xend\n") and len(tail) < 10_000
    assert str(peer.run(jobs.leave, 3)) == "it crashed (exit status 3)"
    assert peer.run(jobs.echo, 1) == Returned(1)


@pytest.mark.parametrize("forks", [False, True])
def test_after_a_hang_the_worker_is_as_setup_left_it(forks):
    setup = partial(jobs.remember, "setup")
    with Peer(sys.executable, setup=setup, timeout=0.5, forks=forks) as peer:
        assert peer.call(jobs.remember, 1) == ["setup", 1]
        pid = peer.call(jobs.surroundings)[0]
        assert peer.run(jobs.hang) == Hung(0.5)
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)
        assert peer.call(jobs.remember, 2) == ["setup", 2]


def test_with_retry_no_job_is_blamed_for_an_earlier_one_s_damage():
    with Peer(sys.executable, retry=True) as peer:
        peer.call(jobs.remember, "damage")
        assert peer.run(jobs.die_if_damaged) == Returned("fine")
        assert isinstance(peer.run(jobs.die, ""), Crashed)


def test_an_interrupt_is_not_a_crash(peer):
    with pytest.raises(KeyboardInterrupt):
        peer.run(jobs.interrupt)


def test_the_worker_has_its_own_surroundings_and_ends_with_the_context(tmp_path):
    with Peer(sys.executable, env={"COLOUR": "red"}, cwd=tmp_path) as peer:
        pid, folder, colour, modules, path = peer.call(jobs.surroundings)
    assert (folder, colour) == (tmp_path, "red")
    assert "minigraph" not in modules and str(Path(worker.__file__).parent) not in path
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_a_peer_that_cannot_start_says_why(tmp_path):
    (tmp_path / "numpy.py").write_text("raise ImportError('a broken NumPy')")
    for peer, why in [
        (Peer(tmp_path / "python"), "No such file"),
        (Peer(sys.executable, env={"PYTHONPATH": str(tmp_path)}), "a broken NumPy"),
        (Peer(sys.executable, setup=partial(jobs.fail, "no Paddle")), "no Paddle"),
    ]:
        with pytest.raises(PeerError, match=f"(?s)cannot start .*{why}"):
            peer.run(jobs.echo, 1)
