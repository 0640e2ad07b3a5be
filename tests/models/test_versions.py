"""A model's own op_version_map."""

import numpy as np
import pytest
from saved import editing_pdmodel, op_of, outputs_of, refusal, report, save

import minigraph as paddle

pytestmark = pytest.mark.pir

X = np.array([-2, -0.0, 3], np.float32)


def claiming(path, **versions):
    with editing_pdmodel(path) as program:
        del program.op_version_map.pair[:]
        for name, version in versions.items():
            program.op_version_map.pair.add(op_name=name, op_version={"version": version})
    return path


def leaky(slope):
    np.savez("in.npz", x=X)
    return save("m.pdmodel", lambda x: paddle.nn.functional.leaky_relu(x, slope), x=([3],))


@pytest.mark.parametrize("slope", [3.0, 0.5, -2.0])
@pytest.mark.parametrize("versions", [{}, {"leaky_relu": 0}])
def test_the_first_leaky_relu_is_a_maximum_and_stays_one(slope, versions):
    path = claiming(leaky(slope), **versions)
    report("convert", path, "-o pir/m.json")
    report("optimize", path, "-o small/m.pdmodel")
    for model in (path, "pir", "small"):
        [out] = outputs_of(model).values()
        np.testing.assert_array_equal(out, np.maximum(X, slope * X))


def test_what_we_save_says_its_version():
    assert [out.tolist() for out in outputs_of(leaky(3.0)).values()] == [[-6, 0, 3]]


def test_a_newer_op_is_refused_by_name_if_the_model_uses_it():
    assert report("inspect", claiming(leaky(3.0), leaky_relu=1, conv2d=99))["blockers"] == []
    message = refusal("run", claiming(leaky(3.0), leaky_relu=2))
    assert "leaky_relu" in message
    assert "its version is 2, newer than 1" in message


def test_an_attribute_from_a_later_checkpoint_has_its_older_meaning():
    np.savez("in.npz", x=np.arange(4, dtype=np.float32).reshape(1, 4, 1, 1))
    shuffle = paddle.nn.functional.pixel_shuffle
    path = claiming(save("m.pdmodel", lambda x: shuffle(x, 2), x=([1, 4, 1, 1],)))
    with editing_pdmodel(path) as program:
        attrs = op_of(program, "pixel_shuffle").attrs
        attrs.remove(next(a for a in attrs if a.name == "data_format"))
    assert [out.tolist() for out in outputs_of(path).values()] == [[[[[0, 1], [2, 3]]]]]


def test_a_version_that_only_other_releases_write_is_the_same_op():
    path = save("m.pdmodel", lambda x: paddle.maximum(x, x), x=([3],))
    assert report("inspect", claiming(path, elementwise_max=1))["blockers"] == []
    assert "newer than 1" in refusal("run", claiming(path, elementwise_max=2))
