"""Markdown cells as HTML, with mathematics as MathML and headings for the contents."""

import re
from typing import Any

import mistune
from markupsafe import Markup
from math_core import LatexToMathML


class Prose(mistune.HTMLRenderer):
    """Renders the cells of one page, and remembers their section headings."""

    def __init__(self) -> None:
        super().__init__(escape=True)
        self.contents: list[tuple[str, Markup]] = []
        self._math = LatexToMathML()
        self._markdown = mistune.create_markdown(renderer=self, plugins=["math", "table"])

    def cell(self, source: str) -> Markup:
        return Markup(str(self._markdown(source)).strip())

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        anchor = re.sub(r"\W+", "-", Markup(text).striptags().lower()).strip("-")
        if level == 2:
            self.contents.append((anchor, Markup(text)))
        return super().heading(text, level, id=anchor)

    def inline_math(self, text: str) -> str:
        return self._math.convert_with_local_state(text, displaystyle=False)

    def block_math(self, text: str) -> str:
        mathml = self._math.convert_with_local_state(text, displaystyle=True)
        return f'<div class="scroll">{mathml}</div>\n'
