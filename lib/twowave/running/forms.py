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

# What some flavour of Markdown reads as markup, mathematics, a link or a mention.
_MARKUP = re.compile(r"[\\`*\[\]<>$~|#@^{}]|&\S*;|\b_|_\b|:\S|==|www\.", re.IGNORECASE)


def fill(template: str, /, *found: Mapping[str, Any], **values: Any) -> str:
    """Nothing is escaped unasked: users' text goes through `e`, `yaml`, `code` or `words`."""
    loader = FileSystemLoader([PACKAGE, PACKAGE / "running/templates"])
    environment = Environment(loader=loader, undefined=StrictUndefined)
    environment.filters.update(yaml=_scalar, code=code, words=words, from_json=json.loads)
    environment.globals.update(listing=listing, locks=locks, wording=wording)
    return environment.get_template(template).render(*found, **values).strip("\n") + "\n"


def code(value: object) -> str:
    """A value as a Markdown code span, inside which nothing is a link, a mention or markup."""
    text = " ".join(("null" if value is None else str(value)).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text or '–'}`"


def words(value: object) -> str:
    """Text as one line of Markdown. Code spans are the one escape that every flavour honours."""
    return " ".join(code(word) if _MARKUP.search(word) else word for word in str(value).split())


def _scalar(value: object) -> str:
    """JSON is YAML, as long as nothing unprintable is left bare."""
    written = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in written)
