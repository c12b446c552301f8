"""From a plan's `data` to one baseline and one follow-up for each person."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from twowave.cohorts import cells, covariates
from twowave.cohorts import columns as tables
from twowave.cohorts.cohort import Flow
from twowave.cohorts.formats import Absent
from twowave.cohorts.people import People
from twowave.cohorts.visits import Visits
from twowave.core.arguments import Floats, Indices
from twowave.errors import Refusal
from twowave.plans.data import PER_FILE, Data


@dataclass(frozen=True)
class Waves:
    """Every person who was not filtered out, with NaN for a missing wave."""

    path: Path
    data: Data  # with every setting that was used
    ids: list[str]
    baseline: Floats
    followup: Floats
    clusters: list[str] | None = None
    columns: dict[str, NDArray] = field(default_factory=dict)
    unit: str = ""
    flow: Flow = field(default_factory=Flow)  # as far as `no_wave`
    origins: dict[str, tuple[Path, str, Indices]] = field(default_factory=dict, repr=False)

    def where(self, role_or_column: str, person: int) -> str:
        """A person's cell, as a message names it."""
        if role_or_column not in self.origins:
            return self.name(role_or_column)
        path, column, rows = self.origins[role_or_column]
        return f"{path}, row {rows[person]}: {column!r}" if rows[person] else f"{path}: {column!r}"

    def name(self, role_or_column: str) -> str:
        """A whole wave or column, likewise."""
        path, column, _ = self.origins.get(role_or_column, (self.path, role_or_column, None))
        if self.data.wave and role_or_column in ("baseline", "followup"):
            return f"{path}: {self.data.value!r} at wave {self.data.label(role_or_column)!r}"
        return f"{path}: {column!r}"


def read(
    folder: Path, data: Data, columns: Sequence[str] = (), predictions: Sequence[str] = ()
) -> Waves:
    """A plan's cohort. Stops at whatever is certainly a misreading."""
    paths = data.paths(folder)
    others = [*data.where, *_spellings(data, [*columns, *predictions])]
    roles = ["baseline"] if data.two_tables else ["baseline", "followup"]
    files = [_open(paths[0], data, roles, [data.cluster], others)]
    if data.two_tables and not (data.later and not paths[-1].exists()):
        sheet = files[0].table.data.sheet if len(paths) == 1 else None
        if len(paths) == 1 and sheet in (None, data.followup_sheet):
            raise Refusal(
                f"{paths[0]} is named for both waves, with no second sheet. Drop --followup-data "
                "(in a plan, `followup_file`), or name the other file or sheet."
            )
        others = [*data.where, *_spellings(data, predictions)]
        with suppress(*[Absent] * data.later):
            files.append(_open(paths[-1], data.second(), ["followup"], [], others, sheet))
    for column in data.where if len(files) > data.two_tables else []:
        if not any(column in file.table.cells for file in files):
            raise Refusal(files[0].table.lacks(column))
    return _waves(files, columns, predictions)


def read_new(
    path: Path, data: Data, columns: Sequence[str] = (), predictions: Sequence[str] = ()
) -> Waves:
    """New cases. Only their baselines and the declared columns must be there."""
    data = replace(data, cluster=None, later=False, round_floats=True)
    others = [*filter(None, [data.id]), *data.where, *_spellings(data, [*columns, *predictions])]
    layouts = [[label] for label in data.labels("baseline")]
    if data.wave and data.value:
        layouts = [[data.wave, data.value], *layouts, [data.value]]
    refusals = []
    for names in layouts:
        try:
            table = tables.read(path, data, names, others, names[-1:])
        except Absent as absent:
            refusals.append(absent)
            continue
        return _waves([Visits(table, {"baseline": names[-1]}, lenient=True)], columns, predictions)
    raise refusals[-1]


def _spellings(data: Data, declared: Sequence[str]) -> list[str]:
    return [one for name in declared for one in covariates.spellings(data.columns.get(name, name))]


