"""result.json as one typed record, whether it has just been made or was stored by any release."""

import json
import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec
from markupsafe import Markup
from msgspec import Struct, field
lazy import pandas as pd

from twowave.errors import Refusal
from twowave.plans import documents, locks
from twowave.plans.plan import Labels
from twowave.results import wording
lazy from twowave.results import audits

# The keys that hold what was computed, as opposed to where it came from.
FIGURES = ("cases", "verdict", "methods", "contrasts", "cohort", "development", "slopes")
COLUMN = "column_"  # begins the audit's name for a declared column


class Check(Struct, frozen=True):
    """A line of the panel. A check that fails stops the run, unless an amendment replaces it."""

    name: str
    status: str = "passed"
    sha256: str = ""
    note: str = ""

    @classmethod
    def of(cls, ran: bool, name: str, sha256: str = "", *, unless: str) -> Check:
        return cls(name, "passed", sha256) if ran else cls(name, "not run", sha256, unless)


class Summary(Struct, frozen=True, kw_only=True):
    """One contrast. The gains are the mean and its ends as shares of the first's mean score."""

    first: str
    second: str
    score: str
    primary: bool
    role: str
    mean: float
    low: float
    high: float
    wins: int
    ties: int
    losses: int
    gain: float | None = None
    gain_low: float | None = None
    gain_high: float | None = None
    interval: str | None = None


class Figures(Struct, kw_only=True, dict=True):
    """What scoring one cohort gives."""

    case_count: int = field(name="cases")
    verdict: str | None = None
    means: dict[str, dict[str, float | None]] = field(name="methods", default_factory=dict)
    estimates: list[Summary] = field(name="contrasts", default_factory=list)
    cohort: dict[str, Any] | None = None

    @property
    def primary(self) -> Summary:
        return next(estimate for estimate in self.estimates if estimate.primary)

    @property
    def headline(self) -> str:
        return wording.headline(self.verdict or "", self.primary.first, self.primary.second)


