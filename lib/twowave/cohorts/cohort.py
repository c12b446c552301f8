"""The cases of an analysis, and how a file's rows became them."""

from dataclasses import dataclass, field
from itertools import compress
from typing import TYPE_CHECKING

import msgspec
import numpy as np
from numpy.typing import NDArray

from twowave.cohorts.cells import respelt
from twowave.core.arguments import Floats
from twowave.errors import Refusal
from twowave.limits import MAX_CASES, MIN_CASES, MIN_CLUSTERS

if TYPE_CHECKING:
    from twowave.cohorts.reader import Waves

_STEPS = {
    "rows": "rows of data",
    "notes": "notes, or rows with no id and no value",
    "left_out": "left out as no case",
    "filtered": "left out by `where`",
    "other_waves": "at other waves",
    "extra": "further rows of the same people",
    "people": "people",
    "no_wave": "in no row that names either wave",
    "neither": "with neither wave",
    "no_baseline": "with no baseline",
    "no_followup": "with no follow-up",
    "no_covariate": "with a blank in a declared column",
    "analysed": "analysed",
}
_TOTALS = ("rows", "people", "analysed")


class Flow(msgspec.Struct, frozen=True):
    """`rows` is the sum of the next six counts, and `people` is the sum of the last six."""

    rows: int = 0
    notes: int = 0
    left_out: int = 0
    filtered: int = 0
    other_waves: int = 0  # but someone who is in no other row counts under `people` and `extra`
    extra: int = 0
    people: int = 0
    no_wave: int = 0
    neither: int = 0
    no_baseline: int = 0
    no_followup: int = 0
    no_covariate: int = 0
    analysed: int = 0

    def lines(self) -> list[tuple[int, str, int]]:
        """Each total at level 0 is the one before, less the counts at level 1 between them."""
        return [
            (int(step not in _TOTALS), words, getattr(self, step))
            for step, words in _STEPS.items()
            if getattr(self, step) or (step in _TOTALS and self.rows)
        ]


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

    def __len__(self) -> int:
        return len(self.ids)


def count(waves: "Waves") -> Flow:
    """The whole flow, even of a cohort that is too small or has no follow-up yet."""
    has_x, has_y, used = _present(waves)
    return msgspec.structs.replace(
        waves.flow,
        neither=int((~has_x & ~has_y).sum()) - waves.flow.no_wave,
        no_baseline=int((has_y & ~has_x).sum()),
        no_followup=int((has_x & ~has_y).sum()),
        no_covariate=int((has_x & has_y & ~used).sum()),
        analysed=int(used.sum()),
    )


def complete(waves: "Waves") -> Cohort:
    """The cases, if an analysis can be carried out on them."""
    has_x, has_y, used = _present(waves)
    flow, left = count(waves), has_x & ~has_y
    if flow.analysed < MIN_CASES:
        lost = [f"{n:,} {words}" for level, words, n in flow.lines() if level]
        raise Refusal(
            f"{waves.path}: too few cases. {flow.analysed} of {len(used):,} have both waves"
            f"{' and every declared column' * bool(flow.no_covariate)}, and at least {MIN_CASES} "
            f"are needed.{' Not counted: ' + '; '.join(lost) + '.' if lost else ''}"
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
    )


def _present(waves: "Waves") -> tuple[NDArray, NDArray, NDArray]:
    has_x, has_y = ~np.isnan(waves.baseline), ~np.isnan(waves.followup)
    used = has_x & has_y
    for values in waves.columns.values():
        used &= values != "" if values.dtype == object else ~np.isnan(values)
    return has_x, has_y, used


def _check_clusters(waves: "Waves", people: NDArray, clusters: list[str]) -> None:
    if "" in clusters:
        where = waves.where("cluster", people[clusters.index("")])
        raise Refusal(f"{where} is blank, but every case needs its cluster. Fill it in.")
    if pair := respelt(clusters):
        raise Refusal(
            f"{waves.where('cluster', people[clusters.index(pair[1])])}: are {pair[0]!r} and "
            f"{pair[1]!r} the same cluster? They differ only in letter case or spacing. "
            "Spell them alike, or plainly apart."
        )
    if (distinct := len(set(clusters))) < MIN_CLUSTERS:
        name = waves.name("cluster")
        raise Refusal(f"{name} has {distinct} clusters; at least {MIN_CLUSTERS} are needed.")
