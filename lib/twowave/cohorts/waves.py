"""From the declared columns to one baseline and one follow-up for each id."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from twowave.cohorts import cells, columns
from twowave.cohorts.cohort import Cohort, Dropped
from twowave.cohorts.columns import Columns
from twowave.core.arguments import Floats, enough_cases
from twowave.core.fits.family import Bounds
from twowave.core.fits.one_slope import Pairs
from twowave.errors import Refusal, suggest
from twowave.limits import MAX_LINEAR_PAIRS, MIN_CASES, MIN_CLUSTERS
from twowave.plans.data import Data
from twowave.plans.plan import Plan


@dataclass(frozen=True)
class Waves:
    """Every case in a file, with NaN for a missing wave."""

    path: Path
    data: Data  # with every setting that was used
    ids: list[str]
    values: dict[str, Floats]  # under "baseline" and "followup"
    clusters: list[str] | None = None

    def admit(self, plan: Plan) -> None:
        bounds = Bounds(**plan.bounds_and_scale)
        for role, values in self.values.items():
            bounds.admit(values, partial(self._value_of, role))

    def name(self, role: str) -> str:
        """A wave, as a message names it."""
        given = repr(getattr(self.data, role))
        return f"{self.path}: " + (
            f"{self.data.value!r} at wave {given}" if self.data.wave else given
        )

    def _value_of(self, role: str, case: int) -> str:
        return f"{self.name(role)} of case {self.ids[case]!r}"


def read(path: Path, data: Data) -> Waves:
    roles = ["wave", "value"] if data.wave else ["baseline", "followup"]
    names = {role: getattr(data, role) for role in [*roles, "id", "cluster"] if getattr(data, role)}
    table = columns.read(path, data, names)
    return _long(table, ["baseline", "followup"]) if data.wave else _wide(table, roles)


def read_baselines(path: Path, data: Data) -> Waves:
    """New cases. Only the column of baselines must be there."""
    optional = {role: name for role in ("id", "wave") if (name := getattr(data, role))}
    table = columns.read(path, data, {"value": data.value or data.baseline}, optional)
    if "wave" in table.cells:
        return _long(table, ["baseline"])
    waves = _wide(table, ["value"])
    return Waves(path, waves.data, waves.ids, {"baseline": waves.values["value"]})


def cohort(waves: Waves, plan: Plan) -> Cohort:
    """The cases with both waves, if the plan can be carried out on them."""
    waves.admit(plan)
    x, y = waves.values["baseline"], waves.values["followup"]
    has_x, has_y = ~np.isnan(x), ~np.isnan(y)
    both = has_x & has_y
    if both.sum() < MIN_CASES:
        raise Refusal(
            f"{waves.path}: too few cases. {both.sum()} of {len(x)} have both waves, "
            f"and at least {MIN_CASES} are needed."
        )
    enough_cases(int(both.sum()))
    for role, values in [("baseline", x[both]), ("followup", y[both])]:
        if np.ptp(values) == 0:
            raise Refusal(f"{waves.name(role)} is constant, at {values[0]:.15g} in every case.")
    if "linear" in plan.forecasts and both.sum() > MAX_LINEAR_PAIRS:
        Pairs(x[both], y[both])  # refuses now what a run would refuse later
    ids = list(compress(waves.ids, both))
    clusters = list(compress(waves.clusters, both)) if waves.clusters else None
    if clusters:
        _check_clusters(waves, ids, clusters)
    dropped = Dropped(x[has_x & ~has_y], int((has_y & ~has_x).sum()), int((~has_x & ~has_y).sum()))
    return Cohort(ids, x[both], y[both], clusters, dropped)


def _wide(table: Columns, roles: list[str]) -> Waves:
    ids = _ids(table)
    if len(set(ids)) < len(ids):
        _refuse_repeat(table, ids, "If each row is one wave, pass --wave and --value.")
    n = len(ids)
    joined = [cell for role in roles for cell in table.cells[role]]
    values, mark = cells.numbers(joined, table.data, lambda at: table.where(roles[at // n], at % n))
    spelt = {role: table.names[role] for role in table.names if role != "value"}
    data = replace(table.data, decimal=mark, **spelt)
    by_role = dict(zip(roles, np.split(values, len(roles)), strict=True))
    return Waves(table.path, data, ids, by_role, _clusters(table))


def _long(table: Columns, roles: list[str]) -> Waves:
    table, role_of_row = _rows_of_waves(table, roles)
    row_ids = _ids(table)
    visits = list(zip(row_ids, (getattr(table.data, role) for role in role_of_row), strict=True))
    if len(set(visits)) < len(visits):
        _refuse_repeat(table, visits, "Keep one row for each id and wave.")
    read, mark = cells.numbers(
        table.cells["value"], table.data, lambda at: table.where("value", at)
    )
    case_of = {id_: case for case, id_ in enumerate(dict.fromkeys(row_ids))}
    ids = list(case_of)
    values = {role: np.full(len(case_of), np.nan) for role in roles}
    for id_, role, value in zip(row_ids, role_of_row, read.tolist(), strict=True):
        values[role][case_of[id_]] = value
    unpaired = np.flatnonzero(np.isnan(list(values.values())).any(axis=0))
    _refuse_respelling(table.path, "id", [ids[case] for case in unpaired])

    cluster_of = dict.fromkeys(case_of, "")
    for id_, cluster in zip(row_ids, _clusters(table) or [], strict=False):
        if cluster and cluster_of[id_] not in ("", cluster):
            both = f"{cluster_of[id_]!r} and {cluster!r}"
            raise Refusal(f"{table.path}: id {id_!r} is in two clusters, {both}.")
        cluster_of[id_] = cluster or cluster_of[id_]
    clusters = list(cluster_of.values()) if "cluster" in table.cells else None
    data = replace(table.data, decimal=mark, **table.names)
    return Waves(table.path, data, ids, values, clusters)


def _rows_of_waves(table: Columns, roles: list[str]) -> tuple[Columns, list[str]]:
    """Only the rows of the declared waves, and which wave each is."""
    declared = {_wave_key(getattr(table.data, role)): role for role in roles}
    labels = table.cells["wave"]
    role_of = {label: declared.get(_wave_key(label)) for label in dict.fromkeys(labels)}
    near = {cells.words(getattr(table.data, role)): getattr(table.data, role) for role in roles}
    for label, found in role_of.items():
        if not cells.text(label):
            raise Refusal(_blank(table, "wave", labels.index(label)))
        if not found and isinstance(_wave_key(label), str) and cells.words(label) in near:
            raise Refusal(
                f"{table.where('wave', labels.index(label))} is {label!r}. "
                f"If that is wave {near[cells.words(label)]!r}, spell it so."
            )
    for role in roles:
        if role not in role_of.values():
            name, present = getattr(table.data, role), list(map(cells.text, role_of))
            hint = suggest(name, present) or f" Its waves are {', '.join(present[:10])}."
            raise Refusal(f"{table.path}: {table.names['wave']!r} has no wave {name!r}.{hint}")
    keep = [role_of[label] for label in labels]
    kept = {role: list(compress(column, keep)) for role, column in table.cells.items()}
    rows = list(compress(table.rows, keep))
    return Columns(table.path, table.data, table.names, kept, rows), list(filter(None, keep))


def _wave_key(label: object) -> str | float:
    try:
        return float(cells.key(label).replace(",", "."))
    except ValueError:
        return cells.key(label)


def _ids(table: Columns) -> list[str]:
    if "id" not in table.cells:
        return [str(case + 1) for case in range(len(table.rows))]
    ids = list(map(cells.text, table.cells["id"]))
    if "" in ids:
        raise Refusal(_blank(table, "id", ids.index("")))
    return ids


def _blank(table: Columns, role: str, position: int) -> str:
    hint = "" if position else " If the row is part of the header, pass over it with --skip-rows."
    return f"{table.where(role, position)} is blank, but every row needs its {role}.{hint}"


def _clusters(table: Columns) -> list[str] | None:
    return list(map(cells.text, table.cells["cluster"])) if "cluster" in table.cells else None


def _check_clusters(waves: Waves, ids: list[str], clusters: list[str]) -> None:
    name = f"{waves.path}: {waves.data.cluster!r}"
    if "" in clusters:
        raise Refusal(f"{name} is blank for case {ids[clusters.index('')]!r}.")
    distinct = list(dict.fromkeys(clusters))
    _refuse_respelling(waves.path, "cluster", distinct)
    if len(distinct) < MIN_CLUSTERS:
        raise Refusal(f"{name} has {len(distinct)} clusters; at least {MIN_CLUSTERS} are needed.")


def _refuse_repeat(table: Columns, visits: Sequence[Hashable], advice: str) -> None:
    first: dict[Hashable, int] = {}
    for row, visit in zip(table.rows, visits, strict=True):
        if first.setdefault(visit, row) != row:
            what = "{!r} at wave {!r}".format(*visit) if isinstance(visit, tuple) else repr(visit)
            rows = f"rows {first[visit]} and {row}"
            raise Refusal(f"{table.path}: id {what} is repeated, in {rows}. {advice}")


def _refuse_respelling(path: Path, role: str, labels: list[str]) -> None:
    first: dict[str, str] = {}
    for label in labels:
        if (other := first.setdefault(cells.key(label), label)) != label:
            raise Refusal(
                f"{path}: are {other!r} and {label!r} the same {role}? They differ only in letter "
                "case or spacing. Spell them alike, or plainly apart."
            )
