"""Do the contrasts survive being read together? The studentised maximum over shared resamples."""

from typing import Any

from twowave.analysis import describe as analysis
from twowave.core.intervals.comparison import PairedScores, verdict
from twowave.sensitivity.subject import Subject


def run(subject: Subject) -> dict[str, Any]:
    """The `critical` value, and each contrast's interval: together, and `alone` as in the plan."""
    plan = subject.plan
    pairs = analysis.score_pairs(plan, subject.scores)
    scores = PairedScores(pairs, subject.cohort.clusters, plan.tie)
    bootstrap = scores.bootstrap(subject.seed, subject.resamples, studentise=True)
    alone = scores.ends(bootstrap, plan.interval, plan.confidence)
    noise = scores.slope_noise(bootstrap) * (plan.interval == "widened")
    critical, low, high = bootstrap.simultaneous(plan.confidence, noise)
    contrasts = [
        {
            **{name: getattr(contrast, name) for name in ("first", "second", "score", "role")},
            "mean": float(bootstrap.mean[row]),
            "low": float(low[row]),
            "high": float(high[row]),
            "alone": {"low": float(alone[0][row]), "high": float(alone[1][row])},
        }
        for row, contrast in enumerate(plan.contrasts)
    ]
    return {"critical": critical, "contrasts": contrasts}


def excludes_zero(interval: dict[str, Any]) -> bool:
    return verdict(interval["low"], interval["high"]) != "not_separated"
