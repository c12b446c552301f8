"""The inherited comparator: the additive forecast, weighted towards texts of similar form."""

import numpy as np
import pandas as pd

from twowave.core.arguments import Floats
from twowave.core.fits.family import Family
from twowave.core.scores import Distributions
from twowave.core.scoring import fold_values, score

FEATURES = ["source_word_count", "source_distinct_word_count", "source_line_count"]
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
    family = Family(counts["source_word_count"], counts["observed_word_count"], floor=FLOOR)
    features = np.log1p(counts[FEATURES].to_numpy(np.float64))
    cases = np.arange(len(family))
    weights = np.array([fold_weights(features, case) for case in range(len(family))])
    forecasts = Distributions.weighted(fold_values(family, "additive", cases), weights)
    return pd.DataFrame(
        {
            "id": counts["id"],
            "source_word_count": family.x,
            "word_count_observed": family.y,
            # Additive under a name that says marginal, as in the study's own audit.
            "word_count_marginal_crps": score(family, "additive")[0],
            "word_count_source_form_only_crps": forecasts.crps(family.y),
        }
    )
