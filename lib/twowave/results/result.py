"""Opening a stored result, to explore it or to compare it with another."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from twowave.errors import Refusal
from twowave.plans import documents, locks
from twowave.results import audits
from twowave.study.layouts import BASELINE, FOLLOWUP


@dataclass(frozen=True, repr=False)
class Result:
    """A plan's result.json, and the audit.csv beside it."""

    folder: Path
    content: dict[str, Any]

    @property
    def verdict(self) -> str:
        return self.content["verdict"]

    @property
    def methods(self) -> pd.DataFrame:
        return pd.DataFrame.from_dict(self.content["methods"], orient="index", dtype=float)

    @property
    def contrasts(self) -> pd.DataFrame:
        return pd.DataFrame(self.content["contrasts"])

    @cached_property
    def audit(self) -> pd.DataFrame:
        return audits.load(self.folder / "audit.csv")

    @property
    def cases(self) -> pd.DataFrame:
        """The baseline, follow-up and any cluster of each id, under those names for every plan."""
        named = self.audit.rename(columns={BASELINE: "baseline", FOLLOWUP: "followup"})
        return named.set_index("id").filter(["baseline", "followup", "cluster"])

    def __repr__(self) -> str:
        return f"<Result of {self.content['plan']}: {self.verdict}, {self.content['cases']} cases>"

    def _repr_html_(self) -> str:
        from twowave.display import tables

        return tables.result(self.content)


def read_result(folder: str | Path) -> Result:
    """Open the folder that holds a plan's result.json and audit.csv."""
    content = read_json(Path(folder) / "result.json")
    if "verdict" not in content:
        raise Refusal(f"{folder} holds no plan's result: its result.json has no verdict.")
    return Result(Path(folder), content)


def read_json(path: Path) -> dict[str, Any]:
    locks.require_file(path)
    try:
        content = json.loads(path.read_bytes())
        version = content["format_version"]
    except (ValueError, KeyError, TypeError):
        raise Refusal(f"{path} is not a twowave result.") from None
    documents.require_known_format(version, path)
    return content
