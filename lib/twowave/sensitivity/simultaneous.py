"""Do the contrasts survive being read together? The plan's own rule, at a stricter level."""

from typing import Any

import numpy as np
import pandas as pd

from twowave.analysis.run import Run
from twowave.core.intervals.comparison import verdict


def run(analysis: Run) -> dict[str, Any]:
    """The `level` that each interval needs for all to hold at once, and the intervals at it.

    In each resample, one contrast lies furthest out in its own distribution. The level is the
    one that takes in that contrast in the plan's share of resamples.
    """
    plan, means = analysis.plan, analysis.resampled.fixed.bootstrap.means
    ranks = (pd.DataFrame(means.T).rank().to_numpy() - 0.5) / analysis.resamples
    furthest = np.abs(2 * ranks - 1).max(axis=1)
    level = max(float(np.quantile(furthest, plan.confidence)), plan.confidence)
    contrasts = [
        {
            **{name: getattr(contrast, name) for name in ("first", "second", "score", "role")},
            "mean": alone.mean,
            "low": min(joint.low, alone.low),
            "high": max(joint.high, alone.high),
            "alone": {"low": alone.low, "high": alone.high},
        }
        for (contrast, alone), joint in zip(
            analysis.contrasts.items(), analysis.resampled.at(level), strict=True
        )
    ]
    return {"level": level, "contrasts": contrasts}


def excludes_zero(interval: dict[str, Any]) -> bool:
    return verdict(interval["low"], interval["high"]) != "not_separated"
