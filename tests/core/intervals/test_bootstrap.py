import numpy as np
import pytest
import scipy.stats

import definitions
from twowave import bootstrap_interval
from twowave.core.intervals import resampling
from twowave.core.intervals.bootstrap import student


@pytest.mark.parametrize("n", [2, 3, 16, 17, 150, 255, 256])
@pytest.mark.parametrize("seed", [0, -7, 20261003, 2**70])
def test_the_resamples_are_cpythons(n, seed):
    expected = [
        np.bincount(drawn, minlength=n) for drawn in definitions.resamples(range(n), seed, 30)
    ]
    assert np.array_equal(resampling.resampled_sums(np.eye(n), seed, 30), expected)
    drawn = np.vstack(list(resampling.resamples_of(n, seed, 30, 7)))
    assert drawn.tolist() == definitions.resamples(range(n), seed, 30)


@pytest.mark.parametrize("freedom", [4, 9, 59, 5000])
def test_students_quantile(freedom):
    assert student(0.95, freedom) == pytest.approx(scipy.stats.t.ppf(0.975, freedom), rel=1e-3)


def test_against_the_definition_and_scipy():
    values = np.random.default_rng(0).gamma(2, size=60)
    expected = definitions.percentile_interval([[value] for value in values], 5, 999)
    assert bootstrap_interval(values, seed=5, resamples=999) == pytest.approx(expected, rel=1e-13)
    peer = scipy.stats.bootstrap((values,), np.mean, method="percentile", rng=0)
    assert bootstrap_interval(values, seed=5) == pytest.approx(peer.confidence_interval, abs=0.02)


def test_blocks_threads_and_other_columns_do_not_change_a_bit(monkeypatch):
    values = np.random.default_rng(0).normal(size=(300, 3)) * [1e-9, 1, 1e9]
    together = np.transpose(bootstrap_interval(values, seed=1, resamples=3000))
    for column, (block, threads) in enumerate([(1, 1), (4099, 3), (1 << 20, 2)]):
        monkeypatch.setattr(resampling, "BLOCK_DRAWS", block)
        monkeypatch.setattr(resampling, "THREADS", threads)
        alone = bootstrap_interval(values[:, column], seed=1, resamples=3000)
        assert alone == tuple(together[column])


@pytest.mark.parametrize(
    "options", [{"seed": 1.5}, {"seed": None}, {"resamples": 0}, {"resamples": 10**7}, {"level": 1}]
)
def test_bad_arguments(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        bootstrap_interval([1, 2], **{"seed": 1} | options)
