"""From a plan's `data` to one baseline and one follow-up for each person."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from twowave.cohorts import cells, codes, covariates, numbers, tables
from twowave.cohorts.formats import Absent
from twowave.cohorts.people import Flow, People
from twowave.cohorts.visits import Mask, Visits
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
    answers: dict[float, str] = field(default_factory=dict)  # the words for the measure's numbers
    levels: dict[str, list[str]] = field(default_factory=dict)  # where their order is stated

    @property
    def complete(self) -> Mask:
        """Who has a baseline and every declared column."""
        return np.all(list(map(covariates.known, [self.baseline, *self.columns.values()])), axis=0)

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
        try:
            files.append(_open(paths[-1], data.second(), ["followup"], [], others, sheet))
        except Absent:
            if not data.later:
                raise
    awaited = data.two_tables and len(files) == 1
    for column in data.where:
        if not awaited and not any(column in file.table.cells for file in files):
            raise Refusal(files[0].table.lacks(column))
    waves = _waves(files, columns, predictions)
    require_no_negative_codes(waves)
    return waves


def require_no_negative_codes(waves: Waves, among: ArrayLike = ()) -> None:
    """These are codes whatever their digits. `among` are trusted values of the measure."""
    measure = {"baseline": waves.baseline, "followup": waves.followup}
    pooled = np.append(list(measure.values()), among)
    for name, values in (measure | waves.columns).items():
        if values.dtype == object or not (values < 0).any():
            continue
        far = codes.far_below(pooled if name in measure else values)
        found = [code for code in far if code not in cells.codes(waves.data.keep)]
        if (held := np.isin(values, found)).any():
            raise Refusal(
                f"{waves.where(name, int(held.argmax()))} holds {values[held][0]:.0f}, far below "
                "the other values. That is taken for a code, so any result that counts it has "
                f"misread the data. {codes.remedies(found, waves.data)}"
            )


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
        return _waves([Visits(table, {"baseline": names[-1]}, new=True)], columns, predictions)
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
    return Visits(table, measures, new=False)


def _waves(files: list[Visits], columns: Sequence[str], predictions: Sequence[str]) -> Waves:
    people, first = People(files), files[0]
    data, origins, declared, levels = first.table.data, {}, {}, {}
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
            if order := covariates.order(name, declared[name], origin):
                levels[name] = order
    for role, (file, rows) in people.rows.items():
        note(role, file, file.measures[role], rows)
    clusters = None
    if data.cluster:
        clusters, rows = covariates.clusters(people, data.cluster)
        note("cluster", first, data.cluster, rows)

    followup = people.values.get("followup", np.full(len(people.ids), np.nan))
    unmeasured = bool(np.isnan(followup).all())
    if files[-1].unit != first.unit and not unmeasured:
        raise Refusal(
            f"{files[-1].table.path} has its values in {files[-1].unit or 'no unit'}, but "
            f"{first.table.path} in {first.unit or 'no unit'}. Write them in one unit."
        )
    used = _recorded(files) | {
        "answers": first.table.data.answers | files[-1].table.data.answers,
        "value_unit": first.unit or None,
        "round_floats": data.round_floats and (unmeasured or any(file.single for file in files)),
    }
    waves = Waves(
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
        dict(sorted((files[-1].answers | first.answers).items())),
        levels,
    )
    if waves.answers and waves.data.answers in numbers.YES_NO:
        _require_yes_or_no(waves)
    return waves


def _require_yes_or_no(waves: Waves) -> None:
    """Another file, or a later export, may code the same answers as 1 and 2."""
    for role, values in [("baseline", waves.baseline), ("followup", waves.followup)]:
        if (other := ~np.isnan(values) & (values != 0) & (values != 1)).any():
            raise Refusal(
                f"{waves.where(role, int(other.argmax()))} holds {values[other][0]:.15g}, but the "
                f"answers are {waves.data.answers}. Code the waves alike, with --answer "
                "WORD=NUMBER (in a plan, `answers` under data), or declare that code missing."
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
