"""Markdown as HTML, with mathematics as MathML and headings for the contents."""

import re
from collections.abc import Callable

import mistune
from markupsafe import Markup, escape
from math_core import LatexError, LatexToMathML

_FORMULA = re.compile(
    r"""(?P<fence>`{3,}|~{3,}).*?(?P=fence) | (?P<ticks>`+)(?:(?!\n\n).)+?(?P=ticks)  # code
    | (?:\$\$|\\\\\[) (?P<display>.+?) (?:\$\$|\\\\\])
    | (?P<environment>\\begin\{(?P<name>\w+\*?)\}.*?\\end\{(?P=name)\})
    | \\\\\( (?P<bracketed>.+?) \\\\\) | (?P<reference>\\(?:eq)?ref\{[^}]*\})
    | \\[\\$`]  # an escape
    | (?:(?<![a-zA-Z\d)\]])\$ | \$(?=[\\^_<>=]))  # not df$pre
      (?!\ ?\d[^$]*\$\ ?\d)  # not $5 or $6
      (?P<inline>(?:\\.|(?!\n\n|</)[^$\\`])+)
      (?!(?<=\s)\$[\w\\])\$  # not the dollar that opens the next formula
    """,
    re.VERBOSE | re.DOTALL,
)
_HELD = r"@@formula\d+@@"
_VERBATIM = r"<(pre|code|style|script)\b.*?</\1>|<[^>]*>"
# What Jupyter's MathJax knows, in words that math-core knows.
_SYNONYMS: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"\\[mh]box\b": r"\\text",
    r"\\wide(tilde|check)\b": r"\\\1",
    r"\\ref\b": r"\\eqref",
    r"(?<!\\)\$(.+?)\$": r"}\1\\text{",
    r"\{split\}": "{aligned}",
    r"\{(?:eqnarray|alignat)(\*?)\}(?:\{\d\})?": r"{align\1}",
    r"\\DeclareMathOperator(\*?)\{(\\\w+)\}(\{.*?\})": r"\\def\2{\\operatorname\1\3}",
    r"\\(?:re)?newcommand\*?\{?(\\[a-zA-Z]+)\}?(?:\[(\d)\])?(?=\s*\{)": lambda found: (
        rf"\def{found[1]}" + "".join(f"#{n + 1}" for n in range(int(found[2] or 0)))
    ),
    r"(?s)\A(?!.*\\begin\{(?:equation|align|gather|multline)\*?\}).*\\(?:tag|label)\b.*": (
        r"\\begin{equation*}\g<0>\\end{equation*}"
    ),
}


class Prose(mistune.HTMLRenderer):
    """Renders the Markdown of one page, and remembers its headings, macros and equations."""

    def __init__(self, reachable: Callable[[str], bool], warn: Callable[[str], None]) -> None:
        super().__init__(escape=False, allow_harmful_protocols=["attachment:", "data:image/"])
        self.contents: list[tuple[str, Markup]] = []
        self.section = ""
        self._reachable, self._warn, self._anchors = reachable, warn, {"verdict"}
        self._formulas: dict[str, re.Match[str]] = {}
        self._math = LatexToMathML(fancy_error=False, global_group=True)
        plugins = ["table", "strikethrough", "task_lists", "url"]
        self._markdown = mistune.create_markdown(renderer=self, plugins=plugins)

    def cell(self, source: str) -> str:
        """As in Jupyter, formulas are taken out before Markdown can read them as its own marks."""
        html = str(self._markdown(_FORMULA.sub(self._held, source))).strip()
        html = re.sub(f"(?s){_VERBATIM}|{_HELD}", self._restored, html)
        return re.sub(r"<h([1-6])>(.*?)</h\1>", self._heading, html)

    def link(self, text: str, url: str, title: str | None = None) -> str:
        dead = url.startswith("../") and not self._reachable(url[3:].partition("#")[0])
        return text if dead else super().link(text, url, title)

    def _heading(self, found: re.Match[str]) -> str:
        level, text = found.groups()
        self.section = Markup(text).striptags()
        anchor = re.sub(r"\W+", "-", self.section.lower()).strip("-") or "section"
        while anchor in self._anchors:
            anchor += "-"
        self._anchors.add(anchor)
        if level == "2":
            self.contents.append((anchor, escape(self.section)))
        in_jupyter = escape(self.section.replace(" ", "-"))  # what an author's links point at
        return f'<a name="{in_jupyter}"></a><h{level} id="{anchor}">{text}</h{level}>'

    def _held(self, found: re.Match[str]) -> str:
        if found.lastgroup in (None, "fence", "ticks"):
            return found[0]
        mark = f"@@formula{len(self._formulas)}@@"
        self._formulas[mark] = found
        return mark

    def _restored(self, found: re.Match[str]) -> str:
        if formula := self._formulas.get(found[0]):
            return self._typeset(formula)
        return re.sub(_HELD, lambda m: escape((self._formulas.get(m[0]) or m)[0]), found[0])

    def _typeset(self, formula: re.Match[str]) -> str:
        latex = formula[str(formula.lastgroup)]
        apart = formula.lastgroup in ("display", "environment")
        if "\n>" in latex and latex.count("\n>") == latex.count("\n"):  # within a quotation
            latex = latex.replace("\n>", "\n")
        for pattern, synonym in _SYNONYMS.items():
            latex = re.sub(pattern, synonym, latex)
        try:
            html = self._math.convert_with_global_state(latex, displaystyle=apart)
        except LatexError as error:
            self._warn(f"A formula is shown as its source. {str(error).partition(': ')[2]}")
            html = f'<code class="untypeset">{escape(formula[0])}</code>'
        return f'<span class="formula">{html}</span>' if apart else html
