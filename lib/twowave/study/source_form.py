"""The inherited comparator: the additive forecast, weighted towards cases with similar counts."""

import numpy as np
import pandas as pd

from twowave.core.arguments import Floats
from twowave.core.library import evaluate
from twowave.core.scores import crps

DESCRIPTION = "does as additive does, but leans on people with similar counts of words and lines"
FEATURES = ["source_word_count", "source_distinct_word_count", "source_line_count"]
MARGINAL, SOURCE_FORM = "word_count_marginal_crps", "word_count_source_form_only_crps"
NEIGHBOURS = 30
PRIOR_WEIGHT = 30


def fold_weights(features: Floats, case: int) -> Floats:
    """An equal share of the prior for every case in the fold, and more for the neighbours."""
    fold = np.delete(features, case, axis=0)
    spread = np.where(np.ptp(fold, axis=0) > 0, fold.std(axis=0), 1)
    similarity = 1 / (1 + np.sqrt(np.square((fold - features[case]) / spread).sum(axis=1)))
    nearest = np.argsort(-similarity, kind="stable")[:NEIGHBOURS]
    weights = np.full(len(fold), PRIOR_WEIGHT / len(fold))
    weights[nearest] += len(nearest) * similarity[nearest] / similarity[nearest].sum()
    return weights


def inherited_audit(counts: pd.DataFrame) -> pd.DataFrame:
    """The word-count columns of the audit that the first two plans inherit."""
    x, y = counts[["source_word_count", "observed_word_count"]].to_numpy(np.float64).T
    features = np.log1p(counts[FEATURES].to_numpy(np.float64))

    def score(case: int) -> float:
        values = np.maximum(0, x[case] + np.delete(y - x, case))
        return crps(values, y[case], fold_weights(features, case))

    return pd.DataFrame(
        {
            "id": counts["id"],
            "source_word_count": x,
            "word_count_observed": y,
            # Additive under a name that says marginal, as in the study's own audit.
            MARGINAL: evaluate(x, y, "additive", floor=0)["crps"],
            SOURCE_FORM: [score(case) for case in range(len(x))],
        }
    )