def _open(
    path: Path,
    data: Data,
    roles: list[str],
    needed: list[str | None],
    others: list[str],
    taken_sheet: str | None = None,
) -> Visits:
    measures = {role: data.value or data.label(role) for role in roles}
    due = [measures[role] for role in roles if role == roles[0] or not data.later]
    names = list(filter(None, dict.fromkeys([data.wave, *due, data.id, *needed])))
    every = list(measures.values())
    table = tables.read(path, data, names, [*every, *others], every, taken_sheet)
    measures = {role: column for role, column in measures.items() if column in table.cells}
    if not data.wave and len({table.places[name] for name in measures.values()}) < len(measures):
        raise Refusal(f"{path}: the baseline and the follow-up name the same column.")
    return Visits(table, measures, lenient=False)


def _waves(files: list[Visits], columns: Sequence[str], predictions: Sequence[str]) -> Waves:
    people, first = People(files), files[0]
    data, origins, declared = first.table.data, {}, {}
    if not people.ids:
        raise Refusal(f"{first.table.path} has no row with an id that meets every `where`.")

    def note(name: str, file: Visits, column: str, rows: Indices) -> None:
        rows = np.where(rows < 0, people.first(file, [file.named]), rows)
        numbers = np.where(rows < 0, 0, file.table.rows[rows])
        origins[name] = file.table.path, file.table.name(column), numbers

    for name in dict.fromkeys([*columns, *predictions]):
        declared[name], origin = covariates.read(people, name, prediction=name in predictions)
        if origin:
            note(name, *origin)
    for role, (file, rows) in people.rows.items():
        note(role, file, file.measures[role], rows)
    clusters = None
    if data.cluster:
        clusters, rows = _clusters(people, data.cluster)
        note("cluster", first, data.cluster, rows)

    followup = people.values.get("followup", np.full(len(people.ids), np.nan))
    unmeasured = bool(np.isnan(followup).all())
    if files[-1].unit != first.unit and not unmeasured:
        raise Refusal(
            f"{files[-1].table.path} has its values in {files[-1].unit or 'no unit'}, but "
            f"{first.table.path} in {first.unit or 'no unit'}. Write them in one unit."
        )
    used = _recorded(files) | {
        "value_unit": first.unit or None,
        "round_floats": data.round_floats and (unmeasured or any(file.single for file in files)),
    }
    return Waves(
        first.table.path,
        replace(data, **used),
        people.ids,
        people.values["baseline"],
        followup,
        clusters,
        declared,
        first.unit,
        people.flow,
        origins,
    )


def _recorded(files: list[Visits]) -> dict[str, Any]:
    """The names as the files spell them, and how the second file is saved."""
    table = files[0].table
    names = {key: getattr(table.data, key) for key in ("id", "cluster", "wave", "value")}
    used: dict[str, Any] = {k: table.name(name) for k, name in names.items() if name in table.cells}
    if not table.data.wave:
        used |= {role: f.table.name(name) for f in files for role, name in f.measures.items()}
    for file in files[1:]:
        used |= {f"followup_{key}": getattr(file.table.data, key) for key in PER_FILE}
    return used


def _clusters(people: People, column: str) -> tuple[list[str], Indices]:
    file = people.files[0]
    labels = np.array(list(map(cells.text, file.table.cells[column])), object)
    whose = people.whose[file]
    stated = (labels != "") & file.named & (whose >= 0)
    rows = people.first(file, [stated, labels != ""])
    clusters = np.where(rows < 0, "", labels[rows])
    for row in np.flatnonzero(stated & (labels != clusters[whose]))[:1]:
        raise Refusal(
            f"{file.table.where(column, row)}: id {file.ids[row]!r} is in two clusters, "
            f"{clusters[whose[row]]!r} and {labels[row]!r}. Give each person one."
        )
    return clusters.tolist(), rows
