"""Markdown cells as HTML, with mathematics as MathML and headings for the contents."""

import re
from typing import Any

import mistune
from markupsafe import Markup
from math_core import LatexError, LatexToMathML

from twowave.errors import Refusal


class Prose(mistune.HTMLRenderer):
    """Renders the cells of one page, and remembers their section headings."""

    def __init__(self) -> None:
        super().__init__(escape=True)
        self.contents: list[tuple[str, Markup]] = []
        self._math = LatexToMathML(fancy_error=False)
        self._markdown = mistune.create_markdown(renderer=self, plugins=["math", "table"])

    def cell(self, source: str) -> Markup:
        return Markup(str(self._markdown(source)).strip())

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        anchor = re.sub(r"\W+", "-", Markup(text).striptags().lower()).strip("-")
        if level == 2:
            self.contents.append((anchor, Markup(text)))
        return super().heading(text, level, id=anchor)

    def inline_math(self, text: str) -> str:
        return self._mathml(text, block=False)

    def block_math(self, text: str) -> str:
        return f'<div class="scroll">{self._mathml(text, block=True)}</div>\n'

    def _mathml(self, latex: str, *, block: bool) -> str:
        try:
            return self._math.convert_with_local_state(latex, displaystyle=block)
        except LatexError as error:
            raise Refusal(f"A notebook's formula cannot be set: {latex!r}. {error}") from None
