"""The cases of an analysis, if there are enough of them."""

from dataclasses import dataclass, field
from itertools import compress

import msgspec
import numpy as np
from numpy.typing import NDArray

from twowave.cohorts.cells import require_one_spelling
from twowave.cohorts.people import Flow
from twowave.cohorts.reader import Waves
from twowave.core.arguments import Floats
from twowave.errors import Refusal
from twowave.limits import MAX_CASES, MIN_CASES, MIN_CLUSTERS


@dataclass(frozen=True)
class Cohort:
    """The people who have both waves and every declared column."""

    ids: list[str]
    baseline: Floats
    followup: Floats
    clusters: list[str] | None = None
    columns: dict[str, NDArray] = field(default_factory=dict)
    flow: Flow = field(default_factory=Flow)
    left: Floats = field(default_factory=lambda: np.empty(0))  # baselines with no follow-up
    left_columns: dict[str, NDArray] = field(default_factory=dict)
    answers: dict[float, str] = field(default_factory=dict)
    levels: dict[str, list[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.ids)


def count(waves: Waves) -> Flow:
    """The whole flow, even of a cohort that is too small or has no follow-up yet."""
    has_x, has_y = ~np.isnan(waves.baseline), ~np.isnan(waves.followup)
    used = waves.complete & has_y
    return msgspec.structs.replace(
        waves.flow,
        neither=int((~has_x & ~has_y).sum()) - waves.flow.no_wave,
        no_baseline=int((has_y & ~has_x).sum()),
        no_followup=int((has_x & ~has_y).sum()),
        no_covariate=int((has_x & has_y & ~used).sum()),
        analysed=int(used.sum()),
    )


def complete(waves: Waves) -> Cohort:
    """The cases, if an analysis can be carried out on them."""
    flow, has_y = count(waves), ~np.isnan(waves.followup)
    used, left = waves.complete & has_y, ~np.isnan(waves.baseline) & ~has_y
    if flow.analysed < MIN_CASES:
        needs = "both waves and every declared column" if flow.no_covariate else "both waves"
        lost = "; ".join(f"{n:,} {words}" for level, words, n in flow.lines() if level)
        raise Refusal(
            f"{waves.path}: too few cases. {flow.analysed} of {len(used):,} have {needs}, and at "
            f"least {MIN_CASES} are needed.{f' Not counted: {lost}.' if lost else ''}"
        )
    if flow.analysed > MAX_CASES:
        raise Refusal(f"From 2 to {MAX_CASES:,} cases are needed, not {flow.analysed:,}.")
    x, y = waves.baseline[used], waves.followup[used]
    for role, values in [("baseline", x), ("followup", y)]:
        if np.ptp(values) == 0:
            raise Refusal(f"{waves.name(role)} is constant, at {values[0]:.15g} in every case.")
    clusters = list(compress(waves.clusters, used)) if waves.clusters else None
    if clusters:
        _check_clusters(waves, np.flatnonzero(used), clusters)
    return Cohort(
        list(compress(waves.ids, used)),
        x,
        y,
        clusters,
        {name: values[used] for name, values in waves.columns.items()},
        flow,
        waves.baseline[left],
        {name: values[left] for name, values in waves.columns.items()},
        waves.answers,
        waves.levels,
    )


def _check_clusters(waves: Waves, people: NDArray, clusters: list[str]) -> None:
    if "" in clusters:
        raise Refusal(
            f"{waves.where('cluster', people[clusters.index('')])} is blank or means missing, but "
            "every case needs its cluster. Fill it in. If a cluster really has a name such as NA, "
            f"keep that name, as in {waves.data.advice('keep', ['NA'])}."
        )
    require_one_spelling(clusters, "cluster", lambda at: waves.where("cluster", people[at]))
    if (distinct := len(set(clusters))) < MIN_CLUSTERS:
        name = waves.name("cluster")
        raise Refusal(f"{name} has {distinct} clusters; at least {MIN_CLUSTERS} are needed.")
