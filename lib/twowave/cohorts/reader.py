"""From a plan's `data` to one baseline and one follow-up for each person."""

from copy import replace
from pathlib import Path
from typing import Any

from twowave.cohorts import covariates, numbers, screen
from twowave.cohorts.cohort import Waves, known
from twowave.cohorts.formats import Absent
from twowave.cohorts.people import People
from twowave.cohorts.tables import Names, Table
from twowave.cohorts.visits import Visits
from twowave.errors import Refusal
from twowave.plans.data import PER_FILE, Data


def read(folder: Path, data: Data, columns: Names = (), predictions: Names = ()) -> Waves:
    """A plan's cohort. Stops at whatever is certainly a misreading."""
    paths = data.paths(folder)
    roles = ["baseline"] if data.two_tables else ["baseline", "followup"]
    files = [_open(paths[0], data, roles, [*columns, *predictions], taken=None)]
    if data.two_tables and not (data.later and not paths[-1].exists()):
        sheet = files[0].data.sheet if len(paths) == 1 else None
        if len(paths) == 1 and sheet in (None, data.followup_sheet):
            remedy = "Drop --followup-data (in a plan, `followup_file`), or name another sheet"
            raise Refusal(f"{paths[0]} is named for both waves, with no second sheet. {remedy}.")
        try:
            files.append(_open(paths[-1], data.second(), ["followup"], predictions, sheet))
        except Absent:
            if not data.later:
                raise
    awaited = data.two_tables and len(files) == 1
    for column in data.where:
        if not awaited and not any(column in file.columns for file in files):
            raise Refusal(files[0].table.lacks(column))
    waves = _waves(files, columns, predictions)
    screen.require_no_negative_codes(waves)
    return waves


def read_new(path: Path, data: Data, columns: Names = (), predictions: Names = ()) -> Waves:
    """New cases. Only their baselines and the declared columns must be there."""
    data = replace(data, cluster=None, later=False, round_floats=True)
    others = [*filter(None, [data.id]), *_optional(data, [*columns, *predictions])]
    layouts = [[label] for label in data.labels("baseline")]
    if data.wave and data.value:
        layouts = [[data.wave, data.value], *layouts, [data.value]]
    for names in layouts:
        try:
            table = Table(path, data, names, others, names[-1:])
            break
        except Absent:
            if names is layouts[-1]:
                raise
    return _waves([Visits(table, {"baseline": names[-1]}, new=True)], columns, predictions)


def _optional(data: Data, declared: Names) -> list[str]:
    """The columns that filters and forecasts may need."""
    here = [data.columns.get(name, name) for name in declared]
    return [*data.where, *(one for name in here for one in covariates.spellings(name))]


def _open(path: Path, data: Data, roles: Names, declared: Names, taken: str | None) -> Visits:
    """The file that holds these waves, on any sheet but one that is `taken`."""
    measures = {role: data.value or data.label(role) for role in roles}
    every = list(measures.values())
    due = every[:1] if data.later else every
    names = list(filter(None, dict.fromkeys([data.wave, *due, data.id, data.cluster])))
    table = Table(path, data, names, [*every, *_optional(data, declared)], every, taken)
    if not data.wave and len(set(map(table.columns.get, every))) < len(every):
        raise Refusal(f"{path}: the baseline and the follow-up name the same column.")
    return Visits(table, measures, new=False)


def _waves(files: list[Visits], columns: Names, predictions: Names) -> Waves:
    people, declared, levels = People(files), {}, {}
    for name in dict.fromkeys([*columns, *predictions]):
        declared[name], order = covariates.read(people, name, prediction=name in predictions)
        if order:
            levels[name] = order
    x, y = people.values["baseline"], people.values["followup"]
    data, clusters = _recorded(files, measured=bool(known(y).any())), covariates.clusters(people)
    answers = dict(sorted((files[-1].answers | files[0].answers).items()))
    if answers and data.answers in numbers.YES_NO:
        _require_yes_or_no(people, data)
    flow = people.flow(list(declared.values()))
    found = people.ids, x, y, clusters, declared, flow, answers, levels
    return Waves(*found, data=data, origins=people.origins)


def _require_yes_or_no(people: People, data: Data) -> None:
    """Another file, or a later export, may code the same answers as 1 and 2."""
    for role in ("baseline", "followup"):
        values = people.values[role]
        if (other := known(values) & (values != 0) & (values != 1)).any():
            raise Refusal(
                f"{people.origins[role].where(int(other.argmax()))} holds {values[other][0]:.15g}, "
                f"but the answers are {data.answers}. Code the waves alike, with --answer "
                "WORD=NUMBER (in a plan, `answers` under data), or declare that code missing."
            )


def _recorded(files: list[Visits], *, measured: bool) -> Data:
    """Every setting that was used, with the names as the files spell them."""
    first, last, data = files[0], files[-1], files[0].data
    if measured and last.data.value_unit != data.value_unit:
        units = [f"{file.table.path} is in {file.data.value_unit or 'no unit'}" for file in files]
        raise Refusal(f"{', but '.join(units)}. Write their values in one unit.")
    used: dict[str, Any] = {"answers": data.answers | last.data.answers}
    used["round_floats"] = (first.rounded or last.rounded) if measured else data.round_floats
    for key in ("id", "cluster", "wave", "value"):
        if column := first.columns.get(getattr(data, key)):
            used[key] = column.name
    if not data.wave:
        used |= {role: column.name for role, column in (first.measures | last.measures).items()}
    if last is not first:
        used |= {f"followup_{key}": getattr(last.data, key) for key in PER_FILE}
    return replace(data, **used)