class Result(Figures, kw_only=True):
    """A plan's result.json and, once it is stored, the audit.csv beside it.

    An exploratory page's result has no verdict, and its answers are in `extra`.
    """

    format_version: int
    plan: str
    title: str
    question: str | None = None
    conclusion: str = ""
    caveats: list[str] = field(default_factory=list)  # these go wherever the verdict goes
    locked_run: bool = True
    public_ids: bool | None = None  # whether its ids are published pseudonyms
    development: Figures | None = None
    forecasts: dict[str, str] | None = None  # what each one does
    extra: dict[str, Any] = field(default_factory=dict)  # further keys, stored at the top level
    labels: Labels = Labels()
    settings: dict[str, Any] = field(default_factory=dict)
    limits: list[str] = field(default_factory=list)
    amendments: list[dict[str, Any]] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)  # what an older lock left open
    history: locks.History | None = None
    hashes: dict[str, str] = field(default_factory=dict)
    checks: list[Check] = field(default_factory=list)
    packages: dict[str, str] = field(default_factory=dict)
    credit: str | None = None

    @property
    def decision(self) -> list[str]:
        """The verdict and the two forecasts that it is about, if this run can give one."""
        decided = self.verdict and self.locked_run
        return [str(self.verdict), self.primary.first, self.primary.second] if decided else []

    @property
    def answer(self) -> str:
        """What its page opens with: yes, no or cannot tell, where the contrast asks so."""
        return str(self.extra.get("answer") or self.headline)

    @classmethod
    def of(cls, content: dict[str, Any], source: object) -> Result:
        extra = {key: value for key, value in content.items() if key not in _KEYS}
        try:
            found = msgspec.convert(content | {"extra": extra}, cls)
        except msgspec.ValidationError as error:
            raise Refusal(f"{source} is not a twowave result: {error}.") from None
        vars(found)["content"] = content
        return found

    @cached_property
    def content(self) -> dict[str, Any]:
        """All of result.json."""
        keys = msgspec.to_builtins(self, enc_hook=lambda from_numpy: from_numpy.tolist())
        flat = {key: keys[key] for key in ("format_version", "plan", "title", "question")}
        for name, part in keys.items():
            flat |= part if name == "extra" else {name: part}
        return {key: value for key, value in flat.items() if value is not None or key in self.extra}

    @property
    def public(self) -> bool:
        """`public_ids`. Before results said so, only the study's had a credit, and public ids."""
        if self.public_ids is None:
            return bool(self.credit or "credit" in self.extra.get("study", {}))
        return self.public_ids

    @property
    def release(self) -> str:
        return self.packages.get("twowave", "")

    def vouches_for(self, path: Path) -> bool:
        """Whether that file is there, with the hash that this result gives for it."""
        return path.is_file() and locks.matches(path, self.hashes.get(path.name))

    @property
    def figure_keys(self) -> list[str]:
        return [key for key in FIGURES if key in self.content]

    def dumps(self) -> str:
        return json.dumps(self.content, indent=2, ensure_ascii=False, allow_nan=False) + "\n"

    @property
    def folder(self) -> Path:
        """Where it was read from."""
        return vars(self)["_folder"]

    @property
    def methods(self) -> pd.DataFrame:
        return pd.DataFrame.from_dict(self.means, orient="index", dtype=float)

    @property
    def contrasts(self) -> pd.DataFrame:
        return pd.DataFrame(self.content["contrasts"])

    @cached_property
    def audit(self) -> pd.DataFrame:
        return audits.load(self.folder / "audit.csv")

    @property
    def cases(self) -> pd.DataFrame:
        """The baseline, follow-up, any cluster and the declared columns of each id."""
        audit = self.audit.set_index("id")
        if "baseline" not in audit:  # an audit with names of its own starts with the two waves
            return audit.iloc[:, :2].set_axis(["baseline", "followup"], axis=1)
        declared = [name for name in audit if str(name).startswith(COLUMN)]
        kept = audit.filter(["baseline", "followup", "cluster", *declared])
        return kept.rename(columns=lambda name: name.removeprefix(COLUMN))

    def __repr__(self) -> str:
        return f"<Result of {self.plan}: {self.verdict}, {self.case_count} cases>"

    def _repr_html_(self) -> str:
        notes = [self.conclusion, *self.caveats, *self.cautions]
        notes += [f"Amended: {a['reason']}" for a in self.amendments]
        parts = [Markup("<h4>{}: {}</h4>").format(self.title, self.answer)]
        parts += [Markup("<p>{}</p>").format(note) for note in notes]
        if "_folder" in vars(self) and (page := self.folder / "report.html").exists():
            with suppress(ValueError):  # on Windows, no relative path leads to another drive
                page = Path(os.path.relpath(page))  # Jupyter serves what lies below the notebook
            link = Markup('<p><a href="{}" target="_blank">Open the report</a></p>')
            parts.append(link.format(quote(page.as_posix())))
        for table in (self.methods, self.contrasts.drop(columns="primary")):
            parts.append(Markup(table.to_html(border=0, na_rep="–", float_format="{:.4g}".format)))
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


_KEYS = set(Result.__struct_encode_fields__)


def figures_sha256(content: dict[str, Any]) -> str:
    figures = {key: content[key] for key in FIGURES if key in content}
    return locks.sha256(json.dumps(figures, sort_keys=True))


def read_result(folder: str | Path) -> Result:
    """Open the `folder` that holds a plan's result.json and audit.csv."""
    found = read_any(Path(folder))
    if found.verdict is None:
        raise Refusal(f"{folder} holds no plan's result: its result.json has no verdict.")
    return found


def read_any(folder: Path) -> Result:
    path = folder / "result.json"
    locks.require_file(path)
    try:
        content = json.loads(path.read_bytes())
        version = content["format_version"]
    except ValueError, KeyError, TypeError:
        raise Refusal(f"{path} is not a twowave result.") from None
    documents.require_known_format(version, path)
    found = Result.of(content, path)
    vars(found)["_folder"] = folder
    return found


def read_if_there(folder: Path) -> Result | None:
    try:
        return read_any(folder)
    except Refusal:
        return None
