"""CSV with every digit, whose labels stay text in a spreadsheet: audits and predictions."""

import io
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from twowave.errors import Refusal
from twowave.plans import documents

LABELS = ("id", "cluster")
BLOCK_ROWS = 4096
# A spreadsheet would run these as formulas. Apostrophes count too, so the step can be undone.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_QUOTED = re.compile(r'[",\r\n]')


def dumps(columns: Mapping[str, Any]) -> bytes:
    """What `DataFrame.to_csv` would write, about six times as fast."""
    arrays = [np.asarray(c, object if isinstance(c, list) else None) for c in columns.values()]
    file = io.BytesIO()
    file.write(b",".join(_labels(columns)) + b"\n")
    for start in range(0, len(arrays[0]), BLOCK_ROWS):
        cells = (_cells(array[start : start + BLOCK_ROWS]) for array in arrays)
        file.write(b"\n".join(map(b",".join, zip(*cells, strict=True))) + b"\n")
    return file.getvalue()


def load(path: Path) -> pd.DataFrame:
    """Any audit, with its labels as they were given."""
    documents.require_exists(path)
    try:
        kinds = dict.fromkeys(LABELS, str)
        frame = pd.read_csv(path, dtype=kinds, na_filter=False)
    except ValueError as error:
        raise Refusal(f"{path} cannot be read as an audit: {error}") from None
    if "id" not in frame:
        raise Refusal(f"{path} cannot be read as an audit: it has no id column.")
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        texts = map(str, frame[name])
        frame[name] = [t.removeprefix("'") if _FORMULA.match(t) else t for t in texts]
    return frame


def _cells(values: Any) -> list[bytes]:
    if values.dtype.kind not in "biuf":
        return _labels(values)
    if values.dtype.kind != "f":
        return msgspec.json.encode(values.astype(np.int64).tolist())[1:-1].split(b",")
    cells = msgspec.json.encode(values.tolist())[1:-1].split(b",")
    size = np.abs(values)
    # JSON and Python give the same digits, but differ on NaN and on when to use an exponent.
    for place in np.flatnonzero((size != 0) & ~((size >= 1e-4) & (size < 1e16))):
        cells[place] = b"" if np.isnan(size[place]) else repr(float(values[place])).encode()
    return cells


def _labels(labels: Iterable[str]) -> list[bytes]:
    inert = ("'" + label if _FORMULA.match(label) else label for label in labels)
    return [('"' + t.replace('"', '""') + '"' if _QUOTED.search(t) else t).encode() for t in inert]
