"""Text that is no notebook, from a template: pages, a new plan, and what the commands print."""

import json
import re
from collections.abc import Mapping
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from twowave.errors import listing
from twowave.plans import locks
from twowave.results import wording
from twowave.running.jobs import PACKAGE


def fill(template: str, /, *found: Mapping[str, Any], **values: Any) -> str:
    """Nothing is escaped unasked: a template passes users' text through `e`, `yaml` or `code`."""
    loader = FileSystemLoader([PACKAGE, PACKAGE / "running/templates"])
    environment = Environment(loader=loader, undefined=StrictUndefined)
    environment.filters.update(yaml=_scalar, code=code)
    environment.globals.update(listing=listing, locks=locks, wording=wording)
    return environment.get_template(template).render(*found, **values).strip("\n") + "\n"


def code(value: object) -> str:
    """A value as a Markdown code span, inside which nothing is a link, a mention or markup."""
    text = " ".join(("null" if value is None else str(value)).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text or '–'}`"


def _scalar(value: object) -> str:
    """JSON is YAML, as long as nothing unprintable is left bare."""
    written = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in written)
