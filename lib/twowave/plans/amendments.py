"""What an amendment changed in a plan, key by key, and whether that can move the verdict."""

import json
from collections.abc import Iterable, Mapping
from copy import replace
from pathlib import Path, PurePosixPath
from typing import Any, NoReturn

import msgspec

from twowave.errors import Refusal
from twowave.plans.data import READING
from twowave.plans.locks import Change, Lock, Relock
from twowave.plans.plan import CohortPlan, Plan

# A plan's `rules` are not here: they are words, but swapping them would reverse the conclusion.
_HARMLESS = (
    *("name", "title", "question", "labels", "limits", "amendments"),
    *("predict", "secondary contrasts"),
)
_PATHS = ("file", "followup_file")


def settings(plan: Plan) -> dict[str, str]:
    """Each key that has a value, as JSON. Paths are cut to the file's name."""
    content = msgspec.to_builtins(plan)
    content = {key: content[key] for key in CohortPlan.__struct_fields__ if key in content}
    del content["contrasts"]
    named = {c: f"{c.first} − {c.second} in {c.score}" for c in plan.contrasts}
    content["primary contrast"] = named.pop(plan.primary)
    content["secondary contrasts"] = list(named.values())
    content["forecasts"] = dict(zip(plan.names, content["forecasts"], strict=True))
    flat: dict[str, Any] = {}
    for key, value in content.items():
        parts = value.items() if isinstance(value, dict) else [("", value)]
        for part, inner in parts:
            shown = PurePosixPath(inner).name if part in _PATHS and inner else inner
            if key == "validation" and part:  # even an empty value overrides that of `data`
                flat[f"{key}.{part}"] = "none" if shown is None else shown
            elif shown not in (None, [], {}) and shown is not False:
                flat[f"{key}.{part}".rstrip(".")] = shown
    return {key: json.dumps(value, ensure_ascii=False) for key, value in flat.items()}


def between(name: str, old: Lock, new: Lock, reason: str, decision: list[str]) -> list[Relock]:
    """One for the plan of that file name, if it has changed, and one for each input that has."""
    found = []
    if new.plan_sha256 != old.plan_sha256:
        keys = changes(old.history.settings, new.history.settings) if old.history.settings else None
        moves = keys is None or any(can_move_verdict(change.key) for change in keys)
        hashes = old.plan_sha256, new.plan_sha256
        found.append(Relock(reason, name, *hashes, keys, can_move_verdict=moves))
    gone = {file: sha for file, sha in old.input_sha256.items() if file not in new.input_sha256}
    for file, after in new.input_sha256.items():
        renamed = gone and file not in old.input_sha256
        before = gone.pop(next(iter(gone))) if renamed else old.input_sha256.get(file, "")
        if before != after:
            found.append(Relock(reason, file, before, after))
    found += [Relock(reason, file, sha, "") for file, sha in gone.items()]
    return [replace(change, **earlier(decision)) for change in found]


def earlier(decision: list[str]) -> dict[str, Any]:
    """The keys by which an amendment records the last result's decision."""
    return {"earlier_verdict": decision[0], "earlier_contrast": decision[1:]} if decision else {}


def refuse_without_reason(file: Path, found: list[Relock], why: str = "") -> NoReturn:
    what = file if found[0].file == file.name else found[0].file
    raise Refusal(
        f'{what} has changed since it was locked{why}. Say why with --reason "...", '
        "and the report will show the amendment."
    )


def changes(old: Mapping[str, str], new: Mapping[str, str]) -> list[Change]:
    values = ((key, old.get(key, "null"), new.get(key, "null")) for key in {**old, **new})
    return [Change(key, before, after) for key, before, after in values if before != after]


def can_move_verdict(key: str) -> bool:
    return key.split(".")[0] not in _HARMLESS


def only_how_saved(found: Iterable[Change]) -> bool:
    """Whether the changes say no more than what the data file is called and how it was saved."""
    keys = (change.key.partition(".") for change in found)
    return all(
        section in ("data", "validation") and key in (*READING, *_PATHS, "later", "round_floats")
        for section, _, key in keys
    )
