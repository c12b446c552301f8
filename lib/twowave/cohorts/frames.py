"""A DataFrame as a file beside the plan, with the settings that read it back."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import pandas as pd

from twowave.cohorts import cells
from twowave.errors import Refusal

FILE = "data.private.csv"
_SAVED = {"encoding": "utf-8", "separator": ",", "decimal": ".", "header_row": 1, "skip_rows": 0}


def flat(frame: pd.DataFrame) -> pd.DataFrame:
    """With each named level of the index as a column, and every name as text."""
    frame = frame.set_axis(list(map(str, frame.columns)), axis=1)
    levels = [name for name in frame.index.names if name is not None and str(name) not in frame]
    return frame.reset_index(levels).rename(columns=str)


def saved(
    frame: pd.DataFrame, keys: Mapping[str, Any], declared: Sequence[Hashable] = ()
) -> tuple[bytes, dict[str, Any]]:
    """The file's content, and `keys` with all else that the plan needs under `data`."""
    data = {key: value for key, value in keys.items() if value is not None}
    for key in data.keys() & {"baseline", "followup", "id", "cluster", "wave", "value"}:
        data[key] = list(map(str, data[key])) if isinstance(data[key], list) else str(data[key])
    named = [str(name) for name in frame.index.names if name is not None]
    if len(ids := [name for name in named if name not in data.values()]) == 1:
        data.setdefault("id", ids[0])
    frame = flat(frame)
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise Refusal(f"The frame has several columns named {twice!r}. Rename all but one.")
    measures = [data["value"]] if "value" in data else [data["baseline"], data["followup"]]
    waves = {name: frame[name] for name in map(str, measures) if name in frame}
    booleans = [name for name, wave in waves.items() if pd.api.types.infer_dtype(wave) == "boolean"]
    if any(name not in booleans and wave.notna().any() for name, wave in waves.items()):
        for name in booleans:  # beside a wave of numbers, they are 0 and 1
            frame[name] = frame[name].astype("boolean").astype("Int8")
    answers = _answers(list(waves.values()))
    categories, keep, levels = [*data.get("categories", [])], [*data.get("keep", [])], {}
    for name in map(str, [*declared, data.get("id"), data.get("cluster")]):
        column = frame.get(name, frame.get(name.rpartition("@")[0]))
        if column is None or name in data.get("numbers", []):
            continue
        texts = [cell for cell in column.unique() if isinstance(cell, str)]
        keep += [text for text in texts if cells.key(text) in cells.BLANKS - {""}]
        if name in map(str, declared):
            if isinstance(column.dtype, pd.CategoricalDtype):
                levels[name] = list(map(cells.text, column.cat.categories))
            if name in levels or any(map(cells.is_number, texts)):
                categories.append(name)
    found = {"categories": categories, "keep": keep, "levels": levels, "file": FILE}
    content = frame.to_csv(index=False, lineterminator="\r\n").encode()
    return content, {"answers": answers, "round_floats": False} | data | found | _SAVED


def _answers(waves: list[pd.Series]) -> dict[str, float]:
    """Ordered categories count from 1, or from 0 if they are two. Numbers stay themselves."""
    ordered = [list(w.cat.categories) for w in waves if getattr(w.dtype, "ordered", False)]
    scale: list[Any] = max(ordered, key=len, default=[])
    if any(other != [word for word in scale if word in other] for other in ordered):
        raise Refusal("The two waves order their categories differently. Give both one dtype.")
    if all(map(cells.is_number, scale)):
        return {}
    return {str(word): number for number, word in enumerate(scale, 0 if len(scale) == 2 else 1)}
