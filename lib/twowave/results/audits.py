"""The audit of a user's cohort, and any other CSV that holds users' labels."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from twowave.analysis import describe as analysis
from twowave.cohorts.cohort import Cohort
from twowave.core.arguments import numbers
from twowave.errors import Refusal
from twowave.plans import documents
from twowave.plans.plan import SINGLE_SCORE

LABELS = ("id", "cluster")
# A spreadsheet would run these as formulas. Apostrophes count too, so the step can be undone.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def table(cohort: Cohort, scores: analysis.Scores, contrasts: analysis.Contrasts) -> pd.DataFrame:
    columns: dict[str, object] = {"id": cohort.ids}
    if cohort.clusters:
        columns["cluster"] = cohort.clusters
    columns |= {"baseline": cohort.baseline, "followup": cohort.followup}
    for method, found in scores.items():
        for name, values in found.items():
            columns[f"{method}_{name}"] = values.astype(np.int8) if name == "covered" else values
    for contrast, comparison in contrasts.items():
        name = f"{contrast.first}_minus_{contrast.second}_{contrast.score}"
        columns[name] = comparison.differences
    return pd.DataFrame(columns)


def dumps(frame: pd.DataFrame) -> str:
    """CSV with every digit, whose labels stay text in a spreadsheet."""
    safe = frame.assign(**{name: _inert(frame[name]) for name in LABELS if name in frame})
    return safe.to_csv(index=False, lineterminator="\n")


def load(path: Path) -> pd.DataFrame:
    """Any audit, the study's included, with its labels as they were given."""
    documents.require_exists(path)
    try:
        frame = pd.read_csv(path, dtype=dict.fromkeys(LABELS, str), na_filter=False)
    except ValueError as error:
        raise Refusal(f"{path} cannot be read as an audit: {error}") from None
    if "id" not in frame:
        raise Refusal(f"{path} cannot be read as an audit: it has no id column.")
    return frame.assign(**{name: _as_given(frame[name]) for name in LABELS if name in frame})


def cohort(audit: pd.DataFrame, path: Path) -> Cohort:
    if not {"baseline", "followup"} <= set(audit):
        raise Refusal(f"{path} has no baseline and followup columns.")
    x, y = (numbers(audit[name], f"{path}: {name}") for name in ("baseline", "followup"))
    return Cohort(list(audit["id"]), x, y, list(audit["cluster"]) if "cluster" in audit else None)


def require_reproduced(audit: pd.DataFrame, path: Path, scores: analysis.Scores) -> None:
    for method, found in scores.items():
        score = SINGLE_SCORE.get(method, "crps")
        column, values = f"{method}_{score}", found[score].to_numpy()
        near = 1e-9 * values.mean()
        if column not in audit or not np.allclose(
            numbers(audit[column], column), values, 1e-9, near
        ):
            raise Refusal(f"{path}: {column} does not reproduce under this plan.")


def _inert(labels: Iterable[str]) -> list[str]:
    return ["'" + label if _FORMULA.match(label) else label for label in labels]


def _as_given(labels: Iterable[str]) -> list[str]:
    return [label.removeprefix("'") if _FORMULA.match(label) else label for label in labels]
