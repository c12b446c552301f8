"""The inherited comparator: the additive forecast, weighted towards cases with similar counts."""

import numpy as np
import pandas as pd

from twowave.core.arguments import Floats
from twowave.core.bounds import Bounds
from twowave.core.cases import gather
from twowave.core.evaluation import Evaluation
from twowave.core.forecasts import KINDS
from twowave.core.scores import Distributions

DESCRIPTION = "does as additive does, but leans on people with similar counts of words and lines"
FEATURES = ["source_word_count", "source_distinct_word_count", "source_line_count"]
MARGINAL, SOURCE_FORM = "word_count_marginal_crps", "word_count_source_form_only_crps"
NEIGHBOURS = 30
PRIOR_WEIGHT = 30
FLOOR = 0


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
    cases = gather(counts["source_word_count"], counts["observed_word_count"], Bounds(floor=FLOOR))
    features = np.log1p(counts[FEATURES].to_numpy(np.float64))
    weights = np.array([fold_weights(features, case) for case in cases.rows])
    additive = KINDS["additive"]()
    # A fixed slope learns nothing from the held-out case, so one fit serves every fold.
    values = np.asarray(additive.fit(cases)(cases))[~np.eye(len(cases), dtype=bool)]
    forecasts = Distributions.weighted(values.reshape(weights.shape), weights)
    return pd.DataFrame(
        {
            "id": counts["id"],
            "source_word_count": cases.baseline,
            "word_count_observed": cases.followup,
            # Additive under a name that says marginal, as in the study's own audit.
            MARGINAL: Evaluation(cases).table(additive)["crps"],
            SOURCE_FORM: forecasts.crps(cases.followup),
        }
    )
