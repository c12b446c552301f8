"""A lock's private record of each case, by which it can later say how many changed.

Locks are deposited, so this goes in a file of its own. It holds every number that the plan uses,
a digest in place of each id and label, and a copy of the lock in case that is lost.
"""

import hashlib
import io
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from twowave.cohorts.cohort import Waves
from twowave.errors import Refusal
from twowave.plans import documents, locks

Pins = dict[str, NDArray]  # "cohort/column" -> a value for each person


def of(cohorts: Mapping[str, Waves]) -> Pins:
    pins: Pins = {}
    for key, waves in cohorts.items():
        # A spreadsheet that saves the file again drops the zeros of 007.
        short = [id_.lstrip("0") for id_ in waves.ids]
        columns: dict[str, Any] = {
            "id": short if len(set(short)) == len(short) else waves.ids,
            "baseline": waves.baseline,
            "followup": waves.followup,
            **({"cluster": [c.lstrip("0") or c for c in waves.clusters]} if waves.clusters else {}),
            **{f"column {name}": values for name, values in waves.columns.items()},
        }
        for name, values in columns.items():
            numeric = isinstance(values, np.ndarray) and values.dtype.kind == "f"
            pins[f"{key}/{name}"] = np.asarray(values) if numeric else _digests(values)
    return pins


def dumps(pins: Pins, lock: locks.Lock) -> bytes:
    file, every = io.BytesIO(), pins | {"lock": np.array(locks.dumps(lock).encode())}
    np.savez(file, np.array(list(every), str), *every.values())
    return file.getvalue()


def load(path: Path) -> tuple[Pins, locks.Lock | None]:
    """The cases and, unless an earlier release wrote the file, the copy of the lock."""
    try:
        with np.load(path, allow_pickle=False) as file:
            names, *arrays = file.values()
        pins = dict(zip(names.tolist(), arrays, strict=True))
    except ValueError, TypeError, EOFError, BadZipFile:
        raise Refusal(f"{path} is damaged, or holds objects. Move it away.") from None
    copy = pins.pop("lock").item().decode() if "lock" in pins else None
    return pins, documents.parse(copy, locks.Lock, path) if copy else None


def compare(old: Pins, new: Pins, cohort: str, *, filling: bool) -> Counter[str]:
    """How many people came, went, changed and moved up. With `filling`, a blank may be filled."""
    before, after = (pins.get(f"{cohort}/id", np.empty(0, np.uint64)) for pins in (old, new))
    places = pd.Index(after).get_indexer(pd.Index(before))
    stayed = places >= 0
    moved = np.diff(places[stayed]) < 0
    changed = np.zeros(stayed.sum(), bool)
    for name in old.keys() & new.keys():
        if name.startswith(f"{cohort}/"):
            was, now = old[name][stayed], new[name][places[stayed]]
            changed |= ~(_same(was, now) | (filling & _blank(was)))
    arrived = np.ones(len(after), bool)
    arrived[places[stayed]] = False
    if not filling and len(after):  # a file may gain people who have neither of these waves
        arrived &= ~(_blank(new[f"{cohort}/baseline"]) & _blank(new[f"{cohort}/followup"]))
    found = {"came": arrived, "went": ~stayed, "changed": changed, "moved": moved}
    return Counter({kind: int(who.sum()) for kind, who in found.items()})


def _same(was: NDArray, now: NDArray) -> NDArray:
    if was.dtype.kind == now.dtype.kind == "f":  # spreadsheets keep 15 digits
        return np.isclose(was, now, rtol=1e-13, atol=0, equal_nan=True)
    return was == now


def _blank(values: NDArray) -> NDArray:
    return np.isnan(values) if values.dtype.kind == "f" else values == 0


def _digests(labels: Iterable[str]) -> NDArray:
    codes, distinct = pd.factorize(np.array(list(labels), object))
    digests = [hashlib.blake2b(text.encode(), digest_size=8).digest() for text in distinct]
    return np.where(distinct == "", 0, np.frombuffer(b"".join(digests), "<u8"))[codes]
