"""A notebook's parameters, checked from inside its kernel, since papermill only warns."""

import ast
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from twowave.errors import Refusal, suggest
from twowave.plans import documents, locks
from twowave.plans.locks import Lock

_INJECTED = "# Parameters\n"


def given(namespace: Mapping[str, Any], known: Sequence[str]) -> dict[str, Any]:
    """The `known` parameters that are set. Refuses any other that papermill injected."""
    earlier, previous = ["", "", "", *namespace.get("In", [])][-3:-1]
    if previous.startswith(_INJECTED):
        for node in ast.walk(ast.parse(previous)):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                require_known(node.id, known, "The notebook")
    elif earlier.startswith(_INJECTED):
        raise Refusal("The notebook's first code cell has lost its `parameters` tag.")
    return {name: namespace[name] for name in known if namespace.get(name) is not None}


def require_known(name: str, known: Sequence[str], notebook: object) -> None:
    if name not in known:
        raise Refusal(f"{notebook} has no parameter {name!r}.{suggest(name, known)}")


def lock(plan_file: Path, parameters: Mapping[str, Any]) -> Lock:
    """The plan's lock, with each value that was passed as a parameter in its place."""
    passed = {name: parameters[name] for name in Lock.__struct_fields__ if name in parameters}
    merged = msgspec.to_builtins(locks.load(plan_file)) | passed
    return documents.convert(merged, Lock, "The notebook's parameters")


def path(parameters: Mapping[str, Any], name: str) -> Path | None:
    return Path(str(parameters[name])) if name in parameters else None
