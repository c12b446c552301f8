"""A weighted kind of forecast, defined in one file, gets a true report and all else."""

import io
import os

import numpy as np
import pandas as pd
import pytest

import definitions
from support import edit, new, page, people, result, words

KIND = """
import numpy as np
from twowave import Forecast, Weighted
from twowave.core.forecasts import KINDS


class Nearby(Forecast):
    description = "favours cases with a similar baseline"
    method = "The forecast weights each follow-up by $e^{-|x_i - x_j| / 4}$."
    columns, discrete = (), True

    def fit(self, cases):
        return lambda new: Weighted(
            cases.followup, np.exp(-np.abs(new.baseline[:, None] - cases.baseline) / 4)
        )


KINDS["nearby"] = Nearby
"""


def test_it_gets_a_report_predictions_and_a_sensitivity_page(folder):
    (folder / "sitecustomize.py").write_text(KIND)
    folder.environment["PYTHONPATH"] += os.pathsep + str(folder.path)
    (table := people(30, slope=1)).to_csv(folder / "data.csv", index=False)
    assert new(folder / "a", folder / "data.csv") == 0
    plan, report = folder / "a/plan.yaml", folder / "a/rendered/a"
    text = plan.read_text("utf-8")
    for key, following in [("forecasts:", "ordinal: {"), ("contrasts:", "margin:")]:
        edit(plan, text[text.index(key) : text.index(following)], "")
    edit(plan, "seed: 1", "seed: 1\nforecasts: [raw, {name: mine, kind: nearby}]")
    edit(plan, "seed: 1", "seed: 1\ncontrasts: [{first: raw, second: mine, role: primary}]")
    folder.run("lock", plan)
    folder.run("run", plan, "--sensitivity")

    x, y = table.pre.to_numpy(), table.post.to_numpy()
    weights = np.exp(-np.abs(x[:, None] - x) / 4)
    scores = [
        definitions.crps(np.delete(y, k), y[k], np.delete(weights[k], k)) for k in range(len(y))
    ]
    assert result(report)["methods"]["mine"]["crps"] == pytest.approx(np.mean(scores))
    said = words(page(report))
    assert "Mine. The forecast weights each follow-up by" in said
    assert "least-squares fit" not in said and "<math" in page(report)
    assert "mine" in result(report.with_name("a-sensitivity"))["calibration"]["methods"]
    found = pd.read_csv(io.StringIO(folder.run("predict", plan, "data.csv")))
    assert found["median"].tolist() == [definitions.quantile(y, 0.5, list(w)) for w in weights]
