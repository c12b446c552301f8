import numpy as np
import pytest

from support import related, run_of
from twowave.analysis import fragility
from twowave.plans.plan import Contrast


@pytest.mark.parametrize("interval", ["refitted", "widened"])
@pytest.mark.parametrize(("slope", "seed"), [(0.25, 0), (0.25, 3), (0.6, 1), (0.9, 2), (2, 0)])
def test_it_agrees_with_leaving_out_each_case(interval, slope, seed):
    x, y = related(25, slope, seed)
    run = run_of(x, y, interval=interval, resamples=199)
    rest = [
        run_of(np.delete(x, k), np.delete(y, k), interval=interval, resamples=199).primary
        for k in range(25)
    ]
    assert run.fragility.means == pytest.approx([found.mean for found in rest])
    deciding = [k for k, found in enumerate(rest) if found.verdict != run.primary.verdict]
    assert run.fragility.verdict[0] in deciding if deciding else run.fragility.verdict is None
    assert (run.fragility.sign is not None) == any(
        found.mean * run.primary.mean < 0 for found in rest
    )


def test_one_typo_among_many_cases_is_found():
    x, y = related(6000, 0.3)
    y[np.argmin(x)] = 5000
    assert run_of(x, y, folds=20).fragility.record()["row_that_changes_verdict"] == np.argmin(x) + 1


@pytest.mark.parametrize("seed", [7, 9])
def test_alike_cases_do_not_crowd_out_the_one_that_decides(seed):
    x, y = np.searchsorted([0.3], related(60, 0.65, seed))
    plan = {
        "forecasts": ["raw", "ordinal"],
        "contrasts": [Contrast("raw", "ordinal", role="primary")],
    }
    run = run_of(x, y, resamples=199, **plan)
    case, found = run.fragility.verdict
    assert found.verdict == fragility.without(run, case).verdict != run.primary.verdict
    assert len({(x[k], y[k]) for k in run.fragility.refitted[:4]}) == 4
