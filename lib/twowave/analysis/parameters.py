"""A notebook's parameters, checked from inside its kernel, since papermill only warns."""

import ast
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from twowave.errors import Refusal, suggest
from twowave.plans import documents
from twowave.plans.locks import AnyLock

_INJECTED = "# Parameters\n"


def given(namespace: Mapping[str, Any], known: Sequence[str]) -> dict[str, Any]:
    """The `known` parameters that are set. Refuses any other that papermill injected."""
    injected = [cell for cell in namespace.get("In", []) if cell.startswith(_INJECTED)]
    for line in ast.parse(injected[-1]).body if injected else []:
        if isinstance(line, ast.Assign):
            require_known(name := ast.unparse(line.targets[0]), known, "The notebook")
            # Without the tag, papermill's cell comes first, and the defaults then undo it.
            if namespace.get(name) is None and ast.unparse(line.value) != "None":
                raise Refusal("The notebook's first code cell has lost its `parameters` tag.")
    return {name: namespace[name] for name in known if namespace.get(name) is not None}


def require_known(name: str, known: Sequence[str], notebook: object) -> None:
    if name not in known:
        raise Refusal(f"{notebook} has no parameter {name!r}.{suggest(name, known)}")


def merged(lock: AnyLock, parameters: Mapping[str, Any]) -> AnyLock:
    """The lock, with each value that was passed as a parameter in its place."""
    passed = {name: parameters[name] for name in lock.__struct_fields__ if name in parameters}
    content = msgspec.to_builtins(lock) | passed
    return documents.convert(content, type(lock), "The notebook's parameters")


def path(parameters: Mapping[str, Any], name: str) -> Path | None:
    return Path(str(parameters[name])) if name in parameters else None
