"""Reading and writing the YAML that people edit: plans and locks."""

import re
from pathlib import Path
from typing import Any, ClassVar

import msgspec
import yaml

from twowave.errors import Refusal, suggest
from twowave.limits import MAX_PLAN_BYTES

FORMAT_VERSION = 1


class Record(msgspec.Struct, forbid_unknown_fields=True, kw_only=True, frozen=True):
    """Part of a document. A misspelt key is an error, never a silent default."""


class _Loader(yaml.SafeLoader):
    """Leaves every scalar but null as text, so `001`, `no` and `123e456` keep their meaning."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [pair for pair in pairs if pair[0].endswith(":null")]
        for first, pairs in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_scalar(self, node: Any) -> Any:
        """A bare `.8`, `-.5`, `+2` or `3.` is spelt as JSON would, so that it can be a number."""
        text = super().construct_scalar(node)
        number = re.fullmatch(r"\+?(-?)(?=\.?\d)(\d*)(?:(\.\d+)|\.)?([eE][-+]?\d+)?", str(text))
        if node.style or not number:
            return text
        return f"{number[1]}{number[2] or 0}{number[3] or ''}{number[4] or ''}"

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(None, None, f"{key.value} is set twice", key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def require_exists(path: Path) -> None:
    if not path.is_file():
        raise Refusal(f"{path}: {'a folder, not a file' if path.is_dir() else 'no such file'}.")


def read_text(path: Path) -> str:
    """A document's text with plain line ends, which is also what its hash covers."""
    require_exists(path)
    if path.stat().st_size > MAX_PLAN_BYTES:
        raise Refusal(f"{path}: a plan or lock is limited to {MAX_PLAN_BYTES:,} bytes.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Refusal(f"{path}: not UTF-8 text. Save it as UTF-8.") from None


def load[T](path: Path, kind: type[T]) -> T:
    return parse(read_text(path), kind, path)


def parse[T](text: str, kind: type[T], source: object) -> T:
    return convert(content_of(text, source), kind, source)


def content_of(text: str, source: object) -> Any:
    try:
        content = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        raise Refusal(f"{source}, line {line}: {error.problem}.") from None
    except yaml.YAMLError as error:
        raise Refusal(f"{source}: {str(error).splitlines()[0]}.") from None
    if isinstance(content, dict):
        require_known_format(content.get("format_version", FORMAT_VERSION), source)
    return content


def convert[T](content: object, kind: type[T], source: object) -> T:
    try:
        return msgspec.convert(content, kind, strict=False)
    except msgspec.ValidationError as error:
        message = str(error).replace("Object contains unknown field", "unknown key")
        message = message.replace("Object missing required field", "missing key")
        message = message.replace(" - at `$.", ", at `").rstrip(".")
        unknown = re.match("unknown key `(.*?)`", message)
        hint = suggest(unknown[1], _keys(Record)) if unknown else ""
        raise Refusal(f"{source}: {message}.{hint}") from None


def require_known_format(version: object, source: object) -> None:
    if str(version) != str(FORMAT_VERSION):
        raise Refusal(
            f"{source}: format_version is {version}, and this twowave reads {FORMAT_VERSION}. "
            "If a later twowave wrote the file, upgrade."
        )


def _keys(kind: type[msgspec.Struct]) -> list[str]:
    return [*kind.__struct_fields__, *(key for sub in kind.__subclasses__() for key in _keys(sub))]
