"""var, std and median, which have no ops of their own."""

import numpy as np

from legacy_tests.samples import inf, nan
from minigraph.testing import Call, api_cases

X = [[1, 7, 3, 5], [8, 2, 2, 4], [0, 6, 10, 9]]


def like_numpy(source, answer):
    return Call(source, x=X).on("float64").gives(answer).within(2)


TestVariance = api_cases(
    like_numpy("x.var()", lambda x: x.var(ddof=1)).open_sizes(),
    like_numpy("paddle.var(x, 1, False, True)", lambda x: x.var(1, keepdims=True)).and_gradient(),
    like_numpy("x.var([0], correction=2)", lambda x: x.var(0, ddof=2)).ours_alone(),
    like_numpy("x.std(-1)", lambda x: x.std(1, ddof=1)).and_gradient(),
    Call("x.var(correction=3)", x=[1, 2]).gives(inf).ours_alone(),
    Call("x.std(unbiased=False)", x=[-300, 300]).on("float16").gives(300).ours_alone(),
    Call("int64([1]).var()").raises(TypeError, "is int64, but must be"),
    Call("data([2]).var(0, True, correction=2)").raises(ValueError, "not both"),
)

TestMedian = api_cases(
    like_numpy("x.median()", lambda x: np.median(x)),
    like_numpy("paddle.median(x, 0)", lambda x: np.median(x, 0)).open_sizes(),
    like_numpy("x.median(-1, True)", lambda x: np.median(x, 1, keepdims=True)),
    Call("x.median()", x=[4, 1, 3, 9]).gives(3.5).and_gradient([0.5, 0, 0.5, 0]),
    Call("x.median(keepdim=True)", x=[[1, 2]]).on("int32").gives(np.float32([[1.5]])),
    Call("x.median(1, mode='min')", x=[[4, 1, 3, 9], [1, nan, 2, 3]])
    .gives([3, nan], np.int64([2, 1]))
    .ours_alone(),
    Call("data([-1, 3, 4]).median(1)").infers([-1, 4]),
    Call("data([2]).median(mode='max')").raises(ValueError, "mode must be"),
)
