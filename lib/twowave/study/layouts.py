"""The study's audit files: its column names, its order, and six decimals."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from twowave.cohorts.cohort import Cohort
from twowave.core.arguments import Floats

Scores = Mapping[str, pd.DataFrame]
NAMES = {
    "raw": "raw_marginal",
    "additive": "additive_persistence",
    "linear": "linear_persistence",
    "unchanged": "unchanged_source",
    "source_form": "source_form_neighborhood",
}
BASELINE, FOLLOWUP = "source_word_count", "observed_word_count"


def dumps(table: pd.DataFrame) -> str:
    return table.to_csv(index=False, lineterminator="\n", float_format="{:z.6f}".format)


def decomposition(cohort: Cohort, scores: Scores) -> pd.DataFrame:
    """The audit of the persistence and decomposition plans."""
    audit = _Audit(cohort, scores)
    audit.columns["observed_word_count_change"] = cohort.followup - cohort.baseline
    audit.points("raw", "additive", "unchanged")
    audit.difference("raw_marginal_minus_additive", "raw", "additive", "absolute_error")
    audit.difference("unchanged_source_minus_additive", "unchanged", "additive", "absolute_error")
    audit.crps("raw", "additive", "source_form")
    audit.difference("additive_minus_source_form", "additive", "source_form", "crps")
    audit.difference("raw_marginal_minus_additive", "raw", "additive", "crps")
    audit.intervals("raw", "additive")
    audit.difference("raw_marginal_minus_additive", "raw", "additive", "interval_score", "_80")
    return pd.DataFrame(audit.columns)


def shrinkage(cohort: Cohort, scores: Scores, slopes: Floats) -> pd.DataFrame:
    """The audit of the shrinkage plan. `slopes` has a row for each case."""
    audit = _Audit(cohort, scores)
    audit.columns |= {
        "linear_slope_mean": slopes.mean(axis=1),
        "linear_slope_standard_deviation": slopes.std(axis=1),
        "linear_slope_minimum": slopes.min(axis=1),
        "linear_slope_maximum": slopes.max(axis=1),
    }
    audit.points("raw", "additive", "linear")
    audit.difference("raw_marginal_minus_linear", "raw", "linear", "absolute_error")
    audit.crps("raw", "additive", "source_form", "linear")
    audit.difference("raw_marginal_minus_linear", "raw", "linear", "crps")
    audit.difference("additive_persistence_minus_linear", "additive", "linear", "crps")
    audit.difference("source_form_minus_linear", "source_form", "linear", "crps")
    audit.difference("raw_marginal_minus_source_form", "raw", "source_form", "crps")
    audit.intervals("raw", "linear")
    audit.difference("raw_marginal_minus_linear", "raw", "linear", "interval_score", "_80")
    return pd.DataFrame(audit.columns)


class _Audit:
    def __init__(self, cohort: Cohort, scores: Scores) -> None:
        self.scores = scores
        self.columns = {"id": cohort.ids, BASELINE: cohort.baseline, FOLLOWUP: cohort.followup}

    def points(self, *methods: str) -> None:
        for name, score in [("prediction", "median"), ("absolute_error", "absolute_error")]:
            self.columns |= {f"{NAMES[m]}_{name}": self.scores[m][score] for m in methods}

    def crps(self, *methods: str) -> None:
        self.columns |= {f"{NAMES[method]}_crps": self.scores[method]["crps"] for method in methods}

    def intervals(self, *methods: str) -> None:
        for method in methods:
            scores = self.scores[method].astype({"covered": np.int64})
            for score in ("lower", "upper", "covered", "width", "interval_score"):
                self.columns[f"{NAMES[method]}_{score}_80"] = scores[score]

    def difference(self, name: str, first: str, second: str, score: str, suffix: str = "") -> None:
        difference = self.scores[first][score] - self.scores[second][score]
        self.columns[f"{name}_{score}{suffix}"] = difference
