"""A dual-IR test is compared whatever it takes and feeds, or else it is named and does not pass."""

import subprocess
import sys

import pytest

from minigraph.migration.results_file import read_run

COMMON = """
import itertools
from concurrent.futures import ThreadPoolExecutor
SHARED, COUNTER = np.random.default_rng(0), itertools.count()

def factor():
    return 2 if paddle.framework.in_pir_mode() or not {differs} else 3

def scaled(fed, by=1.0):
    with fresh():
        x = static.data("x", [-1], "float64")
        [out] = static.Executor().run(feed={{"x": fed}}, fetch_list=x * factor() * by)
    assert out.shape == np.shape(fed)

def train(feed, fetches=True):
    with fresh():
        x, w = static.data("x", [2], "float64"), static.create_parameter([2], "float64")
        noise = paddle.rand([2], "float64")
        paddle.optimizer.SGD(0.1 * factor()).minimize((x * w * w + noise * w).sum())
        static.Executor().run(static.default_startup_program())
        static.Executor().run(feed={{"x": feed()}})
        static.Executor().run(feed={{"x": feed()}}, fetch_list=[w * noise if fetches else x])

def in_threads(count):
    with fresh():
        y = paddle.ones([1]) * factor()
    for _ in range(count):
        with ThreadPoolExecutor() as pool:
            pool.submit(static.Executor().run, y.program, fetch_list=y).result()

def unseeded():
    return np.random.default_rng().random(2)

@pytest.fixture
def doubled():
    with fresh():
        yield static.data("x", [1]) * factor()

@pytest.fixture(scope="module")
def generator():
    return np.random.RandomState(0)
"""

TESTS = {
    "tmp_path": "def test(tmp_path):\n    (tmp_path / 'new').mkdir()\n    scaled([1.0])",
    "a fixture that builds": (
        "def test(doubled):\n    static.Executor().run(feed={'x': [1]}, fetch_list=doubled)"
    ),
    "the module's generator": "def test():\n    scaled(SHARED.random(3), SHARED.random())",
    "a fixture's generator": "def test(generator):\n    scaled([1.0], generator.rand())",
    "no seed": "def test():\n    scaled(unseeded())",
    "a counter": "def test():\n    scaled(np.ones(1 + next(COUNTER)))",
    "a thread": "def test():\n    in_threads(1)",
    "weights that are not fetched": "def test():\n    train(unseeded, fetches=False)",
    "training": "def test():\n    train(unseeded)",
}
HELPER = "def check():\n    {}\n\ndef test():\n    check()"
TESTS |= {
    "a helper": HELPER.format("scaled(SHARED.random(3), SHARED.random())"),
    "a helper that trains": HELPER.format("train(unseeded)"),
}


@pytest.mark.parametrize("differs", [False, True])
@pytest.mark.parametrize("name", TESTS)
def test_it_fails_exactly_if_the_irs_differ(project, name, differs):
    source = COMMON.format(differs=differs) + "@test_with_pir_api\n" + TESTS[name]
    result = project(source, "--place", "cpu", "-m", "pir")
    result.assert_outcomes(failed=differs, passed=not differs)
    expected = "*is not identical to the legacy*" if differs else "*: 1 fetched arrays were identi*"
    result.stdout.fnmatch_lines([expected])


def test_a_failure_of_the_legacy_run_fails_the_pir_item(project):
    source = "@test_with_pir_api\ndef test(tmp_path):\n    assert factor() == 2\n    scaled([1.0])"
    result = project(COMMON.format(differs=True) + source, "--place", "cpu", "-m", "pir")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*assert 3 == 2*", "*in the legacy run that the PIR item*"])


OBSTACLES = {
    "it makes 2 legacy run(s), and 1 under PIR": "scaled([1.0]); is_pir or scaled([2.0])",
    "it runs programs in several threads": "in_threads(2)",
    "the legacy run was skipped: not here": "is_pir or pytest.skip('not here'); scaled([1.0])",
    "run 1 fetches 1 value(s) under the legacy IR, and 2 value(s) under PIR": (
        "static.Executor().run(fetch_list=[paddle.ones([1])] * (1 + is_pir))"
    ),
    "legacy run 1 refuses PIR's feed: the feed 'x' has the wrong size": (
        "x = static.data('x', [1 + is_pir]); "
        "static.Executor().run(feed={'x': [1] * (1 + is_pir)}, fetch_list=x.exp())"
    ),
}


def with_body(body):
    return COMMON.format(differs=False) + (
        "class TestIt(unittest.TestCase):\n    @test_with_pir_api\n    @fresh()\n"
        f"    def test(self):\n        is_pir = paddle.framework.in_pir_mode()\n        {body}\n"
    )


@pytest.mark.parametrize("reason", OBSTACLES)
def test_what_cannot_be_compared_is_named_and_does_not_pass(project, pytester, reason):
    options = "--place", "cpu", "-m", "pir", "--migration-results", "out.json"
    result = project(with_body(OBSTACLES[reason]), *options)
    result.assert_outcomes(skipped=1)
    assert f"NOT COMPARED test_mine.py::TestIt::test[pir-cpu]: {reason}" in result.stdout.str()
    [test] = read_run(pytester.path / "out.json").not_compared
    assert test.rerun == "pytest 'test_mine.py::TestIt::test[pir-cpu]' --place cpu"


def test_nor_does_it_pass_under_unittest(project, pytester):
    pytester.makepyfile(test_mine=project.preamble + with_body(next(iter(OBSTACLES.values()))))
    done = subprocess.run([sys.executable, "-m", "unittest", "-v"], capture_output=True, text=True)
    assert "skipped 'not compared: it makes 2" in done.stderr


def test_an_extra_run_hides_no_difference(project):
    body = "is_pir and static.Executor().run(static.Program()); scaled([1.0], 1.0 + is_pir)"
    project(with_body(body), "--place", "cpu", "-m", "pir").assert_outcomes(failed=1)


def test_the_legacy_run_s_subtests_are_not_reported(project):
    body = "with self.subTest(ir=is_pir): scaled([1.0])"
    result = project(with_body(body), "--place", "cpu", "-m", "pir")
    assert result.ret == 0 and "ir=False" not in result.stdout.str()
