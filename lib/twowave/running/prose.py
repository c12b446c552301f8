"""Markdown as HTML, with mathematics as MathML and headings for the contents."""

import re
from collections.abc import Callable
from typing import Any

import mistune
from markupsafe import Markup
from math_core import LatexError, LatexToMathML

from twowave.errors import Refusal

_ACTIVE = ("script", "iframe", "frame", "object", "embed", "link", "meta", "base", "form")


class Prose(mistune.HTMLRenderer):
    """Renders the Markdown of one page, and remembers its section headings.

    `reachable` says whether a page beside this one exists, and `embed` gives an image's data.
    """

    def __init__(self, reachable: Callable[[str], bool] = bool) -> None:
        super().__init__(escape=False)
        self.contents: list[tuple[str, Markup]] = []
        self.section = ""
        self._reachable, self._anchors = reachable, {"verdict"}
        self._embed: Callable[[str], str] = str
        self._math = LatexToMathML(fancy_error=False)
        plugins = ["math", "table", "strikethrough"]
        self._markdown = mistune.create_markdown(renderer=self, plugins=plugins)

    def cell(self, source: str, embed: Callable[[str], str] = str) -> Markup:
        self._embed = embed
        # Jupyter sets $$...$$ apart wherever it stands, but the parser wants lines of its own.
        source = re.sub(r"(?m)^\$\$(.+?)\$\$$", r"$$\n\1\n$$", source)
        html = str(self._markdown(source)).strip()
        return inert(html) if "<" in source else Markup(html)

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        self.section = Markup(text).striptags()
        anchor = re.sub(r"\W+", "-", self.section.lower()).strip("-") or "section"
        while anchor in self._anchors:
            anchor += "-"
        self._anchors.add(anchor)
        if level == 2:
            self.contents.append((anchor, Markup.escape(self.section)))
        return super().heading(text, level, id=anchor)

    def link(self, text: str, url: str, title: str | None = None) -> str:
        dead = url.startswith("../") and not self._reachable(url[3:].partition("#")[0])
        return text if dead else super().link(text, url, title)

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return (
            Markup('<img alt="{}" src="{}">')
            .format(Markup(text).striptags(), self._embed(url))
            .__str__()
        )

    def inline_math(self, text: str) -> str:
        return self._mathml(text, block=False)

    def block_math(self, text: str) -> str:
        return f'<div class="scroll">{self._mathml(text, block=True)}</div>\n'

    def _mathml(self, latex: str, *, block: bool) -> str:
        try:
            return self._math.convert_with_local_state(latex, displaystyle=block)
        except LatexError as error:
            raise Refusal(f"A notebook's formula cannot be set: {latex!r}. {error}") from None


def inert(html: str) -> Markup:
    """Without whatever could run or load something. The page's own policy forbids that too."""
    from bs4 import BeautifulSoup  # slow to load, and our own notebooks never need it

    soup = BeautifulSoup(html, "html.parser")
    for tag in soup.find_all(_ACTIVE):
        tag.extract()
    for tag in soup.find_all(True):
        tag.attrs = {
            name: value
            for name, value in tag.attrs.items()
            if not name.startswith("on")
            and "javascript:" not in "".join(str(value).lower().split())
        }
    return Markup(str(soup))
