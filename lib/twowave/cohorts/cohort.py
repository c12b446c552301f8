"""Everyone who was read, the cases among them, and the count of how rows became cases."""

from dataclasses import dataclass, field
from itertools import compress
from typing import Annotated

import msgspec
import numpy as np
from numpy.typing import NDArray

from twowave.cohorts.cells import Column, Mask, require_one_spelling
from twowave.core.arguments import Floats, Indices
from twowave.errors import Refusal
from twowave.limits import MIN_CASES, MIN_CLUSTERS
from twowave.plans.data import Data


class Flow(msgspec.Struct, frozen=True):
    """`rows` is the sum of the next six counts, and `people` is the sum of the last six."""

    rows: Annotated[int, "rows of data"] = 0
    notes: Annotated[int, "notes, or rows with no id and no value"] = 0
    left_out: Annotated[int, "left out as no case"] = 0
    filtered: Annotated[int, "left out by `where`"] = 0
    # Someone who is in no other row counts under `people` and `extra` instead.
    other_waves: Annotated[int, "at other waves, or at none"] = 0
    extra: Annotated[int, "further rows of the same people"] = 0
    people: Annotated[int, "people"] = 0
    no_wave: Annotated[int, "in no row that names either wave"] = 0
    neither: Annotated[int, "with neither wave"] = 0
    no_baseline: Annotated[int, "with no baseline"] = 0
    no_followup: Annotated[int, "with no follow-up"] = 0
    no_covariate: Annotated[int, "with a blank in a declared column"] = 0
    analysed: Annotated[int, "analysed"] = 0

    def lines(self) -> list[tuple[int, str, int]]:
        """Each total at level 0 is the one before, less the counts at level 1 between them."""
        totals = ("rows", "people", "analysed")
        return [
            (int(step not in totals), kind.__metadata__[0], getattr(self, step))
            for step, kind in Flow.__annotations__.items()
            if getattr(self, step) or (step in totals and self.rows)
        ]


@dataclass(frozen=True)
class _Measured:
    ids: list[str]
    baseline: Floats
    followup: Floats
    clusters: list[str] | None = None
    columns: dict[str, NDArray] = field(default_factory=dict)
    flow: Flow = field(default_factory=Flow)
    answers: dict[float, str] = field(default_factory=dict)  # the words for the measure's numbers
    levels: dict[str, list[str]] = field(default_factory=dict)  # where their order is stated


@dataclass(frozen=True, kw_only=True)
class Waves(_Measured):
    """Every person who was not filtered out, with NaN for a missing wave."""

    data: Data  # with every setting that was used
    origins: dict[str, Column] = field(repr=False)  # of each wave, declared column and "cluster"

    @property
    def complete(self) -> Mask:
        """Who has a baseline and every declared column."""
        return known(self.baseline, *self.columns.values())

    def where(self, role_or_column: str, person: int) -> str:
        return self.origins[role_or_column].where(person)


@dataclass(frozen=True)
class Cohort(_Measured):
    """The people who have both waves and every declared column."""

    left: Floats = field(default_factory=lambda: np.empty(0))  # baselines with no follow-up
    left_columns: dict[str, NDArray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.ids)


def known(*columns: NDArray) -> Mask:
    """Who has a number or a category in each of these."""
    return np.all([one != "" if one.dtype == object else ~np.isnan(one) for one in columns], axis=0)


def complete(waves: Waves) -> Cohort:
    """The cases, if an analysis can be carried out on them."""
    flow, has_y = waves.flow, known(waves.followup)
    used, left = waves.complete & has_y, known(waves.baseline) & ~has_y
    if flow.analysed < MIN_CASES:
        counts = "; ".join(f"{n:,} {words}" for _, words, n in flow.lines())
        fault = f"{flow.analysed} of {len(used):,} can be analysed, and {MIN_CASES} are needed"
        raise Refusal(f"{waves.origins['baseline'].path}: too few cases. {fault} ({counts}).")
    x, y = waves.baseline[used], waves.followup[used]
    for role, values in [("baseline", x), ("followup", y)]:
        if np.ptp(values) == 0:
            wave = f" at wave {waves.data.label(role)!r}" if waves.data.wave else ""
            raise Refusal(f"{waves.origins[role]}{wave} is constant: always {values[0]:.15g}.")
    ids, clusters = list(compress(waves.ids, used)), _clusters(waves, np.flatnonzero(used))
    columns = {name: values[used] for name, values in waves.columns.items()}
    dropouts = waves.baseline[left], {name: values[left] for name, values in waves.columns.items()}
    return Cohort(ids, x, y, clusters, columns, flow, waves.answers, waves.levels, *dropouts)


def _clusters(waves: Waves, cases: Indices) -> list[str] | None:
    if not waves.clusters:
        return None
    clusters, column = [waves.clusters[case] for case in cases.tolist()], waves.origins["cluster"]
    if "" in clusters:
        place = column.where(cases[clusters.index("")])
        fault = f"{place} is blank, a missing-value code or a name such as NA, but every case"
        remedy = {} if "NA" in waves.data.keep else {"keep": ["NA"]}
        raise waves.data.refusal(f"{fault} needs its cluster. Fill it in.", **remedy)
    require_one_spelling(clusters, "cluster", lambda at: column.where(cases[at]))
    if (distinct := len(set(clusters))) < MIN_CLUSTERS:
        raise Refusal(f"{column} has {distinct} clusters; at least {MIN_CLUSTERS} are needed.")
    return clusters
