"""What an amendment changed in a plan, key by key, and whether that can move the verdict."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import Any, NoReturn

import msgspec

from twowave.errors import Refusal
from twowave.plans import locks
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
    contrasts = [
        (c["role"], "{first} − {second} in {score}".format(**c)) for c in content.pop("contrasts")
    ]
    content["primary contrast"] = next(name for role, name in contrasts if role == "primary")
    content["secondary contrasts"] = [name for role, name in contrasts if role != "primary"]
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


def amendments(
    file: Path, plan: Plan, old: Lock, inputs: Mapping[str, str], reason: str, decision: list[str]
) -> list[Relock]:
    """One for the plan, if it is not the one in the old lock, and one for each such input."""
    found = []
    if (after := locks.plan_sha256(file)) != old.plan_sha256:
        known = old.history and old.history.settings
        keys = changes(known, settings(plan)) if known else None
        moves = keys is None or any(can_move_verdict(change.key) for change in keys)
        found.append(
            Relock(reason, file.name, old.plan_sha256, after, keys, can_move_verdict=moves)
        )
    renamed = [sha for name, sha in old.input_sha256.items() if name not in inputs]
    for name, after in inputs.items():
        before = old.input_sha256.get(name) or (renamed.pop(0) if renamed else "")
        if before != after:
            found.append(Relock(reason, name, before, after))
    gone = [(name, sha) for name, sha in old.input_sha256.items() if sha in renamed]
    found += [Relock(reason, name, sha, "") for name, sha in gone]
    return [msgspec.structs.replace(change, **earlier(decision)) for change in found]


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
